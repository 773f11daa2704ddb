# New data, read as the training data was.

# The predictors of a fit in new data, like those of `formula_data()`, plus `row_names` and
# `offset`. Columns that are not `needed` are `NULL`, and factors are codes of the training levels.
new_predictors <- function(fit, newdata, needed, call, with_offset = TRUE) {
  layout <- .subset2(fit, "ironbark")$predictors
  xlevels <- attr(fit, "xlevels")
  plan <- reading_plan(bare_terms(fit), layout, xlevels, needed, with_offset, call = call)
  needed <- plan$needed
  data <- new_columns(newdata, layout$name, call)
  values <- new_variables(fit, plan$variables, data, call)
  n_rows <- new_row_count(data, values, call)

  columns <- plan$blank
  columns[needed] <- values[seq_along(needed)]
  for (at in plan$matrices) {
    name <- names(values)[match(at[1L], needed)]
    header <- layout$header[layout$variable == layout$variable[at[1L]]]
    columns[at] <- new_matrix(columns[[at[1L]]], name, header, call)[layout$column[at]]
  }
  unready <- needed[!are_as_trained(columns, plan)[needed]]
  if (length(unready) > 0L) columns <- conform_columns(columns, unready, plan$levels, layout, call)
  list(
    columns = columns, levels = plan$levels, ordered = plan$ordered, n_rows = n_rows,
    row_names = as.character(attr(data, "row.names") %||% seq_len(n_rows)),
    offset = if (length(values) > length(needed)) {
      total_offset(values[seq_along(values) > length(needed)], call)
    }
  )
}

# All that `new_predictors()` can work out without the data.
reading_plan <- with_last_answer(function(terms, layout, xlevels, needed, with_offset, call) {
  levels <- layout_levels(layout, xlevels)
  needed <- seq_along(levels)[needed]
  offsets <- if (with_offset) attr(terms, "offset")
  in_matrix <- needed[layout$column[needed] > 0L]
  plain <- needed[!layout$missing_level[needed]]
  list(
    needed = needed, levels = levels, ordered = `names<-`(layout$kind == "ordered", layout$name),
    blank = `names<-`(vector("list", length(levels)), layout$name),
    variables = variables_at(terms, c(layout$variable[needed], offsets)),
    matrices = if (length(in_matrix) > 0L) split(in_matrix, layout$variable[in_matrix]),
    numbers = plain[layout$kind[plain] == "number"], factors = plain[has_levels(layout$kind[plain])]
  )
})

# Which columns the engine can read as they are.
are_as_trained <- function(columns, plan) {
  is_ready <- logical(length(columns))
  for (j in plan$numbers) {
    is_ready[j] <- is.null(attributes(columns[[j]])) && is.numeric(columns[[j]])
  }
  found <- trained <- plan$levels
  for (j in plan$factors) {
    are_codes <- is.null(attr(columns[[j]], "dim")) && typeof(columns[[j]]) == "integer"
    found[j] <- list(if (are_codes) attr(columns[[j]], "levels"))
  }
  is_ready[plan$factors] <- TRUE
  if (identical(found, trained)) is_ready else is_ready & mapply(identical, found, trained)
}

new_response <- function(fit, newdata, call) {
  data <- as_column_list(newdata, "newdata", call)
  values <- new_variables(fit, variables_at(.subset2(fit, "terms"), 1L), data, call)
  new_row_count(data, values, call)
  read_column(values[[1L]], names(values), call)
}

# The data given to a `predict()` method, which may be called `data`, or `NULL` if there is none.
# To answer for the training rows because `newdata` was lost or misnamed would be a silent fault.
prediction_data <- function(newdata, dots, known, call) {
  if (missing(newdata) && any(names(dots) == "data")) {
    return(prediction_data(dots[["data"]], dots[names(dots) != "data"], known, call))
  }
  if (!missing(newdata) && is.null(newdata)) abort_argument(NULL, "newdata", "a data frame", call)
  for (i in seq_along(dots)) {
    name <- c(names(dots)[i], "")[1L]
    is_option <- length(dots[[i]]) == 1L && (is.logical(dots[[i]]) || is.character(dots[[i]]))
    label <- if (nzchar(name)) paste0("`", name, "`") else "An extra argument without a name"
    if (missing(newdata) && !is_option) {
      abort("argument", label, " is not a known argument. Did you mean `newdata`?", call = call)
    }
    warn("argument", label, if (nzchar(name)) " is not a known argument, and", " is ignored.",
      if (nzchar(name)) suggest_name(name, known),
      call = call
    )
  }
  if (!missing(newdata)) newdata
}

# Read `newdata` as a list of columns. The predictors are taken in order from a matrix without
# names, or if they had none in training.
new_columns <- function(newdata, names, call) {
  is_long <- is.table(newdata) && any(names %in% names(dimnames(newdata)))
  data <- as_column_list(if (is_long) as.data.frame(newdata) else newdata, "newdata", call)
  if (length(data) == length(names) && !any(names %in% names(data))) {
    has_no_names <- is.null(names(data)) && length(dim(newdata)) == 2L
    if (has_no_names || identical(names, as.character(seq_along(names)))) names(data) <- names
  }
  data
}

new_row_count <- function(data, values, call) {
  n_rows <- .row_names_info(data, 2L)
  if (n_rows == 0L && length(data) > 0L) {
    n_rows <- NROW(if (length(values) > 0L) values[[1L]] else data[[1L]])
  }
  check_row_counts(values, n_rows, call)
  n_rows
}

variables_at <- function(terms, positions) {
  list(
    positions = positions, names = names(attr(terms, "dataClasses"))[positions],
    is_computed = are_computed(variable_exprs(terms)[positions])
  )
}

new_variables <- function(fit, variables, data, call) {
  positions <- variables$positions
  names <- variables$names
  is_computed <- variables$is_computed
  # A model frame holds `log(x)` ready made. In other data that is just a column's name.
  if (any(is_computed) && is_model_frame(data)) is_computed <- is_computed & !names %in% names(data)
  values <- vector("list", length(positions))
  values[!is_computed] <- data[column_positions(names[!is_computed], names(data), call)]
  if (any(is_computed)) {
    distinct <- unique(positions[is_computed])
    computed <- compute_variables(fit, distinct, data, call)
    values[is_computed] <- computed[match(positions[is_computed], distinct)]
  }
  names(values) <- names
  values
}

compute_variables <- function(fit, positions, data, call) {
  record <- fit$ironbark
  exprs <- variable_exprs(fit$terms, "predvars")[positions]
  inputs <- lapply(exprs, function(expr) intersect(free_names(expr), names(record$inputs)))
  names <- unique(as.character(unlist(inputs)))
  at <- column_positions(names, names(data), call)
  bound <- intersect(positions, record$batch_bound)
  if (length(bound) > 0L) {
    refuse_column(names(attr(fit$terms, "dataClasses"))[bound[1L]], "gives a row a value ",
      "that depends on the other rows, so it can't be computed for new ones. Make it a column of ",
      "the data, and fit again.",
      call = call
    )
  }
  if (length(data) > 0L && NROW(data[[1L]]) == 0L) {
    # Some transformations, such as splines, fail on no rows.
    return(rep(list(logical()), length(positions)))
  }
  # `factor(cyl)` makes the same of "6" as of 6, but `I(cyl > 10)` does not.
  labels_only <- vapply(exprs, call_name, "") %in% c("factor", "as.factor", "ordered") &
    vapply(exprs, function(expr) length(expr) > 1L && is.name(expr[[2L]]), NA)
  for (i in which(names %in% unlist(inputs[!labels_only]))) {
    data[[at[i]]] <- conform_input(data[[at[i]]], names[i], record$inputs[[names[i]]], call)
  }
  all <- as.call(c(list, exprs))
  # What came from outside the data in training still does, whatever the new columns are called.
  data <- data[!names(data) %in% setdiff(free_names(all), names)]
  values <- evaluate_in_data(all, data, terms_scope(fit$terms), "the formula on `newdata`", call)
  lapply(values, decode_column, call)
}

column_positions <- function(needed, present, call) {
  at <- match_text(needed, present)
  if (anyNA(at)) {
    abort("data", "`newdata` lacks ", enumerate(unique(needed[is.na(at)])),
      ", which the fit needs.",
      column = unique(needed[is.na(at)]), call = call
    )
  }
  repeated <- if (anyDuplicated.default(present) > 0L) {
    intersect(present[at], present[duplicated(present)])
  }
  if (length(repeated) > 0L) {
    abort("data", "`newdata` has more than one column called ", enumerate(repeated), ".",
      column = repeated, call = call
    )
  }
  at
}

# The columns of a matrix variable: by name if it has the training `header`, and else in order.
new_matrix <- function(x, name, header, call) {
  x <- read_column(x, name, call)
  width <- length(header)
  if (NROW(x) == 0L) return(rep(list(logical()), width))
  if (NCOL(x) != width) {
    refuse_column(name, "had ", width, " columns in training, but has ", NCOL(x),
      " in `newdata`.",
      call = call
    )
  }
  if (!is.matrix(x)) return(list(x))
  by_name <- match_text(header, colnames(x))
  matrix_columns(x)[if (anyNA(by_name) || anyDuplicated(by_name) > 0L) seq_len(width) else by_name]
}
