# Other packages use the names of the forest's functions: ranger has `importance()`, dplyr
# `combine()`, ggplot2 `margin()`, and randomForest all of them.
#
# Where ours hides theirs, it starts with a line that hands over whatever is not our forest. Where
# theirs hides ours and is generic, ours is its method.

#' @rawNamespace S3method(ranger::importance, ironbark_forest, importance)
#' @rawNamespace S3method(randomForest::importance, ironbark_forest, importance)
#' @rawNamespace S3method(randomForest::grow, ironbark_forest, grow)
#' @rawNamespace S3method(randomForest::margin, ironbark_forest, margin)
#' @rawNamespace S3method(randomForest::outlier, ironbark_forest, outlier)
#' @rawNamespace S3method(randomForest::partialPlot, ironbark_forest, partialPlot)
NULL

# The function that the name would mean if ironbark were not attached, or `NULL`.
masked_function <- function(name) {
  position <- match("package:ironbark", search())
  if (!is.na(position)) get0(name, as.environment(position + 1L), mode = "function")
}

is_for_masked <- function(x, name) {
  (missing(x) || !inherits(x, "ironbark_forest")) && !is.null(masked_function(name))
}

# Repeat the caller's call as it was written, with the function that it hides. `x` is the caller's
# first argument, which has been evaluated, and must not be evaluated again.
call_masked <- function(x, name) {
  frame <- new.env(parent = parent.frame(2L))
  frame[[name]] <- masked_function(name)
  call <- sys.call(sys.parent())
  if (!missing(x)) {
    call <- numbered <- match.call(function(...) NULL, call, envir = parent.frame(2L))
    numbered[-1L] <- as.list(seq_along(call)[-1L])
    position <- match.call(sys.function(sys.parent()), numbered)[[2L]]
    if (is.call(call[[position]])) {
      # A name that reads as the expression did, since plots take their titles from it.
      label <- substr(deparse1(call[[position]]), 1L, 1000L)
      frame[[label]] <- x
      call[[position]] <- as.name(label)
    }
  }
  call[[1L]] <- as.name(name)
  eval(call, frame)
}
