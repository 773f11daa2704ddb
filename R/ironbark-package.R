#' @keywords internal
#' @section Options:
#' `options(ironbark.threads = n)` sets the number of threads. The default is
#' all available cores, or two under `R CMD check`. Small jobs use one thread,
#' and results never depend on the number.
#' @useDynLib ironbark, .registration = TRUE
"_PACKAGE"
