test_that("summaries, deviances, errors and residuals equal the original's", {
  check <- function(ours, theirs, data) {
    # The original leaves out the rows that stay at an inner node.
    stays <- theirs$frame$var[theirs$where] != "<leaf>"
    expected <- summary(theirs)
    power <- if (is.factor(ours$y)) 1 else 2
    expected$dev <- expected$dev + sum(residuals(theirs, "deviance")[stays]^power)
    expect_equal(unclass(summary(ours)), unclass(expected), ignore_formula_env = TRUE)
    expect_identical(tree_output(summary(ours)), tree_output(expected))
    for (detail in c(FALSE, TRUE)) {
      expect_equal(deviance(ours, detail), if (detail) deviance(theirs, TRUE) else expected$dev)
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

test_that("the deviance counts the rows that stay at an inner node", {
  data <- transform(airquality, Temp = replace(Temp, seq(1, 153, 3), NA))
  for (formula in list(Ozone ~ ., factor(Ozone > 40) ~ .)) {
    fit <- tree(formula, data)
    power <- if (is.null(fit$frame$yprob)) 2 else 1
    expect_equal(deviance(fit), sum(residuals(fit, "deviance")^power))
    expect_equal(c(summary(fit)$dev, prune.tree(fit)$dev[1]), rep(deviance(fit), 2))
  }
})

test_that("rows of weight 0 count in no figure of a summary", {
  w <- rep(0:2, 50)
  figures <- function(fit) summary(fit)[c("df", "dev", "misclass", "residuals")]
  for (formula in list(Sepal.Length ~ ., Species ~ .)) {
    fit <- tree(formula, iris, w)
    expect_equal(figures(fit), figures(tree(formula, iris, w, w > 0)))
    rescored <- function(rows) predict(fit, iris[rows, ], type = "tree", nwts = w[rows])
    expect_equal(figures(rescored(1:150)), figures(rescored(w > 0)))
  }
})

test_that("rows of weight 0 are left out of a summary, even if the weights were not kept", {
  fit <- tree(mpg ~ wt, mtcars, weights = rep(0:1, 16), wts = FALSE)
  expect_named(summary(fit)$residuals, row.names(mtcars)[c(FALSE, TRUE)])
})
