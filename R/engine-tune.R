# The engine's routine for tuning.

# An array of scores by measure, `cp` and fold, with `NA` where a measure is undefined. `scoring`
# has the descending `cp`, the `measures`, and the rows' `weights` and `offset`.
engine_score_grid <- function(predictors, response, growth, folds, scoring, call) {
  scoring$probabilities <- any(scoring$measures %in% probability_measures)
  computed <- if (is.null(response$n_classes)) {
    number_measures
  } else {
    c(class_measures, "Loss", if (scoring$probabilities) probability_measures)
  }
  scoring$n_measures <- length(computed)
  scores <- array(NA_real_, c(length(computed), length(scoring$cp), max(folds)), list(computed))
  grid <- scoring$cp
  # Under a budget of leaves, the tree of one `cp` need not be a pruning of another's.
  for (at in if (is.null(growth$max_leaves)) list(seq_along(grid)) else seq_along(grid)) {
    scoring$cp <- grid[at]
    growth$cp <- min(scoring$cp)
    scores[, at, ] <- with_engine(function(session) {
      rust_score_grid(predictors, response, growth, folds, scoring, session)
    }, call)
  }
  scores[scoring$measures, , , drop = FALSE]
}

number_measures <- c("RMSE", "Rsquared", "MAE")
class_measures <- c("Accuracy", "Kappa")
probability_measures <- c("ROC", "Brier", "logLoss")
