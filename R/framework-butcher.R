# Methods for butcher, beside those that the fits inherit from the originals.

#' Remove the training rows from a fit
#'
#' `butcher::butcher()` removes all that a fit from [rpart()], [tree()] or
#' [randomForest()] holds per training or test row. So does `trim = TRUE` in
#' `caret::trainControl()`, for a [caret_model()].
#'
#' What is left predicts new data as before. Whatever needs the rows is an error: residuals,
#' `predict()` without `newdata`, [grow()], quantiles, intervals and survival curves.
#'
#' @name ironbark_butcher
#' @examplesIf requireNamespace("butcher", quietly = TRUE)
#' fit <- tree(mag ~ ., quakes)
#' c(object.size(fit), object.size(butcher::butcher(fit)))
#' @rawNamespace S3method(butcher::axe_data, ironbark_rpart, without_rows)
#' @rawNamespace S3method(butcher::axe_data, ironbark_tree, without_rows)
#' @rawNamespace S3method(butcher::axe_data, ironbark_forest, without_rows)
#' @rawNamespace S3method(butcher::axe_env, ironbark_rpart, without_scope)
#' @rawNamespace S3method(butcher::axe_env, ironbark_tree, without_scope)
#' @rawNamespace S3method(butcher::axe_env, ironbark_forest, without_scope)
#' @rawNamespace S3method(butcher::axe_call, ironbark_tree, without_call)
NULL

without_rows <- function(x, ...) {
  fit <- open_fit(x, method_call(), name = "x")
  fit$ironbark$rows <- list()
  fit$ironbark$source$call <- NULL
  per_row <- c(
    "where", "model", "x", "y", "wt", "weights", "na.action", "predicted", "votes", "oob.times",
    "inbag", "proximity", "localImportance"
  )
  # Left as `NULL`, so that `$y` or `$x` cannot match a longer name.
  emptied <- function(parts) replace(parts, names(parts) %in% per_row, list(NULL))
  if (inherits(fit, "ironbark_forest")) {
    fit["test"] <- list(if (!is.null(fit$test)) emptied(fit$test))
    sets <- c("responses", "ranks", "shares", "time", "status", "recipes", "test_y", "test_shares")
    fit$ensemble[sets] <- NULL
  }
  emptied(fit)
}

# The environment of the terms may hold the data. Only the functions that the formula calls stay.
without_scope <- function(x, ...) {
  old <- terms_scope(x$terms)
  variables <- attr(x$terms, "predvars")
  functions <- setdiff(free_names(variables, functions = TRUE), free_names(variables))
  new <- new.env(parent = topenv(old, NULL))
  environment(x$terms) <- list2env(used_values(variables, functions, local_frames(old), new), new)
  x
}

without_call <- function(x, ...) {
  x$call <- quote(dummy_call())
  x
}
