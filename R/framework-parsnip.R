# The engine "ironbark" for parsnip's decision_tree() and rand_forest().

#' ironbark's engine for parsnip
#'
#' Once both packages are loaded, in either order, `set_engine("ironbark")` fits a
#' [parsnip::decision_tree()] with [rpart()], and a [parsnip::rand_forest()] with [randomForest()].
#' Both take case weights and keep rows that lack a predictor. Factors are not turned into dummy
#' columns.
#'
#' | Mode | Types of prediction |
#' |---|---|
#' | `"classification"` | `"class"`, `"prob"` |
#' | `"regression"` | `"numeric"`; from a forest, `"pred_int"` and `"quantile"` too |
#' | `"quantile regression"`, for a forest | `"quantile"` |
#' | `"censored regression"` | `"survival"`; `"time"`, the mean time up to the last training event |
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
#' Other arguments go in `set_engine()`. Any can be tuned over a grid of your own, and these have
#' default ranges: a tree's `minbucket` and `maxleaves`, and a forest's `maxnodes`, `maxdepth` and
#' `sampsize`. For a grid of `cost_complexity`, each fold is fitted once, at the least value, and
#' pruned to the others. [parsnip::multi_predict()] does that pruning.
#'
#' Set the quantile regression mode after the engine, or parsnip forgets its levels. To tune a
#' censored regression, tune asks for the censored package.
#'
#' A tree keeps its model frame, which rpart.plot and partykit need. `set_engine("ironbark", model =
#' FALSE)` gives a smaller fit.
#'
#' `fit_for_parsnip()` is what parsnip calls. It is not meant to be called by hand.
#'
#' @param formula,data,weights The model, its data, and a vector of case weights.
#' @param ... Arguments of the fitting function.
#' @param fitter The name of that function.
#' @param n_tried,node_size A forest's `mtry` and `nodesize`. Under those names, parsnip would look
#'   for an `x` to limit them by.
#' @return The fit.
#' @name ironbark_parsnip
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' fit <- parsnip::decision_tree("classification", tree_depth = 2) |>
#'   parsnip::set_engine("ironbark") |>
#'   parsnip::fit(Species ~ ., iris)
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#' parsnip::extract_fit_engine(fit)
#' @export
fit_for_parsnip <- function(formula, data, weights = NULL, ..., fitter, n_tried = NULL,
                            node_size = NULL) {
  if ("mtry" %in% ...names()) {
    abort("argument", "Give `mtry` to `rand_forest()`, not to `set_engine()`.", call = NULL)
  }
  fit_frame(fitter, formula, data, weights, c(list(...), mtry = n_tried, nodesize = node_size))
}

# Per model: its `modes`, how it is fitted, our name for each of parsnip's `arguments`, and the
# parameter of dials for each of our `settings`.
parsnip_models <- list(
  decision_tree = list(
    modes = list(
      classification = c("class", "prob"), regression = "numeric",
      `censored regression` = c("time", "survival")
    ),
    defaults = list(fitter = "rpart", model = TRUE, y = TRUE),
    arguments = c(tree_depth = "maxdepth", min_n = "minsplit", cost_complexity = "cp"),
    settings = c(minbucket = "min_n", maxleaves = "num_leaves")
  ),
  rand_forest = list(
    modes = list(
      classification = c("class", "prob"), regression = c("numeric", "pred_int", "quantile"),
      `quantile regression` = "quantile", `censored regression` = c("time", "survival")
    ),
    defaults = list(fitter = "randomForest"),
    arguments = c(mtry = "n_tried", trees = "ntree", min_n = "node_size"),
    settings = c(maxnodes = "max_nodes", maxdepth = "tree_depth", sampsize = "sample_size")
  )
)

# Per type of prediction: the arguments of `predict()`, and what reshapes its result. A saved fit
# holds these functions, so reading it loads ironbark, and that registers the engine.
parsnip_predictions <- list(
  raw = list(),
  numeric = list(post = function(x, object) unname(x)),
  class = list(args = list(type = "class")),
  prob = list(args = list(type = "prob"), post = function(x, object) as.data.frame(unclass(x))),
  pred_int = list(
    args = alist(type = "interval", level = level),
    post = function(x, object) {
      tibble::tibble(.pred_lower = unname(x[, "lower"]), .pred_upper = unname(x[, "upper"]))
    }
  ),
  quantile = list(
    args = alist(type = "quantile", probs = object$spec$quantile_levels),
    post = function(x, object) parsnip::matrix_to_quantile_pred(x, object)
  ),
  time = list(
    args = list(type = "survival"),
    post = function(x, object) {
      widths <- diff(c(0, as.double(colnames(x))))
      as.vector(widths[1L] + x %*% c(widths[-1L], 0))
    }
  ),
  survival = list(
    args = alist(type = "survival", times = eval_time),
    post = function(x, object) {
      # The columns' names round the times, which must match those that parsnip was given.
      times <- parent.frame()$eval_time
      long <- tibble::tibble(.eval_time = rep(times, nrow(x)), .pred_survival = as.vector(t(x)))
      tibble::tibble(.pred = vctrs::vec_chop(long, sizes = rep(ncol(x), nrow(x))))
    }
  )
)

# Tell parsnip of both models, unless an earlier load of ironbark has.
register_parsnip <- function() {
  for (model in names(parsnip_models)) {
    if ("ironbark" %in% parsnip::get_from_env(model)$engine) next
    details <- parsnip_models[[model]]
    for (mode in names(details$modes)) register_parsnip_mode(model, mode)
    set_argument <- function(name, original, parameter) {
      dial <- list(pkg = "dials", fun = parameter)
      parsnip::set_model_arg(model, "ironbark", name, original, dial, name == "cost_complexity")
    }
    Map(set_argument, names(details$arguments), details$arguments, names(details$arguments))
    # `set_engine()` would drop a setting that was registered as an original.
    Map(set_argument, names(details$settings), "(engine)", details$settings)
  }
}

register_parsnip_mode <- function(model, mode) {
  details <- parsnip_models[[model]]
  parsnip::set_model_engine(model, mode, "ironbark")
  parsnip::set_dependency(model, "ironbark", "ironbark", mode)
  parsnip::set_fit(model, mode, "ironbark", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "ironbark", fun = "fit_for_parsnip"), defaults = details$defaults
  ))
  parsnip::set_encoding(model, mode, "ironbark", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  for (type in c(details$modes[[mode]], "raw")) {
    prediction <- parsnip_predictions[[type]]
    parsnip::set_pred(model, mode, "ironbark", type, list(
      pre = NULL, post = prediction$post, func = c(fun = "predict"),
      args = c(object = quote(object$fit), newdata = quote(new_data), prediction$args)
    ))
  }
}

# nolint start: object_name_linter, object_length_linter. The generics are in suggested packages.

# tune dispatches on the model alone, and knows only how to fit at the greatest value of a grid.
#' @exportS3Method generics::min_grid
min_grid.decision_tree <- function(x, grid, ...) {
  tuned <- generics::tune_args(x)
  id <- intersect(tuned$id[tuned$name == "cost_complexity"], names(grid))
  # Which leaves a budget keeps depends on the complexity, so pruning would give other trees.
  if (!identical(x$engine, "ironbark") || length(id) == 0L || "maxleaves" %in% names(x$eng_args)) {
    return(NextMethod())
  }
  grid[[id]] <- -grid[[id]]
  fitted <- tune::fit_max_value(x, grid)
  fitted[[id]] <- -fitted[[id]]
  fitted$.submodels <- lapply(fitted$.submodels, lapply, `-`)
  fitted
}

#' @rawNamespace S3method(parsnip::multi_predict, "_ironbark_rpart", predict_prunings)
NULL

predict_prunings <- function(object, new_data, type = NULL, cost_complexity = NULL, ...) {
  fit <- object$fit
  least <- fit$control[["cp"]]
  if (is.null(cost_complexity)) cost_complexity <- least
  by_cp <- lapply(sort(cost_complexity), function(cp) {
    check_number(cp, "cost_complexity", max(least, 0), call = quote(multi_predict()))
    object$fit <- prune(fit, cp)
    predicted <- predict(object, new_data, type, ...)
    rows <- seq_len(nrow(predicted))
    if (identical(type, "survival")) {
      rows <- rep(rows, vctrs::list_sizes(predicted$.pred))
      predicted <- vctrs::list_unchop(predicted$.pred)
    }
    tibble::tibble(.row = rows, cost_complexity = cp, predicted)
  })
  long <- do.call(vctrs::vec_rbind, by_cp)
  tibble::tibble(.pred = vctrs::vec_split(long[-1L], long$.row)$val)
}

# nolint end
