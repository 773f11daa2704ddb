# Training data, from a formula or from x and y, in the form that the engine takes.

# The training data of a call with a formula.
# `call`: Call: the front end's `match.call()`. Its `formula`, `data`, `weights`, `subset` and
#   `na.action` are evaluated here, once.
# Gives list of
#   * `predictors`: `columns` (a named list of vectors), `levels` (a named list, with `NULL` for a
#     number), `ordered` (named logical) and `n_rows`.
#   * `response`: a vector, factor (text becomes one) or matrix of several columns, never missing.
#   * `weights` and `offset`: doubles or `NULL`.
#   * `row_names`: strings that R makes only when they are read.
#   * `terms`, `na_action` and `frame`, the model frame.
formula_data <- function(call, env, na_action) {
  frame_data(call_model_frame(call, env, na_action), call)
}

# The training data of a call with predictors and a response.
# Gives list like that of `formula_data()`. Rows without a response are dropped.
xy_data <- function(x, y, weights, call) {
  data <- as_column_list(x, "x", call)
  if (is.null(names(data))) {
    names(data) <- seq_along(data)
  }
  response <- make.unique(c(names(data), "y"))[length(data) + 1L]
  if (length(data) > 0L && NROW(y) != NROW(data[[1L]])) {
    abort("data", "`y` has ", NROW(y), " values for ", NROW(data[[1L]]), " rows.", call = call)
  }
  data[response] <- list(y)
  formula <- stats::as.formula(call("~", as.name(response), quote(.)), globalenv())
  terms <- formula_terms(formula, names(data), call)
  arguments <- list(weights = weights)
  frame <- evaluate_frame(terms, decode_columns(data), arguments, globalenv(), NULL, call)
  frame_data(frame, call)
}

# The training data in a model frame that the user supplies.
given_frame_data <- function(frame, call) {
  given <- attr(frame, "terms")
  if (!inherits(given, "terms")) {
    abort_argument(frame, "model", "TRUE, FALSE or a model frame", call)
  }
  terms <- formula_terms(as_model_formula(given, globalenv(), call), names(frame), call)
  data <- decode_columns(unclass(frame))
  variables <- data[seq_len(length(attr(terms, "variables")) - 1L)]
  result <- new_model_frame(terms, variables, data[["(weights)"]], data, call)
  terms <- attr(result, "terms")
  if (!is.null(attr(given, "predvars"))) {
    attr(terms, "predvars") <- attr(given, "predvars")
  }
  exprs <- variable_exprs(terms)
  # The frame holds `log(x)` but not `x`, which must not be taken for a constant.
  subjects <- unlist(lapply(exprs, function(expr) free_names(expr)[1L]))
  constants <- Filter(Negate(is.null), attr(terms, "constants"))
  constants <- constants[!names(constants) %in% subjects]
  attr(terms, "constants") <- if (length(constants) > 0L) constants
  unknown <- setdiff(unlist(lapply(exprs, free_names)), c(names(data), names(constants)))
  for (name in unknown) {
    attr(terms, "inputs")[name] <- list(NULL)
  }
  environment(terms) <- fit_scope(
    unique(unlist(lapply(exprs, argument_names, data))), environment(terms), character(), baseenv()
  )
  result <- structure(result, terms = terms, na.action = attr(frame, "na.action"))
  frame_data(drop_missing_rows(result, stats::na.pass, call), call)
}

frame_data <- function(frame, call) {
  terms <- attr(frame, "terms")
  n_rows <- .row_names_info(frame, 2L)
  if (n_rows == 0L) {
    cause <- if (!is.null(attr(frame, "na.action"))) ": missing values rule out every one"
    abort("data", "There are no rows to fit", cause, ".", call = call)
  }
  variables <- unclass(frame)
  offset <- total_offset(variables[attr(terms, "offset")], call)
  if (!is.null(offset) && has_infinite(offset)) {
    abort("data", "The offset has infinite values.", call = call)
  }
  list(
    predictors = training_predictors(variables, terms, n_rows, call),
    response = training_response(variables[[1L]], names(variables)[1L], call),
    weights = check_weights(variables[["(weights)"]], call),
    offset = offset,
    terms = terms,
    row_names = as.character(attr(frame, "row.names")),
    na_action = attr(frame, "na.action"),
    frame = frame
  )
}

# The predictors in a model frame.
training_predictors <- function(variables, terms, n_rows, call) {
  layout <- predictor_layout(terms)
  classes <- attr(terms, "dataClasses")[layout$variable]
  columns <- variables[layout$variable]
  for (at in split_by_matrix(layout, which(layout$column > 0L))) {
    columns[at] <- matrix_columns(columns[[at[1L]]])
  }
  names(columns) <- layout$name
  levels <- vector("list", length(columns))
  for (j in which(classes != "numeric")) {
    if (is.character(columns[[j]])) {
      columns[[j]] <- text_to_factor(columns[[j]])
      warn_if_identifier(columns[[j]], layout$name[j], call)
    }
    if (is.factor(columns[[j]])) {
      levels[[j]] <- as.character(attr(columns[[j]], "levels"))
    }
  }
  ordered <- classes == "ordered"
  names(levels) <- names(ordered) <- layout$name
  list(columns = columns, levels = levels, ordered = ordered, n_rows = n_rows)
}

# Group predictors by the matrix that they come from.
split_by_matrix <- function(layout, positions) {
  if (length(positions) > 0L) split(positions, layout$variable[positions])
}

warn_if_identifier <- function(x, name, call) {
  n_values <- nlevels(x)
  if (n_values >= 20L && n_values >= 0.9 * sum(!is.na(x))) {
    warn("identifier", "`", name, "` looks like an identifier: it has ", n_values,
      " different values in ", length(x), " rows. Splits on it will not carry over to new data.",
      call = call
    )
  }
}

# Check the response.
training_response <- function(response, name, call) {
  if (is.array(response) && NCOL(response) == 1L) {
    dim(response) <- NULL
  }
  if (is.character(response) && !is.matrix(response)) {
    return(text_to_factor(response))
  }
  if (is.double(response) && has_infinite(response)) {
    abort("data", "The response `", name, "` has infinite values.", call = call)
  }
  response
}

has_infinite <- function(x) {
  x <- unclass(x)
  !is.finite(sum(x)) && any(is.infinite(x))
}

# The `xlevels` attribute of an rpart fit.
# Gives named list: the levels of each factor. `NULL` if the formula has no variables.
training_xlevels <- function(data) {
  if (length(attr(data$terms, "variables")) == 2L) {
    return(NULL)
  }
  levels <- data$predictors$levels
  unused <- unused_positions(data$terms)
  if (length(unused) > 0L) {
    # rpart lists the factors that the formula takes away, too.
    levels <- c(levels, lapply(.subset(data$frame, unused), attr, "levels"))
    names(levels) <- make.unique(names(levels))
    levels <- levels[order(c(predictor_layout(data$terms)$variable, unused))]
  }
  levels[!vapply(levels, is.null, NA)]
}

predictor_matrix <- function(data) {
  columns <- data$predictors$columns
  x <- as.double(unlist(lapply(columns, unclass), use.names = FALSE))
  dim(x) <- c(data$predictors$n_rows, length(columns))
  dimnames(x) <- list(data$row_names, names(columns))
  x
}
