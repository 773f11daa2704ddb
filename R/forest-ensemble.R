# A forest's trees, and all else that applying and extending them takes. `docs/forests.md` lists the
# fields.

forest_format <- 2L

# An ensemble that has no trees yet.
new_ensemble <- function(problem, recipe, settings, call) {
  predictors <- problem$predictors
  common <- list(
    format = forest_format, n_levels = nominal_level_counts(predictors$levels, predictors$ordered),
    has_missing = anyNA(predictors$columns, recursive = TRUE),
    recipes = list(recipe), test_y = problem$test[["y"]],
    options = settings[c("nPerm", forest_report_flags)]
  )
  if (is.null(problem$classes)) {
    # A plain sum would round a constant, and overflow near the largest double.
    ends <- range(problem$target$y)
    return(c(common, list(running_mean = ends[1L] == ends[2L] || max(abs(ends)) > 1e300)))
  }
  sizes <- class_sizes(problem, problem$weights > 0)
  shares <- function(name) {
    amounts <- check_class_amounts(settings[[name]], name, problem$classes, sizes, call)
    amounts / sum(amounts[sizes > 0L])
  }
  n_classes <- length(sizes)
  c(common, list(
    class_sizes = sizes, ordered = is.ordered(problem[["y"]]),
    cutoff = if (is.null(settings$cutoff)) rep(1 / n_classes, n_classes) else shares("cutoff"),
    class_weights = if (!is.null(settings$classwt)) {
      drawn <- class_sizes(problem, expected_draws(recipe))
      ifelse(drawn > 0, shares("classwt") * sum(drawn) / drawn, 1)
    }
  ))
}

# Per predictor, its number of levels if it is split into sets of them, and else `NA`.
nominal_level_counts <- function(levels, ordered) {
  unname(replace(lengths(levels), vapply(levels, is.null, NA) | ordered, NA))
}

# Each class's count of training rows, or the sum of their `amounts` if there are any.
class_sizes <- function(problem, amounts) {
  y <- problem[["y"]]
  if (is.null(y)) {
    return(c(1L, 1L))
  }
  if (length(amounts) == 0L) tabulate(y, nlevels(y)) else bare(tapply(amounts, y, sum, default = 0))
}

# Check for one positive number per class, and give them in order, as shares of the largest.
check_class_amounts <- function(x, name, classes, sizes, call) {
  if (!is.numeric(x) || length(x) == 0L || !all(is.finite(x) & x > 0 & x / max(x) > 1e-100)) {
    abort_argument(x, name, "one positive number for each class", call)
  }
  per_level(x / max(x), classes, sizes > 0, 1, name, call)
}

# What the leaves of an ensemble's trees refer to.
with_training_responses <- function(ensemble, problem) {
  if (problem$type == "regression") ensemble$responses <- problem$target$y
  if (problem$type == "survival") ensemble[c("time", "status")] <- survival_times(problem[["y"]])
  ensemble
}

without_trees <- function(ensemble) {
  ensemble[c("trees", "responses", "ranks", "time", "status")] <- NULL
  ensemble
}

# Several `trees` as one.
join_trees <- function(parts) {
  parts <- parts[lengths(parts) > 0L]
  if (length(parts) == 1L) parts[[1L]] else do.call(Map, c(list(c), unname(parts)))
}

count_trees <- function(ensemble) {
  length(ensemble[["trees"]][["n_nodes"]])
}

# The ensemble of an open fit. The engine checks the trees.
forest_ensemble <- function(fit, call, needs_trees = TRUE) {
  fit <- unclass(fit)
  ensemble <- fit[["ensemble"]]
  require_part(is.list(ensemble), "ensemble", call)
  if (!identical(ensemble[["format"]], forest_format)) {
    abort("fit", "The forest is stored in a format that this version of ironbark cannot read.",
      call = call
    )
  }
  trees <- ensemble[["trees"]]
  n_classes <- length(fit[["classes"]])
  is_whole <- length(ensemble[["cutoff"]]) == n_classes &&
    length(ensemble[["n_levels"]]) == length(fit$ironbark$predictors$name) &&
    (n_classes == 0L || has_class_figures(ensemble, n_classes)) &&
    (is.null(trees) || is.list(trees) && is.integer(trees[["used"]]))
  require_part(is_whole, "ensemble", call)
  if (is.null(trees)) {
    if (needs_trees) {
      abort("fit", "The forest has no trees. Fit it with `keep.forest = TRUE`.", call = call)
    }
  } else if (count_trees(ensemble) != fit[["ntree"]]) {
    abort("fit", "The fit is damaged: `ntree` does not match its trees. ",
      "Forests must be joined by ironbark's own `combine()` or `grow()`.",
      call = call
    )
  }
  ensemble
}

has_class_figures <- function(ensemble, n_classes) {
  weights <- ensemble[["class_weights"]]
  has_numbers(ensemble[["class_sizes"]], n_classes) &&
    (is.null(weights) || has_numbers(weights, n_classes) && all(weights > 0))
}

abort_refit <- function(what, call) {
  abort("fit", "This forest lacks the data for ", what, ": it was saved by ironbark 0.1.0, or has ",
    "been trimmed. Refit it.",
    call = call
  )
}
