# Folds that the user gives, as `xval`, `folds` or `rand`.

#' Number the folds that some labels stand for
#'
#' @param labels Atomic vector or factor with one label per row, or a result of `k_fold()`.
#' @param n_rows Integer.
#' @param dropped Integer positions of the rows that `na.action` dropped, which may have labels too.
#' @inheritParams abort_argument
#' @return Integer vector: folds 1 to k, in the labels' sorted order.
#' @noRd
as_folds <- function(labels, n_rows, name, call, dropped = NULL) {
  labels <- fold_labels(labels)
  if (length(dropped) > 0L && length(labels) == n_rows + length(dropped)) {
    labels <- labels[-dropped]
  }
  if (!is.atomic(labels) || length(labels) != n_rows) {
    abort_argument(labels, name, paste("one fold label for each of the", n_rows, "rows"), call)
  }
  if (anyNA(labels)) {
    abort("argument", "`", name, "` has missing fold labels.", call = call)
  }
  distinct <- sort(unique(as.vector(labels)), method = "radix")
  if (length(distinct) < 2L) {
    abort("argument", "`", name, "` must label at least two folds.", call = call)
  }
  match(as.vector(labels), distinct)
}

#' The labels that a result of `k_fold()` holds; anything else as it is
#'
#' @param folds Any.
#' @noRd
fold_labels <- function(folds) {
  if (inherits(folds, "ironbark_folds")) folds$index else folds
}
