test_that("each kind of column fits as the values it stands for", {
  start <- as.POSIXct("2024-01-01", tz = "UTC")
  columns <- list(
    character = rep(c("b", "a"), each = 20), logical = halves > 0,
    date = as.Date("2024-01-01") + 1:40, posixct = start + 1:40, posixlt = as.POSIXlt(start + 1:40),
    difftime = as.difftime(1:40, units = "mins"), integer64 = as_integer64_bits((-10:29) * 2^33),
    ordered = ordered(1:40), add_na = addNA(factor(rep(c("a", NA), each = 20))),
    blank = factor(rep(c("", "a"), each = 20)), blank_text = rep(c("", "a"), each = 20),
    matrix = cbind(1, 1:40), text_matrix = cbind("a", as.character(halves)), as_is = I(1:40)
  )
  for (x in columns) {
    data <- frame_of(y = halves, x = x)
    expect_halves(rpart(y ~ x, data), data)
  }
})

test_that("integer64 is a number as response, weight and argument too", {
  data <- frame_of(y = as_integer64_bits(halves), x = as_integer64_bits(1:40))
  fit <- rpart(y ~ log(x), data, weights = as_integer64_bits(rep(2, 40)))
  expect_halves(fit, data)
  expect_equal(fit$splits[1L, "index"], (log(20) + log(21)) / 2)
  expect_identical(fit$frame$wt, c(80, 40, 40))
})

test_that("tibbles and data.tables fit as data frames do", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  expected <- rpart::rpart(Ozone ~ ., airquality, xval = 0)
  for (data in list(tibble::as_tibble(airquality), data.table::as.data.table(airquality))) {
    expect_equal(predict(rpart(Ozone ~ ., data, xval = 0), data), predict(expected, airquality))
  }
})

test_that("a list column is an error that names it", {
  data <- frame_of(y = halves, x = 1:40, notes = as.list(1:40))
  expect_refused(rpart(y ~ ., data), "data", "`notes`")
})

test_that("text is a class, while logical and 0/1 responses are numbers unless told otherwise", {
  x <- 1:40
  text <- rep(c("yes", "no"), each = 20)
  expect_identical(unname(predict(rpart(text ~ x), type = "class")), factor(text))
  for (y in list(halves > 0, halves / 10)) {
    expect_halves(rpart(y ~ x), data.frame(x), halves / 10)
    expect_identical(unname(predict(rpart(y ~ x, method = "class"), type = "class")), factor(y))
  }
})

test_that("any column name works", {
  names <- c("a b", "\u00e9t\u00e9", "a`b", "% sand", "%s%n", "<leaf>", "a\\b", "log(z)", "1")
  for (name in names) {
    for (x in list(1:40, factor(halves))) {
      data <- stats::setNames(data.frame(halves, 1, x), c("the y", "z", name))
      fit <- rpart(`the y` ~ log(z) + ., data)
      expect_halves(fit, data)
      expect_identical(fit$frame$var == "<leaf>", c(FALSE, TRUE, TRUE))
      expect_output(print(fit), "\n  3) .* 20 ")
      expect_identical(nrow(prune(fit, cp = 2)$frame), 1L)
    }
  }
})

test_that("matrix m and column m1 are told apart", {
  noise <- rep(1:2, 20)
  for (data in list(
    frame_of(y = halves, m = cbind(1:40, noise, deparse.level = 0), m1 = noise),
    frame_of(y = halves, m = cbind(noise, noise, deparse.level = 0), m1 = 1:40)
  )) {
    expect_halves(rpart(y ~ ., data), data)
  }
})

test_that("NaN is missing and Inf is extreme", {
  with_nan <- replace(airquality, is.na(airquality), NaN)
  expected <- predict(rpart::rpart(Ozone ~ ., airquality, xval = 0), airquality)
  expect_equal(predict(rpart(Ozone ~ ., with_nan, xval = 0), with_nan), expected)
  far <- rep(Inf, 20)
  for (x in list(c(-Inf, 2:39, Inf), c(-far, far), c(1:20, far), c(-far, 1:20))) {
    fit <- rpart(halves ~ x)
    expect_halves(fit, data.frame(x))
    expect_equal(unname(predict(fit, data.frame(x = c(-Inf, Inf)))), c(0, 10))
  }
})

test_that("a cut separates its neighbours at any scale", {
  neighbours <- list(
    c(1, 1 + 2^-52), c(1 - 2^-53, 1), c(1.7e308, 1.79e308), c(-1.79e308, 1.79e308),
    c(20240131, 20240132), c(0, 5e-324)
  )
  for (pair in neighbours) {
    x <- rep(pair, each = 20)
    expect_halves(rpart(halves ~ x), data.frame(x))
  }
})

test_that("shifting or scaling the response keeps the partition", {
  expected <- rpart::rpart(mpg ~ wt + hp, mtcars, minsplit = 10, xval = 0)
  for (y in list(mtcars$mpg + 1e9, mtcars$mpg * 1e160, mtcars$mpg * 1e-160)) {
    fit <- at_any_scale(rpart(y ~ wt + hp, mtcars, minsplit = 10))
    expect_identical(fit$where, expected$where)
    expect_equal(unname(predict(fit, mtcars)) / ave(y, expected$where), rep(1, 32))
    expect_identical(prune(fit, cp = 0.3)$where, rpart::prune(expected, cp = 0.3)$where)
  }
})

test_that("data with nothing to split gives a root that prints and predicts", {
  cases <- list(
    list(y ~ x, data.frame(y = 0.1, x = 1:40), 0.1),
    list(y ~ x, data.frame(y = "only", x = 1:40), 1),
    list(y ~ x, data.frame(y = 3, x = 1), 3),
    list(y ~ ., data.frame(y = halves, x = 1, f = "a", gone = NA, text = NA_character_), 5),
    list(y ~ 1, data.frame(y = halves), 5),
    list(y ~ ., data.frame(y = halves), 5)
  )
  for (case in cases) {
    fit <- rpart(case[[1L]], case[[2L]])
    expect_output(print(fit), "1\\) root .*\\*")
    expect_equal(as.vector(predict(fit, case[[2L]])), rep(case[[3L]], nrow(case[[2L]])))
    expect_identical(nrow(prune(fit, cp = 0.1)$frame), 1L)
  }
})

test_that("unused response levels are kept with probability 0", {
  for (levels in list(c("none", "a", "b"), c("a", "none", "b"), c("a", "b", "none"))) {
    data <- data.frame(y = factor(rep(c("a", "b"), each = 20), levels), x = 1:40)
    fit <- rpart(y ~ x, data)
    expected <- cbind(a = 1 - halves / 10, b = halves / 10, none = 0)[, levels]
    expect_equal(predict(fit, data), `rownames<-`(expected, 1:40))
    expect_identical(unname(predict(fit, data, type = "class")), data$y)
  }
})

test_that("unusable rows, responses and weights are errors that name the cause", {
  data <- data.frame(y = halves, x = 1:40)
  expect_refused(rpart(y ~ x, data[0L, ]), "data", "no rows")
  expect_refused(rpart(y ~ x, data, subset = x > 40), "data", "no rows")
  expect_refused(rpart(y ~ x, transform(data, y = NA)), "data", "missing values")
  expect_refused(rpart(log(y) ~ x, data), "data", "`log\\(y\\)` has infinite")
  faults <- list(missing = NA, missing = NaN, infinite = Inf, negative = -1)
  for (i in seq_along(faults)) {
    w <- replace(rep(1, 40), 7L, faults[[i]])
    expect_refused(rpart(y ~ x, data, weights = w), "data", names(faults)[i])
    expect_refused(rpart(y ~ x, data, weights = w, na.action = na.omit), "data", names(faults)[i])
  }
  expect_refused(rpart(y ~ x, data, weights = 0 * x), "data", "zero in every row")
})

test_that("a factor may have any number of levels", {
  f <- gl(600, 3)
  for (n_classes in 2:3) {
    y <- factor(as.integer(f) %% n_classes)
    expect_identical(unname(predict(rpart(y ~ f), data.frame(f), type = "class")), y)
  }
  y <- as.integer(f) %% 2
  expect_equal(unname(predict(rpart(y ~ f), data.frame(f))), y)
})

test_that("text that differs in nearly every row fits, with a warning", {
  data <- data.frame(y = gl(3, 1, 300), id = paste0("row", c(1, 1:299)))
  expect_warning(fit <- rpart(y ~ id, data), "`id` looks like an identifier")
  expect_identical(fit$frame$var[1L], "id")
})

test_that("a variable that the formula takes away is never looked at", {
  x <- c(1:40, NA)
  for (key in list(paste0("row", 1:41), as.list(1:41), rep(NA, 41), factor(1:41))) {
    data <- frame_of(y = c(halves, 1), key = key, x = x)
    for (action in c(na.rpart, na.omit)) {
      fit <- expect_silent(rpart(y ~ . - key, data, na.action = action))
      expect_halves(fit, data.frame(x = 1:40))
      expect_silent(predict(fit, data.frame(x = 1, key = "unseen")))
    }
  }
})

test_that("formulas lose no predictor and gain none", {
  data <- data.frame(y = halves, x = 1:40, z = rep(1:2, 20))
  for (formula in c(y ~ x + z - 1, y ~ 0 + x + z, y ~ y + x + z)) {
    fit <- rpart(formula, data)
    expect_named(fit$ordered, c("x", "z"))
    expect_halves(fit, data[-1L])
  }
  expect_equal(rpart(y ~ log(x), data)$splits[1L, "index"], (log(20) + log(21)) / 2)
  expect_halves(rpart(y ~ I(x + 1L), data), data)
  expect_refused(rpart(y ~ x * z, data), "argument", "interaction `x:z`")
})

test_that("20,000 columns fit and predict, and the fit grows linearly with them", {
  wide <- function(p) cbind(data.frame(y = halves, x = 1:40), as.data.frame(matrix(1, 40, p)))
  size <- function(fit) length(serialize(fit[names(fit) != "functions"], NULL))
  fit <- rpart(y ~ ., wide(20000))
  expect_halves(fit, wide(20000))
  expect_lt(size(fit), 11 * size(rpart(y ~ ., wide(2000))))
})

test_that("a tree stops at depth 30, and warns once if that stopped a split", {
  data <- data.frame(y = 4^(1:40), x = 1:40)
  warnings <- capture_warnings(fit <- rpart(y ~ x, data, minsplit = 2, cp = -1))
  expect_length(warnings, 1L)
  expect_match(warnings, "depth 30")
  expect_identical(floor(log2(max(as.integer(row.names(fit$frame))))), 30)
  expect_equal(unname(predict(fit, data))[11:40], data$y[11:40])
  expect_silent(rpart(y ~ x, data[1:31, ], minsplit = 2, cp = -1))
})
