skip_if_not_installed("ggplot2")

y_labels <- function(plot) ggplot2::get_guide_data(plot, "y")$.label

test_that("a waterfall leads from the baseline to the prediction", {
  fit <- rpart(mpg ~ wt + factor(cyl) + hp, mtcars, minsplit = 4, cp = 0)
  shap <- tree_shap(fit, mtcars)
  plot <- ggplot2::autoplot(shap, "Valiant", top = 1)
  expect_identical(y_labels(plot), c("Baseline", "2 others", "wt = 3.46", "Prediction"))
  expect_equal(ggplot2::layer_data(plot, 4)$x, c(mean(mtcars$mpg), predict(fit)[["Valiant"]]))
  expect_equal(ggplot2::autoplot(tree_shap(fit, mtcars[6, ]), top = 1)$data, plot$data)
  expect_error(ggplot2::autoplot(shap, 33), "`row`", class = "ironbark_error_argument")
  expect_error(ggplot2::autoplot(shap, class = "a"), "`class`", class = "ironbark_error_argument")
})

test_that("a waterfall names a last predictor, and marks no probability above 1", {
  data <- data.frame(year = 2001:2040, z = 0, y = gl(2, 20))
  plot <- ggplot2::autoplot(tree_shap(rpart(y ~ ., data), data), 40)
  expect_identical(y_labels(plot), c("Baseline", "z = 0", "year = 2040", "Prediction"))
  expect_equal(max(ggplot2::get_guide_data(plot, "x")$.value), 1)
})

test_that("a swarm has a dot for each row, and the strongest predictor on top", {
  shap <- tree_shap(rpart(Species ~ ., iris), iris)
  plot <- ggplot2::autoplot(shap, class = "versicolor", top = 2)
  expect_identical(y_labels(plot), c("Petal.Length", "Petal.Width"))
  expect_equal(plot$data$x[round(plot$data$y) == 2], unname(shap$versicolor[, "Petal.Width"]))
  expect_identical(nlevels(ggplot2::layer_data(ggplot2::autoplot(shap), 2)$PANEL), 3L)
  expect_match(ggplot2::autoplot(shap, 101)$labels$x, "virginica")
})

test_that("missing values, levels and rows without a prediction are drawn quietly", {
  withr::local_pdf(NULL)
  d <- explain_data()
  d[1, c("a", "f")] <- NA
  shap <- tree_shap(randomForest(two ~ a + f, d, ntree = 3), d)
  for (row in list(NULL, 1, which(is.na(d$a))[2])) {
    expect_silent(print(ggplot2::autoplot(shap, row)))
  }
})

test_that("a time keeps its zone", {
  d <- data.frame(time = as.POSIXct("2020-01-01 09:00", tz = "Asia/Tokyo") + 1:30, y = 1:30)
  plot <- ggplot2::autoplot(tree_shap(rpart(y ~ time, d), d), 1)
  expect_identical(y_labels(plot)[2], "time = 2020-01-01 09:00:01 JST")
})
