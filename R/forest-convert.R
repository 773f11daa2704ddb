#' A forest in the layout of the randomForest package
#'
#' Gives the object that `randomForest::randomForest()` would, with its `forest` component, for the
#' packages that read that. The original's `predict()` and `getTree()` work on it.
#'
#' In that layout a leaf holds one class, and a split has no side for missing values. So the result
#' predicts complete rows, and its probabilities are our `type = "vote"`. Those are our
#' probabilities too, unless leaves hold several classes: a warning says if any do. The original
#' breaks ties at random, and needs text as factors with the training levels.
#'
#' A factor with more than 53 levels, a matrix as a predictor, an offset and a survival forest are
#' errors.
#'
#' @param fit A forest with its trees.
#' @param votes Convert a forest whose probabilities are by design not shares of votes? That is one
#'   with `classwt`, or whose trees `nodesize`, `maxnodes`, `maxdepth` or `monotone` stopped before
#'   their leaves were pure.
#' @return A list of class `"randomForest"`.
#' @examplesIf requireNamespace("randomForest", quietly = TRUE)
#' set.seed(1)
#' original <- as_randomForest(randomForest(mpg ~ ., mtcars, ntree = 20))
#' head(randomForest::getTree(original, 1, labelVar = TRUE))
#' predict(original, mtcars[1:3, ])
#' @export
as_randomForest <- function(fit, votes = FALSE) { # nolint: object_name_linter.
  call <- sys.call()
  fit <- open_fit(fit, call, "forest")
  ensemble <- forest_ensemble(fit, call)
  check_tree_vectors(ensemble, call)
  check_convertible(fit, ensemble, call)
  if (!is.null(fit$classes)) check_votes_suffice(ensemble, check_flag(votes, "votes", call), call)
  original <- unclass(fit)
  names(original)[names(original) == "ensemble"] <- "forest"
  original$forest <- original_forest(fit, ensemble, call)
  is_formula <- !is_xy_fit(fit)
  original[c("ironbark", "model", if (!is_formula) "terms")] <- NULL
  if (!is.null(fit$classes)) class(original$votes) <- c("matrix", "array", "votes")
  structure(original, class = c(if (is_formula) "randomForest.formula", "randomForest"))
}

abort_layout <- function(..., call) {
  abort("limit", "randomForest's layout cannot hold ", ..., call = call)
}

check_convertible <- function(fit, ensemble, call) {
  refuse <- function(...) abort_layout(..., ".", call = call)
  layout <- fit$ironbark$predictors
  too_long <- layout$name[which(ensemble$n_levels > mask_levels)]
  if (fit$type == "survival") refuse("a survival forest")
  if (!is.null(attr(fit$terms, "offset"))) refuse("an offset")
  if (any(layout$column > 0L)) refuse("a matrix as a predictor")
  if (length(too_long) > 0L) {
    refuse("a factor with more than ", mask_levels, " levels: ", enumerate(too_long))
  }
}

check_votes_suffice <- function(ensemble, is_accepted, call) {
  if (is_accepted) {
    return(invisible())
  }
  is_mixed <- with(ensemble$trees, any(link[column == 0L] != 0L))
  stops_early <- function(recipe) {
    recipe$node_size > 1 || any(lengths(recipe[c("max_leaves", "max_depth", "monotone")]) > 0L)
  }
  is_stopped <- is_mixed && any(vapply(ensemble$recipes, stops_early, NA))
  if (is_stopped || !is.null(ensemble[["class_weights"]])) {
    abort_layout(
      if (is_stopped) "the shares of the classes in a leaf" else "`classwt`",
      ", so its predictions would differ from this forest's. With `votes = TRUE` it counts votes.",
      call = call
    )
  }
  if (is_mixed) {
    warn("votes", "Some leaves hold several classes. randomForest's layout keeps only their votes.",
      call = call
    )
  }
}

original_forest <- function(fit, ensemble, call) {
  n_classes <- length(fit$classes)
  sizes <- ensemble$trees$n_nodes
  engine_require_memory(64 * max(sizes) * length(sizes), call)
  trees <- engine_nodes(ensemble, seq_along(sizes), call)
  tables <- lapply(trees, node_table, ensemble$n_levels, n_classes == 0L)
  # A column per tree. The original hands these to C, which takes only finite numbers.
  by_tree <- function(name, mode = "integer") {
    values <- unlist(lapply(tables, `[[`, name))
    values[is.na(values)] <- 0
    values <- pmin(pmax(values, -.Machine$double.xmax), .Machine$double.xmax)
    table <- matrix(vector(mode, 1L), max(sizes), length(sizes))
    table[cbind(sequence(sizes), rep(seq_along(sizes), sizes))] <- as.vector(values, mode)
    table
  }
  is_number <- is.na(ensemble$n_levels)
  ncat <- stats::setNames(replace(ensemble$n_levels, is_number, 1L), predictor_names(fit))
  forest <- list(
    ndbigtree = sizes, nodestatus = by_tree("status"), bestvar = by_tree("split var"),
    xbestsplit = by_tree("split point", "double"), ncat = ncat, nrnodes = max(sizes),
    nodepred = by_tree("prediction", if (n_classes == 0L) "double" else "integer"),
    ntree = fit$ntree, xlevels = replace(fit_levels(fit), is_number, list(0))
  )
  daughters <- lapply(c(leftDaughter = "left daughter", rightDaughter = "right daughter"), by_tree)
  c(forest, if (n_classes == 0L) daughters else list(
    treemap = array(do.call(rbind, daughters), c(max(sizes), 2L, length(sizes))),
    pid = rep(1, n_classes), cutoff = ensemble$cutoff, maxcat = max(ncat), nclass = n_classes
  ))
}
