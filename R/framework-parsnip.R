# The engine "ironbark" for parsnip's decision_tree() and rand_forest().

#' ironbark's engine for parsnip
#'
#' Once both packages are loaded, in either order, `set_engine("ironbark")` fits a
#' [parsnip::decision_tree()] with [rpart()], and a [parsnip::rand_forest()] with [randomForest()].
#' Both do regression and classification, with class probabilities, and take case weights. Factors
#' are not turned into dummy columns.
#'
#' | Model | parsnip's argument | ironbark's | Default |
#' |---|---|---|---|
#' | `decision_tree()` | `cost_complexity` | `cp` | 0.01 |
#' | | `tree_depth` | `maxdepth` | 30 |
#' | | `min_n` | `minsplit` | 20 |
#' | `rand_forest()` | `trees` | `ntree` | 500 |
#' | | `mtry` | `mtry` | by the number of predictors |
#' | | `min_n` | `nodesize` | 1 for classes, 5 for numbers |
#'
#' Other arguments go in `set_engine()`. A tree keeps its model frame, which rpart.plot and partykit
#' need; `set_engine("ironbark", model = FALSE)` gives a smaller fit. parsnip drops incomplete rows
#' when it turns a formula into a forest's `x` and `y`; [parsnip::fit_xy()] and workflows keep them.
#'
#' @name ironbark_parsnip
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' fit <- parsnip::decision_tree("classification", tree_depth = 2) |>
#'   parsnip::set_engine("ironbark") |>
#'   parsnip::fit(Species ~ ., iris)
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#' parsnip::extract_fit_engine(fit)
NULL

# Per model: how it is fitted, the `type` that gives each kind of prediction, and our name for each
# of parsnip's arguments.
parsnip_models <- list(
  decision_tree = list(
    fit = list(
      interface = "formula", protect = c("formula", "data", "weights"),
      func = c(pkg = "ironbark", fun = "rpart"), defaults = list(model = TRUE, y = TRUE)
    ),
    types = c(numeric = "vector", class = "class", prob = "prob"),
    arguments = c(tree_depth = "maxdepth", min_n = "minsplit", cost_complexity = "cp")
  ),
  rand_forest = list(
    fit = list(
      interface = "data.frame", protect = c("x", "y", "weights"),
      func = c(pkg = "ironbark", fun = "randomForest"), defaults = list()
    ),
    types = c(numeric = "response", class = "response", prob = "prob"),
    arguments = c(mtry = "mtry", trees = "ntree", min_n = "nodesize")
  )
)

# Tell parsnip of both models, unless an earlier load of ironbark has.
register_parsnip <- function() {
  for (model in names(parsnip_models)) {
    if ("ironbark" %in% parsnip::get_from_env(model)$engine) next
    for (mode in c("classification", "regression")) {
      register_parsnip_mode(model, mode)
    }
    arguments <- parsnip_models[[model]]$arguments
    for (name in names(arguments)) {
      parsnip::set_model_arg(
        model, "ironbark", name, arguments[[name]],
        func = list(pkg = "dials", fun = name), has_submodel = FALSE
      )
    }
  }
}

# Tell parsnip how to fit and predict in one mode.
register_parsnip_mode <- function(model, mode) {
  details <- parsnip_models[[model]]
  parsnip::set_model_engine(model, mode, "ironbark")
  parsnip::set_dependency(model, "ironbark", "ironbark", mode)
  parsnip::set_fit(model, mode, "ironbark", details$fit)
  parsnip::set_encoding(model, mode, "ironbark", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  for (kind in c(if (mode == "regression") "numeric" else c("class", "prob"), "raw")) {
    arguments <- list(object = quote(object$fit), newdata = quote(new_data))
    if (kind != "raw") arguments$type <- details$types[[kind]]
    parsnip::set_pred(model, mode, "ironbark", kind, list(
      pre = NULL, post = if (kind == "prob") function(x, object) as.data.frame(unclass(x)),
      func = c(fun = "predict"), args = arguments
    ))
  }
}
