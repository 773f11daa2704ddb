#' Grow a classification or regression tree by deviance
#'
#' Splits the data in two, again and again, each time by the one predictor that most lowers the
#' deviance. It takes the arguments of the tree package's function and gives the same object.
#'
#' A factor or text response gives a classification tree, and any other a regression tree. A number
#' is split midway between two of its values, an ordered factor between two of its levels, and any
#' other factor into two sets of levels. A node whose classes tie predicts the one that is rarest in
#' the training data, so there the predictions differ from the tree package's, which are drawn at
#' random. Growth stops at depth 30, with a warning if that prevented a split.
#'
#' @section Missing values:
#' Unless `na.action` is given, `getOption("na.action")` applies, which normally drops incomplete
#' rows. With `na.pass`, a row goes down the tree until it lacks the predictor of a split, and
#' stays at that node. With [na.tree.replace()], missing is one more level of a factor. A row
#' without a response is always dropped.
#'
#' @param formula Formula, without interactions. A regression can have offsets.
#' @param data Data frame, list or environment in which the variables are looked up first.
#' @param weights Numeric: a weight of at least 0 for each row.
#' @param subset Index of the rows to use.
#' @param na.action Function that filters the model frame: see below.
#' @param control List, such as [tree.control()] gives.
#' @param method String: `"model.frame"` gives the model frame and grows no tree. Any other has no
#'   effect: the response decides the kind of tree.
#' @param split String: splits lower the `"deviance"`, or for classes the `"gini"` index.
#' @param model Flag: keep the model frame? Or a model frame, to use instead of `formula` and
#'   `data`.
#' @param x,y,wts Flags: keep the predictors as a matrix, the response, the weights?
#' @param ... Settings of [tree.control()], which override those in `control`.
#' @return A list of class `c("ironbark_tree", "tree")`, with `"singlenode"` between the two if
#'   there is no split. It has the attributes `xlevels` and `ylevels`, and holds:
#'   * `frame`: a data frame with a row per node, named by its number. The children of node
#'     \eqn{i} are \eqn{2i} and \eqn{2i + 1}. Its columns are `var` (the split's predictor), `n`
#'     (weight), `dev` (deviance), `yval` (prediction), `splits` (short text for each side) and,
#'     for classes, `yprob` (their shares).
#'   * `where`: each training row's node, as a row of `frame`.
#'   * `terms` and `call`; and if asked for, `model`, `x`, `y` (less any offset) and `weights`.
#'   * `ironbark`: this package's own record, which holds the cuts at full precision.
#' @seealso [predict.ironbark_tree()], [summary.ironbark_tree()], [plot.ironbark_tree()],
#'   [prune.tree()], [cv.tree()]
#' @examples
#' fit <- tree(Species ~ ., iris)
#' fit
#' summary(fit)
#'
#' tree(Ozone ~ ., airquality, na.action = na.pass, mindev = 0.05)
#' @export
tree <- function(formula, data, weights, subset, na.action = na.pass, # nolint: object_name.
                 control = tree.control(nobs, ...), method = "recursive.partition",
                 split = c("deviance", "gini"), model = FALSE, x = FALSE, y = TRUE, wts = TRUE,
                 ...) {
  call <- match.call()
  if (!is.character(method) || length(method) != 1L || is.na(method)) {
    abort_argument(method, "method", "a string", call)
  }
  known <- names(formals(tree.control))
  given <- merge_settings(list(...), NULL, known, call, ...names(), names(formals(tree)))
  frame <- if (is.data.frame(model)) model
  training <- formula_data(call, parent.frame(), getOption("na.action"), frame)
  if (method == "model.frame") return(training$frame)
  settings <- list(
    limits = tree_limits(given, if (missing(control)) list() else control, call),
    split = check_choice(split, "split", c("deviance", "gini"), call)
  )
  keep <- c(
    model = !is.data.frame(model) && check_flag(model, "model", call),
    x = check_flag(x, "x", call), y = check_flag(y, "y", call),
    weights = check_flag(wts, "wts", call)
  )
  grow_tree(training, settings, keep, call)
}

# `settings`: the `limits` and the `split` rule.
grow_tree <- function(training, settings, keep, call) {
  predictors <- training$predictors
  y <- tree_y(training, call)
  response <- tree_response(y, training$weights, settings$split, call)
  hashed <- fingerprinted_columns(training)
  grown <- engine_fit(predictors, response, tree_growth(settings), NULL, hashed, call)
  if (grown$depth_limited) warn_of_depth(call)
  if (!is.factor(y) && are_deviances_lost(grown$risk)) warn_of_scale(call)
  fit <- list(
    frame = tree_frame(grown, predictors$levels, levels(y)),
    where = stats::setNames(grown$where, training$row_names),
    terms = training$terms,
    call = portable_call(call, "tree", training$terms)
  )
  fit$model <- kept_frame(training, isTRUE(keep["model"]))
  for (part in setdiff(names(which(keep)), "model")) {
    fit[[part]] <- switch(part,
      x = structure(predictor_matrix(training), column.levels = predictors$levels),
      y = stats::setNames(y, training$row_names),
      weights = kept_weights(training$weights, training$row_names, call)
    )
  }
  splits <- exact_splits(grown$tree)
  fit$ironbark <- new_record(training, settings, splits, training$offset, grown$fingerprint)
  as_tree(structure(fit, xlevels = predictors$levels, ylevels = levels(y)))
}

# The `weights` of a fit: named if they were given, and otherwise ones.
kept_weights <- function(weights, row_names, call) {
  if (is.null(weights)) engine_repeat(1, length(row_names), call) else name_rows(weights, row_names)
}

# What a `tree()` is fitted to: a factor, or numbers less their offset.
tree_y <- function(training, call) {
  y <- training$response
  if (is.matrix(y)) {
    abort("data", "The response of `tree()` must be one column, not ", ncol(y), ".", call = call)
  }
  if (is.factor(y)) {
    check_class_limit(levels(y), call)
    if (!is.null(training$offset)) {
      abort("data", "A classification tree cannot have an offset.", call = call)
    }
    return(y)
  }
  subtract_offset(as.vector(unclass(y)), training$offset)
}

tree_response <- function(y, weights, split, call) {
  if (is.factor(y)) {
    return(list(
      criterion = if (split == "gini") "gini" else "entropy", y = y, weights = weights,
      n_classes = nlevels(y), risk = "deviance", class_ties = "rarest"
    ))
  }
  if (split == "gini") {
    abort("argument", "`split = \"gini\"` needs a response of classes.", call = call)
  }
  list(criterion = "squared_error", y = as.double(y), weights = weights)
}

# The default of `control` is the original's, and is never evaluated.
utils::globalVariables("nobs")
