test_that("labels decide the codes, whatever holds them", {
  for (x in list(c("6", NA, "4"), c(6, NaN, 4), factor(c(6, NA, 4), c(9, 6, 4)))) {
    expect_identical(level_codes(x, c("4", "6")), c(2L, NA, 1L))
  }
  expect_identical(level_codes(c(1e5, 3), c("3", "100000")), 2:1)
  expect_identical(level_codes(c(100000L, 3L), c("3", "1e+05")), 2:1)
})

test_that("a level for missing values takes them", {
  for (x in list(c(NA, "a"), factor(c(NA, "a")), addNA(factor(c(NA, "a"))))) {
    expect_identical(level_codes(x, c("a", NA)), 2:1)
  }
})

test_that("only labels that rows have are reported as unseen", {
  x <- addNA(factor(c("a", "new", NA), c("a", "new", "unused")))
  expect_identical(unseen_labels(x, level_codes(x, "a")), "new")
})

test_that("time differences are converted, and other mismatches refused", {
  hours <- as.difftime(2, units = "hours")
  expect_identical(conform_numbers(hours, "t", "duration", "mins", NULL), 120)
  expect_identical(conform_numbers(NA_character_, "t", "date", NA, NULL), NA)
  expect_refused(conform_numbers(Sys.time(), "t", "date", NA, NULL), "data", "dates .* date-times")
  expect_refused(
    conform_numbers(1, "t", "duration", "mins", NULL), "data", "differences .* numbers"
  )
  expect_refused(conform_numbers(factor(1), "t", "number", NA, NULL), "data", "holds text")
})
