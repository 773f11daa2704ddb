#' Cross-validated predictions from an `rpart()` tree
#'
#' Grows the fit's tree again without each fold, prunes it to several sizes, and predicts the rows
#' of that fold. With these you can cross-validate by any measure of error.
#'
#' The data come from the fit if it was made with `model = TRUE` or `x = TRUE`, and are otherwise
#' looked up again through its call. They must be the very rows that were fitted.
#'
#' @param fit A fit from [rpart()], or from the rpart package.
#' @param xval Count of folds, at least 2, a vector with a fold label for each row, or a result of
#'   [k_fold()].
#' @param cp Numeric: the complexities to prune at. By default there is one for each row of the
#'   fit's `cptable`, inside the range that gives that row's tree.
#' @param return.all Flag: give each node's whole value, not only its first number? That is the
#'   class, the weight of each class and the node's weight under the prior; the rate and the
#'   events; or the label of a method of your own.
#' @param data The training data, if the fit's call no longer finds them.
#' @return A matrix with a row for each training row and a column for each `cp`, holding means
#'   (plus any offset), class numbers or rates. With `return.all`, values of several numbers lie
#'   along a third dimension.
#' @examples
#' fit <- rpart(mpg ~ ., mtcars, minsplit = 5)
#' held_out <- xpred.rpart(fit)
#' colMeans(abs(held_out - mtcars$mpg))
#' @export
xpred.rpart <- function(fit, xval = 10L, cp, return.all = FALSE, # nolint: object_name_linter.
                        data = NULL) {
  call <- sys.call()
  fit <- open_fit(fit, call, "any_rpart")
  if (is.null(fit[["ironbark"]])) fit <- from_rpart_package(fit, call)
  all_values <- check_flag(return.all, "return.all", call)
  if (length(xval) <= 1L) check_count(xval, "xval", min = 2, call = call)
  if (missing(cp)) {
    cp <- typical_cp(fit$cptable)
  } else if (!is.numeric(cp) || length(cp) == 0L || anyNA(cp)) {
    abort_argument(cp, "cp", "a vector of numbers", call)
  }
  has_matrix <- is.null(data) && !is.null(fit[["x"]]) && !is.null(fit[["y"]])
  training <- if (has_matrix) kept_matrix_rows(fit, call) else fitted_rows(fit, call, data)
  method <- fit_method(fit, training, call)
  cost <- check_rpart_cost(fit$ironbark$settings$cost, length(training$predictors$columns), call)
  growth <- rpart_growth(rpart_settings(list(), fit$control, call), cost, training, method, call)
  dropped <- dropped_rows(fit, length(fit$where), call)
  folds <- rpart_folds(xval, training$predictors$n_rows, dropped, call)

  all_values <- all_values && method$numresp > 1L
  response <- rpart_response(method, training$weights)
  values <- engine_cross_predict(training$predictors, response, growth, folds, cp, all_values, call)
  if (all_values && method$method == "class") values <- with_node_weights(values, fit)
  values <- add_offset(values, training_offset(fit, call))
  name_axes(values, training$row_names, format(cp))
}

# The predictors and weights that `x = TRUE` kept.
kept_matrix_rows <- function(fit, call) {
  levels <- fit_levels(fit)
  require_part(has_numbers(fit$x, c(length(fit$where), length(levels))), "x", call)
  require_part(has_numbers(fit$wt, length(fit$where)), "wt", call)
  as_column <- function(x, levels) if (is.null(levels)) x else as.integer(x)
  columns <- stats::setNames(Map(as_column, matrix_columns(fit$x), levels), names(fit$ordered))
  n_rows <- nrow(fit$x)
  list(
    predictors = list(columns = columns, levels = levels, ordered = fit$ordered, n_rows = n_rows),
    weights = if (!all(fit$wt %in% 1)) as.double(fit$wt), row_names = rownames(fit$x)
  )
}

# For each row of a `cptable`, a complexity inside the range that gives its tree.
typical_cp <- function(cptable) {
  bounds <- stats::setNames(cptable[, 1L], rownames(cptable))
  floored <- pmax(bounds, 0)
  typical <- sqrt(floored * c(0, floored[-length(floored)]))
  typical[1L] <- (1 + bounds[1L]) / 2
  typical
}

# Add to classes' values the weight that their node has under the prior.
with_node_weights <- function(values, fit) {
  totals <- class_columns(fit$frame$yval2, "weights")[1L, ]
  per_weight <- prior_per_weight(fit$parms$prior, totals) * sum(totals)
  node_weights <- matrix(values, ncol = dim(values)[3L]) %*% c(0, per_weight)
  array(c(values, node_weights), dim(values) + c(0L, 0L, 1L))
}
