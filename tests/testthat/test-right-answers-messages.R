# Before 3.1.7, testthat wrote conditions to snapshots in another form.

test_that("errors about data and arguments name the cause and the user's call", {
  skip_if_not_installed("testthat", "3.1.7")
  notes <- frame_of(y = halves, notes = as.list(1:40))
  expect_snapshot(error = TRUE, {
    rpart(y ~ notes, notes)
    rpart(mpg ~ wt * hp, mtcars)
    rpart(mpg ~ weight, mtcars)
    rpart(mpg ~ wt, mtcars, subset = cyl == 5)
    rpart(1 / am ~ wt, mtcars)
    rpart(mpg ~ wt, mtcars, weights = -hp)
    rpart(Ozone ~ ., airquality, na.action = na.fail)
    rpart(mpg ~ wt, mtcars, minsplit = NA)
    rpart(mpg ~ wt, mtcars, minspilt = 5)
    rpart(mpg ~ wt, mtcars, xval = 1:3)
  })
})

test_that("errors and warnings about new data name the column", {
  skip_if_not_installed("testthat", "3.1.7")
  fit <- rpart(Sepal.Length ~ Petal.Length + Species, iris)
  expect_snapshot(error = TRUE, {
    predict(fit, iris[1:2])
    predict(fit, data.frame(Petal.Length = "long", Species = "setosa"))
    predict(fit, 1:3)
    predict(fit, new_data = iris)
  })
  expect_snapshot({
    . <- predict(fit, data.frame(Petal.Length = 1, Species = "sibirica"))
    . <- predict(fit, iris, tpye = "node")
    . <- rpart(mpg ~ name, cbind(mtcars, name = rownames(mtcars)))
  })
})

test_that("an error in a method or a helper shows the call as the user wrote it", {
  gone <- mtcars
  fits <- list(rpart(mpg ~ ., gone), tree(mpg ~ ., gone), randomForest(mpg ~ ., gone, ntree = 2))
  expect_own_call <- function(call) {
    error <- expect_error(eval(call), class = "ironbark_error")
    expect_identical(conditionCall(error), call)
  }
  gone <- "no data"
  for (fit in fits) {
    environment(fit$terms)$gone <- "no data"
    expect_own_call(quote(predict(fit, iris)))
    expect_own_call(quote(model.frame(fit)))
  }
  expect_own_call(quote(xpred.rpart(fits[[1]])))
  expect_own_call(quote(cv.tree(fits[[2]])))
  expect_own_call(quote(print(fits[[2]], digits = "all")))
  expect_own_call(quote(grow(fits[[3]], 1)))
})
