# The measures of separate fits to each fold, in the order of `resamples`.
separate_scores <- function(formula, data, grid, folds, ...) {
  truth <- eval(formula[[2]], data)
  score <- function(cp, fit, fold) {
    y <- truth[folds == fold]
    pruned <- if (cp > min(grid)) prune(fit, cp) else fit
    p <- predict(pruned, data[folds == fold, ], if (is.factor(y)) "class" else "vector")
    if (is.factor(y)) {
      chance <- sum(table(y) * table(p)) / length(y)^2
      return(c(mean(p == y), (mean(p == y) - chance) / (1 - chance)))
    }
    c(sqrt(mean((y - p)^2)), suppressWarnings(cor(y, p))^2, mean(abs(y - p)))
  }
  of_fold <- function(fold) {
    train <- data[folds != fold, ]
    fit <- do.call(rpart, list(formula, train, train$w, cp = min(grid), xval = 0, ...))
    do.call(rbind, lapply(grid, score, fit, fold))
  }
  do.call(rbind, lapply(sort(unique(folds)), of_fold))
}

tuning_data <- function(n) {
  data <- data.frame(a = runif(n), b = sample(9, n, TRUE))
  data$f <- factor(sample(letters[1:5], n, TRUE))
  data$y <- 3 * data$a + sin(data$b) + (data$f == "b") + rnorm(n)
  data$two <- factor(data$y > 2.5)
  data$three <- cut(data$y, c(-Inf, 1, 2, Inf))
  data$a[sample(n, n / 10)] <- NA
  data
}

test_that("each fold scores as a separate fit to the other rows does", {
  withr::local_seed(1)
  grid <- c(0, 0.002, 0.01, 0.02, 0.05, 0.3, 1)
  cases <- list(
    list(y ~ a + b + f), list(y ~ a + f + offset(b), usesurrogate = 0),
    list(two ~ a + b + f, minsplit = 5), list(two ~ a + b + f, parms = list(prior = c(0.3, 0.7))),
    list(three ~ a + b + f, parms = list(split = "information"), cost = 1:3),
    list(three ~ a + b + f, parms = list(loss = matrix(c(0, 1, 2, 3, 0, 1, 1, 2, 0), 3)))
  )
  for (n in c(150, 3000)) {
    for (weights in list(NULL, sample(0:3, n, TRUE))) {
      data <- tuning_data(n)
      data$w <- weights
      folds <- sample(3, n, TRUE)
      for (case in cases) {
        arguments <- c(case[1], list(data, grid, folds), case[-1])
        tuned <- do.call(tune_cp, c(arguments, list(weights = weights)))
        scores <- unname(as.matrix(tuned$resamples[-(1:3)]))
        expect_equal(scores, do.call(separate_scores, arguments))
      }
    }
  }
})

test_that("the figures and the choice are caret's", {
  skip_if_not_installed("caret")
  withr::local_seed(2)
  grid <- seq(0.005, 0.7, length.out = 20)
  # In regression, rpart settles tied splits by rounding noise, so that data has no ties.
  for (data in list(iris[5:1], kyphosis, tuning_data(200)[c("y", "b", "f")])) {
    formula <- reformulate(".", names(data)[1])
    tuned <- tune_cp(formula, data, grid, folds = 3, repeats = 2, minsplit = 8)
    index <- Map(function(k, r) which(tuned$folds[, r] != k), 1:3, rep(1:2, each = 3))
    by_caret <- function(choice) {
      plan <- caret::trainControl("cv", 6, index = index, selectionFunction = choice)
      # caret warns where R squared is undefined.
      suppressWarnings(caret::train(
        data[-1], data[[1]], "rpart",
        tuneGrid = data.frame(cp = grid), trControl = plan, control = rpart.control(minsplit = 8)
      ))
    }
    best <- by_caret("best")
    expect_equal(tuned$results, best$results)
    expect_identical(tuned$cp, best$bestTune$cp)
    expect_equal(predict(tuned, data), predict(best$finalModel, data))
    cautious <- tune_cp(formula, data, grid, asplit(tuned$folds, 2), rule = "1se", minsplit = 8)
    expect_identical(cautious$cp, by_caret("oneSE")$bestTune$cp)
  }
})

test_that("the scale of the response and the number of threads change nothing", {
  withr::local_seed(3)
  data <- tuning_data(4000)
  folds <- sample(4, 4000, TRUE)
  results <- function(formula) tune_cp(formula, data, c(0.01, 0.1, 1), folds)$results
  plain <- results(y ~ a + b)
  expect_identical(withr::with_options(list(ironbark.threads = 1), results(y ~ a + b)), plain)
  expect_equal(results(y + 1e9 ~ a + b), plain, tolerance = 1e-5)
  errors <- c("RMSE", "MAE", "RMSESD", "MAESD")
  for (scale in c(1e160, 1e-160)) {
    scaled <- at_any_scale(results(y * scale ~ a + b))
    scaled[errors] <- scaled[errors] / scale
    expect_equal(scaled, plain)
  }
})

test_that("the final fit is what its call gives", {
  withr::local_seed(4)
  tuned <- tune_cp(Ozone ~ ., airquality, metric = "MAE", subset = Month > 5, minsplit = 9)
  expect_identical(tuned$cp, with(tuned$results, max(cp[MAE == min(MAE)])))
  again <- eval(tuned$fit$call)
  expect_equal(tuned$fit[c("frame", "splits", "control")], again[c("frame", "splits", "control")])
  expect_identical(model.frame(tuned$fit)$Ozone, model.frame(again)$Ozone)
})

test_that("drawn folds share out the classes", {
  tuned <- tune_cp(Species ~ ., iris, 0.1, folds = 5)
  expect_true(all(table(iris$Species, tuned$folds) == 10))
})

test_that("a constant response and single held-out rows can be scored", {
  constant <- tune_cp(rep(0.1, 32) ~ wt, mtcars, c(0, 0.1))
  expect_equal(constant$results$RMSE, c(0, 0))
  expect_identical(constant$cp, 0.1)
  expect_refused(tune_cp(mpg ~ wt, mtcars, folds = 32, metric = "Rsq"), "data", "undefined")
})

test_that("bad arguments are named", {
  expect_refused(tune_cp(mpg ~ ., mtcars, c(0.1, NA)), "argument", "`cp`")
  expect_refused(tune_cp(mpg ~ ., mtcars, folds = 1), "argument", "`folds`")
  expect_refused(tune_cp(mpg ~ ., mtcars, folds = list()), "argument", "`folds`")
  expect_refused(tune_cp(mpg ~ ., mtcars, folds = 33), "argument", "33 folds of 32 rows")
  expect_refused(tune_cp(mpg ~ ., mtcars, folds = 1:5), "argument", "each of the 32 rows")
  expect_refused(tune_cp(mpg ~ ., mtcars, folds = mtcars$cyl, repeats = 2), "argument", "list")
  expect_refused(tune_cp(mpg ~ ., mtcars, metric = "Kappa"), "argument", "\"RMSE\"")
  expect_refused(tune_cp(mpg ~ ., mtcars, xval = 5), "argument", "`folds`")
  expect_refused(tune_cp(mpg ~ ., mtcars, minsplt = 5), "argument", "`minsplit`")
  expect_refused(tune_cp(carb ~ ., mtcars, method = "poisson"), "argument", "prune_cv")
})
