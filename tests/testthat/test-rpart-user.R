# Least squares as a user would write it, with the node's weight as a second label.
least_squares <- list(
  init = function(y, offset, parms = "none", wt) {
    describe <- function(yval, ...) format(yval[, 1])
    list(y = y, parms = parms, numy = 1, numresp = 2, summary = describe, text = describe)
  },
  eval = function(y, wt, parms) {
    centre <- weighted.mean(y, wt)
    list(label = c(centre, sum(wt)), deviance = sum(wt * (y - centre)^2))
  },
  split = function(y, wt, x, parms, continuous) {
    sums <- wt * (y - weighted.mean(y, wt))
    if (!continuous) {
      order <- order(rowsum(sums, x) / rowsum(wt, x))
      sums <- rowsum(sums, x)[order]
      wt <- rowsum(wt, x)[order]
    }
    left <- head(cumsum(sums), -1)
    weight <- head(cumsum(wt), -1)
    list(
      goodness = left^2 / weight + left^2 / (sum(wt) - weight),
      direction = if (continuous) sign(left) else sort(unique(x))[order]
    )
  }
)

fit_cars <- function(..., fitter = rpart) {
  fitter(Mileage ~ Weight + Type + Country, car.test.frame, car.test.frame$Price / 1e4, ...)
}

test_that("a user's method gives the original's fit, and the tree of the built-in one", {
  withr::local_seed(1)
  state <- .Random.seed
  ours <- fit_cars(method = least_squares, parms = list(a = 1), minbucket = 1, minsplit = 25)
  expect_identical(.Random.seed, state)
  theirs <- fit_cars(
    method = least_squares, parms = list(a = 1), control = ours$control, fitter = rpart::rpart
  )
  expect_equal_fits(ours, theirs)
  expect_equal(ours$frame[1:8], fit_cars(control = ours$control)$frame)
  expect_equal(residuals(ours), residuals(theirs))
  expect_identical(fit_cars(method = least_squares)$parms, "none")
})

test_that("minbucket holds for a user's splits on factors", {
  expect_gte(min(fit_cars(method = least_squares, minbucket = 7)$frame$n), 7)
})

test_that("a user's method cross-predicts", {
  folds <- rep_len(1:4, 60)
  expected <- xpred.rpart(fit_cars(), folds)
  for (keep in c(TRUE, FALSE)) {
    fit <- rpart(Mileage ~ Weight + Type + Country, car.test.frame, Price / 1e4,
      method = least_squares, y = keep
    )
    expect_equal(xpred.rpart(fit, folds, return.all = TRUE)[, , 1], expected, ignore_attr = TRUE)
  }
})

test_that("a response of several columns arrives as a matrix", {
  first_column <- function(callback) function(y, ...) callback(y[, 1], ...)
  method <- list(
    init = function(y, ...) modifyList(least_squares$init(y, ...), list(numy = 2)),
    eval = first_column(least_squares$eval), split = first_column(least_squares$split)
  )
  fit <- rpart(cbind(mpg, hp) ~ wt, mtcars, method = method, minsplit = 2, parms = 1)
  expect_equal(fit$frame$yval, rpart(mpg ~ wt, mtcars, minsplit = 2)$frame$yval)
})

test_that("an error in a callback arrives as that error", {
  for (name in names(least_squares)) {
    method <- least_squares
    method[[name]] <- function(...) stop(errorCondition("100% mine", class = "my_error"))
    expect_error(fit_cars(method = method), "100% mine", class = "my_error")
  }
})

test_that("a callback that is absent or answers wrongly is named", {
  for (name in names(least_squares)) {
    for (callback in list(NULL, function(...) NULL, function(...) "text")) {
      method <- least_squares
      method[[name]] <- callback
      expect_error(fit_cars(method = method), name, class = "ironbark_error")
    }
  }
})
