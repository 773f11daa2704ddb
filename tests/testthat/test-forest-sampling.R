test_that("groups are drawn whole, so that the out-of-bag error is that on new groups", {
  withr::local_seed(1)
  id <- rep(1:60, each = 8)
  data <- data.frame(a = rnorm(60)[id], b = rnorm(60)[id], y = rnorm(60)[id], id = paste0("p", id))
  data$y[5] <- NA
  fit <- randomForest(y ~ a + b, data, groups = id, ntree = 40, keep.inbag = TRUE)
  expect_true(all(apply(fit$inbag, 2, function(counts) tapply(counts, id[-5], var) == 0)))
  expect_setequal(colSums(fit$inbag[!duplicated(id[-5]), ]), 60)
  expect_lt(fit$rsq[40], 0.1)
  expect_gt(randomForest(y ~ a + b, data, ntree = 40)$rsq[40], 0.9)
  expect_identical(grow(fit, 5)$mse[1:40], fit$mse)
})

test_that("groups work with sampsize, strata and weights that they share", {
  x <- data.frame(x = 1:40)
  y <- gl(2, 20)
  fit <- function(...) randomForest(x, y, groups = gl(10, 4), ntree = 5, keep.inbag = TRUE, ...)
  expect_setequal(rowsum(fit(sampsize = c(3, 3), replace = FALSE)$inbag, y), 12)
  expect_setequal(fit(weights = rep(0:1, 20))$inbag[c(TRUE, FALSE), ], 0)
  expect_error(fit(weights = 1:40), "same weight")
  expect_error(fit(sampsize = 11, replace = FALSE), "11 groups")
  expect_error(randomForest(x, y, groups = rep(1, 40)), "two groups")
  expect_error(randomForest(x, y, groups = c(NA, 2:40)), "`groups` has missing values")
})
