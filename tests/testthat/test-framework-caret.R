skip_if_not_installed("caret")

train_seeded <- function(method, x, y, ..., plan = caret::trainControl("cv", 3)) {
  withr::local_seed(1)
  # caret warns where a constant prediction leaves R squared undefined.
  withCallingHandlers(
    caret::train(x, y, method, trControl = plan, ...),
    warning = function(w) if (grepl("in resampled", w$message)) invokeRestart("muffleWarning")
  )
}

test_that("a tree is tuned as caret tunes the original", {
  with_probabilities <- caret::trainControl(
    "cv", 3,
    classProbs = TRUE, summaryFunction = caret::mnLogLoss
  )
  cases <- list(
    list(kyphosis[-1], kyphosis$Kyphosis, plan = with_probabilities, metric = "logLoss"),
    list(as.matrix(iris[1:2]), iris$Species, weights = rep(1:3, 50), tuneLength = 4),
    list(warpbreaks[-1], warpbreaks$breaks, tuneLength = 8, control = rpart.control(minsplit = 5)),
    list(mtcars[c("wt", "qsec")], mtcars$mpg, tuneGrid = data.frame(cp = 0.05))
  )
  for (case in cases) {
    ours <- do.call(train_seeded, c(list(caret_model("rpart")), case))
    theirs <- do.call(train_seeded, c("rpart", case))
    x <- case[[1]]
    expect_s3_class(ours$finalModel, "ironbark_rpart")
    expect_equal(ours$results, theirs$results)
    expect_equal(predict(ours, x), predict(theirs, x))
    if (is.factor(case[[2]])) expect_equal(predict(ours, x, "prob"), predict(theirs, x, "prob"))
    # caret overlooks some of the original's surrogates, so its importance stands in.
    expect_setequal(caret::predictors(ours), names(theirs$finalModel$variable.importance))
    importance <- function(fit) caret::varImp(fit)$importance[colnames(x), ]
    expect_equal(importance(ours), importance(theirs))
  }
})

test_that("the formula interface works, with a control list, and the final tree can be drawn", {
  skip_if_not_installed("rpart.plot")
  withr::local_pdf(NULL)
  tuned <- caret::train(
    breaks ~ ., transform(warpbreaks, tension = factor(tension, labels = c("a b", "c-d", "e"))),
    method = caret_model(), control = rpart.control(maxdepth = 1),
    tuneGrid = data.frame(cp = 0), trControl = caret::trainControl("none")
  )
  expect_identical(nrow(tuned$finalModel$frame), 3L)
  expect_identical(tuned$finalModel$control$cp, 0)
  expect_silent(rpart.plot::rpart.plot(tuned$finalModel))
})

test_that("varImp() and predictors() read a tree as they read the original's", {
  ours <- rpart(Mileage ~ ., car.test.frame)
  theirs <- rpart::rpart(Mileage ~ ., car.test.frame)
  for (surrogates in c(TRUE, FALSE)) {
    for (competes in c(TRUE, FALSE)) {
      expected <- caret::varImp(theirs, surrogates = surrogates, competes = competes)
      found <- caret::varImp(ours, surrogates = surrogates, competes = competes)
      expect_equal(found[rownames(expected), , drop = FALSE], expected)
    }
  }
  expect_setequal(caret::predictors(ours, surrogate = FALSE), setdiff(ours$frame$var, "<leaf>"))
  expect_setequal(caret::predictors(ours), names(ours$variable.importance))
  root <- rpart(mpg ~ wt + hp, mtcars, cp = 1)
  expect_identical(caret::predictors(root), character())
  expect_identical(caret::varImp(root), data.frame(Overall = c(wt = 0, hp = 0)))
})

test_that("a forest classifies, with probabilities and weights", {
  x <- cbind(iris[1:4], constant = 1)
  plan <- caret::trainControl("cv", 3, classProbs = TRUE)
  tuned <- train_seeded(caret_model("rf"), x, iris$Species, ntree = 30, plan = plan)
  expect_s3_class(tuned$finalModel, "ironbark_forest")
  expect_identical(tuned$results$mtry, c(2, 3, 5))
  expect_gt(min(tuned$results$Accuracy), 0.9)
  expect_equal(unname(rowSums(predict(tuned, x, "prob"))), rep(1, 150))
  expect_setequal(caret::predictors(tuned), names(iris)[1:4])
  expect_identical(caret::varImp(tuned)$importance["constant", "Overall"], 0)

  weights <- as.double(iris$Species != "setosa")
  weighted <- train_seeded(caret_model("rf"), x, iris$Species, ntree = 10, weights = weights)
  expect_false("setosa" %in% predict(weighted, x))
})

test_that("a forest can be tuned out of bag", {
  plan <- caret::trainControl("oob")
  numbers <- train_seeded(caret_model("rf"), mtcars[-1], mtcars$mpg, ntree = 50, plan = plan)
  expect_gt(min(numbers$results$Rsquared), 0.7)
  classes <- train_seeded(caret_model("rf"), iris[-5], iris$Species, ntree = 50, plan = plan)
  expect_gt(min(classes$results$Kappa), 0.85)
})

test_that("varImp() reads a forest as caret's own method does", {
  skip_if_not_installed("randomForest")
  withr::local_seed(2)
  for (data in list(iris[5:1], kyphosis, mtcars)) {
    for (permuted in c(TRUE, FALSE)) {
      forest <- randomForest(data[-1], data[[1]], ntree = 20, importance = permuted)
      expect_equal(caret::varImp(forest), caret::varImp(structure(forest, class = "randomForest")))
    }
  }
})

test_that("an unknown model is refused", {
  expect_refused(caret_model("gbm"), "argument", "\"rpart\", \"rf\"")
})

test_that("each row that `sampling` draws keeps its weight", {
  withr::local_seed(1)
  x <- data.frame(id = 1:90, u = runif(90))
  sampled <- function(y, sampling, method = "rpart", ...) {
    plan <- caret::trainControl("cv", 2, sampling = sampling)
    train_seeded(caret_model(method), x, y, weights = x$id, tuneLength = 1, plan = plan, ...)
  }
  # With equal classes the rows are only reordered, so stale weights would have the right length.
  for (y in list(factor(x$u > 0.7), gl(2, 1, 90))) {
    for (sampling in c("up", "down")) {
      frame <- sampled(y, sampling)$finalModel$model
      expect_equal(frame$`(weights)`, frame$id)
    }
  }
  frame <- sampled(y, "down", preProcess = "center")$finalModel$model
  expect_equal(frame$`(weights)`, frame$id + mean(x$id))
  made_up <- function(x, y) list(x = rbind(x, c(0, 0)), y = y[c(seq_along(y), 1)])
  expect_equal(sampled(y, made_up)$finalModel$model$`(weights)`, c(x$id, 45))
  expect_false(anyNA(sampled(factor(x$u > 0.7), "up", "rf", ntree = 5)$resample))
})
