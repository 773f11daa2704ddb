# The Kaplan-Meier curves of a fit to `Surv()`. They are worked out from the training rows below a
# node when they are asked for, so they stay right however the tree is pruned.

# When each training row was at risk, how that ended, and its weight. `NULL` for other responses.
training_spells <- function(training, call) {
  if (inherits(training$response, "Surv")) {
    c(survival_spells(training$response, call), list(weights = training$weights))
  }
}

fit_spells <- function(fit, call) {
  has_times <- isTRUE(fit[["method"]] %in% c("exp", "poisson")) &&
    startsWith(attr(fit$terms, "dataClasses")[[1L]], "nmatrix")
  spells <- if (has_times) {
    fit$ironbark$rows$spells %||% training_spells(fitted_rows(fit, call), call)
  }
  if (!is.list(spells)) {
    abort("argument", "`type = \"survival\"` needs a tree fitted to `Surv()`.", call = call)
  }
  spells
}

event_times <- function(spells) {
  sort(unique(spells$stop[spells$status > 0 & (spells$weights %||% 1) > 0]))
}

# A matrix of the chance that a row at each of some `nodes` outlives each of `times`.
node_survival <- function(fit, nodes, times, call, spells = fit_spells(fit, call)) {
  times <- times %||% event_times(spells)
  if (!is.numeric(times) || anyNA(times)) abort_argument(times, "times", "numbers", call)
  force(spells)
  engine_require_memory(8 * length(times) * length(nodes), call)
  # In preorder, a subtree runs from its root to the end of its right child's.
  shape <- tree_shape(rpart_tree(fit))
  last <- seq_along(shape$depth)
  for (tier in rev(inner_by_depth(shape))) last[tier] <- last[shape$right[tier]]
  distinct <- unique(nodes)
  spells$node <- as.integer(training_nodes(fit, call))
  curves <- engine_survival_curves(spells, as.integer(distinct), last[distinct], times, call)
  dimnames(curves) <- list(NULL, as.character(times))
  curves[match(nodes, distinct), , drop = FALSE]
}
