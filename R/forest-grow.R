#' Add trees to a forest
#'
#' `grow()` grows more trees on the same data, and `combine()` joins forests that were grown apart.
#' Both give out-of-bag figures, importance and proximities that cover all the trees.
#'
#' `grow()` gives the forest that [randomForest()] would have given with the same seed and a larger
#' `ntree`. It finds the data again from the fit's call, and refuses data that have changed.
#'
#' `combine()` needs no data, so it knows the error only along the first forest and at the end of
#' each other one. The other entries of `err.rate`, `mse` and `rsq` are `NA`. The forests must have
#' the same predictors, levels and classes, and no `corr.bias`. If their training rows differ, the
#' result predicts but has no figures per row. It keeps what all the forests kept, and picks
#' classes by the `cutoff` and `classwt` of the first. Survival forests must have the same rows.
#' Rows count as the same if all their values are, or if their names and responses are.
#'
#' @param x A forest.
#' @param how.many The number of trees to add.
#' @param ... For `combine()`, forests. For `grow()`, `cluster` and `do.trace` as in
#'   [randomForest()], and `data`, `predictors` (the fit's `x`) or `xtest` where the fit's call no
#'   longer finds them.
#' @return A forest.
#' @examples
#' set.seed(1)
#' fit <- randomForest(Species ~ ., iris, ntree = 50)
#' grow(fit, 50)
#' combine(fit, randomForest(Species ~ ., iris, ntree = 50))
#' @export
grow <- function(x, how.many, ...) { # nolint: object_name_linter.
  if (is_for_masked(x, "grow")) return(call_masked(x, "grow"))
  call <- sys.call()
  x <- open_fit(x, call, "forest", "x")
  ensemble <- check_whole_forest(x, call)
  known <- c("cluster", "do.trace", "data", "predictors", "xtest")
  given <- merge_settings(list(...), NULL, known, call)
  check_count(if (!missing(how.many)) how.many, "how.many", 0, forest_max_trees - x$ntree, call)
  check_cluster(given[["cluster"]], call)
  trace <- if (is.null(given[["do.trace"]])) 0 else check_trace(given[["do.trace"]], call)

  fields <- c(sampling_fields, growth_fields)
  recipe <- joint_recipe(ensemble$recipes, fields, "cannot be grown", call)
  if (isTRUE(recipe$is_obsolete)) abort_refit("more trees", call)
  problem <- with_synthetic_rows(recovered_problem(x, given, parent.frame(), call), recipe, call)
  recipe$seeds <- c(recipe$seeds, max(recipe$seeds) + seq_len(how.many))
  ensemble$recipes <- list(recipe)
  settings <- list(cluster = given[["cluster"]], do.trace = trace)
  # Trees that were not kept are grown again from their seeds.
  ensemble <- plant_forest(problem, ensemble, recipe, settings, call)
  grown <- as_forest(problem, ensemble, recipe, call)
  if (!has_same_history(x, grown)) {
    abort("data", "The training data have changed since the forest was fitted.", call = call)
  }
  grown$model <- x[["model"]]
  grown$call <- x$call
  grown$call$ntree <- grown$ntree
  grown
}

growth_fields <- c("mtry", "node_size", "max_leaves", "max_depth", "monotone", "is_obsolete")

is_equal <- function(x, y) {
  isTRUE(all.equal(x, y, tolerance = 1e-10))
}

recovered_problem <- function(fit, given, env, call) {
  training <- fitted_rows(fit, call, given[["data"]] %||% given[["predictors"]])
  xtest <- if (!is.null(fit$test)) {
    given[["xtest"]] %||% try_value(fit$call[["xtest"]], NULL, env) %||%
      abort("data", "The test set can't be found. Give it as `xtest`.", call = call)
  }
  forest_problem(training, xtest, fit$ensemble$test_y, call)
}

# Whether the old trees still make the out-of-bag errors that they made.
has_same_history <- function(old, grown) {
  errors <- forest_errors(old)
  is_final <- !is.null(old$coefs) || old$type == "survival"
  known <- setdiff(which(!is.na(errors)), if (is_final) old$ntree)
  is_equal(errors[known], forest_errors(grown)[known])
}
