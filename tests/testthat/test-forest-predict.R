test_that("every type of prediction follows from the stored trees", {
  d <- forest_data(missing = 0.1)
  new <- forest_data(50, missing = 0.2, seed = 2)$x
  for (nodesize in c(15, 1)) {
    fit <- seeded_forest(d$x, d$class, ntree = 6, nodesize = nodesize, keep.inbag = TRUE)
    values <- walked_values(fit, new)
    votes <- counted_votes(values, d$class)
    shares <- walked_shares(fit, d$x, new)
    expect_identical(unname(predict(fit, new)), elected(shares, d$class))
    expect_equal(unname(predict(fit, new, type = "prob")), shares)
    expect_equal(unname(predict(fit, new, type = "vote")), votes / 6)
    expect_equal(unname(predict(fit, new, type = "vote", norm.votes = FALSE)), votes)
    expect_identical(
      unname(predict(fit, new, type = "class", cutoff = c(high = 0.1, low = 0.3, mid = 0.6))),
      elected(shares, d$class, c(0.3, 0.6, 0.1))
    )
  }
  expect_true(any(apply(shares, 1, function(row) sum(row == max(row)) > 1)))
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
  expect_equal(predict(fit, type = "vote"), fit$votes)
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

test_that("a row without any predictor has no prediction", {
  d <- forest_data()
  new <- d$x[1:3, ]
  new[2, ] <- NA
  new[3, -3] <- NA
  expected <- c(`1` = FALSE, `2` = TRUE, `3` = FALSE)
  fit <- seeded_forest(d$x, d$number, new, d$number[1:3], ntree = 50, keep.forest = TRUE)
  expect_identical(is.na(predict(fit, new)), expected)
  expect_identical(is.na(predict(fit, new, type = "interval")[, "upper"]), expected)
  expect_equal(fit$test$mse[50], mean((predict(fit, new) - d$number[1:3])^2, na.rm = TRUE))
  fit <- seeded_forest(d$x, d$class, ntree = 5)
  expect_identical(is.na(predict(fit, new)), expected)
  expect_identical(is.na(predict(fit, new, type = "prob")[, 1]), expected)
  # A new level is a value, and so is one that no tree needs.
  expect_false(anyNA(suppressWarnings(predict(fit, transform(new, f = "z")))))
  fit <- seeded_forest(data.frame(u = d$x$u, flat = 0), d$number, ntree = 2)
  expect_false(is.na(predict(fit, data.frame(u = NA, flat = 0))))
})

test_that("a row alone is predicted as it is among many", {
  d <- forest_data(600, missing = 0.1)
  d$x$many <- factor(findInterval(d$number, quantile(d$number, 1:70 / 71)))
  fit <- seeded_forest(d$x, d$number, ntree = 5)
  alone <- vapply(1:40, function(row) predict(fit, d$x[row, ]), 0)
  expect_identical(alone, unname(predict(fit, d$x))[1:40])
})

test_that("a saved forest predicts, and a damaged one is refused", {
  d <- forest_data()
  fit <- seeded_forest(d$x, d$class, ntree = 3)
  expect_identical(predict(unserialize(serialize(fit, NULL)), d$x), predict(fit, d$x))
  refuses <- function(fit) expect_error(predict(fit, d$x), class = "ironbark_error_fit")
  refuses(replace(fit, "ntree", 6))
  trees <- fit$ensemble$trees
  damages <- list(
    column = trees$column[-1], column = trees$column * 9L, value = trees$value * NA,
    value = trees$value + 3, pool = c(trees$pool, 1L), link = -trees$link, link = trees$link + 999L,
    n_nodes = trees$n_nodes + c(2L, -4L, 1L), draws = NULL, used = 0L
  )
  for (i in seq_along(damages)) {
    broken <- fit
    broken$ensemble$trees[names(damages)[i]] <- damages[i]
    refuses(broken)
  }
  changes <- list(format = 3L, trees = NULL, trees = list(), n_levels = 1L, cutoff = c(0, 1, 1))
  for (i in seq_along(changes)) {
    broken <- fit
    broken$ensemble[names(changes)[i]] <- changes[i]
    refuses(broken)
  }
})

test_that("an option of another type of prediction is an error", {
  fit <- seeded_forest(mpg ~ wt, mtcars, ntree = 3)
  expect_refused(predict(fit, mtcars, level = 0.8), "argument", "interval")
  expect_refused(predict(fit, mtcars, "interval", probs = 0.8), "argument", "quantile")
  expect_refused(predict(fit, mtcars, times = 1), "argument", "survival")
})

test_that("on fine columns the leaves are pure, so probabilities are shares of votes", {
  fit <- seeded_forest(Species ~ ., iris, ntree = 300)
  expect_identical(predict(fit, iris, "prob"), predict(fit, iris, "vote"))
})

test_that("many rows and single rows agree on factors of any length, with holes", {
  withr::local_seed(1)
  for (n_levels in c(53, 54, 64, 1024, 1025)) {
    codes <- replace(sample(n_levels, 4000, TRUE), 1:200, NA)
    d <- data.frame(f = factor(codes, seq_len(n_levels)), x = runif(4000))
    d$y <- ifelse(is.na(codes), 2, codes %% 5) + d$x
    fit <- randomForest(y ~ ., d, ntree = 3, mtry = 2)
    rows <- c(1:3, which(codes %in% c(1, 63, 64, n_levels))[1:12])
    alone <- vapply(rows, function(row) predict(fit, d[row, ]), 0)
    expect_identical(alone, unname(predict(fit, d)[rows]))
    expect_gt(fit$rsq[3], 0.3)
  }
})
