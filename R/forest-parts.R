# Checks a forest's parts: those that predict, those that report, and those that let it grow.

check_forest_kind <- function(fit, call) {
  type <- fit[["type"]]
  types <- c("regression", "survival", "classification", "unsupervised")
  require_part(is.character(type) && isTRUE(type %in% types), "type", call)
  classes <- fit[["classes"]]
  is_sound <- if (type %in% types[1:2]) is.null(classes) else is.character(classes)
  require_part(is_sound, "classes", call)
  require_part(is_number(fit[["ntree"]], 1, Inf), "ntree", call)
  require_part(is.null(fit[["coefs"]]) || has_numbers(fit[["coefs"]], 2L), "coefs", call)
}

check_tree_vectors <- function(ensemble, call) {
  trees <- ensemble[["trees"]]
  fields <- c("n_nodes", "column", "value", "link", "draws", "n_pooled", "pool", "used")
  is_sound <- is.null(trees) || identical(names(trees), c(fields, "gain")) &&
    all(vapply(trees, is.numeric, NA)) && are_positions(trees$used, length(ensemble$n_levels)) &&
    length(trees$gain) == length(trees$used) && min(trees$n_nodes) > 0L &&
    all(lengths(trees[c("column", "link")]) == sum(as.double(trees$n_nodes)))
  require_part(is_sound, "ensemble$trees", call)
}

check_forest_figures <- function(fit, call) {
  fit <- unclass(fit)
  check_forest_kind(fit, call)
  require_part(is.numeric(fit[["mtry"]]), "mtry", call)
  times <- fit[["oob.times"]]
  is_sound <- is.null(times) || is.numeric(times) && min(times, 0L) >= 0L &&
    max(times, 0L) <= fit$ntree
  require_part(is_sound, "oob.times", call)
  check_set_figures(fit, fit, length(times), "", call)
  test <- fit[["test"]]
  if (!is.null(test)) {
    require_part(is.list(test), "test", call)
    check_set_figures(test, fit, length(test[["predicted"]]), "test$", call)
  }
}

check_set_figures <- function(figures, fit, n_rows, prefix, call) {
  n_classes <- length(fit$classes)
  curve <- if (!is.null(figures[["mse"]])) fit$ntree
  sizes <- list(mse = curve, rsq = curve)
  sizes$err.rate <- if (!is.null(figures[["err.rate"]])) c(fit$ntree, n_classes + 1L)
  if (n_rows > 0L && n_classes == 0L) sizes$predicted <- n_rows
  if (n_rows > 0L && n_classes > 0L) sizes$votes <- c(n_rows, n_classes)
  for (name in names(sizes)[lengths(sizes) > 0L]) {
    require_part(has_numbers(figures[[name]], sizes[[name]]), paste0(prefix, name), call)
  }
  is_labelled <- is.null(sizes$votes) || identical(colnames(figures$votes), fit$classes)
  require_part(is_labelled, paste0(prefix, "votes"), call)
}

check_forest_importance <- function(fit, call) {
  measures <- fit[["importance"]]
  widths <- c(1L, length(fit[["classes"]]) + 2L)
  is_sound <- is.matrix(measures) && is.numeric(measures) && ncol(measures) %in% widths &&
    !is.null(colnames(measures))
  require_part(is_sound, "importance", call)
  if (ncol(measures) > 1L) {
    size <- c(nrow(measures), if (ncol(measures) > 2L) ncol(measures) - 1L)
    require_part(has_numbers(fit[["importanceSD"]], size), "importanceSD", call)
  }
}

check_whole_forest <- function(fit, call) {
  ensemble <- forest_ensemble(fit, call, needs_trees = FALSE)
  fit <- unclass(fit)
  check_tree_vectors(ensemble, call)
  check_forest_figures(fit, call)
  check_forest_importance(fit, call)
  options <- ensemble[["options"]]
  is_flag <- function(name) isTRUE(options[[name]]) || isFALSE(options[[name]])
  is_sound <- is.list(options) && all(vapply(forest_report_flags, is_flag, NA)) &&
    is_number(options[["nPerm"]], 1, forest_max_shuffles)
  require_part(is_sound, "ensemble$options", call)
  require_part(is.call(fit[["call"]]), "call", call)
  if (!is.null(fit$test)) {
    check_set_response(ensemble$test_y, fit$test, fit, "ensemble$test_y", call)
    n_test <- length(fit$test$predicted)
    is_sound <- !options$proximity || is.null(fit$oob.times) ||
      has_numbers(fit$test$proximity, c(n_test, n_test + length(fit$oob.times)))
    require_part(is_sound, "test$proximity", call)
  }
  if (!is.null(fit$oob.times)) check_training_figures(fit, call)
  require_part(is.null(fit$oob.times) == is.null(ensemble$recipes), "oob.times", call)
  ensemble
}

check_set_response <- function(y, figures, fit, part, call) {
  has_errors <- any(lengths(figures[c("mse", "err.rate", "concordance")]) > 0L)
  is_response <- switch(fit$type,
    regression = is.numeric(y),
    survival = inherits(y, "Surv") && is.matrix(y) && ncol(y) == 2L,
    is_factor_of(y, fit$classes)
  )
  is_sound <- if (has_errors) is_response && NROW(y) == length(figures$predicted) else is.null(y)
  require_part(is_sound, part, call)
}

check_training_figures <- function(fit, call) {
  n_rows <- length(fit$oob.times)
  check_set_response(fit[["y"]], fit, fit, "y", call)
  require_part(length(forest_row_names(fit)) == n_rows, "oob.times", call)
  dropped_rows(fit, n_rows, call)
  options <- fit$ensemble$options
  sizes <- list(
    inbag = if (options$keep.inbag) c(n_rows, fit$ntree),
    localImportance = if (options$localImp) c(nrow(fit$importance), n_rows),
    proximity = if (options$proximity) c(n_rows, n_rows)
  )
  for (name in names(sizes)[lengths(sizes) > 0L]) {
    require_part(has_numbers(fit[[name]], sizes[[name]]), name, call)
  }
  n_drawable <- n_rows * if (fit$type == "unsupervised") 2L else 1L
  is_recipe <- function(recipe) {
    is.list(recipe) && is_number(recipe[["n_rows"]], n_drawable, n_drawable) &&
      is.double(recipe[["seeds"]]) && length(recipe[["weights"]]) %in% c(0L, n_drawable) &&
      is.numeric(recipe[["draws"]]) &&
      is_number(sum(abs(recipe[["draws"]])), 1, most_draws(n_drawable))
  }
  recipes <- fit$ensemble$recipes
  is_sound <- all(vapply(recipes, is_recipe, NA)) &&
    sum(lengths(lapply(recipes, `[[`, "seeds"))) == fit$ntree
  require_part(is_sound, "ensemble$recipes", call)
}
