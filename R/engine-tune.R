# The engine's routine for tuning.

# Score a grid of complexities on each fold. Each fold's tree is the one that the other rows would
# give as a data set of their own.
# Gives a double array by measure, `cp` and fold, with `NA` where a measure is undefined.
engine_score_grid <- function(predictors, response, growth, folds, cp, offset, call) {
  growth$cp <- cp[length(cp)]
  scores <- with_engine(function(session) {
    rust_score_grid(predictors, response, growth, folds, cp, offset, session)
  }, call)
  rownames(scores) <- grid_measures(response)
  scores
}

# The names of the measures that the engine gives for a response.
grid_measures <- function(response) {
  if (is.null(response$n_classes)) c("RMSE", "Rsquared", "MAE") else c("Accuracy", "Kappa")
}
