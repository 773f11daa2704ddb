#' @keywords internal
#' @section Options:
#' `options(ironbark.threads = n)` sets the number of threads. The default is
#' all available cores, or two under `R CMD check`. Small jobs use one thread,
#' and results never depend on the number.
#' @useDynLib ironbark, .registration = TRUE
"_PACKAGE"

# Loading parsnip takes a second, so ironbark waits until something else does.
.onLoad <- function(libname, pkgname) {
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_parsnip())
  if (isNamespaceLoaded("parsnip")) register_parsnip()
}

# Masking rpart's functions is the package's purpose, so library() need not report it.
.onAttach <- function(libname, pkgname) {
  attached <- as.environment(paste0("package:", pkgname))
  attached[[".conflicts.OK"]] <- TRUE
}
