test_that("weights that the engine cannot square are refused", {
  expect_identical(check_weights(c(0, 1e-100, 1e100), NULL), c(0, 1e-100, 1e100))
  expect_refused(check_weights(c(1, 1e101), NULL), "limit", "1e100")
  expect_refused(check_weights(c(0, 1, 1e-101), NULL), "limit", "1e-100")
  expect_refused(check_weights(c("1", "2"), NULL), "argument", "`weights`")
})
