#' Predict from a `tree()`
#'
#' Sends each row down the tree. A row that lacks the predictor of a split, or has a level that the
#' node did not hold in training, stays at that node and takes its prediction.
#'
#' @param object A fit from [tree()].
#' @param newdata Data frame, list or matrix with the predictors that the tree splits on. Without
#'   it, the training rows are predicted.
#' @param type String: see the value.
#' @param split Flag: share a row that would stay at a node between its children, in proportion to
#'   their training weights, and average the leaves that it reaches? It applies to the types
#'   `"vector"` and `"class"`, on `newdata`.
#' @param nwts Numeric: a weight for each row of `newdata`, for the deviances of `type = "tree"`.
#' @param eps Number: stands in for a probability of 0 in those deviances.
#' @param ... `data`, as another name for `newdata`.
#' @return By `type`:
#'   * `"vector"`: the predicted numbers, with any offset, or a matrix of class probabilities.
#'   * `"class"`: a factor of the most probable classes. Ties go to the class that was rarest in
#'     training.
#'   * `"where"`: each row's node, as a row of `object$frame`.
#'   * `"tree"`: the fit, with `n`, `dev` and `where` measured on `newdata`. If that lacks the
#'     response, `dev` is `NA`.
#' @examples
#' fit <- tree(Species ~ ., iris)
#' flowers <- iris[c(1, 51, 101), ]
#' predict(fit, flowers, type = "class")
#'
#' flowers$Petal.Width <- NA
#' predict(fit, flowers, split = TRUE)
#' @importFrom stats predict
#' @export
predict.ironbark_tree <- function(object, newdata = list(),
                                  type = c("vector", "tree", "class", "where"), split = FALSE,
                                  nwts, eps = 1e-3, ...) {
  call <- method_call()
  object <- open_fit(object, call, "tree", "object")
  type <- check_choice(type, "type", c("vector", "tree", "class", "where"), call)
  split <- check_flag(split, "split", call)
  known <- c("newdata", "type", "split", "nwts", "eps")
  newdata <- if (identical(newdata, list())) {
    prediction_data(dots = list(...), known = known, call = call)
  } else {
    prediction_data(newdata, list(...), known, call)
  }
  if (type == "class" && is.null(attr(object, "ylevels"))) {
    abort("argument", "`type = \"class\"` needs a classification tree.", call = call)
  }
  if (is.null(newdata)) {
    where <- training_nodes(object, call)
    return(node_predictions(object, where, training_offset(object, call), type))
  }
  if (type == "tree") {
    return(rescore_tree(object, newdata, if (!missing(nwts)) nwts, eps, match.call()))
  }
  table <- tree_routing(object)
  new <- new_predictors(object, newdata, unique(table$split_column), call, type == "vector")
  if (split && type != "where") return(blended_predictions(object, table, new, type, call))
  where <- engine_route(table, new, use_surrogates = FALSE, unplaced = "stay", call)
  names(where) <- new$row_names
  node_predictions(object, where, new$offset, type)
}

node_predictions <- function(fit, where, offset, type) {
  frame <- fit$frame
  switch(type,
    tree = fit,
    where = where,
    class = frame$yval[where],
    vector = if (is.null(frame$yprob)) {
      stats::setNames(add_offset(frame$yval[where], offset), names(where))
    } else {
      shares <- frame$yprob[where, , drop = FALSE]
      dimnames(shares) <- list(names(where), colnames(frame$yprob))
      shares
    }
  )
}

# The predictions of `split = TRUE`.
blended_predictions <- function(fit, table, new, type, call) {
  blends <- engine_blend(table, new, call)
  classes <- attr(fit, "ylevels")
  if (is.null(classes)) return(stats::setNames(add_offset(blends[, 1L], new$offset), new$row_names))
  shares <- blends[, -1L, drop = FALSE]
  if (type == "vector") return(structure(shares, dimnames = list(new$row_names, classes)))
  vote <- list(cutoff = rep(1, length(classes)), class_sizes = fit$frame$yprob[1L, ])
  new_factor(engine_winners(vote, shares, call), classes)
}

# New rows with their response, as `engine_node_costs()` takes them.
tree_observed <- function(fit, newdata, weights, needs_response, call) {
  new <- new_predictors(fit, newdata, unique(tree_routing(fit)$split_column), call)
  is_weights <- is.numeric(weights) && length(weights) == new$n_rows
  if (!is.null(weights) && !(is_weights && all(is.finite(weights) & weights >= 0))) {
    abort_argument(weights, "nwts", "a weight of at least 0 for each row of `newdata`", call)
  }
  response <- variable_exprs(fit$terms)[[1L]]
  columns <- if (is.matrix(newdata)) colnames(newdata) else names(newdata)
  inputs <- free_names(response)
  if (is.call(response)) inputs <- intersect(inputs, names(fit$ironbark$inputs))
  is_given <- needs_response || variable_label(response) %in% columns || all(inputs %in% columns)
  y <- if (is_given) new_response(fit, newdata, call) else rep(NA, new$n_rows)
  list(
    predictors = new, y = conform_tree_y(fit, y, new$offset, call),
    weights = if (!is.null(weights)) as.double(weights)
  )
}

# A new response as numbers less their offset, or as the codes of the training classes. Any other
# class gets the next code.
conform_tree_y <- function(fit, y, offset, call) {
  classes <- attr(fit, "ylevels")
  if (!is.null(classes)) {
    codes <- level_codes(y, classes)
    return(replace(codes, is.na(codes) & !is.na(y), length(classes) + 1L))
  }
  trained <- c(as.list(fit$ironbark$response), name = names(attr(fit$terms, "dataClasses"))[1L])
  subtract_offset(as.double(conform_columns(list(y), 1L, list(NULL), trained, call)[[1L]]), offset)
}

# A fit whose nodes are measured on new rows.
rescore_tree <- function(fit, newdata, weights, eps, call) {
  table <- tree_routing(fit)
  observed <- own_copy(tree_observed(fit, newdata, weights, needs_response = FALSE, call))
  new <- observed$predictors
  where <- engine_route(table, new, use_surrogates = FALSE, unplaced = "stay", call)
  shape <- tree_shape(table)
  rows <- numeric(length(table$number))
  rows[sort(unique(where))] <- rowsum(weights_or_ones(observed$weights, new$n_rows), where)
  for (tier in rev(inner_by_depth(shape))) {
    rows[tier] <- rows[tier] + rows[shape$left[tier]] + rows[shape$right[tier]]
  }
  dev <- engine_node_costs(table, tree_charge(fit, eps = eps, call = call), observed, call)$as_leaf
  fit$frame$n <- rows
  fit$frame$dev <- replace(dev, is.na(dev) | (anyNA(observed$y) && all(is.na(observed$y))), NA)
  fit$where <- stats::setNames(where, new$row_names)
  fit <- replace_tree_call(fit, portable_call(call, "predict", fit$terms))
  classes <- attr(fit, "ylevels")
  y <- if (is.null(classes)) observed$y else factor(observed$y, seq_along(classes), classes)
  fit$y <- stats::setNames(y, new$row_names)
  fit$weights <- kept_weights(observed$weights, new$row_names, call)
  fit$ironbark$rows$offset <- new$offset
  fit[c("model", "x")] <- NULL
  # The frame's class shares are still the training data's, so errors are counted from these rows.
  fit$ironbark$rows$observed <- observed
  fit
}
