# Cutting subtrees off an rpart fit, ours or the original's.

#' Prune an `rpart()` tree
#'
#' Removes every split whose complexity is at most `cp`. The fit's `cptable` lists the trees that
#' can result, with their cross-validated errors.
#'
#' `prune.rpart()` is for scripts that call the method by name. It also takes fits made by the
#' rpart package, for which `prune()` calls the original, which has no `leaves`.
#'
#' @param tree A fit from [rpart()].
#' @param cp Number: the complexity parameter, as in [rpart.control()].
#' @param ... Ignored.
#' @param leaves Count, in place of `cp`: prune to the largest tree in `cptable` that has at most
#'   this many leaves.
#' @return The smaller fit. Its `cptable` ends at `cp`, and its `where` and
#'   `variable.importance` describe the splits that remain.
#' @seealso [prune_cv()] to prune by cross-validated error, [snip.rpart()] to remove chosen splits.
#' @examples
#' fit <- rpart(mpg ~ ., mtcars, minsplit = 5, cp = 0)
#' prune(fit, cp = 0.05)
#' prune.rpart(fit, leaves = 4)
#' @aliases prune
#' @importFrom rpart prune
#' @export prune prune.rpart
#' @usage prune.rpart(tree, cp, ..., leaves = NULL)
prune.rpart <- function(tree, cp, ..., leaves = NULL) {
  prune_to(tree, if (!missing(cp)) cp, leaves, ...names(), sys.call())
}

#' @rdname prune.rpart
#' @export
prune.ironbark_rpart <- function(tree, cp, ..., leaves = NULL) {
  call <- method_call()
  prune_to(tree, if (!missing(cp)) cp, leaves, ...names(), call)
}

prune_to <- function(fit, cp, leaves, ignored, call) {
  if (is.null(cp) == is.null(leaves)) {
    check_known(ignored, c("cp", "leaves"), call)
    abort("argument", "Give `cp` or `leaves`", if (!is.null(cp)) ", not both", ".", call = call)
  }
  fit <- open_fit(fit, call, "any_rpart", "tree")
  prune_at(fit, if (is.null(cp)) cp_for_leaves(fit, leaves, call) else cp, call)
}

# A fit without the splits of complexity up to `cp`.
prune_at <- function(fit, cp, call) {
  check_number(cp, "cp", call = call)
  variables <- split_variables(fit)
  tree <- rpart_tree(fit, variables)
  collapse <- fit$frame$complexity <= as.vector(cp) & tree$column > 0L
  snip <- engine_snip(tree, collapse, call)
  if (inherits(fit, "ironbark_rpart")) fit$ironbark$settings$is_size_chosen <- TRUE
  if (!any(collapse)) return(fit)
  fit <- apply_snip(fit, snip, collapse, call)
  fit$cptable <- cut_cptable(fit$cptable, cp)
  fit$variable.importance <- if (length(snip$splits) == 0L) {
    logical()
  } else {
    rpart_importance(fit, rpart_tree(fit, variables), variables, call)
  }
  fit
}

split_variables <- function(fit) {
  unique.default(as.character(dimnames(fit[["splits"]])[[1L]]))
}

# The rows of a `cptable` down to the one that `cp` picks, which then shows `cp`.
cut_cptable <- function(cptable, cp) {
  last <- match(TRUE, cptable[, 1L] <= as.vector(cp), nomatch = nrow(cptable))
  cptable <- cptable[seq_len(last), , drop = FALSE]
  cptable[last, 1L] <- cp
  cptable
}

#' Remove chosen subtrees from an `rpart()` tree
#'
#' Turns some nodes into leaves. Unlike [prune.rpart()], this leaves `cptable` and
#' `variable.importance` as they were.
#'
#' @param x A fit from [rpart()], or from the rpart package.
#' @param toss Numeric: the numbers of the nodes, as `print()` shows them. If it is missing, choose
#'   them on the current `plot()` of the tree: click a node once to see its details and again to
#'   remove what lies below it, and click another button to finish.
#' @return The smaller fit.
#' @examples
#' fit <- rpart(Kyphosis ~ ., kyphosis)
#' snip.rpart(fit, toss = 5)
#' @export
snip.rpart <- function(x, toss) { # nolint: object_name_linter.
  call <- sys.call()
  x <- open_fit(x, call, "any_rpart", "x")
  tree <- rpart_tree(x, split_variables(x))
  if (missing(toss) || length(toss) == 0L) toss <- clicked_leaves(x)
  if (!is.numeric(toss) && !is.character(toss)) {
    abort_argument(toss, "toss", "a vector of node numbers", call)
  }
  unknown <- toss[!toss %in% tree$number]
  if (length(unknown) > 0L) {
    warn("argument", "The tree has no node ", enumerate(unknown, ""), ".", call = call)
  }
  collapse <- tree$number %in% toss & tree$column > 0L
  snip <- engine_snip(tree, collapse, call)
  if (any(collapse)) apply_snip(x, snip, collapse, call) else x
}

# The numbers of the leaves that are left once the user has clicked on a plot of the tree. rpart
# drew the plot and keeps its layout to itself, so it runs the dialogue too.
clicked_leaves <- function(fit) {
  frame <- rpart::snip.rpart(fit)$frame
  attr(frame, "row.names")[frame$var == leaf_label]
}

# Cut a fit's `frame`, `splits`, `csplit` and `where` down to what remains.
apply_snip <- function(fit, snip, collapse, call) {
  fit$where <- snip$destination[training_nodes(fit, call)]
  kept <- snip$nodes
  columns <- lapply(fit$frame, function(column) {
    if (NROW(column) != length(collapse)) abort_damaged("frame", call)
    if (is.matrix(column)) column[kept, , drop = FALSE] else column[kept]
  })
  new_leaves <- collapse[kept]
  columns$var[new_leaves] <- leaf_label
  columns$ncompete[new_leaves] <- 0L
  columns$nsurrogate[new_leaves] <- 0L
  fit$frame <- new_node_frame(columns, attr(fit$frame, "row.names")[kept])

  splits <- fit$splits[snip$splits, , drop = FALSE]
  on_levels <- which(splits[, 2L] > 1)
  if (length(on_levels) > 0L) {
    if (!all(splits[on_levels, 4L] %in% seq_len(NROW(fit$csplit)))) abort_damaged("csplit", call)
    fit$csplit <- fit$csplit[splits[on_levels, 4L], , drop = FALSE]
    splits[on_levels, 4L] <- seq_along(on_levels)
  } else {
    fit$csplit <- NULL
  }
  fit$splits <- splits
  fit
}
