# The model frame of a call. It equals `stats::model.frame()`'s, but copies no column unless rows
# are dropped, and takes time in proportion to the columns.

evaluate <- function(expr, data, env, what, call) {
  if (!is.language(expr)) return(expr)
  withCallingHandlers(eval(expr, data, env), error = function(error) {
    abort("data", "Can't evaluate ", what, ": ", conditionMessage(error), call = call)
  })
}

data_argument <- function(expr, env, call) {
  data <- evaluate(expr, NULL, env, "`data`", call)
  if (is.null(data) || is.environment(data)) return(data)
  data <- as_column_list(data, "data", call)
  if (!is.null(names(data))) names(data) <- readable_text(names(data))
  data
}

is_model_frame <- function(data) {
  is.list(data) && inherits(attr(data, "terms"), "terms")
}

evaluate_in_data <- function(expr, data, env, what, call) {
  if (is.list(data)) {
    names <- free_names(expr)
    at <- match_text(names, names(data))
    found <- !is.na(at)
    data[at[found]] <- lapply(data[at[found]], decode_column, call)
    names(data)[at[found]] <- names[found]
  }
  evaluate(expr, data, env, what, call)
}

# The `weights`, `subset` and `na_action` of a call. The first two are looked up in the data, the
# caller's own variables, and then the formula's.
row_choices <- function(arguments, data, env, formula_env, na_action, call) {
  value_of <- function(name) {
    expr <- arguments[[name]]
    if (!is.language(expr)) return(expr)
    names <- outside_names(expr, data)
    if (!identical(env, formula_env) && !any(is_dots_element(names))) {
      env <- list2env(local_values(names, local_frames(env)), parent = formula_env)
    }
    evaluate_in_data(expr, data, env, paste0("`", name, "`"), call)
  }
  if ("na.action" %in% names(arguments)) {
    na_action <- evaluate(arguments[["na.action"]], NULL, env, "`na.action`", call)
  }
  list(
    weights = value_of("weights"), subset = value_of("subset"),
    na_action = as_na_action(na_action, env, call)
  )
}

# The values of a model's variables, computed as they are written or as `predvars` says.
evaluate_variables <- function(terms, data, call, which = "variables") {
  written <- variable_exprs(terms)
  is_name <- !are_computed(written)
  names <- character(length(written))
  for (j in seq_along(written)) {
    names[j] <- if (is_name[j]) as.character(written[[j]]) else variable_label(written[[j]])
  }
  # Columns are matched in one go, as `eval()` would search all of them for each.
  column <- match_text(names, if (is.list(data)) names(data))
  # A model frame holds `log(x)` ready made. In other data that is just a column's name.
  is_column <- !is.na(column) & (is_name | is_model_frame(data))
  values <- vector("list", length(written))
  if (any(is_column)) {
    values[is_column] <- data[column[is_column]]
    names[is_column] <- names(data)[column[is_column]]
  }
  if (!all(is_column)) {
    others <- as.call(c(list, variable_exprs(terms, which)[!is_column]))
    values[!is_column] <- evaluate_in_data(others, data, terms_scope(terms), "the formula", call)
  }
  names(values) <- names
  values
}

# The frame of some variables, without the rows that `rows`, from `row_choices()`, rules out.
new_model_frame <- function(terms, variables, rows, data, call) {
  if ("(weights)" %in% names(variables)) {
    abort("data", "The formula can't use a column called `(weights)`, which is R's name for case ",
      "weights. Rename it, or drop it from the data.",
      call = call
    )
  }
  variables[["(weights)"]] <- rows$weights
  classes <- plain_classes(variables)
  names(classes) <- names(variables)
  unused <- if (anyNA(classes)) unused_positions(terms)
  for (j in seq_along(classes)[is.na(classes)]) {
    x <- variables[[j]]
    x <- if (j %in% unused) decode_column(x, call) else read_column(x, names(variables)[j], call)
    variables[j] <- list(x)
    classes[j] <- stats::.MFclass(x)
  }
  n_rows <- NROW(variables[[1L]])
  check_row_counts(variables, n_rows, call)
  attr(terms, "dataClasses") <- classes # nolint: object_name_linter. R's own name.
  attributes(variables) <- list(
    names = names(variables), terms = terms,
    row.names = frame_row_names(data, variables[[1L]], n_rows), class = "data.frame"
  )
  if (!is.null(rows$subset)) variables <- subset_rows(variables, rows$subset, call)
  drop_missing_rows(variables, rows$na_action, call)
}

# The row names of a model frame: the data's, else the response's, else automatic ones.
frame_row_names <- function(data, response, n_rows) {
  if (is.list(data) && .row_names_info(data, 2L) == n_rows && n_rows > 0L) {
    return(.row_names_info(data, 0L))
  }
  names <- if (is.matrix(response)) rownames(response) else names(response)
  if (is.null(names)) .set_row_names(n_rows) else names
}

subset_rows <- function(frame, subset, call) {
  n_rows <- nrow(frame)
  subset <- decode_column(subset, call)
  is_valid <- if (is.logical(subset)) {
    length(subset) == n_rows || isTRUE(n_rows %% length(subset) == 0L)
  } else if (is.numeric(subset)) {
    all(subset >= 0 & subset <= n_rows, na.rm = TRUE) || isTRUE(all(subset <= 0))
  } else {
    is.character(subset) && all(subset %in% row.names(frame))
  }
  if (!is_valid) {
    refuse_argument("subset", "must pick among the ", n_rows,
      " rows, by a logical value for each, by number or by name.",
      call = call
    )
  }
  frame[as.vector(subset), , drop = FALSE]
}
