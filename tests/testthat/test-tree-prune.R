test_that("sequences equal the original's", {
  check <- function(ours, theirs, data) {
    new <- na.omit(data)[c(TRUE, FALSE), ]
    settings <- list(list(), list(k = c(20, 0.7, 5.3)), list(newdata = new, eps = 0.01))
    if (is.factor(ours$y)) {
      loss <- sqrt(outer(seq_len(nlevels(ours$y)), seq_len(nlevels(ours$y)), function(a, b) {
        abs(a - b) * a
      }))
      weighted <- list(newdata = new, nwts = seq_len(nrow(new)))
      settings <- c(settings, lapply(list(list(), weighted, list(loss = loss)), c, method = "mis"))
    }
    for (given in settings) {
      expected <- by_original_tree(do.call(prune.tree, c(list(theirs), given)))
      expect_equal(unclass(do.call(prune.tree, c(list(ours), given))), unclass(expected))
    }
  }
  for_tree_pairs(check)
  for_tree_pairs(check, na.action = quote(na.pass))
})

test_that("subtrees equal the original's", {
  for_tree_pairs(function(ours, theirs, data) {
    for (given in list(list(best = 2), list(best = 4), list(k = ours$frame$dev[1] / 40))) {
      pruned <- do.call(prune.tree, c(quote(ours), given))
      expected <- by_original_tree(do.call(prune.tree, c(quote(theirs), given)))
      expect_equal(pruned$frame, expected$frame)
      expect_identical(pruned$where, expected$where)
      expect_setequal(c(0, pruned$call$nodes), c(0, expected$call$nodes))
    }
  })
})

test_that("sequences and the summaries of subtrees print as the original's", {
  fit <- tree(Species ~ ., iris)
  printed <- quote(c(
    tree_output(prune.tree(fit, method = "misclass")),
    tree_output(summary(prune.tree(fit, best = 3)))
  ))
  ours <- eval(printed)
  fit <- by_original_tree(tree(Species ~ ., iris))
  expect_identical(ours, by_original_tree(eval(printed)))
})

test_that("the sequence does not depend on the response's scale", {
  sequence <- prune.tree(tree(mpg ~ ., mtcars))
  small <- prune.tree(tree(I(mpg / 1e6) ~ ., mtcars))
  expect_equal(small$size, sequence$size)
  expect_equal(small$k * 1e12, sequence$k)
})

test_that("a new class is an error, and a row without a response counts for nothing", {
  fit <- tree(as.character(Species) ~ Petal.Width, iris[1:100, ])
  new <- data.frame(Petal.Width = 2, Species = c("versicolor", "virginica", NA))
  expect_equal(prune.misclass(fit, newdata = new)$dev, c(1, 2))
  expect_equal(prune.tree(fit, newdata = new)$dev, -2 * log(c(0.001, 0.5 * 0.001)))
})

test_that("a response of times is compared in its training units", {
  d <- data.frame(x = 1:30, y = as.difftime(1:30, units = "hours"))
  fit <- tree(y ~ x, d)
  units(d$y) <- "mins"
  expect_equal(prune.tree(fit, newdata = d), prune.tree(fit))
})

test_that("a tree pruned to its root is still a tree", {
  root <- prune.misclass(tree(Species ~ ., iris), best = 1)
  expect_s3_class(root, c("ironbark_tree", "singlenode", "tree"), exact = TRUE)
  expect_equal(unname(predict(root, iris[1, ])), matrix(1 / 3, 1, 3))
  expect_equal(prune.misclass(root)$dev, 100)
})

test_that("arguments are checked", {
  fit <- tree(Species ~ ., iris)
  expect_warning(expect_identical(prune.tree(fit, best = 50), fit), "bigger")
  expect_refused(prune.tree(fit, k = NA), "argument", "`k`")
  expect_refused(prune.tree(fit, best = "3"), "argument", "`best`")
  expect_refused(prune.misclass(fit, loss = diag(2)), "argument", "`loss`")
  expect_refused(prune.tree(fit, newdata = iris[-5]), "data", "Species")
  expect_refused(prune.misclass(tree(mpg ~ wt, mtcars)), "argument", "classification")
})
