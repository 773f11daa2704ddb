test_that("formulas take transformations, odd names and offsets", {
  d <- forest_data()
  data <- data.frame(`a b` = d$x$u, base = 100 * d$x$noise, check.names = FALSE)
  data$y <- d$number + data$base
  fit <- seeded_forest(y ~ log(`a b`) + offset(base), data, ntree = 20)
  plain <- seeded_forest(cbind(log(d$x$u)), data$y - data$base, ntree = 20)
  expect_equal(fit$predicted, plain$predicted + data$base)
  expect_equal(fit$mse, plain$mse)
  expect_equal(predict(fit, data), predict(plain, cbind(log(d$x$u))) + data$base)
  expect_error(randomForest(Species ~ . + offset(Sepal.Width), iris), "regression")
  expect_error(randomForest(cbind(mpg, hp) ~ ., mtcars), "one number or class")
})

test_that("rows without a response are dropped, and those with missing predictors are kept", {
  fit <- randomForest(Ozone ~ ., airquality, ntree = 30)
  expect_named(fit$predicted, rownames(airquality)[!is.na(airquality$Ozone)])
  expect_false(anyNA(predict(fit, airquality)))
  excluded <- randomForest(Ozone ~ ., airquality, ntree = 50, na.action = na.exclude)
  expect_identical(unname(is.na(predict(excluded))), !complete.cases(airquality))
  expect_error(randomForest(Ozone ~ ., airquality, na.action = na.fail), "missing values")
})

test_that("strata follow the rows that are fitted", {
  data <- transform(airquality, month = factor(Month))
  sizes <- c(`9` = 5, `5` = 1, `6` = 2, `7` = 3, `8` = 4)
  drawn <- function(fit, rows) unname(c(tapply(fit$inbag[, 1], data[rows, "month"], sum)))
  fit <- randomForest(Ozone ~ Wind, data,
    strata = month, sampsize = sizes, subset = c(153:1, 1), ntree = 1, keep.inbag = TRUE
  )
  expect_identical(drawn(fit, as.integer(names(fit$y))), 1:5)
  fit <- randomForest(data["Wind"], data$Ozone,
    strata = data$month, sampsize = sizes, ntree = 1, keep.inbag = TRUE
  )
  expect_identical(drawn(fit, names(fit$y)), 1:5)
})

test_that("an unsupervised forest finds the groups in its rows", {
  fit <- seeded_forest(iris[1:4], ntree = 200, importance = TRUE)
  expect_identical(fit$type, "unsupervised")
  expect_null(fit$predicted)
  expect_identical(dim(fit$votes), c(150L, 2L))
  expect_gt(mean(fit$votes[, "1"]), 0.7)
  same <- outer(iris$Species, iris$Species, "==")
  expect_gt(mean(fit$proximity[same]), 5 * mean(fit$proximity[!same]))
  by_formula <- seeded_forest(~ . - Species, iris, ntree = 200, importance = TRUE)
  expect_identical(forest_results(by_formula), forest_results(fit))
  expect_error(randomForest(iris[1:4], xtest = iris), "test set")
})

test_that("a bad test set is refused", {
  fit <- function(...) randomForest(iris[1:4], iris$Species, ntree = 1, ...)
  expect_error(fit(ytest = iris$Species), "needs `xtest`")
  expect_error(fit(xtest = iris[1:3]), "Petal.Width")
  expect_error(fit(xtest = iris[1:2, ], ytest = "setosa"), "for each row")
  expect_error(fit(xtest = iris[1:2, ], ytest = c("setosa", "rose")), "rose")
})

test_that("matrices work as in the original: blank names, no names, and a row as a vector", {
  x <- cbind(as.matrix(iris[1:3]), iris[[4]])
  named <- seeded_forest(iris[1:4], iris$Species, ntree = 5)
  expected <- unname(predict(named, iris, "prob"))
  fit <- seeded_forest(x, iris$Species, ntree = 5)
  expect_identical(unname(predict(fit, x, "prob")), expected)
  expect_identical(unname(predict(named, unlist(iris[71, 4:1]), "prob"))[1, ], expected[71, ])
  expect_identical(unname(predict(fit, unname(x[71, ]), "prob"))[1, ], expected[71, ])
  expect_refused(predict(fit, 1:3), "data", "lacks")

  nameless <- seeded_forest(unname(x), iris$Species, xtest = iris[1:4], ntree = 5)
  expect_identical(unname(nameless$test$votes), unname(predict(named, iris, "vote")))
  expect_identical(
    partialPlot(named, iris, 3, plot = FALSE), partialPlot(named, iris, Petal.Length, plot = FALSE)
  )
})

test_that("the response's column does not count as a predictor of a blank row", {
  fit <- seeded_forest(log(mpg) ~ sqrt(wt), mtcars, ntree = 3)
  predicted <- predict(fit, data.frame(mpg = 20, wt = c(NA, 3)))
  expect_identical(unname(is.na(predicted)), c(TRUE, FALSE))
})

test_that("`groups` follow `subset` when there is no `data`", {
  set.seed(1)
  expected <- randomForest(mpg ~ wt, mtcars[mtcars$hp > 90, ], groups = carb, ntree = 5)
  set.seed(1)
  y <- stats::setNames(mtcars$mpg, 32:1)
  fit <- with(mtcars, randomForest(y ~ wt, groups = carb, subset = hp > 90, ntree = 5))
  expect_identical(fit$oob.times, expected$oob.times)
})
