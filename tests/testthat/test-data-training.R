test_that("predictors, levels and the matrix are rpart's", {
  data <- transform(airquality, Month = month.abb[Month], Hot = Temp > 80, Day = ordered(Day))
  for (formula in c(Ozone ~ ., Ozone ~ . - Day, Ozone ~ log(Wind) + Temp)) {
    training <- read_training(formula, data)
    theirs <- rpart::rpart(formula, data, x = TRUE, xval = 0)
    expect_identical(predictor_matrix(training), unclass(theirs$x))
    xlevels <- attr(theirs, "xlevels")
    expect_identical(training_xlevels(training), xlevels[names(xlevels) %in% colnames(theirs$x)])
    expect_identical(training$predictors$ordered, theirs$ordered)
    expect_identical(training$na_action, theirs$na.action)
  }
})

test_that("complete predictors are neither copied nor given row names", {
  skip_if_not(capabilities("profmem"))
  n <- 1e6
  data <- data.frame(y = runif(n), a = runif(n), b = gl(2, n / 2), w = runif(n))
  log <- withr::local_tempfile()
  Rprofmem(log, threshold = 4 * n)
  read_new(read_training(y ~ ., data, weights = w), data)
  Rprofmem(NULL)
  # One copy each of the response and the weights, which a fit keeps.
  expect_identical(sub('^[0-9]+ :"(\\w+)".*', "\\1", grep("^[0-9]", readLines(log), value = TRUE)),
    c("rust_repeat", "own_copy")
  )
})

test_that("x and y give what the formula gives", {
  by_formula <- read_training(Species ~ ., iris, weights = Petal.Width)
  by_xy <- xy_data(iris[1:4], as.character(iris$Species), iris$Petal.Width, NULL)
  parts <- c("predictors", "response", "weights", "row_names")
  expect_identical(by_xy[parts], by_formula[parts])
})

test_that("x may lack names, or have a column called y", {
  training <- xy_data(diag(2), 1:2, NULL, NULL)
  expect_identical(read_new(training, cbind(5, 6))$columns, list(`1` = 5, `2` = 6))
  expect_identical(xy_data(data.frame(y = 3:4), 1:2, NULL, NULL)$predictors$columns, list(y = 3:4))
  expect_refused(xy_data(diag(2), 1:3, NULL, NULL), "data", "`y` has 3 values for 2 rows")
})

test_that("a model frame from the user is read as it stands", {
  frame <- model.frame(mpg ~ log(wt) + poly(hp, 2), mtcars, weights = carb)
  training <- formula_data(quote(f()), globalenv(), NULL, frame)
  expect_identical(training$weights, mtcars$carb)
  expect_equal(
    read_new(training, mtcars[3L, ])$columns, lapply(training$predictors$columns, `[`, 3L)
  )
  expect_refused(formula_data(quote(f()), globalenv(), NULL, mtcars), "argument", "`model`")
})

test_that("offsets add up", {
  training <- read_training(mpg ~ wt + offset(hp) + offset(cyl), mtcars)
  expect_identical(training$offset, mtcars$hp + mtcars$cyl)
  expect_refused(read_training(mpg ~ offset(log(am)), mtcars), "data", "infinite")
  expect_refused(read_training(Petal.Width ~ offset(Species), iris), "data", "one number")
})
