# Forests for right-censored times.

# The `time` and `status` of a response.
survival_times <- function(y) {
  y <- unname(unclass(y))
  list(time = as.double(y[, 1L]), status = as.double(y[, 2L]))
}

check_right_censored <- function(y, name, call) {
  if (!inherits(y, "Surv") || !identical(attr(y, "type"), "right")) {
    abort("data", name, " must be right-censored, as from `Surv(time, status)`.", call = call)
  }
  if (!isTRUE(all(is.finite(unclass(y)) & unclass(y) >= 0))) {
    abort("data", name, " must have times that are finite and at least 0.", call = call)
  }
}

survival_target <- function(y, weights, call) {
  check_right_censored(y, "A forest's `Surv()` response", call)
  times <- survival_times(y)
  if (!any(judged(times$status, weights) > 0, na.rm = TRUE)) {
    abort("data", "The response has no events.", call = call)
  }
  list(y = times$status, exposure = engine_nelson_aalen(times, weights, call))
}

survival_concordance <- function(set, risk, call) {
  if (!is.null(set[["y"]])) {
    engine_concordance(survival_times(set[["y"]]), bare(judged(risk, set$weights)), call)
  }
}

survival_predictions <- function(ensemble, rows, times, call) {
  if (is.null(ensemble[["time"]])) abort_refit("survival curves", call)
  times <- check_survival_times(times, ensemble$time[ensemble$status > 0], call)
  curves <- engine_apply(rust_forest_survival, ensemble, rows,
    recipe = rows$recipe, times = times, call = call
  )
  name_axes(without_blank_rows(curves, rows), rows$row_names, as.character(times))
}

# The times at which to give a curve: by default, those of the events.
check_survival_times <- function(times, event_times, call) {
  if (is.null(times)) {
    return(sort(unique(event_times)))
  }
  if (!is.numeric(times) || length(times) == 0L || anyNA(times)) {
    abort_argument(times, "times", "numbers", call)
  }
  as.double(times)
}
