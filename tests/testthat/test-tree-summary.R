test_that("summaries, deviances, errors and residuals equal the original's", {
  check <- function(ours, theirs, data) {
    expect_equal(unclass(summary(ours)), unclass(summary(theirs)))
    expect_identical(tree_output(summary(ours)), tree_output(summary(theirs)))
    for (detail in c(FALSE, TRUE)) {
      expect_equal(deviance(ours, detail), deviance(theirs, detail))
      if (is.factor(ours$y)) {
        expect_equal(misclass.tree(ours, detail), by_original_tree(misclass.tree(theirs, detail)))
      }
    }
    for (type in c("usual", "pearson", "deviance")) {
      expect_equal(residuals(ours, type), residuals(theirs, type))
    }
  }
  for_tree_pairs(check)
  for_tree_pairs(check, na.action = quote(na.pass))
})

test_that("errors are weighted, and belong to classes only", {
  w <- seq(0.1, 3, length.out = 150)
  fit <- tree(Species ~ Sepal.Width, iris, weights = w)
  expect_equal(misclass.tree(fit), sum(w[predict(fit, type = "class") != iris$Species]))
  expect_refused(misclass.tree(tree(mpg ~ wt, mtcars)), "argument", "classification")
})
