skip_if_not_installed("survival")
veteran <- survival::veteran
x <- veteran[c("karno", "age", "celltype")]
y <- survival::Surv(veteran$time, veteran$status)

test_that("a curve is that of the training rows, weighted by their shares of the row's leaves", {
  fit <- seeded_forest(x, y, ntree = 8, keep.inbag = TRUE)
  leaves <- walked_leaves(fit, x)
  times <- c(0, 10, 30.5, 100, 2000)
  expected <- function(row, trees) {
    draws <- (fit$inbag * (leaves == rep(leaves[row, ], each = nrow(x))))[, trees, drop = FALSE]
    curve <- survival::survfit(y ~ 1, weights = rowSums(prop.table(draws, 2)))
    summary(curve, times, extend = TRUE)$surv
  }
  curves <- predict(fit, x, type = "survival", times = times)
  out_of_bag <- predict(fit, type = "survival", times = times, training = x)
  expect_identical(dim(curves), c(137L, 5L))
  for (row in which(fit$oob.times > 0)[1:10]) {
    expect_equal(unname(curves[row, ]), expected(row, 1:8))
    expect_equal(unname(out_of_bag[row, ]), expected(row, fit$inbag[row, ] == 0))
  }
})

test_that("concordance is Harrell's, out of bag and on a test set; importance finds the cause", {
  weights <- rep(c(1, 1, 0), length.out = 137)
  fit <- seeded_forest(x, y, x[1:60, ], y[1:60], weights = weights, ntree = 100, importance = TRUE)
  harrell <- function(y, risk) survival::concordancefit(y, risk, reverse = TRUE)$concordance
  expect_equal(fit$concordance, harrell(y[weights > 0], fit$predicted[weights > 0]))
  expect_equal(fit$test$concordance, harrell(y[1:60], fit$test$predicted))
  expect_gt(fit$concordance, 0.64)
  expect_identical(rownames(fit$importance)[which.max(importance(fit, type = 1))], "karno")
  expect_output(print(fit), "OOB concordance: 0.[67]")
})

test_that("a survival forest grows and combines, and takes times of 0 and missing values", {
  veteran$time[1:2] <- c(0, NA)
  veteran$karno[3:20] <- NA
  fit <- function(ntree, seed = 1) {
    withr::with_seed(seed, randomForest(survival::Surv(time, status) ~ ., veteran, ntree = ntree))
  }
  expect_identical(forest_results(grow(fit(5), 5)), forest_results(fit(10)))
  both <- combine(fit(20), fit(20, seed = 2))
  apart <- cbind(predict(fit(20), veteran), predict(fit(20, 2), veteran))
  expect_equal(predict(both, veteran), rowMeans(apart))
  expect_gt(both$concordance, 0.6)
})

test_that("a trace prints the concordance, and what needs classes is refused", {
  lines <- capture.output(fit <- seeded_forest(x, y, x, y, 20, do.trace = 10, proximity = TRUE))
  expect_length(lines, 3)
  expect_match(lines[3], sprintf("20: +%.4f +%.4f", fit$concordance, fit$test$concordance))
  expect_refused(outlier(fit), "fit", "survival forest has no classes")
})

test_that("what is not right-censored, or has no events, is refused", {
  surv <- survival::Surv
  expect_error(randomForest(x, surv(veteran$time, veteran$time + 1, veteran$status)), "right-cens")
  expect_error(randomForest(x, surv(veteran$time, rep(0, 137))), "no events")
  expect_error(randomForest(x, surv(-veteran$time, veteran$status)), "at least 0")
  expect_error(predict(randomForest(x, y, ntree = 1), x, type = "survival", times = NA), "`times`")
})
