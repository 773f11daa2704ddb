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
  combined <- Reduce(function(a, b) combine_two(a, b, call), lapply(fits, unclass))
  class(combined) <- class(fits[[1L]])
  combined
}

# Join two forests.
combine_two <- function(a, b, call) {
  check_combinable(a, b, call)
  has_same_rows <- !is.null(a$oob.times) && identical(a$y, b$y) &&
    identical(forest_row_names(a), forest_row_names(b))
  fit <- a
  fit$ntree <- a$ntree + b$ntree
  fit$ensemble <- combine_ensembles(a$ensemble, b$ensemble, has_same_rows)
  fit[c("importance", "importanceSD")] <- combine_importance(a, b)
  fit["test"] <- list(combine_tests(a, b, fit$ensemble, call))
  per_row <- c(
    "predicted", "err.rate", "confusion", "votes", "mse", "rsq", "oob.times", "localImportance",
    "proximity", "inbag"
  )
  fit[names(fit) %in% c(per_row, if (!has_same_rows) c("y", "na.action"))] <- list(NULL)
  if (has_same_rows) {
    parts <- combine_rows(a, b, fit$ensemble, call)
    parts <- parts[names(parts) %in% names(fit)]
    fit[names(parts)] <- parts
  }
  fit
}

check_combinable <- function(a, b, call) {
  aspects <- function(fit) {
    layout <- fit$ironbark$predictors
    read <- c(layout$variable, attr(fit$terms, "offset"))
    list(
      type = fit$type, classes = fit$classes,
      predictors = list(
        layout$name, fit$ensemble$nominal, variable_exprs(fit$terms, "predvars")[read],
        unname(column_kinds[layout$kind]), layout$unit[layout$kind %in% c("duration", "quantity")]
      ),
      levels = fit_levels(fit)
    )
  }
  differs <- !unlist(Map(identical, aspects(a), aspects(b)))
  if (any(differs)) {
    abort("argument", "The forests differ in their ", names(which(differs))[1L], ".", call = call)
  }
  if (!is.null(a$coefs) || !is.null(b$coefs)) {
    abort("argument", "Forests with `corr.bias` cannot be combined. Use `grow()`.", call = call)
  }
}

# Join two ensembles.
combine_ensembles <- function(a, b, has_same_rows) {
  flags <- forest_report_flags[!forest_report_flags %in% c("norm.votes", "oob.prox")]
  a$options[flags] <- Map(`&&`, a$options[flags], b$options[flags])
  a$options$proximity <- a$options$proximity && a$options$oob.prox == b$options$oob.prox
  a$recipes <- if (has_same_rows) c(a$recipes, b$recipes)
  if (!a$options$keep.forest) {
    a[c("trees", "responses")] <- NULL
    return(a)
  }
  if (!identical(a$responses, b$responses)) {
    b$trees <- lapply(b$trees, function(tree) {
      tree$example <- tree$example + length(a$responses)
      tree
    })
    a$responses <- c(a$responses, b$responses)
  }
  a$trees <- c(a$trees, b$trees)
  a
}

# The mean of two forests' figures, each weighed by its number of trees.
pooled <- function(x, y, n_x, n_y) {
  x[rep_len(n_x == 0, length(x))] <- 0
  y[rep_len(n_y == 0, length(y))] <- 0
  total <- pmax(n_x + n_y, 1)
  x * (n_x / total) + y * (n_y / total)
}

# The `importance` and `importanceSD` of two forests together.
combine_importance <- function(a, b) {
  n_shared <- min(ncol(a$importance), ncol(b$importance))
  shared <- function(fit) {
    fit$importance[, ncol(fit$importance) - n_shared + seq_len(n_shared), drop = FALSE]
  }
  means <- pooled(shared(a), shared(b), a$ntree, b$ntree)
  if (n_shared == 1L) {
    return(list(means, NULL))
  }
  # Each forest's variance about the joint mean.
  variance <- function(fit) {
    fit$importanceSD^2 * fit$ntree + as.vector((fit$importance - means)[, -ncol(means)])^2
  }
  list(means, sqrt(pooled(variance(a), variance(b), a$ntree, b$ntree) / (a$ntree + b$ntree)))
}

# The figures per training row of two forests with the same rows.
combine_rows <- function(a, b, ensemble, call) {
  options <- ensemble$options
  figures <- combine_tallies(a, b, list(a$oob.times, b$oob.times), a, ensemble, "OOB", call)
  c(figures, list(
    oob.times = a$oob.times + b$oob.times,
    inbag = if (options$keep.inbag) cbind(a$inbag, b$inbag),
    localImportance = if (options$localImp) {
      times <- function(fit) rep(fit$oob.times, each = nrow(fit$importance))
      pooled(a$localImportance, b$localImportance, times(a), times(b))
    },
    proximity = if (options$proximity) {
      proximity <- pooled(a$proximity, b$proximity, pair_trees(a, call), pair_trees(b, call))
      diag(proximity) <- 1
      proximity
    }
  ))
}

# The number of trees behind each of a forest's proximities.
pair_trees <- function(fit, call) {
  if (!fit$ensemble$options$oob.prox) {
    return(fit$ntree)
  }
  bags <- lapply(fit$ensemble$recipes, training_bags, forest_row_names(fit), call)
  tcrossprod(do.call(cbind, bags) == 0L)
}

# The `test` of two forests together, or `NULL` unless they have the same test set.
combine_tests <- function(a, b, ensemble, call) {
  is_same <- !is.null(a$test) && identical(names(a$test$predicted), names(b$test$predicted)) &&
    identical(a$ensemble$test_y, b$ensemble$test_y)
  if (!is_same) {
    return(NULL)
  }
  times <- lapply(list(a$ntree, b$ntree), rep, length(a$test$predicted))
  set <- list(y = ensemble$test_y, classes = a$classes)
  proximity <- if (ensemble$options$proximity && !is.null(ensemble$recipes)) {
    pooled(a$test$proximity, b$test$proximity, a$ntree, b$ntree)
  }
  figures <- combine_tallies(a$test, b$test, times, set, ensemble, "Test", call)
  c(figures, list(proximity = proximity))
}

# The predictions and errors of two forests together.
combine_tallies <- function(a, b, times, set, ensemble, label, call) {
  y <- set[["y"]]
  if (is.null(set$classes)) {
    totals <- cbind(pooled(a$predicted, b$predicted, times[[1L]], times[[2L]]))
  } else {
    totals <- vote_counts(a$votes, times[[1L]]) + vote_counts(b$votes, times[[2L]])
  }
  curve <- function(figures) cbind(figures$mse, figures$err.rate)
  tally <- list(
    totals = totals, times = times[[1L]] + times[[2L]], errors = rbind(curve(a), NA * curve(b))
  )
  rows <- list(row_names = rownames(totals), y = y, type = set$type)
  figures <- tally_figures(tally, rows, set$classes, ensemble, label, call)
  if (is.null(y)) {
    return(figures)
  }
  if (is.null(set$classes)) {
    return(with_final_mse(figures, y))
  }
  figures$err.rate[nrow(figures$err.rate), ] <-
    c(mean(bare(figures$predicted) != bare(y), na.rm = TRUE), figures$confusion[, nlevels(y) + 1L])
  figures
}
