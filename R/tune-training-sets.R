# The training sets of `k_fold()`. Together they are k - 1 copies of the data, so large ones are
# kept as the rows that each leaves out, and made when they are asked for.

most_copied_cells <- 1e6

training_sets <- function(data, test_rows) {
  sets <- structure(test_rows, data = data, class = c("ironbark_training_sets", "list"))
  if (prod(dim(data), length(test_rows) - 1) > most_copied_cells) sets else as.list(sets)
}

#' @export
`[[.ironbark_training_sets` <- function(x, i, ...) {
  left_out <- .subset2(x, i)
  if (!is.null(left_out)) attr(x, "data")[-left_out, , drop = FALSE]
}

#' @export
`$.ironbark_training_sets` <- function(x, name) x[[name]]

#' @export
`[.ironbark_training_sets` <- function(x, i, ...) {
  lapply(stats::setNames(seq_along(x), names(x))[i], function(fold) x[[fold]])
}

#' @export
as.list.ironbark_training_sets <- function(x, ...) x[seq_along(x)]

#' @export
`[[<-.ironbark_training_sets` <- function(x, i, value) `[[<-`(as.list(x), i, value)

#' @export
`$<-.ironbark_training_sets` <- function(x, name, value) { # nolint: object_name.
  `[[<-`(x, name, value)
}

#' @export
`[<-.ironbark_training_sets` <- function(x, i, value) `[<-`(as.list(x), i, value)

#' @export
c.ironbark_training_sets <- function(...) do.call(c, lapply(list(...), as.list))

#' @export
print.ironbark_training_sets <- function(x, ...) {
  cat("Training sets with these numbers of rows:\n")
  print(nrow(attr(x, "data")) - lengths(unclass(x)))
  invisible(x)
}
