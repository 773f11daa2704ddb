skip_if_not_installed("ggplot2")

test_that("the report describes the tree with the lowest cross-validated error", {
  withr::local_seed(1)
  data <- awkward_data(300)
  fit <- rpart(y ~ ., data, cp = 0)
  report <- report_rtree(fit)
  best <- fit$cptable[which.min(fit$cptable[, "xerror"]), ]
  pruned <- rpart::prune.rpart(fit, best[["CP"]])
  expect_lt(nrow(pruned$frame), nrow(fit$frame))
  expect_named(report, c(
    "frame", "cp", "parameters", "splits", "importance", "ordered", "call", "model", "plots",
    "rules", "performance"
  ))
  expect_equal(report$frame, pruned$frame)
  expect_equal(as.matrix(report$cp), pruned$cptable)
  expect_identical(report$splits$variable, rownames(pruned$splits))
  expect_equal(report$importance$importance, unname(pruned$variable.importance))
  expect_identical(report$ordered$variable[report$ordered$ordered], "50% grade")
  expect_identical(report$parameters$parameter, names(fit$control))
  expect_identical(str2lang(report$call$call), fit$call)
  expect_named(report$plots, c("tree", "importance", "error", "observed", "residuals"))
})

test_that("a size that the user chose is kept", {
  withr::local_seed(1)
  fit <- rpart(y ~ ., awkward_data(300), cp = 0, minsplit = 6)
  chosen <- list(prune(fit, leaves = 40), prune(fit, cp = 0.002), snip.rpart(fit, 4), prune_cv(fit))
  chosen$uncut <- prune(fit, leaves = 1000)
  expect_gt(count_leaves(chosen[[1]]), count_leaves(prune_cv(fit, "min")))
  for (model in chosen) expect_identical(report_rtree(model)$model, model)
  expect_identical(report_rtree(fit, prune = FALSE)$model, fit)
  expect_identical(report_rtree(chosen[[1]], prune = TRUE)$frame, prune_cv(fit, "min")$frame)
})

test_that("trees as grown are told from pruned ones, whatever the method and cp", {
  withr::local_seed(1)
  data <- transform(awkward_data(200, missing = 0.1), count = rpois(200, exp(y)))
  for (formula in c(y ~ ., factor(y > 0) ~ ., cbind(1, count) ~ .)) {
    for (cp in c(-1, 0, 0.003, 0.01, 0.9)) {
      expect_true(awaits_pruning(rpart(formula, data, cp = cp, xval = 2)))
    }
  }
})

test_that("the call is shown without the data that came in through it", {
  data <- transform(cars, id = paste0("CASE-", 1:50), w = 987654)
  calls <- list(
    do.call(rpart, list(dist ~ speed, data, weights = data$w, xval = rep(1:2, 25)))$call,
    do.call(tree, list(model.frame(dist ~ speed + w, data)))$call,
    do.call(randomForest, list(data[c("speed", "w")], data$w + 1:50 / 100, ntree = 2))$call,
    quote(rpart(y ~ x, data = data.frame(x = c("CASE-1", "CASE-2"), y = c(987654, 1)))),
    do.call(randomForest, list(dist ~ speed, data[1:20, ], groups = data$id[1:20], ntree = 2))$call,
    quote(rpart(dist ~ speed, data = d, subset = id != "CASE-17")),
    bquote(rpart(dist ~ I(speed * .(data$w)), data = d, parms = list(extra = .(data[1, ]))))
  )
  for (call in calls) expect_no_match(call_text(call), "CASE|98765")
  plain <- quote(rpart(y ~ ., data = d[-test, ], subset = age > 30, parms = list(split = "gini")))
  expect_identical(str2lang(call_text(plain)), plain)
})

test_that("bad arguments are named", {
  fit <- rpart(Species ~ ., iris)
  expect_error(report_rtree(iris), "`model`", class = "ironbark_error_argument")
  unvalidated <- rpart(Species ~ ., iris, xval = 0)
  expect_error(report_rtree(unvalidated, prune = TRUE), "xval", class = "ironbark_error_fit")
  expect_error(report_rtree(fit, title = 1), "`title`", class = "ironbark_error_argument")
  expect_error(report_rtree(fit, positive = "setosa"), "two", class = "ironbark_error_argument")
  expect_error(report_rtree(fit, newdata = iris[-5]), "Species", class = "ironbark_error_data")
  expect_error(report_rtree(fit, newdata = iris[0, ]), "no row", class = "ironbark_error_data")
  for (file in list(1, NA_character_, "", tempdir(), file.path(tempfile(), "a.html"))) {
    expect_error(report_rtree(fit, file), "`file`", class = "ironbark_error_argument")
  }
})
