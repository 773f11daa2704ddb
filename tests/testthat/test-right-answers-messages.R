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
  })
  expect_snapshot({
    . <- predict(fit, data.frame(Petal.Length = 1, Species = "sibirica"))
    . <- predict(fit, new_data = iris)
    . <- rpart(mpg ~ name, cbind(mtcars, name = rownames(mtcars)))
  })
})
