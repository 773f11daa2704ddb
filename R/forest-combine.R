# Joins forests from what their fits hold, without their data.

#' @rdname grow
#' @export
combine <- function(...) {
  if (is_for_masked(..1, "combine")) return(call_masked(..1, "combine"))
  call <- sys.call()
  # Under do.call() the call holds whole forests, which no message should show.
  if (!all(vapply(call, is.language, NA))) call <- quote(combine(...))
  fits <- list(...)
  if (length(fits) == 0L) {
    abort("argument", "There are no forests to combine.", call = call)
  }
  fits <- lapply(fits, open_fit, call, "forest", "...")
  lapply(fits, check_whole_forest, call)
  # Without a class, `$` need not look for a method.
  structure(combine_fits(lapply(fits, unclass), call), class = class(fits[[1L]]))
}

combine_fits <- function(fits, call) {
  fit <- fits[[1L]]
  if (length(fits) == 1L) {
    return(fit)
  }
  check_combinable(fits, call)
  has_same_rows <- are_of_same_rows(fits)
  ensemble <- combine_ensembles(lapply(fits, `[[`, "ensemble"), has_same_rows, call)
  fit$ntree <- sum(vapply(fits, `[[`, 0, "ntree"))
  fit[c("importance", "importanceSD")] <- combine_importance(fits, fit$ntree)
  test <- combine_tests(fits, ensemble, call)
  fit["test"] <- list(test$figures)
  per_row <- c(
    "predicted", "err.rate", "confusion", "votes", "mse", "rsq", "concordance", "oob.times",
    "localImportance", "proximity", "inbag"
  )
  fit[names(fit) %in% c(per_row, if (!has_same_rows) c("y", "na.action"))] <- list(NULL)
  rows <- if (has_same_rows) combine_rows(fits, ensemble, call)
  parts <- rows$figures[names(rows$figures) %in% names(fit)]
  fit[names(parts)] <- parts
  fit$ensemble <- with_tallies(ensemble, rows$tally, test$tally, length(fit$oob.times), call)
  fit
}

are_same <- function(items, aspect) {
  aspects <- lapply(items, aspect)
  all(vapply(aspects, identical, NA, aspects[[1L]]))
}

are_of_same_rows <- function(fits) {
  response <- function(fit) list(unname(fit[["y"]]), which(training_set(fit)$weights == 0))
  fingerprint <- function(fit) fit$ironbark$source$fingerprint
  # To compare row names R must first make them, which would take longer than all else.
  has_same_data <- !is.null(fingerprint(fits[[1L]])) && are_same(fits, fingerprint)
  !any(vapply(fits, function(fit) is.null(fit$oob.times), NA)) && are_same(fits, response) &&
    (has_same_data || are_same(fits, forest_row_names))
}

check_combinable <- function(fits, call) {
  aspects <- function(fit) {
    layout <- fit$ironbark$predictors
    read <- c(layout$variable, attr(fit$terms, "offset"))
    list(
      type = fit$type, classes = fit$classes,
      predictors = list(
        layout$name, is.na(fit$ensemble$n_levels), variable_exprs(fit$terms, "predvars")[read],
        unname(column_kinds[layout$kind]), layout$unit[layout$kind %in% c("duration", "quantity")]
      ),
      levels = fit_levels(fit)
    )
  }
  first <- aspects(fits[[1L]])
  for (fit in fits[-1L]) {
    differs <- !unlist(Map(identical, first, aspects(fit)))
    if (any(differs)) {
      abort("argument", "The forests differ in their ", names(which(differs))[1L], ".", call = call)
    }
  }
  if (any(lengths(lapply(fits, `[[`, "coefs")) > 0L)) {
    abort("argument", "Forests with `corr.bias` cannot be combined. Use `grow()`.", call = call)
  }
}

combine_ensembles <- function(ensembles, has_same_rows, call) {
  part <- function(name) lapply(ensembles, `[[`, name)
  joint <- ensembles[[1L]]
  for (flag in setdiff(forest_report_flags, c("norm.votes", "oob.prox"))) {
    joint$options[[flag]] <- all(vapply(part("options"), `[[`, NA, flag))
  }
  if (!are_same(part("options"), function(own) own$oob.prox)) joint$options$proximity <- FALSE
  joint$recipes <- if (has_same_rows) do.call(c, part("recipes"))
  joint$has_missing <- any(unlist(part("has_missing")))
  joint$running_mean <- any(unlist(part("running_mean")))
  if (!joint$options$keep.forest) {
    return(without_trees(joint))
  }
  if (!are_same(part("time"), identity) || !are_same(part("status"), identity)) {
    abort("argument", "Survival forests must have the same rows to be combined.", call = call)
  }
  trees <- part("trees")
  if (!are_same(part("responses"), identity)) {
    # Each leaf's example is a position among the responses.
    trees <- Map(function(own, shift) {
      own$link <- own$link + shift * (own$column == 0L)
      own
    }, trees, cumsum(lengths(part("responses"))) - lengths(part("responses")))
    joint$responses <- unlist(part("responses"))
  }
  joint$trees <- join_trees(trees)
  joint
}

# The mean of two figures, each weighed by its number of trees.
pooled <- function(x, y, n_x, n_y) {
  total <- pmax.int(n_x + n_y, 1)
  part <- function(figure, n) {
    if (min(n, 1) == 0) figure[rep_len(n == 0, length(figure))] <- 0
    figure * (n / total)
  }
  part(x, n_x) + part(y, n_y)
}

# The same over all forests, given functions for a forest's figure and its number of trees.
pooled_over <- function(fits, figure, n_trees = function(fit) fit$ntree) {
  mean <- figure(fits[[1L]])
  so_far <- n_trees(fits[[1L]])
  for (fit in fits[-1L]) {
    more <- n_trees(fit)
    mean <- pooled(mean, figure(fit), so_far, more)
    so_far <- so_far + more
  }
  mean
}

combine_importance <- function(fits, n_trees) {
  n_shared <- min(vapply(fits, function(fit) ncol(fit$importance), 0L))
  means <- pooled_over(fits, function(fit) {
    fit$importance[, ncol(fit$importance) - n_shared + seq_len(n_shared), drop = FALSE]
  })
  # Each forest's variance about the joint mean.
  variance <- function(fit) {
    fit$importanceSD^2 * fit$ntree + as.vector((fit$importance - means)[, -ncol(means)])^2
  }
  list(means, if (n_shared > 1L) sqrt(pooled_over(fits, variance) / n_trees))
}

# The `tally` and the `figures` of forests with the same training rows.
combine_rows <- function(fits, ensemble, call) {
  tally_of <- function(fit) {
    tally <- stored_tally(fit, fit$oob.times, fit$ensemble[["shares"]], call)
    c(tally, list(ranks = if (ensemble$options$keep.forest) fit$ensemble[["ranks"]]))
  }
  set <- c(training_set(fits[[1L]]), list(row_names = forest_row_names(fits[[1L]])))
  rows <- combine_tallies(fits, tally_of, fits[[1L]], set, ensemble, "OOB", call)
  options <- ensemble$options
  rows$figures <- c(rows$figures, list(
    oob.times = rows$tally$times,
    inbag = if (options$keep.inbag) do.call(cbind, lapply(fits, `[[`, "inbag")),
    localImportance = if (options$localImp) {
      times <- function(fit) rep(fit$oob.times, each = nrow(fit$importance))
      pooled_over(fits, function(fit) fit$localImportance, times)
    },
    proximity = if (options$proximity) {
      times <- function(fit) pair_trees(fit, call)
      `diag<-`(pooled_over(fits, function(fit) fit$proximity, times), 1)
    }
  ))
  rows
}

# The number of trees behind each of a forest's proximities.
pair_trees <- function(fit, call) {
  if (!fit$ensemble$options$oob.prox) {
    return(fit$ntree)
  }
  bags <- lapply(fit$ensemble$recipes, training_bags, forest_row_names(fit), call)
  tcrossprod(do.call(cbind, bags) == 0L)
}

# The same of their test set, or `NULL` unless they have the same one.
combine_tests <- function(fits, ensemble, call) {
  first <- fits[[1L]]$test
  rows_of <- function(fit) list(names(fit$test$predicted), fit$ensemble[["test_y"]])
  if (is.null(first) || !are_same(fits, rows_of)) {
    return(NULL)
  }
  is_predicted <- !is.na(bare(first$predicted))
  tally_of <- function(fit) {
    stored_tally(fit$test, fit$ntree * is_predicted, fit$ensemble[["test_shares"]], call)
  }
  set <- list(y = ensemble[["test_y"]], row_names = names(first$predicted), weights = is_predicted)
  test <- combine_tallies(fits, tally_of, first, set, ensemble, "Test", call)
  test$figures["proximity"] <- list(if (ensemble$options$proximity && !is.null(ensemble$recipes)) {
    pooled_over(fits, function(fit) fit$test$proximity)
  })
  test
}

# Add up the forests' tallies. The errors are known along the `first` figures, and then at the end
# of each forest.
combine_tallies <- function(fits, tally_of, first, set, ensemble, label, call) {
  classes <- fits[[1L]][["classes"]]
  tally <- tally_of(fits[[1L]])
  curves <- list(cbind(first[["mse"]], first[["err.rate"]]))
  truth <- judged(set[["y"]], set$weights)
  for (fit in fits[-1L]) {
    more <- tally_of(fit)
    tally$means <- pooled(tally$means, more$means, tally$times, more$times)
    for (count in c("times", "votes", "ranks")) {
      is_known <- !is.null(more[[count]]) && identical(dim(tally[[count]]), dim(more[[count]]))
      tally[[count]] <- if (is_known) tally[[count]] + more[[count]]
    }
    tally$means[tally$times == 0L, ] <- NA
    if (!is.null(curves[[1L]])) {
      errors <- final_errors(tally$means, truth, classes, ensemble, call)
      curves[[length(curves) + 1L]] <- rbind(matrix(NA, fit$ntree - 1, length(errors)), errors)
    }
  }
  tally$errors <- unname(do.call(rbind, curves))
  list(tally = tally, figures = tally_figures(tally, set, classes, ensemble, label, call))
}

# The error of some means or shares, overall and then by class.
final_errors <- function(means, truth, classes, ensemble, call) {
  if (is.null(classes)) {
    return(mean((means[, 1L] - truth)^2, na.rm = TRUE))
  }
  is_wrong <- engine_winners(ensemble, means, call) != bare(truth)
  counts <- function(rows) tabulate(bare(truth)[which(rows)], length(classes))
  c(mean(is_wrong, na.rm = TRUE), counts(is_wrong) / counts(!is.na(is_wrong)))
}
