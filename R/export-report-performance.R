# How well a fit predicts rows that it was not grown on.

# Gives a list, described in `?report_rtree`, or sentences that say why there is none.
held_out_performance <- function(fit, newdata, positive, call) {
  if (identical(fit$method, "user")) {
    reason <- "A tree with a method of your own has no standard measure of error."
    if (!is.null(newdata)) abort("argument", reason, call = call)
    return(c(recorded_error(fit), reason))
  }
  rows <- if (!is.null(newdata)) {
    c(predict_rows(fit, newdata, call), source = "newdata")
  } else {
    held_out <- if (inherits(fit, "randomForest")) out_of_bag_results else cross_validated_results
    tryCatch(held_out(fit, call), ironbark_error = function(error) NULL)
  }
  weights <- if (is.null(rows$weights)) rep(1, NROW(rows$observed)) else rows$weights
  kept <- if (!is.null(rows)) {
    which(!is.na(rows$observed) & !is.na(rows$predicted) & weights > 0)
  }
  if (length(kept) == 0) {
    if (is.null(newdata)) {
      return(c(recorded_error(fit), "The training rows are not at hand to test the model on."))
    }
    abort("data", "`newdata` has no row with both a response and a prediction.", call = call)
  }
  # Weights average 1, so that their sums read as counts of rows.
  weights <- weights[kept] / mean(weights[kept])
  observed <- rows$observed[kept]
  predicted <- unname(rows$predicted[kept])
  figures <- if (!is.null(rows$shares)) {
    class_performance(observed, predicted, rows$shares[kept, , drop = FALSE], weights, positive)
  } else if (inherits(observed, "Surv")) {
    ranking <- survival::concordance(observed ~ predicted, weights = weights, reverse = TRUE)
    list(measures = c(concordance = unname(ranking$concordance)))
  } else {
    number_performance(as.numeric(observed), as.numeric(predicted), weights)
  }
  c(
    list(source = rows$source, n = length(kept), left_out = length(rows$predicted) - length(kept)),
    figures, list(weighted = any(weights != weights[1]))
  )
}

# What an `rpart()` fit remembers of its cross-validation, in a sentence.
recorded_error <- function(fit) {
  table <- fit$cptable
  size <- which(table[, "nsplit"] == count_leaves(fit) - 1)
  if ("xerror" %in% colnames(table) && isTRUE(size > 1)) {
    error <- format_amounts(table[size, "xerror"])
    paste("In cross-validation, its error was", error, "times that of no split.")
  }
}

# A forest fitted to `x` and `y` calls its response "y", unless the call names it.
response_name <- function(fit) {
  y <- if (is_xy_fit(fit)) fit$call$y
  name <- switch(call_name(y),
    "$" = as.character(y[[3]]),
    "[" = , "[[" = unlist(Filter(is_string, as.list(y))),
    if (is.name(y)) as.character(y)
  )
  c(name, names(attr(fit$terms, "dataClasses")))[[1]]
}

# Gives a list: the `observed` and the `predicted` responses, and for classes their `shares`.
predict_rows <- function(fit, data, call) {
  observed <- if (is_xy_fit(fit) && response_name(fit) %in% colnames(data)) {
    read_column(as.data.frame(data)[[response_name(fit)]], response_name(fit), call)
  } else {
    new_response(fit, data, call)
  }
  if (is.null(fit_classes(fit))) {
    return(observed_numbers(fit, data, observed, stats::predict(fit, data), call))
  }
  predicted <- stats::predict(fit, data, type = "class")
  type <- if (inherits(fit, "tree")) "vector" else "prob"
  # Any warning has just been given.
  shares <- suppressWarnings(stats::predict(fit, data, type = type))
  list(observed = observed_classes(fit, observed), predicted = predicted, shares = shares)
}

# A response as a factor of the fit's classes, followed by any that it never saw.
observed_classes <- function(fit, y) {
  classes <- fit_classes(fit)
  codes <- level_codes(y, classes)
  unseen <- unseen_labels(y, codes)
  codes[is.na(codes)] <- length(classes) + match(as.character(y[is.na(codes)]), unseen)
  new_factor(codes, c(classes, unseen))
}

# Put a response and its predictions on one scale. A rate becomes the events expected of each row.
observed_numbers <- function(fit, data, observed, predicted, call) {
  if (inherits(observed, "Surv")) {
    return(list(observed = observed, predicted = predicted))
  }
  if (identical(fit$method, "poisson")) {
    offset <- new_predictors(fit, data, integer(), call)$offset
    if (!is.null(offset)) predicted <- predicted * exp(offset)
    if (NCOL(observed) == 2) {
      predicted <- predicted * observed[, 1]
      observed <- observed[, 2]
    }
  }
  if (is.character(observed) || is.factor(observed) || any(is.infinite(observed))) {
    abort("data", "The response in `newdata` must hold finite numbers.", call = call)
  }
  list(observed = as.numeric(observed), predicted = predicted)
}

out_of_bag_results <- function(fit, call) {
  # As in the forest's own errors, a weight only decides whether its row counts.
  weights <- fit$ensemble$recipes[[1]]$weights
  # Rows that `na.exclude()` dropped would come back as gaps.
  fit$na.action <- NULL
  list(
    source = "out of bag", observed = fit$y, predicted = fit$predicted,
    weights = if (length(weights) == NROW(fit$y)) as.numeric(weights > 0),
    shares = if (!is.null(fit$classes)) stats::predict(fit, type = "prob")
  )
}

# Each row as predicted by a tree of the fit's size that was grown without its fold.
cross_validated_results <- function(fit, call) {
  frame <- stats::model.frame(fit)
  folds <- report_folds(fit, nrow(frame))
  rows <- if (inherits(fit, "rpart")) {
    cross_predict_rpart(fit, frame, folds, call)
  } else {
    cross_predict_tree(fit, folds, call)
  }
  # A fold's tree scores a leaf lower the more of its good rows the fold took away. Such differences
  # would rank the rows backwards, so scores are rounded to the fit's own.
  tree <- read_tree(fit, call)
  leaves <- tree$nodes$is_leaf
  for (k in seq_along(tree$classes)) {
    rows$shares[, k] <- nearest_of(rows$shares[, k], tree$shares[leaves, k])
  }
  if (is_survival_fit(fit)) rows$predicted <- nearest_of(rows$predicted, tree$nodes$value[leaves])
  c(rows, list(source = "folds", weights = stats::model.weights(frame)))
}

nearest_of <- function(x, values) {
  values <- sort(unique(values))
  if (length(values) == 1) {
    return(rep(values, length(x)))
  }
  values[1 + findInterval(x, values[-1] - diff(values) / 2)]
}

# The user's own folds, or else ten. Steps of the golden ratio deal rows evenly whatever their
# order, so a report is the same every time and leaves the random stream alone.
report_folds <- function(fit, n_rows) {
  if (length(fit$control$xval) > 1) {
    return(fit$control$xval)
  }
  place <- rank((seq_len(n_rows) * (sqrt(5) - 1) / 2) %% 1)
  ceiling(min(10, n_rows) * place / n_rows)
}

cross_predict_rpart <- function(fit, frame, folds, call) {
  size <- max(1, which(fit$cptable[, "nsplit"] < count_leaves(fit)))
  classes <- fit_classes(fit)
  values <- xpred.rpart(fit, folds, typical_cp(fit$cptable)[size], return.all = !is.null(classes))
  values <- matrix(values, nrow(frame))
  observed <- new_response(fit, frame, call)
  if (is.null(classes)) {
    return(observed_numbers(fit, frame, observed, values[, 1], call))
  }
  per_weight <- prior_per_weight(fit$parms$prior, class_columns(fit$frame$yval2, "weights")[1, ])
  shares <- sweep(values[, 1 + seq_along(classes), drop = FALSE], 2, per_weight, "*")
  list(
    observed = observed_classes(fit, observed), shares = shares / rowSums(shares),
    predicted = new_factor(as.integer(values[, 1]), classes)
  )
}

cross_predict_tree <- function(fit, folds, call) {
  n_leaves <- count_leaves(fit)
  parts <- list()
  # `cv.tree()` hands each fold and its tree to a pruning function, whose own result is not needed.
  cv.tree(fit, folds, function(grown, newdata = NULL, ...) {
    if (!is.null(newdata)) {
      if (count_leaves(grown) > n_leaves) grown <- prune.tree(grown, best = n_leaves)
      parts[[length(parts) + 1]] <<- predict_rows(grown, newdata, call)
    }
    structure(list(k = 0, dev = 0), class = "tree.sequence")
  })
  back <- order(order(folds))
  stack <- function(name, bind) do.call(bind, lapply(parts, `[[`, name))
  list(
    observed = stack("observed", c)[back], predicted = stack("predicted", c)[back],
    shares = stack("shares", rbind)[back, , drop = FALSE]
  )
}

count_leaves <- function(fit) {
  sum(fit$frame$var == leaf_label)
}

number_performance <- function(observed, predicted, weights) {
  residual <- observed - predicted
  squares <- mean(weights * residual^2)
  variance <- mean(weights * (observed - mean(weights * observed))^2)
  list(
    measures = c(
      rmse = sqrt(squares), mae = mean(weights * abs(residual)),
      r_squared = if (variance > 0) 1 - squares / variance else NA, baseline_rmse = sqrt(variance)
    ),
    predictions = data.frame(observed, predicted, residual)
  )
}

class_performance <- function(observed, predicted, shares, weights, positive) {
  classes <- levels(observed)
  code <- as.integer(observed)
  predicted <- new_factor(as.integer(predicted), classes[seq_len(ncol(shares))])
  confusion <- tapply(weights, list(observed = observed, predicted = predicted), sum, default = 0)
  totals <- unname(rowSums(confusion))
  # Each class is set against the rest, which needs rows on both sides.
  scored <- if (is.null(positive)) seq_len(ncol(shares)) else positive
  ranked <- scored[totals[scored] > 0 & sum(totals > 0) > 1]
  by_class <- function(codes, curve) {
    do.call(rbind, lapply(codes, function(k) {
      cbind(class = new_factor(as.integer(k), classes), curve(shares[, k], code == k, weights))
    }))
  }
  roc <- by_class(ranked, roc_curve)
  areas <- if (!is.null(roc)) vapply(split(roc, as.integer(roc$class)), roc_area, 0)
  hits <- confusion[positive, positive]
  list(
    measures = c(
      accuracy = sum(diag(confusion)) / sum(totals), baseline_accuracy = max(totals) / sum(totals),
      auc = if (is.null(areas)) NA else mean(areas),
      sensitivity = hits / totals[positive], precision = hits / sum(confusion[, positive])
    ),
    confusion = as.table(confusion), roc = roc, calibration = by_class(scored, calibration_curve)
  )
}

# The shares of the other rows and of a class's own that score above each threshold.
roc_curve <- function(score, is_class, weights) {
  by_score <- rowsum(weights * cbind(!is_class, is_class), -score)
  rate <- function(x) c(0, cumsum(unname(x))) / sum(x)
  data.frame(false_positive = rate(by_score[, 1]), true_positive = rate(by_score[, 2]))
}

roc_area <- function(curve) {
  height <- curve$true_positive
  sum(diff(curve$false_positive) * (height[-1] + height[-length(height)]) / 2)
}

# The mean probability and the observed share in up to ten groups of about equal size. Rows with
# one probability stay together.
calibration_curve <- function(score, is_class, weights) {
  n_groups <- min(10, max(3, length(score) %/% 20))
  group <- ceiling(n_groups * rank(score) / length(score))
  # What ties leave over joins the next group, or at the end the last.
  ends <- cumsum(tabulate(group, n_groups))
  least <- length(score) / n_groups / 3
  closes <- diff(c(0, ends)) >= least & length(score) - ends >= least
  group <- cumsum(c(0, closes))[group]
  sums <- unname(rowsum(weights * cbind(score, is_class, 1), group))
  data.frame(predicted = sums[, 1] / sums[, 3], observed = sums[, 2] / sums[, 3], n = sums[, 3])
}
