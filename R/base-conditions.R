# Every error and warning is a classed condition that shows the user's own call.

# Signal an error of class `ironbark_error_<kind>` and `ironbark_error`. Arguments without a name
# make the message, and those with one are fields, which `vignette("errors")` lists.
abort <- function(kind, ..., call) {
  stop(new_condition("error", kind, list(...), call))
}

warn <- function(kind, ..., call) {
  warning(new_condition("warning", kind, list(...), call))
}

new_condition <- function(type, kind, parts, call) {
  is_field <- nzchar(names(parts) %||% character(length(parts)))
  message <- do.call(paste0, parts[!is_field], quote = TRUE)
  structure(c(list(message = message, call = call), parts[is_field]),
    class = c(paste0("ironbark_", type, c(paste0("_", kind), "")), type, "condition")
  )
}

# Errors whose message starts with the name of what is at fault.
refuse_argument <- function(name, ..., call) {
  abort("argument", "`", name, "` ", ..., argument = name, call = call)
}

refuse_column <- function(name, ..., call) {
  abort("data", "`", name, "` ", ..., column = name, call = call)
}

method_call <- function() {
  call <- sys.call(sys.parent())
  generic <- parent.frame()[[".Generic"]]
  if (!is.null(generic)) call[[1L]] <- as.name(generic)
  call
}
