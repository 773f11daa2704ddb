# The engine's routines for weakest-link pruning, and for judging a tree on other rows.

# What each node costs as a leaf, and what the rows that stay at it cost.
# `tree`: List: a routing table (see `engine_fit()`) that also has, per node, a `risk` (its
#   deviance) and a row of `value` (its mean, or its class code and the share of each class).
# `charge`: List, for classes: `method` (`"deviance"` or `"misclass"`), `eps` (the number that
#   stands in for a share of 0) and `loss` (matrix or `NULL`).
# `observed`: List of `predictors`, `y` (double, or integer codes) and `weights` (double or `NULL`);
#   or `NULL` for the training rows.
# Gives a list of `as_leaf` and `staying`, each with a number per node.
engine_node_costs <- function(tree, charge, observed, call) {
  with_engine(function(session) rust_node_costs(tree, charge, observed, session), call)
}

# The subtrees that weakest-link pruning leaves.
# `costs,reported`: Lists from `engine_node_costs()`: the costs that choose the subtrees, and those
#   that are added up.
# Gives a list of `size`, `cost` and `k` per subtree, and per node `pruned_at`: the least `k` at
#   which it is not split.
engine_weakest_links <- function(tree, costs, reported, k, call) {
  engine_value(rust_weakest_links(tree, costs, reported, as.double(k)), call)
}

# The cost of all rows when they are held out, at several costs per leaf.
# `scoring`: List: a `charge` and the `y` and `weights` of held-out rows, as `engine_node_costs()`
#   takes them, and `k` (numeric).
engine_cross_links <- function(predictors, response, growth, folds, scoring, call) {
  with_engine(function(session) {
    rust_cross_links(predictors, response, growth, folds, scoring, session)
  }, call)
}

# Average the leaves that each row might reach, sharing it out where a split cannot place it.
# Gives a matrix with a row per row and the columns of `value`.
engine_blend <- function(tree, predictors, call) {
  with_engine(function(session) rust_blend(tree, predictors, session), call)
}
