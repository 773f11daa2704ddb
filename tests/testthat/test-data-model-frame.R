untidy <- transform(airquality, Month = month.abb[Month], Hot = Temp > 80, Day = ordered(Day))

test_that("frames are those of stats::model.frame()", {
  calls <- expression(
    f(Species ~ ., iris),
    f(mpg ~ ., mtcars, weights = carb),
    f(log(mpg) ~ poly(wt, 2) + factor(cyl) + offset(hp), mtcars),
    f(Ozone ~ ., untidy),
    f(Ozone ~ Solar.R, untidy),
    f(Ozone ~ Solar.R, untidy, weights = Wind),
    f(Wind ~ . - Day, untidy, subset = Ozone > 20),
    f(Wind ~ ., untidy, subset = c(3, 3, 1, 50:60)),
    f(Wind ~ ., untidy, subset = -(1:5), na.action = na.exclude),
    f(Wind ~ . - Day, untidy, weights = Temp, na.action = "na.omit"),
    f(mpg ~ wt, as.list(mtcars)),
    f(mtcars$mpg ~ mtcars$wt),
    f(precip ~ seq_along(precip), subset = 1:9)
  )
  for (call in calls) {
    call <- match.call(rpart::rpart, call)
    ours <- suppressWarnings(formula_data(call, environment(), "keep_partial"))$frame
    call[[1L]] <- quote(stats::model.frame)
    if (is.null(call$na.action)) call$na.action <- rpart::na.rpart
    expect_equal(ours, eval(call), ignore_formula_env = TRUE)
  }
})

test_that("a formula may be text, and data an environment or a matrix", {
  expected <- list(wt = mtcars$wt)
  expect_identical(read_training("mpg ~ wt", mtcars)$predictors$columns, expected)
  expect_identical(read_training(mpg ~ wt, list2env(mtcars))$predictors$columns, expected)
  expect_identical(read_training(mpg ~ wt, as.matrix(mtcars))$predictors$columns, expected)
  expect_identical(read_training(mtcars[c("mpg", "wt")])$predictors$columns, expected)
})

test_that("weights and subset are found where the call was written", {
  formula <- mpg ~ wt
  w <- rep(9, 32)
  wrapper <- function(formula, w, rows) read_training(formula, mtcars, weights = w, subset = rows)
  expect_identical(wrapper(formula, 1:32, 2:3)$weights, c(2, 3))
  dotted <- function(...) read_training(...)
  expect_identical(dotted(formula, mtcars, weights = w * 2)$weights, w * 2)
})

test_that("data is evaluated once", {
  count <- 0
  read_training(mpg ~ wt, {
    count <- count + 1
    mtcars
  })
  expect_identical(count, 1)
})

test_that("variables and subsets that do not fit the data are refused", {
  short <- 1:3
  expect_refused(read_training(mpg ~ short, mtcars), "data", "`short` has 3 values for 32 rows")
  expect_refused(read_training(mpg ~ . - typo, mtcars), "data", "typo")
  for (bad in list(c(TRUE, FALSE, TRUE), 33, c(-1, 2), "Tesla", list(1), factor(1))) {
    expect_refused(read_training(mpg ~ wt, mtcars, subset = bad), "argument", "`subset`")
  }
})

test_that("more rows than an index can count are refused without being touched", {
  long <- seq_len(2^31)
  expect_refused(read_training(long ~ 1), "limit", "2,147,483,648 rows")
})

test_that("a variable called `(weights)` is refused, and is not taken for the weights", {
  d <- frame_of(y = halves, x = 1:40, `(weights)` = 40:1)
  for (fit in list(rpart, tree, randomForest)) {
    expect_refused(fit(y ~ ., d), "data", "Rename it")
    expect_refused(fit(y ~ `(weights)`, d, weights = x), "data", "Rename it")
    expect_refused(fit(`(weights)` ~ x, d), "data", "Rename it")
  }
  expect_refused(randomForest(d[-1], d$y), "data", "Rename it")
  expect_identical(rpart(y ~ x, d)$frame$wt[1], 40)
  expect_identical(rpart(y ~ x, d, weights = `(weights)`)$frame$wt[1], 820)
})

test_that("a data frame in place of the formula is found again", {
  grow <- function(fitter, flowers) fitter(flowers)
  fit <- grow(rpart, iris)
  expected <- rpart(Sepal.Length ~ ., iris)
  expect_identical(xpred.rpart(fit, rep(1:3, 50)), xpred.rpart(expected, rep(1:3, 50)))
  expect_identical(nrow(model.frame(fit, data = iris[1:9, ])), 9L)
  expect_identical(
    cv.tree(grow(tree, iris), rep(1:3, 50)), cv.tree(tree(Sepal.Length ~ ., iris), rep(1:3, 50))
  )
})

test_that("a model frame in place of the formula keeps its weights", {
  frame <- model.frame(mpg ~ wt, mtcars, weights = carb)
  expect_equal(rpart(frame)$frame, rpart::rpart(frame)$frame)
  expect_identical(tree(frame)$frame$n[1], sum(mtcars$carb))
  expect_identical(model.weights(model.frame(rpart(frame))), mtcars$carb)
  expect_identical(rpart(frame, weights = rep(2, 32))$frame$wt[1], 64)
})

test_that("row numbers from a database pick their rows", {
  fit <- rpart(mpg ~ wt, mtcars, subset = as_integer64_bits(3:9))
  expect_named(fit$where, row.names(mtcars)[3:9])
})
