d <- explain_data()

expect_mean_predictions <- function(fit, variables, data = d, ..., n_points = 4, type = NULL) {
  found <- partial_dependence(fit, variables, data, n_points = n_points, ...)
  arguments <- c(list(fit, unique(as.data.frame(found)[variables]), data), list(...), type = type)
  expect_equal(found$prediction, do.call(means_by_predict, arguments), tolerance = 1e-12)
}

test_that("it is the mean prediction of a tree, however that treats missing values", {
  fits <- c(
    lapply(0:2, function(use) rpart(y ~ a + b + f + o, d, cp = 0.002, usesurrogate = use)),
    list(
      rpart(class ~ a + b + f + o, d, parms = list(prior = c(0.6, 0.3, 0.1))),
      rpart(cbind(z, count) ~ a + b + f + o, d, method = "poisson"),
      tree(y ~ a + b + f + o, d), tree(two ~ a + b + f + o, d), rpart(y ~ a + b + f + o, d, cp = 1)
    )
  )
  for (fit in fits) {
    expect_mean_predictions(fit, "b", weights = d$w)
    expect_mean_predictions(fit, c("o", "a"))
  }
})

test_that("it is the mean prediction of a forest", {
  set.seed(1)
  d$many <- factor(sample(70, 150, TRUE))
  fit <- randomForest(y ~ a + b + f + many, d, ntree = 5, corr.bias = TRUE)
  expect_mean_predictions(fit, "many", d[c(1:150, 1:150), ])
  expect_mean_predictions(fit, c("f", "a"), d, weights = d$w)
  expect_mean_predictions(fit, c("b", "many"), d, n_points = 2)
  for (classwt in list(NULL, c(1, 5, 2))) {
    fit <- randomForest(class ~ a + b + f, d, ntree = 5, nodesize = 5, classwt = classwt)
    expect_mean_predictions(fit, c("a", "f"), weights = d$w, type = "prob")
  }
})

test_that("it is the mean rate of a survival fit, and follows a forest's offset", {
  fit <- seeded_forest(y ~ a + f + offset(z), d, weights = d$w, ntree = 5)
  expect_mean_predictions(fit, c("a", "f"), weights = d$w)
  expect_mean_predictions(fit, c("z", "a"))
  skip_if_not_installed("survival")
  formula <- survival::Surv(1 / y^2, z > 0.2) ~ a + b + f + o
  expect_mean_predictions(seeded_forest(formula, d, ntree = 5), c("f", "a"), weights = d$w)
  expect_mean_predictions(rpart(formula, d), c("f", "a"), weights = d$w)
})

test_that("every term and offset that reads a variable follows it", {
  d <- explain_data(missing = 0)
  fit <- rpart(y ~ log(b) + I(b > 2) + poly(a, 2) + I(a / z) + f + offset(w), d, cp = 0)
  d$w[1] <- NA
  for (variables in list("b", "a", c("z", "b"), "w")) expect_mean_predictions(fit, variables, d)
  fit <- rpart(y ~ b + log(b + a) + a, d)
  expect_equal(partial_dependence(fit, "b"), partial_dependence(fit, "b", d))
})

test_that("results do not depend on the threads", {
  set.seed(1)
  fit <- randomForest(y ~ a + b + f, d, ntree = 10)
  on_threads <- function(n) {
    withr::local_options(ironbark.threads = n)
    partial_dependence(fit, "a", d[rep(1:150, 9), ])
  }
  expect_identical(on_threads(1), on_threads(2))
})

test_that("the grid suits each kind of variable", {
  cars <- transform(mtcars, day = as.Date("2020-01-01") + 1:32, class = vs > 0, text = c("y", "x"))
  fit <- rpart(mpg ~ factor(carb) + wt + gear + day + class + text, cars)
  grid <- function(name, ...) partial_dependence(fit, name, cars, n_points = 3, ...)[[name]]
  expect_identical(grid("carb"), c(1, 2, 3, 4, 6, 8))
  expect_identical(grid("gear"), c(3, 4, 5))
  expect_equal(grid("wt"), c(1.513, 3.4685, 5.424))
  expect_equal(grid("day"), as.Date("2020-01-01") + c(1, 16.5, 32))
  expect_identical(grid("class"), c(FALSE, TRUE))
  expect_identical(grid("text"), factor(c("x", "y")))
  expect_identical(grid("wt", grid = list(wt = c(9, NA))), c(9, NA))
  expect_named(partial_dependence(fit, c("wt", "text")), c("wt", "text", "prediction"))
  fit <- rpart(text ~ class + wt, cars)
  expect_named(partial_dependence(fit, "class"), c("class", ".class", "prediction"))
})

test_that("bad arguments are named", {
  fit <- rpart(y ~ a + f, d)
  refuses <- function(pattern, ...) {
    expect_error(partial_dependence(fit, ...), pattern, class = "ironbark_error")
  }
  refuses("`variables`", c("a", "a"), d)
  refuses("no column `aa`", "aa", d)
  refuses("`z` is not a predictor", "z", d)
  refuses("`data`", "a", 1:3)
  refuses("finite values", "a", d[0, ])
  refuses("`grid`", "a", d, grid = list(f = "a"))
  refuses("`grid\\$a`", "a", d, grid = list(a = NULL))
  refuses("held numbers", "a", d, grid = list(a = "x"))
  refuses("`n_points`", "a", d, n_points = 1e6)
  refuses("`weights`", "a", d, weights = 1)
  refuses("`variables`")
  fit <- rpart(y ~ log(b), d)
  refuses("Give `data` with a column `b`", "b")
})

test_that("means add up over several slabs of rows, tiles of points and groves of trees", {
  withr::local_seed(1)
  d <- data.frame(a = runif(4200), b = runif(4200))
  d$y <- factor(d$a + d$b + rnorm(4200, sd = 0.3) > 1)
  grid <- seq(0, 1, length.out = 130)
  points <- c(1, 128, 129, 130)
  for (classwt in list(NULL, c(1, 3))) {
    fit <- randomForest(y ~ ., d, ntree = 10, nodesize = 50, classwt = classwt)
    found <- partial_dependence(fit, "a", d, grid = list(a = grid))
    at <- function(x) mean(predict(fit, transform(d, a = x), "prob")[, 2])
    expect_equal(found$prediction[found$class == "TRUE"][points], vapply(grid[points], at, 0))
  }
})
