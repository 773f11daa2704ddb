test_that("a grown forest is the one that a larger ntree gives", {
  d <- forest_data()
  responses <- list(replace(d$number, 3, NA), d$class, NULL)
  for (y in responses) {
    for (keep in c(TRUE, FALSE)) {
      fit <- function(ntree) {
        withr::local_seed(1)
        randomForest(d$x, y, ntree = ntree, localImp = TRUE, proximity = TRUE, keep.forest = keep)
      }
      grown <- grow(fit(5), 7)
      expect_identical(forest_results(grown), forest_results(fit(12)))
      expect_identical(grown$ensemble$trees, fit(12)$ensemble$trees)
    }
  }
})

test_that("a forest keeps one sum of gains per predictor, however its trees were added", {
  fit <- seeded_forest(mpg ~ ., mtcars, ntree = 20)
  expect_identical(fit$ensemble$trees$used, 1:10)
  expect_equal(fit$ensemble$trees$gain / 20, as.vector(fit$importance))
  joint <- combine(fit, seeded_forest(mpg ~ ., mtcars, ntree = 5, seed = 2))
  expect_equal(grow(joint, 0)$importance, joint$importance)
  expect_identical(grow(joint, 1)$ensemble$trees$used, 1:10)
})

test_that("grow() finds a formula's data and the test set", {
  fit <- function(ntree) {
    cars <- mtcars
    withr::local_seed(1)
    randomForest(mpg ~ ., cars,
      subset = cyl > 4, xtest = mtcars, ytest = mtcars$mpg, corr.bias = TRUE, ntree = ntree
    )
  }
  expect_identical(forest_results(grow(fit(8), 4)), forest_results(fit(12)))
  expect_identical(grow(fit(8), 0)$mse, fit(8)$mse)
})

test_that("grow() finds a random subset again", {
  fit <- function(ntree) {
    withr::local_seed(1)
    randomForest(Ozone ~ ., airquality, subset = sample(153, 90), ntree = ntree)
  }
  expect_identical(forest_results(grow(fit(3), 2)), forest_results(fit(5)))
})

test_that("grow() refuses data that have changed", {
  x <- mtcars[-1]
  fit <- seeded_forest(x, mtcars$mpg, ntree = 10)
  expect_identical(grow(fit, 1, predictors = x)$ntree, 11)
  expect_error(grow(fit, 1, predictors = x[32:1, ]), "have changed")
  expect_error(grow(fit, 1, predictors = x[-1]), "have changed")
  expect_error(grow(fit), "`how.many`")
  fit <- randomForest(mpg ~ ., mtcars, ntree = 2)
  expect_error(grow(fit, 1, data = mtcars[-1, ]), "have changed")
})
