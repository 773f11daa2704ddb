# Every error and warning is a classed condition that shows the user's own call.

# Signal an error of class `ironbark_error_<kind>` and `ironbark_error`.
abort <- function(kind, ..., call) {
  classes <- c(paste0("ironbark_error_", kind), "ironbark_error")
  stop(errorCondition(paste0(...), class = classes, call = call))
}

warn <- function(kind, ..., call) {
  classes <- c(paste0("ironbark_warning_", kind), "ironbark_warning")
  warning(warningCondition(paste0(...), class = classes, call = call))
}

method_call <- function() {
  call <- sys.call(sys.parent())
  generic <- parent.frame()[[".Generic"]]
  if (!is.null(generic)) call[[1L]] <- as.name(generic)
  call
}
