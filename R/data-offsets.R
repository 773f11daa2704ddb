# A formula's offsets, which are taken from the response and added back to predictions.

total_offset <- function(offsets, call) {
  total <- NULL
  for (name in names(offsets)) {
    offset <- read_column(offsets[[name]], name, call)
    if (is.character(offset) || is.factor(offset) || NCOL(offset) != 1L) {
      refuse_column(name, "must be one number for each row.", call = call)
    }
    total <- if (is.null(total)) as.double(offset) else total + as.double(offset)
  }
  total
}

add_offset <- function(values, offset) {
  if (is.null(offset)) values else values + offset
}

subtract_offset <- function(values, offset) {
  if (is.null(offset)) values else values - offset
}
