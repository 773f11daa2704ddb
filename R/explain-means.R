# The means behind `partial_dependence()` and `partialPlot()`.

# The mean prediction of `data`, with a column per output and a row per point of a grid. `axes` is a
# named list of the values of one or two columns.
partial_means <- function(fit, model, data, axes, weights, centred_logs, call) {
  data <- without_ready_made(fit, data, names(axes))
  inputs <- variable_inputs(fit, data)
  # Per variable: 0 if it reads no axis, the axis if it reads nothing else, and otherwise `NA`.
  owners <- vapply(inputs, function(read) {
    axis <- match_text(read, names(axes))
    if (all(is.na(axis))) 0L else if (length(read) == 1L) axis else NA_integer_
  }, 0L)
  offsets <- if (model$with_offset) owners[attr(fit$terms, "offset")]
  owners <- owners[fit$ironbark$predictors$variable]
  n_points <- prod(lengths(axes))
  engine_require_memory(8 * n_points * (length(axes) + 3) * max(length(model$classes), 1), call)
  average <- list(weights = weights, centred_logs = centred_logs)
  average$class_weights <- model$class_weights
  if (!anyNA(owners[model$needed]) && all(offsets %in% 0L)) {
    return(grid_means(fit, model, data, axes, owners, average, call))
  }
  at_point <- function(point) {
    at <- arrayInd(point, lengths(axes))
    data[names(axes)] <- Map(function(x, i) x[rep(i, NROW(data[[names(axes)[1L]]]))], axes, at)
    grid_means(fit, model, data, list(), integer(length(owners)), average, call)
  }
  do.call(rbind, with_each_warning_once(lapply(seq_len(n_points), at_point)))
}

# The same in one pass, where each predictor has one of `owners`: an axis, or 0 for the data.
grid_means <- function(fit, model, data, axes, owners, average, call) {
  read <- function(columns, owner) {
    is_own <- model$needed & owners %in% owner
    attr(columns, "terms") <- attr(data, "terms")
    new <- new_predictors(fit, columns, is_own, call, model$with_offset && owner == 0L)
    new$columns[model$needed & !is_own] <- list(rep(NA_integer_, new$n_rows))
    new
  }
  rows <- read(data, 0L)
  tables <- lapply(1:2, function(i) read(if (i <= length(axes)) axes[i] else list(unset = NA), i))
  offset <- NULL
  if (!is.null(rows$offset)) {
    average$weights <- weights_or_ones(average$weights, rows$n_rows) * !is.na(rows$offset)
    counts <- average$weights > 0
    if (!any(counts)) abort("data", "The offset is missing in every row.", call = call)
    offset <- stats::weighted.mean(rows$offset[counts], average$weights[counts])
  }
  means <- engine_partial_dependence(model, rows, tables, owners[model$needed], average, call)
  bias_corrected(add_offset(means, offset), model$coefs)
}

# A model frame's `log(x)` would not follow its `x`, so it must be computed again.
without_ready_made <- function(fit, data, varied) {
  if (is_model_frame(data)) {
    is_stale <- vapply(variable_inputs(fit, list()), function(read) any(read %in% varied), NA)
    data[setdiff(names(attr(fit$terms, "dataClasses"))[which(is_stale)], varied)] <- NULL
  }
  data
}

# The positions, among a model's variables, of its predictors and offsets.
read_variables <- function(fit) {
  c(fit$ironbark$predictors$variable, attr(fit$terms, "offset"))
}

fit_inputs <- function(fit) {
  names(fit$ironbark$inputs)
}

# For each of a model's variables, the columns of `data` that `new_variables()` reads for it.
variable_inputs <- function(fit, data) {
  exprs <- variable_exprs(fit$terms, "predvars")
  names <- names(attr(fit$terms, "dataClasses"))[seq_along(exprs)]
  is_computed <- are_computed(variable_exprs(fit$terms))
  if (is_model_frame(data)) is_computed <- is_computed & !names %in% names(data)
  inputs <- function(expr) intersect(free_names(expr), fit_inputs(fit))
  replace(as.list(names), is_computed, lapply(exprs[is_computed], inputs))
}

with_each_warning_once <- function(expr) {
  seen <- character()
  withCallingHandlers(expr, warning = function(warning) {
    if (conditionMessage(warning) %in% seen) tryInvokeRestart("muffleWarning")
    seen <<- union(seen, conditionMessage(warning))
  })
}
