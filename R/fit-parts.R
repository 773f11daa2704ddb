# Checks of the parts that fits have in common. Users and packages edit fits, so a part is checked
# before it is relied on. The engine checks the trees themselves.

# Stop unless a part of a fit is as it was left.
require_part <- function(holds, part, call) {
  if (!isTRUE(holds)) abort_damaged(part, call)
}

abort_damaged <- function(part, call) {
  abort("fit", "The fit is damaged: `", part, "` is missing or invalid.", call = call)
}

# Whether something is a numeric vector or matrix of a given size.
has_numbers <- function(x, size) {
  actual <- if (is.null(dim(x))) length(x) else dim(x)
  is.numeric(x) && length(actual) == length(size) && all(actual == size)
}

are_positions <- function(x, n) {
  is.numeric(x) && isTRUE(min(x, 1L) >= 1L && max(x, 0L) <= n)
}

is_factor_of <- function(x, levels) {
  if (!is.factor(x) || !is.character(levels) || !identical(attr(x, "levels"), levels)) {
    return(FALSE)
  }
  codes <- unclass(x)
  min(codes, 1L, na.rm = TRUE) == 1L && max(codes, 1L, na.rm = TRUE) <= length(levels)
}

training_nodes <- function(fit, call) {
  where <- fit$where
  require_part(are_positions(where, .row_names_info(fit$frame, 2L)), "where", call)
  where
}

# The record of the rows that a fit left out, or `NULL`.
dropped_rows <- function(fit, n_rows, call) {
  dropped <- fit[["na.action"]]
  is_sound <- is.null(dropped) || is.integer(dropped) && anyDuplicated(dropped) == 0L &&
    are_positions(dropped, n_rows + length(dropped)) &&
    !(inherits(dropped, "exclude") && is.null(names(dropped)))
  require_part(is_sound, "na.action", call)
  dropped
}
