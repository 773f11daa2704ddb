# The engine's routines for forests. `docs/forests.md` describes an *ensemble*.
#
# A *recipe* is a list that decides some trees: `seeds` (whole doubles, one per tree); how rows are
# drawn, by `n_rows`, `draws` (per stratum), `replace`, `strata`, `groups` and `weights`; and
# `mtry`, `node_size`, `max_leaves`, `max_depth` and `monotone`. A routine that applies trees and is
# given their `recipe` lets each row hear only from those that did not draw it.
#
# A *target* is a list of `y` (doubles: numbers, codes of classes, or events), with `class_sizes`
# and `class_weights` for classes, and `exposure` for survival.

engine_plant <- function(predictors, target, recipe, call) {
  with_engine(function(session) rust_forest_plant(predictors, target, recipe, session), call)
}

# The `used` and `gain` of an ensemble's trees, with each predictor once.
engine_sum_gains <- function(ensemble, call) {
  engine_value(rust_forest_sum_gains(ensemble), call)
}

# How often each tree draws each row.
engine_bags <- function(recipe, call) {
  with_engine(function(session) rust_forest_bags(recipe, session), call)
}

# As many row numbers as there are rows, drawn with replacement.
engine_independent_rows <- function(n_rows, seed, call) {
  engine_value(rust_forest_independent_rows(n_rows, seed), call)
}

# Apply an ensemble's trees by one of these routines, each with its own request in `...`.
# * `rust_forest_each` and `rust_forest_leaves` give a column per tree; `rust_forest_quantiles` one
#   for each of `probs`, and `rust_forest_survival` for each of `times`.
# * `rust_forest_tally` gives a *tally*: each row's `means` (of its predictions, or of its leaves'
#   shares of each class), its `times` (the number of trees), and, if `votes`, those. Given `truth`
#   (`NA` where a row is not to count) it adds `errors`, with a row per tree: the error so far,
#   overall and then by class. Given `responses` too, it adds `ranks`: how many of the row's
#   examples are below its truth, and above.
# * `rust_forest_permute` takes a target, `repeats` and `local`. It gives the `mean` and `variance`
#   over the trees of the rise in loss, by predictor and as `errors`; and its sums by row, `local`.
engine_apply <- function(routine, ensemble, predictors, ..., call) {
  with_engine(function(session) routine(ensemble, predictors, list(...), session), call)
}

# The means of some rows, or their classes' codes, for a `request` of `fit`, `frame` and `type`.
# `FALSE` if the `plan` of `score_few_rows()` is for another request, and `NULL` if R must read the
# rows or the job is worth threads.
engine_score <- function(request, n_rows, plan, call) {
  engine_value(rust_forest_score(request, n_rows, plan), call)
}

# The share of trees in which each row has the same leaf as each of the first rows.
engine_proximity <- function(leaves, n_first, call) {
  with_engine(function(session) rust_forest_proximity(leaves, n_first, session), call)
}

# Per column, what the rows that share their `leaves` say of its missing values, or `NaN`.
engine_impute <- function(leaves, predictors, call) {
  with_engine(function(session) rust_forest_impute(leaves, predictors, session), call)
}

# The code of each row's class, or `NA` if it has no shares.
engine_winners <- function(ensemble, shares, call) {
  ballot <- c(ensemble[c("cutoff", "class_sizes", "class_weights")], list(shares = shares))
  engine_value(rust_forest_winners(ballot), call)
}

# Whether any of a tally's `means` is not that class's share of the `votes`, beyond rounding.
engine_has_mixed_shares <- function(tally, call) {
  engine_value(rust_forest_has_mixed_shares(tally), call)
}

# Some trees, checked in full, with their nodes level by level: the stored `column`, `value`, `link`
# and `pool`, and each node's `mean`, which is `NA` if its draws are not known.
engine_nodes <- function(ensemble, numbers, call) {
  engine_value(rust_forest_nodes(ensemble, as.integer(numbers)), call)
}

# Today's `trees`, from an ensemble whose own are in format 1.
engine_migrate_trees <- function(ensemble, call) {
  with_engine(function(session) rust_forest_migrate(ensemble, session), call)
}

# These two take a list of `time` and `status`, as from `survival_times()`.

engine_nelson_aalen <- function(rows, weights, call) {
  engine_value(rust_nelson_aalen(c(rows, list(weights = weights))), call)
}

engine_concordance <- function(rows, risk, call) {
  engine_value(rust_concordance(c(rows, list(risk = risk))), call)
}
