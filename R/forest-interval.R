# Quantiles of the response, and intervals that are calibrated out of bag.

quantile_predictions <- function(ensemble, rows, probs, call) {
  if (!is.numeric(probs) || length(probs) == 0L || !isTRUE(all(probs >= 0 & probs <= 1))) {
    abort_argument(probs, "probs", "numbers from 0 to 1", call)
  }
  quantiles <- engine_apply(rust_forest_quantiles, ensemble, rows,
    recipe = rows$recipe, probs = as.double(probs), call = call
  )
  labels <- paste0(format(signif(100 * probs, 7L), decimal.mark = ".", drop0trailing = TRUE), "%")
  quantiles <- name_axes(without_blank_rows(quantiles, rows), rows$row_names, trimws(labels))
  add_offset(quantiles, rows$offset)
}

# A forest's quantiles are too wide, so those are used that cover `level` of the training rows out
# of bag, once they are stretched to hold the prediction. With too few trees even their extremes do
# not, and the out-of-bag errors serve instead.
interval_predictions <- function(fit, ensemble, rows, level, call) {
  if (!is_number(level, 0, 1) || level %in% 0:1) {
    abort_argument(level, "level", "a number between 0 and 1", call)
  }
  if (is.null(fit$oob.times) && !is.null(ensemble[["responses"]])) {
    abort("fit", "Intervals are calibrated out of bag, which a combination of forests with ",
      "different rows does not allow.",
      call = call
    )
  }
  if (is.null(fit$oob.times) || is.null(ensemble[["ranks"]])) abort_refit("intervals", call)
  check_forest_figures(fit, call)
  require_part(has_numbers(ensemble$ranks, c(length(fit$oob.times), 2L)), "ensemble$ranks", call)
  counted <- which(judged(fit$oob.times, ensemble$recipes[[1L]]$weights) > 0L)
  if (length(counted) == 0L) {
    abort("fit", "Intervals need rows that are out of bag, and this forest has none.", call = call)
  }
  times <- fit$oob.times[counted]
  n_seen <- mean(times)
  n_trees <- if (is.null(rows$recipe)) fit$ntree else n_seen
  centre <- tally_predictions(fit, ensemble, rows, "response", call)
  misses <- bare(fit$y - fit$predicted)[counted]
  tail <- calibrated_tail(ensemble$ranks[counted, , drop = FALSE], times, misses, n_trees, level)
  if (tail * (n_seen + 1) >= 1 && n_seen >= least_examples) {
    # Ranks among n examples are noisy, and show only this share of their departure from uniform.
    clarity <- function(n) n * (n - 1) / (n + 1)^2
    tail <- tail + (tail - (1 - level) / 2) * (clarity(n_trees) / clarity(n_seen) - 1)
    lower <- min(max((tail * (n_trees + 1) - 1) / (n_trees - 1), 0), 1)
    ends <- quantile_predictions(ensemble, rows, c(lower, 1 - lower), call)
  } else {
    reach <- stats::quantile(abs(misses), level, names = FALSE, type = 6L)
    reach <- reach * error_ratio(fit$mse, mean(1 / times), if (is.null(rows$recipe)) 1 / n_trees)
    ends <- cbind(centre - reach, centre + reach)
  }
  cbind(fit = centre, lower = pmin(ends[, 1L], centre), upper = pmax(ends[, 2L], centre))
}

# The share of a row's examples to leave out at each end. Among n examples, a response takes one of
# n + 1 places, and the rows are spread evenly within theirs. It can pass only the end that is on
# its own side of the prediction.
calibrated_tail <- function(ranks, times, misses, n_trees, level) {
  within <- (seq_along(times) * (sqrt(5) - 1) / 2) %% 1
  passed <- ranks[, 1L] * (misses > 0) + ranks[, 2L] * (misses < 0)
  depths <- (times - passed + within) / (times + 1)
  # A response that equals an example is outside as soon as a quantile leaves that example.
  depths <- depths - (rowSums(ranks) < times) / (2 * n_trees + 2)
  stats::quantile(depths, 1 - level, names = FALSE, type = 6L, na.rm = TRUE)
}

# With fewer examples per row than this, their ranks tell too little.
least_examples <- 5

# How much smaller the errors are on new rows, which hear from more trees than those out of bag. A
# squared error is linear in the inverse of that number, which is 1 for the first of `mse`. That
# entry is noisy, and the largest errors shrink most, so only part of the change is trusted.
error_ratio <- function(mse, inverse_seen, inverse_new) {
  last <- mse[length(mse)]
  ratio <- 1 - (mse[1L] / last - 1) * (inverse_seen - inverse_new) / (1 - inverse_seen)
  if (isTRUE(ratio > 0 && ratio < 1)) ratio^(1 / 3) else 1
}
