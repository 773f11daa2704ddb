prunable_pairs <- function() {
  list(
    fit_with_both(Price ~ Reliability + Type, na.omit(cu.summary), xval = 0, minsplit = 10),
    fit_with_both(Mileage ~ Price + Country + Type, cu.summary, xval = 0),
    fit_with_both(Kyphosis ~ ., kyphosis),
    fit_with_both(breaks ~ ., warpbreaks, method = "poisson")
  )
}

test_that("pruning gives the original's fit, from either package's tree", {
  for (both in prunable_pairs()) {
    for (cp in c(-1, both$theirs$cptable[, "CP"] * 1.001, Inf)) {
      expected <- rpart::prune.rpart(both$theirs, cp)
      pruned <- prune(both$ours, cp)
      expect_equal_fits(pruned, expected)
      expect_s3_class(pruned, "ironbark_rpart")
      expect_identical(prune.rpart(both$ours, cp), pruned)
      expect_equal(prune.rpart(both$theirs, cp), expected)
    }
  }
})

test_that("each row of the table prunes to its own tree", {
  fit <- rpart(mpg ~ ., mtcars, minsplit = 2, cp = 0, xval = 0)
  for (row in seq_len(nrow(fit$cptable))) {
    pruned <- prune(fit, fit$cptable[row, "CP"])
    expect_equal(sum(pruned$frame$var != "<leaf>"), fit$cptable[row, "nsplit"])
    expect_equal(sum(residuals(pruned)^2) / fit$frame$dev[1], fit$cptable[row, "rel error"])
    expect_equal(predict(pruned, mtcars), predict(pruned), ignore_attr = TRUE)
  }
})

test_that("snipping gives the original's fit", {
  for (both in prunable_pairs()) {
    for (toss in list(1, 2, 2:3, as.integer(row.names(both$theirs$frame))[-(1:2)])) {
      expected <- rpart::snip.rpart(both$theirs, toss)
      snipped <- snip.rpart(both$ours, toss)
      expect_equal(snipped$frame, expected$frame)
      expect_equal(unname(snipped$where), unname(expected$where))
      same <- setdiff(names(expected), c("where", "terms", "functions"))
      expect_equal(unclass(snipped)[same], unclass(expected)[same])
    }
  }
})

test_that("nodes can be snipped by clicking on the plot", {
  skip_if_not_installed("testthat", "3.1.7")
  fit <- rpart(Kyphosis ~ ., kyphosis)
  withr::local_pdf(NULL)
  plot(fit)
  clicks <- list(4L, 4L, integer())
  click <- function(...) {
    on.exit(clicks <<- clicks[-1])
    clicks[[1]]
  }
  local_mocked_bindings(identify = click, .package = "rpart")
  capture.output(snipped <- snip.rpart(fit))
  expect_identical(row.names(snipped$frame), c("1", "2", "4", "5", "3"))
})

test_that("bad arguments are named", {
  fit <- rpart(mpg ~ wt, mtcars)
  for (cp in list(NULL, NA, "0.1", 1:2)) expect_error(prune(fit, cp), "`cp`")
  expect_error(prune(fit), "`cp`")
  expect_error(prune.rpart(list(), 0.1), "`tree`")
  expect_error(snip.rpart(fit, list(1)), "`toss`")
  expect_warning(expect_identical(snip.rpart(fit, 99), fit), "no node 99")
})
