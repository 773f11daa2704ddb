test_that("a forest prints as the original prints it", {
  skip_if_not_installed("randomForest")
  d <- forest_data()
  original <- getS3method("print", "randomForest", envir = asNamespace("randomForest"))
  for (y in d[c("number", "class")]) {
    fit <- randomForest(d$x, y, d$x, y, ntree = 10)
    expect_identical(capture.output(print(fit)), capture.output(original(fit)))
  }
})

test_that("plot() draws the errors that are known", {
  withr::local_pdf(NULL)
  fit <- randomForest(Species ~ ., iris, ntree = 10)
  expect_identical(plot(fit, ylab = "Rate", log = "x"), fit$err.rate)
  fit <- randomForest(mpg ~ ., mtcars, ntree = 10)
  expect_identical(dim(plot(combine(fit, fit))), c(20L, 1L))
  expect_error(plot(randomForest(iris[1:4], ntree = 2)), "no out-of-bag")
})
