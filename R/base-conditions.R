# Every error and warning is a classed condition that shows the user's own call.

#' Signal an error of class `ironbark_error_<kind>` and `ironbark_error`
#'
#' @param kind String: "argument", "data", "fit", "limit", "cluster" or "internal".
#' @param ... Character vectors, pasted into the message.
#' @param call Call: the user's.
#' @noRd
abort <- function(kind, ..., call) {
  classes <- c(paste0("ironbark_error_", kind), "ironbark_error")
  stop(errorCondition(paste0(...), class = classes, call = call))
}

#' Signal a warning of class `ironbark_warning_<kind>` and `ironbark_warning`
#'
#' @param kind String: what the warning is about, such as "depth".
#' @inheritParams abort
#' @noRd
warn <- function(kind, ..., call) {
  classes <- c(paste0("ironbark_warning_", kind), "ironbark_warning")
  warning(warningCondition(paste0(...), class = classes, call = call))
}

#' The call of the method that calls this, under the generic's name, as the user wrote it
#'
#' @noRd
method_call <- function() {
  call <- sys.call(sys.parent())
  generic <- parent.frame()[[".Generic"]]
  if (!is.null(generic)) call[[1L]] <- as.name(generic)
  call
}
