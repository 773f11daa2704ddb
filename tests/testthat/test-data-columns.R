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
