bags_of <- function(...) {
  unname(seeded_forest(iris[1:4], iris$Species, ntree = 200, keep.inbag = TRUE, ...)$inbag)
}

test_that("bags have the size that was asked for", {
  expect_setequal(colSums(bags_of()), 150)
  expect_equal(mean(bags_of() == 0), (1 - 1 / 150)^150, tolerance = 0.02)
  expect_setequal(colSums(bags_of(sampsize = 400)), 400)
  without <- bags_of(replace = FALSE)
  expect_setequal(colSums(without), 95)
  expect_setequal(without, 0:1)
  by_class <- bags_of(sampsize = c(virginica = 70, setosa = 0, versicolor = 5))
  expect_true(all(rowsum(by_class, iris$Species) == c(0, 5, 70)))
})

test_that("weights are chances of being drawn", {
  weights <- rep(c(0, 1, 3), 50)
  shares <- function(bags) c(prop.table(rowsum(rowSums(bags), weights)))
  expect_equal(shares(bags_of(weights = weights)), c(0, 0.25, 0.75), tolerance = 0.03)
  few <- bags_of(weights = weights, replace = FALSE, sampsize = 5)
  expect_equal(shares(few), c(0, 0.25, 0.75), tolerance = 0.1)
  expect_identical(shares(few)[1], 0)
})

test_that("mtry has the original's defaults, at least the square root, and is kept in range", {
  expect_equal(randomForest(mpg ~ ., mtcars, ntree = 1)$mtry, 3)
  expect_equal(randomForest(Species ~ ., iris, ntree = 1)$mtry, 2)
  expect_equal(randomForest(mag ~ ., quakes, ntree = 1)$mtry, 2)
  expect_equal(randomForest(mpg ~ ., mtcars, ntree = 1, mtry = sqrt(14))$mtry, 4)
  expect_warning(fit <- randomForest(mpg ~ ., mtcars, ntree = 1, mtry = 50), "from 1 to 10")
  expect_equal(fit$mtry, 10)
})

test_that("a bad setting is an error that names it", {
  bad <- list(
    ntree = list(0, NA, 1.5, 1e9, NULL), mtry = list(-1, "a", NULL, 1:2), replace = list(NA),
    nodesize = list(-1, NA), maxnodes = list(0), importance = list("yes"), nPerm = list(0),
    sampsize = list(0, NA, c(1, 2), 1e12, c(a = 1, setosa = 2, b = 3)), do.trace = list(-1, NA),
    classwt = list(1, c(1, 0, 1)), cutoff = list(c(1, NA, 1), "a"), corr.bias = list(TRUE),
    cluster = list(2), proximity = list(NULL)
  )
  for (name in names(bad)) {
    for (value in bad[[name]]) {
      arguments <- c(list(Species ~ ., quote(iris)), setNames(list(value), name))
      expect_error(do.call(randomForest, arguments), name, class = "ironbark_error")
    }
  }
  expect_error(bags_of(replace = FALSE, sampsize = c(51, 1, 1)), "51 rows of `setosa`")
  expect_error(bags_of(strata = 1:3, sampsize = 1:3), "`strata`")
  expect_error(randomForest(mpg ~ ., mtcars, sampsize = 1:2), "needs `strata`")
  expect_error(randomForest(mpg ~ ., mtcars, classwt = 1:2), "classification only")
})

test_that("a misspelt setting is an error that suggests the name", {
  expect_error(randomForest(mpg ~ ., mtcars, ntrees = 5), "Did you mean `ntree`")
  expect_error(randomForest(mtcars[-1], mtcars$mpg, ntrees = 5), "Did you mean `ntree`")
  expect_error(randomForest(mpg ~ ., mtcars, 5), "must have a name")
  expect_error(randomForest(mpg ~ ., mtcars, ntree = 5, ntr = 6), "more than once")
})
