# Folds that the user gives, as `xval`, `folds` or `rand`.

# Number the folds that some labels stand for.
# Gives integer vector: folds 1 to k, in the labels' sorted order.
as_folds <- function(labels, n_rows, name, call, dropped = NULL) {
  labels <- fold_labels(labels, name, call)
  if (length(dropped) > 0L && length(labels) == n_rows + length(dropped)) labels <- labels[-dropped]
  if (!is.atomic(labels) || length(labels) != n_rows) {
    abort_argument(labels, name, paste("one fold label for each of the", n_rows, "rows"), call)
  }
  if (anyNA(labels)) refuse_argument(name, "has missing fold labels.", call = call)
  distinct <- sort(unique(as.vector(labels)), method = "radix")
  if (length(distinct) < 2L) {
    refuse_argument(name, "must label at least two folds.", call = call)
  }
  match(as.vector(labels), distinct)
}

fold_labels <- function(folds, name, call) {
  if (inherits(folds, "rset")) return(rsample_labels(folds$splits, name, call))
  if (inherits(folds, "ironbark_folds")) return(folds$index)
  if (is.list(folds) && !is.object(folds)) lapply(folds, fold_labels, name, call) else folds
}

# The labels of rsample's folds; for several repeats, a list of them.
rsample_labels <- function(splits, name, call) {
  repeats <- list()
  labels <- none <- integer(NROW(splits[[1L]]$data))
  for (fold in seq_along(splits)) {
    kept <- splits[[fold]]$in_id
    held_out <- seq_along(labels)[-kept]
    scored <- splits[[fold]]$out_id
    is_fold <- !anyDuplicated(kept) && (anyNA(scored) || setequal(scored, held_out))
    if (!is_fold || any(labels[held_out] > 0L)) break
    labels[held_out] <- fold
    if (all(labels > 0L)) {
      repeats <- c(repeats, list(labels))
      labels <- none
    }
  }
  if (max(0L, unlist(repeats)) < length(splits)) {
    refuse_argument(name, "must hold each row out once in each repeat and train on all ",
      "the others, as `rsample::vfold_cv()` does.",
      call = call
    )
  }
  if (length(repeats) == 1L) repeats[[1L]] else repeats
}
