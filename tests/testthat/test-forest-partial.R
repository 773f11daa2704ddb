test_that("partial dependence is the mean prediction at each point", {
  d <- forest_data(missing = 0.05)
  fit <- seeded_forest(d$x, d$number, ntree = 10)
  weights <- seq_len(120)
  found <- partialPlot(fit, d$x, k, w = weights, plot = FALSE)
  at <- function(value) weighted.mean(predict(fit, transform(d$x, k = value)), weights)
  expect_equal(found, list(x = 1:6, y = vapply(1:6, at, 0)))
  name <- "k"
  expect_identical(partialPlot(fit, d$x, name, w = weights, plot = FALSE), found)
  expect_error(partialPlot(fit, d$x, absent), "`x.var`")
  expect_error(partialPlot(fit, d$x, k, w = 1), "`w`")
  expect_refused(partialPlot(fit, d$x), "argument", "x.var")
  expect_refused(partialPlot(fit), "argument", "pred.data")
})

test_that("for a class it is the centred log of its share", {
  d <- forest_data()
  fit <- seeded_forest(d$x, d$class, ntree = 10)
  found <- partialPlot(fit, d$x, "f", "high", plot = FALSE)
  shares <- predict(fit, transform(d$x, f = "b"), type = "prob")
  logs <- log(replace(shares, shares == 0, .Machine$double.eps))
  expect_identical(found$x, letters[1:5])
  expect_equal(found$y[2], mean(logs[, "high"] - rowMeans(logs)))
})

test_that("numbers, dates and levels are drawn", {
  withr::local_pdf(NULL)
  data <- transform(iris, day = as.Date("2020-01-01") + 1:150)
  fit <- randomForest(Sepal.Width ~ log(Petal.Width) + Species + day, data, ntree = 5)
  expect_length(partialPlot(fit, data, Petal.Width, n.pt = 4, col = "red", type = "b")$y, 4)
  expect_s3_class(partialPlot(fit, data, day, n.pt = 3)$x, "Date")
  expect_silent(partialPlot(fit, data, Species))
  expect_silent(partialPlot(fit, data, Species, add = TRUE))
})
