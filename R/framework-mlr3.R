# Learners for mlr3.

#' ironbark's learners for mlr3
#'
#' Once both packages are loaded, in either order, [mlr3::lrn()] knows four more learners.
#'
#' | Learner | Fits with | Predicts |
#' |---|---|---|
#' | `classif.ironbark_rpart` | [rpart()] | `"response"`, `"prob"` |
#' | `regr.ironbark_rpart` | [rpart()] | `"response"` |
#' | `classif.ironbark_forest` | [randomForest()] | `"response"`, `"prob"` |
#' | `regr.ironbark_forest` | [randomForest()] | `"response"`, `"quantiles"` |
#'
#' All take weights, missing values and every type of feature, and have `$importance()` and
#' `$selected_features()`. Forests also have `$oob_error()`, and draw a task's groups whole unless
#' it has weights. Their importance is by permutation with `importance = TRUE`, or else by impurity.
#'
#' Hyperparameters have the names and defaults of the fitting function, except that `xval` starts at
#' 0. `threads` stands for `options(ironbark.threads)`, and [mlr3::set_threads()] sets it.
#'
#' @name ironbark_mlr3
#' @examplesIf requireNamespace("mlr3", quietly = TRUE)
#' learner <- mlr3::lrn("classif.ironbark_forest", ntree = 100, predict_type = "prob")
#' learner$train(mlr3::tsk("penguins"))
#' learner$oob_error()
#' learner$importance()
NULL

register_mlr3 <- function() {
  learners <- mlr3::mlr_learners
  add <- function(task_type, model) {
    generator <- mlr3_generator(task_type, model)
    learners$add(paste0(task_type, ".ironbark_", model), generator)
  }
  Map(add, c("classif", "regr"), rep(c("rpart", "forest"), each = 2L))
}

mlr3_generator <- function(task_type, model) {
  self <- private <- super <- NULL # R6 binds these.
  is_forest <- model == "forest"
  is_class <- task_type == "classif"
  parent <- if (is_class) mlr3::LearnerClassif else mlr3::LearnerRegr
  trained <- function(learner) {
    if (is.null(learner$model)) abort("fit", "The learner has not been trained.", call = NULL)
    learner$model
  }
  public <- list(
    initialize = function() {
      super$initialize(
        id = paste0(task_type, ".ironbark_", model),
        param_set = mlr3_parameters(is_forest, is_class),
        predict_types = c("response", if (is_class) "prob" else if (is_forest) "quantiles"),
        feature_types = c(
          "logical", "integer", "numeric", "character", "factor", "ordered", "POSIXct", "Date"
        ),
        properties = c(
          "weights", "missings", "importance", "selected_features", if (is_forest) "oob_error",
          if (is_class) c("twoclass", "multiclass")
        ),
        packages = "ironbark", man = "ironbark::ironbark_mlr3",
        label = paste(if (is_forest) "Random Forest" else "Decision Tree", "(ironbark)")
      )
    },
    importance = function() ranked_importance(trained(self)),
    selected_features = function() used_predictors(trained(self))
  )
  if (is_forest) public$oob_error <- function() utils::tail(forest_errors(trained(self)), 1L)[[1L]]
  R6::R6Class(
    paste0(parent$classname, "Ironbark", if (is_forest) "Forest" else "Rpart"),
    inherit = parent, public = public,
    private = list(
      .train = function(task) {
        settings <- self$param_set$get_values(tags = "train")
        weights <- private$.get_weights(task)
        if (is_forest && is.null(weights)) settings$groups <- task$groups$group
        formula <- stats::as.formula(call("~", as.name(task$target_names), quote(.)), topenv())
        with_threads(settings[["threads"]], fit_frame(
          if (is_forest) "randomForest" else "rpart", formula, as.data.frame(task$data()),
          weights, settings[names(settings) != "threads"]
        ))
      },
      .predict = function(task) {
        data <- as.data.frame(task$data(cols = task$feature_names))
        with_threads(self$param_set$values[["threads"]], mlr3_prediction(self, data))
      }
    )
  )
}

mlr3_parameters <- function(is_forest, is_class) {
  count <- function(...) paradox::p_int(..., tags = "train")
  flag <- function(default) paradox::p_lgl(default = default, tags = "train")
  other <- paradox::p_uty(tags = "train")
  own <- if (is_forest) {
    list(
      ntree = count(1L, default = 500L), mtry = count(1L), nodesize = count(1L),
      maxnodes = count(1L), maxdepth = count(1L), sampsize = count(1L), replace = flag(TRUE),
      importance = flag(FALSE), nPerm = count(1L, default = 1L), monotone = other,
      classwt = if (is_class) other, cutoff = if (is_class) other,
      corr.bias = if (!is_class) flag(FALSE)
    )
  } else {
    list(
      cp = paradox::p_dbl(0, 1, default = 0.01, tags = "train"),
      minsplit = count(1L, default = 20L), minbucket = count(1L),
      maxdepth = count(1L, 30L, default = 30L), maxcompete = count(0L, default = 4L),
      maxsurrogate = count(0L, default = 5L), usesurrogate = count(0L, 2L, default = 2L),
      surrogatestyle = count(0L, 1L, default = 0L), xval = count(0L, default = 10L, init = 0L),
      maxleaves = count(1L), lookahead = flag(FALSE), monotone = other,
      cost = other, parms = if (is_class) other
    )
  }
  threads <- paradox::p_int(1L, max_threads, tags = c("train", "predict", "threads"))
  do.call(paradox::ps, c(Filter(Negate(is.null), own), list(threads = threads)))
}

mlr3_prediction <- function(learner, data) {
  fit <- learner$model
  if (learner$task_type == "classif") {
    predicted <- list(response = unname(predict(fit, data, type = "class")))
    if (learner$predict_type == "prob") predicted$prob <- unclass(predict(fit, data, type = "prob"))
    return(predicted)
  }
  if (learner$predict_type == "response") {
    return(list(response = unname(predict(fit, data))))
  }
  if (is.null(learner$quantiles) || is.null(learner$quantile_response)) {
    abort("argument", "Set the learner's `quantiles` and `quantile_response`.", call = NULL)
  }
  quantiles <- unname(predict(fit, data, type = "quantile", probs = learner$quantiles))
  list(quantiles = structure(
    quantiles,
    probs = learner$quantiles, response = learner$quantile_response
  ))
}

with_threads <- function(threads, code) {
  if (!is.null(threads)) {
    old <- options(ironbark.threads = threads)
    on.exit(options(old))
  }
  code
}
