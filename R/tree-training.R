# Recovers from a `tree()` fit what it was grown on, for the functions that need more than its tree.

# Where a `tree()` fit's data come from.
# Gives a list that `fit_model_frame()` takes as a fit, with the `na_action` to give it.
tree_source <- function(fit, call) {
  recipe <- attr(check_tree(fit, call), "recipe")
  list(
    terms = fit$terms, call = growing_call(fit), na_action = recipe$na_action,
    model = if (is.null(recipe$model)) fit[["model"]] else recipe$model
  )
}

tree_model_frame <- function(fit, call, changes = list()) {
  source <- tree_source(fit, call)
  fit_model_frame(source, call, changes, source$na_action)
}

tree_training <- function(fit, call) {
  source <- tree_source(fit, call)
  frame <- training_frame(source, names(fit$where), call, na_action = source$na_action)
  training <- frame_data(frame, call)
  y <- kept_tree_y(fit, call)
  is_same <- training$predictors$n_rows == length(fit$where) &&
    (is.null(y) || isTRUE(all(unclass(tree_y(training, call)) == unclass(y))))
  if (!is_same) {
    abort("data", "The training data have changed since the tree was grown. ",
      "`tree(model = TRUE)` keeps them in the fit.",
      call = call
    )
  }
  training
}

# A fit's response, less any offset, whether or not it was kept.
tree_training_y <- function(fit, call) {
  if (is.null(kept_tree_y(fit, call))) tree_y(tree_training(fit, call), call) else fit[["y"]]
}

# The response that a fit keeps, or `NULL`.
kept_tree_y <- function(fit, call) {
  y <- fit[["y"]]
  classes <- attr(fit, "ylevels")
  is_response <- if (is.null(classes)) is.numeric(y) || is.logical(y) else is_factor_of(y, classes)
  require_part(is.null(y) || is_response && length(y) == length(fit$where), "y", call)
  y
}
