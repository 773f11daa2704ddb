test_that("na.tree.replace() makes a level of missing values, and refuses missing numbers", {
  d <- data.frame(y = c(1, NA, 3), f = c("u", "v", NA), x = c(1, 2, NA))
  frame <- model.frame(y ~ f, d, na.action = na.pass)
  expect_warning(replaced <- na.tree.replace(frame), "without a response")
  expect_equal(replaced$f, factor(c("u", "NA"), c("u", "NA")))
  expect_refused(na.tree.replace(d[-1]), "data", "`x`")
})
