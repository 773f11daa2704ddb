# What the frameworks' files have in common.

# Call `rpart()` or `randomForest()` on values. The weights go by a name that no column would hide.
fit_frame <- function(fitter, formula, data, weights, settings) {
  scope <- list2env(list(data = data, .weights = weights), parent = environment(formula))
  environment(formula) <- scope
  given <- list(formula = formula, data = quote(data))
  if (!is.null(weights)) given$weights <- quote(.weights)
  eval(as.call(c(call("::", quote(ironbark), as.name(fitter)), given, settings)), scope)
}

# A figure for each predictor of any fit, the greatest first.
ranked_importance <- function(fit) {
  if (inherits(fit, "ironbark_forest")) {
    measures <- importance(fit, scale = FALSE)
    figures <- stats::setNames(measures[, max(1L, ncol(measures) - 1L)], rownames(measures))
  } else {
    credits <- if (inherits(fit, "rpart")) fit$variable.importance else deviance_falls(fit$frame)
    names <- factor(names(credits), predictor_names(fit))
    figures <- vapply(split(as.double(credits), names), sum, 0)
  }
  figures[order(-figures)]
}

# The predictors that any fit's primary splits are on.
used_predictors <- function(fit) {
  if (inherits(fit, "ironbark_forest")) {
    return(rownames(fit$importance)[varUsed(fit, count = FALSE)])
  }
  setdiff(as.character(fit$frame$var), leaf_label)
}

# How much each split of a `tree()` fit lowers the deviance, named by its predictor.
deviance_falls <- function(frame) {
  numbers <- as.double(row.names(frame))
  child <- function(side) frame$dev[match(2 * numbers + side, numbers)]
  falls <- stats::setNames(frame$dev - child(0) - child(1), frame$var)
  falls[!is.na(falls)]
}
