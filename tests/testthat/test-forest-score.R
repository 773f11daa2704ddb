# Any further argument sends `predict()` the long way.
read_in_full <- function(fit, rows, ...) predict(fit, rows, ..., nodes = FALSE)

expect_scored <- function(fit, rows, type = "response") {
  expect_identical(score_few_rows(fit, rows, type, NULL), read_in_full(fit, rows, type))
}

expect_left_to_reader <- function(fit, rows, type = "response") {
  expect_null(score_few_rows(fit, rows, type, NULL))
  outcome <- function(answer) tryCatch(answer, condition = conditionMessage)
  expect_identical(outcome(predict(fit, rows, type)), outcome(read_in_full(fit, rows, type)))
}

mixed_rows <- function(n = 300) {
  withr::local_seed(1)
  rows <- data.frame(
    x = replace(runif(n), 1:20, NA), count = rpois(n, 3), flag = runif(n) > 0.5,
    day = as.Date("2020-01-01") + seq_len(n), text = sample(c("a", "b", "c"), n, TRUE),
    many = factor(sample(70, n, TRUE)), grade = ordered(sample(4, n, TRUE))
  )
  rows$y <- rows$count + rows$flag + (rows$text == "b") + as.integer(rows$grade) + rnorm(n)
  rows
}

test_that("a few plain rows get the answer that the full reader gives", {
  rows <- mixed_rows()
  classes <- transform(rows, y = cut(y, 3, ordered_result = TRUE))
  withr::local_seed(1)
  numbers <- randomForest(y ~ ., rows, ntree = 20, corr.bias = TRUE)
  weighted <- randomForest(y ~ ., classes, ntree = 20, nodesize = 9, classwt = 3:1, cutoff = 1:3)
  relabelled <- transform(rows, text = factor(text, c("c", "z", "b", "a")), many = paste(many))
  holed <- transform(rows, text = replace(text, 25, NA), grade = replace(grade, 25, NA))
  holed$many <- structure(paste(holed$many), levels = levels(rows$many))
  for (new in list(rows[25, ], rows[1:64, ], rev(rows)[9:7, ], relabelled[20:30, ], holed[25, ])) {
    expect_scored(numbers, new)
    expect_scored(weighted, new)
    expect_scored(weighted, new, "prob")
  }
})

test_that("rows that need more than a look are left to the full reader", {
  rows <- mixed_rows()
  withr::local_seed(1)
  fit <- randomForest(y ~ ., rows, ntree = 20)
  row <- rows[25, ]
  changes <- list(
    list(text = "new"), list(many = 7), list(x = "0.5"), list(x = factor(0.5)), list(day = 18000),
    list(count = Sys.Date()), list(x = matrix(1:2, 1)), list(x = list(1)), list(x = NULL),
    list(count = structure(5e-324, class = "integer64")), lapply(row, `is.na<-`, 1)
  )
  for (change in changes) {
    changed <- row
    for (name in names(change)) changed[[name]] <- change[[name]]
    expect_left_to_reader(fit, changed)
  }
  expect_left_to_reader(fit, cbind(row, x = 1))
  expect_left_to_reader(fit, rows[0, ])
  with_level <- randomForest(y ~ x + grade, transform(rows, grade = addNA(grade)), ntree = 5)
  expect_left_to_reader(with_level, transform(row, grade = factor(NA)))
  expect_left_to_reader(fit, row, "quantile")
  expect_left_to_reader(randomForest(y ~ log1p(count) + text, rows, ntree = 5), row)
  expect_left_to_reader(randomForest(y ~ text + offset(count), rows, ntree = 5), row)
})

test_that("what is kept from one call does not outlast a change to the fit or the columns", {
  withr::local_seed(1)
  fit <- randomForest(Species ~ ., iris, ntree = 20)
  row <- iris[71, ]
  after_a_call <- function(edited, rows = row) {
    predict(fit, row)
    predict(edited, rows)
  }
  expect_identical(after_a_call(fit, rev(row)), read_in_full(fit, row))
  expect_identical(levels(after_a_call(`[[<-`(fit, "classes", letters[1:3]))), letters[1:3])
  for (part in c("ntree", "type", "classes", "terms")) {
    expect_error(after_a_call(`[[<-`(fit, part, 7)), class = "ironbark_error_fit")
  }
  for (part in c("settings", "source", "predictors", "response")) {
    edited <- fit
    edited$ironbark[[part]] <- NULL
    expect_error(after_a_call(edited), class = "ironbark_error_fit")
  }
  fit$ironbark$rows <- NULL
  expect_error(after_a_call(modifyList(fit, list(ironbark = list(rows = 7)))), "damaged")
  other <- randomForest(Species ~ Sepal.Width, iris, ntree = 20)
  expect_identical(after_a_call(other), read_in_full(other, row))
})

test_that("columns that are reordered or renamed in place are found again", {
  skip_if_not_installed("data.table")
  withr::local_seed(1)
  fit <- randomForest(Sepal.Length ~ ., iris[1:4], ntree = 20)
  row <- data.table::as.data.table(iris[1, 1:4])
  expected <- predict(fit, row)
  data.table::setcolorder(row, 4:1)
  expect_identical(predict(fit, row), expected)
  data.table::setnames(row, "Petal.Width", "other")
  expect_error(predict(fit, row), "lacks `Petal.Width`")
})
