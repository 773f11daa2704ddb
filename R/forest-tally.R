# A tally of the trees' predictions (see engine-forest.R), and the figures that follow from it.

judge_trees <- function(ensemble, predictors, recipe, set, call) {
  tally <- engine_apply(rust_forest_tally, ensemble, predictors,
    recipe = recipe, truth = set$truth, votes = TRUE,
    responses = if (!is.null(recipe)) ensemble[["responses"]], call = call
  )
  tally[c("means", "votes")] <- lapply(tally[c("means", "votes")], without_blank_rows, predictors)
  tally
}

forest_leaves <- function(ensemble, predictors, call) {
  engine_apply(rust_forest_leaves, ensemble, predictors, call = call)
}

# Keep what the fit's own components cannot tell: the ranks, and shares that are not the votes'.
with_tallies <- function(ensemble, tally, test_tally, n_rows, call) {
  mixed_shares <- function(tally, n_rows) {
    if (length(tally$votes) > 0L && engine_has_mixed_shares(tally, call)) {
      first_rows(tally$means, n_rows)
    }
  }
  ensemble$ranks <- if (length(tally$ranks) > 0L) tally$ranks
  ensemble$shares <- mixed_shares(tally, n_rows)
  ensemble$test_shares <- mixed_shares(test_tally, Inf)
  ensemble
}

# A matrix without the synthetic rows that may follow the real ones.
first_rows <- function(x, n_rows) {
  if (nrow(x) > n_rows) x[seq_len(n_rows), , drop = FALSE] else x
}

# The tally behind a set's stored `figures`, but for its errors.
stored_tally <- function(figures, times, shares, call) {
  if (is.null(figures[["votes"]])) {
    return(list(means = cbind(bare(figures$predicted)), times = times))
  }
  # `round()` takes several times as long.
  votes <- floor(figures$votes * (times / rowSums(figures$votes)) + 0.5)
  votes[times == 0L, ] <- 0
  require_part(is.null(shares) || has_numbers(shares, dim(votes)), "ensemble$shares", call)
  list(means = shares %||% (votes / times), votes = votes, times = times)
}

# The predictions and errors in the tally of a set of rows.
tally_figures <- function(tally, set, classes, ensemble, label, call) {
  y <- set[["y"]]
  if (is.null(classes)) {
    predicted <- tally_means(tally, set)
    if (inherits(y, "Surv")) {
      return(list(predicted = predicted, concordance = survival_concordance(set, predicted, call)))
    }
    mse <- if (!is.null(y)) unname(tally$errors[, 1L])
    return(list(predicted = predicted, mse = mse, rsq = explained(mse, set)))
  }
  n_rows <- length(set$row_names)
  own_rows <- function(x) name_axes(first_rows(x, n_rows), set$row_names, classes)
  votes <- own_rows(tally$votes)
  predicted <- if (!identical(set$type, "unsupervised")) {
    winning_classes(own_rows(tally$means), ensemble, call)
  }
  list(
    predicted = predicted,
    err.rate = if (!is.null(y)) `colnames<-`(tally$errors, c(label, classes)),
    confusion = if (!is.null(y)) confusion_matrix(judged(y, set$weights), predicted),
    votes = if (ensemble$options$norm.votes) votes / tally$times[seq_len(n_rows)] else votes
  )
}

tally_means <- function(tally, set) {
  means <- tally$means[, 1L]
  if (anyNA(means)) means[is.na(means)] <- NA
  `names<-`(add_offset(means, set$offset), set$row_names)
}

winning_classes <- function(shares, ensemble, call) {
  winners <- engine_winners(ensemble, shares, call)
  labels <- dimnames(shares)
  attributes(winners) <- c(list(names = labels[[1L]]), class_attributes(labels[[2L]], ensemble))
  winners
}

class_attributes <- function(classes, ensemble) {
  list(levels = classes, class = c(if (isTRUE(ensemble$ordered)) "ordered", "factor"))
}

# Counts of observed classes (rows) by predicted ones, and each class's error.
confusion_matrix <- function(y, predicted) {
  n <- nlevels(y)
  cells <- bare(y) + n * (bare(predicted) - 1L)
  counts <- matrix(tabulate(cells, n * n), n, n, dimnames = list(levels(y), levels(y)))
  cbind(counts, class.error = 1 - diag(counts) / rowSums(counts))
}

# The variance of a set's response, with the number of values as its divisor.
spread <- function(set) {
  y <- judged(set[["y"]], set$weights)
  mean((y - mean(y, na.rm = TRUE))^2, na.rm = TRUE)
}

explained <- function(mse, set) {
  if (!is.null(mse)) 1 - mse / spread(set)
}

# The out-of-bag error after each tree. Of a survival forest, only the last is known.
forest_errors <- function(fit) {
  switch(fit$type,
    regression = fit$mse,
    survival = c(rep(NA, fit$ntree - 1), 1 - fit$concordance),
    unname(fit$err.rate[, 1L])
  )
}
