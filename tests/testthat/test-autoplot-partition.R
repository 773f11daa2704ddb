skip_if_not_installed("ggplot2")

regions <- function(fit, ...) ggplot2::autoplot(fit, "partition", ...)$layers[[1]]$data

test_that("every row lies in one region, which has its prediction", {
  withr::local_seed(1)
  data <- awkward_data(200)
  for (pair in list(c(1, 7), c(2, 1), c(3, 2), c(4, 5), c(6, 2))) {
    plane <- data[c(pair, 8)]
    for (fit in list(rpart(y ~ ., plane, cp = 0, minsplit = 6), tree(y ~ ., plane))) {
      boxes <- regions(fit, predictors = names(plane)[1:2])
      x <- as.numeric(plane[[1]])
      y <- as.numeric(plane[[2]])
      inside <- outer(x, boxes$xmin, ">=") & outer(x, boxes$xmax, "<") &
        outer(y, boxes$ymin, ">=") & outer(y, boxes$ymax, "<")
      expect_true(all(rowSums(inside) == 1))
      expect_equal(c(inside %*% boxes$fill), unname(predict(fit, plane)))
    }
  }
})

test_that("two numbers give one rectangle for each leaf", {
  fit <- rpart(mpg ~ wt + hp, mtcars, cp = 0, minsplit = 4)
  expect_identical(regions(fit)$node, which(fit$frame$var == "<leaf>"))
})

test_that("other predictors are held at their median, and the caption says so", {
  fit <- rpart(Species ~ ., iris)
  sepals <- c("Sepal.Length", "Sepal.Width")
  expect_identical(as.character(regions(fit, predictors = sepals)$fill), "2")
  expect_match(ggplot2::autoplot(fit, "partition", predictors = sepals)$labels$caption, "median")
  expect_no_match(ggplot2::autoplot(fit, "partition")$labels$caption, "median")
})

test_that("the points are the data given, and drawing leaves the random stream alone", {
  withr::local_seed(1)
  fit <- rpart(Sepal.Length ~ Species + Petal.Length, iris)
  before <- .Random.seed
  points <- drawn(ggplot2::autoplot(fit, "partition", data = iris[1:70, ]), "GeomPoint")[[1]]
  expect_equal(points$x, iris$Petal.Length[1:70])
  expect_identical(.Random.seed, before)
})
