test_that("an error has the argument or the columns at fault as fields", {
  fields <- function(code) unclass(tryCatch(code, ironbark_error = identity))[-(1:2)]
  expect_identical(fields(rpart(mpg ~ wt, mtcars, cp = "low")), list(argument = "cp"))
  expect_identical(fields(tree(mpg ~ wt, mtcars, min_size = 2)), list(argument = "min_size"))
  expect_identical(
    fields(rpart(Kyphosis ~ ., kyphosis, parms = list(prior = c(no = 0.5, yes = 0.5)))),
    list(argument = "prior", levels = c("absent", "present"))
  )
  expect_identical(
    fields(rpart(Temp ~ ., airquality, na.action = na.fail)), list(column = c("Ozone", "Solar.R"))
  )
  for (fitter in fitters) {
    fit <- fitter(mpg ~ wt, mtcars)
    expect_identical(fields(predict(fit, data.frame(wt = "heavy"))), list(column = "wt"))
  }
})

test_that("a warning of new levels has them all, by column", {
  new <- data.frame(wool = c("A", rep("C", 6)), tension = c("L", letters[1:6]))
  fit <- fitters$forest(breaks ~ ., warpbreaks)
  warning <- expect_warning(predict(fit, new), "\"C\" in `wool`; \"a\", .* and 1 more in `tension`")
  expect_identical(class(warning), c(
    "ironbark_warning_levels", "ironbark_warning", "warning", "condition"
  ))
  expect_identical(warning$column, c("wool", "tension"))
  expect_identical(warning$levels, list(wool = "C", tension = letters[1:6]))
  expect_identical(conditionCall(warning), quote(predict(fit, new)))
})
