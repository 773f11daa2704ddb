# The engine's routines for forests.
#
# A *recipe* is a list that decides some trees: `seeds` (whole doubles, one per tree); how rows are
# drawn, by `n_rows`, `draws` (per stratum), `strata` (integer codes or `NULL`), `replace` and
# `weights` (or `NULL`); `mtry`, `node_size` and `max_leaves` (or `NULL`); and the classes' `prior`.
#
# An *ensemble* is a list of `format`, `trees`, `nominal` (per predictor), and either `cutoff` and
# `class_sizes` (per class) or `responses` (per training row). `docs/forests.md` describes a tree.

# Grow the trees of a recipe.
engine_plant <- function(predictors, response, recipe, call) {
  with_engine(function(session) rust_forest_plant(predictors, response, recipe, session), call)
}

# How often each tree of a recipe draws each row.
engine_bags <- function(recipe, call) {
  with_engine(function(session) rust_forest_bags(recipe, session), call)
}

# As many row numbers as there are rows, drawn with replacement.
engine_independent_rows <- function(n_rows, seed, call) {
  with_engine(function(session) rust_forest_independent_rows(n_rows, seed), call)
}

# Add up the trees' predictions.
# Gives a list of `totals` (a matrix of each row's votes, or of its mean), `times` (each row's
#   number of trees) and, given `truth`, `errors` (a matrix with a row per tree: the error so far,
#   overall and then by class).
engine_tally <- function(ensemble, predictors, recipe = NULL, truth = NULL, call) {
  with_engine(function(session) {
    rust_forest_tally(ensemble, predictors, recipe, truth, session)
  }, call)
}

# The rise in each tree's out-of-bag loss when a predictor is shuffled.
# Gives a list of matrices with a row per predictor: `mean` and `variance` over the trees, whose
#   columns are overall and then by class, and `local`, whose columns are the rows.
engine_permute <- function(ensemble, predictors, recipe, truth, repeats, local, call) {
  options <- list(truth = truth, repeats = repeats, local = local)
  with_engine(function(session) {
    rust_forest_permute(ensemble, predictors, recipe, options, session)
  }, call)
}

engine_each_tree <- function(ensemble, predictors, call) {
  with_engine(function(session) rust_forest_each(ensemble, predictors, session), call)
}

engine_leaves <- function(ensemble, predictors, call) {
  with_engine(function(session) rust_forest_leaves(ensemble, predictors, session), call)
}

engine_quantiles <- function(ensemble, predictors, probs, call) {
  with_engine(function(session) rust_forest_quantiles(ensemble, predictors, probs, session), call)
}

# The share of trees in which two rows have the same leaf.
engine_proximity <- function(leaves, n_first, call) {
  with_engine(function(session) rust_forest_proximity(leaves, n_first, session), call)
}

# The code of the class that wins each row's vote, or `NA` without votes.
engine_winners <- function(ensemble, votes, call) {
  ballot <- list(votes = votes, cutoff = ensemble$cutoff, class_sizes = ensemble$class_sizes)
  with_engine(function(session) rust_forest_winners(ballot), call)
}

# The positions of one tree's nodes, level by level.
engine_breadth_first <- function(ensemble, tree, call) {
  with_engine(function(session) rust_forest_breadth_first(ensemble, tree), call)
}
