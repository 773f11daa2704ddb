test_that("parms are stored as the original stores them, and can be given back", {
  cases <- list(list(shrink = 2), c(shrink = 0), list(method = "sqrt"))
  for (parms in cases) {
    fit <- function(fitter, parms) {
      fitter(breaks ~ ., warpbreaks, method = "poisson", parms = parms, xval = 0)
    }
    ours <- fit(rpart, parms)
    expect_equal_fits(ours, fit(rpart::rpart, parms))
    expect_equal(fit(rpart, ours$parms)$frame, ours$frame)
  }
})

test_that("survival times are rescaled as the original does, however many there are", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  for (n in c(5, 200, 1200, 2001, 3000)) {
    data <- data.frame(time = rexp(n), status = n > 2000 | seq_len(n) %% 3 > 0, x = runif(n))
    both <- fit_with_both(survival::Surv(time, status) ~ x + offset(x), data, cp = 1, xval = 0)
    expect_equal(both$ours$y, both$theirs$y)
  }
})

test_that("bad responses and parms are refused", {
  skip_if_not_installed("survival")
  data <- data.frame(time = c(1, 2, 3), events = c(0, 1, 1), x = 1:3)
  refuses <- function(formula, message, ...) {
    expect_error(rpart(formula, data, ...), message, class = "ironbark_error")
  }
  refuses(cbind(time - 1, events) ~ x, "time must be finite and above 0")
  refuses(cbind(time, -events) ~ x, "at least 0")
  refuses(cbind(time, events, x) ~ x, "cbind")
  refuses(factor(events) ~ x, "counts of events", method = "poisson")
  refuses(time ~ x, "Surv", method = "exp")
  refuses(survival::Surv(time, events, type = "left") ~ x, "Surv")
  refuses(survival::Surv(time, 0 * events) ~ x, "no events")
  refuses(cbind(time, events) ~ x, "shrink", parms = list(shrink = -1))
  refuses(cbind(time, events) ~ x, "\"deviance\", \"sqrt\"", parms = list(method = "abs"))
})

test_that("large counts are split at the best cut, and keep their deviance", {
  withr::local_seed(1)
  deviances <- function(k, mean) 2 * (k * log1p((k - mean) / mean) - (k - mean))
  for (n in c(300, 5000)) {
    for (size in c(1e6, 1e9, 1e13)) {
      x <- seq_len(n)
      k <- round(size + sqrt(size) * (rnorm(n) + 0.3 * (x > 0.6 * n)))
      fit <- rpart(k ~ x, method = "poisson", cp = 0, maxdepth = 1, minbucket = 1, xval = 0)
      # At such counts, the deviance is a sum of squares over the mean.
      gains <- head(cumsum(k - mean(k))^2 * n / (x * (n - x)), -1) / mean(k)
      expect_equal(fit$splits[[1, "index"]], which.max(gains) + 0.5)
      expect_equal(fit$splits[[1, "improve"]], max(gains), tolerance = 1e-3)
      expect_equal(fit$frame$dev[1], sum(deviances(k, mean(k))), tolerance = 1e-6)
      by_row <- unname(deviances(k, predict(fit)))
      expect_equal(unname(residuals(fit, "deviance"))^2, by_row, tolerance = 1e-6)
    }
    same_rate <- rpart(cbind(x / 7, 1e9 * x) ~ x, cp = 0, xval = 0)
    expect_identical(nrow(same_rate$frame), 1L)
  }
})
