# method = "poisson" and "exp". Both hold the response as two columns: exposure and events.

poisson_method <- function(training, parms, call) {
  y <- training$response
  if (inherits(y, "Surv")) {
    spells <- survival_spells(y, call)
    if (ncol(y) == 3L) y <- cbind(time = spells$stop - spells$start, status = spells$status)
  } else if (!(is.numeric(y) || is.logical(y)) || NCOL(y) > 2L) {
    abort("data", "Method \"poisson\" needs counts of events, or `cbind(time, events)`.",
      call = call
    )
  } else if (!is.matrix(y)) {
    y <- cbind(1, y = y)
  }
  rate_method("poisson", y, training$offset, parms, call)
}

survival_method <- function(training, parms, call) {
  spells <- survival_spells(training$response, call)
  hazard <- engine_cumulative_hazard(spells, call)
  rate_method("exp", cbind(newy = hazard, spells$status), training$offset, parms, call)
}

# When each row was at risk, and whether that ended in an event.
survival_spells <- function(y, call) {
  if (!inherits(y, "Surv") || !isTRUE(attr(y, "type") %in% c("right", "counting"))) {
    abort("data", "The response must be `Surv(time, status)` or `Surv(start, stop, status)`.",
      call = call
    )
  }
  y <- unname(unclass(y))
  last <- ncol(y)
  start <- if (last == 3L) y[, 1L] else numeric(nrow(y))
  check_exposure(y[, last - 1L] - start, call)
  list(start = start, stop = y[, last - 1L], status = y[, last])
}

check_exposure <- function(time, call) {
  if (!isTRUE(min(time) > 0 && max(time) < Inf)) {
    abort("data", "Every observation time must be finite and above 0.", call = call)
  }
}

rate_method <- function(name, y, offset, parms, call) {
  if (!is.null(offset)) {
    y[, 1L] <- y[, 1L] * exp(offset)
  }
  check_exposure(y[, 1L], call)
  if (!isTRUE(min(y[, 2L]) >= 0)) abort("data", "Counts of events must be at least 0.", call = call)
  given <- name_parms(parms, c("shrink", "method"), call)
  error <- rule_number(given$method, "method", poisson_errors, call)
  shrink <- if (is.null(given$shrink)) as.integer(error == 1L) else given$shrink
  check_finite_number(shrink, "shrink", min = 0, call = call)
  list(
    method = name, y = y, parms = c(shrink = unname(shrink), method = error), numresp = 2L,
    functions = list(summary = summarise_rate_node, text = label_rate_node)
  )
}

poisson_errors <- c("deviance", "sqrt")

# The engine's response for rates, less the weights.
poisson_response <- function(method) {
  list(
    criterion = "poisson", y = as.double(method$y[, 2L]), exposure = as.double(method$y[, 1L]),
    shrink = method$parms[["shrink"]], error = poisson_errors[method$parms[["method"]]]
  )
}
