test_that("the steps and the result's shape are the original's", {
  skip_if_not_installed("randomForest")
  withr::local_seed(1)
  x <- matrix(runif(20 * 13), 20)
  for (steps in list(list(), list(step = 0.7), list(step = 0.3), list(scale = "no", step = -5))) {
    arguments <- c(list(x, gl(2, 10), 2, ntree = 3), steps)
    ours <- do.call(rfcv, arguments)
    theirs <- do.call(randomForest::rfcv, arguments)
    expect_equal(ours$n.var, theirs$n.var)
    expect_identical(lapply(ours, names), lapply(theirs, names))
    expect_identical(attributes(ours$predicted[[1]]), attributes(theirs$predicted[[1]]))
  }
})

test_that("the useful predictor is kept, and noise is not mistaken for one", {
  withr::local_seed(1)
  x <- matrix(runif(100 * 16), 100)
  for (recursive in c(FALSE, TRUE)) {
    result <- rfcv(x, x[, 11], 3, recursive = recursive, ntree = 30)
    expect_lt(result$error.cv[["1"]], var(x[, 11]) / 50)
    expect_equal(result$error.cv[["4"]], mean((result$predicted[["4"]] - x[, 11])^2))
  }
  expect_gt(min(rfcv(x, gl(2, 50), ntree = 20)$error.cv), 0.35)
})

test_that("weights follow their rows, and count in the error", {
  withr::local_seed(1)
  weights <- rep(0:1, 16)
  result <- rfcv(mtcars[-1], ifelse(weights > 0, 1, 1e6) + mtcars$am, weights = weights, ntree = 9)
  expect_lt(max(result$error.cv), 1)
})

test_that("text needs no fold to hold every value, and `monotone` follows its predictors", {
  withr::local_seed(1)
  x <- data.frame(wt = mtcars$wt, carb = as.character(mtcars$carb), noise = runif(32))
  expect_silent(rfcv(x, mtcars$mpg, ntree = 5))
  result <- rfcv(x, -mtcars$wt, ntree = 30, monotone = c(wt = -1, noise = 1))
  expect_lt(result$error.cv[["1"]], var(mtcars$wt) / 5)
  expect_type(rfcv(x, mtcars$am > 0, ntree = 2)$predicted[[1]], "double")
})

test_that("folds are balanced by class, or keep groups whole", {
  withr::local_seed(1)
  expect_true(all(table(stratified_folds(iris$Species, NULL, 5), iris$Species) == 10))
  folds <- stratified_folds(iris$Species, groups <- rep(letters[1:10], 15), 5)
  expect_true(all(colSums(table(folds, groups) > 0) == 1) && all(table(folds) == 30))
})

test_that("bad settings are refused", {
  expect_refused(rfcv(iris[-5], iris$Species[-1]), "argument", "trainy")
  expect_refused(rfcv(iris[-5], cbind(1:150, 1)), "argument", "trainy")
  expect_refused(rfcv(iris[-5], iris$Species, step = 1), "argument", "step")
  expect_refused(rfcv(iris[-5], iris$Species, mtry = 2), "argument", "mtry")
  expect_refused(rfcv(iris[-5], iris$Species, ntrees = 2), "argument", "ntrees")
  expect_refused(rfcv(iris[-5], iris$Species, groups = 1:3), "argument", "groups")
})
