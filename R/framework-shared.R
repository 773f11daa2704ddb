# What the frameworks' files have in common.

# Call `rpart()` or `randomForest()` on values. The weights go by a name that no column would hide.
fit_frame <- function(fitter, formula, data, weights, settings) {
  scope <- list2env(list(data = data, .weights = weights), parent = environment(formula))
  environment(formula) <- scope
  given <- list(formula = formula, data = quote(data))
  if (!is.null(weights)) given$weights <- quote(.weights)
  eval(as.call(c(call("::", quote(ironbark), as.name(fitter)), given, settings)), scope)
}

# The predictors that any fit's primary splits are on.
used_predictors <- function(fit) {
  if (inherits(fit, "ironbark_forest")) {
    return(rownames(fit$importance)[varUsed(fit, count = FALSE)])
  }
  setdiff(as.character(fit$frame$var), leaf_label)
}
