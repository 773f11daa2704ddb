# Model specifications for caret::train(), and methods for caret's generics.

#' ironbark's models for caret
#'
#' Gives a model specification for the `method` argument of [caret::train()]. The strings
#' `method = "rpart"` and `method = "rf"` name the original packages, whatever is attached.
#'
#' Both models do classification, with class probabilities, and regression. They take case weights,
#' and pass further arguments of `train()` on to [rpart()] or [randomForest()]. `train()`'s formula
#' interface turns factors into dummy columns, and its `x` and `y` interface keeps them whole.
#'
#' With `sampling` in [caret::trainControl()], each drawn row keeps its weight, and a made-up row
#' has the mean weight of its class. With `trim = TRUE`, the final model keeps no training rows: see
#' [ironbark_butcher].
#'
#' `caret::varImp()` and `caret::predictors()` work on the result, and on any fit from [rpart()]
#' or [randomForest()]. A tree's `varImp()` is the sum of the improvements of a predictor's splits,
#' competitors included. A forest's is its permutation importance if it has one, and otherwise the
#' fall in impurity.
#'
#' @param method String: `"rpart"` tunes a tree's `cp`, and `"rf"` a forest's `mtry`.
#' @return A list in the form that caret documents for custom models.
#' @seealso [tune_cp()], which gives the same figures for a tree in a fraction of the time.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' set.seed(1)
#' tuned <- caret::train(
#'   Species ~ ., iris,
#'   method = caret_model("rpart"), trControl = caret::trainControl("cv", 5)
#' )
#' tuned$results
#' caret::varImp(tuned)
#' @export
caret_model <- function(method = c("rpart", "rf")) {
  method <- check_choice(method, "method", c("rpart", "rf"), sys.call())
  shared <- list(
    library = "ironbark", type = c("Regression", "Classification"),
    levels = function(x) x$obsLevels,
    trim = function(x) without_call(without_scope(without_rows(replace(x, "param", NULL))))
  )
  c(shared, if (method == "rpart") caret_tree() else caret_forest())
}

# caret calls these functions with arguments of its own naming.
# nolint start: object_name_linter.

# The parts of the specification that are particular to a tree.
caret_tree <- function() {
  list(
    label = "CART (ironbark)",
    parameters = data.frame(parameter = "cp", class = "numeric", label = "Complexity Parameter"),
    grid = caret_cp_grid,
    # One tree is grown, at the least cp, and pruned to the others.
    loop = function(grid) {
      grid <- grid[order(grid$cp), , drop = FALSE]
      list(loop = grid[1L, , drop = FALSE], submodels = list(grid[-1L, , drop = FALSE]))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      wts <- resampled_weights(x, y, wts)
      caret_rpart(x, y, wts, list(..., cp = param$cp, xval = 0), keep_frame = last)
    },
    predict = function(modelFit, newdata, submodels = NULL) {
      type <- if (modelFit$method == "class") "class" else "vector"
      for_each_pruning(modelFit, newdata, submodels, function(fit, data) predict(fit, data, type))
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      for_each_pruning(modelFit, newdata, submodels, class_probability_frame)
    },
    predictors = function(x, ...) predictors.ironbark_rpart(x, ...),
    varImp = function(object, ...) varImp.ironbark_rpart(object, ...),
    sort = function(x) x[order(x$cp, decreasing = TRUE), , drop = FALSE]
  )
}

# The parts of the specification that are particular to a forest.
caret_forest <- function() {
  list(
    label = "Random Forest (ironbark)",
    parameters = data.frame(parameter = "mtry", class = "numeric", label = "Predictors per Split"),
    grid = function(x, y, len = NULL, search = "grid") {
      mtry <- if (search == "grid") {
        caret::var_seq(ncol(x), is.factor(y), len)
      } else {
        sample.int(ncol(x), len, replace = TRUE)
      }
      data.frame(mtry = unique(pmin(mtry, ncol(x))))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      wts <- resampled_weights(x, y, wts)
      randomForest(x, y, weights = wts, mtry = param$mtry, ...)
    },
    predict = function(modelFit, newdata, submodels = NULL) predict(modelFit, newdata),
    prob = function(modelFit, newdata, submodels = NULL) class_probability_frame(modelFit, newdata),
    oob = out_of_bag_scores,
    predictors = function(x, ...) predictors.ironbark_forest(x, ...),
    varImp = function(object, ...) varImp.ironbark_forest(object, ...),
    sort = function(x) x[order(x$mtry), , drop = FALSE]
  )
}

#' The predictors that a tree splits on, for `caret::predictors()`
#'
#' @param x A fit from `rpart()`.
#' @param surrogate Flag: count surrogate splits too?
#' @param ... Ignored.
#' @noRd
#' @exportS3Method caret::predictors
predictors.ironbark_rpart <- function(x, surrogate = TRUE, ...) {
  roles <- split_roles(x)
  names <- as.character(rownames(x[["splits"]]))
  unique(c(names[roles == "primary"], if (surrogate) names[roles == "surrogate"]))
}

#' The sum of the improvements of each predictor's splits, for `caret::varImp()`
#'
#' @param object A fit from `rpart()`.
#' @param surrogates,competes Flags: count surrogates' agreements, and competitors?
#' @param ... Ignored.
#' @noRd
#' @exportS3Method caret::varImp
varImp.ironbark_rpart <- function(object, surrogates = FALSE, competes = TRUE, ...) {
  roles <- c("primary", if (competes) "competitor", if (surrogates) "surrogate")
  counted <- split_roles(object) %in% roles
  splits <- object[["splits"]]
  names <- factor(rownames(splits)[counted], names(object$ordered))
  sums <- vapply(split(as.double(splits[counted, "improve"]), names), sum, 0)
  data.frame(Overall = sums, row.names = names(object$ordered))
}

#' The predictors that a forest splits on, for `caret::predictors()`
#'
#' @param x A fit from `randomForest()`.
#' @param ... Ignored.
#' @noRd
#' @exportS3Method caret::predictors
predictors.ironbark_forest <- function(x, ...) {
  used_predictors(x)
}

#' A forest's importance, for `caret::varImp()`: per class if it has that, and else overall
#'
#' @param object A fit from `randomForest()`.
#' @param ... Arguments for `importance()`.
#' @noRd
#' @exportS3Method caret::varImp
varImp.ironbark_forest <- function(object, ...) {
  measures <- importance(object, ...)
  n_classes <- length(object$classes)
  if (n_classes == 0L || ncol(measures) <= n_classes) {
    return(data.frame(Overall = measures[, 1L], row.names = rownames(measures)))
  }
  by_class <- measures[, seq_len(n_classes), drop = FALSE]
  # caret shows one column for two classes, and so expects them to be equal.
  if (n_classes == 2L) by_class[] <- rowMeans(by_class)
  as.data.frame(by_class)
}

# nolint end

# Whether each row of a fit's `splits` is a primary split, a competitor or a surrogate.
split_roles <- function(fit) {
  counts <- rbind(fit$frame$var != leaf_label, fit$frame$ncompete, fit$frame$nsurrogate)
  rep.int(c("primary", "competitor", "surrogate")[row(counts)], counts)
}

caret_rpart <- function(x, y, weights, arguments, keep_frame) {
  data <- as.data.frame(x)
  data$.outcome <- y
  settings <- utils::modifyList(list(model = keep_frame, y = TRUE), arguments)
  fit_frame("rpart", stats::as.formula(".outcome ~ .", topenv()), data, weights, settings)
}

# With `sampling`, caret redraws the rows but passes on the weights of the old ones. Only its own
# call tells which those were, so this must be called straight from a model's `fit`. Equal rows
# share their mean weight, and a made-up row gets that of its class.
resampled_weights <- function(x, y, weights) {
  caret <- parent.frame(2L)
  if (is.null(weights) || is.null(caret[["sampling"]]) || !"wts" %in% names(caret)) {
    return(weights)
  }
  depth <- sys.parent(2L)
  call <- match.call(sys.function(depth), sys.call(depth), envir = parent.frame(3L))
  old <- lapply(call[c("x", "y")], eval, parent.frame(3L))
  if (!is.null(caret[["ppObj"]])) old$x <- predict(caret$ppObj, old$x)
  shared <- intersect(colnames(x), colnames(old$x))
  keys <- function(x, y) do.call(paste, c(unname(as.data.frame(x)[shared]), list(y), sep = "\r"))
  mean_by <- function(old, new) stats::ave(weights, match(old, old))[match(new, old)]
  found <- mean_by(keys(old$x, old$y), keys(x, y))
  ifelse(is.na(found), mean_by(old$y, y), found)
}

# A default grid: the complexities at which a full tree changes.
caret_cp_grid <- function(x, y, len = NULL, search = "grid") {
  steps <- caret_rpart(x, y, NULL, list(cp = 0, xval = 0), FALSE)$cptable[, "CP"]
  cp <- if (search != "grid") {
    steps[sample.int(length(steps), len, replace = TRUE)]
  } else if (length(steps) < len) {
    seq(min(steps), max(steps), length.out = len)
  } else {
    steps[seq_len(len)]
  }
  data.frame(cp = unique(unname(cp)))
}

# Predict from a tree and, if caret asks for them, from its prunings.
# Gives what `predictor` gives or, with `submodels`, a list of that.
for_each_pruning <- function(fit, newdata, submodels, predictor) {
  newdata <- as.data.frame(newdata)
  if (is.null(submodels)) {
    return(predictor(fit, newdata))
  }
  lapply(c(list(fit), lapply(submodels$cp, prune, tree = fit)), predictor, newdata)
}

# Class probabilities as a data frame.
class_probability_frame <- function(fit, newdata) {
  as.data.frame(unclass(predict(fit, newdata, type = "prob")))
}

out_of_bag_scores <- function(x) {
  if (x$type == "regression") {
    c(RMSE = sqrt(x$mse[x$ntree]), Rsquared = x$rsq[x$ntree])
  } else {
    caret::postResample(x$predicted, x$y)
  }
}
