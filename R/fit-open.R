# Users and packages edit fits, and save them for years. So every function that takes one opens it
# first, and from then on relies on its parts. The engine checks the trees themselves. Parts with an
# element per row, which butcher removes, are checked by the few functions that need them.

class_of_kind <- c(
  rpart = "ironbark_rpart", tree = "ironbark_tree", forest = "ironbark_forest", any_rpart = "rpart"
)

# A fit of one of some `kinds`, checked and in today's format. "any_rpart" admits the rpart
# package's own fits too, which stay as they are.
open_fit <- function(fit, call, kinds = c("rpart", "tree", "forest"), name = "fit") {
  kind <- kinds[inherits(fit, class_of_kind[kinds], which = TRUE) > 0L][1L]
  if (is.na(kind) || !is.list(fit)) {
    makers <- paste0("`", sub("any_", "", sub("forest", "randomForest", kinds)), "()`")
    whose <- if (kinds[1L] != "any_rpart") "ironbark's "
    abort_argument(fit, name, paste0("a fit from ", whose, paste(makers, collapse = " or ")), call)
  }
  if (kind != "any_rpart" || inherits(fit, "ironbark_rpart")) {
    if (!has_current_record(fit)) fit <- migrate_fit(fit, call)
    check_record(unclass(fit), call)
  }
  check <- switch(kind, tree = check_tree, forest = check_forest_kind, check_rpart)
  check(unclass(fit), call)
  fit
}

require_part <- function(holds, part, call) {
  if (length(holds) != 1L || is.na(holds) || !holds) abort_damaged(part, call)
}

abort_damaged <- function(part, call) {
  abort("fit", "The fit is damaged: `", part, "` is missing or invalid.", call = call)
}

has_numbers <- function(x, size) {
  actual <- if (is.null(dim(x))) length(x) else dim(x)
  is.numeric(x) && length(actual) == length(size) && all(actual == size)
}

are_positions <- function(x, n) {
  is.numeric(x) && !anyNA(x) && min(x, 1L) >= 1L && max(x, 0L) <= n
}

is_factor_of <- function(x, levels) {
  if (!is.factor(x) || !is.character(levels) || !identical(attr(x, "levels"), levels)) return(FALSE)
  codes <- unclass(x)
  min(codes, 1L, na.rm = TRUE) == 1L && max(codes, 1L, na.rm = TRUE) <= length(levels)
}

training_nodes <- function(fit, call) {
  where <- fit$where
  require_part(are_positions(where, .row_names_info(fit$frame, 2L)), "where", call)
  where
}

training_offset <- function(fit, call) {
  offset <- fit$ironbark$rows$offset
  require_part(is.null(offset) || has_numbers(offset, length(fit$where)), "ironbark", call)
  offset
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
