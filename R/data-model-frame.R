# The model frame of a call. It equals `stats::model.frame()`'s, but copies no column unless rows
# are dropped, and takes time in proportion to the columns.

fit_model_frame <- function(fit, call, changes = list(), na_action = "keep_partial") {
  changes <- changes[names(changes) %in% c("data", "subset", "weights", "na.action")]
  if (length(changes) == 0L && is.data.frame(fit[["model"]])) {
    fit_terms(list(terms = attr(fit[["model"]], "terms")), call)
    require_part(length(fit[["model"]]) > 0L && is.atomic(fit[["model"]][[1L]]), "model", call)
    return(fit[["model"]])
  }
  terms <- fit_terms(fit, call)
  arguments <- as.list(fit[["call"]])
  implied <- attr(terms, "implied")
  if (is.list(implied)) {
    arguments[names(implied)] <- implied
  }
  arguments[names(changes)] <- changes
  env <- terms_scope(terms)
  data <- data_argument(arguments[["data"]], env, call)
  evaluate_frame(terms, data, arguments, env, na_action, call)
}

# The model frame of the rows that a fit was grown on. A subset that was drawn at random would now
# give other rows, so it is known by their names.
training_frame <- function(fit, row_names, call, changes = list(), na_action = "keep_partial") {
  frame <- fit_model_frame(fit, call, changes, na_action)
  if (is.null(as.list(fit[["call"]])[["subset"]]) || identical(row.names(frame), row_names)) {
    return(frame)
  }
  changes$subset <- row_names
  again <- fit_model_frame(fit, call, changes, na_action)
  if (is.null(row_names) && !identical(row.names(again), row.names(frame))) {
    abort("data", "The fit's `subset` is random, so its rows cannot be found again. ",
      "Fit with `model = TRUE` to keep them.",
      call = call
    )
  }
  structure(again, na.action = fit[["na.action"]])
}

call_model_frame <- function(call, env, na_action) {
  formula <- evaluate(call[["formula"]], NULL, env, "`formula`", call)
  implied <- implied_arguments(formula, call)
  arguments <- as.list(call)
  arguments[names(implied)] <- implied
  data <- data_argument(if (is.null(implied)) call[["data"]] else formula, env, call)
  formula <- as_model_formula(formula, env, call)
  terms <- formula_terms(formula, if (is.list(data)) names(data), call)
  frame <- evaluate_frame(terms, data, arguments, env, na_action, call)
  terms <- detach_terms(attr(frame, "terms"), data, arguments, env)
  attr(terms, "implied") <- implied
  attr(frame, "terms") <- terms
  frame
}

# The arguments that a data frame stands for, when it is given in place of a formula.
# Gives list of the expressions `data` and, for a weighted model frame, `weights`; or `NULL`.
implied_arguments <- function(formula, call) {
  if (!is.data.frame(formula) || !is.null(call[["data"]])) {
    return(NULL)
  }
  is_weighted <- "(weights)" %in% names(formula) && is.null(call[["weights"]])
  c(list(data = call[["formula"]]), if (is_weighted) list(weights = quote(`(weights)`)))
}

evaluate <- function(expr, data, env, what, call) {
  withCallingHandlers(eval(expr, data, env), error = function(error) {
    abort("data", "Can't evaluate ", what, ": ", conditionMessage(error), call = call)
  })
}

data_argument <- function(expr, env, call) {
  data <- evaluate(expr, NULL, env, "`data`", call)
  if (is.null(data) || is.environment(data)) {
    return(data)
  }
  decode_columns(as_column_list(data, "data", call))
}

# Evaluate `weights` or `subset`: in the data, the caller's own variables, then the formula's.
row_argument <- function(expr, data, env, formula_env, what, call) {
  if (!is.language(expr)) {
    return(expr)
  }
  if (!identical(env, formula_env)) {
    names <- argument_names(expr, data)
    scope <- dots_scope(names, env, formula_env)
    env <- list2env(local_values(names, local_frames(env)), scope)
  }
  evaluate(expr, data, env, what, call)
}

# The names that an expression looks up outside the data.
argument_names <- function(expr, data) {
  names <- free_names(expr, functions = TRUE)
  names[!names %in% names(data)]
}

# Evaluate a model's variables, and drop the rows that it does not use.
evaluate_frame <- function(terms, data, arguments, env, na_action, call) {
  formula_env <- terms_scope(terms)
  variables <- evaluate_variables(terms, data, formula_env, call)
  weights <- row_argument(arguments[["weights"]], data, env, formula_env, "`weights`", call)
  frame <- new_model_frame(terms, variables, weights, data, call)
  subset <- row_argument(arguments[["subset"]], data, env, formula_env, "`subset`", call)
  if (!is.null(subset)) {
    frame <- subset_rows(frame, subset, call)
  }
  if ("na.action" %in% names(arguments)) {
    na_action <- evaluate(arguments[["na.action"]], NULL, env, "`na.action`", call)
  }
  drop_missing_rows(frame, as_na_action(na_action, env, call), call)
}

# The values of a model's variables.
evaluate_variables <- function(terms, data, env, call) {
  written <- variable_exprs(terms)
  is_name <- !are_computed(written)
  names <- character(length(written))
  for (j in seq_along(written)) {
    names[j] <- if (is_name[j]) as.character(written[[j]]) else variable_label(written[[j]])
  }

  # Columns are matched in one go, as `eval()` would search all of them for each.
  column <- match(names, if (is.list(data)) names(data))
  is_column <- is_name & !is.na(column)
  values <- vector("list", length(written))
  if (any(is_column)) {
    values[is_column] <- data[column[is_column]]
  }
  if (!all(is_column)) {
    exprs <- if (is.null(attr(terms, "predvars"))) written else variable_exprs(terms, "predvars")
    others <- evaluate(as.call(c(list, exprs[!is_column])), data, env, "the formula", call)
    values[!is_column] <- decode_columns(others)
  }
  names(values) <- names
  values
}

new_model_frame <- function(terms, variables, weights, data, call) {
  if ("(weights)" %in% names(variables)) {
    abort("data", "The formula can't use a column called `(weights)`, which is R's name for case ",
      "weights. Rename it, or drop it from the data.",
      call = call
    )
  }
  if (!is.null(weights)) {
    variables <- c(variables, decode_columns(list(`(weights)` = weights)))
  }
  classes <- rep.int("numeric", length(variables))
  names(classes) <- names(variables)
  special <- which(!are_bare_numbers(variables))
  for (j in special[!special %in% unused_positions(terms)]) {
    check_column_type(variables[[j]], names(variables)[j], call)
  }
  for (j in special) {
    classes[j] <- stats::.MFclass(variables[[j]])
  }
  n_rows <- NROW(variables[[1L]])
  check_row_counts(variables, n_rows, call)
  if (is.null(attr(terms, "predvars"))) {
    attr(terms, "dataClasses") <- classes # nolint: object_name_linter. R's own name.
    terms <- describe_variables(terms, variables, special, data)
  }
  attributes(variables) <- list(
    names = names(variables),
    terms = terms,
    row.names = frame_row_names(data, variables[[1L]], n_rows),
    class = "data.frame"
  )
  variables
}

# The positions of the variables that the formula takes away, as `key` in `y ~ . - key`.
unused_positions <- function(terms) {
  n_variables <- length(attr(terms, "variables")) - 1L
  offsets <- attr(terms, "offset")
  if (n_variables == 1L + length(offsets) + length(attr(terms, "term.labels"))) {
    return(integer())
  }
  seq_len(n_variables)[-c(1L, offsets, term_positions(terms))]
}

# The row names of a model frame: the data's, else the response's, else automatic ones.
# Gives the `row.names` attribute, in its compact form where it has one.
frame_row_names <- function(data, response, n_rows) {
  if (is.list(data) && .row_names_info(data, 2L) == n_rows && n_rows > 0L) {
    return(.row_names_info(data, 0L))
  }
  names <- if (is.matrix(response)) rownames(response) else names(response)
  if (is.null(names)) .set_row_names(n_rows) else names
}

# Apply the `subset` argument.
subset_rows <- function(frame, subset, call) {
  n_rows <- nrow(frame)
  is_valid <- if (is.logical(subset)) {
    length(subset) == n_rows || isTRUE(n_rows %% length(subset) == 0L)
  } else if (is.numeric(subset)) {
    all(subset >= 0 & subset <= n_rows, na.rm = TRUE) || isTRUE(all(subset <= 0))
  } else {
    is.character(subset) && all(subset %in% row.names(frame))
  }
  if (!is_valid) {
    abort("argument", "`subset` must pick among the ", n_rows,
      " rows, by a logical value for each, by number or by name.",
      call = call
    )
  }
  frame[as.vector(subset), , drop = FALSE]
}

# Give terms an environment that holds nothing but what the fit uses.
detach_terms <- function(terms, data, arguments, env) {
  looked_up <- function(name, data) argument_names(arguments[[name]], data)
  scope <- fit_scope(
    formula_names = formula_names(terms, data),
    formula_env = environment(terms),
    call_names = unique(c(
      looked_up("data", NULL), looked_up("na.action", NULL),
      looked_up("weights", data), looked_up("subset", data)
    )),
    env = env
  )
  environment(terms) <- scope
  terms
}

formula_names <- function(terms, data) {
  variables <- variable_exprs(terms)
  is_call <- are_computed(variables)
  in_calls <- unlist(lapply(variables[is_call], free_names, functions = TRUE))
  names <- c(names(attr(terms, "dataClasses"))[which(!is_call)], in_calls)
  unique(names[!names %in% names(data)])
}
