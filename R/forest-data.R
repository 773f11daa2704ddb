# A forest's training data and test set.

# The training data of a call with a formula, which may lack a response.
# Gives list like that of `formula_data()`, whose `response` is `NULL` if there is none.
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

# Evaluate `strata` in the data, and keep the rows that are fitted.
formula_strata <- function(call, training, env) {
  data <- data_argument(call[["data"]], env, call)
  strata <- evaluate_in_data(call[["strata"]], data, env, "`strata`", call)
  names <- attr(data, "row.names")
  if (is.null(call[["subset"]]) || length(strata) != length(names)) {
    return(strata)
  }
  # A row that `subset` repeats has a number added to its name.
  rows <- match(training$row_names, names)
  rows[is.na(rows)] <- match(sub("[.][0-9]+$", "", training$row_names[is.na(rows)]), names)
  strata[rows]
}

# What a forest is to learn.
# Gives `training` with the forest's `type`, its `classes`, the response `y` as it is reported, the
#   `truth` that the trees predict, and `test`: `NULL`, or a list of `predictors`, `row_names`,
#   `offset`, `y` and `truth`.
forest_problem <- function(training, xtest, ytest, call) {
  y <- training$response
  type <- if (is.null(y)) "unsupervised" else if (is.factor(y)) "classification" else "regression"
  if (!is.null(dim(y)) || is.complex(y) || is.raw(y)) {
    abort("data", "A forest's response must be one number or class for each row.", call = call)
  }
  if (!is.null(training$offset) && type != "regression") {
    abort("data", "Only a regression forest can have an offset.", call = call)
  }
  check_class_limit(levels(y), call)
  problem <- c(training, list(
    type = type,
    classes = if (is.null(y)) c("1", "2") else if (is.factor(y)) levels(y),
    y = if (type == "regression") as.double(y) else y
  ))
  problem$truth <- forest_truth(problem[["y"]], training$offset)
  problem$test <- forest_test_set(problem, xtest, ytest, call)
  problem
}

# A response as the engine compares it with the trees' predictions.
forest_truth <- function(y, offset) {
  if (!is.null(y)) subtract_offset(as.double(y), offset)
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
  new <- new_predictors(reader, xtest, seq_along(problem$predictors$columns), call)
  y <- if (!is.null(ytest)) test_response(ytest, problem[["y"]], new$n_rows, call)
  list(
    predictors = new, row_names = new$row_names, offset = new$offset,
    y = y, truth = forest_truth(y, new$offset)
  )
}

test_response <- function(ytest, y, n_rows, call) {
  ytest <- decode_column(ytest, call)
  if (is.atomic(ytest)) ytest <- own_copy(read_column(ytest, "ytest", call))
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
    problem$truth <- rep(c(1, 2), each = n_rows)
  }
  problem$learnt <- learnt
  problem
}
