# Makes and edits R's own kinds of object. R's functions for that check and copy, which would take
# most of the time of a small fit or prediction.

`%||%` <- function(x, y) if (is.null(x)) y else x

# A deep copy, for what a fit keeps: data.table sorts and edits the caller's columns in place.
own_copy <- function(x) {
  list(x)[][[1L]]
}

# A function that puts the random generator back as it is now. Evaluating a user's code once more
# than the originals do must not change the folds that a seed gives.
seed_restorer <- function() {
  workspace <- globalenv()
  seed <- workspace$.Random.seed
  function() if (!is.null(seed)) workspace[[".Random.seed"]] <- seed
}

new_factor <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

# A data frame of nodes, without the cost of `data.frame()`.
new_node_frame <- function(columns, numbers) {
  attributes(columns) <- list(names = names(columns), row.names = numbers, class = "data.frame")
  columns
}

replace_columns <- function(frame, positions, columns) {
  kind <- class(frame)
  frame <- unclass(frame)
  frame[positions] <- columns
  class(frame) <- kind
  frame
}

name_rows <- function(x, names) {
  if (is.matrix(x)) dimnames(x) <- list(names, colnames(x)) else names(x) <- names
  x
}

# Name the axes of a large array that is shared, as the engine's results are. `dimnames(x) <-` would
# copy it, which doubles its memory and cannot be interrupted.
name_axes <- function(x, ...) {
  attributes(x)$dimnames <- list(...)
  x
}

# The values of a vector or matrix, without attributes. Names that come from row numbers are not yet
# strings. `as.double()` and its kin would make them all, only to throw them away.
bare <- function(x) {
  attributes(x) <- NULL
  x
}

# `work`, which gives its last answer again while all its arguments but `call` stay the same. A
# service asks the same of one fit for every row, and `identical()` knows at once an object that has
# not been copied.
with_last_answer <- function(work) {
  last <- NULL
  function(..., call) {
    question <- list(...)
    if (!identical(question, last$question)) {
      last <<- list(question = question, answer = work(..., call = call))
    }
    last$answer
  }
}
