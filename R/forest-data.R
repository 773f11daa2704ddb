# A forest's training data and test set.

# The training data of a call with a formula, which may lack a response.
# Gives a list like that of `formula_data()`, whose `response` is `NULL` if there is none.
forest_formula_data <- function(call, formula, env) {
  if (!inherits(formula, "formula")) formula <- as_formula(formula, env, call)
  if (length(formula) == 3L) {
    return(formula_data(call, env, "keep_partial", crosses = TRUE))
  }
  data <- data_argument(call[["data"]], env, call)
  first <- if (is.list(data) && length(data) > 0L) {
    data[[1L]]
  } else {
    evaluate(as.name(all.vars(formula)[1L]), data, environment(formula), "the formula", call)
  }
  formula[2:3] <- list(call("integer", NROW(first)), formula[[2L]])
  call$formula <- formula
  without_response(formula_data(call, env, "keep_partial", crosses = TRUE))
}

# The training data of a call with predictors, and perhaps a response.
forest_xy_data <- function(x, y, weights, call, env = globalenv()) {
  if (!is.null(y)) {
    return(xy_data(x, y, weights, call, env))
  }
  x <- as_column_list(x, "x", call)
  y <- integer(if (length(x) > 0L) NROW(x[[1L]]) else 0L)
  without_response(xy_data(x, y, weights, call, env))
}

# Drop the placeholder that stood in for a response.
without_response <- function(training) {
  training["response"] <- list(NULL)
  training
}

# Evaluate `strata` or `groups` in the data, and keep the rows that are fitted.
formula_labels <- function(name, call, training, env) {
  data <- data_argument(call[["data"]], env, call)
  labels <- evaluate_in_data(call[[name]], data, env, paste0("`", name, "`"), call)
  subset <- training$rows$subset
  names <- attr(data, "row.names")
  if (is.null(subset) || !is.null(names) && length(labels) != length(names)) {
    return(labels)
  }
  if (!is.character(subset)) {
    return(labels[decode_column(subset, call)])
  }
  # A row that `subset` repeats has a number added to its name.
  rows <- match(training$row_names, names)
  rows[is.na(rows)] <- match(sub("[.][0-9]+$", "", training$row_names[is.na(rows)]), names)
  labels[rows]
}

forest_type <- function(y) {
  if (is.null(y) || is.factor(y)) {
    if (is.null(y)) "unsupervised" else "classification"
  } else {
    if (inherits(y, "Surv")) "survival" else "regression"
  }
}

# `training` with the forest's `type`, its `classes`, the response `y` as it is reported, the
# engine's `target`, and a `test` set. Either set has the `truth` that errors are measured against.
forest_problem <- function(training, xtest, ytest, call) {
  y <- training$response
  type <- forest_type(y)
  if (type != "survival" && (!is.null(dim(y)) || is.complex(y) || is.raw(y))) {
    abort("data", "A forest's response must be one number or class for each row.", call = call)
  }
  if (!is.null(training$offset) && type != "regression") {
    abort("data", "Only a regression forest can have an offset.", call = call)
  }
  check_class_limit(levels(y), call)
  problem <- c(training, list(
    type = type,
    classes = if (is.null(y)) c("1", "2") else if (is.factor(y)) levels(y),
    y = if (type == "regression") as.double(y) else y,
    target = switch(type,
      survival = survival_target(y, training$weights, call),
      unsupervised = list(y = rep(c(1, 2), each = training$predictors$n_rows)),
      list(y = subtract_offset(as.double(y), training$offset))
    )
  ))
  if (type != "survival") problem$truth <- judged(problem$target$y, training$weights)
  problem$test <- forest_test_set(problem, xtest, ytest, call)
  problem
}

forest_test_set <- function(problem, xtest, ytest, call) {
  if (is.null(xtest)) {
    if (!is.null(ytest)) abort("argument", "`ytest` needs `xtest`.", call = call)
    return(NULL)
  }
  if (problem$type == "unsupervised") {
    abort("argument", "An unsupervised forest cannot have a test set.", call = call)
  }
  reader <- list(terms = problem$terms, ironbark = problem$reading)
  attr(reader, "xlevels") <- training_xlevels(problem)
  new <- forest_rows(reader, xtest, seq_along(problem$predictors$columns), call)
  trained <- problem$reading$response
  y <- if (!is.null(ytest)) test_response(ytest, problem[["y"]], trained, new$n_rows, call)
  weights <- if (length(new$blank) > 0L) replace(rep(1, new$n_rows), new$blank, 0)
  list(
    predictors = new, row_names = new$row_names, offset = new$offset, y = y, weights = weights,
    truth = if (!is.null(y) && problem$type != "survival") {
      judged(subtract_offset(as.double(y), new$offset), weights)
    }
  )
}

# New predictors, with the rows that are `blank`: those in which the data have no predictor at all.
forest_rows <- function(fit, newdata, needed, call) {
  new <- new_predictors(fit, newdata, needed, call)
  for (column in new$columns) {
    if (!is.null(column) && !anyNA(column)) {
      return(new)
    }
  }
  # A level that is new to the forest is a value, and so is one that no tree needs.
  record <- fit$ironbark
  data <- new_columns(newdata, record$predictors$name, call)
  at <- record$predictors$variable
  read <- unlist(lapply(variable_exprs(fit$terms, "predvars")[at], free_names))
  given <- data[!is.na(match_text(names(data), c(names(attr(fit$terms, "dataClasses"))[at], read)))]
  blank <- if (length(given) > 0L) seq_len(new$n_rows)
  for (column in c(Filter(Negate(is.null), new$columns), given)) {
    is_absent <- is.na(decode_column(column, call))
    blank <- blank[if (is.matrix(is_absent)) rowSums(!is_absent)[blank] == 0 else is_absent[blank]]
    if (length(blank) == 0L) break
  }
  c(new, list(blank = blank))
}

# A matrix of the engine's, with `NA` in the blank rows and for its own `NaN`.
without_blank_rows <- function(x, rows) {
  if (length(rows$blank) > 0L) x[rows$blank, ] <- NA
  if (!is.null(rows$recipe)) x[is.na(x)] <- NA
  x
}

test_response <- function(ytest, y, trained, n_rows, call) {
  if (inherits(y, "Surv")) {
    check_right_censored(ytest, "`ytest`", call)
    if (nrow(ytest) != n_rows) abort_argument(ytest, "ytest", "one time for each row", call)
    return(own_copy(ytest))
  }
  ytest <- decode_column(ytest, call)
  if (is.atomic(ytest)) ytest <- own_copy(read_column(ytest, "ytest", call))
  if (!is.na(trained[["unit"]]) && !is.na(describe_column(ytest)[["unit"]])) {
    ytest <- conform_numbers(ytest, "ytest", trained[["kind"]], trained[["unit"]], call)
  }
  is_text <- is.factor(ytest) || is.character(ytest)
  if (!is.atomic(ytest) || length(ytest) != n_rows || (is_text && !is.factor(y))) {
    kind <- if (is.factor(y)) "class" else "number"
    abort_argument(ytest, "ytest", paste("one", kind, "for each row of `xtest`"), call)
  }
  coded <- if (is.factor(y)) match_text(as.character(ytest), levels(y)) else as.double(ytest)
  if (!all(is.finite(coded))) {
    abort("data", "`ytest` has values that the forest cannot predict: ",
      enumerate(unique(ytest[!is.finite(coded)]), ""), ".",
      call = call
    )
  }
  if (is.factor(y)) structure(coded, levels = levels(y), class = class(y)) else coded
}

# Give an unsupervised problem its second class: rows whose columns are drawn independently.
# Gives `problem` with `learnt`: the predictors that the trees are grown on, the real rows first.
with_synthetic_rows <- function(problem, recipe, call) {
  learnt <- problem$predictors
  if (problem$type == "unsupervised") {
    n_rows <- learnt$n_rows
    learnt$columns[] <- Map(function(column, seed) {
      unclass(column)[c(seq_len(n_rows), engine_independent_rows(n_rows, seed, call))]
    }, learnt$columns, recipe$seeds[1L] - seq_along(learnt$columns))
    learnt$n_rows <- 2L * n_rows
  }
  problem$learnt <- learnt
  problem
}
