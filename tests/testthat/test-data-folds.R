test_that("each distinct label is a fold", {
  for (labels in list(c(7, 0, 7, 3), c("c", "a", "c", "b"), factor(c("z", "x", "z", "y")))) {
    expect_identical(as_folds(labels, 4L, "xval", NULL), c(3L, 1L, 3L, 2L))
  }
  expect_refused(as_folds(1:3, 4L, "xval", NULL), "argument", "each of the 4 rows")
  expect_refused(as_folds(c(1, NA, 2), 3L, "xval", NULL), "argument", "missing")
  expect_refused(as_folds(c(1, 1), 2L, "xval", NULL), "argument", "two folds")
})
