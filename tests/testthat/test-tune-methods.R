tuned <- tune_cp(mpg ~ ., mtcars, c(0.001, 0.01, 0.1, 0.9), rep_len(1:4, 32), minsplit = 6)

test_that("print() marks the chosen row", {
  lines <- capture.output(print(tuned))
  expect_identical(lines[1], "Regression tree on 32 rows, cross-validated on 4 folds")
  expect_identical(as.numeric(substr(grep("[*]$", lines, value = TRUE), 1, 6)), tuned$cp)
  expect_match(lines[length(lines)], "has the best RMSE")
})

test_that("predict() is the final fit's", {
  expect_identical(predict(tuned), predict(tuned$fit))
  expect_identical(predict(tuned, mtcars[1:3, ], "node"), predict(tuned$fit, mtcars[1:3, ], "node"))
})

test_that("plot() covers the grid and the standard errors", {
  withr::local_pdf(NULL)
  expect_silent(plot(tuned, main = "Cars"))
  expect_true(par("xlog"))
  expect_gte(par("usr")[4], max(tuned$results$RMSE + tuned$results$RMSESD / 2))
  expect_silent(plot(tuned, "Rsquared", log = ""))
  expect_false(par("xlog"))
  expect_silent(plot(tune_cp(mpg ~ ., mtcars, 0)))
  expect_refused(plot(tuned, "Kappa"), "argument", "`metric`")
})

test_that("autoplot() draws the means, their standard errors and the choice", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  plot <- ggplot2::autoplot(tuned, "MAE")
  expect_equal(ggplot2::layer_data(plot, 1)$ymin, tuned$results$MAE - tuned$results$MAESD / 2)
  expect_equal(ggplot2::layer_data(plot, 2)$xintercept, log10(tuned$cp))
  expect_silent(print(ggplot2::autoplot(tuned, "Rsquared")))
  expect_silent(print(ggplot2::autoplot(tune_cp(mpg ~ ., mtcars, 0))))
})
