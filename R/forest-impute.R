#' Fill in missing predictors from a forest's proximities
#'
#' Starts from [na.roughfix()], and then repeatedly grows a forest and replaces each missing value
#' by what the rows that share its leaves have: their mean, or their commonest level. No matrix of
#' proximities is made, so time and memory grow with the rows as a forest's do.
#'
#' The response guides the values, so the out-of-bag error of a forest on the result is too good.
#' [randomForest()] takes missing predictors as they are.
#'
#' @param x A data frame or matrix of predictors, or a formula.
#' @param y The response, which may not be missing.
#' @param data A data frame in which to look up the formula and `subset`.
#' @param subset The rows to use.
#' @param iter The number of forests.
#' @param ntree The number of trees in each.
#' @param ... Arguments of [randomForest()]. Each forest prints its error, unless
#'   `do.trace = FALSE`.
#' @return The response and then the predictors, filled in: a matrix if `x` is one, and else a data
#'   frame.
#' @examples
#' set.seed(1)
#' holed <- iris
#' holed[c(3, 60, 120), "Petal.Length"] <- NA
#' rfImpute(Species ~ ., holed, iter = 2, ntree = 50)[c(3, 60, 120), ]
#' @export
rfImpute <- function(x, ...) { # nolint: object_name_linter.
  UseMethod("rfImpute")
}

#' @rdname rfImpute
#' @export
rfImpute.formula <- function(x, data, ..., subset) {
  call <- method_call()
  arguments <- as.list(match.call())
  reading <- as.call(c(
    quote(rfImpute), list(formula = x), arguments[names(arguments) %in% c("data", "subset")]
  ))
  training <- formula_data(reading, parent.frame(), stats::na.pass, crosses = TRUE)
  frame <- training$frame
  if (!is.null(training$na_action)) abort_missing_response(call)
  predictors <- frame[unique(training$reading$predictors$variable)]
  cbind(frame[1L], imputed(predictors, frame[[1L]], list(...), call))
}

#' @rdname rfImpute
#' @export
rfImpute.default <- function(x, y, iter = 5, ntree = 300, ...) {
  call <- method_call()
  if (length(dim(x)) != 2L) abort_argument(x, "x", "a data frame, a matrix or a formula", call)
  filled <- imputed(as_plain_frame(x, call), y, list(iter = iter, ntree = ntree, ...), call)
  if (!is.data.frame(x)) {
    return(cbind(y, `dimnames<-`(as.matrix(filled), dimnames(x))))
  }
  label <- deparse1(substitute(y), nlines = 1L)
  stats::setNames(cbind(y, filled), c(label, names(filled)))
}

abort_missing_response <- function(call) {
  abort("data", "The response guides the imputation, so it may not be missing.", call = call)
}

imputed <- function(x, y, settings, call) {
  settings <- merge_settings(settings, NULL, c("iter", "weights", forest_setting_names()), call)
  n_rounds <- check_count(settings[["iter"]] %||% 5, "iter", 1, call = call)
  weights <- settings[["weights"]]
  ntree <- settings[["ntree"]] %||% 300
  trace <- settings[["do.trace"]] %||% ntree
  settings[c("ntree", "do.trace", "keep.forest")] <- list(ntree, trace, TRUE)
  settings[c("iter", "weights")] <- NULL
  if (is.null(y) || anyNA(y)) abort_missing_response(call)
  holed <- xy_data(x, y, NULL, call)$predictors
  gappy <- which(vapply(holed$columns, anyNA, NA))
  if (length(gappy) == 0L) abort("data", "`x` has no missing values.", call = call)
  if (length(holed$columns) != ncol(x)) {
    abort("data", "`x` may not have a matrix as a column.", call = call)
  }
  holed$columns[-gappy] <- list(NULL)
  filled <- na.roughfix(x)
  for (round in seq_len(n_rounds)) {
    training <- xy_data(filled, y, weights, call)
    ensemble <- new_forest(training, settings, call)$ensemble
    values <- engine_impute(forest_leaves(ensemble, training$predictors, call), holed, call)
    for (i in seq_along(gappy)) {
      j <- gappy[i]
      rows <- which(is.na(holed$columns[[j]]))
      filled[[j]] <- with_values_at(filled[[j]], rows, values[[i]], holed$levels[[j]])
    }
  }
  filled
}

# Put the engine's `values` into a column, in its own terms. Where it has none, the column stays.
with_values_at <- function(column, rows, values, levels) {
  is_known <- is.finite(values)
  values <- values[is_known]
  if (is.null(levels) && !is.logical(column)) {
    return(`attributes<-`(replace(as.double(column), rows[is_known], values), attributes(column)))
  }
  replace(column, rows[is_known], if (is.null(levels)) values > 0.5 else levels[values])
}
