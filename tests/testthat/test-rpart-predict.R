test_that("every type of prediction is the original's", {
  pairs <- list(
    list(fit_with_both(Species ~ ., iris), iris),
    list(fit_with_both(Ozone ~ ., airquality, na.action = na.exclude), airquality),
    list(fit_with_both(Reliability ~ ., cu.summary, usesurrogate = 0, maxdepth = 1), cu.summary),
    list(fit_with_both(Price ~ Reliability, cu.summary, usesurrogate = 1), cu.summary),
    list(fit_with_both(breaks ~ ., warpbreaks, method = "poisson"), warpbreaks),
    list(fit_with_both(Kyphosis ~ ., kyphosis, cp = 1), kyphosis)
  )
  for (pair in pairs) {
    both <- pair[[1]]
    expect_equal(predict(both$ours), predict(both$theirs))
    for (type in c("vector", "matrix", if (both$ours$method == "class") c("prob", "class"))) {
      expect_equal(predict(both$ours, type = type), predict(both$theirs, type = type))
      expect_equal(predict(both$ours, pair[[2]], type), predict(both$theirs, pair[[2]], type))
    }
  }
})

test_that("type = \"node\" gives the numbers that print() shows", {
  fit <- rpart(Species ~ ., iris)
  expected <- c(`1` = 2L, `51` = 6L, `101` = 7L)
  expect_identical(predict(fit, iris[c(1, 51, 101), ], "node"), expected)
  expect_identical(predict(fit, type = "node")[c(1, 51, 101)], expected)
})

test_that("na.action applies to new data", {
  both <- fit_with_both(Ozone ~ ., airquality)
  expect_equal(
    predict(both$ours, airquality, na.action = na.omit),
    predict(both$theirs, airquality, na.action = na.omit)
  )
})

test_that("na.action may fill values in, and must be a function that returns the columns", {
  fit <- rpart(Species ~ Petal.Length + cut(Sepal.Width, 0:5), iris)
  blank <- data.frame(Petal.Length = NA, Sepal.Width = c(3, NA))
  fill <- function(frame) replace(frame, "Petal.Length", 6)
  expect_equal(predict(fit, blank, "vector", fill), c(`1` = 3, `2` = 3))
  expect_named(predict(fit, blank, "vector", na.rpart), "1")
  for (action in list(3, nrow, na.fail)) {
    expect_error(predict(fit, blank, na.action = action), "na.action", class = "ironbark_error")
  }
})

test_that("no rows and one row keep their shape", {
  fit <- rpart(Species ~ ., iris)
  expect_identical(dim(predict(fit, iris[0, ])), c(0L, 3L))
  expect_identical(levels(predict(fit, iris[0, ], "class")), levels(iris$Species))
  expect_identical(dim(predict(fit, iris[1, ], "matrix")), c(1L, 8L))
})

test_that("only the columns of splits and surrogates are needed", {
  fit <- rpart(Species ~ ., iris, maxsurrogate = 0)
  expect_identical(predict(fit, iris[3:4]), predict(fit))
  expect_error(predict(rpart(Species ~ ., iris), iris[3:4]), "Sepal.Length")
})

test_that("`data` is predicted, and other unknown arguments warn", {
  fit <- rpart(mpg ~ wt, mtcars)
  expect_identical(predict(fit, data = mtcars[1:2, ]), predict(fit)[1:2])
  expect_warning(predict(fit, mtcars, tpye = "node"), "`tpye`")
  expect_error(predict(fit, type = "class"), "classification tree")
  expect_error(predict(fit, type = "response"), "`type`")
})

test_that("a regression offset is added back, and rates stay rates", {
  data <- data.frame(x = 1:40, base = (1:40)^2)
  data$y <- data$base + 10 * (data$x > 20)
  fit <- rpart(y ~ x + offset(base), data)
  expect_equal(unname(predict(fit)), data$y)
  expect_equal(unname(predict(fit, data.frame(x = 30, base = 1))), 11)
  expect_equal(unname(residuals(fit)), numeric(40))
  rates <- rpart(3 * base ~ x + offset(log(base)), data, method = "poisson", cp = 1)
  expect_equal(predict(rates, data.frame(x = 1)), 3)
})

test_that("a fit that the original has pruned predicts from what is left", {
  both <- lapply(fit_with_both(Price ~ Type + Country, cu.summary), rpart::prune.rpart, 0.1)
  expect_equal(predict(both$ours, cu.summary), predict(both$theirs, cu.summary))
})

test_that("a damaged fit is an error", {
  damages <- alist(
    fit$frame <- NULL, fit$frame <- fit$frame[-2, ], fit$frame$var[1] <- "other",
    fit$frame$ncompete[1] <- NA, fit$frame$nsurrogate[1] <- 1e9, fit$splits <- NULL,
    fit$splits <- fit$splits[, 1:3], fit$splits <- unname(fit$splits), fit$csplit <- NULL,
    fit$csplit[] <- 7L, fit$splits[, "index"] <- NA,
    row.names(fit$frame) <- rev(row.names(fit$frame))
  )
  for (damage in damages) {
    fit <- rpart(Price ~ Type + Country + Mileage, cu.summary, xval = 0)
    eval(damage)
    expect_error(predict(fit, cu.summary), class = "ironbark_error_fit")
    expect_error(prune(fit, 0.1), class = "ironbark_error_fit")
  }
  fit <- rpart(Species ~ ., iris, xval = 0)
  expect_error(predict(modifyList(fit, list(control = NULL)), iris), "usesurrogate")
  expect_error(predict(modifyList(fit, list(where = 99L))), "where")
})
