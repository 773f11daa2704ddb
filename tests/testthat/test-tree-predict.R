test_that("predictions equal the original's", {
  for_tree_pairs(na.action = quote(na.pass), model = TRUE, function(ours, theirs, data) {
    new <- data[seq(1, nrow(data), 3), ]
    w <- seq_len(nrow(new))
    expect_equal(predict(ours), predict(theirs))
    expect_equal(predict(ours, new), predict(theirs, new))
    expect_equal(predict(ours, new, type = "where"), predict(theirs, new, type = "where"))
    expected <- predict(theirs, new, type = "tree", nwts = w, eps = 0.01)$frame
    # The original's sizes ignore the weights, so it is given each row that many times.
    expected$n <- predict(theirs, new[rep(w, w), ], type = "tree")$frame$n
    expect_equal(predict(ours, new, type = "tree", nwts = w, eps = 0.01)$frame, expected)
    if (is.factor(ours$y)) {
      expect_equal(predict(ours, data, type = "class"), ours$frame$yval[ours$where])
      expect_equal(
        unname(predict(ours, new, split = TRUE)), unname(predict(theirs, new, split = TRUE))
      )
    }
  })
})

test_that("a row without any predictor is shared out to the root's prediction", {
  blank <- as.data.frame(lapply(iris, function(column) NA))
  means <- tree(Sepal.Length ~ ., iris)
  expect_equal(predict(means, blank, split = TRUE), c(`1` = mean(iris$Sepal.Length)))
  classes <- tree(Species ~ ., iris[-(1:60), ])
  expect_equal(as.character(predict(classes, blank, type = "class", split = TRUE)), "virginica")
})

test_that("levels are matched by label, the 27th and later too", {
  d <- data.frame(f = gl(30, 5), y = rep(1:30 > 27, each = 5) + 0)
  new <- data.frame(f = factor(c("30", "1", "28"), c("30", "28", "1")))
  expect_equal(unname(predict(tree(y ~ f, d), new)), c(1, 0, 1))
})

test_that("missing values and new levels stop a row", {
  fit <- tree(weight ~ feed, chickwts)
  expect_warning(where <- predict(fit, list(feed = c("cake", NA)), type = "where"), "cake")
  expect_equal(unname(where), c(1, 1))
  expect_equal(unname(predict(tree(mpg ~ wt, mtcars), list(wt = NaN))), mean(mtcars$mpg))
})

test_that("offsets are added back", {
  fit <- tree(mpg ~ wt + offset(qsec), mtcars)
  expected <- predict(tree(I(mpg - qsec) ~ wt, mtcars)) + mtcars$qsec
  expect_equal(predict(fit), expected)
  expect_equal(predict(fit, mtcars), expected)
  expect_equal(predict(fit, mtcars, split = TRUE), expected)
  expect_equal(residuals(fit), mtcars$mpg - expected)
  expect_equal(predict(fit, mtcars, type = "tree")$frame, fit$frame)
})

test_that("a tree measured on new rows reports on those rows", {
  fit <- tree(Species ~ Sepal.Length + Sepal.Width, iris[c(TRUE, FALSE), ])
  new <- iris[c(FALSE, TRUE), ]
  errors <- sum(predict(fit, new, type = "class") != new$Species)
  expect_equal(summary(predict(fit, new, type = "tree"))$misclass, c(errors, 75))
  expect_true(all(is.na(predict(fit, new[1, -5], type = "tree")$frame$dev)))
  expect_identical(predict(fit, type = "tree"), fit)
})

test_that("arguments are checked, and only the needed columns are read", {
  fit <- tree(Species ~ ., iris)
  expect_equal(predict(fit, data = iris[1:2, -2]), predict(fit)[1:2, ])
  expect_equal(dim(predict(fit, iris[0, ])), c(0, 3))
  expect_equal(dim(predict(fit, iris[0, ], split = TRUE)), c(0, 3))
  expect_warning(predict(fit, iris, tpye = "class"), "tpye")
  expect_refused(predict(fit, iris, type = "tree", nwts = 1), "argument", "`nwts`")
  expect_refused(predict(tree(mpg ~ wt, mtcars), type = "class"), "argument", "classification")
})
