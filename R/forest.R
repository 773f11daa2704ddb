#' Random forests for classification, regression and survival
#'
#' Grows trees on random samples of the rows, searching a random subset of the predictors at each
#' node, and averages them. Each cut is the exact best one.
#'
#' A factor or text response means classification, `Surv(time, status)` means survival, and any
#' other means regression. Without a response the forest learns to tell the rows from synthetic
#' ones, whose columns are resampled independently, and its result is the proximity of the rows.
#'
#' Predictors may be missing. Each split learns which way missing values go, and may part them from
#' all the others. Where a node saw none, they follow the child that holds more of the sample.
#'
#' Factors and text may have any number of levels. When predictors are compared, a factor's gain is
#' discounted by what chance would give, so that names and identifiers do not win by luck.
#'
#' The forest depends on the data, the arguments and [set.seed()]. It is the same for any number of
#' threads, and with or without `cluster`. A tie goes to the class that is rarest in the
#' training data, and then to the first.
#'
#' @param x A data frame or matrix of predictors. For `print()` and `plot()`, a forest.
#' @param y The response, or `NULL` for an unsupervised forest. Rows without one are dropped.
#' @param formula A formula, or its text. With no left side the forest is unsupervised. An
#'   interaction stands for its variables.
#' @param data A data frame in which to look up the formula, `weights`, `strata`, `groups` and
#'   `subset`.
#' @param subset The rows to use.
#' @param na.action A function such as [na.omit()] or [na.roughfix()]. By default a row is dropped
#'   only if it lacks the response or every predictor.
#' @param xtest,ytest Predictors, and optionally the response, of a test set.
#' @param ntree The number of trees, at most a million.
#' @param mtry The number of predictors that each node draws. By default it is the square root of
#'   their number, rounded down (for survival, up); or for regression a third of it, if that is
#'   more. If none of them can split a node, it draws others; in data with factors or columns of
#'   few values, their split must gain clearly more than chance.
#'   A factor of over 16 levels that differ mostly by chance does not count.
#' @param weights Each row's relative chance of being drawn. A row of weight 0 is predicted out of
#'   bag, but counts in no error.
#' @param replace Draw rows with replacement?
#' @param classwt Prior probabilities of the classes, in any units. Predicted probabilities are
#'   reweighted from the classes' shares of the sample to these, so equal values give about equal
#'   errors by class.
#' @param cutoff One positive number per class. The winner has the highest ratio of its probability
#'   to its cutoff. By default the cutoffs are equal.
#' @param strata Each row's stratum, when `sampsize` is a vector. By default, its class.
#' @param sampsize The number of rows that each tree draws, or a vector of that number per stratum.
#'   By default it is the number of rows of positive weight, or 63.2% of it without replacement. It
#'   may be up to 100 times the number of rows, or a million.
#' @param nodesize Nodes of this size or less, but for the root, are not split. Classification
#'   counts distinct rows, with a default of 1. Regression counts draws, with a default of 5, and
#'   survival with a default of 15.
#' @param maxnodes The most leaves in a tree. They are given out level by level.
#' @param maxdepth The greatest depth of a leaf: 1 gives trees of one split.
#' @param groups Each row's group, such as its patient or its site. Trees then draw whole groups,
#'   which `sampsize` counts, so that the out-of-bag error is that on new groups.
#' @param monotone Directions named by predictors, as in `c(Income = 1, Debt = -1)`: with 1 the
#'   prediction never falls as the predictor rises, and with -1 it never rises. It is for a numeric
#'   response, or the probability of the second of two classes.
#' @param importance Compute permutation importance? See [importance()].
#' @param localImp Compute it for each row too?
#' @param nPerm The number of shuffles per tree and predictor.
#' @param proximity Compute the share of trees in which each two rows have the same leaf? By default
#'   only an unsupervised forest does.
#' @param oob.prox Count only the trees that drew neither row?
#' @param norm.votes Give votes as shares, not as counts?
#' @param do.trace `TRUE` to print the error after each tree, or the number of trees between lines.
#'   Lines appear in up to ten bursts as the forest grows. A survival forest prints its concordance
#'   at the end of such a burst.
#' @param keep.forest Keep the trees? By default they are kept unless there is a test set or no
#'   response.
#' @param corr.bias For regression, correct predictions by the least-squares line of the response on
#'   the out-of-bag predictions? Only the last entry of `mse` and `rsq` reflects the correction.
#' @param keep.inbag Keep the number of times that each tree drew each row?
#' @param cluster A cluster from [parallel::makeCluster()] or `mirai::make_cluster()`, whose workers
#'   have ironbark installed. Each gets the data and grows a share of the trees.
#' @param ... For the formula method, the arguments of the default method. For `plot()`, arguments
#'   of [matplot()].
#' @return A list of class `c("ironbark_forest", "randomForest")`. What was not asked for is `NULL`.
#'   * `call`, `type`, `ntree`, `mtry`, `y`, `terms` and `na.action`.
#'   * `predicted`: each row's prediction by the trees that did not draw it, and `oob.times`, their
#'     number.
#'   * For classification, `classes`, the out-of-bag `votes` and `confusion` matrix, and `err.rate`:
#'     the out-of-bag error after each tree, overall and by class.
#'   * For regression, `mse` and `rsq` after each tree, and the `coefs` of `corr.bias`.
#'   * For survival, the out-of-bag `concordance` (Harrell's C). `predicted` is a relative rate of
#'     events.
#'   * `importance`, `importanceSD` (its standard errors) and `localImportance`.
#'   * `proximity` and `inbag`.
#'   * `test`: the same figures for the test set. Its `proximity` has a column for each test row and
#'     then for each training row.
#'   * `ensemble`: the trees, as plain vectors. [getTree()] shows one.
#' @references Breiman, L. (2001). Random forests. *Machine Learning*, 45, 5-32.
#' @seealso [predict.ironbark_forest()], [importance()], [partialPlot()], [tuneRF()], [grow()].
#' @examples
#' set.seed(1)
#' fit <- randomForest(Species ~ ., iris, ntree = 100)
#' fit
#' plot(fit)
#'
#' # Ozone has missing predictors.
#' randomForest(Ozone ~ ., airquality, ntree = 100)
#'
#' # Each chick is weighed many times, so only whole chicks make an honest test.
#' randomForest(weight ~ Time + Diet, ChickWeight, groups = Chick, monotone = c(Time = 1))
#'
#' # Unsupervised: cluster the rows by their proximity.
#' near <- randomForest(iris[1:4], ntree = 200)$proximity
#' table(cutree(hclust(as.dist(1 - near), "ward.D2"), 3), iris$Species)
#' @export
randomForest <- function(x, ...) { # nolint: object_name_linter.
  # A named formula need not come first, as after a pipe.
  is_formula <- "formula" %in% ...names() || is.call(x) ||
    (is.character(x) && length(x) == 1L && grepl("~", x, fixed = TRUE))
  if (is_formula) UseMethod("randomForest", y ~ x) else UseMethod("randomForest")
}

# nolint start: object_name_linter. The names are the original's.

#' @rdname randomForest
#' @export
randomForest.formula <- function(formula, data = NULL, ..., weights, strata, groups, subset,
                                 na.action) {
  call <- forest_call(match.call())
  check_not_ranger(...names(), call)
  own <- names(formals(randomForest.formula))
  given <- merge_settings(list(...), NULL, forest_setting_names(), call, ...names(), own)
  training <- forest_formula_data(call, formula, parent.frame())
  for (name in c("strata", "groups")[!c(missing(strata), missing(groups))]) {
    given[name] <- list(formula_labels(name, call, training, parent.frame()))
  }
  new_forest(training, given, call)
}

#' @rdname randomForest
#' @export
randomForest.default <- function(x, y = NULL, xtest = NULL, ytest = NULL, ntree = 500, mtry,
                                 weights = NULL, replace = TRUE, classwt = NULL, cutoff, strata,
                                 sampsize, nodesize, maxnodes = NULL, importance = FALSE,
                                 localImp = FALSE, nPerm = 1, proximity, oob.prox = TRUE,
                                 norm.votes = TRUE, do.trace = FALSE, keep.forest,
                                 corr.bias = FALSE, keep.inbag = FALSE, cluster = NULL, ...,
                                 maxdepth = NULL, groups = NULL, monotone = NULL) {
  call <- forest_call(match.call())
  check_not_ranger(...names(), call)
  check_known(...names(), character(), call, names(formals(randomForest.default)))
  frame <- environment()
  supplied <- Filter(function(name) !is_missing_in(name, frame), forest_setting_names())
  new_forest(forest_xy_data(x, y, weights, call, parent.frame()), mget(supplied, frame), call)
}

# nolint end

forest_call <- function(call) {
  call[[1L]] <- quote(randomForest)
  call
}

# Check the settings, grow the trees and judge them.
new_forest <- function(training, given, call) {
  settings <- forest_settings(given, training, call)
  problem <- forest_problem(training, settings$xtest, settings$ytest, call)
  recipe <- forest_recipe(settings, problem, call)
  ensemble <- new_ensemble(problem, recipe, settings, call)
  problem <- with_synthetic_rows(problem, recipe, call)
  ensemble <- plant_forest(problem, ensemble, recipe, settings, call)
  as_forest(problem, ensemble, recipe, portable_call(call, "randomForest", training$terms))
}
