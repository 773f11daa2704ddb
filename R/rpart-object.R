# Lays the engine's result out as rpart's object. R/rpart-routing.R reads it back.

as_rpart <- function(grown, training, method, control, cost, keep, call) {
  predictors <- training$predictors
  variables <- as.character(names(predictors$columns))
  if (method$method == "class") method <- with_default_prior(method, grown$value[1L, -1L])
  cptable <- grown$table
  dimnames(cptable)[[1L]] <- as.character(seq_len(nrow(cptable)))
  fit <- list(
    frame = rpart_frame(grown, method, variables),
    where = name_rows(grown$where, training$row_names),
    call = portable_call(call, "rpart", training$terms),
    terms = training$terms,
    cptable = cptable, method = method$method, parms = method$parms, control = control,
    functions = method$functions, numresp = method$numresp
  )
  if (length(grown$rows) > 1L) {
    fit <- c(fit, rpart_splits(grown$tree, predictors))
    fit$variable.importance <- rpart_importance(fit, grown$tree, variables, call)
  } else {
    # An unsplit root shows what its best split was worth, even if that is below `cp`.
    fit$cptable[1L, 1L] <- grown$complexity
  }
  fit <- c(fit, kept_data(training, method, keep))
  fit$ordered <- predictors$ordered
  fit$na.action <- training$na_action
  offset <- if (method$method == "anova") training$offset
  if (keep[["y"]] && method$method %in% c("exp", "poisson")) {
    training$rows$spells <- training_spells(training, call)
  }
  fit$ironbark <- new_record(training, list(cost = cost), NULL, offset, grown$fingerprint)
  attr(fit, "xlevels") <- training_xlevels(training)
  attr(fit, "ylevels") <- method$ylevels
  class(fit) <- c("ironbark_rpart", "rpart")
  fit
}

rpart_frame <- function(grown, method, variables) {
  tree <- grown$tree
  columns <- list(
    var = c(leaf_label, variables)[tree$column + 1L], n = grown$rows, wt = tree$weight,
    dev = grown$risk, yval = grown$value[, 1L], complexity = grown$complexity,
    ncompete = tree$n_competitors, nsurrogate = tree$n_surrogates
  )
  if (method$method == "class") {
    columns$yval2 <- class_values(grown$value, method$parms$prior)
  } else if (method$numresp > 1L) {
    columns$yval2 <- grown$value
  }
  new_node_frame(columns, tree$number)
}

rpart_splits <- function(tree, predictors) {
  splits <- tree$splits
  dimnames(splits)[[1L]] <- names(predictors$columns)[tree$split_column]
  on_ordered <- which(predictors$ordered[tree$split_column])
  if (is.null(tree$level_sides) && length(on_ordered) == 0L) return(list(splits = splits))
  n_levels <- lengths(predictors$levels)
  width <- max(n_levels[!predictors$ordered | length(on_ordered) > 0L])
  n_unordered <- NROW(tree$level_sides)
  csplit <- matrix(2L, n_unordered + length(on_ordered), width)
  if (n_unordered > 0L) {
    csplit[seq_len(n_unordered), seq_len(ncol(tree$level_sides))] <- tree$level_sides
  }
  if (length(on_ordered) > 0L) {
    rows <- n_unordered + seq_along(on_ordered)
    n_levels <- n_levels[tree$split_column[on_ordered]]
    csplit[rows, ] <- ordered_sides(splits[on_ordered, , drop = FALSE], n_levels, width)
    splits[on_ordered, "ncat"] <- n_levels
    splits[on_ordered, "index"] <- rows
  }
  list(splits = splits, csplit = csplit)
}

# Cuts in ordered factors' codes as rows of `csplit`: 1 for left, 3 for right, 2 for no level.
ordered_sides <- function(cuts, n_levels, width) {
  code <- .col(c(nrow(cuts), width))
  goes_left <- (code <= cuts[, "index"]) == (cuts[, "ncat"] < 0)
  sides <- 3L - 2L * goes_left
  sides[code > n_levels] <- 2L
  sides
}

rpart_importance <- function(fit, tree, variables, call) {
  scale <- if (identical(fit$method, "anova")) fit$frame$dev else 1
  if (are_deviances_lost(scale)) return(NULL)
  importance <- engine_importance(tree, scale, length(variables), call)
  names(importance) <- variables
  importance <- importance[!is.na(importance)]
  importance[order(-importance, names(importance))]
}

# The components `model`, `y`, `x` and `wt`, as far as they are wanted.
kept_data <- function(training, method, keep) {
  kept <- list()
  kept$model <- kept_frame(training, keep[["model"]])
  if (keep[["y"]]) kept$y <- kept_response(method, training)
  if (keep[["x"]]) {
    kept$x <- structure(predictor_matrix(training), class = c("rpart.matrix", "matrix", "array"))
    kept$wt <- weights_or_ones(training$weights, training$predictors$n_rows)
  }
  kept
}

kept_response <- function(method, training) {
  if (method$method %in% c("class", "user")) method$y else name_rows(method$y, training$row_names)
}
