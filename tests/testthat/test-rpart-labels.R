test_that("a cut on a date or a time is shown as one", {
  d <- data.frame(
    day = as.Date("2024-02-10") + 0:39, y = halves,
    `at <` = as.POSIXct("2024-02-10 08:00", "Asia/Tokyo") + 60 * 0:39, check.names = FALSE
  )
  fit <- rpart(y ~ day, d)
  expect_output(print(fit), "2) day< 2024-03-01 20.*3) day>=2024-03-01 20")
  expect_identical(unname(labels(fit, collapse = FALSE)[1L, ]), c("< 2024-03-01", ">=2024-03-01"))
  expect_identical(labels(rpart(-y ~ `at <`, d))[2L], "at <>=2024-02-10 08:19:30 JST")
  expect_output(print(tree(y ~ day, d)), "2) day < 2024-03-01 20.*3) day >= 2024-03-01 20")
})

test_that("other labels are the original's", {
  formula <- Mileage ~ Price + Country + Type
  ours <- rpart(formula, cu.summary)
  theirs <- rpart::rpart(formula, cu.summary)
  expect_identical(labels(ours, pretty = 0), labels(theirs, pretty = 0))
  expect_identical(labels(ours, 2, collapse = FALSE), labels(theirs, 2, collapse = FALSE))
  expect_identical(labels(prune(ours, cp = 1)), "root")
})
