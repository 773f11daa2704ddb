skip_if_not_installed("ggplot2")

test_that("every picture of every kind of tree draws without a warning", {
  withr::local_seed(1)
  data <- awkward_data(150, missing = 0.1)
  fits <- list(
    rpart(y ~ ., data), tree(y ~ ., with_classes(data)),
    rpart(Species ~ ., iris, cp = 1), tree(mpg ~ wt + hp, mtcars, mindev = 1),
    rpart(cbind(wt, carb) ~ hp + qsec, mtcars, method = "poisson", xval = 0)
  )
  for (fit in fits) {
    for (type in c("tree", "importance", "error", "partition")) {
      expect_draws(ggplot2::autoplot(fit, type))
    }
  }
})

test_that("bad arguments are named, in the user's call", {
  fit <- rpart(Species ~ ., iris)
  draw <- function(...) ggplot2::autoplot(fit, ...)
  error <- expect_error(draw("forest"), "`type`", class = "ironbark_error_argument")
  expect_identical(conditionCall(error)[[1]], quote(autoplot))
  expect_error(draw(top = 0), "`top`", class = "ironbark_error_argument")
  expect_error(draw(predictor = "a"), "predictors", class = "ironbark_error_argument")
  expect_error(draw("tree", 3), "named", class = "ironbark_error_argument")
  for (predictors in list("Petal.Width", c("Petal.Width", "Species"), rep("Petal.Width", 2), 1:2)) {
    expect_error(draw("partition", predictors = predictors), "`predictors`")
  }
  expect_error(draw("partition", data = iris[0, ]), "no finite", class = "ironbark_error_data")
  expect_error(ggplot2::autoplot(rpart(mpg ~ wt, mtcars), "partition"), "two predictors")
})

test_that("pictures draw under a decimal comma, and use it", {
  withr::local_options(OutDec = ",")
  data <- data.frame(x = 1:2000 / 10, z = 1:2000 %% 7, y = rep(c(1500.5, 25000), each = 1000))
  for (fit in list(rpart(y ~ ., data), rpart(factor(y) ~ ., data))) {
    for (type in c("tree", "importance", "error", "partition")) {
      expect_draws(ggplot2::autoplot(fit, type))
    }
    labels <- drawn(ggplot2::autoplot(fit), "GeomFittedText")[[1]]$label
    expect_identical(setdiff(c("x < 100,05", "1.000"), labels), character())
  }
})
