test_that("combined forests have the figures of all their trees", {
  d <- forest_data(60)
  test <- forest_data(15, seed = 2)
  for (type in c("number", "class")) {
    fits <- lapply(1:3, function(seed) {
      withr::local_seed(seed)
      randomForest(d$x, d[[type]], test$x, test[[type]],
        ntree = 4, localImp = TRUE, proximity = TRUE, keep.inbag = TRUE, keep.forest = TRUE
      )
    })
    combined <- do.call(combine, fits)
    # Growing by nothing judges all the trees again, from the data.
    expected <- grow(combined, 0)
    unknown <- c(5:7, 9:11)
    blank <- function(figures) {
      if (type == "class") figures$err.rate[unknown, ] <- NA
      if (type == "number") figures$mse[unknown] <- figures$rsq[unknown] <- NA
      figures
    }
    expected$test <- blank(expected$test)
    expect_equal(forest_results(combined), forest_results(blank(expected)))
    expect_identical(treesize(combined), unlist(lapply(fits, treesize)))
  }
})

test_that("a combination keeps what all its forests have", {
  full <- seeded_forest(Species ~ ., iris, ntree = 3, importance = TRUE, proximity = TRUE)
  bare <- seeded_forest(iris[1:4], iris$Species, ntree = 9, mtry = 1, seed = 2)
  combined <- combine(full, bare)
  expect_equal(combined$importance, 0.25 * importance(full, 2) + 0.75 * importance(bare))
  expect_null(combined$proximity)
  expect_null(combined$importanceSD)
  expect_error(grow(combined, 1), "different data or settings")

  unsupervised <- lapply(1:2, function(seed) seeded_forest(iris[1:4], ntree = 5, seed = seed))
  expect_equal(max(do.call(combine, unsupervised)$proximity), 1)
})

test_that("forests of different rows predict together", {
  low <- seeded_forest(mpg ~ ., mtcars[mtcars$mpg < 20, ], ntree = 10)
  high <- seeded_forest(mpg ~ ., mtcars[mtcars$mpg >= 20, ], ntree = 10)
  combined <- combine(low, high)
  expect_equal(predict(combined, mtcars), (predict(low, mtcars) + predict(high, mtcars)) / 2)
  highest <- function(fit) predict(fit, mtcars, type = "quantile", probs = 1)
  expect_identical(highest(combined), highest(high))
  expect_null(combined$mse)
  expect_identical(combine(combined, low)$ntree, 30)
  expect_error(predict(combined), "no out-of-bag")
})

test_that("rows are the same if their values are, or their names and responses", {
  fit <- function(data, ...) randomForest(mpg ~ ., data, ntree = 10, ...)
  has_errors <- function(...) !is.null(combine(fit(mtcars), ...)$mse)
  renamed <- `rownames<-`(mtcars, NULL)
  expect_true(has_errors(fit(renamed)))
  expect_true(has_errors(fit(transform(mtcars, wt = -wt))))
  expect_false(has_errors(fit(transform(renamed, wt = -wt))))
  expect_false(has_errors(combine(fit(mtcars), fit(mtcars[-1, ]))))
})

test_that("forests of different things are refused", {
  fit <- function(formula, data = iris, ...) randomForest(formula, data, ntree = 1, ...)
  expect_error(combine(fit(Species ~ .), fit(Sepal.Width ~ .)), "type")
  expect_error(combine(fit(Species ~ .), fit(Species ~ Sepal.Width)), "predictors")
  two_species <- droplevels(iris[1:100, ])
  expect_error(combine(fit(Species ~ .), fit(Species ~ ., two_species)), "classes")
  expect_error(combine(fit(Sepal.Width ~ .), fit(Sepal.Width ~ ., two_species)), "levels")
  expect_error(combine(fit(Sepal.Width ~ .), fit(Sepal.Width ~ ., corr.bias = TRUE)), "corr.bias")
  expect_error(combine(fit(Species ~ .), 1), "randomForest")
})

test_that("forests without predictors combine", {
  fit <- randomForest(mpg ~ 1, mtcars, ntree = 2, localImp = TRUE)
  expect_identical(dim(importance(combine(fit, fit))), c(0L, 2L))
})
