# Cases in which the original is wrong. Each expected value is worked out from the data.

test_that("cross-validation uses the loss matrix as given", {
  # Every fold's root predicts "absent", so each of the 17 cases costs 1, as in the whole data.
  parms <- list(loss = rbind(c(0, 5), c(1, 0)))
  fit <- rpart(Kyphosis ~ ., kyphosis, parms = parms, minsplit = 4, xval = rep_len(1:5, 81))
  expect_identical(fit$frame$dev[1], 17)
  expect_equal(fit$cptable[1, "xerror"], 1)
})

test_that("a factor that matches the split is a surrogate", {
  data <- data.frame(x = 1:40, y = rep(0:1, c(25, 15)))
  for (misses in 0:1) {
    data$twin <- factor(rep(c("low", "high"), c(25 - misses, 15 + misses)))
    fit <- rpart(y ~ x + twin, data, xval = 0)
    gain <- 25 * 15 / 40
    expect_equal(fit$variable.importance[["twin"]], gain * (15 - misses) / 15)
    expect_equal(unname(predict(fit, data.frame(x = NA, twin = "high"))), 1)
  }
})

# The right child has fewer rows and more weight. The last row lacks `x`.
one_unplaced <- data.frame(x = c(1:30, NA), y = rep(0:1, c(20, 11)), w = c(rep(1, 20), rep(3, 11)))

test_that("unplaced rows follow the heavier child, in fitting and prediction alike", {
  data <- one_unplaced
  for (surrogates in c(0, 5)) {
    fit <- rpart(y ~ x, data, w, maxsurrogate = surrogates, xval = 0)
    expect_identical(fit$frame$n, c(31L, 20L, 11L))
    expect_identical(predict(fit, data, "node")[[31]], 3L)
  }
  even <- rpart(y ~ x, data, rep(c(1, 2, 1), c(20, 10, 1)), xval = 0)
  expect_identical(predict(even, type = "node")[[31]], 1L)
  expect_identical(predict(even, data, "node")[[31]], 1L)
})

test_that("unplaced rows follow the heavier child in cross-validation", {
  data <- one_unplaced
  fit <- rpart(y ~ x, data, w, minsplit = 2)
  expect_identical(xpred.rpart(fit, rep_len(1:2, 31), cp = 0.1)[[31]], 1)
})

test_that("rows that stay at an inner node cost their loss there", {
  half <- data.frame(x = c(1:20, NA, NA), y = c(rep(c(0, 10), each = 10), 2, 8))
  fit <- rpart(y ~ x, rbind(half, half),
    na.action = na.pass, usesurrogate = 0, xval = rep(1:2, each = 22)
  )
  # Four rows miss the root's mean of 5 by 3. The other 40 miss it by 5, and their leaves by 0.
  share <- 4 * 9 / (4 * 9 + 40 * 25)
  expect_equal(unname(fit$cptable[2, c("rel error", "xerror")]), c(share, share))
})

test_that("probabilities do not depend on the scale of the weights", {
  data <- data.frame(y = rep(c("a", "b"), c(80, 20)), x = 1)
  fit <- rpart(y ~ x, data, weights = rep(0.01, 100))
  expect_equal(predict(fit)[1, ], c(a = 0.8, b = 0.2))
})

test_that("a negative cp counts as 0 in the thresholds", {
  folds <- rep_len(1:4, 32)
  fit <- rpart(mpg ~ wt, mtcars, cp = -1, minsplit = 12, xval = folds)
  squares <- 0
  for (fold in 1:4) {
    whole <- rpart::rpart(mpg ~ wt, mtcars[folds != fold, ], cp = 0, minsplit = 12, xval = 0)
    held_out <- mtcars[folds == fold, ]
    squares <- squares + sum((predict(whole, held_out) - held_out$mpg)^2)
  }
  expect_equal(fit$cptable[nrow(fit$cptable), "xerror"], squares / fit$frame$dev[1])
})

test_that("xpred.rpart() depends on its arguments alone", {
  folds <- rep_len(1:2, 32)
  fit <- rpart(mpg ~ wt + qsec, mtcars, cost = c(1000, 1), minsplit = 10, maxdepth = 1)
  rpart(Species ~ ., iris)
  cp <- c(0.001, 0.002)
  predicted <- xpred.rpart(fit, folds, cp)
  expect_identical(cp, c(0.001, 0.002))
  cheap <- rpart::rpart(mpg ~ qsec, mtcars[folds == 2, ], minsplit = 10, maxdepth = 1)
  expect_equal(predicted[folds == 1, 1], predict(cheap, mtcars[folds == 1, ]))
})

test_that("model.frame() gives the model frame", {
  fit <- ironbark::rpart(Ozone ~ log(Wind), airquality, subset = Month > 5)
  expected <- stats::model.frame(Ozone ~ log(Wind), airquality, subset = Month > 5)
  expect_equal(model.frame(fit), expected, ignore_attr = c("terms", "na.action"))
})

test_that("Poisson residuals are the textbook's", {
  data <- data.frame(events = c(0, 1, 4, 7), time = c(1, 2, 1, 2), x = 1)
  fit <- rpart(cbind(time, events) ~ x, data)
  model <- glm(events ~ offset(log(time)), poisson, data)
  for (type in c("pearson", "deviance")) {
    expect_equal(residuals(fit, type), unname(residuals(model, type)), tolerance = 1e-6)
  }
})

test_that("Surv(start, stop, status) fits, and cutting a spell in two changes no rate", {
  skip_if_not_installed("survival")
  spells <- data.frame(start = 0, stop = stagec$pgtime, status = stagec$pgstat, x = stagec$grade)
  early <- transform(spells, stop = stop / 2, status = 0)
  pieces <- rbind(early, transform(spells, start = stop / 2))
  whole <- rpart::rpart(survival::Surv(stop, status) ~ x, spells, maxdepth = 1)
  cut <- rpart(survival::Surv(start, stop, status) ~ x, pieces, maxdepth = 1)
  expect_equal(cut$frame$yval2, whole$frame$yval2)
})

test_that("a matrix response is an error for methods that take one column", {
  for (method in c("anova", "class")) {
    expect_error(rpart(cbind(mpg, hp) ~ wt, mtcars, method = method), "one column")
  }
})

test_that("a list of two competing splits or surrogates holds the best two", {
  root_splits <- function(fitter, ...) fitter(Species ~ ., iris, maxdepth = 1, ...)$splits
  all <- root_splits(rpart::rpart, maxcompete = 9, maxsurrogate = 9)
  best <- all[c(1:2, which(all[, "adj"] > 0)[1:2]), ]
  columns <- c("count", "improve", "adj")
  expect_equal(root_splits(rpart, maxcompete = 1, maxsurrogate = 2)[, columns], best[, columns])
})

test_that("a node without events has deviance 0, even beside an event of weight 0", {
  data <- data.frame(x = 1:40, y = c(1, rep(0, 19), rep(5, 20)))
  fit <- rpart(y ~ x, data, c(0, rep(1, 39)), method = "poisson", parms = list(shrink = 0))
  expect_equal(fit$frame$dev[-1], c(0, 0))
})

test_that("a weightless row of an absent level follows the surrogates", {
  data <- data.frame(group = rep(c("a", "b", "c"), c(25, 15, 1)), x = 1:41, y = rep(0:1, c(25, 16)))
  fit <- rpart(y ~ group + x, data, weights = c(rep(1, 40), 0), xval = 0)
  expect_identical(fit$frame$var[1], "group")
  expect_equal(c(predict(fit)[[41]], predict(fit, data)[[41]]), c(1, 1))
})

test_that("exact ties in regression do not depend on the order of the rows", {
  skip_if_not_installed("MASS")
  withr::local_seed(1)
  splits <- function(rows) rpart(medv ~ ., MASS::Boston[rows, ], xval = 0)$splits
  for (i in 1:5) expect_equal(splits(sample(506)), splits(1:506))
})

test_that("the information rule finds a pure split whatever the weights", {
  data <- data.frame(x = 1:20, y = gl(2, 10))
  for (w in list(sqrt(1:20), 1 / (1:20), (20:1) / 10)) {
    fit <- rpart(y ~ x, data, weights = w, parms = list(split = "information"), xval = 0)
    expect_identical(fit$splits[1, "index"], 10.5)
  }
})

test_that("one huge weight costs no column its best cut", {
  # The fall in the sum of squares of a cut, from the means of its sides: nothing large cancels.
  gain <- function(rows, cut) {
    sides <- split(rows, rows$x < cut)
    weights <- vapply(sides, function(side) sum(side$w), 0)
    means <- vapply(sides, function(side) weighted.mean(as.double(side$y), side$w), 0)
    diff(means)[[1L]]^2 / sum(1 / weights)
  }
  for (seed in c(1:12, 113)) {
    withr::local_seed(seed)
    numbers <- data.frame(x = rnorm(40))
    numbers$y <- numbers$x + rnorm(40)
    light <- runif(39)
    for (rows in list(numbers, transform(numbers, y = factor(y > 0)))) {
      for (heavy in c(1e8, 1e12)) {
        rows$w <- c(heavy, light)
        fit <- rpart(y ~ x, rows, weights = w, xval = 0, maxdepth = 1, cp = -1)
        best <- max(vapply(sort(rows$x)[8:34], gain, 0, rows = rows))
        expect_equal(gain(rows, fit$splits[1L, "index"]), best, tolerance = 0.005)
      }
    }
  }
})
