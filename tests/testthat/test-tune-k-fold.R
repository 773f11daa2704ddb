test_that("plain folds are one shuffle of equal-width intervals", {
  formula <- factor(case) ~ age + log(parity)
  folds <- withr::with_seed(1, k_fold(infert, formula))
  expect_identical(folds$index, withr::with_seed(1, sample(cut(1:248, 10, labels = FALSE))))
  for (part in folds$f) expect_named(part, paste0("f", 1:10))
  columns <- c("case", "age", "parity")
  expect_identical(folds$f$index$f3, which(folds$index == 3))
  expect_identical(folds$f$test$f3, infert[folds$index == 3, columns])
  expect_identical(folds$f$train$f3, infert[folds$index != 3, columns])
  expect_output(print(folds), "10 folds of 248 rows")
})

test_that("the folds' data can be fitted with the same formula", {
  power <- 2
  for (formula in list(Species ~ ., Species ~ . - Petal.Width, Species ~ I(Sepal.Width^power))) {
    train <- k_fold(iris, formula, 3)$f$train$f1
    expect_identical(names(train)[1], "Species")
    expect_identical(rpart(formula, train)$frame$n[1], 100L)
  }
  skip_if_not_installed("data.table")
  folds <- k_fold(data.table::as.data.table(iris), Species ~ Petal.Width, 3)
  expect_identical(dim(folds$f$test$f1), c(50L, 2L))
})

test_that("every stratum, and every fold, is even to within a row", {
  withr::local_seed(2)
  for (k in c(2, 7, 101)) {
    data <- data.frame(y = rexp(101), class = sample(c("a", "b", NA), 101, TRUE, c(8, 1, 1)))
    by_class <- k_fold(data, y ~ 1, k, strata = "class")$index
    by_size <- k_fold(data, y ~ 1, k, strata = data$y)$index
    counts <- rbind(
      table(addNA(data$class), by_class), table(by_class), table(data$y > median(data$y), by_size)
    )
    expect_identical(ncol(counts), as.integer(k))
    expect_lte(max(apply(counts[1:4, ], 1, function(row) diff(range(row)))), 1)
    expect_lte(max(apply(counts[5:6, ], 1, function(row) diff(range(row)))), 2)
  }
})

test_that("groups stay whole, in even folds", {
  withr::local_seed(3)
  for (strata in list(NULL, "Diet")) {
    index <- k_fold(ChickWeight, weight ~ Time, 5, strata, groups = "Chick")$index
    expect_true(all(rowSums(table(ChickWeight$Chick, index) > 0) == 1))
    expect_lte(diff(range(tabulate(index, 5))), 12)
  }
  expect_true(all(table(ChickWeight$Diet, index)[-1, ] %in% 22:24))
  one_each <- k_fold(iris, Species ~ ., 3, strata = "Species", groups = "Species")
  expect_identical(unname(lengths(one_each$f$index)), rep(50L, 3))
})

test_that("the result is accepted wherever folds are, even if rows are dropped", {
  withr::local_seed(4)
  folds <- k_fold(airquality, Ozone ~ ., 4)
  labels <- folds$index[!is.na(airquality$Ozone)]
  fit <- rpart(Ozone ~ ., airquality, xval = folds)
  expect_identical(fit$cptable, rpart(Ozone ~ ., airquality, xval = labels)$cptable)
  expect_identical(rpart.control(xval = folds)$xval, folds$index)
  expect_identical(xpred.rpart(fit, folds), xpred.rpart(fit, labels))
  expect_identical(tune_cp(Ozone ~ ., airquality, folds = folds)$folds, matrix(labels))
  grown <- tree(Ozone ~ Wind + Temp, airquality)
  expect_identical(cv.tree(grown, folds), cv.tree(grown, labels))
})

test_that("bad arguments are named", {
  expect_refused(k_fold(1:3, y ~ x), "argument", "`df`")
  expect_refused(k_fold(iris, Specie ~ .), "data", "Did you mean `Species`")
  expect_refused(k_fold(iris, Species ~ ., 1), "argument", "`k`")
  expect_refused(k_fold(iris, Species ~ ., 151), "argument", "151 folds of 150 rows")
  expect_refused(k_fold(iris, Species ~ ., groups = "Species"), "argument", "of 3 groups")
  expect_refused(k_fold(iris, Species ~ ., strata = "kind"), "argument", "`strata`")
  expect_refused(k_fold(airquality, Temp ~ ., groups = "Ozone"), "argument", "missing")
})
