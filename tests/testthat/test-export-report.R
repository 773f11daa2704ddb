skip_if_not_installed("ggplot2")

test_that("the report describes the tree with the lowest cross-validated error", {
  withr::local_seed(1)
  fit <- rpart(y ~ ., awkward_data(300), cp = 0)
  report <- report_rtree(fit)
  best <- fit$cptable[which.min(fit$cptable[, "xerror"]), ]
  pruned <- rpart::prune.rpart(fit, best[["CP"]])
  expect_lt(nrow(pruned$frame), nrow(fit$frame))
  expect_named(report, c(
    "frame", "cp", "parameters", "splits", "importance", "ordered", "call", "model", "plots"
  ))
  expect_equal(report$frame, pruned$frame)
  expect_equal(as.matrix(report$cp), pruned$cptable)
  expect_identical(report$splits$variable, rownames(pruned$splits))
  expect_equal(report$importance$importance, unname(pruned$variable.importance))
  expect_identical(report$ordered$variable[report$ordered$ordered], "50% grade")
  expect_identical(report$parameters$parameter, names(fit$control))
  expect_identical(str2lang(report$call$call), fit$call)
  expect_named(report$plots, c("tree", "importance", "error"))
})

test_that("bad arguments are named", {
  fit <- rpart(Species ~ ., iris)
  expect_error(report_rtree(iris), "`model`", class = "ironbark_error_argument")
  expect_error(report_rtree(rpart(Species ~ ., iris, xval = 0)), "xval", class = "ironbark_error")
  for (file in list(1, NA_character_, "", tempdir(), file.path(tempfile(), "a.html"))) {
    expect_error(report_rtree(fit, file), "`file`", class = "ironbark_error_argument")
  }
})
