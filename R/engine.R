# The engine's routines for single trees. Only the engine*.R files call Rust.

# Grow a tree.
# `response`: List of `criterion`, `weights` (double or `NULL`) and, by criterion:
#   * `"squared_error"`: `y` (double).
#   * `"gini"`, `"entropy"`: `y` (integer codes), `n_classes`, `prior` and `loss`
#     (double or `NULL`; true classes in rows), `risk` (`"loss"` or `"deviance"`) and
#     `class_ties` (`"first"` or `"rarest"`).
#   * `"poisson"`: `y`, `exposure` (double), `shrink`, `error` (`"deviance"` or `"sqrt"`).
#   * `"custom"`: `n_values`, and the functions `evaluate(rows)`, which gives
#     `c(risk, value)`; `split(rows, x, continuous)`, which gives
#     `list(goodness, direction)`; and optionally `error(rows, value)`.
# `growth`: List of the settings that `settings.rs` in the engine describes: `min_split_rows`,
#   `min_split_weight`, `min_leaf_rows`, `min_level_weight`, `max_depth`, `costs`, `competitors`,
#   `surrogates`, `use_surrogates`, `charge_missing`, `unplaced` (`"stay"` or `"heavier"`),
#   `surrogate_base` (`"primary"` or `"both"`), `ordered_as` (`"numbers"` or `"levels"`), `sides`
#   (`"lower_mean_left"` or `"first_left"`), and the stopping rule: `cp` or `min_gain`.
# `folds`: `NULL`, an integer label per row, or a list of the `count` of folds to deal.
# Gives a list of
#   * `tree`, the routing table. Per node, in preorder: `number`, `column` (0 at a
#     leaf), `weight`, `n_competitors`, `n_surrogates`. Per split: `split_column` and a
#     row of `splits`, which with `level_sides` is laid out as rpart's `splits` and
#     `csplit`. For `"squared_error"`, gains are shares of their node's risk.
#   * Per node: `rows`, `risk`, `complexity` and a row of `value`.
#   * `where`, each row's node; `table`, rpart's `cptable`; and the flag `depth_limited`.
#   * `fingerprint`: what `engine_fingerprint()` gives for the vectors in `hashed`.
engine_fit <- function(predictors, response, growth, folds, hashed, call) {
  fit <- with_engine(function(session) {
    rust_fit(predictors, response, growth, folds, hashed, session)
  }, call)
  dimnames(fit$tree$splits) <- list(NULL, c("count", "ncat", "improve", "index", "adj"))
  if (!is.null(fit$table)) {
    columns <- c("CP", "nsplit", "rel error", "xerror", "xstd")
    dimnames(fit$table) <- list(NULL, columns[seq_len(ncol(fit$table))])
  }
  fit
}

# Predict each row from the tree of the other folds, at several sizes.
# Gives a double array with a row per row and a column per `cp`.
engine_cross_predict <- function(predictors, response, growth, folds, cp, all_values, call) {
  with_engine(function(session) {
    rust_cross_predict(predictors, response, growth, folds, as.double(cp), all_values, session)
  }, call)
}

# The position of the node at which each row ends.
engine_route <- function(tree, predictors, use_surrogates, unplaced, call) {
  options <- list(use_surrogates = use_surrogates, unplaced = unplaced)
  with_engine(function(session) rust_route(tree, predictors, options, session), call)
}

# Per node, the position of the child that takes the rows which no split places, or `NA`.
engine_fallbacks <- function(tree, unplaced, call) {
  engine_value(rust_fallbacks(tree, list(unplaced = unplaced)), call)
}

# What remains of a tree once some nodes become leaves.
# Gives a list of the `nodes` and `splits` that remain, by position, and each old node's
#   `destination`: its new position, or that of the leaf that took it in.
engine_snip <- function(tree, collapse, call) {
  engine_value(rust_snip(tree, collapse), call)
}

engine_importance <- function(tree, scale, n_columns, call) {
  engine_value(rust_importance(tree, as.double(scale), as.integer(n_columns)), call)
}

# The hazard that each row accumulates while at risk, under a piecewise-exponential fit.
engine_cumulative_hazard <- function(spells, call) {
  with_engine(function(session) rust_cumulative_hazard(spells, session), call)
}

# The Kaplan-Meier curve at `times` of the `spells` in each range of nodes, `first` to `last`.
engine_survival_curves <- function(spells, first, last, times, call) {
  wanted <- list(first = first, last = last, times = as.double(times))
  with_engine(function(session) rust_survival_curves(spells, wanted, session), call)
}

# The rows that lack any value.
engine_incomplete_rows <- function(columns, n_rows, call) {
  for (j in seq_along(columns)) {
    # Rust reads no text, but a missing string has a missing length.
    if (is.character(columns[[j]]) && has_missing(columns[[j]])) {
      columns[[j]] <- nchar(columns[[j]], "bytes", keepNA = TRUE)
    }
  }
  with_engine(function(session) rust_incomplete_rows(columns, n_rows, session), call)
}

engine_has_infinite <- function(doubles, call) {
  with_engine(function(session) rust_has_infinite(doubles, session), call)
}

# A new vector of this `length`, without attributes, from one double or as many.
engine_repeat <- function(doubles, length, call) {
  with_engine(function(session) rust_repeat(doubles, as.double(length), session), call)
}

# `column[rows]`, of doubles or integers, without attributes.
engine_take_rows <- function(column, rows, call) {
  engine_value(rust_take_rows(column, rows), call)
}

# What an object has at the end of each of some paths.
engine_pick_parts <- function(object, paths, call) {
  engine_value(rust_pick_parts(object, paths), call)
}

# A hash of what each vector stores.
engine_fingerprint <- function(columns, call) {
  with_engine(function(session) rust_fingerprint(columns, session), call)
}

# Random folds of equal size. The result and the numbers drawn are those of
# `sample(rep_len(seq_len(k), n_rows))`, which would take a tenth of a large fit's time.
engine_deal_folds <- function(n_rows, k, call) {
  engine_value(rust_deal_folds(as.integer(n_rows), as.integer(k)), call)
}
