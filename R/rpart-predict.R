#' Predict from an `rpart()` tree
#'
#' Sends each row down the tree, and gives the value of the node where it ends.
#'
#' A row that lacks a split's predictor is treated as in fitting: see `usesurrogate` in
#' [rpart.control()]. So is a level that was absent from the node, and, with a warning, a level
#' that was never seen in training. Levels are matched by label, and columns that no split or
#' surrogate uses are not needed.
#'
#' @param object A fit from [rpart()].
#' @param newdata Data frame of predictors. By default, the rows that the tree was grown on.
#' @param type String:
#'   * `"vector"`: the node's mean (plus any offset), rate or class number. This is the default,
#'     except in classification.
#'   * `"prob"`: a matrix of class probabilities. This is the default in classification.
#'   * `"class"`: a factor.
#'   * `"matrix"`: the node's row of `frame$yval2`, or as `"vector"` if there is no such column.
#'   * `"node"`: the node's number, as `print()` shows it.
#'   * `"survival"`: for a fit to `Surv()`, a matrix of the chance of outliving each of `times`. It
#'     is the Kaplan-Meier curve of the node's training rows, by their weights, and stays level
#'     after the last of them. An offset plays no part.
#' @param na.action Function applied to the predictors in `newdata`. By default all rows are kept.
#' @param ... `data` is taken as `newdata`. Other data in its place are an error, and anything
#'   else is ignored with a warning.
#' @param times Numeric, for `type = "survival"`. By default, the times of the training events.
#' @return A vector, factor or matrix with an element or row for each row of `newdata`.
#' @examples
#' fit <- rpart(Species ~ ., iris)
#' flowers <- iris[c(1, 51, 101), ]
#' predict(fit, flowers)
#' predict(fit, flowers, type = "class")
#' predict(fit, flowers, type = "node")
#'
#' if (requireNamespace("survival", quietly = TRUE)) {
#'   fit <- rpart(survival::Surv(pgtime, pgstat) ~ age + g2 + grade, stagec)
#'   predict(fit, stagec[1:3, ], type = "survival", times = c(2, 5, 10))
#' }
#' @importFrom stats predict na.pass
#' @export
predict.ironbark_rpart <- function(object, newdata,
                                   type = c(
                                     "vector", "prob", "class", "matrix", "node", "survival"
                                   ),
                                   na.action = na.pass, # nolint: object_name_linter.
                                   ..., times = NULL) {
  call <- method_call()
  object <- open_fit(object, call, "rpart", "object")
  type <- if (!missing(type)) {
    check_choice(type, "type", c("vector", "prob", "class", "matrix", "node", "survival"), call)
  } else if (is.null(attr(object, "ylevels"))) {
    "vector"
  } else {
    "prob"
  }
  newdata <- prediction_data(newdata, list(...), c("newdata", "type", "na.action", "times"), call)
  if (!is.null(times) && type != "survival") {
    refuse_argument("times", "needs `type = \"survival\"`.", call = call)
  }
  if (is.null(newdata)) {
    nodes <- training_nodes(object, call)
    offset <- training_offset(object, call)
    fitted <- rpart_predictions(object, nodes, names(nodes), offset, type, times, call)
    return(stats::naresid(dropped_rows(object, length(nodes), call), fitted))
  }
  with_offset <- .subset2(object, "method") == "anova" && type != "node"
  na_action <- if (missing(na.action)) na.pass else as_na_action(na.action, parent.frame(), call)
  rows <- locate_rows(object, newdata, na_action, with_offset, call)
  rpart_predictions(object, rows$nodes, rows$names, rows$offset, type, times, call)
}

# The `nodes` (by position), `names` and `offset` of new rows.
locate_rows <- function(fit, newdata, na_action, with_offset, call) {
  tree <- rpart_tree(fit)
  routing <- fit_routing(fit)
  keeps_all <- identical(na_action, na.pass)
  n_columns <- length(predictor_names(fit))
  needed <- !keeps_all | routing_columns(tree, routing$use_surrogates, n_columns)
  predictors <- new_predictors(fit, newdata, needed, call, with_offset)
  if (!keeps_all) predictors <- treat_missing_predictors(predictors, na_action, call)
  list(
    nodes = engine_route(tree, predictors, routing$use_surrogates, routing$unplaced, call),
    # rpart does not name the predictions of a tree without splits.
    names = if (length(tree$number) > 1L) predictors$row_names,
    offset = predictors$offset
  )
}

# Let an `na.action` drop rows of new data, or fill in their values.
treat_missing_predictors <- function(predictors, na_action, call) {
  as_column <- function(values, levels) {
    values <- as.vector(unclass(values))
    if (is.null(levels)) values else new_factor(values, levels)
  }
  frame <- list2DF(Map(as_column, predictors$columns, predictors$levels), predictors$n_rows)
  treated <- if (is.function(na_action)) {
    evaluate(as.call(list(na_action, quote(frame))), NULL, environment(), "`na.action`", call)
  } else {
    frame[rowSums(!is.na(frame)) > 0, , drop = FALSE]
  }
  if (!is.data.frame(treated) || !identical(lapply(treated, levels), lapply(frame, levels))) {
    refuse_argument("na.action", "must return the same columns and levels.", call = call)
  }
  kept <- as.integer(attr(treated, "row.names"))
  predictors$columns[] <- treated
  predictors$n_rows <- length(kept)
  predictors$row_names <- predictors$row_names[kept]
  predictors$offset <- predictors$offset[kept]
  predictors
}

# Which columns a row may be asked for on its way down.
routing_columns <- function(tree, use_surrogates, n_columns) {
  # Surrogates, and they alone, have an adjusted agreement.
  surrogates <- if (use_surrogates) tree$split_column[tree$splits[, 5L] > 0]
  tabulate(c(tree$column, surrogates), n_columns) > 0L
}

rpart_predictions <- function(fit, nodes, names, offset, type, times, call) {
  frame <- unclass(.subset2(fit, "frame"))
  if (type == "matrix" && is.null(frame$yval2)) type <- "vector"
  predictions <- switch(type,
    vector = add_offset(frame$yval[nodes], offset),
    node = as.integer(attr(frame, "row.names"))[nodes],
    matrix = unname(frame$yval2)[nodes, , drop = FALSE],
    survival = node_survival(fit, nodes, times, call),
    class_predictions(fit, nodes, type, call)
  )
  name_rows(predictions, names)
}

class_predictions <- function(fit, nodes, type, call) {
  classes <- attr(fit, "ylevels")
  if (is.null(classes) || (type == "prob" && is.null(fit$frame$yval2))) {
    abort("argument", "`type = \"", type, "\"` needs a classification tree.", call = call)
  }
  if (type == "class") {
    return(new_factor(match(fit$frame$yval, seq_along(classes))[nodes], as.character(classes)))
  }
  probabilities <- class_columns(fit$frame$yval2, "probabilities")
  if (ncol(probabilities) != length(classes)) abort_damaged("frame$yval2", call)
  dimnames(probabilities) <- list(NULL, classes)
  probabilities[nodes, , drop = FALSE]
}
