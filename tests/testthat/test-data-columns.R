test_that("integer64 is read from its bits", {
  values <- c(0, 1, -1, 2^31, -2^31, 2^32 + 5, -2^40 - 3, 2^53)
  expect_identical(integer64_to_double(as_integer64_bits(values)), values)
  expect_identical(integer64_to_double(as_integer64_bits(-2^63)), NA_real_)
  skip_if_not_installed("bit64")
  expect_identical(integer64_to_double(bit64::as.integer64(c(values, NA))), c(values, NA))
})

test_that("text gets the levels of factor(), in any collation", {
  text <- c("b", "A", NA, "", "a", "\u00e9", "B", "10", "9", "b", "_z")
  expect_identical(text_to_factor(text), factor(text))
  suppressWarnings(withr::local_collate("en_US.UTF-8"))
  expect_identical(text_to_factor(text), factor(text))
})

test_that("matrices and tables are read as columns", {
  expect_identical(c(as_column_list(cbind(a = 1:2, b = 3:4), "x", NULL)), list(a = 1:2, b = 3:4))
  expect_identical(as_column_list(list2env(list(a = 1)), "x", NULL), list(a = 1))
  expect_named(as_column_list(Titanic, "x", NULL), c("Class", "Sex", "Age", "Survived", "Freq"))
  expect_refused(as_column_list(1:3, "x", NULL), "argument", "`x` must be a data frame")
})

test_that("columns that stand for no value are refused by name", {
  for (bad in list(list(1), 1i, as.raw(1), data.frame(a = 1), array(1, c(1, 1, 1)), sum)) {
    expect_refused(read_column(bad, "odd", NULL), "data", "`odd` is of type")
  }
})

test_that("declared missing codes are missing wherever the column is used", {
  score <- replace(rep(c(2, 4), each = 50), c(1:5, 96:100), rep(c(99, -8), each = 5))
  # As haven stores it, which must be enough where haven is not loaded.
  coded <- structure(score,
    na_values = 99, na_range = c(-9, -1), class = c("haven_labelled_spss", "haven_labelled")
  )
  plain <- data.frame(age = 1:100, score = replace(score, score %in% c(99, -8), NA))
  spss <- replace_columns(plain, 2L, list(coded))
  for (fitter in fitters) {
    for (formula in c(score ~ age, age ~ score, age ~ as.numeric(unclass(score)))) {
      expect_equal(predict(fitter(formula, spss), spss), predict(fitter(formula, plain), plain))
    }
  }
  expect_refused(rpart(age ~ I(-age), spss, weights = score), "data", "missing values")
})

test_that("a class is asked for its values, and one that cannot give them is refused by name", {
  registerS3method("as.double", "in_cents", function(x, ...) unclass(x) / 100)
  registerS3method("is.na", "in_cents", function(x) unclass(x) < 0)
  cents <- structure(c(150, -1, 300), class = "in_cents")
  expect_identical(read_column(cents, "price", NULL), c(1.5, NA, 3))
  registerS3method("as.double", "sealed", function(x, ...) stop("no numbers here"))
  expect_refused(read_column(structure(1, class = "sealed"), "box", NULL), "data", "`box`.*no num")
})

test_that("other units are converted, also inside a transformation, and wrong ones refused", {
  skip_if_not_installed("units")
  road <- function(x, unit) data.frame(far = units::set_units(x, unit, mode = "standard"))
  d <- cbind(road(1:100 * 100, "m"), y = rep(c(0, 10), each = 50))
  for (fitter in fitters) {
    for (formula in c(y ~ far, y ~ as.numeric(far), y ~ log(far))) {
      fit <- fitter(formula, d)
      expect_equal(unname(predict(fit, road(c(1, 9), "km"))), c(0, 10))
      expect_refused(predict(fit, road(1, "kg")), "data", "`far` was in m")
      expect_refused(predict(fit, data.frame(far = 1)), "data", "`far` held numbers with units")
    }
  }
})

test_that("a test response is put in the training units", {
  x <- data.frame(x = 1:40)
  y <- as.difftime(halves, units = "hours")
  minutes <- as.difftime(60 * halves, units = "mins")
  expect_lt(max(randomForest(x, y, xtest = x, ytest = minutes, ntree = 9)$test$mse), 10)
  expect_equal(prune.tree(tree(y ~ x, x), newdata = cbind(x, y = minutes))$dev[1L], 0)
})

test_that("periods and durations are lengths of time", {
  skip_if_not_installed("lubridate")
  d <- data.frame(clock = lubridate::hm(paste0(rep(0:23, 5), ":30")), y = rep(c(0, 10), each = 12))
  later <- list(lubridate::dhours(c(3, 20)), as.difftime(c(3, 20), units = "hours"))
  for (fitter in fitters) {
    fit <- fitter(y ~ clock, d)
    for (clock in later) expect_equal(unname(predict(fit, data.frame(clock))), c(0, 10))
    expect_equal(unname(predict(fitter(y ~ lubridate::hour(clock), d), d[c(4, 21), ])), c(0, 10))
  }
})

test_that("tables and sparse matrices are matrices", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  counts <- table(rep(1:40, 5), sample(c("pay", "late", "thanks"), 200, TRUE))
  plain <- unclass(counts)
  sparse <- Matrix::Matrix(plain, sparse = TRUE)
  y <- plain[, "pay"]
  forest <- function(x) predict(withr::with_seed(1, randomForest(x, y, ntree = 3)), x)
  expect_equal(forest(counts), forest(plain))
  expect_equal(forest(sparse), forest(plain))
  for (fitter in fitters) {
    expect_equal(predict(fitter(pay ~ ., sparse), sparse), predict(fitter(pay ~ ., plain), plain))
  }
  expect_identical(rpart(y ~ sparse)$frame$n, rpart(y ~ plain)$frame$n)
  huge <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(1e6, 1e6))
  expect_refused(randomForest(huge, 1), "limit", "memory")
})
