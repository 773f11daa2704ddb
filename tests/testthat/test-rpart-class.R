fit_kyphosis <- function(...) rpart(Kyphosis ~ ., kyphosis, parms = list(...), xval = 0)

test_that("parms are stored as the original stores them", {
  cases <- list(
    list(split = "info"), list(pri = c(0.5, 0.5)), list(loss = matrix(c(0L, 1L, 2L, 0L), 2)),
    list(prior = c(absent = 0.6, present = 0.4), loss = c(0, 1, 2, 0))
  )
  for (parms in cases) {
    both <- fit_with_both(Kyphosis ~ ., kyphosis, parms = parms, xval = 0)
    expect_equal_fits(both$ours, both$theirs)
  }
})

test_that("priors are matched by name, and summed with a tolerance", {
  expect_identical(
    fit_kyphosis(prior = c(present = 0.3, absent = 0.7))$frame,
    fit_kyphosis(prior = c(0.7, 0.3))$frame
  )
  fit <- rpart(Species ~ ., iris, parms = list(prior = c(0.29, 0.01, 0.7)))
  expect_equal(unname(fit$frame$yval2[1, 5:7]), c(0.29, 0.01, 0.7))
})

test_that("a loss matrix is matched by name", {
  classes <- c("present", "absent")
  loss <- matrix(c(0, 1, 4, 0), 2, dimnames = list(classes, classes))
  expect_identical(fit_kyphosis(loss = loss)$parms$loss, matrix(c(0, 4, 1, 0), 2))
})

test_that("a fit's own parms give the same fit", {
  data <- transform(kyphosis, Kyphosis = factor(Kyphosis, labels = 2:1))
  first <- rpart(Kyphosis ~ ., data, parms = list(split = "information"), xval = 0)
  again <- rpart(Kyphosis ~ ., data, parms = first$parms, xval = 0)
  expect_equal(again[c("frame", "splits", "parms")], first[c("frame", "splits", "parms")])
})

test_that("bad parms are named", {
  expect_error(fit_kyphosis(split = "entropy"), "\"gini\", \"information\"")
  expect_error(fit_kyphosis(priors = c(0.5, 0.5)), "Did you mean `prior`")
  expect_error(fit_kyphosis(0.5), "`parms`")
  for (prior in list(1, c(0.5, 0.6), c(-1, 2), c(NA, 1), "a", c(present = 0.5, gone = 0.5))) {
    expect_error(fit_kyphosis(prior = prior), "`prior`", class = "ironbark_error_argument")
  }
  for (loss in list(1:3, diag(2), c(0, 0, 1, 0), c(0, -1, 1, 0), c(0, NA, 1, 0))) {
    expect_error(fit_kyphosis(loss = loss), "`loss`", class = "ironbark_error_argument")
  }
})

test_that("unused classes are kept, with probability 0", {
  for (unused in levels(iris$Species)) {
    data <- iris[iris$Species != unused, ]
    probabilities <- predict(rpart(Species ~ ., data), data)
    expected <- predict(rpart::rpart(Species ~ ., droplevels(data)), data)
    expect_identical(colnames(probabilities), levels(iris$Species))
    expect_true(all(probabilities[, unused] == 0))
    expect_equal(probabilities[, colnames(expected)], expected)
  }
})

test_that("parms may leave out unused classes at the end, as the original requires", {
  parms <- list(prior = c(0.2, 0.8), loss = c(0, 1, 2, 0))
  data <- iris[1:100, c(2, 5)]
  both <- fit_with_both(Species ~ ., data, parms = parms, xval = 0)
  expect_equal(both$ours$frame[1:6], both$theirs$frame[1:6])
})

test_that("too many classes are refused", {
  data <- data.frame(y = 1:10001, x = 1)
  expect_error(rpart(y ~ x, data, method = "class"), "10001", class = "ironbark_error_limit")
})
