# The held-out costs, worked out from one refit per fold.
refit_costs <- function(grow, data, folds, k, ...) {
  of_fold <- function(fold) {
    test <- data[folds == fold, ]
    prune.tree(grow(data[folds != fold, ]), k = k, newdata = test, nwts = test[["w"]], ...)$dev
  }
  Reduce(`+`, lapply(unique(folds), of_fold))
}

test_that("seeded results equal the original's", {
  # With this seed, no fold's k equals one of the whole tree's, where rounding would decide.
  for_tree_pairs(model = TRUE, function(ours, theirs, data) {
    expected <- withr::with_seed(2, list(unclass(by_original_tree(cv.tree(theirs))), runif(1)))
    expect_equal(withr::with_seed(2, list(unclass(cv.tree(ours)), runif(1))), expected)
  })
})

test_that("seeded errors equal the original's where no leaf's classes tie", {
  models <- tree_models()[c("votes", "crabs", "soybean")]
  for_tree_pairs(model = TRUE, models = models, function(ours, theirs, data) {
    expected <- withr::with_seed(2, by_original_tree(cv.tree(theirs, method = "misclass")))
    expect_equal(unclass(withr::with_seed(2, cv.tree(ours, , prune.misclass))), unclass(expected))
  })
})

test_that("folds are grown with the fit's own control, split rule and weights", {
  d <- transform(iris, w = rep(1:3, 50))
  d$Petal.Width[seq(1, 150, 7)] <- NA
  folds <- rep(c("a", "b", "c", "d", "e"), 30)
  loss <- matrix(c(0, 1, 2, 3, 0, 1, 1, 4, 0), 3)
  for (split in c("deviance", "gini")) {
    grow <- function(data) {
      tree(Species ~ . - w, data, w, na.action = na.pass, split = split, minsize = 4, mindev = 0)
    }
    for (given in list(list(eps = 0.02), list(method = "misclass", loss = loss))) {
      result <- do.call(cv.tree, c(list(grow(d), folds), given))
      k <- result$k + 1e-9
      expect_equal(result$dev, do.call(refit_costs, c(list(grow, d, folds, k), given)))
    }
  }
})

test_that("any pruning function can be given", {
  fit <- tree(log(mpg) ~ factor(gear) + wt + offset(qsec / 100), mtcars)
  folds <- rep(1:4, 8)
  expect_equal(cv.tree(fit, folds, function(...) prune.tree(...)), cv.tree(fit, folds))
  fit <- tree(Species ~ ., iris)
  folds <- rep(1:3, 50)
  expect_equal(cv.tree(fit, folds, "prune.misclass"), cv.tree(fit, folds, method = "misclass"))
})

test_that("folds and fits without a split are judged by their means", {
  d <- data.frame(x = 1:10, y = rep(c(0, 4), each = 5))
  expect_equal(cv.tree(tree(y ~ x, d), rep(1:5, 2))$dev, c(40, 40))
  expect_equal(cv.tree(tree(y ~ 1, d), rep(1:5, 2))$dev, 40)
  expect_equal(cv.tree(tree(y ~ 1, d), rep(1:5, 2), function(...) prune.tree(...))$dev, 40)
})

test_that("results do not depend on the number of threads", {
  withr::local_seed(1)
  d <- data.frame(a = runif(5000), b = runif(5000))
  fit <- tree(I(a * b + sin(1e4 * a)) ~ a + b, d, mindev = 0.001)
  by_threads <- lapply(1:2, function(threads) {
    withr::with_options(list(ironbark.threads = threads), cv.tree(fit, rep(1:10, 500)))
  })
  expect_identical(by_threads[[1]], by_threads[[2]])
})

test_that("the rows are those that the tree was grown from", {
  withr::local_seed(1)
  fit <- tree(mpg ~ wt, mtcars, subset = sample(32, 24))
  same <- tree(mpg ~ wt, mtcars[names(fit$where), ])
  expect_equal(cv.tree(fit, rep(1:3, 8)), cv.tree(same, rep(1:3, 8)))
  expect_refused(cv.tree(tree(mpg ~ wt, mtcars[sample(32, 24), ])), "data", "have changed")
})

test_that("arguments are checked", {
  fit <- tree(Species ~ ., iris)
  expect_refused(cv.tree(fit, K = 1), "argument", "`K`")
  expect_refused(cv.tree(fit, k = 5), "argument", "folds is `K`")
  expect_refused(cv.tree(fit, metod = "misclass"), "argument", "Did you mean `method`")
  expect_refused(cv.tree(fit, 1:3), "argument", "`rand`")
  expect_refused(cv.tree(fit, FUN = "no_such_function"), "argument", "`FUN`")
})

test_that("held-out rows count by their weights, whatever prunes", {
  withr::local_seed(1)
  data <- data.frame(x = runif(120), w = sample(0:3, 120, TRUE), fold = 1:3)
  data$y <- 10 * xor(data$x > 0.5, data$w == 0) + rnorm(120)
  fit <- tree(y ~ x, data, w)
  by_hand <- Reduce(`+`, lapply(1:3, function(out) {
    test <- data[data$fold == out, ]
    grown <- tree(y ~ x, data[data$fold != out, ], w)
    vapply(prune.tree(fit)$k, function(k) {
      sum(test$w * (test$y - predict(prune.tree(grown, k), test))^2)
    }, 1)
  }))
  pruners <- list(
    prune.tree, function(tree, ...) prune.tree(tree, ...),
    function(tree, newdata, k = NULL) prune.tree(tree, k, newdata = newdata)
  )
  for (pruner in pruners) expect_equal(cv.tree(fit, data$fold, pruner)$dev, by_hand)
})
