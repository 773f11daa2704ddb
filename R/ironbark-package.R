#' @section Where to start:
#' | To | Use | Read |
#' |---|---|---|
#' | Grow and prune a tree | [rpart()], [prune_cv()] | `vignette("ironbark")` |
#' | Do so as the tree package does | [tree()], [cv.tree()] | `vignette("tree")` |
#' | Grow a forest | [randomForest()] | `vignette("forests")` |
#' | Tune and report a tree | [tune_cp()], [report_rtree()] | `vignette("workflows")` |
#' | Take a tree out of R | [tree_rules()], [tree_sql()] | |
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
