#' Settings that stop the growth of a `tree()`
#'
#' A node is split if it weighs at least `minsize`, and its best split leaves `mincut` on each
#' side and lowers the deviance by more than `mindev` times the root's.
#'
#' `mincut` can be at most half of `minsize`. If only one of them is given, the other makes room.
#' `mindev = 0, minsize = 2` grows a tree that fits the training data as closely as it can.
#'
#' @param nobs Number: the rows in the training data. It is reported, and limits nothing.
#' @param mincut Number: the least size of a child, counted in rows for a numeric predictor and in
#'   weight for a factor. At least 1 is used.
#' @param minsize Number: the least weight of a node that is split. At least 2 is used.
#' @param mindev Number: the share of the root's deviance that a split must gain. Gini splits
#'   ignore it.
#' @param nmax Number or `NULL`: an estimate of the number of nodes. It is reported, and limits
#'   nothing.
#' @return A list of `mincut`, `minsize`, `mindev`, `nmax` and `nobs`.
#' @seealso [tree()]
#' @examples
#' tree(Species ~ ., iris, control = tree.control(nrow(iris), minsize = 40))
#' @export
tree.control <- function(nobs, mincut = 5, minsize = 10, mindev = 0.01, # nolint: object_name.
                         nmax = NULL) {
  call <- sys.call()
  if (missing(nobs)) abort("argument", "`nobs`, the number of rows, must be given.", call = call)
  settings <- list(mincut = mincut, minsize = minsize, mindev = mindev)
  settings <- tree_limits(settings[c(!missing(mincut), !missing(minsize), TRUE)], list(), call)
  check_number(nobs, "nobs", min = 0, call = call)
  if (is.null(nmax)) nmax <- ceiling(4 * nobs / (settings$minsize - 1))
  c(settings, list(nmax = check_number(nmax, "nmax", min = 0, call = call), nobs = nobs))
}

# The three settings that stop growth, checked and made to agree.
tree_limits <- function(given, control, call) {
  if (!is.list(control)) {
    abort_argument(control, "control", "a list, such as `tree.control()` gives", call)
  }
  defaults <- formals(tree.control)
  chosen <- c(merge_settings(given, control, names(defaults), call), defaults)
  chosen <- chosen[c("mincut", "minsize", "mindev")]
  for (name in names(chosen)) {
    check_number(chosen[[name]], name, min = 0, call = call)
  }
  sizes <- c("mincut", "minsize")
  sizes <- sizes[sizes %in% names(given)]
  if (length(sizes) > 0L && chosen$mincut > chosen$minsize / 2) {
    switch(paste(sizes, collapse = " "),
      mincut = chosen$minsize <- 2 * chosen$mincut,
      minsize = chosen$mincut <- trunc(chosen$minsize / 2),
      refuse_argument("mincut", "cannot be more than half of `minsize`.", call = call)
    )
  }
  list(mincut = max(1, chosen$mincut), minsize = max(2, chosen$minsize), mindev = chosen$mindev)
}

tree_growth <- function(settings) {
  limits <- settings$limits
  list(
    min_gain = if (settings$split == "gini") 0 else limits$mindev,
    min_split_rows = 2, min_split_weight = trunc(limits$minsize),
    min_leaf_rows = trunc(limits$mincut), min_level_weight = trunc(limits$mincut),
    max_depth = max_tree_depth, competitors = 0, surrogates = 0, use_surrogates = FALSE,
    surrogate_base = "primary", unplaced = "stay", charge_missing = TRUE,
    ordered_as = "levels", sides = "first_left"
  )
}
