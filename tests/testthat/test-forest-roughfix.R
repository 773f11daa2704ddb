test_that("missing values become medians and modes", {
  data <- data.frame(
    number = c(1, NA, 2, 10), level = factor(c("b", "a", NA, "b")), tie = c("z", "y", NA, NA),
    flag = c(TRUE, NA, TRUE, FALSE), day = as.Date("2020-01-01") + c(0, 2, NA, 9), empty = NA
  )
  fixed <- na.roughfix(data)
  expect_identical(fixed$number, c(1, 2, 2, 10))
  expect_identical(fixed$level, factor(c("b", "a", "b", "b")))
  expect_identical(fixed$tie, c("z", "y", "y", "y"))
  expect_identical(fixed$flag, c(TRUE, TRUE, TRUE, FALSE))
  expect_equal(fixed$day[3], as.Date("2020-01-03"))
  expect_identical(fixed$empty, data$empty)
  expect_identical(na.roughfix(cbind(c(1, NA, 4), c(NA, 5, 5))), cbind(c(1, 2.5, 4), 5))
  expect_error(na.roughfix(list(NA)), class = "ironbark_error_argument")
})

test_that("as an na.action it makes up no response", {
  fit <- randomForest(Ozone ~ ., airquality, ntree = 2, na.action = na.roughfix)
  expect_equal(unname(fit$y), c(na.omit(airquality$Ozone)))
  expect_false(anyNA(model.frame(fit)))
})
