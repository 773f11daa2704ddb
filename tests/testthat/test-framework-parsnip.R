skip_if_not_installed("parsnip")

fit_with <- function(specification, engine, formula, data, ...) {
  parsnip::fit(parsnip::set_engine(specification, engine), formula, data, ...)
}

test_that("a tree predicts as under the engine \"rpart\"", {
  classes <- parsnip::decision_tree("classification", tree_depth = 3, min_n = 5)
  numbers <- parsnip::decision_tree("regression", cost_complexity = 0.001)
  cases <- list(
    list(classes, Species ~ ., iris, c("class", "prob", "raw")),
    list(numbers, breaks ~ ., warpbreaks, c("numeric", "raw"))
  )
  for (case in cases) {
    data <- case[[3]]
    for (weights in list(NULL, parsnip::importance_weights(seq_len(nrow(data))))) {
      ours <- fit_with(case[[1]], "ironbark", case[[2]], data, case_weights = weights)
      theirs <- fit_with(case[[1]], "rpart", case[[2]], data, case_weights = weights)
      expect_s3_class(ours$fit, "ironbark_rpart")
      expect_equal(ours$fit$frame, theirs$fit$frame)
      for (type in case[[4]]) expect_equal(predict(ours, data, type), predict(theirs, data, type))
      expect_identical(nrow(predict(ours, data[1, ])), 1L)
    }
  }
})

test_that("a forest is the one that randomForest() grows", {
  specification <- parsnip::rand_forest(mtry = 2, trees = 15, min_n = 3)
  for (data in list(iris[5:1], warpbreaks)) {
    is_class <- is.factor(data[[1]])
    mode <- if (is_class) "classification" else "regression"
    weights <- seq_len(nrow(data)) / 2
    ours <- withr::with_seed(1, fit_with(
      parsnip::set_mode(specification, mode), "ironbark", reformulate(".", names(data)[1]), data,
      case_weights = parsnip::importance_weights(weights)
    ))
    direct <- withr::with_seed(1, {
      randomForest(data[-1], data[[1]], ntree = 15, mtry = 2, nodesize = 3, weights = weights)
    })
    expect_equal(predict(ours, data)[[1]], unname(predict(direct, data)))
    if (is_class) {
      shares <- predict(ours, data[150, ], "prob")
      expect_named(shares, paste0(".pred_", levels(iris$Species)))
      expect_equal(unname(unlist(shares)), as.vector(predict(direct, data[150, ], "prob")))
    }
  }
})

test_that("tune_grid() tunes both models in both modes", {
  skip_if_not_installed("tune")
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  tune <- parsnip::tune
  models <- list(
    parsnip::decision_tree(cost_complexity = tune(), tree_depth = tune(), min_n = tune()),
    parsnip::rand_forest(mtry = tune(), min_n = tune(), trees = 20)
  )
  formulas <- list(classification = Species ~ ., regression = Petal.Length ~ .)
  folds <- rsample::vfold_cv(iris, 2)
  for (model in models) {
    for (mode in names(formulas)) {
      specification <- parsnip::set_engine(parsnip::set_mode(model, mode), "ironbark")
      tuned <- suppressMessages(tune::tune_grid(specification, formulas[[mode]], folds, grid = 2))
      expect_identical(nrow(tune::collect_notes(tuned)), 0L)
      best <- tune::show_best(tuned, metric = if (mode == "regression") "rsq" else "roc_auc")
      expect_identical(nrow(best), 2L)
      expect_gt(best$mean[1], 0.85)
    }
  }
})

test_that("rpart.plot draws a tree without a warning", {
  skip_if_not_installed("rpart.plot")
  withr::local_pdf(NULL)
  fit <- fit_with(parsnip::decision_tree("classification"), "ironbark", Kyphosis ~ ., kyphosis)
  expect_silent(rpart.plot::rpart.plot(parsnip::extract_fit_engine(fit)))
})

test_that("registering again changes nothing", {
  before <- parsnip::show_engines("decision_tree")
  modes <- c("classification", "regression", "censored regression")
  expect_setequal(before$mode[before$engine == "ironbark"], modes)
  register_parsnip()
  expect_identical(parsnip::show_engines("decision_tree"), before)
})

test_that("no row is dropped for a missing predictor, and no column is taken for the weights", {
  d <- transform(airquality[!is.na(airquality$Ozone), ], weights = 0)
  for (model in c(parsnip::decision_tree, parsnip::rand_forest)) {
    fit <- fit_with(model("regression", min_n = 9), "ironbark", Ozone ~ ., d,
      case_weights = parsnip::importance_weights(rep(2, nrow(d)))
    )
    expect_length(fit$fit$y, nrow(d))
    expect_false(anyNA(predict(fit, d)))
  }
})

test_that("a grid of cost_complexity is one fit per fold, and scores as separate fits do", {
  skip_if_not_installed("tune")
  skip_if_not_installed("rsample")
  folds <- withr::with_seed(1, rsample::vfold_cv(quakes, 2))
  tune <- parsnip::tune
  grid <- expand.grid(price = c(0.01, 0.001, 0.1), tree_depth = c(2, 9))
  n_fits <- 0
  fit_once <- fit_frame
  local_mocked_bindings(fit_frame = function(...) {
    n_fits <<- n_fits + 1
    fit_once(...)
  })
  for (mode in c("regression", "classification")) {
    formula <- if (mode == "regression") mag ~ . else deep ~ mag + lat + long
    for (i in 1:2) folds$splits[[i]]$data$deep <- factor(quakes$depth > 300)
    scores <- function(engine) {
      model <- parsnip::decision_tree(mode, engine, tune("price"), tune())
      tune::collect_metrics(tune::tune_grid(model, formula, folds, grid = grid))
    }
    expect_equal(scores("ironbark"), scores("rpart"))
  }
  expect_identical(n_fits, 2 * 2 * 2)
  fit <- fit_with(parsnip::decision_tree("regression"), "ironbark", mag ~ ., quakes)
  expect_refused(parsnip::multi_predict(fit, quakes, cost_complexity = 0), "argument", "0.01")
})

test_that("a saved fit brings the engine with it", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_if(pkgload::is_dev_package("ironbark"), "Another process would load another copy")
  file <- withr::local_tempfile()
  saveRDS(fit_with(parsnip::decision_tree("regression"), "ironbark", mpg ~ ., mtcars), file)
  expect_true("ironbark" %in% callr::r(function(x) parsnip::required_pkgs(readRDS(x)), list(file)))
})

test_that("a forest gives intervals and quantiles", {
  numbers <- fit_with(parsnip::rand_forest("regression", trees = 50), "ironbark", mag ~ ., quakes)
  new <- quakes[1:3, ]
  bounds <- predict(numbers, new, "pred_int", level = 0.8)
  expect_named(bounds, c(".pred_lower", ".pred_upper"))
  direct <- predict(numbers$fit, new, "interval", level = 0.8)
  expect_equal(unname(as.matrix(bounds)), unname(as.matrix(direct[, c("lower", "upper")])))

  specification <- parsnip::rand_forest(engine = "ironbark", trees = 50) |>
    parsnip::set_mode("quantile regression", quantile_levels = c(0.2, 0.9))
  fit <- parsnip::fit(specification, mag ~ ., quakes)
  expect_equal(
    unname(as.matrix(predict(fit, new)$.pred_quantile)),
    unname(predict(fit$fit, new, "quantile", probs = c(0.2, 0.9)))
  )
})

test_that("the engine's own settings are tuned over default ranges", {
  skip_if_not_installed("tune")
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  tune <- parsnip::tune
  models <- list(
    parsnip::set_engine(parsnip::decision_tree("regression"), "ironbark", minbucket = tune()),
    parsnip::rand_forest("regression", trees = 5) |>
      parsnip::set_engine("ironbark", maxnodes = tune(), maxdepth = tune(), sampsize = tune())
  )
  folds <- rsample::vfold_cv(quakes, 2)
  for (model in models) {
    tuned <- suppressMessages(tune::tune_grid(model, mag ~ ., folds, grid = 3))
    expect_length(unique(tune::show_best(tuned, metric = "rmse")$mean), 3)
  }
})

test_that("censored regression gives curves and mean times", {
  skip_if_not_installed("prodlim")
  withr::local_seed(1)
  d <- transform(stagec[c("age", "g2", "grade")], y = survival::Surv(stagec$pgtime, stagec$pgstat))
  times <- c(10 / 3, 1, 8)
  for (model in c(parsnip::decision_tree, parsnip::rand_forest)) {
    fit <- fit_with(model("censored regression"), "ironbark", y ~ ., d)
    direct <- c(predict(fit$fit, d[2, ], "survival", times = times))
    expect_identical(
      as.list(predict(fit, d[1:3, ], "survival", eval_time = times)$.pred[[2]]),
      list(.eval_time = times, .pred_survival = direct)
    )
  }
  root <- parsnip::fit(parsnip::decision_tree("censored regression", "ironbark", 1), y ~ ., d)
  curve <- summary(survival::survfit(y ~ 1, d), rmean = max(stagec$pgtime[stagec$pgstat == 1]))
  expect_equal(predict(root, d[1, ])$.pred_time, curve$table[["rmean"]])

  fit <- fit_with(parsnip::decision_tree("censored regression"), "ironbark", y ~ ., d)
  curves <- function(f, ...) f(..., new_data = d[1:2, ], type = "survival", eval_time = times)$.pred
  both <- curves(parsnip::multi_predict, fit, cost_complexity = c(0.01, 1))[[2]]
  expect_equal(both[-1], rbind(curves(predict, fit)[[2]], curves(predict, root)[[2]]))
})

test_that("`mtry` among the engine's settings is refused by name", {
  specification <- parsnip::rand_forest("regression") |> parsnip::set_engine("ironbark", mtry = 2)
  expect_refused(parsnip::fit(specification, mpg ~ ., mtcars), "argument", "mtry")
})
