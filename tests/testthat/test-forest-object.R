test_that("out-of-bag votes and errors follow from the stored trees", {
  d <- forest_data(missing = 0.1)
  cutoff <- c(0.2, 0.5, 0.3)
  fit <- seeded_forest(d$x, d$class, ntree = 12, keep.inbag = TRUE, cutoff = cutoff, nodesize = 8)
  values <- replace(walked_values(fit, d$x), fit$inbag > 0, NA)
  votes <- counted_votes(values, d$class)
  expect_equal(fit$oob.times, rowSums(votes))
  expect_equal(unname(fit$votes), votes / rowSums(votes))
  shares_after <- function(b) walked_shares(fit, d$x, counts = fit$inbag == 0 & col(fit$inbag) <= b)
  expect_equal(unname(predict(fit, type = "prob")), shares_after(12))
  expect_identical(unname(fit$predicted), elected(shares_after(12), d$class, cutoff))
  expect_equal(fit$confusion[, 1:3], unclass(table(d$class, fit$predicted)), ignore_attr = TRUE)
  expect_equal(fit$confusion[, "class.error"], fit$err.rate[12, -1])
  for (b in 1:12) {
    wrong <- elected(shares_after(b), d$class, cutoff) != d$class
    rates <- c(OOB = mean(wrong, na.rm = TRUE), tapply(wrong, d$class, mean, na.rm = TRUE))
    expect_equal(fit$err.rate[b, ], rates)
  }
  counts <- seeded_forest(d$x, d$class, ntree = 12, nodesize = 8, norm.votes = FALSE)$votes
  expect_equal(unname(counts), votes)
})

test_that("out-of-bag means and errors follow from the stored trees", {
  d <- forest_data(missing = 0.1)
  fit <- seeded_forest(d$x, d$number, ntree = 6, keep.inbag = TRUE)
  values <- replace(walked_values(fit, d$x), fit$inbag > 0, NA)
  means <- function(b) rowMeans(values[, 1:b, drop = FALSE], na.rm = TRUE)
  mse <- vapply(1:6, function(b) mean((means(b) - d$number)^2, na.rm = TRUE), 0)
  expect_equal(unname(fit$predicted), means(6))
  expect_true(anyNA(fit$predicted))
  expect_equal(fit$mse, mse)
  expect_equal(fit$rsq, 1 - mse / (var(d$number) * 119 / 120))
})

test_that("proximities follow from the stored trees", {
  d <- forest_data(70)
  train <- 11:70
  fit <- seeded_forest(d$x[train, ], d$number[train],
    xtest = d$x[1:10, ], ntree = 70, proximity = TRUE, keep.inbag = TRUE, keep.forest = TRUE
  )
  leaves <- walked_leaves(fit, d$x)
  expect_equal(unname(fit$proximity), shared_leaves(replace(leaves[train, ], fit$inbag > 0, NA)))
  expect_equal(unname(fit$test$proximity), shared_leaves(leaves)[1:10, ])
  expect_identical(dimnames(fit$test$proximity), list(paste(1:10), paste(1:70)))
  all <- seeded_forest(d$x[train, ], d$number[train], ntree = 70, proximity = TRUE, oob.prox = 0)
  expect_equal(unname(all$proximity), shared_leaves(leaves[train, ]))
})

test_that("test figures are those of predict()", {
  d <- forest_data()
  test <- forest_data(40, seed = 2)
  fit <- seeded_forest(d$x, d$number, test$x, test$number, ntree = 9, keep.forest = TRUE)
  expect_equal(fit$test$predicted, predict(fit, test$x))
  expect_equal(fit$test$mse[9], mean((predict(fit, test$x) - test$number)^2))
  expect_equal(fit$test$rsq, 1 - fit$test$mse / (var(test$number) * 39 / 40))

  reordered <- factor(test$class, rev(levels(test$class)))
  fit <- seeded_forest(d$x, d$class, test$x, reordered, ntree = 9, keep.forest = TRUE)
  expect_equal(fit$test$votes, predict(fit, test$x, type = "vote"))
  expect_equal(fit$test$err.rate[[9, "Test"]], mean(predict(fit, test$x) != test$class))
  expect_null(seeded_forest(d$x, d$class, test$x, ntree = 2)$ensemble$trees)
})

test_that("ordered classes stay ordered", {
  fit <- randomForest(iris[1:4], ordered(iris$Species), iris, ntree = 2, keep.forest = TRUE)
  for (predicted in list(fit$predicted, fit$test$predicted, predict(fit, iris))) {
    expect_s3_class(predicted, "ordered")
  }
})

test_that("corr.bias applies one line to old and new predictions", {
  d <- forest_data()
  y <- d$number + 100
  plain <- seeded_forest(d$x, y, ntree = 30)
  fit <- seeded_forest(d$x, y, d$x, y, ntree = 30, corr.bias = TRUE, keep.forest = TRUE)
  line <- lm(y ~ plain$predicted)
  expect_equal(fit$coefs, unname(coef(line)))
  expect_equal(fit$mse[30], mean(residuals(line)^2))
  expect_equal(predict(fit, d$x), fit$coefs[1] + fit$coefs[2] * predict(plain, d$x))
  expect_equal(fit$test$predicted, predict(fit, d$x))
})

test_that("components have the original's names and shapes", {
  skip_if_not_installed("randomForest")
  d <- forest_data()
  shape <- function(x) if (is.list(x)) lapply(x, shape) else list(length(x), dimnames(x), names(x))
  for (y in d[c("number", "class")]) {
    arguments <- list(
      d$x[-(1:20), ], y[-(1:20)], d$x[1:20, ], y[1:20],
      ntree = 20, localImp = TRUE, proximity = TRUE, keep.inbag = TRUE
    )
    ours <- do.call(randomForest, arguments)
    theirs <- do.call(randomForest::randomForest, arguments)
    parts <- setdiff(names(theirs), c("call", "forest", "y"))
    expect_identical(shape(unclass(ours)[parts]), shape(unclass(theirs)[parts]))
  }
  fit <- seeded_forest(d$x, d$class, ntree = 2)
  expect_error(randomForest::getTree(fit), "No forest component")
})

test_that("rows of weight 0 are predicted, but count in no error and no importance", {
  d <- forest_data(200)
  weights <- rep(1:0, 100)
  figures <- c("mse", "rsq", "err.rate", "confusion", "importance", "coefs")
  for (y in d[c("number", "class")]) {
    fit <- function(y, seed = 1) {
      seeded_forest(d$x, y,
        weights = weights, ntree = 20, importance = TRUE, corr.bias = is.numeric(y), seed = seed
      )
    }
    spoilt <- replace(y, weights == 0, rev(y[weights == 0]))
    expect_identical(unclass(fit(spoilt))[figures], unclass(fit(y))[figures])
    expect_false(anyNA(fit(y)$predicted[weights == 0]))
  }
  combined_errors <- function(y) combine(fit(y), fit(y, 2))$err.rate
  expect_identical(combined_errors(spoilt), combined_errors(y))
})

test_that("`corr.bias` does not turn a monotone forest round", {
  fit <- function(...) seeded_forest(mpg ~ wt, mtcars, ntree = 50, monotone = c(wt = 1), ...)
  expect_lt(cor(fit()$predicted, mtcars$mpg), 0)
  expect_equal(fit(corr.bias = TRUE)$coefs, c(mean(mtcars$mpg), 0))
})
