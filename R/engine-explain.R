# The engine's routines for explanations. A `model` comes from `explained_model()`, and has an
# *output* for each class, or else one. The engine sees only the predictors that are not `NULL`.

# For the outputs from `first_output` on: their `baselines`, and `values` with a row per row and a
# column per predictor, one output after another.
engine_shap <- function(model, predictors, first_output, call) {
  with_engine(function(session) rust_shap(model, predictors, first_output, session), call)
}

# The mean prediction, with a column per output and a row per pair of rows of two `axes`, of which
# the first varies fastest. These are predictors too. Each predictor has one of `owners`: the axis
# that sets it, or 0. `average` holds the rows' `weights`, and how a row's shares are changed before
# they are averaged: by `class_weights`, and into `centred_logs`.
engine_partial_dependence <- function(model, predictors, axes, owners, average, call) {
  request <- c(average, list(first = axes[[1L]], second = axes[[2L]], owners = owners))
  with_engine(function(session) rust_partial_dependence(model, predictors, request, session), call)
}
