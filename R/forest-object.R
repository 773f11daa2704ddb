# Judges a forest's trees, and lays the results out as randomForest does.

as_forest <- function(problem, ensemble, recipe, call) {
  options <- ensemble$options
  tally <- judge_trees(ensemble, problem$learnt, recipe, problem, call)
  test_tally <- if (!is.null(problem$test)) {
    judge_trees(ensemble, problem$test$predictors, NULL, problem$test, call)
  }
  importance <- forest_importance(problem, ensemble, recipe, tally$times, call)
  bags <- if (options$keep.inbag || (options$proximity && options$oob.prox)) {
    training_bags(recipe, problem$row_names, call)
  }
  leaves <- if (options$proximity) forest_leaves(ensemble, problem$predictors, call)
  fit <- forest_template(problem$type)
  parts <- c(
    list(
      call = call, type = problem$type, classes = problem$classes,
      ntree = as.double(count_trees(ensemble)), mtry = recipe$mtry,
      y = if (!is.null(problem[["y"]])) name_rows(problem[["y"]], problem$row_names),
      oob.times = tally$times[seq_along(problem$row_names)],
      proximity = if (options$proximity) {
        row_proximity(if (options$oob.prox) leaves * (bags == 0L) else leaves, problem, call)
      },
      inbag = if (options$keep.inbag) bags,
      test = test_figures(problem, test_tally, ensemble, leaves, call),
      terms = problem$terms, na.action = problem$na_action
    ),
    tally_figures(tally, problem, problem$classes, ensemble, "OOB", call),
    importance
  )
  parts <- parts[names(parts) %in% names(fit)]
  fit[names(parts)] <- parts
  ensemble <- with_tallies(ensemble, tally, test_tally, length(problem$row_names), call)
  if (!options$keep.forest) ensemble <- without_trees(ensemble)
  if (are_squares_lost(problem, power = 2)) {
    warn_of_scale(call)
    fit$importance[] <- fit$rsq[] <- NA
  }
  fit$ensemble <- ensemble
  fit$model <- kept_frame(problem, wanted = FALSE)
  fit$ironbark <- new_record(problem)
  attr(fit, "xlevels") <- training_xlevels(problem)
  class(fit) <- c("ironbark_forest", "randomForest")
  if (options$corr.bias) with_bias_corrected(fit) else fit
}

# A forest's components in order, all `NULL`.
forest_template <- function(type) {
  errors <- switch(type, regression = c("mse", "rsq"), survival = "concordance")
  names <- c(
    "call", "type", "predicted", errors %||% c("err.rate", "confusion", "votes"),
    "oob.times", if (is.null(errors)) "classes",
    "importance", "importanceSD", "localImportance", "proximity", "ntree", "mtry", "ensemble",
    if (type == "regression") "coefs", "y", "test", "inbag", "terms", "na.action"
  )
  stats::setNames(vector("list", length(names)), names)
}

# How often each tree drew each row, without any synthetic rows.
training_bags <- function(recipe, row_names, call) {
  name_axes(first_rows(engine_bags(recipe, call), length(row_names)), row_names, NULL)
}

row_proximity <- function(leaves, set, call) {
  name_axes(engine_proximity(leaves, nrow(leaves), call), set$row_names, set$row_names)
}

test_figures <- function(problem, tally, ensemble, leaves, call) {
  test <- problem$test
  if (is.null(test)) {
    return(NULL)
  }
  proximity <- NULL
  if (!is.null(leaves)) {
    leaves <- rbind(forest_leaves(ensemble, test$predictors, call), leaves)
    proximity <- engine_proximity(leaves, test$predictors$n_rows, call)
    proximity <- name_axes(proximity, test$row_names, c(test$row_names, problem$row_names))
  }
  figures <- tally_figures(tally, test, problem$classes, ensemble, "Test", call)
  c(figures, list(proximity = proximity))
}

forest_row_names <- function(fit) {
  if (is.null(fit[["classes"]])) names(fit$predicted) else rownames(fit$votes)
}

# The response and the weights of a forest's training rows.
training_set <- function(fit) {
  list(y = fit[["y"]], weights = fit$ensemble$recipes[[1L]]$weights, type = fit$type)
}

# Work out the last entry of `mse` and `rsq` from the predictions.
with_final_mse <- function(figures, set) {
  misses <- figures$predicted - judged(set[["y"]], set$weights)
  figures$mse[length(figures$mse)] <- mean(misses^2, na.rm = TRUE)
  figures$rsq <- explained(figures$mse, set)
  figures
}

# Fit a line of the response on the out-of-bag predictions, and apply it to all predictions.
with_bias_corrected <- function(fit) {
  set <- training_set(fit)
  known <- !is.na(judged(fit$predicted, set$weights))
  x <- fit$predicted[known]
  y <- fit$y[known]
  slope <- stats::cov(x, y) / stats::var(x)
  # A falling line would turn the directions round.
  if (!is.null(fit$ensemble$recipes[[1L]]$monotone)) slope <- max(slope, 0)
  coefs <- if (is.finite(slope)) c(mean(y) - slope * mean(x), slope) else c(0, 1)
  correct <- function(figures, set) {
    figures$predicted <- bias_corrected(figures$predicted, coefs)
    if (is.null(set[["y"]])) figures else with_final_mse(figures, set)
  }
  fit <- correct(fit, set)
  fit$coefs <- coefs
  if (!is.null(fit$test)) fit$test <- correct(fit$test, list(y = fit$ensemble$test_y))
  fit
}

bias_corrected <- function(predictions, coefs) {
  if (is.null(coefs)) predictions else coefs[[1L]] + coefs[[2L]] * predictions
}
