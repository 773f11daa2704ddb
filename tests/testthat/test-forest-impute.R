test_that("imputed values are nearer the truth than rough ones, and the others stay", {
  withr::local_seed(1)
  whole <- transform(iris, size = ifelse(Petal.Length > 4, "big", "small"), wide = Petal.Width > 1)
  holed <- whole
  for (name in setdiff(names(whole), "Species")) holed[sample(150, 20), name] <- NA
  expect_output(filled <- rfImpute(Species ~ ., holed, iter = 2, ntree = 50), "50:.*50:")
  expect_identical(names(filled), c("Species", setdiff(names(whole), "Species")))
  filled <- filled[names(whole)]
  expect_identical(replace(filled, is.na(holed), NA), holed)
  miss <- function(data) mean(unlist(data[1:4] - whole[1:4])^2)
  expect_lt(miss(filled), 0.3 * miss(na.roughfix(holed)))
  expect_lt(sum(filled[6:7] != whole[6:7]), 6)
})

test_that("the result has the original's shape", {
  x <- replace(iris[2:4], cbind(1:3, 1:3), NA)
  impute <- function(x) rfImpute(x, iris$Sepal.Length, iter = 1, ntree = 5, do.trace = FALSE)
  expect_identical(colnames(impute(as.matrix(x))), c("y", names(x)))
  expect_identical(names(impute(x)), c("iris$Sepal.Length", names(x)))
  expect_error(impute(iris[2:4]), "no missing values")
  expect_error(rfImpute(Ozone ~ ., airquality), "may not be missing")
})
