#' Grow a classification, regression or survival tree
#'
#' Splits the data in two, again and again, each time by the rule on one predictor that best
#' separates the response, and cross-validates every size that the tree could be pruned to.
#' The arguments and the result are those of [rpart::rpart()], so scripts and packages written
#' for that work unchanged. With the same seed, both draw the same folds.
#'
#' @section Methods:
#' * `"anova"` fits a numeric response by least squares. An offset is taken from the response,
#'   and added back to predictions.
#' * `"class"` fits classes. `parms` is a list of any of `prior` (the classes' probabilities, in
#'   the order of the levels or named by them), `loss` (a matrix with true classes in rows,
#'   predicted ones in columns and zeros on the diagonal) and `split` (`"gini"`, the default, or
#'   `"information"`).
#' * `"poisson"` fits rates. The response is a count of events, or `cbind(time, events)`, and an
#'   offset is a log of exposure. `parms` is a list of any of `method` (the error that
#'   cross-validation measures: `"deviance"`, the default, or `"sqrt"`) and `shrink` (the
#'   coefficient of variation of a prior that pulls each node's rate towards the overall one; 0
#'   turns it off, and the default is 1 for `"deviance"` and 0 for `"sqrt"`).
#' * `"exp"` fits survival times, given as `Surv(time, status)` or `Surv(start, stop, status)`.
#'   Time is rescaled so that the overall hazard is 1, and the fit goes on as `"poisson"`.
#' * A list of three functions is a method of your own. `init(y, offset, parms, wt)` returns a
#'   list of `y`, `parms`, `numy` (columns of `y`), `numresp` (length of a label) and the
#'   formatting functions `summary`, `print` and `text`. `eval(y, wt, parms)` returns a node's
#'   `label` and `deviance`. `split(y, wt, x, parms, continuous)` returns the `goodness` and
#'   `direction` of each cut: see `vignette("usercode", package = "rpart")`. Such a fit is not
#'   cross-validated; use [xpred.rpart()].
#'
#' @section Limits:
#' A tree is at most 30 levels deep, and a warning says so if that stopped a split. A response has
#' at most 10,000 classes.
#'
#' As in rpart, a factor's levels are cut in the order of their means. That finds the best subset
#' unless `minbucket` forbids it; a subset outside that order is then missed. With three or more
#' classes, every subset is tried if the node has at most 20 levels, and a heuristic is used
#' otherwise.
#'
#' @section Columns and formulas:
#' A column counts as the values that its class gives, so declared missing codes are missing, and
#' units are converted in prediction. Text is a factor, unless it looks like numbers that were read
#' wrongly, which is an error. What a term takes from its whole column, as `mean(x)` does in
#' `I(x - mean(x))`, is fixed at training. A term such as `rank(x)` fits, but cannot predict new
#' rows. All this holds for [tree()] and [randomForest()] too.
#'
#' @param formula Formula: a response and predictors, without interactions.
#' @param data Data frame in which to look for the variables.
#' @param weights Numeric: a weight of at least 0 for each row.
#' @param subset Expression that picks the rows to use.
#' @param na.action Function that handles missing values. By default, a row is dropped only if it
#'   lacks the response or every predictor.
#' @param method String (`"anova"`, `"class"`, `"poisson"` or `"exp"`) or list: see Methods. By
#'   default it is `"class"` for a factor or text, `"exp"` for a `Surv` object, `"poisson"` for a
#'   matrix and `"anova"` for anything else.
#' @param model Flag: keep the model frame in the fit? Or a model frame to fit, in place of
#'   `formula` and `data`.
#' @param x Flag: keep the predictors as a matrix, and the weights?
#' @param y Flag: keep the response? If `model` is `TRUE`, the default is not to.
#' @param parms List of the method's parameters: see Methods.
#' @param control List of settings, as from [rpart.control()].
#' @param cost Numeric: a positive number for each predictor, by which the improvement of its
#'   splits is divided.
#' @param ... Settings of [rpart.control()], which override those in `control`. Among them,
#'   `maxleaves` and `lookahead` grow a better small tree, and `monotone` fixes the direction of a
#'   predictor's effect.
#' @return A list of class `c("ironbark_rpart", "rpart")`, with the components that
#'   [rpart::rpart.object] describes, and this package's own record, `ironbark`.
#' @seealso [prune.rpart()], [predict.ironbark_rpart()], and `vignette("ironbark")`.
#' @examples
#' fit <- rpart(Species ~ ., iris)
#' fit
#' printcp(fit)
#' predict(prune(fit, cp = 0.1), iris[c(1, 51, 101), ], type = "class")
#'
#' # Missing a case of kyphosis is three times as bad as a false alarm.
#' rpart(Kyphosis ~ ., kyphosis, parms = list(loss = rbind(c(0, 1), c(3, 0))))
#'
#' rpart(breaks ~ wool + tension, warpbreaks, method = "poisson")
#' @importFrom rpart na.rpart
#' @export
rpart <- function(formula, data, weights, subset,
                  na.action = na.rpart, # nolint: object_name_linter.
                  method, model = FALSE, x = FALSE, y = TRUE, parms, control, cost, ...) {
  call <- match.call()
  control <- rpart_settings(list(...), if (!missing(control)) control, call, ...names())
  keep_model <- !missing(model) && !is.data.frame(model) && check_flag(model, "model", call)
  keep <- c(
    model = keep_model, x = !missing(x) && check_flag(x, "x", call),
    y = if (missing(y)) !keep_model else check_flag(y, "y", call)
  )
  training <- formula_data(call, parent.frame(), "keep_partial", if (is.data.frame(model)) model)
  predictors <- training$predictors
  cost <- check_rpart_cost(if (!missing(cost)) cost, length(predictors$columns), call)
  method <- rpart_method(if (!missing(method)) method, training, if (!missing(parms)) parms, call)
  folds <- if (method$method != "user") {
    rpart_folds(control$xval, predictors$n_rows, training$na_action, call)
  }
  grow_rpart(training, method, control, cost, folds, keep, call)
}

grow_rpart <- function(training, method, control, cost, folds, keep, call) {
  response <- rpart_response(method, training$weights)
  growth <- rpart_growth(control, cost, training, method, call)
  hashed <- fingerprinted_columns(training)
  grown <- engine_fit(training$predictors, response, growth, folds, hashed, call)
  if (grown$depth_limited && control$maxdepth == max_tree_depth) warn_of_depth(call)
  if (method$method == "anova" && are_deviances_lost(grown$risk)) warn_of_scale(call)
  as_rpart(grown, training, method, control, cost, keep, call)
}
