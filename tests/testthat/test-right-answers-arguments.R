test_that("a bad setting is an error that names it", {
  settings <- c(
    "minsplit", "minbucket", "cp", "maxcompete", "maxsurrogate", "usesurrogate", "xval",
    "surrogatestyle", "maxdepth"
  )
  for (name in settings) {
    for (value in c(list(NA, NA_real_, "3", NULL, c(1, 2)), if (name != "cp") -1)) {
      setting <- stats::setNames(list(value), name)
      expect_refused(do.call(rpart, c(list(mpg ~ wt, mtcars), setting)), "argument", name)
      expect_refused(rpart(mpg ~ wt, mtcars, control = setting), "argument", name)
    }
  }
  expect_refused(rpart(mpg ~ wt, mtcars, x = NA), "argument", "`x`")
  expect_refused(rpart(mpg ~ wt, mtcars, cost = -1), "argument", "`cost`")
  expect_refused(rpart(mpg ~ wt, mtcars, method = 3), "argument", "`method`")
  expect_refused(prune(rpart(mpg ~ wt, mtcars), cp = NA), "argument", "`cp`")
})

test_that("a negative cp is valid", {
  expected <- rpart::rpart(mpg ~ wt, mtcars, cp = -1, minsplit = 10, xval = 0)
  expect_identical(rpart(mpg ~ wt, mtcars, cp = -1, minsplit = 10)$where, expected$where)
})

test_that("a misspelt setting is an error that suggests the name", {
  expect_refused(rpart(mpg ~ wt, mtcars, minspilt = 5), "argument", "mean `minsplit`")
  expect_refused(rpart.control(max_depth = 5), "argument", "mean `maxdepth`")
  expect_refused(rpart(mpg ~ wt, mtcars, control = list(xvals = 5)), "argument", "mean `xval`")
})

test_that("loose settings apply beside control, and win", {
  fit <- rpart(mpg ~ ., mtcars, cp = 0.5, control = rpart.control(minsplit = 10, cp = 0))
  expect_equal(fit$control, rpart::rpart.control(minsplit = 10, cp = 0.5))
  expect_identical(nrow(fit$frame), 3L)
})

test_that("minbucket = 0 acts as 1, and control shows what was given", {
  data <- data.frame(y = c(1, 10, 100, 1000), x = 1:4)
  for (setting in list(list(minbucket = 0), list(minsplit = 1))) {
    fit <- rpart(y ~ x, data, cp = 0, control = setting)
    expect_equal(unname(predict(fit)), data$y)
    expect_equal(fit$control$minbucket, 0)
  }
})

test_that("each distinct xval label is a fold", {
  folds <- rep(1:4, 8)
  expected <- rpart::rpart(mpg ~ wt + hp, mtcars, minsplit = 10, xval = folds)$cptable
  for (labels in list(folds - 1, folds + 2020, letters[folds], factor(folds, 9:1), folds / 10)) {
    expect_equal(rpart(mpg ~ wt + hp, mtcars, minsplit = 10, xval = labels)$cptable, expected)
  }
})

test_that("priors are summed with a tolerance and matched by name", {
  root_shares <- function(prior) {
    unname(predict(rpart(Species ~ ., iris, parms = list(prior = prior), cp = 2), iris[1L, ])[1L, ])
  }
  expect_equal(root_shares(c(0.29, 0.01, 0.7)), c(0.29, 0.01, 0.7))
  expect_equal(root_shares(c(virginica = 0.5, setosa = 0.2, versicolor = 0.3)), c(0.2, 0.3, 0.5))
  expect_refused(root_shares(c(0.3, 0.3, 0.3)), "argument", "prior")
  expect_refused(root_shares(c(setosa = 0.2, b = 0.3, c = 0.5)), "argument", "prior")
})

test_that("an unknown rule lists the rules, and a fit's parms give its own", {
  expect_refused(
    rpart(Species ~ ., iris, parms = list(split = "entropy")), "argument", "gini.*information"
  )
  parms <- rpart(Species ~ ., iris, parms = list(split = "information"))$parms
  gain <- 150 * log(3) - 100 * log(2)
  expect_equal(rpart(Species ~ ., iris, parms = parms)$splits[1L, "improve"], gain)
})

test_that("a misspelt argument is named, even if its value is a column of the data", {
  for (fitter in c(rpart, tree, randomForest, tune_cp)) {
    expect_refused(fitter(mpg ~ ., mtcars, wieghts = wt), "argument", "Did you mean `weights`")
    expect_refused(fitter(mpg ~ ., mtcars, subst = am > 0), "argument", "Did you mean `subset`")
  }
  expect_refused(randomForest(mtcars[-1], mtcars$mpg, wieghts = 1), "argument", "mean `weights`")
  expect_refused(prune(rpart(mpg ~ ., mtcars), leavs = 2), "argument", "Did you mean `leaves`")
})

test_that("a setting that is given twice, once by a shorter name, is refused", {
  expect_refused(tree(mpg ~ ., mtcars, mindev = 0, mind = 1), "argument", "`mindev` is given more")
  expect_refused(randomForest(mpg ~ ., mtcars, ntree = 1, nt = 2), "argument", "`ntree` is given")
  parms <- list(split = "gini", s = "information")
  expect_refused(rpart(Species ~ ., iris, parms = parms), "argument", "`split` is given more")
})
