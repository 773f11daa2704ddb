# One reading of an open fit of any kind, for explanations.

# Gives a list of
# * for the engine, a forest's `ensemble`; or a routing table, `tree`, with `use_surrogates`,
#   `unplaced` and the nodes' `values`, one node's classes after another's;
# * the predictors that are `needed`, as flags, and the `classes`, if any;
# * what `predict()` does to the trees' mean: whether it adds an offset (`with_offset`), the `coefs`
#   of `corr.bias`, and the `class_weights` of `classwt`;
# * the name of the `quantity` that is predicted, for pictures.
explained_model <- function(fit, call) {
  n_predictors <- length(predictor_names(fit))
  if (inherits(fit, "randomForest")) {
    ensemble <- forest_ensemble(fit, call)
    model <- list(
      ensemble = ensemble, needed = split_columns(ensemble),
      classes = fit[["classes"]], with_offset = fit$type == "regression",
      coefs = fit[["coefs"]], class_weights = ensemble[["class_weights"]]
    )
    is_rate <- fit$type == "survival"
  } else {
    read <- if (inherits(fit, "rpart")) read_rpart_fit(fit, call) else read_tree_fit(fit)
    model <- c(read$routing, list(
      values = as.double(t(read$shares %||% read$value)), classes = read$classes,
      needed = routing_columns(read$routing$tree, read$routing$use_surrogates, n_predictors),
      with_offset = read$value_name == "Mean"
    ))
    is_rate <- read$value_name == "Rate"
  }
  response <- if (!inherits(fit, "randomForest") || !is_xy_fit(fit)) {
    show_names(names(attr(fit$terms, "dataClasses"))[1L])
  }
  c(model, quantity = if (is_rate) "rate" else response %||% "response")
}

# What an output is, in words that follow "the predicted".
predicted_quantity <- function(model, output) {
  if (is.null(model$classes)) {
    return(model$quantity)
  }
  paste("probability of", show_levels(model$classes[output]))
}
