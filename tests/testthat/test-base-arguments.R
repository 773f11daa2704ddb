test_that("numbers and counts are checked against their bounds", {
  expect_identical(check_number(-0.5, "cp", call = NULL), -0.5)
  expect_identical(check_count(3L, "n", min = 3, max = 3, call = NULL), 3L)
  for (bad in list(NA, NaN, NULL, "1", 1:2, -1, 11, list(1), factor(1), TRUE)) {
    expect_refused(check_number(bad, "n", 0, 10, NULL), "argument", "`n` must be a number from 0")
    expect_refused(check_count(bad, "n", 0, 10, NULL), "argument", "`n` must be a whole number")
  }
  expect_refused(check_count(1.5, "n", call = NULL), "argument", "not 1.5")
  expect_refused(check_count(Inf, "n", call = NULL), "argument", "not Inf")
})

test_that("flags may be written as 1 and 0", {
  expect_true(check_flag(1, "x", NULL))
  expect_false(check_flag(c(a = FALSE), "x", NULL))
  for (bad in list(NA, 2, "TRUE", NULL, c(TRUE, TRUE))) {
    expect_refused(check_flag(bad, "x", NULL), "argument", "`x` must be TRUE or FALSE")
  }
})

test_that("choices are matched by their start", {
  choices <- c("gini", "information", "index")
  expect_identical(check_choice("inf", "split", choices, NULL), "information")
  expect_identical(check_choice(choices, "split", choices, NULL), "gini")
  for (bad in list("in", "", NA_character_, 1, NULL)) {
    expect_refused(check_choice(bad, "split", choices, NULL), "argument", "\"gini\", \"inf")
  }
})

test_that("an unknown name gets a suggestion only if one is near", {
  known <- c("ntree", "mtry", "minsplit")
  expect_null(check_known(NULL, known, NULL))
  expect_refused(check_known("ntrees", known, NULL), "argument", "Did you mean `ntree`")
  expect_refused(check_known("MinSplit", known, NULL), "argument", "Did you mean `minsplit`")
  expect_refused(check_known("colour", known, NULL), "argument", "known argument.$")
  expect_refused(check_known(c("mtry", ""), known, NULL), "argument", "must have a name")
})
