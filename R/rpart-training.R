# Recovers from a fit what it was grown on, for the functions that need more than its tree.

# The data that a fit was grown on.
# Gives a list as from the data layer. It has no `response` if the fit holds `x` and `y`.
rpart_training <- function(fit, call) {
  training <- if (is.null(fit[["x"]]) || is.null(fit[["y"]])) {
    frame_data(training_frame(fit, rpart_row_names(fit), call), call)
  } else {
    stored_training(fit, call)
  }
  if (training$predictors$n_rows != length(fit$where)) {
    abort("data", "The data had ", length(fit$where), " usable rows when the tree was grown, but ",
      "now has ", training$predictors$n_rows, ". Fit with `model = TRUE` to keep it.",
      call = call
    )
  }
  training
}

rpart_row_names <- function(fit) {
  y <- fit[["y"]]
  if (!is.null(names(fit$where))) names(fit$where) else if (is.matrix(y)) rownames(y) else names(y)
}

# The predictors and weights that `x = TRUE` kept.
stored_training <- function(fit, call) {
  if (!is.matrix(fit$x) || !is.numeric(fit$x)) abort_damaged("x", call)
  if (!is.numeric(fit$wt) || length(fit$wt) != nrow(fit$x)) abort_damaged("wt", call)
  x <- unname(unclass(fit$x))
  variables <- colnames(fit$x)
  levels <- stats::setNames(as.list(attr(fit, "xlevels"))[variables], variables)
  columns <- lapply(seq_along(variables), function(j) {
    if (is.null(levels[[j]])) x[, j] else as.integer(x[, j])
  })
  names(columns) <- variables
  list(
    predictors = list(columns = columns, levels = levels, ordered = fit$ordered, n_rows = nrow(x)),
    weights = if (!all(fit$wt %in% 1)) as.double(fit$wt), row_names = rownames(fit$x)
  )
}

fit_method_name <- function(fit, call) {
  if (!is.character(fit$method) || !isTRUE(fit$method %in% c(rpart_method_names, "user"))) {
    abort_damaged("method", call)
  }
  fit$method
}

fit_method <- function(fit, training, call) {
  fit <- unclass(fit)
  name <- fit_method_name(fit, call)
  has_rates <- name %in% c("poisson", "exp")
  if (has_rates) require_part(identical(names(fit$parms), c("shrink", "method")), "parms", call)
  if (name == "class") check_class_parms(fit, call)
  y <- fit[["y"]]
  if (is.null(y)) {
    method <- rpart_method(if (name == "user") fit$functions else name, training, fit$parms, call)
    method$y <- kept_response(method, training)
    return(method)
  }
  is_response <- switch(name,
    class = are_positions(y, nrow(fit$parms$loss)),
    user = is.atomic(y),
    typeof(y) %in% c("logical", "integer", "double") && NCOL(y) == 1L + has_rates
  )
  require_part(is_response && NROW(y) == length(fit$where), "y", call)
  require_part(is_number(fit$numresp, 1, Inf), "numresp", call)
  fit[c("method", "y", "parms", "numresp", "functions")]
}

fit_cost <- function(fit, call) {
  cost <- if (inherits(fit, "ironbark_rpart")) {
    attr(fit$terms, "ironbark_cost")
  } else {
    eval(fit$call$cost, environment(fit$terms))
  }
  check_rpart_cost(cost, length(fit$ordered), call)
}

check_class_parms <- function(fit, call) {
  parms <- fit$parms
  n_classes <- if (is.list(parms)) length(parms$prior)
  is_sound <- is.list(parms) && is.numeric(parms$prior) && is_number(parms$split, 1, 2) &&
    has_numbers(parms$loss, c(n_classes, n_classes))
  require_part(is_sound, "parms", call)
  require_part(ncol(node_column(fit, "yval2", call)) == 2L * n_classes + 2L, "frame$yval2", call)
}
