#' Choose `mtry` by out-of-bag error
#'
#' Starts from one value, and steps down and then up for as long as each step lowers the error by
#' more than a given share.
#'
#' @inheritParams randomForest
#' @param x A data frame or matrix of predictors.
#' @param y The response.
#' @param mtryStart The first value. By default, that of [randomForest()].
#' @param ntreeTry The number of trees in each trial.
#' @param stepFactor The ratio of one value to the next. It is more than 1.
#' @param improve The share of the error that a step must save for the search to go on.
#' @param trace Print each trial?
#' @param plot Draw the errors?
#' @param doBest Fit a forest with the best value?
#' @param ... Other arguments of [randomForest()]. `ntree` applies to the forest of `doBest`.
#' @return A matrix of `mtry` and `OOBError` or, with `doBest`, the forest.
#' @examples
#' set.seed(1)
#' tuneRF(mtcars[-1], mtcars$mpg, ntreeTry = 200)
#' @export
tuneRF <- function(x, y, mtryStart = NULL, ntreeTry = 50, stepFactor = 2, # nolint: object_name.
                   improve = 0.05, trace = TRUE, plot = TRUE,
                   doBest = FALSE, weights = NULL, ...) { # nolint: object_name.
  call <- match.call()
  check_count(ntreeTry, "ntreeTry", 1, forest_max_trees, call)
  if (!is_number(stepFactor, 1, Inf) || stepFactor == 1) {
    abort_argument(stepFactor, "stepFactor", "a number above 1", call)
  }
  check_number(improve, "improve", 0, call = call)
  is_traced <- check_flag(trace, "trace", call)
  is_drawn <- check_flag(plot, "plot", call)
  wants_forest <- check_flag(doBest, "doBest", call)
  given <- merge_settings(list(...), NULL, forest_setting_names(), call,
    others = names(formals(tuneRF))
  )
  if (is.null(y) || "mtry" %in% names(given)) {
    abort("argument", "`tuneRF()` needs `y`, and chooses `mtry` itself.", call = call)
  }
  training <- xy_data(x, y, weights, call, parent.frame())
  start <- forest_settings(c(given, mtry = mtryStart), training, call)$mtry
  error_at <- function(mtry) {
    given[c("mtry", "ntree", "keep.forest")] <- list(mtry, ntreeTry, FALSE)
    error <- forest_errors(new_forest(training, given, call))[[ntreeTry]]
    if (is_traced) cat(sprintf("mtry = %d\tOOB error = %.4g\n", mtry, error))
    error
  }
  trials <- search_mtry(error_at, start, length(training$predictors$columns), stepFactor, improve)
  if (anyNA(trials)) {
    abort("fit", "The forests have no out-of-bag rows to judge `mtry` by.", call = call)
  }
  if (is_drawn) {
    graphics::plot(trials, type = "o", log = "x", xaxt = "n", xlab = "mtry", ylab = "OOB Error")
    graphics::axis(1L, at = trials[, "mtry"])
  }
  if (!wants_forest) {
    return(trials)
  }
  given$mtry <- trials[[which.min(trials[, "OOBError"]), "mtry"]]
  new_forest(training, given, best_forest_call(call, given$mtry))
}

# Step away from the first value in each direction, while that improves on the best so far.
search_mtry <- function(error_at, start, n_columns, step, improve) {
  best <- error_at(start)
  trials <- cbind(mtry = start, OOBError = best)
  down <- function(mtry) max(1, min(ceiling(mtry / step), mtry - 1))
  up <- function(mtry) min(n_columns, max(floor(mtry * step), mtry + 1))
  for (advance in list(down, up)) {
    mtry <- start
    while (advance(mtry) != mtry) {
      mtry <- advance(mtry)
      error <- error_at(mtry)
      trials <- rbind(trials, c(mtry, error))
      if (!isTRUE(error < best * (1 - improve))) break
      best <- error
    }
  }
  rownames(trials) <- trials[, "mtry"]
  trials[order(trials[, "mtry"]), , drop = FALSE]
}

best_forest_call <- function(call, mtry) {
  own <- setdiff(names(formals(tuneRF)), c("x", "y", "weights"))
  call <- call[!names(call) %in% own]
  call$mtry <- mtry
  forest_call(call)
}
