skip_if_not_installed("mlr3")
loadNamespace("mlr3")
withr::local_options(lgr.default_threshold = "warn")
asNamespace("mlr3")$lg$set_threshold("warn")

test_that("the learners pass mlr3's own tests", {
  skip_on_cran()
  skip_if_not_installed("mirai")
  withr::local_package("mlr3")
  withr::local_seed(1)
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  # One process for all the runs that mlr3 encapsulates.
  mirai::daemons(1, dispatcher = FALSE, .compute = "mlr3_encapsulation")
  withr::defer(mirai::daemons(0, .compute = "mlr3_encapsulation"))
  helpers <- new.env(parent = globalenv())
  for (file in dir(system.file("testthat", package = "mlr3"), "^helper", full.names = TRUE)) {
    sys.source(file, helpers)
  }
  for (id in mlr3::mlr_learners$keys("ironbark")) {
    learner <- mlr3::lrn(id)
    if (endsWith(id, "forest")) learner$configure(ntree = 20)
    if (id == "regr.ironbark_forest") learner$configure(quantiles = 0.5, quantile_response = 0.5)
    helpers$expect_learner(learner, check_man = FALSE)
    result <- helpers$run_autotest(learner)
    expect_true(isTRUE(result), info = if (is.list(result)) result$error)
  }
  expect_length(mlr3::mlr_learners$keys("ironbark"), 4)
})

test_that("a learner's model is the direct fit, weights and all", {
  d <- transform(airquality[!is.na(airquality$Ozone), c(1, 2, 4, 3)], w = seq_along(Ozone))
  task <- mlr3::as_task_regr(d, "Ozone")
  task$set_col_roles("w", "weights_learner")

  learner <- mlr3::lrn("regr.ironbark_rpart", cp = 0.001)$train(task)
  direct <- rpart(Ozone ~ . - w, d, weights = w, cp = 0.001)
  expect_equal(learner$predict(task)$response, unname(predict(direct, d)))
  expect_equal(learner$importance(), direct$variable.importance)

  learner <- mlr3::set_threads(mlr3::lrn("regr.ironbark_forest", ntree = 30), 1)
  withr::with_seed(1, learner$train(task))
  direct <- seeded_forest(Ozone ~ . - w, d, weights = d$w, ntree = 30)
  expect_equal(learner$predict(task)$response, unname(predict(direct, d)))
  expect_equal(learner$oob_error(), direct$mse[30])
  expect_refused(mlr3::lrn("classif.ironbark_forest")$importance(), "fit", "trained")
})
