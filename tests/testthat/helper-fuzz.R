# Random frames and settings, many of them awkward, for test-fuzz.R.

pick <- function(...) {
  ...elt(sample.int(...length(), 1L))
}

with_gaps <- function(x) {
  replace(x, runif(length(x)) < pick(0, 0, 0, 0.1, 0.5, pick(0.9, 1)), NA)
}

random_numbers <- function(n) {
  pick(
    rnorm(n), round(runif(n, 0, 3)), sample(5L, n, TRUE), rep(0.1, n), 1e9 + runif(n),
    rnorm(n) * 10^pick(-160, -60, 60, 160), 2^pmin(seq_len(n), 900)
  )
}

random_factor <- function(n) {
  n_levels <- pick(1, 2, 2, 3, 5, 12, pick(8, 40))
  factor(sample(n_levels, n, TRUE), seq_len(n_levels + pick(0, 1)))
}

random_predictor <- function(n) {
  extremes <- c(-Inf, -1.7e308, -5e-324, 0, 5e-324, 1, 1 + 2^-52, 1.7e308, Inf, NaN)
  with_gaps(pick(
    random_numbers(n), random_numbers(n), sample(extremes, n, TRUE), runif(n) < 0.5,
    sample(c(-1L, 0L, 1L) * .Machine$integer.max, n, TRUE), random_factor(n),
    as.ordered(random_factor(n)), addNA(random_factor(n)),
    sample(c("", "a", "% s", "\u00e9"), n, TRUE), as.Date("2020-01-01") + sample(9, n, TRUE)
  ))
}

# A response `y` and some predictors. The sizes reach each search strategy, and threads.
random_frame <- function(most_rows) {
  n <- min(pick(sample(0:3, 1), 12, 40, 40, 150, 150, pick(1300, 5000)), most_rows)
  y <- pick(random_numbers(n), random_factor(n))
  columns <- replicate(sample(0:5, 1, prob = c(1, rep(4, 5))), random_predictor(n), FALSE)
  names(columns) <- sample(c("a", "b", "c d", "%s", "<leaf>", "n"), length(columns))
  list2DF(c(list(y = pick(y, y, y, with_gaps(y))), columns), n)
}

junk <- function() {
  pick(NA, NULL, -1, 0, 0.5, Inf, NaN, 2^31, 1e300, "a", TRUE, c(2, 3), numeric(), list(1))
}

# About a third of the settings. Now and then one of them is junk.
some_of <- function(...) {
  settings <- list(...)[runif(...length()) < 0.35]
  if (length(settings) > 0L && runif(1) < 0.15) {
    settings[sample(length(settings), 1)] <- list(junk())
  }
  settings
}

random_weights <- function(n) {
  pick(runif(n), sample(0:2, n, TRUE), 10^runif(n, -90, 90))
}

# Settings for `rpart()`, `tree()` or `randomForest()` on the frame `d`.
random_settings <- function(model, d) {
  n <- nrow(d)
  k <- nlevels(d$y)
  switch(model,
    rpart = some_of(
      weights = random_weights(n), minsplit = pick(0, 2, 5), minbucket = pick(0, 1, 4),
      cp = pick(-1, 0, 0.001), maxcompete = pick(0, 9), maxsurrogate = pick(0, 1, 9),
      usesurrogate = pick(0, 1), surrogatestyle = 1, maxdepth = pick(1, 3),
      xval = pick(0, 2, sample(3, n, TRUE)), cost = runif(ncol(d) - 1), model = TRUE,
      maxleaves = pick(1, 2, 9), lookahead = pick(TRUE, FALSE),
      monotone = stats::setNames(pick(1, -1), names(d)[2]),
      method = pick("class", if (k == 0) "poisson" else "class", "anova"),
      parms = list(
        prior = proportions(runif(k)), loss = (1 - diag(k)) * runif(k^2),
        split = pick("gini", "information")
      )[k > 0 & runif(3) < 0.5]
    ),
    tree = some_of(
      weights = random_weights(n), minsize = pick(0, 2, 6), mindev = pick(0, 0.001),
      split = pick("deviance", "gini"), na.action = pick(na.pass, na.omit), model = TRUE
    ),
    randomForest = c(list(ntree = pick(1, 4)), some_of(
      weights = random_weights(n), mtry = pick(1, 9), nodesize = pick(1, 20), replace = FALSE,
      maxnodes = pick(1, 2, 7), sampsize = pick(1, n %/% 2, rep(1, max(k, 1))), importance = TRUE,
      localImp = TRUE, proximity = n < 200, keep.inbag = TRUE, corr.bias = k == 0,
      classwt = if (k > 0) runif(k), cutoff = if (k > 0) runif(k)
    ))
  )
}
