gaps <- data.frame(
  y = c(1, NA, 3, 4, 5), a = c(1, 2, NA, NaN, 5), b = c("p", "q", NA, "r", "s"),
  key = c(NA, 2, 3, 4, 5), w = 1:5
)

test_that("the default drops rows without a response or without any predictor", {
  training <- read_training(y ~ . - key - w, gaps)
  expect_identical(training$row_names, c("1", "4", "5"))
  expect_identical(unclass(training$na_action), c(`2` = 2L, `3` = 3L))
  expect_identical(read_training(y ~ 1, gaps)$row_names, c("1", "3", "4", "5"))
})

test_that("part of a matrix is enough for predictors, but not for a response", {
  expect_identical(read_training(w ~ cbind(y, a), gaps)$predictors$n_rows, 5L)
  expect_identical(read_training(cbind(y, a) ~ w, gaps)$row_names, c("1", "5"))
})

test_that("no na.action leaves a row without a response or an offset", {
  for (action in list(na.pass, NULL, identity)) {
    training <- read_training(y ~ b + offset(key), gaps, na.action = action)
    expect_identical(training$response, c(3, 4, 5))
  }
  drop_first <- function(frame) structure(frame[-1L, ], na.action = structure(1L, class = "omit"))
  expect_identical(as.vector(read_training(y ~ b, gaps, na.action = drop_first)$na_action), 1:2)
})

test_that("an na.action sees no variable that the formula takes away", {
  training <- read_training(y ~ . - key, gaps, weights = w, na.action = na.omit)
  expect_identical(training$frame$key, c(NA, 5))
  expect_identical(training$weights, c(1, 5))
})

test_that("an na.action may fill values in", {
  training <- read_training(w ~ a, gaps, na.action = function(d) replace(d, is.na(d), 0))
  expect_identical(training$predictors$columns$a, c(1, 2, 0, 0, 5))
})

test_that("na.fail names the columns, and a bad na.action is refused", {
  expect_refused(read_training(w ~ a + b, gaps, na.action = na.fail), "data", "`a`, `b`")
  expect_refused(read_training(w ~ a, gaps, na.action = "no_such"), "argument", "`na.action`")
  expect_refused(read_training(w ~ a, gaps, na.action = nrow), "argument", "same columns")
})

test_that("na.omit and na.exclude drop the rows that they would themselves", {
  n <- 1100
  data <- data.frame(
    y = replace(sqrt(1:n), 7, NaN), last = replace(1:n / 2, n, NA), whole = Inf,
    count = replace(1:n, c(7, 3), NA), text = replace(rep(c("a", "b"), n / 2), 512, NA),
    day = replace(as.Date("2020-01-01") + 1:n, 513, NA), row.names = paste0("r", 1:n)
  )
  data$pair <- cbind(replace(1:n / 3, 20, NA), replace(1:n / 3, 20:21, NA))
  for (action in c(na.omit, na.exclude)) {
    ours <- tree(y ~ ., data, na.action = action, method = "model.frame")
    expected <- stats::model.frame(y ~ ., data, na.action = action)
    expect_equal(ours, expected, ignore_attr = "terms")
    expect_length(attr(ours, "na.action"), 7)
  }
})

test_that("incomplete rows are found in every block of a large frame, matrices included", {
  withr::local_seed(1)
  holed <- function(x) replace(x, sample(length(x), 30), NA)
  n <- 2^17 + 5
  columns <- list(holed(runif(n)), holed(seq_len(n)), holed(matrix(0, n, 5)), c(logical(n - 1), NA))
  expected <- which(!do.call(stats::complete.cases, columns))
  expect_identical(engine_incomplete_rows(columns, as.integer(n), NULL), expected)
})
