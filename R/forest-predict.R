#' Predict from a forest
#'
#' Regression averages the trees. Classification averages the shares of the classes in the leaves
#' that a row reaches, and picks the class by those probabilities and `cutoff`. `type = "vote"`
#' counts trees instead; with pure leaves and no `classwt` the two are the same.
#'
#' Quantiles are those of a quantile regression forest. Each leaf keeps one of its training
#' responses, drawn at random, and a row's quantiles are taken over the leaves that it reaches. Use
#' several hundred trees for quantiles in the tails.
#'
#' Such quantiles are too far apart, so an interval uses those that cover `level` of the training
#' rows out of bag. It covers about that share of new rows of the same kind. If the forest has too
#' few trees for the level, the interval has one width for all rows, from the out-of-bag errors.
#' An interval always holds its `fit`.
#'
#' A row's survival curve is the Kaplan-Meier curve of the training rows, each weighted by its share
#' of the leaves that the row reaches. The `"response"` of a survival forest is a rate of events,
#' relative to the overall one.
#'
#' @param object A forest.
#' @param newdata A data frame, a matrix, or a vector for one row. Columns and levels are matched by
#'   name, and values may be missing; a row without any predictor gets `NA`. Without it, the result
#'   is the out-of-bag predictions of the training rows.
#' @param type `"response"` (or `"class"`); for classification, `"prob"` or `"vote"`; for
#'   regression, `"quantile"` or `"interval"`; for survival, `"survival"`.
#' @param norm.votes For `type = "vote"`, give shares and not counts?
#' @param predict.all Give each tree's predictions too?
#' @param proximity Give the share of trees in which each two rows have the same leaf?
#' @param nodes Give the leaf that each row reaches in each tree, numbered as by [getTree()]?
#' @param cutoff One positive number per class, to replace that of [randomForest()].
#' @param probs For `type = "quantile"`, the probabilities.
#' @param level For `type = "interval"`, the share of responses to cover.
#' @param times For `type = "survival"`, the times. By default, those of the training events.
#' @param training Out-of-bag quantiles, intervals and curves read the training data again. Give
#'   them here if the fit's call no longer finds them.
#' @param ... `data`, as another name for `newdata`. Anything else is ignored with a warning.
#' @return A named factor or numeric vector, or a matrix with a column per class, quantile or time,
#'   or with the columns `fit`, `lower` and `upper`.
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
#' predict(fit, mtcars[1:3, ], type = "interval", level = 0.8)
#' @export
predict.ironbark_forest <- function(object, newdata, type = "response",
                                    norm.votes = TRUE, predict.all = FALSE, # nolint: object_name.
                                    proximity = FALSE, nodes = FALSE, cutoff,
                                    probs = c(0.1, 0.5, 0.9), ..., level = 0.9, times = NULL,
                                    training = NULL) {
  if (!missing(newdata) && nargs() == 2L + !missing(type)) {
    scores <- score_few_rows(object, newdata, type, method_call())
    if (!is.null(scores)) return(scores)
  }
  call <- method_call()
  if ("quantiles" %in% ...names()) abort_ranger_name("quantiles", call)
  newdata <- prediction_data(newdata, list(...), names(formals(predict.ironbark_forest)), call)
  object <- open_fit(object, call, "forest", "object")
  fit <- unclass(object)
  type <- forest_prediction_type(fit, type, check_flag(norm.votes, "norm.votes", call), call)
  is_given <- c(quantile = !missing(probs), interval = !missing(level), survival = !is.null(times))
  if (any(is_given)) check_type_options(is_given, type, call)
  is_kept <- is.null(newdata) && !type %in% c("quantile", "interval", "survival")
  ensemble <- forest_ensemble(fit, call, needs_trees = !is_kept)
  extras <- c(
    each = check_flag(predict.all, "predict.all", call),
    proximity = check_flag(proximity, "proximity", call),
    nodes = check_flag(nodes, "nodes", call)
  )
  if (!missing(cutoff)) {
    check_forest_type(list(cutoff = cutoff), fit$type, call)
    sizes <- ensemble$class_sizes
    ensemble$cutoff <- check_class_amounts(cutoff, "cutoff", fit$classes, sizes, call)
  }
  if (is.null(newdata)) {
    check_out_of_bag(fit, extras, call)
    rows <- if (!is_kept) out_of_bag_rows(object, training, call)
  } else {
    rows <- forest_predictors(fit, newdata, call)
    if (any(extras)) {
      per_row <- c(each = 8 * fit$ntree, proximity = 8 * rows$n_rows, nodes = 4 * fit$ntree)
      engine_require_memory(rows$n_rows * sum(per_row[extras]), call)
    }
  }
  predicted <- switch(type,
    quantile = quantile_predictions(ensemble, rows, probs, call),
    interval = interval_predictions(fit, ensemble, rows, level, call),
    survival = survival_predictions(ensemble, rows, times, call),
    tally_predictions(fit, ensemble, rows, type, call)
  )
  if (!is.null(newdata)) {
    return(if (any(extras)) with_tree_details(predicted, fit, rows, extras, call) else predicted)
  }
  predicted <- stats::napredict(dropped_rows(fit, NROW(predicted), call), predicted)
  if (extras[["proximity"]]) list(predicted = predicted, proximity = fit$proximity) else predicted
}

forest_predictors <- function(fit, newdata, call) {
  # `x[1, ]` of a matrix is a vector.
  if (is.atomic(newdata) && is.vector(newdata)) newdata <- t(newdata)
  forest_rows(fit, newdata, split_columns(fit$ensemble), call)
}

# Whether any tree splits each predictor.
split_columns <- function(ensemble) {
  tabulate(ensemble$trees$used, length(ensemble$n_levels)) > 0L
}

# The type by its full name. "vote" is for counts, and "vote_share" for their shares.
forest_prediction_type <- function(fit, type, as_shares, call) {
  if (identical(type, "response")) {
    return(type)
  }
  if (is.character(type)) type <- sub("^(vote|quantile)s$", "\\1", tolower(type))
  others <- switch(fit$type,
    regression = c("quantile", "interval"),
    survival = "survival",
    c("prob", "vote")
  )
  type <- check_choice(type, "type", c("response", "class", others), call)
  if (type == "class") "response" else if (type == "vote" && as_shares) "vote_share" else type
}

# To give the plain response to someone who named a level or some times would mislead.
check_type_options <- function(is_given, type, call) {
  stray <- match(TRUE, is_given & names(is_given) != type)
  if (!is.na(stray)) {
    name <- c("probs", "level", "times")[stray]
    refuse_argument(name, "needs `type = \"", names(is_given)[stray], "\"`.", call = call)
  }
}

check_out_of_bag <- function(fit, extras, call) {
  if (extras[["each"]] || extras[["nodes"]]) {
    abort("argument", "`predict.all` and `nodes` need `newdata`.", call = call)
  }
  check_forest_figures(fit, call)
  if (is.null(fit$predicted) || is.null(fit$oob.times)) {
    abort("fit", "This forest has no out-of-bag predictions. Give `newdata`.", call = call)
  }
  if (extras[["proximity"]] && is.null(fit$proximity)) {
    abort("fit", "Proximities need `newdata`, or a fit with `proximity = TRUE`.", call = call)
  }
}

# The training rows as `forest_rows()` gives new ones, with the `recipe` of their bags.
out_of_bag_rows <- function(fit, data, call) {
  ensemble <- check_whole_forest(fit, call)
  recipe <- joint_recipe(ensemble$recipes, sampling_fields, "needs `newdata` for this", call)
  training <- fitted_rows(fit, call, data, given_as = "training")
  c(training$predictors, training[c("row_names", "offset")], list(recipe = recipe))
}

# The means, classes, probabilities or votes of some rows, or else those kept from out of bag.
tally_predictions <- function(fit, ensemble, rows, type, call) {
  counts_votes <- startsWith(type, "vote")
  if (is.null(rows)) {
    if (is.null(fit[["classes"]])) {
      return(fit$predicted)
    }
    tally <- stored_tally(fit, fit$oob.times, ensemble[["shares"]], call)
  } else {
    tally <- engine_apply(rust_forest_tally, ensemble, rows,
      recipe = rows$recipe, votes = counts_votes, call = call
    )
  }
  figures <- without_blank_rows(if (counts_votes) tally$votes else tally$means, rows)
  if (is.null(fit[["classes"]])) {
    return(bias_corrected(tally_means(list(means = figures), rows), fit[["coefs"]]))
  }
  figures <- name_axes(figures, rows$row_names %||% rownames(fit$votes), fit$classes)
  switch(type,
    response = winning_classes(figures, ensemble, call),
    prob = with_class_weights(figures, ensemble[["class_weights"]]),
    vote_share = figures / tally$times,
    vote = figures
  )
}

# Bayes' rule: from shares of the sample to probabilities under the priors of `classwt`.
with_class_weights <- function(shares, weights) {
  if (is.null(weights)) {
    return(shares)
  }
  shares <- shares * rep(weights, each = nrow(shares))
  shares / rowSums(shares)
}

# Add each tree's predictions, the proximities and the leaves, where they are wanted.
with_tree_details <- function(predicted, fit, new, extras, call) {
  if (extras[["each"]]) {
    individual <- engine_apply(rust_forest_each, fit$ensemble, new, call = call)
    individual <- without_blank_rows(individual, new)
    individual <- if (is.null(fit[["classes"]])) {
      bias_corrected(add_offset(individual, new$offset), fit[["coefs"]])
    } else {
      `dim<-`(fit$classes[individual], dim(individual))
    }
    individual <- name_axes(individual, new$row_names, NULL)
    predicted <- list(aggregate = predicted, individual = individual)
  }
  leaves <- if (extras[["proximity"]] || extras[["nodes"]]) forest_leaves(fit$ensemble, new, call)
  if (extras[["proximity"]]) {
    predicted <- list(predicted = predicted, proximity = row_proximity(leaves, new, call))
  }
  if (extras[["nodes"]]) {
    attr(predicted, "nodes") <- name_axes(leaves, new$row_names, seq_len(ncol(leaves)))
  }
  predicted
}
