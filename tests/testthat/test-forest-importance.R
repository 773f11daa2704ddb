test_that("shuffling the only predictor of a perfect tree does the expected harm", {
  x <- data.frame(x = rep(0:1, c(300, 100)), idle = 0)
  fit <- seeded_forest(x, factor(x$x), ntree = 200, mtry = 2, localImp = TRUE)
  # A row is then misjudged as often as it gets the other class's value.
  expect_equal(unname(fit$importance["x", 1:3]), c(0.25, 0.75, 0.375), tolerance = 0.03)
  expect_equal(c(tapply(fit$localImportance["x", ], x$x, mean)), c(`0` = 0.25, `1` = 0.75),
    tolerance = 0.03
  )
  expect_setequal(importance(fit)["idle", ], 0)

  fit <- seeded_forest(x, 2 * x$x, ntree = 200, mtry = 2, importance = TRUE)
  repeated <- seeded_forest(x, 2 * x$x, ntree = 200, mtry = 2, importance = TRUE, nPerm = 9)
  expect_equal(repeated$importance[["x", "%IncMSE"]], 4 * 0.375, tolerance = 0.03)
  expect_lt(repeated$importanceSD[["x"]], fit$importanceSD[["x"]])
})

test_that("asking for importance changes no tree", {
  with <- seeded_forest(mpg ~ ., mtcars, ntree = 5, localImp = TRUE)
  expect_identical(with$ensemble$trees, seeded_forest(mpg ~ ., mtcars, ntree = 5)$ensemble$trees)
})

test_that("importance() picks and scales as the original does", {
  skip_if_not_installed("randomForest")
  fit <- seeded_forest(Species ~ ., iris, ntree = 20, importance = TRUE)
  choices <- list(
    list(), list(type = 1), list(type = 2), list(scale = FALSE), list(type = 1, class = "setosa")
  )
  for (choice in choices) {
    arguments <- c(list(fit), choice)
    expect_equal(do.call(importance, arguments), do.call(randomForest::importance, arguments))
  }
})

test_that("a measure that is not there is an error", {
  fit <- randomForest(mpg ~ ., mtcars, ntree = 2)
  expect_identical(colnames(importance(fit)), "IncNodePurity")
  expect_error(importance(fit, type = 1), "importance = TRUE")
  expect_error(importance(fit, type = 3), "`type`")
  expect_error(importance(fit, scaled = TRUE), "Did you mean `scale`")
  expect_error(importance(lm(mpg ~ wt, mtcars)), "a forest")
})

test_that("varImpPlot() gives both panels one size, whatever the size of their labels", {
  withr::local_pdf(NULL)
  fit <- seeded_forest(setNames(iris[2:4], strrep(2:4, 20)), iris[[1]], ntree = 5, localImp = TRUE)
  sizes <- NULL
  local_mocked_bindings(box = function() sizes <<- rbind(sizes, par("pin")), .package = "graphics")
  before <- par("cex", "mar", "mai", "oma")
  varImpPlot(fit, cex = 0.7)
  expect_equal(sizes[1, ], sizes[2, ])
  expect_identical(par(names(before)), before)
})

test_that("varImpPlot() draws the overall measures, and restores the device", {
  withr::local_pdf(NULL)
  fit <- seeded_forest(Species ~ ., iris, ntree = 20, importance = TRUE)
  expect_identical(varImpPlot(fit, n.var = 3, pch = 19), importance(fit)[, 4:5])
  expect_identical(par("mfrow"), c(1L, 1L))
  expect_identical(varImpPlot(fit, type = 2, sort = FALSE), importance(fit, type = 2))
})
