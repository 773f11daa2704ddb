test_that("quantiles cover as they should, where the noise is small and where it is large", {
  withr::local_seed(1)
  draw <- function(n) {
    x <- data.frame(level = runif(n), spread = runif(n), idle = runif(n))
    cbind(x, y = 4 * x$level + rnorm(n, sd = 0.5 + 2 * x$spread))
  }
  fit <- randomForest(y ~ ., draw(2000), ntree = 200, nodesize = 20)
  new <- draw(3000)
  probs <- c(0.05, 0.25, 0.5, 0.75, 0.95)
  quantiles <- predict(fit, new, type = "quantile", probs = probs)
  expect_identical(colnames(quantiles), c("5%", "25%", "50%", "75%", "95%"))
  expect_lt(max(abs(colMeans(new$y <= quantiles) - probs)), 0.04)
  inside <- new$y >= quantiles[, 1] & new$y <= quantiles[, 5]
  expect_lt(max(abs(tapply(inside, new$spread > 0.5, mean) - 0.9)), 0.05)
  expect_gt(cor(quantiles[, 5] - quantiles[, 1], new$spread), 0.7)
})

test_that("quantiles are those of the leaves' examples", {
  d <- forest_data(missing = 0.1)
  fit <- seeded_forest(d$x, d$number, ntree = 9, keep.inbag = TRUE)
  examples <- vapply(stored_trees(fit), function(tree) {
    d$number[tree$link[walk_stored_tree(tree, d$x)]]
  }, numeric(120))
  expect_equal(
    predict(fit, d$x, type = "quantile", probs = c(0, 0.3, 1)),
    t(apply(examples, 1, quantile, c(0, 0.3, 1))),
    ignore_attr = TRUE
  )
  expect_equal(
    unname(predict(fit, type = "quantile", probs = 0.3, training = d$x)[, 1]),
    apply(replace(examples, fit$inbag > 0, NA), 1, quantile, 0.3, na.rm = TRUE, names = FALSE)
  )
  expect_error(predict(fit, type = "quantile", training = d$x[120:1, ]), "have changed")
  expect_error(predict(fit, d$x, type = "quantile", probs = 2), "`probs`")
  expect_error(predict(fit, d$x, type = "prob"), "`type`")
})

test_that("intervals cover their level on new rows and out of bag, with many trees or few", {
  withr::local_seed(1)
  draw <- function(n) {
    x <- data.frame(matrix(runif(6 * n), n))
    cbind(x, y = 8 * x$X1 + 4 * x$X2 + rexp(n) * x$X3)
  }
  old <- draw(6000)
  new <- draw(8000)
  covered <- function(ends, y) mean(y >= ends[, "lower"] & y <= ends[, "upper"], na.rm = TRUE)
  for (ntree in c(50, 120)) {
    fit <- randomForest(y ~ ., old, ntree = ntree)
    for (level in c(0.5, 0.9, 0.98)) {
      ends <- predict(fit, new, type = "interval", level = level)
      expect_lt(abs(covered(ends, new$y) - level), 0.03)
      expect_lt(abs(covered(predict(fit, type = "interval", level = level), old$y) - level), 0.03)
    }
    expect_identical(ends[, "fit"], predict(fit, new))
  }
  ends <- predict(fit, new, type = "interval")
  expect_gt(cor(ends[, "upper"] - ends[, "lower"], new$X3), 0.2)
  expect_error(predict(fit, new, type = "interval", level = 90), "`level`")
})

test_that("an interval holds the prediction, and covers a skewed or whole response", {
  withr::local_seed(1)
  x <- data.frame(matrix(runif(3 * 6000), 6000))
  old <- 1:3000
  for (y in list(exp(x$X1 + rnorm(6000, sd = 2)), rbinom(6000, 1, x$X1) * rpois(6000, 9))) {
    fit <- randomForest(x[old, ], y[old], ntree = 100)
    for (level in c(0.5, 0.9)) {
      ends <- as.data.frame(predict(fit, x[-old, ], type = "interval", level = level))
      expect_true(all(ends$lower <= ends$fit & ends$fit <= ends$upper))
      expect_lt(abs(mean(ends$lower <= y[-old] & y[-old] <= ends$upper) - level), 0.03)
    }
  }
})

test_that("intervals follow offsets and dropped rows, and survive combine()", {
  cars$dist[3] <- NA
  fit <- function(seed) {
    withr::local_seed(seed)
    randomForest(dist ~ speed + offset(1000 * speed), cars, na.action = na.exclude)
  }
  ends <- predict(combine(fit(1), fit(2)), type = "interval", level = 0.8)
  expect_identical(which(is.na(ends[, "lower"])), c(`3` = 3L))
  expect_gt(mean(cars$dist >= ends[, "lower"] & cars$dist <= ends[, "upper"], na.rm = TRUE), 0.7)
  apart <- lapply(split(cars, 1:2), function(half) randomForest(dist ~ speed, half, ntree = 5))
  expect_refused(predict(do.call(combine, apart), cars, type = "interval"), "fit", "different rows")
  everything <- randomForest(speed ~ dist, cars, ntree = 5, replace = FALSE, sampsize = 49)
  expect_error(predict(everything, cars, type = "interval"), "out of bag")
})
