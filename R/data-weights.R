# Case weights, which are `NULL` where all rows count equally.

check_weights <- function(weights, call) {
  if (is.null(weights)) return(NULL)
  if (is.character(weights) || is.factor(weights) || NCOL(weights) != 1L) {
    abort_argument(weights, "weights", "one number for each row", call)
  }
  weights <- as.double(unclass(weights))
  least <- min(weights)
  most <- max(weights)
  fault <- if (is.na(least)) {
    "has missing values"
  } else if (least == -Inf || most == Inf) {
    "has infinite values"
  } else if (least < 0) {
    "has negative values"
  } else if (most == 0) {
    "is zero in every row"
  }
  if (!is.null(fault)) abort("data", "`weights` ", fault, ".", argument = "weights", call = call)
  # The engine squares sums of weights.
  if (most > 1e100 || (least < 1e-100 && min(weights[weights > 0]) < 1e-100)) {
    abort("limit", "Positive `weights` must lie between 1e-100 and 1e100.", call = call)
  }
  weights
}

weights_or_ones <- function(weights, n_rows) {
  if (is.null(weights)) rep(1, n_rows) else weights
}
