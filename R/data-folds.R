# Folds that the user gives, as `xval`, `folds` or `rand`.

# Number the folds that some labels stand for.
# Gives integer vector: folds 1 to k, in the labels' sorted order.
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

fold_labels <- function(folds) {
  if (inherits(folds, "ironbark_folds")) folds$index else folds
}
