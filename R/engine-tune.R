# The engine's routine for tuning.

# An array of scores by measure, `cp` and fold, with `NA` where a measure is undefined. `scoring`
# has the descending `cp`, the `measures`, and the rows' `weights` and `offset`.
engine_score_grid <- function(predictors, response, growth, folds, scoring, call) {
  growth$cp <- min(scoring$cp)
  scoring$probabilities <- any(scoring$measures %in% probability_measures)
  computed <- if (is.null(response$n_classes)) {
    number_measures
  } else {
    c(class_measures, "Loss", if (scoring$probabilities) probability_measures)
  }
  scoring$n_measures <- length(computed)
  scores <- with_engine(function(session) {
    rust_score_grid(predictors, response, growth, folds, scoring, session)
  }, call)
  rownames(scores) <- computed
  scores[scoring$measures, , , drop = FALSE]
}

number_measures <- c("RMSE", "Rsquared", "MAE")
class_measures <- c("Accuracy", "Kappa")
probability_measures <- c("ROC", "Brier", "logLoss")
