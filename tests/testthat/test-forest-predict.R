test_that("every type of prediction follows from the stored trees", {
  d <- forest_data(missing = 0.1)
  new <- forest_data(50, missing = 0.2, seed = 2)$x
  fit <- seeded_forest(d$x, d$class, ntree = 6)
  values <- walked_values(fit, new)
  votes <- counted_votes(values, d$class)
  expect_true(any(apply(votes, 1, function(row) sum(row == max(row)) > 1)))
  expect_identical(unname(predict(fit, new)), elected(votes, d$class))
  expect_equal(unname(predict(fit, new, type = "prob")), votes / 6)
  expect_equal(unname(predict(fit, new, type = "vote", norm.votes = FALSE)), votes)
  expect_identical(
    unname(predict(fit, new, type = "class", cutoff = c(high = 0.1, low = 0.3, mid = 0.6))),
    elected(votes, d$class, c(0.3, 0.6, 0.1))
  )
  all <- predict(fit, new, predict.all = TRUE, proximity = TRUE, nodes = TRUE)
  expect_identical(c(all$predicted$individual), levels(d$class)[values])
  expect_equal(unname(all$proximity), shared_leaves(walked_leaves(fit, new)))
  expect_equal(unname(getTree(fit, 4)[attr(all, "nodes")[, 4], "prediction"]), values[, 4])

  fit <- seeded_forest(d$x, d$number, ntree = 6)
  all <- predict(fit, new, predict.all = TRUE)
  expect_identical(unname(all$individual), walked_values(fit, new))
  expect_equal(all$aggregate, rowMeans(all$individual))
})

test_that("without new data, predictions are out of bag", {
  fit <- seeded_forest(iris[1:4], iris$Species, ntree = 5, proximity = TRUE)
  expect_identical(predict(fit), fit$predicted)
  expect_equal(predict(fit, type = "prob"), fit$votes)
  expect_equal(unname(rowSums(predict(fit, type = "vote", norm.votes = FALSE))), fit$oob.times)
  expect_identical(predict(fit, proximity = TRUE)$proximity, fit$proximity)
  expect_error(predict(fit, nodes = TRUE), "need `newdata`")
})

test_that("a row's prediction depends on its own labels alone", {
  d <- forest_data()
  fit <- seeded_forest(d$x, d$number, ntree = 10)
  expected <- predict(fit, d$x)
  text <- transform(d$x, f = as.character(f), o = factor(o, 4:1))
  expect_identical(predict(fit, text[5:1]), expected)
  expect_identical(predict(fit, data = droplevels(d$x[7, ])), expected[7])
  expect_warning(unseen <- predict(fit, transform(d$x, f = "z")), "z")
  expect_identical(unseen, predict(fit, transform(d$x, f = NA)))
  expect_length(predict(fit, d$x[0, ]), 0)
  expect_identical(dim(predict(fit, d$x[0, ], type = "quantile")), c(0L, 3L))
})

test_that("a value on a cut goes left, and an unused column is not needed", {
  x <- data.frame(x = rep(c(1, 3), 10), flat = 0)
  fit <- randomForest(x, x$x, ntree = 1, mtry = 2, replace = FALSE, sampsize = 20)
  new <- data.frame(x = c(-Inf, 2, 2 + 1e-15, Inf))
  expect_identical(unname(predict(fit, new)), c(1, 1, 3, 3))
})

test_that("quantiles cover as they should, where the noise is small and where it is large", {
  withr::local_seed(1)
  draw <- function(n) {
    x <- data.frame(level = runif(n), spread = runif(n), idle = runif(n))
    cbind(x, y = 4 * x$level + rnorm(n, sd = 0.5 + 2 * x$spread))
  }
  fit <- randomForest(y ~ ., draw(2000), ntree = 200, nodesize = 20)
  new <- draw(3000)
  probs <- c(0.05, 0.25, 0.5, 0.75, 0.95)
  quantiles <- predict(fit, new, type = "quantile", probs = probs)
  expect_identical(colnames(quantiles), c("5%", "25%", "50%", "75%", "95%"))
  expect_lt(max(abs(colMeans(new$y <= quantiles) - probs)), 0.04)
  inside <- new$y >= quantiles[, 1] & new$y <= quantiles[, 5]
  expect_lt(max(abs(tapply(inside, new$spread > 0.5, mean) - 0.9)), 0.05)
  expect_gt(cor(quantiles[, 5] - quantiles[, 1], new$spread), 0.7)
})

test_that("quantiles are those of the leaves' examples", {
  d <- forest_data(missing = 0.1)
  fit <- seeded_forest(d$x, d$number, ntree = 9)
  examples <- vapply(fit$ensemble$trees, function(tree) {
    d$number[tree$example[cumsum(tree$column == 0)[walk_stored_tree(tree, d$x)]]]
  }, numeric(120))
  expect_equal(
    predict(fit, d$x, type = "quantile", probs = c(0, 0.3, 1)),
    t(apply(examples, 1, quantile, c(0, 0.3, 1))),
    ignore_attr = TRUE
  )
  expect_error(predict(fit, d$x, type = "quantile", probs = 2), "`probs`")
  expect_error(predict(fit, d$x, type = "prob"), "`type`")
})

test_that("a saved forest predicts, and a damaged one is refused", {
  d <- forest_data()
  fit <- seeded_forest(d$x, d$class, ntree = 3)
  expect_identical(predict(unserialize(serialize(fit, NULL)), d$x), predict(fit, d$x))
  refuses <- function(fit) expect_error(predict(fit, d$x), class = "ironbark_error_fit")
  refuses(replace(fit, "ntree", 6))
  tree <- fit$ensemble$trees[[2]]
  damaged_trees <- list(
    1, list(), replace(tree, "column", list(tree$column[-1])),
    replace(tree, "column", list(tree$column * 9L)), replace(tree, "value", list(tree$value * NA)),
    replace(tree, "value", list(tree$value + 3)), replace(tree, "levels", list(c(tree$levels, 1L)))
  )
  for (damaged in damaged_trees) {
    broken <- fit
    broken$ensemble$trees[[2]] <- damaged
    refuses(broken)
  }
  changes <- list(format = 2L, trees = NULL, trees = list(), nominal = TRUE, cutoff = c(0, 1, 1))
  for (i in seq_along(changes)) {
    broken <- fit
    broken$ensemble[names(changes)[i]] <- changes[i]
    refuses(broken)
  }
})
