# Training data, from a formula or from x and y, in the form that the engine takes.

# The training data of a call, whose `formula`, `data`, `weights`, `subset` and `na.action` are
# evaluated here, once. `model` is a model frame to use in their place. Gives a list of
# * `predictors`: `columns` (a named list of vectors), `levels` (a named list, with `NULL` for a
#   number), `ordered` (named logical) and `n_rows`.
# * `response`: a vector, factor (text becomes one) or matrix of several columns, never missing.
# * `weights` and `offset`: doubles or `NULL`.
# * `row_names`: strings that R makes only when they are read.
# * `terms`, `na_action` (the rows that were dropped), the model `frame`, and `needs_frame`: whether
#   the fit should keep it unasked.
# * `reading`, `source` and `rows`, for the fit's record.
formula_data <- function(call, env, na_action, model = NULL, crosses = FALSE) {
  arguments <- as.list(call)
  formula <- model
  if (is.null(model)) {
    formula <- evaluate(call[["formula"]], NULL, env, "`formula`", call)
  } else if (is_model_frame(model)) {
    arguments <- list(formula = call[["model"]], na.action = "na.pass")
  } else {
    abort_argument(model, "model", "TRUE, FALSE or a model frame", call)
  }
  # A data frame in place of the formula stands for the data and the weights too.
  is_frame <- is.data.frame(formula) && is.null(arguments[["data"]])
  implied <- if (is_frame) implied_arguments(arguments, names(formula))
  arguments[names(implied)] <- implied
  data <- data_argument(if (is_frame) formula else arguments[["data"]], env, call)
  terms <- formula_terms(as_model_formula(formula, env, call), data, call, crosses)
  variables <- evaluate_variables(terms, data, call)
  rows <- row_choices(arguments, data, env, environment(terms), na_action, call)
  frame <- new_model_frame(terms, variables, rows, data, call)
  if (!is.null(attr(model, "na.action"))) {
    attr(frame, "na.action") <- attr(frame, "na.action") %||% attr(model, "na.action")
  }

  transformed <- describe_transformations(terms, variables, data)
  attr(terms, "predvars") <- transformed$predvars
  attr(terms, "dataClasses") <- attr(attr(frame, "terms"), "dataClasses") # nolint: object_name.
  aliases <- data_aliases(arguments[["data"]], env)
  scope <- fit_scope(terms, data, arguments, aliases, env)
  environment(terms) <- scope$env
  attr(frame, "terms") <- terms
  training <- with_source(frame_data(frame, call), rows, aliases, env)
  training$needs_frame <- scope$needs_frame
  training$reading$inputs <- transformed$inputs
  training$reading$batch_bound <- transformed$batch_bound
  if (is_frame) training$source$implied <- Filter(is.language, implied)
  training
}

implied_arguments <- function(arguments, columns) {
  is_weighted <- "(weights)" %in% columns && is.null(arguments[["weights"]])
  c(list(data = arguments[["formula"]]), if (is_weighted) list(weights = quote(`(weights)`)))
}

# The training data of a call with predictors and a response. Rows without a response are dropped.
xy_data <- function(x, y, weights, call, env = globalenv()) {
  data <- data_argument(as_column_list(x, "x", call), NULL, call)
  names(data) <- names(data) %||% seq_along(data)
  response <- make.unique(c(names(data), "y"))[length(data) + 1L]
  if (length(data) > 0L && NROW(y) != NROW(data[[1L]])) {
    abort("data", "`y` has ", NROW(y), " values for ", NROW(data[[1L]]), " rows.", call = call)
  }
  data[response] <- list(y)
  formula <- stats::as.formula(call("~", as.name(response), quote(.)), globalenv())
  terms <- formula_terms(formula, data, call)
  attr(terms, "predvars") <- attr(terms, "variables")
  rows <- list(weights = weights, na_action = stats::na.pass)
  frame <- new_model_frame(terms, evaluate_variables(terms, data, call), rows, data, call)
  with_source(frame_data(frame, call), rows, data_aliases(call[["x"]], env), env)
}

# Add what it takes to pick the same rows from the same data again.
with_source <- function(training, rows, aliases, env) {
  name <- na_action_name(rows$na_action)
  training$source <- list(
    aliases = aliases,
    na_action = name %||% detach_function(rows$na_action, local_frames(env), topenv(env))
  )
  is_whole <- identical(rows$weights, training$weights)
  weights <- if (is_whole) training$weights else own_copy(unname(rows$weights))
  training$rows <- list(weights = weights, subset = own_copy(unname(rows$subset)))
  if (identical(name, "na.tree.replace")) {
    has_level <- vapply(training$predictors$levels, is.element, NA, el = "NA", USE.NAMES = FALSE)
    training$reading$predictors$missing_level <- has_level
  }
  training
}

frame_data <- function(frame, call) {
  terms <- attr(frame, "terms")
  n_rows <- .row_names_info(frame, 2L)
  if (n_rows == 0L) {
    cause <- if (!is.null(attr(frame, "na.action"))) ": missing values rule out every one"
    abort("data", "There are no rows to fit", cause, ".", call = call)
  }
  variables <- unclass(frame)
  offsets <- attr(terms, "offset")
  offset <- if (!is.null(offsets)) own_copy(total_offset(variables[offsets], call))
  weights <- variables[["(weights)"]]
  if (!is.null(offset) && engine_has_infinite(offset, call)) {
    abort("data", "The offset has infinite values.", call = call)
  }
  predictors <- lay_out_predictors(variables, terms)
  response <- training_response(variables[[1L]], names(variables)[1L], call)
  is_bare <- is.double(response) && is.null(attributes(response))
  list(
    predictors = training_predictors(predictors$columns, predictors$layout, n_rows, call),
    response = if (is_bare) engine_repeat(response, n_rows, call) else own_copy(response),
    weights = if (!is.null(weights)) own_copy(check_weights(weights, call)),
    offset = offset,
    terms = terms,
    row_names = as.character(attr(frame, "row.names")),
    na_action = attr(frame, "na.action"),
    frame = frame,
    reading = list(predictors = predictors$layout, response = describe_column(response))
  )
}

training_predictors <- function(columns, layout, n_rows, call) {
  levels <- vector("list", length(columns))
  for (j in seq_along(columns)[has_levels(layout$kind)]) {
    is_text <- is.character(columns[[j]])
    if (is_text || length(attr(columns[[j]], "levels")) >= many_labels) {
      columns[[j]] <- training_factor(columns[[j]], layout$name[j], call)
    }
    if (is_text) warn_if_identifier(columns[[j]], layout$name[j], call)
    levels[[j]] <- as.character(attr(columns[[j]], "levels"))
  }
  ordered <- layout$kind == "ordered"
  names(levels) <- names(ordered) <- layout$name
  list(columns = columns, levels = levels, ordered = ordered, n_rows = n_rows)
}

training_response <- function(response, name, call) {
  if (is.array(response) && NCOL(response) == 1L) dim(response) <- NULL
  if (is.factor(response) || (is.character(response) && !is.matrix(response))) {
    return(training_factor(response, name, call, is_response = TRUE))
  }
  if (is.double(response) && engine_has_infinite(response, call)) {
    abort("data", "The response `", name, "` has infinite values.", column = name, call = call)
  }
  response
}

# The `xlevels` attribute of an rpart fit or a forest: the levels of each factor.
training_xlevels <- function(training) {
  levels <- training$predictors$levels
  if (length(attr(training$terms, "variables")) > 2L) {
    levels[has_levels(training$reading$predictors$kind)]
  }
}

# The `model` of a fit, if it is `wanted` or needed. Unasked, it leaves blank the variables that the
# formula takes away.
kept_frame <- function(training, wanted) {
  frame <- training$frame
  if (wanted) return(own_copy(frame))
  if (isTRUE(training$needs_frame)) {
    own_copy(replace_columns(frame, unused_positions(training$terms), list(rep(NA, nrow(frame)))))
  }
}

predictor_matrix <- function(data) {
  columns <- data$predictors$columns
  x <- as.double(unlist(lapply(columns, unclass), use.names = FALSE))
  dim(x) <- c(data$predictors$n_rows, length(columns))
  dimnames(x) <- list(data$row_names, names(columns))
  x
}
