# Recovers from a `tree()` fit what it was grown on, for the functions that need more than its tree.

#' The model frame of a `tree()` fit
#'
#' @inheritParams tree_training
#' @inheritParams fit_model_frame
#' @noRd
tree_model_frame <- function(fit, call, changes = list()) {
  recipe <- attr(check_tree(fit, call), "recipe")
  model <- if (is.null(recipe$model)) fit[["model"]] else recipe$model
  source <- list(terms = fit$terms, call = growing_call(fit), model = model)
  fit_model_frame(source, call, changes, recipe$na_action)
}

#' Read a fit's training data again, and check that they are still the same
#'
#' @param fit A `tree()` fit.
#' @param call Call: the user's.
#' @return List like that of `formula_data()`.
#' @noRd
tree_training <- function(fit, call) {
  is_same <- function(training) {
    y <- kept_tree_y(fit, call)
    training$predictors$n_rows == length(fit$where) &&
      (is.null(y) || isTRUE(all(unclass(tree_y(training, call)) == unclass(y))))
  }
  training <- frame_data(tree_model_frame(fit, call), call)
  if (!is_same(training) && !is.null(growing_call(fit)[["subset"]])) {
    # A subset that was drawn at random is known by its rows' names.
    training <- frame_data(tree_model_frame(fit, call, list(subset = names(fit$where))), call)
  }
  if (!is_same(training)) {
    abort("data", "The training data have changed since the tree was grown. ",
      "`tree(model = TRUE)` keeps them in the fit.",
      call = call
    )
  }
  training
}

#' A fit's response, less any offset, whether or not it was kept
#'
#' @inheritParams tree_training
#' @noRd
tree_training_y <- function(fit, call) {
  if (is.null(kept_tree_y(fit, call))) tree_y(tree_training(fit, call), call) else fit[["y"]]
}

#' The response that a fit keeps, or `NULL`
#'
#' @inheritParams tree_routing
#' @noRd
kept_tree_y <- function(fit, call) {
  y <- fit[["y"]]
  classes <- attr(fit, "ylevels")
  is_response <- if (is.null(classes)) is.numeric(y) || is.logical(y) else is_factor_of(y, classes)
  require_part(is.null(y) || is_response && length(y) == length(fit$where), "y", call)
  y
}
