# Judges a forest's trees, and lays the results out as randomForest does.

as_forest <- function(problem, ensemble, recipe, call) {
  options <- ensemble$options
  tally <- engine_tally(ensemble, problem$learnt, recipe, problem$truth, call)
  importance <- forest_importance(problem, ensemble, recipe, tally$times, call)
  bags <- if (options$keep.inbag || (options$proximity && options$oob.prox)) {
    training_bags(recipe, problem$row_names, call)
  }
  leaves <- if (options$proximity) engine_leaves(ensemble, problem$predictors, call)
  fit <- forest_template(problem$type)
  parts <- c(
    list(
      call = call, type = problem$type, classes = problem$classes,
      ntree = as.double(length(ensemble$trees)), mtry = recipe$mtry,
      y = if (!is.null(problem[["y"]])) stats::setNames(problem[["y"]], problem$row_names),
      oob.times = tally$times[seq_along(problem$row_names)],
      proximity = if (options$proximity) {
        row_proximity(if (options$oob.prox) leaves * (bags == 0L) else leaves, problem, call)
      },
      inbag = if (options$keep.inbag) bags,
      test = test_figures(problem, ensemble, leaves, call),
      terms = problem$terms, na.action = problem$na_action
    ),
    tally_figures(tally, problem, problem$classes, ensemble, "OOB", call),
    importance
  )
  parts <- parts[names(parts) %in% names(fit)]
  fit[names(parts)] <- parts
  if (!options$keep.forest) {
    ensemble[c("trees", "responses")] <- NULL
  }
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
  is_regression <- type == "regression"
  names <- c(
    "call", "type", "predicted",
    if (is_regression) c("mse", "rsq") else c("err.rate", "confusion", "votes"),
    "oob.times", if (!is_regression) "classes",
    "importance", "importanceSD", "localImportance", "proximity", "ntree", "mtry", "ensemble",
    if (is_regression) "coefs", "y", "test", "inbag", "terms", "na.action"
  )
  stats::setNames(vector("list", length(names)), names)
}

# How often each tree drew each row, without any synthetic rows.
training_bags <- function(recipe, row_names, call) {
  bags <- engine_bags(recipe, call)[seq_along(row_names), , drop = FALSE]
  rownames(bags) <- row_names
  bags
}

# The proximities of some rows.
row_proximity <- function(leaves, set, call) {
  name_axes(engine_proximity(leaves, nrow(leaves), call), set$row_names, set$row_names)
}

# The `test` component.
test_figures <- function(problem, ensemble, leaves, call) {
  test <- problem$test
  if (is.null(test)) {
    return(NULL)
  }
  tally <- engine_tally(ensemble, test$predictors, NULL, test$truth, call)
  proximity <- NULL
  if (!is.null(leaves)) {
    leaves <- rbind(engine_leaves(ensemble, test$predictors, call), leaves)
    proximity <- engine_proximity(leaves, test$predictors$n_rows, call)
    proximity <- name_axes(proximity, test$row_names, c(test$row_names, problem$row_names))
  }
  figures <- tally_figures(tally, test, problem$classes, ensemble, "Test", call)
  c(figures, list(proximity = proximity))
}

# The predictions and errors in a tally.
# Gives list of `predicted`, and `mse` and `rsq` or else `err.rate`, `confusion` and `votes`.
tally_figures <- function(tally, set, classes, ensemble, label, call) {
  y <- set[["y"]]
  if (is.null(classes)) {
    mse <- if (!is.null(y)) unname(tally$errors[, 1L])
    return(list(predicted = tally_means(tally, set), mse = mse, rsq = explained(mse, y)))
  }
  votes <- tally$totals[seq_along(set$row_names), , drop = FALSE]
  dimnames(votes) <- list(set$row_names, classes)
  predicted <- if (!identical(set$type, "unsupervised")) winning_classes(votes, ensemble, call)
  list(
    predicted = predicted,
    err.rate = if (!is.null(y)) `colnames<-`(tally$errors, c(label, classes)),
    confusion = if (!is.null(y)) confusion_matrix(y, predicted),
    votes = if (ensemble$options$norm.votes) votes / rowSums(votes) else votes
  )
}

# The mean predictions in a tally.
# Gives named doubles, `NA` for a row that no tree predicted.
tally_means <- function(tally, set) {
  means <- tally$totals[, 1L]
  means[tally$times == 0L] <- NA
  stats::setNames(add_offset(means, set$offset), set$row_names)
}

# The class that wins each row's vote.
winning_classes <- function(votes, ensemble, call) {
  structure(engine_winners(ensemble, votes, call),
    names = rownames(votes), levels = colnames(votes),
    class = c(if (isTRUE(ensemble$ordered)) "ordered", "factor")
  )
}

# Counts of observed classes (rows) by predicted ones, and each class's error.
confusion_matrix <- function(y, predicted) {
  n <- nlevels(y)
  cells <- bare(y) + n * (bare(predicted) - 1L)
  counts <- matrix(tabulate(cells, n * n), n, n, dimnames = list(levels(y), levels(y)))
  cbind(counts, class.error = 1 - diag(counts) / rowSums(counts))
}

# The variance with the number of values as its divisor.
spread <- function(y) {
  mean((y - mean(y))^2)
}

explained <- function(mse, y) {
  if (!is.null(y)) 1 - mse / spread(y)
}

forest_errors <- function(fit) {
  if (fit$type == "regression") fit$mse else unname(fit$err.rate[, 1L])
}

forest_row_names <- function(fit) {
  if (fit$type == "regression") names(fit$y) else rownames(fit$votes)
}

# Work out the last entry of `mse` and `rsq` from the predictions.
with_final_mse <- function(figures, y) {
  figures$mse[length(figures$mse)] <- mean((figures$predicted - y)^2, na.rm = TRUE)
  figures$rsq <- explained(figures$mse, y)
  figures
}

# Fit a line of the response on the out-of-bag predictions, and apply it to all predictions.
with_bias_corrected <- function(fit) {
  known <- !is.na(fit$predicted)
  x <- fit$predicted[known]
  y <- fit$y[known]
  slope <- stats::cov(x, y) / stats::var(x)
  coefs <- if (is.finite(slope)) c(mean(y) - slope * mean(x), slope) else c(0, 1)
  correct <- function(figures, y) {
    figures$predicted <- bias_corrected(figures$predicted, coefs)
    if (is.null(y)) figures else with_final_mse(figures, y)
  }
  fit <- correct(fit, fit$y)
  fit$coefs <- coefs
  if (!is.null(fit$test)) fit$test <- correct(fit$test, fit$ensemble$test_y)
  fit
}

# Apply the line of `corr.bias`.
bias_corrected <- function(predictions, coefs) {
  if (is.null(coefs)) predictions else coefs[[1L]] + coefs[[2L]] * predictions
}
