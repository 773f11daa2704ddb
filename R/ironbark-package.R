#' @section Where to start:
#' | To | Use | Read |
#' |---|---|---|
#' | Grow and prune a tree | [rpart()], [prune_cv()] | `vignette("ironbark")` |
#' | Do so as the tree package does | [tree()], [cv.tree()] | `vignette("tree")` |
#' | Grow a forest | [randomForest()] | `vignette("forests")` |
#' | Tune and report a tree | [tune_cp()], [report_rtree()] | `vignette("workflows")` |
#' | Explain a model | [tree_shap()], [partial_dependence()] | `vignette("credit")` |
#' | Take a model out of R | [tree_rules()], [tree_sql()] | `vignette("credit")` |
#'
#' `vignette("migration")` says what to change in a script for rpart, tree, randomForest or ranger.
#' For look-up, there are `vignette("differences")`, `vignette("limits")` and `vignette("errors")`.
#' @section Options:
#' The number of threads comes from the first of these that is set. Small jobs
#' use one thread, and results never depend on the number.
#'
#' 1. `options(ironbark.threads = n)`.
#' 2. The environment variable `IRONBARK_THREADS`, which parallel workers inherit
#'    if it is set before they start.
#' 3. The least of the available cores, `OMP_THREAD_LIMIT`, `OMP_NUM_THREADS`, the
#'    allotment of Slurm, PBS, Torque, Grid Engine or LSF, and two under
#'    `R CMD check`.
#' @useDynLib ironbark, .registration = TRUE
"_PACKAGE"

# Loading a framework takes a second, so ironbark waits until something else does.
.onLoad <- function(libname, pkgname) {
  once_loaded <- function(package, register) {
    setHook(packageEvent(package, "onLoad"), function(...) register())
    if (isNamespaceLoaded(package)) register()
  }
  once_loaded("parsnip", register_parsnip)
  once_loaded("mlr3", register_mlr3)
}

# Masking rpart's functions is the package's purpose, so library() need not report it.
.onAttach <- function(libname, pkgname) {
  attached <- as.environment(paste0("package:", pkgname))
  attached[[".conflicts.OK"]] <- TRUE
}
