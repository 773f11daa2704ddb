# New data, read as the training data was.

# The predictors of a fit in new data.
# Gives list like the `predictors` of `formula_data()`, in which columns that are not needed are
#   `NULL` and factors are the codes of the training levels, plus `row_names` and `offset`.
new_predictors <- function(fit, newdata, needed, call, with_offset = TRUE) {
  terms <- fit_terms(fit, call)
  layout <- predictor_layout(terms)
  classes <- attr(terms, "dataClasses")[layout$variable]
  levels <- fit_levels(fit, layout$name, classes, call)
  data <- new_columns(newdata, layout$name, call)
  needed <- seq_along(layout$name)[needed]
  offsets <- if (with_offset) attr(terms, "offset")
  values <- new_variables(terms, c(layout$variable[needed], offsets), data, call)
  n_rows <- new_row_count(data, values, call)

  columns <- vector("list", length(levels))
  columns[needed] <- values[seq_along(needed)]
  ordered <- classes == "ordered"
  names(columns) <- names(levels) <- names(ordered) <- layout$name
  for (at in split_by_matrix(layout, needed[layout$column[needed] > 0L])) {
    columns[at] <- new_matrix(columns[[at[1L]]], terms, layout, at[1L], call)[layout$column[at]]
  }
  is_ready <- classes[needed] == "numeric" & are_bare_numbers(columns[needed])
  if (!all(is_ready)) {
    units <- as.character(attr(terms, "time_units")[as.character(layout$variable)])
    columns <- conform_columns(columns, needed[!is_ready], levels, units, call)
  }
  row_names <- attr(data, "row.names")
  list(
    columns = columns,
    levels = levels,
    ordered = ordered,
    n_rows = n_rows,
    row_names = as.character(if (is.null(row_names)) seq_len(n_rows) else row_names),
    offset = if (!is.null(offsets)) total_offset(values[length(needed) + seq_along(offsets)], call)
  )
}

new_response <- function(fit, newdata, call) {
  data <- as_column_list(newdata, "newdata", call)
  values <- new_variables(fit_terms(fit, call), 1L, data, call)
  check_column_type(values[[1L]], names(values), call)
  new_row_count(data, values, call)
  values[[1L]]
}

# The data given to a `predict()` method, which may be called `data`.
prediction_data <- function(newdata, dots, known, call) {
  if (length(dots) == 0L) {
    return(newdata)
  }
  ignored <- if (is.null(names(dots))) character(length(dots)) else names(dots)
  if (is.null(newdata) && "data" %in% ignored) {
    newdata <- dots[["data"]]
    ignored <- ignored[ignored != "data"]
  }
  for (name in ignored) {
    if (nzchar(name)) {
      warn("argument", "`", name, "` is not a known argument, and is ignored.",
        suggest_name(name, known),
        call = call
      )
    } else {
      warn("argument", "An extra argument without a name is ignored.", call = call)
    }
  }
  newdata
}

# The training levels of each predictor.
fit_levels <- function(fit, names, classes, call) {
  levels <- vector("list", length(names))
  is_factor <- classes == "factor" | classes == "ordered" | classes == "character"
  if (any(is_factor)) {
    found <- as.list(attr(fit, "xlevels"))[names[is_factor]]
    require_part(all(vapply(found, is.character, NA)), "xlevels", call)
    levels[is_factor] <- found
  }
  levels
}

# Read `newdata` as a list of columns. The predictors are taken in order from a matrix without
# names, or if they had none in training.
new_columns <- function(newdata, names, call) {
  data <- as_column_list(newdata, "newdata", call)
  if (length(data) == length(names) && !any(names %in% names(data))) {
    has_no_names <- is.null(names(data)) && is.matrix(newdata)
    if (has_no_names || identical(names, as.character(seq_along(names)))) names(data) <- names
  }
  data
}

# The number of rows in new data, on which its variables must agree.
new_row_count <- function(data, values, call) {
  n_rows <- .row_names_info(data, 2L)
  if (n_rows == 0L && length(data) > 0L) {
    n_rows <- NROW(if (length(values) > 0L) values[[1L]] else data[[1L]])
  }
  check_row_counts(values, n_rows, call)
  n_rows
}

new_variables <- function(terms, positions, data, call) {
  names <- names(attr(terms, "dataClasses"))[positions]
  exprs <- variable_exprs(terms, "predvars")[positions]
  column <- match(names, names(data))
  # A model frame holds `log(x)` ready made. In other data that is just a column's name.
  is_computed <- are_computed(exprs)
  if (!is.null(attr(data, "terms"))) {
    is_computed <- is_computed & is.na(column)
  }
  inputs <- names[!is_computed]
  if (any(is_computed)) {
    used <- unlist(lapply(exprs[is_computed], free_names))
    inputs <- c(inputs, used[!used %in% names(attr(terms, "constants"))])
  }
  check_columns_present(inputs, names(data), call)

  values <- data[column]
  if (any(is_computed)) {
    distinct <- which(is_computed & !duplicated(positions))
    computed <- compute_variables(terms, positions[distinct], data, call)
    values[is_computed] <- computed[match(positions[is_computed], positions[distinct])]
  }
  names(values) <- names
  decode_columns(values)
}

# Apply a model's transformations to new data.
compute_variables <- function(terms, positions, data, call) {
  if (length(data) > 0L && NROW(data[[1L]]) == 0L) {
    # Some transformations, such as splines, fail on no rows.
    return(rep(list(logical()), length(positions)))
  }
  exprs <- variable_exprs(terms, "predvars")[positions]
  # What was a constant in training stays one, whatever the new columns are called.
  data <- decode_columns(data[!names(data) %in% names(attr(terms, "constants"))])
  trained <- attr(terms, "inputs")
  inputs <- lapply(exprs, free_names)
  # `factor(cyl)` makes the same of "6" as of 6, but `I(cyl > 10)` does not.
  labels_only <- vapply(exprs, call_name, "") %in% c("factor", "as.factor", "ordered") &
    vapply(exprs, function(expr) length(expr) > 1L && is.name(expr[[2L]]), NA)
  for (name in intersect(unlist(inputs[!labels_only]), names(data))) {
    like <- if (name %in% names(trained)) trained[[name]] else numeric()
    data[[name]] <- conform_input(data[[name]], name, like, call)
  }
  evaluate(as.call(c(list, exprs)), data, terms_scope(terms), "the formula on `newdata`", call)
}

check_columns_present <- function(needed, present, call) {
  if (anyNA(match(needed, present))) {
    abort("data", "`newdata` lacks ", enumerate(setdiff(needed, present)),
      ", which the fit needs.",
      call = call
    )
  }
  if (anyDuplicated.default(present) > 0L) {
    repeated <- intersect(needed, present[duplicated(present)])
    if (length(repeated) > 0L) {
      abort("data", "`newdata` has more than one column called ", enumerate(repeated), ".",
        call = call
      )
    }
  }
}

new_matrix <- function(x, terms, layout, predictor, call) {
  variable <- layout$variable[predictor]
  name <- names(attr(terms, "dataClasses"))[variable]
  width <- sum(layout$variable == variable)
  check_column_type(x, name, call)
  if (NROW(x) == 0L) {
    return(rep(list(logical()), width))
  }
  if (NCOL(x) != width) {
    abort("data", "`", name, "` had ", width, " columns in training, but has ", NCOL(x),
      " in `newdata`.",
      call = call
    )
  }
  if (!is.matrix(x)) {
    return(list(x))
  }
  by_name <- match(attr(terms, "matrix_columns")[[as.character(variable)]], colnames(x))
  is_named <- length(by_name) == width && !anyNA(by_name) && anyDuplicated(by_name) == 0L
  matrix_columns(x)[if (is_named) by_name else seq_len(width)]
}
