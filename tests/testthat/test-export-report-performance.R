performance_of <- function(fit, newdata = NULL, positive = NULL) {
  held_out_performance(fit, newdata, positive, NULL)
}

# The chance that a row of the class scores above another row, by looking at every pair.
pairwise_auc <- function(score, is_class, weights = rep(1, length(score))) {
  wins <- (sign(outer(score[is_class], score[!is_class], "-")) + 1) / 2
  stats::weighted.mean(wins, outer(weights[is_class], weights[!is_class]))
}

test_that("on new data, the figures are those of predict()", {
  withr::local_seed(1)
  data <- transform(awkward_data(500), y = factor(y > 0.3))
  test <- data[1:200, ]
  for (grow in c(rpart, tree, function(...) randomForest(..., ntree = 20))) {
    fit <- grow(y ~ ., data[-(1:200), ])
    score <- predict(fit, test, type = if (inherits(fit, "tree")) "vector" else "prob")[, 2]
    counts <- table(observed = test$y, predicted = predict(fit, test, type = "class"))
    figures <- performance_of(fit, test, 2)
    expect_equal(figures$confusion, counts)
    expect_equal(figures$measures, c(
      accuracy = sum(diag(counts)) / 200, baseline_accuracy = mean(test$y == "FALSE"),
      auc = pairwise_auc(score, test$y == "TRUE"), sensitivity = proportions(counts, 1)[2, 2],
      precision = proportions(counts, 2)[2, 2]
    ))
    with(figures$calibration, {
      expect_equal(c(sum(n * predicted), sum(n * observed)), c(sum(score), sum(test$y == "TRUE")))
    })
    fit <- grow(mpg ~ wt + hp, mtcars[1:24, ])
    errors <- mtcars$mpg[25:32] - predict(fit, mtcars[25:32, ])
    measures <- performance_of(fit, mtcars[25:32, ])$measures
    expect_equal(measures[1:2], c(rmse = sqrt(mean(errors^2)), mae = mean(abs(errors))))
  }
})

test_that("new classes count as errors, and rows without a response are left out", {
  new <- transform(iris, Species = replace(as.character(Species), 1:3, c("rose", "rose", NA)))
  figures <- performance_of(rpart(Species ~ ., iris), new)
  expect_identical(c(figures$n, figures$left_out), c(149L, 1L))
  expect_equal(unname(figures$confusion["rose", ]), c(2, 0, 0))
  expect_equal(figures$measures[["accuracy"]], 141 / 149)
})

test_that("on the fit's own folds, the error is that of its table, by weight", {
  withr::local_seed(1)
  data <- cbind(awkward_data(200), w = runif(200), fold = 1:5)
  fit <- prune(rpart(y ~ . - w - fold, data, weights = w, xval = data$fold), leaves = 4)
  squares <- performance_of(fit)$measures[["rmse"]]^2 * sum(data$w)
  expect_equal(squares / fit$frame$dev[1], fit$cptable[nrow(fit$cptable), "xerror"])
})

test_that("each row is predicted by a tree grown without its fold", {
  withr::local_seed(1)
  data <- data.frame(x = runif(120), z = runif(120), w = runif(120))
  data$y <- factor(data$x + rnorm(120, sd = 0.3) > 0.6)
  growers <- list(
    function(d) rpart(y ~ x, d, weights = w, parms = list(prior = c(0.7, 0.3)), maxdepth = 1),
    function(d) prune.tree(tree(y ~ x + z, d, weights = w), best = 2)
  )
  for (grow in growers) {
    fit <- grow(data)
    folds <- report_folds(fit, 120)
    expect_identical(tabulate(folds), rep(12L, 10))
    before <- .Random.seed
    figures <- performance_of(fit, positive = 2)
    expect_identical(.Random.seed, before)
    score <- numeric(120)
    for (k in 1:10) score[folds == k] <- predict(grow(data[folds != k, ]), data[folds == k, ])[, 2]
    own <- unique(predict(fit, data)[, 2])
    score <- own[max.col(-abs(outer(score, own, "-")), "first")]
    expected <- pairwise_auc(score, data$y == "TRUE", data$w)
    # Under priors, a fold's classes keep the weight per row that they have in all the data.
    tolerance <- if (inherits(fit, "rpart")) 0.05 else 1e-8
    expect_equal(figures$measures[["auc"]], expected, tolerance = tolerance)
  }
})

test_that("chance differences between the folds do not rank the rows", {
  withr::local_seed(1)
  data <- data.frame(x = rep(0:1, 100), time = rexp(200))
  data$y <- factor(xor(data$x == 1, runif(200) < 0.15))
  for (fit in list(rpart(y ~ x, data), tree(y ~ x, data))) {
    figures <- performance_of(fit, positive = 2)
    expect_equal(figures$measures[["auc"]], pairwise_auc(data$x, data$y == "TRUE"))
    expect_equal(figures$calibration$observed, as.vector(tapply(data$y == "TRUE", data$x, mean)))
  }
  for (root in list(rpart(y ~ time, data, cp = 1), rpart(y ~ 1, data))) {
    expect_equal(performance_of(root, positive = 2)$measures[["auc"]], 0.5)
  }
  skip_if_not_installed("survival")
  root <- rpart(survival::Surv(time) ~ x, data, cp = 1)
  expect_equal(performance_of(root)$measures[["concordance"]], 0.5)
})

test_that("a forest is judged out of bag", {
  withr::local_seed(1)
  fit <- randomForest(Species ~ ., iris, ntree = 30)
  expect_equal(c(performance_of(fit)$confusion), c(fit$confusion[, 1:3]))
  fit <- randomForest(mtcars[-1], mtcars$mpg, ntree = 30)
  expect_equal(performance_of(fit)$measures[["rmse"]]^2, fit$mse[30])
  expect_equal(performance_of(fit, mtcars)$predictions$observed, mtcars$mpg)
})

test_that("rates are judged as counts of events, and survival by concordance", {
  fit <- rpart(cbind(wt, carb) ~ hp + offset(log(gear)), mtcars, method = "poisson")
  expected <- unname(predict(fit, mtcars)) * mtcars$wt * mtcars$gear
  expect_equal(performance_of(fit, mtcars)$predictions$predicted, expected)
  expect_equal(performance_of(fit)$predictions$observed, mtcars$carb)

  skip_if_not_installed("survival")
  fit <- rpart(survival::Surv(pgtime, pgstat) ~ age + grade, stagec)
  expect_gt(performance_of(fit)$measures[["concordance"]], 0.6)
  fit <- randomForest(survival::Surv(pgtime, pgstat) ~ age + grade, stagec, ntree = 20)
  expect_equal(performance_of(fit)$measures[["concordance"]], fit$concordance)
})
