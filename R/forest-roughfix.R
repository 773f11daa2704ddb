#' Fill in missing values with medians and modes
#'
#' A missing number becomes its column's median. A missing level, text or logical value becomes the
#' most frequent one, or the first of those that tie. A column with no values is left as it is.
#' [randomForest()] takes missing predictors as they are, so this is seldom needed for it.
#'
#' @param object A data frame, matrix or vector. In a model frame, the response is not filled in.
#' @param ... Ignored.
#' @return `object`, filled in.
#' @examples
#' summary(na.roughfix(airquality))
#' randomForest(Ozone ~ ., airquality, ntree = 50, na.action = na.roughfix)
#' @export
na.roughfix <- function(object, ...) { # nolint: object_name_linter.
  call <- sys.call()
  if (!is.data.frame(object)) {
    return(roughly_filled(object, "object", call))
  }
  gappy <- setdiff(which(vapply(object, anyNA, NA)), attr(attr(object, "terms"), "response"))
  fill <- function(j) roughly_filled(.subset2(object, j), names(object)[j], call)
  replace_columns(object, gappy, lapply(gappy, fill))
}

# Fill in a vector, or each column of a matrix.
roughly_filled <- function(x, name, call) {
  if (!is.atomic(x) || is.null(x)) {
    abort_argument(x, name, "a data frame, a matrix or a vector", call)
  }
  if (is.matrix(x)) {
    for (j in which(colSums(is.na(x)) > 0L)) x[, j] <- roughly_filled(x[, j], name, call)
    return(x)
  }
  is_absent <- is.na(x)
  if (any(is_absent) && !all(is_absent)) x[is_absent] <- median_or_mode(x)
  x
}
