signs_of <- function(monotone, formula = mpg ~ wt + hp + gear + name, n_classes = 0L) {
  data <- transform(mtcars, gear = ordered(mtcars$gear), name = letters[mtcars$cyl])
  check_monotone(monotone, frame_data(model.frame(formula, data), NULL), n_classes, NULL)
}

test_that("`monotone` gives each predictor a direction", {
  expect_identical(signs_of(c(gear = 1, wt = -1, name = 0)), c(-1L, 0L, 1L, 0L))
  expect_identical(signs_of(c("log(wt)" = -1), mpg ~ hp + log(wt), 2L), c(0L, -1L))
  expect_null(signs_of(NULL))
  expect_null(signs_of(c(wt = 0), n_classes = 3L))
})

test_that("a constraint that cannot hold is refused", {
  for (bad in list(1, c(wt = 2), c(wt = NA), c(wt = "up"), c(wt = 1, wt = -1), c(wt = 1, -1))) {
    expect_refused(signs_of(bad), "argument", "named by distinct predictors")
  }
  expect_refused(signs_of(c(wt = 1), mpg ~ log(wt)), "argument", "the predictors are `log")
  expect_refused(signs_of(c(name = 1)), "argument", "ordered factor")
  expect_refused(signs_of(c(wt = 1), n_classes = 3L), "argument", "two classes")
  expect_refused(signs_of(c(wt = 1), n_classes = NA), "argument", "two classes")
  expect_refused(signs_of(c(wt = 1), mpg ~ wt + I(hp / wt)), "argument", "hp/wt")
  expect_refused(signs_of(c(wt = 1), mpg ~ wt + offset(-wt)), "argument", "offset")
})
