# Limits that the three front ends share. `vignette("limits")` lists them all.

# Deeper nodes would have numbers beyond R's integers.
max_tree_depth <- 30L

warn_of_depth <- function(call) {
  warn("depth", "The tree stops at depth ", max_tree_depth, ", the deepest possible.", call = call)
}

# A fit holds a figure for each pair of classes: 800 MB of them at this limit.
max_classes <- 10000L

check_class_limit <- function(classes, call) {
  if (length(classes) > max_classes) {
    abort("limit", "The response has ", length(classes), " classes, and the limit is ",
      max_classes, ".",
      call = call
    )
  }
}

# Whether doubles can hold a positive sum of squares, and its parts, at full precision. The engine
# rescales the response, so trees and predictions do not depend on this.
is_in_double_range <- function(squares) {
  isTRUE(squares > 1e-290 && squares < 1e300)
}

are_deviances_lost <- function(deviances) {
  length(deviances) > 1L && !is_in_double_range(deviances[1L])
}

warn_of_scale <- function(call) {
  warn("scale", "The squares of the response are beyond the range of doubles. Predictions are ",
    "right, but squared errors and importance need a rescaled response.",
    call = call
  )
}

abort_for_scale <- function(what, call) {
  abort("limit", "The response is too large or too small for ", what, ". Rescale it.", call = call)
}

# Whether a power of the spread of a forest's response is too large or too small to compute with.
are_squares_lost <- function(problem, power) {
  if (problem$type != "regression") return(FALSE)
  width <- max(problem$truth, na.rm = TRUE) - min(problem$truth, na.rm = TRUE)
  width > 0 && !is_in_double_range(width^power)
}

check_forest_limits <- function(problem, options, n_trees, call) {
  if ((options$importance || options$localImp) && are_squares_lost(problem, power = 4)) {
    abort_for_scale("permutation importance", call)
  }
  n_rows <- as.double(problem$predictors$n_rows)
  n_test <- as.double(length(problem$test$row_names))
  n_classes <- length(problem$classes)
  doubles <- (n_rows + n_test + n_trees) * n_classes +
    options$localImp * n_rows * length(problem$predictors$columns) +
    options$proximity * (n_rows^2 + n_test * (n_rows + n_test))
  integers <- (options$keep.inbag + options$proximity) * n_rows * n_trees
  engine_require_memory(8 * doubles + 4 * integers, call)
}
