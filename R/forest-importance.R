#' The importance of a forest's predictors
#'
#' `importance()` gives the measures, and `varImpPlot()` draws them as dot charts.
#'
#' * **Permutation** (`type = 1`) needs a fit with `importance = TRUE`. It is the rise in a tree's
#'   out-of-bag error rate or mean squared error when the predictor is shuffled, averaged over the
#'   trees. `%IncMSE` is not a percentage, despite its name.
#' * **Impurity** (`type = 2`) is the fall in Gini impurity or in the sum of squares at the
#'   predictor's splits, summed within each tree and averaged over the trees. It favours predictors
#'   with many distinct values.
#'
#' @param x A forest.
#' @param type 1 for permutation, 2 for impurity, or `NULL` for all that were computed.
#' @param class The class, by name or number, whose permutation measure is wanted.
#' @param scale Divide the permutation measure by its standard error, where that is not zero?
#' @param sort Sort the predictors by importance?
#' @param n.var The number of predictors to draw.
#' @param main The title.
#' @param ... For `varImpPlot()`, arguments of [dotchart()]. `importance()` takes none.
#' @return A matrix with a row per predictor and a column per measure. `varImpPlot()` returns the
#'   columns that it drew, invisibly.
#' @examples
#' set.seed(1)
#' fit <- randomForest(mpg ~ ., mtcars, ntree = 200, importance = TRUE)
#' importance(fit)
#' varImpPlot(fit)
#' @export
importance <- function(x, type = NULL, class = NULL, scale = TRUE, ...) {
  if (is_for_masked(x, "importance")) return(call_masked(x, "importance"))
  call <- sys.call()
  check_known(names(list(...)), c("type", "class", "scale"), call)
  importance_measures(x, type, class, scale, call)
}

#' @rdname importance
#' @export
varImpPlot <- function(x, sort = TRUE, n.var = min(30, nrow(x$importance)), # nolint: object_name.
                       type = NULL, class = NULL, scale = TRUE, main = deparse1(substitute(x)),
                       ...) {
  if (is_for_masked(x, "varImpPlot")) return(call_masked(x, "varImpPlot"))
  call <- sys.call()
  force(main)
  measures <- importance_measures(x, type, class, scale, call)
  measures <- measures[, utils::tail(seq_len(ncol(measures)), 2L), drop = FALSE]
  n_shown <- min(check_count(n.var, "n.var", min = 1, call = call), nrow(measures))
  is_sorted <- check_flag(sort, "sort", call)
  is_double <- ncol(measures) > 1L
  if (is_double) {
    old <- graphics::par("mfrow", "cex", "mar", "oma")
    on.exit(graphics::par(old))
    # `dotchart()` reads the margins in inches before it applies `cex`, and leaves them changed.
    graphics::par(mfrow = c(1L, 2L), cex = list(...)[["cex"]] %||% 1)
    graphics::par(mar = c(4, 5, 4, 1), oma = c(0, 0, 2, 0))
  }
  for (measure in colnames(measures)) {
    values <- stats::setNames(measures[, measure], rownames(measures))
    shown <- rev((if (is_sorted) values[order(-values)] else values)[seq_len(n_shown)])
    title <- if (!is_double) main
    arguments <- list(x = shown, xlab = measure, xlim = range(0, shown), main = title)
    do.call(graphics::dotchart, utils::modifyList(arguments, list(...)))
  }
  if (is_double) graphics::mtext(main, outer = TRUE, cex = 1.2)
  invisible(measures)
}

importance_measures <- function(fit, type, class, scale, call) {
  if (!inherits(fit, "randomForest") || !is.matrix(fit[["importance"]])) {
    abort_argument(fit, "x", "a forest from `randomForest()`", call)
  }
  check_forest_importance(fit, call)
  measures <- fit[["importance"]]
  impurity <- ncol(measures)
  if (check_flag(scale, "scale", call) && impurity > 1L) {
    errors <- fit[["importanceSD"]]
    measures[, -impurity] <- measures[, -impurity] / ifelse(errors > 0, errors, 1)
  }
  if (is.null(type) && is.null(class)) {
    return(measures)
  }
  if (!is.null(type) && check_count(type, "type", 1, 2, call) == 2) {
    if (!is.null(class)) abort("argument", "Impurity has no measure by `class`.", call = call)
    return(measures[, impurity, drop = FALSE])
  }
  if (impurity == 1L) {
    abort("fit", "Permutation importance needs a fit with `importance = TRUE`.", call = call)
  }
  column <- if (is.null(class)) impurity - 1L else class_position(class, fit, "class", call)
  measures[, column, drop = FALSE]
}

class_position <- function(class, fit, name, call) {
  classes <- fit[["classes"]]
  if (is.null(classes)) {
    abort("argument", "`", name, "` is for classification only.", call = call)
  }
  position <- if (is.atomic(class) && length(class) == 1L) match(as.character(class), classes)
  if (length(position) == 1L && !is.na(position)) {
    return(position)
  }
  if (is_number(class, 1, length(classes))) {
    return(as.integer(class))
  }
  match(check_choice(class, name, classes, call), classes)
}

forest_importance <- function(problem, ensemble, recipe, oob_times, call) {
  options <- ensemble$options
  variables <- names(problem$predictors$columns)
  lacks_classes <- is.null(problem$classes)
  trees <- ensemble$trees
  gains <- cbind(replace(numeric(length(variables)), trees$used, trees$gain))
  impurity <- name_axes(gains / count_trees(ensemble),
    variables, if (lacks_classes) "IncNodePurity" else "MeanDecreaseGini"
  )
  if (!options$importance && !options$localImp) {
    return(list(importance = impurity))
  }
  permuted <- engine_apply(rust_forest_permute, ensemble, problem$learnt,
    recipe = recipe, y = problem$target$y, exposure = problem$target$exposure,
    repeats = options$nPerm, local = options$localImp, call = call
  )
  labels <- switch(problem$type,
    regression = "%IncMSE",
    survival = "IncDeviance",
    c(problem$classes, "MeanDecreaseAccuracy")
  )
  overall_last <- function(figures) {
    structure(figures[, c(seq_along(labels)[-1L], 1L), drop = FALSE],
      dimnames = list(variables, labels)
    )
  }
  errors <- overall_last(sqrt(permuted$variance / count_trees(ensemble)))
  rows <- seq_along(problem$row_names)
  list(
    importance = cbind(overall_last(permuted$mean), impurity),
    importanceSD = if (lacks_classes) stats::setNames(errors[, 1L], variables) else errors,
    localImportance = if (options$localImp) {
      local <- per_oob_tree(permuted$local[, rows, drop = FALSE], oob_times[rows])
      structure(local, dimnames = list(variables, problem$row_names))
    }
  )
}

# Turn each row's sums over the trees that did not draw it into means.
per_oob_tree <- function(sums, oob_times) {
  sums / rep(pmax(oob_times, 1L), each = nrow(sums))
}
