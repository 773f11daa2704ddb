# The engine's routines for weakest-link pruning, and for judging a tree on other rows.

#' What each node costs as a leaf, and what the rows that stay at it cost
#'
#' @param tree List: a routing table (see `engine_fit()`) that also has, per node, a `risk` (its
#'   deviance) and a row of `value` (its mean, or its class code and the share of each class).
#' @param charge List, for classes: `method` (`"deviance"` or `"misclass"`), `eps` (the number that
#'   stands in for a share of 0) and `loss` (matrix or `NULL`).
#' @param observed List of `predictors`, `y` (double, or integer codes) and `weights` (double or
#'   `NULL`); or `NULL` for the training rows.
#' @param call Call: the user's.
#' @return A list of `as_leaf` and `staying`, each with a number per node.
#' @noRd
engine_node_costs <- function(tree, charge, observed, call) {
  with_engine(function(session) rust_node_costs(tree, charge, observed, session), call)
}

#' The subtrees that weakest-link pruning leaves
#'
#' @inheritParams engine_node_costs
#' @param costs,reported Lists from `engine_node_costs()`: the costs that choose the subtrees, and
#'   those that are added up.
#' @param k Numeric: the costs per leaf to prune at, or `NULL` for each at which the tree changes.
#' @return A list of `size`, `cost` and `k` per subtree, and per node `pruned_at`: the least `k`
#'   at which it is not split.
#' @noRd
engine_weakest_links <- function(tree, costs, reported, k, call) {
  with_engine(function(session) rust_weakest_links(tree, costs, reported, as.double(k)), call)
}

#' The cost of all rows when they are held out, at several costs per leaf
#'
#' @inheritParams engine_fit
#' @param scoring List: a `charge` and the `y` and `weights` of held-out rows, as
#'   `engine_node_costs()` takes them, and `k` (numeric).
#' @return A number per `k`.
#' @noRd
engine_cross_links <- function(predictors, response, growth, folds, scoring, call) {
  with_engine(function(session) {
    rust_cross_links(predictors, response, growth, folds, scoring, session)
  }, call)
}

#' Average the leaves that each row might reach, sharing it out where a split cannot place it
#'
#' @param tree List: a routing table that also has `value`, a double matrix with a row per node.
#' @inheritParams engine_route
#' @return A matrix with a row per row and the columns of `value`.
#' @noRd
engine_blend <- function(tree, predictors, call) {
  with_engine(function(session) rust_blend(tree, predictors, session), call)
}
