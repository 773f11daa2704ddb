test_that("numbers and counts are checked against their bounds", {
  expect_identical(check_number(-0.5, "cp", call = NULL), -0.5)
  expect_identical(check_count(3L, "n", min = 3, max = 3, call = NULL), 3L)
  for (bad in list(NA, NaN, NULL, "1", 1:2, -1, 11, list(1), factor(1), TRUE)) {
    expect_refused(check_number(bad, "n", 0, 10, NULL), "argument", "`n` must be a number from 0")
    expect_refused(check_count(bad, "n", 0, 10, NULL), "argument", "`n` must be a whole number")
  }
  expect_refused(check_count(1.5, "n", call = NULL), "argument", "not 1.5")
  expect_refused(check_count(Inf, "n", call = NULL), "argument", "not Inf")
})

test_that("flags may be written as 1 and 0", {
  expect_true(check_flag(1, "x", NULL))
  expect_false(check_flag(c(a = FALSE), "x", NULL))
  for (bad in list(NA, 2, "TRUE", NULL, c(TRUE, TRUE))) {
    expect_refused(check_flag(bad, "x", NULL), "argument", "`x` must be TRUE or FALSE")
  }
})

test_that("choices are matched by their start", {
  choices <- c("gini", "information", "index")
  expect_identical(check_choice("inf", "split", choices, NULL), "information")
  expect_identical(check_choice(choices, "split", choices, NULL), "gini")
  for (bad in list("in", "", NA_character_, 1, NULL)) {
    expect_refused(check_choice(bad, "split", choices, NULL), "argument", "\"gini\", \"inf")
  }
})

test_that("an unknown name gets a suggestion only if one is near", {
  known <- c("ntree", "mtry", "minsplit")
  expect_null(check_known(NULL, known, NULL))
  expect_refused(check_known("ntrees", known, NULL), "argument", "Did you mean `ntree`")
  expect_refused(check_known("MinSplit", known, NULL), "argument", "Did you mean `minsplit`")
  expect_refused(check_known("colour", known, NULL), "argument", "known argument.$")
  expect_refused(check_known(c("mtry", ""), known, NULL), "argument", "must have a name")
})

test_that("a loose setting acts beside `control` as it does alone", {
  sizes <- function(...) unlist(rpart(mpg ~ wt, mtcars, ...)$control[c("minsplit", "minbucket")])
  expect_identical(sizes(minsplit = 2, control = rpart.control(cp = 0)), sizes(minsplit = 2))
  expect_identical(sizes(minbucket = 2, control = rpart.control(cp = 0)), sizes(minbucket = 2))
  both <- sizes(minsplit = 30, minbucket = 2)
  expect_identical(sizes(minsplit = 30, control = rpart.control(minbucket = 2)), both)
  expect_identical(sizes(minbucket = 2, control = rpart.control(minsplit = 30)), both)
  expect_identical(sizes(minsplit = 30, control = list(minbucket = 2)), both)
  frame <- function(...) tree(mpg ~ wt, mtcars, ...)$frame
  expect_identical(
    frame(minsize = 2, control = tree.control(32, mindev = 0)), frame(minsize = 2, mindev = 0)
  )
})

test_that("names that are not the classes are refused wherever classes are named", {
  wrong <- c(Present = 0.2, Absent = 0.8)
  loss <- matrix(c(0, 1, 5, 0), 2, dimnames = list(names(wrong), names(wrong)))
  forest <- function(...) randomForest(Kyphosis ~ ., kyphosis, ntree = 2, ...)
  grown <- tree(Kyphosis ~ ., kyphosis)
  calls <- expression(
    forest(cutoff = wrong), forest(classwt = wrong), forest(sampsize = 10 * wrong),
    predict(forest(), cutoff = wrong), rpart(Kyphosis ~ ., kyphosis, parms = list(prior = wrong)),
    rpart(Kyphosis ~ ., kyphosis, parms = list(loss = loss)), prune.misclass(grown, loss = loss)
  )
  for (call in calls) expect_refused(eval(call), "argument", "Present")
  dimnames(loss) <- lapply(dimnames(loss), tolower)
  in_order <- unname(loss[2:1, 2:1])
  expect_identical(prune.misclass(grown, loss = loss), prune.misclass(grown, loss = in_order))
})

test_that("a loss matrix with names on one side has the other in the same order", {
  grown <- tree(Kyphosis ~ ., kyphosis)
  in_order <- rbind(c(0, 1), c(5, 0))
  by_row <- rbind(present = c(0, 5), absent = c(1, 0))
  for (loss in list(by_row, cbind(present = c(0, 1), absent = c(5, 0)))) {
    expect_identical(rpart(Kyphosis ~ ., kyphosis, parms = list(loss = loss))$parms$loss, in_order)
    expect_identical(prune.misclass(grown, loss = loss), prune.misclass(grown, loss = in_order))
  }
})

test_that("a regression says that it ignores a prior or a loss", {
  expect_warning(
    rpart(am == 1 ~ wt, mtcars, parms = list(prior = c(0.2, 0.8))), "method = \"class\"",
    class = "ironbark_warning_argument"
  )
  expect_no_warning(rpart(am ~ wt, mtcars, parms = list(split = "gini")))
})
