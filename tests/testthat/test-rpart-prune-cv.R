count_leaves <- function(fit) sum(fit$frame$var == "<leaf>")

test_that("each rule takes its row of the table", {
  fit <- rpart(mpg ~ ., mtcars, minsplit = 4, cp = 0)
  sizes <- fit$cptable[, "nsplit"] + 1
  fit$cptable[, "xerror"] <- c(1, 0.76, 0.75, 0.6, 0.5, rep(0.5, length(sizes) - 5))
  fit$cptable[, "xstd"] <- replace(sizes * 0, 5, 0.25)
  expect_equal(count_leaves(prune_cv(fit)), sizes[[3]])
  expect_equal(count_leaves(prune_cv(fit, "min")), sizes[[5]])
})

test_that("the original's fits are pruned as it would prune them", {
  withr::local_seed(1)
  fit <- rpart::rpart(Mileage ~ ., car.test.frame, minsplit = 4, cp = 0)
  best <- fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"]
  expect_equal(prune_cv(fit, "min")$frame, rpart::prune.rpart(fit, best)$frame)
})

test_that("a lone root stays one, and a fit without errors is refused", {
  expect_identical(count_leaves(prune_cv(rpart(mpg ~ ., mtcars, cp = 1))), 1L)
  expect_refused(prune_cv(rpart(mpg ~ ., mtcars, xval = 0)), "fit", "not cross-validated")
  expect_refused(prune_cv(rpart(mpg ~ ., mtcars), "best"), "argument", "`rule`")
  expect_refused(prune_cv(lm(mpg ~ wt, mtcars)), "argument", "`fit`")
})

test_that("`leaves` gives the largest pruning that is small enough", {
  fit <- rpart(factor(case) ~ age + parity + spontaneous, infert, minsplit = 4, cp = -1, xval = 0)
  sizes <- fit$cptable[, "nsplit"] + 1
  for (leaves in seq_len(max(sizes) + 1)) {
    expect_equal(count_leaves(prune(fit, leaves = leaves)), max(sizes[sizes <= leaves]))
  }
  expect_identical(prune.rpart(fit, leaves = 5), prune(fit, leaves = 5))
  expect_refused(prune(fit, leaves = 0), "argument", "`leaves`")
  expect_refused(prune(fit, 0.1, leaves = 2), "argument", "not both")
})
