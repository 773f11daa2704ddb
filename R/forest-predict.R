#' Predict from a forest
#'
#' Each tree casts one vote, so probabilities are shares of the trees. Regression averages them.
#'
#' Quantiles are those of a quantile regression forest. Each leaf keeps one of its training
#' responses, drawn at random, and a row's quantiles are taken over the leaves that it reaches. Use
#' several hundred trees for quantiles in the tails.
#'
#' @param object A forest.
#' @param newdata A data frame, a matrix, or a vector for one row. Columns and levels are matched by
#'   name, and values may be missing. Without it, the result is the out-of-bag predictions of the
#'   training rows.
#' @param type `"response"` (or `"class"`); for classification, `"prob"` or `"vote"`; for
#'   regression, `"quantile"`.
#' @param norm.votes For `type = "vote"`, give shares and not counts?
#' @param predict.all Give each tree's predictions too?
#' @param proximity Give the share of trees in which each two rows have the same leaf?
#' @param nodes Give the leaf that each row reaches in each tree, numbered as by [getTree()]?
#' @param cutoff One positive number per class, to replace that of [randomForest()].
#' @param probs For `type = "quantile"`, the probabilities.
#' @param ... `data`, as another name for `newdata`. Anything else is ignored with a warning.
#' @return A named factor or numeric vector, or a matrix with a column per class or quantile.
#'   * `predict.all` makes it a list of that `aggregate` and the matrix `individual`.
#'   * `proximity` makes it a list of all that as `predicted`, and `proximity`.
#'   * `nodes` adds the attribute `nodes`, a matrix of rows by trees.
#' @references Meinshausen, N. (2006). Quantile regression forests. *Journal of Machine Learning
#'   Research*, 7, 983-999.
#' @examples
#' set.seed(1)
#' fit <- randomForest(Species ~ ., iris, ntree = 100)
#' predict(fit, iris[c(1, 71, 120), ], type = "prob")
#'
#' fit <- randomForest(mpg ~ ., mtcars[-(1:3), ])
#' predict(fit, mtcars[1:3, ], type = "quantile", probs = c(0.1, 0.9))
#' @export
predict.ironbark_forest <- function(object, newdata, type = "response",
                                    norm.votes = TRUE, predict.all = FALSE, # nolint: object_name.
                                    proximity = FALSE, nodes = FALSE, cutoff,
                                    probs = c(0.1, 0.5, 0.9), ...) {
  call <- method_call()
  known <- names(formals(predict.ironbark_forest))
  newdata <- prediction_data(newdata, list(...), known, call)
  object <- open_fit(object, call, "forest", "object")
  ensemble <- forest_ensemble(object, call, needs_trees = !is.null(newdata))
  type <- forest_prediction_type(object, type, check_flag(norm.votes, "norm.votes", call), call)
  extras <- c(
    each = check_flag(predict.all, "predict.all", call),
    proximity = check_flag(proximity, "proximity", call),
    nodes = check_flag(nodes, "nodes", call)
  )
  if (!missing(cutoff)) {
    check_forest_type(list(cutoff = cutoff, corr.bias = FALSE), object$type == "regression", call)
    sizes <- ensemble$class_sizes
    ensemble$cutoff <- check_class_amounts(cutoff, "cutoff", object$classes, sizes, call)
  }
  if (is.null(newdata)) {
    return(out_of_bag_predictions(object, ensemble, type, extras, call))
  }
  new <- forest_predictors(object, newdata, call)
  if (any(extras)) {
    per_row <- c(each = 8 * object$ntree, proximity = 8 * new$n_rows, nodes = 4 * object$ntree)
    engine_require_memory(new$n_rows * sum(per_row[extras]), call)
  }
  predicted <- if (type == "quantile") {
    quantile_predictions(ensemble, new, probs, call)
  } else {
    tally_predictions(object, ensemble, new, type, call)
  }
  with_tree_details(predicted, object, new, extras, call)
}

forest_predictors <- function(fit, newdata, call) {
  # `x[1, ]` of a matrix is a vector.
  if (is.vector(newdata) && is.atomic(newdata)) newdata <- t(newdata)
  used <- unlist(lapply(fit$ensemble$trees, .subset2, "used"))
  new_predictors(fit, newdata, seq_along(predictor_names(fit)) %in% used, call)
}

# Check the type of prediction.
# Gives string: "response", "prob", "vote" (for counts) or "quantile".
forest_prediction_type <- function(fit, type, as_shares, call) {
  if (is.character(type)) type <- sub("^votes$", "vote", tolower(type))
  others <- if (fit$type == "regression") "quantile" else c("prob", "vote")
  type <- check_choice(type, "type", c("response", "class", others), call)
  switch(type,
    class = "response",
    vote = if (as_shares) "prob" else "vote",
    type
  )
}

# The predictions of the training rows by the trees that did not draw them.
out_of_bag_predictions <- function(fit, ensemble, type, extras, call) {
  if (type == "quantile" || extras[["each"]] || extras[["nodes"]]) {
    abort("argument", "Quantiles, `predict.all` and `nodes` need `newdata`.", call = call)
  }
  check_forest_figures(fit, call)
  if (is.null(fit$predicted) || is.null(fit$oob.times)) {
    abort("fit", "This forest has no out-of-bag predictions. Give `newdata`.", call = call)
  }
  predicted <- if (fit$type == "regression") {
    fit$predicted
  } else {
    vote_predictions(vote_counts(fit$votes, fit$oob.times), ensemble, type, call)
  }
  predicted <- stats::napredict(dropped_rows(fit, NROW(predicted), call), predicted)
  if (!extras[["proximity"]]) {
    return(predicted)
  }
  if (is.null(fit$proximity)) {
    abort("fit", "Proximities need `newdata`, or a fit with `proximity = TRUE`.", call = call)
  }
  list(predicted = predicted, proximity = fit$proximity)
}

vote_counts <- function(votes, times) {
  counts <- floor(votes * (times / rowSums(votes)) + 0.5) # `round()` takes several times as long.
  counts[is.na(counts)] <- 0
  counts
}

# The trees' mean or their votes for new rows.
tally_predictions <- function(fit, ensemble, new, type, call) {
  tally <- engine_tally(ensemble, new, call = call)
  if (fit$type == "regression") {
    return(bias_corrected(tally_means(tally, new), fit$coefs))
  }
  votes <- name_axes(tally$totals, new$row_names, fit$classes)
  vote_predictions(votes, ensemble, type, call)
}

# Votes as classes, shares or counts.
vote_predictions <- function(votes, ensemble, type, call) {
  switch(type,
    response = winning_classes(votes, ensemble, call),
    prob = votes / rowSums(votes),
    vote = votes
  )
}

# Quantiles of the response for new rows.
quantile_predictions <- function(ensemble, new, probs, call) {
  if (!is.numeric(probs) || length(probs) == 0L || !isTRUE(all(probs >= 0 & probs <= 1))) {
    abort_argument(probs, "probs", "numbers from 0 to 1", call)
  }
  quantiles <- engine_quantiles(ensemble, new, as.double(probs), call)
  quantiles <- name_axes(quantiles, new$row_names, paste0(signif(100 * probs, 7L), "%"))
  add_offset(quantiles, new$offset)
}

# Add each tree's predictions, the proximities and the leaves, where they are wanted.
with_tree_details <- function(predicted, fit, new, extras, call) {
  if (extras[["each"]]) {
    individual <- engine_each_tree(fit$ensemble, new, call)
    individual <- if (fit$type == "regression") {
      bias_corrected(add_offset(individual, new$offset), fit$coefs)
    } else {
      `dim<-`(fit$classes[individual], dim(individual))
    }
    individual <- name_axes(individual, new$row_names, NULL)
    predicted <- list(aggregate = predicted, individual = individual)
  }
  leaves <- if (extras[["proximity"]] || extras[["nodes"]]) engine_leaves(fit$ensemble, new, call)
  if (extras[["proximity"]]) {
    predicted <- list(predicted = predicted, proximity = row_proximity(leaves, new, call))
  }
  if (extras[["nodes"]]) {
    attr(predicted, "nodes") <- name_axes(leaves, new$row_names, seq_len(ncol(leaves)))
  }
  predicted
}
