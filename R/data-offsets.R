# A formula's offsets, which are taken from the response and added back to predictions.

#' Add up the offsets
#'
#' @param offsets Named list of vectors.
#' @param call Call: the user's.
#' @return Doubles, or `NULL` if there are no offsets.
#' @noRd
total_offset <- function(offsets, call) {
  total <- NULL
  for (name in names(offsets)) {
    offset <- offsets[[name]]
    if (is.character(offset) || is.factor(offset) || NCOL(offset) != 1L) {
      abort("data", "`", name, "` must be one number for each row.", call = call)
    }
    total <- if (is.null(total)) as.double(offset) else total + as.double(offset)
  }
  total
}

#' Add an offset, if there is one
#'
#' @param values Doubles.
#' @param offset Doubles or `NULL`.
#' @noRd
add_offset <- function(values, offset) {
  if (is.null(offset)) values else values + offset
}

#' Take an offset away, if there is one
#'
#' @inheritParams add_offset
#' @noRd
subtract_offset <- function(values, offset) {
  if (is.null(offset)) values else values - offset
}
