test_that("large training sets are made on demand, and read as a list of them", {
  data <- data.frame(y = seq_len(3e5) / 2, x = seq_len(3e5) / 4)
  folds <- k_fold(data, y ~ x, 3)
  sets <- folds$f$train
  plain <- lapply(folds$f$index, function(rows) data[-rows, ])
  expect_lt(object.size(sets), 1.3 * object.size(data))
  expect_identical(list(sets$f2, sets[[3]], sets$f4), list(plain$f2, plain[[3]], NULL))
  expect_identical(sets[-1], plain[-1])
  expect_identical(lapply(sets, dim), lapply(plain, dim))
  expect_identical(Map(dim, sets), Map(dim, plain))
  expect_identical(c(sets, list(1)), c(plain, list(1)))
  expect_output(print(sets), "200000 200000 200000")
  sets$f1 <- plain$f1 <- cars
  expect_identical(sets, plain)
})
