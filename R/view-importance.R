# How much any fit draws on each predictor.

# A figure for each predictor of any fit, the greatest first.
ranked_importance <- function(fit) {
  if (inherits(fit, "ironbark_forest")) {
    figures <- leading_importance(fit)$values
  } else {
    credits <- if (inherits(fit, "rpart")) fit$variable.importance else deviance_falls(fit$frame)
    names <- factor(names(credits), predictor_names(fit))
    figures <- vapply(split(as.double(credits), names), sum, 0)
  }
  figures[order(-figures)]
}

# A forest's importance by permutation if it has that, else by impurity: the `values` and the name
# of their `measure`.
leading_importance <- function(fit) {
  measures <- c(
    MeanDecreaseAccuracy = "Fall in accuracy when permuted",
    `%IncMSE` = "Rise in mean squared error when permuted",
    IncDeviance = "Rise in deviance when permuted",
    MeanDecreaseGini = "Fall in Gini impurity",
    IncNodePurity = if (fit$type == "survival") "Fall in deviance" else "Fall in the sum of squares"
  )
  measure <- intersect(names(measures), colnames(fit$importance))[1]
  values <- stats::setNames(fit$importance[, measure], rownames(fit$importance))
  list(values = values, measure = measures[[measure]])
}

# `variable.importance`, or for `tree()` the fall in impurity that each predictor brings about.
tree_importance <- function(fit, tree, call) {
  if (inherits(fit, "rpart")) {
    return(c(numeric(), fit$variable.importance))
  }
  table <- tree$routing$tree
  scale <- if (is.null(tree$classes)) table$risk else 1
  importance <- engine_importance(table, scale, nrow(tree$predictors), call)
  stats::setNames(importance, tree$predictors$name)[!is.na(importance)]
}

# How much each split of a `tree()` fit lowers the deviance, named by its predictor.
deviance_falls <- function(frame) {
  numbers <- as.double(row.names(frame))
  child <- function(side) frame$dev[match(2 * numbers + side, numbers)]
  falls <- stats::setNames(frame$dev - child(0) - child(1), frame$var)
  falls[!is.na(falls)]
}
