skip_if_not_installed("ggplot2")

bar_lengths <- function(...) drawn(ggplot2::autoplot(...), "GeomCol")[[1]]$x

test_that("importance shows the top predictors in order", {
  fit <- rpart(mpg ~ ., mtcars)
  expect_equal(bar_lengths(fit, "importance", top = 3), unname(fit$variable.importance[1:3]))
})

test_that("the importance of a tree() fit adds up to its fall in deviance", {
  for (fit in list(tree(mpg ~ ., mtcars), tree(Species ~ ., iris))) {
    expect_equal(sum(bar_lengths(fit, "importance")), fit$frame$dev[1] - deviance(fit))
  }
})

test_that("the minimum and the one-standard-error choice are marked", {
  table <- cbind(
    nsplit = c(0, 1, 3, 6, 9), `rel error` = 5:1 / 5, xerror = c(1, 0.7, 0.58, 0.5, 0.5), xstd = 0.1
  )
  marks <- drawn(plot_cp_error(table), "GeomPoint")[[2]]
  expect_equal(marks$x, c(7, 4))
  expect_equal(marks$y, c(0.5, 0.58))
})

test_that("a tree() fit shows the deviance of cv.tree()", {
  fit <- tree(Species ~ ., iris)
  curve <- withr::with_seed(1, drawn(ggplot2::autoplot(fit, "error"), "GeomLine")[[1]])
  expect_equal(curve$y, rev(withr::with_seed(1, cv.tree(fit))$dev))
})

test_that("forests show their importance and their errors", {
  withr::local_seed(1)
  classes <- randomForest(Species ~ ., iris, ntree = 50, importance = TRUE)
  x <- mtcars[-1]
  numbers <- randomForest(x, mtcars$mpg, xtest = x, ytest = mtcars$mpg, ntree = 50)
  expect_setequal(bar_lengths(classes), classes$importance[, "MeanDecreaseAccuracy"])
  expect_setequal(bar_lengths(numbers), numbers$importance[, "IncNodePurity"])
  errors <- function(fit) drawn(ggplot2::autoplot(fit, "error"), "GeomLine")[[1]]$y
  expect_equal(errors(classes), unname(classes$err.rate[, "OOB"]))
  expect_equal(errors(numbers), c(numbers$test$mse, numbers$mse))
  expect_draws(ggplot2::autoplot(numbers, "error"))
  expect_error(ggplot2::autoplot(classes, "tree"), class = "ironbark_error_argument")
})
