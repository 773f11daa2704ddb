test_that("a damaged fit is refused by all that read it", {
  fit <- rpart(Species ~ ., iris)
  fit$frame <- fit$frame[-2, ]
  expect_error(tree_rules(fit), class = "ironbark_error_fit")
  expect_error(tree_rules(rpart::rpart(Species ~ ., iris)), class = "ironbark_error_argument")
})

test_that("predictors are told apart by kind", {
  withr::local_seed(1)
  predictors <- read_tree(rpart(y ~ ., awkward_data(50)), NULL)$predictors
  expect_identical(
    predictors$kind, c("number", "factor", "factor", "logical", "date", "time", "number")
  )
  expect_identical(which(predictors$ordered), 3L)
})

test_that("competitors, and surrogates that are not in use, are left out", {
  columns <- function(...) {
    read_tree(rpart(Species ~ ., iris, maxdepth = 1, ...), NULL)$splits$column
  }
  expect_identical(columns(), c(3L, 4L, 1L, 2L))
  expect_identical(columns(usesurrogate = 0), 3L)
})
