# The weighted chance that a case has the higher probability.
area_by_pairs <- function(p, is_case, w) {
  cases <- rowsum(w * is_case, round(p, 11))
  others <- rowsum(w * !is_case, round(p, 11))
  wins <- (1 + sign(outer(seq_along(cases), seq_along(others), "-"))) / 2
  sum(outer(c(cases), c(others)) * wins) / (sum(cases) * sum(others))
}

class_scores <- function(fit, test, y, w, loss) {
  predicted <- predict(fit, test, "class")
  p <- predict(fit, test)
  joint <- proportions(tapply(w, list(y, predicted), sum, default = 0))
  chance <- sum(rowSums(joint) * colSums(joint))
  is_class <- outer(y, levels(y), "==")
  c(
    if (!is.null(loss)) sum(joint * loss), sum(diag(joint)),
    (sum(diag(joint)) - chance) / (1 - chance),
    mean(vapply(seq_len(ncol(p)), function(k) area_by_pairs(p[, k], is_class[, k], w), 1)),
    weighted.mean(rowSums((p - is_class)^2) / 2, w),
    weighted.mean(-log(pmax(rowSums(p * is_class), 1e-15)), w)
  )
}

# The measures of separate fits to each fold, in the order of `resamples`.
separate_scores <- function(formula, data, grid, folds, ...) {
  truth <- eval(formula[[2]], data)
  parms <- list(...)$parms
  counts <- if (is.null(data$w)) rep(1, nrow(data)) else data$w
  if (!is.null(parms$prior)) counts <- counts * c(parms$prior / tapply(counts, truth, sum))[truth]
  score <- function(cp, fit, fold) {
    y <- truth[folds == fold]
    w <- counts[folds == fold]
    pruned <- if (cp > min(grid)) prune(fit, cp) else fit
    if (is.factor(y)) {
      return(class_scores(pruned, data[folds == fold, ], y, w, parms$loss))
    }
    p <- predict(pruned, data[folds == fold, ])
    explained <- if (var(p[w > 0]) > 0) cov.wt(cbind(y, p), w / sum(w), TRUE)$cor[2]^2 else NA
    c(sqrt(weighted.mean((y - p)^2, w)), explained, weighted.mean(abs(y - p), w))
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
        metric <- if (case[[1]][[2]] != "y") "ROC"
        tuned <- do.call(tune_cp, c(arguments, list(weights = weights, metric = metric)))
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

test_that("a rare class is found by its weight, loss, prior or probability", {
  withr::local_seed(5)
  data <- data.frame(x = runif(2000))
  data$y <- factor(runif(2000) < ifelse(data$x > 0.5, 0.3, 0.02))
  n_nodes <- function(...) nrow(tune_cp(y ~ x, data, c(0.05, 1), folds = 3, ...)$fit$frame)
  expect_identical(n_nodes(), 1L)
  expect_identical(n_nodes(parms = list(loss = rbind(c(0, 1), c(5, 0)))), 3L)
  expect_identical(n_nodes(parms = list(prior = c(0.5, 0.5))), 3L)
  weighted <- tune_cp(y ~ x, data, c(0.05, 1), folds = 3, weights = ifelse(y == "TRUE", 5, 1))
  expect_identical(weighted$cp, 0.05)
  for (metric in c("ROC", "Brier", "logLoss")) {
    expect_identical(tune_cp(y ~ x, data, c(-1, 1), 3, metric = metric, maxdepth = 1)$cp, -1)
  }
})

test_that("a fold without weight has no score", {
  folds <- rep_len(1:4, 32)
  tuned <- tune_cp(mpg ~ wt, mtcars, 0.01, folds, weights = as.numeric(folds > 1), minsplit = 4)
  expect_identical(is.na(tuned$resamples$RMSE), c(TRUE, FALSE, FALSE, FALSE))
})

test_that("rsample's folds are taken, and its other resamples refused", {
  skip_if_not_installed("rsample")
  withr::local_seed(6)
  repeated <- rsample::vfold_cv(airquality, 3, repeats = 2)
  tuned <- tune_cp(Ozone ~ ., airquality, 0.01, repeated)
  kept <- which(!is.na(airquality$Ozone))
  for (i in 1:6) {
    held_out <- kept[tuned$folds[, (i + 2) %/% 3] == (i - 1) %% 3 + 1]
    expect_identical(held_out, intersect(kept, rsample::complement(repeated$splits[[i]])))
  }
  grouped <- rsample::group_vfold_cv(mtcars, "cyl")
  expect_equal(
    rpart(mpg ~ wt, mtcars, xval = grouped)$cptable,
    rpart(mpg ~ wt, mtcars, xval = mtcars$cyl)$cptable
  )
  others <- list(
    rsample::bootstraps(mtcars, 3), rsample::mc_cv(mtcars, times = 3),
    rsample::rolling_origin(mtcars, 20), rsample::apparent(mtcars)
  )
  for (folds in others) {
    expect_refused(tune_cp(mpg ~ wt, mtcars, folds = folds), "argument", "each row out once")
  }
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

test_that("a root's Kappa, and the spread of equal scores, are exactly 0", {
  d <- data.frame(x = 1:90, y = rep(c("a", "b", "c"), c(63, 18, 9)), w = 0.1)
  tuned <- tune_cp(y ~ x, d, c(0.01, 2), rep_len(1:9, 90), weights = w)
  expect_identical(unlist(tuned$results[2, -(1:2)]), c(Kappa = 0, AccuracySD = 0, KappaSD = 0))
  for (tuned in list(tuned, withr::with_seed(1, tune_cp(Kyphosis ~ ., kyphosis)))) {
    expect_no_match(capture.output(print(tuned)), "e-[0-9]")
  }
})

test_that("under a budget of leaves, each `cp` is scored by the trees that it would grow", {
  folds <- rep_len(1:3, 1000)
  grid <- c(0.001, 0.012, 0.02)
  for (lookahead in c(FALSE, TRUE)) {
    by_hand <- function(cp, fold) {
      fit <- rpart(depth ~ ., quakes[folds != fold, ],
        cp = cp, xval = 0, maxleaves = 9, lookahead = lookahead
      )
      sqrt(mean((predict(fit, quakes) - quakes$depth)[folds == fold]^2))
    }
    tuned <- tune_cp(depth ~ ., quakes, grid, folds, maxleaves = 9, lookahead = lookahead)
    scores <- tuned$resamples
    expect_equal(scores$RMSE, mapply(by_hand, scores$cp, scores$fold))
  }
})
