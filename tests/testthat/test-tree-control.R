test_that("settings equal the original's", {
  settings <- list(
    list(), list(mincut = 7.5), list(mincut = 0), list(minsize = 3), list(minsize = 1),
    list(mincut = 2, minsize = 4, mindev = 0.001)
  )
  for (given in lapply(settings, c, nobs = 68)) {
    expect_equal(do.call(tree.control, given), by_original_tree(do.call(tree.control, given)))
  }
})

test_that("a loose setting applies beside `control`, and wins", {
  control <- tree.control(150, minsize = 60, mindev = 0.5)
  expect_equal(
    tree(Species ~ ., iris, control = control, mind = 0)$frame,
    tree(Species ~ ., iris, minsize = 60, mindev = 0)$frame
  )
})

test_that("bad settings are named", {
  expect_refused(tree.control(10, mincut = 6, minsize = 10), "argument", "half of `minsize`")
  expect_refused(tree.control(), "argument", "nobs")
  for (bad in list(NA, -1, "5", NULL, 1:2)) {
    expect_refused(tree.control(10, minsize = bad), "argument", "`minsize`")
    expect_refused(tree(Species ~ ., iris, mindev = bad), "argument", "`mindev`")
  }
  expect_refused(tree(Species ~ ., iris, minsise = 4), "argument", "Did you mean `minsize`")
  expect_refused(tree(Species ~ ., iris, control = 4), "argument", "`control`")
})
