test_that("only the needed columns are read", {
  training <- read_training(mpg ~ wt + log(hp) + cyl, mtcars)
  new <- read_new(training, data.frame(hp = 1, cyl = "text", row.names = "car"), 2L)
  expect_identical(new$columns, list(wt = NULL, `log(hp)` = 0, cyl = NULL))
  expect_identical(new$row_names, "car")
  expect_identical(read_new(training, mtcars[0L], FALSE)$n_rows, 32L)
})

test_that("a list will do, if its columns agree in length", {
  training <- read_training(mpg ~ wt + hp, mtcars)
  expect_identical(read_new(training, list(hp = 1:2, wt = 3:4))$row_names, c("1", "2"))
  expect_refused(read_new(training, list(wt = 1:2, hp = 1:3)), "data", "`hp` has 3 values")
  expect_refused(read_new(training, list(wt = 1, hp = 1, hp = 2)), "data", "more than one")
})

test_that("transformations use what they learnt in training, even without an environment", {
  training <- read_training(mpg ~ scale(wt) + poly(hp, 2), mtcars)
  environment(training$terms) <- baseenv()
  expected <- lapply(training$predictors$columns, `[`, 5L)
  expect_equal(read_new(training, mtcars[5L, ])$columns, expected)
})

test_that("the columns of a matrix are matched by name, and counted", {
  training <- read_training(y ~ m, list(y = 1:2, m = cbind(u = 1:2, v = 3:4)))
  expect_identical(read_new(training, list(m = cbind(v = 7, u = 8)))$columns, list(mu = 8, mv = 7))
  expect_refused(read_new(training, list(m = 1)), "data", "`m` had 2 columns")
})

test_that("the response and the offset are computed on request", {
  fit <- bare_fit(read_training(log(mpg) ~ wt + offset(2 * hp), mtcars))
  expect_identical(new_response(fit, mtcars, NULL), log(mtcars$mpg))
  expect_identical(new_predictors(fit, mtcars, TRUE, NULL)$offset, 2 * mtcars$hp)
  expect_null(new_predictors(fit, mtcars["wt"], TRUE, NULL, with_offset = FALSE)$offset)
})

test_that("`data` stands for `newdata`, and other arguments warn", {
  expect_identical(prediction_data(, list(data = iris), "type", NULL), iris)
  expect_warning(prediction_data(iris, list(tpye = 1), "type", NULL), "`tpye` is not a known")
  expect_warning(prediction_data(iris, list(1), "type", NULL), class = "ironbark_warning_argument")
})

test_that("lost or misnamed new data never give the training rows' predictions", {
  fits <- c(lapply(fitters, function(fitter) fitter(dist ~ speed, cars)), list(
    tune_cp(dist ~ speed, cars, cp = 0.1, folds = 2)
  ))
  for (fit in fits) {
    expect_refused(predict(fit, NULL), "argument", "`newdata`")
    expect_refused(predict(fit, data = NULL), "argument", "`newdata`")
    expect_refused(predict(fit, new_data = cars), "argument", "`new_data`.*`newdata`")
    expect_refused(predict(fit, speed = 3), "argument", "`speed`")
    expect_refused(predict(fit, test = as.matrix(cars)), "argument", "`test`")
    expect_length(predict(fit), 50L)
  }
  expect_refused(prune.tree(fits$tree, newdata = NULL), "argument", "`newdata`")
})

test_that("a fit that is edited between two predictions is read afresh", {
  fit <- rpart(Sepal.Length ~ Species, iris)
  before <- predict(fit, iris[c(1, 101), ])
  attr(fit, "xlevels")$Species <- rev(levels(iris$Species))
  expect_identical(unname(predict(fit, iris[c(101, 1), ])), unname(before))
  attr(fit, "xlevels")$Species <- 1:3
  for (again in 1:2) expect_error(predict(fit, iris), class = "ironbark_error_fit")
})

test_that("an error about new data has the column as a field", {
  error <- tryCatch(predict(rpart(mpg ~ wt, mtcars), mtcars[1:2]), error = identity)
  expect_identical(error$column, "wt")
})

test_that("a prediction keeps nothing of a fit's data alive", {
  is_freed <- FALSE
  local({
    fit <- rpart(mpg ~ wt, mtcars)
    environment(fit$terms) <- new.env(parent = baseenv())
    reg.finalizer(environment(fit$terms), note_freed)
    predict(fit, mtcars)
    rm(fit)
  }, list2env(list(note_freed = function(env) is_freed <<- TRUE)))
  gc()
  expect_true(is_freed)
})
