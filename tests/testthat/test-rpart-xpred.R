test_that("held-out predictions, and the generator after them, are the original's", {
  skip_if_not_installed("survival")
  cases <- list(
    list(Mileage ~ Price + Weight, car.test.frame, weights = quote(HP)),
    list(Kyphosis ~ ., kyphosis, parms = list(prior = c(0.6, 0.4), loss = c(0, 2, 1, 0))),
    list(breaks ~ ., warpbreaks, method = "poisson"),
    list(survival::Surv(pgtime, pgstat) ~ age + ploidy, stagec)
  )
  run <- function(xpred, fit, all) {
    force(fit)
    withr::with_seed(2, list(suppressWarnings(xpred(fit, 5, return.all = all)), .Random.seed))
  }
  for (case in cases) {
    for (all in c(FALSE, TRUE)) {
      theirs <- do.call(rpart::rpart, c(case, x = TRUE))
      expected <- run(rpart::xpred.rpart, theirs, all)
      expect_equal(run(xpred.rpart, theirs, all), expected)
      for (keep in list(list(), list(x = TRUE), list(model = TRUE))) {
        expect_equal(run(xpred.rpart, do.call(rpart, c(case, keep)), all), expected)
      }
    }
  }
})

test_that("the predictions add up to the table's errors, offset included", {
  folds <- rep_len(1:4, 32)
  fit <- rpart(mpg ~ wt + hp + offset(qsec), mtcars, minsplit = 5, xval = folds)
  errors <- colSums((xpred.rpart(fit, folds) - mtcars$mpg)^2) / fit$frame$dev[1]
  expect_equal(errors[-1], fit$cptable[-1, "xerror"], ignore_attr = TRUE)
})

test_that("bad arguments and changed data are refused", {
  cars <- mtcars
  fit <- rpart(mpg ~ wt, cars)
  for (xval in list(1, NA, NULL, 1:3)) expect_error(xpred.rpart(fit, xval), "`xval`")
  expect_error(xpred.rpart(fit, cp = NA), "`cp`")
  expect_error(xpred.rpart(1), "`fit`")
  fit$call$data <- quote(cars[1:5, ])
  expect_error(xpred.rpart(fit), "32 then, 5 now")
  fit$call$data <- quote(nowhere)
  error <- expect_error(xpred.rpart(fit), "nowhere")
  expect_identical(conditionCall(error), quote(xpred.rpart(fit)))
})

test_that("damaged training data in a fit is an error", {
  for (part in c("x", "y", "wt", "parms", "method")) {
    fit <- rpart(Kyphosis ~ ., kyphosis, x = TRUE)
    fit[[part]] <- "other"
    expect_error(xpred.rpart(fit), part, class = "ironbark_error_fit")
  }
})

test_that("a subset that was drawn at random is found again", {
  withr::local_seed(1)
  held_out <- function(fit) xpred.rpart(fit, rep(1:5, 5), cp = 0.01)
  fit <- rpart(mpg ~ ., mtcars, subset = sample(32, 25), minsplit = 5)
  expected <- held_out(rpart(mpg ~ ., mtcars[names(fit$where), ], minsplit = 5))
  expect_identical(held_out(fit), expected)
  expect_identical(held_out(prune(fit, cp = 0.1)), expected)

  # A pruned classification keeps no row names.
  fit <- rpart(factor(am) ~ ., mtcars, subset = sample(32, 25), minsplit = 5)
  expect_identical(held_out(prune(fit, leaves = 1)), held_out(fit))
})

test_that("without predictors, each fold is predicted by the other folds' root", {
  folds <- rep_len(1:4, 32)
  fit <- rpart(factor(mpg > 15) ~ 1, mtcars)
  expect_true(all(xpred.rpart(fit, folds) == 2))
  expected <- vapply(folds, function(fold) mean(mtcars$mpg[folds != fold]), 0)
  expect_equal(unname(xpred.rpart(rpart(mpg ~ 1, mtcars), folds)[, 1]), expected)
})
