test_that("labels are wrapped and shortened, but not inside numbers", {
  expect_identical(wrap_label("short", 10, 2), "short")
  expect_identical(wrap_label("some_long_name < 1.25", 12, 3), "some_long_\nname < 1.25")
  expect_identical(wrap_label(strrep("x", 12), 5, 3), "xxxxx\nxxxxx\nxx")
  expect_identical(shorten(c("abcdefghijk", "abcdefghijk"), 9), c("abcdef...", "abcdef..."))
  expect_identical(shorten(c("abcdefghij1", "abcdefghij2"), 9), c("abc...ij1", "abc...ij2"))
  expect_identical(shorten(c("abcdefg1hijk", "abcdefg2hijk"), 9), c("abcdefg1hijk", "abcdefg2hijk"))
})

test_that("different numbers never read the same", {
  expect_identical(format_apart(c(pi, 20240131, NA), 3), c("3.14", "20240131", "NA"))
  expect_identical(format_apart(c(1.00001, 1.00002), 3), c("1.00001", "1.00002"))
})

test_that("every class has a colour of its own", {
  for (n in c(1, 8, 9, 24, 100)) expect_length(unique(class_colours(n)), n)
})

test_that("years have no mark between thousands, and larger numbers do", {
  expect_identical(axis_numbers(c(1990, 2000, NA))[1:2], c("1990", "2000"))
  expect_identical(axis_numbers(c(5000, 10000)), c("5,000", "10,000"))
})
