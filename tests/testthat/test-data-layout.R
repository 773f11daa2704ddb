test_that("ordinary data adds nothing to R's own attributes", {
  ours <- read_training(log(mpg) ~ poly(wt, 2) + factor(cyl), mtcars)$terms
  theirs <- terms(model.frame(log(mpg) ~ poly(wt, 2) + factor(cyl), mtcars))
  expect_setequal(names(attributes(ours)), names(attributes(theirs)))
})

test_that("a matrix gives a predictor per column, and no two share a name", {
  data <- data.frame(y = 1:2, m = I(diag(2)), m1 = 1:2, `<leaf>` = 1:2, check.names = FALSE)
  data$named <- cbind(u = 1:2, v = 3:4)
  data$single <- cbind(only = 1:2)
  data$flags <- diag(2) > 0
  training <- read_training(y ~ ., data)
  expected <- c("m1.1", "m2", "m1", "<leaf>.1", "namedu", "namedv", "single", "flags1", "flags2")
  expect_named(training$predictors$columns, expected)
  expect_identical(predictor_names(bare_fit(training)), expected)
})

test_that("constants keep the value that they had in training", {
  k <- 2
  training <- read_training(mpg ~ I(wt * k), mtcars)
  k <- 3
  expect_equal(read_new(training, data.frame(wt = 5, k = 4))$columns[[1L]], I(10))
})

test_that("weights are not taken for the value of a transformation", {
  for (formula in c(factor(am) ~ ., scale(mpg) ~ poly(hp, 2))) {
    weighted <- expect_silent(read_training(formula, mtcars, weights = wt))
    expect_identical(
      attr(weighted$terms, "predvars"), attr(terms(model.frame(formula, mtcars)), "predvars")
    )
  }
})
