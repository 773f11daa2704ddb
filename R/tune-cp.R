# Choosing cp from a grid, by the measures that caret reports.

#' Choose `cp` from a grid by cross-validation
#'
#' Grows one tree without each fold, scores it on that fold at every value of `cp`, and fits all the
#' data at the best value. A long grid costs no more than its smallest value does, except under
#' `maxleaves`: which leaves are kept then depends on `cp`, so each value has its own trees.
#'
#' Each fold's tree is the one that [rpart()] would grow on the other rows alone. Held-out rows
#' count by their `weights`, and under a `prior` each class counts by that. Without either, the
#' figures are those of `caret::train(x, y, method = "rpart")` on the same folds. A measure that is
#' undefined on a fold, such as the correlation with a constant prediction, is left out of its mean.
#'
#' @section Measures:
#' * Numbers: `"RMSE"` (the default), `"Rsquared"` and `"MAE"`.
#' * Classes: `"Accuracy"` (the default) and `"Kappa"`. If `parms` has a `loss` matrix, the default
#'   is `"Loss"`, its mean over the rows.
#' * Probabilities, which are scored if `metric` is one of these three: `"ROC"`, the area under that
#'   curve (with more than two classes, the mean of each against the rest); `"Brier"`, half the
#'   squared distance from the true class; and `"logLoss"`, in which a probability is at least
#'   1e-15. Use them when a class is rare, and no tree is more accurate than its root.
#'
#' @inheritParams rpart
#' @param cp Numeric: the complexities to try. By default, 30 values from 0.5 down to 0.001, evenly
#'   spaced in their logarithms.
#' @param folds A count of folds, which are drawn evenly from the classes or the quartiles of the
#'   response. Or the folds themselves: a result of [k_fold()], a vector with a label for each row,
#'   or a list of either, with an element for each repeat; or folds from rsample that hold each row
#'   out once in each repeat, as those of `vfold_cv()` and `group_vfold_cv()` do.
#' @param repeats Count: how many times to draw the folds, if `folds` is a count.
#' @param metric String: the measure to choose by. See Measures. In the plots, it is the measure to
#'   draw.
#' @param rule String: `"best"` takes the largest `cp` with the best mean, and `"1se"` the largest
#'   whose mean is within one standard error of that.
#' @param method String: `"class"` or `"anova"`. By default it goes by the response, as in
#'   [rpart()].
#' @param ... Settings of [rpart.control()], which override those in `control`. In the methods,
#'   `predict()` passes them to [predict.ironbark_rpart()], and `plot()` to [plot.default()].
#' @return A list of class `ironbark_tuning`:
#'   * `results`: a data frame with a row for each `cp`, in ascending order: the mean of each
#'     measure over the folds, and then its standard deviation, as in `AccuracySD`.
#'   * `resamples`: a data frame of the measures for each `cp`, `repetition` and `fold`.
#'   * `cp`: the chosen value.
#'   * `fit`: the tree of all the data at that value.
#'   * `folds`: a matrix of each row's fold, with a column for each repeat.
#'   * `metric`, `rule` and `call`.
#' @seealso [prune_cv()] to choose among a fit's own sizes, for any method. [caret_model()].
#' @examples
#' set.seed(1)
#' tuned <- tune_cp(Kyphosis ~ ., kyphosis, cp = c(0.005, 0.02, 0.1, 0.3), repeats = 3)
#' tuned
#' plot(tuned)
#' predict(tuned, kyphosis[1:3, ], type = "class")
#' @export
tune_cp <- function(formula, data, cp = signif(0.001 * 500^(0:29 / 29), 2), folds = 10,
                    repeats = 1, metric = NULL, rule = c("best", "1se"), weights, subset,
                    na.action = na.rpart, # nolint: object_name_linter.
                    method = NULL, parms = NULL, control = NULL, cost = NULL, ...) {
  call <- match.call()
  check_known(...names(), rpart_setting_names, call, names(formals(tune_cp)))
  grid <- check_cp_grid(cp, call)
  rule <- check_choice(rule, "rule", c("best", "1se"), call)
  if ("xval" %in% ...names()) {
    abort("argument", "Give the folds as `folds`, not as `xval`.", call = call)
  }
  control <- rpart_settings(list(..., xval = 0), control, call)
  training <- formula_data(call, parent.frame(), "keep_partial")
  predictors <- training$predictors
  cost <- check_rpart_cost(cost, length(predictors$columns), call)
  method <- tunable_method(method, training, parms, call)
  response <- rpart_response(method, training$weights)
  measures <- tuning_measures(method)
  metric <- check_choice(if (is.null(metric)) measures else metric, "metric", measures, call)
  if (!metric %in% probability_measures) measures <- setdiff(measures, probability_measures)
  folds <- tuning_folds(folds, repeats, training, method, call)

  growth <- rpart_growth(control, cost, training, method, call)
  weights <- held_out_weights(method, training$weights)
  scoring <- list(cp = grid, measures = measures, weights = weights, offset = training$offset)
  scores <- lapply(folds, function(labels) {
    engine_score_grid(predictors, response, growth, labels, scoring, call)
  })
  tuning <- summarise_scores(scores, grid)
  control$cp <- tuning$cp <- choose_cp(tuning, metric, rule, call)
  keep <- c(model = FALSE, x = FALSE, y = TRUE)
  tuning$fit <- grow_rpart(training, method, control, cost, NULL, keep, call)
  tuning$fit$call <- final_call(tuning$fit$call, tuning$cp)
  tuning$folds <- do.call(cbind, folds)
  stored <- portable_call(call, "tune_cp", training$terms)
  about <- list(metric = metric, rule = rule, call = stored)
  structure(c(tuning, about), class = "ironbark_tuning")
}

check_cp_grid <- function(cp, call) {
  if (!is.numeric(cp) || length(cp) == 0L || !all(is.finite(cp))) {
    abort_argument(cp, "cp", "a vector of finite numbers", call)
  }
  sort(unique(as.double(cp)), decreasing = TRUE)
}

tunable_method <- function(method, training, parms, call) {
  method <- rpart_method(method, training, parms, call)
  if (!method$method %in% c("class", "anova")) {
    abort("argument", "Only classification and regression can be tuned on a grid, not method \"",
      method$method, "\". See `prune_cv()` and `xpred.rpart()`.",
      call = call
    )
  }
  method
}

# The first is the default.
tuning_measures <- function(method) {
  if (method$method != "class") return(number_measures)
  loss <- method$parms$loss
  c(if (any(loss != 1 - diag(nrow(loss)))) "Loss", class_measures, probability_measures)
}

held_out_weights <- function(method, weights) {
  prior <- if (method$method == "class") method$parms$prior
  if (is.null(prior)) return(weights)
  weights <- weights_or_ones(weights, length(method$y))
  totals <- tapply(weights, factor(method$y, seq_along(prior)), sum, default = 0)
  weights * prior_per_weight(prior, as.vector(totals))[method$y]
}

# The folds of each repeat.
tuning_folds <- function(folds, repeats, training, method, call) {
  check_count(repeats, "repeats", min = 1, max = 10000, call = call)
  n_rows <- training$predictors$n_rows
  folds <- fold_labels(folds, "folds", call)
  if (!is.list(folds) && length(folds) <= 1L || length(folds) == 0L) {
    check_count(folds, "folds", min = 2, call = call)
    strata <- if (method$method == "class") as_classes(method$y) else method$y
    draw <- function(i) draw_folds(n_rows, folds, strata, NULL, "folds", call)
    return(lapply(seq_len(repeats), draw))
  }
  given <- if (is.list(folds)) unname(folds) else list(folds)
  if (!repeats %in% c(1, length(given))) {
    abort("argument", "To repeat folds of your own, give `folds` as a list with an element for ",
      "each repeat.",
      call = call
    )
  }
  lapply(given, as_folds, n_rows, "folds", call, training$na_action)
}

summarise_scores <- function(scores, grid) {
  measures <- stats::setNames(nm = rownames(scores[[1L]]))
  n_folds <- vapply(scores, function(of_repeat) dim(of_repeat)[3L], 1L)
  all <- array(unlist(scores), c(length(measures), length(grid), sum(n_folds)), list(measures))
  ascending <- rev(seq_along(grid))
  by_fold <- lapply(measures, function(measure) matrix(all[measure, ascending, ], length(grid)))
  means <- lapply(by_fold, rowMeans, na.rm = TRUE)
  if ("Kappa" %in% measures) {
    # It is a difference, and is 0 for every root.
    by_fold$Kappa <- without_residue(by_fold$Kappa, 1)
    means$Kappa <- without_residue(means$Kappa, 1)
  }
  spreads <- stats::setNames(Map(row_spreads, by_fold, means), paste0(measures, "SD"))
  resamples <- list(
    cp = rep.int(rev(grid), sum(n_folds)),
    repetition = rep.int(seq_along(scores), n_folds * length(grid)),
    fold = rep(sequence(n_folds), each = length(grid))
  )
  list(
    results = list2DF(c(list(cp = rev(grid)), means, spreads)),
    resamples = list2DF(c(resamples, lapply(by_fold, as.vector)))
  )
}

# The standard deviation of the values that each row has.
row_spreads <- function(x, means) {
  # Errors can be too large or too small to square.
  unit <- max(abs(x), .Machine$double.xmin, na.rm = TRUE)
  freedom <- rowSums(!is.na(x)) - 1
  freedom[freedom < 1] <- NA
  without_residue(unit * sqrt(rowSums(((x - means) / unit)^2, na.rm = TRUE) / freedom), means)
}

# Make 0 of what rounding leaves of a difference between equal numbers of some `size`.
without_residue <- function(x, size) {
  replace(x, which(abs(x) < 1e-13 * abs(size)), 0)
}

standard_errors <- function(tuning, metric) {
  defined <- matrix(!is.na(tuning$resamples[[metric]]), nrow(tuning$results))
  tuning$results[[paste0(metric, "SD")]] / sqrt(rowSums(defined))
}

choose_cp <- function(tuning, metric, rule, call) {
  is_error <- metric %in% c("RMSE", "MAE", "Loss", "Brier", "logLoss")
  # Rounding must not favour the larger of two trees that score the same.
  error <- signif(tuning$results[[metric]], 13L) * if (is_error) 1 else -1
  if (all(is.na(error))) {
    abort("data", metric, " is undefined on every fold. Choose another `metric`.", call = call)
  }
  rev(tuning$results$cp)[choose_by_rule(rev(error), rev(standard_errors(tuning, metric)), rule)]
}

final_call <- function(call, cp) {
  call <- call[!names(call) %in% c("folds", "repeats", "metric", "rule")]
  is_qualified <- call_name(call[[1L]]) == "::"
  call[[1L]] <- if (is_qualified) quote(ironbark::rpart) else quote(rpart)
  call$cp <- cp
  call$xval <- 0
  call
}
