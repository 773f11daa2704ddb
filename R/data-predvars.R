# How a formula's transformations carry over to new rows. A row's prediction must depend on that row
# alone, so whatever a transformation takes from elsewhere, as `k` and `mean(x)` in
# `I((x - mean(x)) / k)`, is written into `predvars` as a value. What still depends on other rows
# after that, as `rank(x)` does, is found by trial.

# These need neither a look nor a trial.
elementwise_functions <- c(
  "(", "I", "offset", "+", "-", "*", "/", "^", "%%", "%/%", "<", "<=", ">", ">=", "==", "!=", "&",
  "|", "!", "abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "floor", "ceiling", "is.na"
)

# Gives `predvars`; `inputs`, an empty copy of each column that a transformation reads; and
# `batch_bound`, the positions of the variables that cannot be computed for new rows.
describe_transformations <- function(terms, variables, data) {
  exprs <- variable_exprs(terms)
  computed <- seq_along(exprs)[are_computed(exprs)]
  if (length(computed) > 0L) computed <- computed[!computed %in% unused_positions(terms)]
  if (length(computed) == 0L) return(list(predvars = attr(terms, "variables")))
  restore_seed <- seed_restorer()
  on.exit(restore_seed())
  env <- if (is.environment(data)) data else environment(terms)
  n_rows <- NROW(variables[[1L]])
  names <- unique(unlist(lapply(exprs[computed], free_names)))
  known <- mget(as.character(names), env, ifnotfound = list(NULL), inherits = TRUE)
  columns <- if (is.list(data)) match_text(names(known), names(data)) else NA[seq_along(known)]
  known[!is.na(columns)] <- if (is.list(data)) lapply(data[columns[!is.na(columns)]], decode_column)
  is_input <- !is.na(columns) | (vapply(known, NROW, 0) == n_rows & n_rows > 1L)
  # A model frame holds `log(x)` but not `x`, which must not be taken for a constant.
  ready <- if (is_model_frame(data)) computed[names(variables)[computed] %in% names(data)]
  subjects <- is.na(columns) & names(known) %in% lapply(lapply(exprs[ready], free_names), `[`, 1L)
  known[subjects] <- list(NULL)
  is_input <- is_input | subjects
  context <- list(
    inputs = known[is_input], constants = Filter(is_plain_value, known[!is_input]), env = env,
    n_rows = n_rows
  )
  given <- attr(data, "terms")
  batch_bound <- integer()
  for (j in computed) {
    if (j %in% ready) {
      at <- match(names(variables)[j], names(data))
      expr <- (attr(given, "predvars") %||% attr(given, "variables"))[[at + 1L]]
      exprs[[j]] <- with_values(expr, context$constants)
      is_bound <- any(paste0(summary_functions, "(") %in% free_names(expr, functions = TRUE))
    } else if (j == 1L) {
      exprs[[j]] <- stats::makepredictcall(variables[[j]], exprs[[j]])
    } else {
      expr <- freeze_call(exprs[[j]], variables[[j]], context, is_inner = FALSE)
      is_bound <- depends_on_batch(expr, variables[[j]], context)
      if (!is_bound) exprs[[j]] <- expr # Or it might hold the column itself, as `diff(x)` would.
    }
    if (j > 1L && is_bound) batch_bound <- c(batch_bound, j)
  }
  left <- unlist(lapply(exprs[setdiff(computed, c(1L, batch_bound))], free_names))
  inputs <- known[is_input | names(known) %in% intersect(left, names(context$constants))]
  list(
    predvars = as.call(c(quote(list), exprs)), batch_bound = batch_bound,
    inputs = lapply(inputs, function(x) if (is.atomic(x) && !isS4(x)) unname(x[0L]))
  )
}

# Without the columns to try a transformation on, these mark it as reading other rows.
summary_functions <- c(
  "mean", "median", "sd", "var", "min", "max", "sum", "quantile", "rank", "order", "cumsum", "ave"
)

is_plain_value <- function(x) {
  !is.null(x) && !is.function(x) && !is.language(x)
}

# An expression with values in place of some of its free names. Of a list it takes just the field.
with_values <- function(expr, values) {
  names <- free_names(expr)
  values <- as.list(values)[intersect(names, names(values))]
  if (length(values) == 0L) return(expr)
  is_field <- call_name(expr) %in% c("$", "@", "[[")
  if (is.name(expr) || (is_field && length(values) == length(names))) {
    return(try_value(expr, values, baseenv()) %||% expr)
  }
  for (i in if (call_name(expr) %in% c("$", "@")) 2L else seq_along(expr)[-1L]) {
    if (length(free_names(expr[[i]])) > 0L) expr[[i]] <- with_values(expr[[i]], values)
  }
  expr
}

try_value <- function(expr, data, env) {
  tryCatch(suppressMessages(suppressWarnings(eval(expr, data, env))), error = function(error) NULL)
}

freeze_argument <- function(expr, context) {
  operator <- call_name(expr)
  names <- free_names(expr)
  if (length(names) == 0L || operator == "quote") return(expr)
  if (is.name(expr) || operator == "function") return(with_values(expr, context$constants))
  is_elementwise <- operator %in% c(elementwise_functions, "~") &&
    any(names %in% names(context$inputs))
  value <- if (!is_elementwise) try_value(expr, context$inputs, context$env)
  if (is_plain_value(value) && NROW(value) != context$n_rows) return(value)
  freeze_call(expr, value, context, is_inner = TRUE)
}

freeze_call <- function(expr, value, context, is_inner) {
  if (!is.call(expr) || call_name(expr) %in% c("$", "@", "::", ":::")) return(expr)
  if (!any(free_names(expr) %in% names(context$inputs))) {
    # Its rows come from some object outside the data, which the fit must not swallow.
    return(with_values(expr, context$constants[lengths(context$constants) == 1L]))
  }
  if (call_name(expr) %in% c("-", "difftime")) expr <- with_time_unit(expr, context)
  if (!is.null(value)) expr <- with_learnt_arguments(expr, value, context, is_inner)
  for (i in seq_along(expr)[-1L]) {
    if (length(free_names(expr[[i]])) > 0L) expr[i] <- list(freeze_argument(expr[[i]], context))
  }
  expr
}

# R chooses the unit of a difference of times by the least one in the batch.
with_time_unit <- function(expr, context) {
  inputs <- context$inputs[intersect(free_names(expr), names(context$inputs))]
  if (length(expr) != 3L || all(vapply(inputs, is.numeric, NA))) return(expr)
  value <- function(expr) try_value(expr, inputs, context$env)
  is_gap <- call_name(expr) == "difftime" || inherits(value(expr[[2L]]), "POSIXt")
  gap <- if (is_gap) value(expr)
  if (!inherits(gap, "difftime")) return(expr)
  as.call(c(quote(difftime), as.list(expr)[-1L], units = units(gap)))
}

# Spell out what a function worked out from the whole column: a centre, knots, levels or breaks.
with_learnt_arguments <- function(expr, value, context, is_inner) {
  if (identical(call_name(expr[[1L]]), "::") && expr[[1L]][[2L]] == "base") {
    expr[[1L]] <- expr[[1L]][[3L]]
  }
  argument <- function(expr) try_value(expr, context$inputs, context$env)
  operator <- call_name(expr)
  if (operator %in% c("factor", "as.factor", "ordered", "as.ordered") && is.factor(value)) {
    full <- match.call(factor, expr)
    # On its own, a factor is matched by its labels.
    if (is.null(full$levels) && (is_inner || !is.null(full$labels))) {
      full[[1L]] <- if (is.ordered(value)) quote(ordered) else quote(factor)
      full$levels <- levels(if (is.null(full$labels)) value else factor(argument(full$x)))
      full$ordered <- NULL
      return(full)
    }
  } else if (operator == "cut") {
    full <- match.call(cut.default, expr)
    x <- argument(full$x)
    count <- argument(full$breaks)
    if (is.numeric(x) && is_number(count, 2, Inf)) {
      edges <- seq.int(min(x, na.rm = TRUE), max(x, na.rm = TRUE), length.out = trunc(count) + 1L)
      full$breaks <- c(-Inf, edges[-c(1L, length(edges))], Inf)
      full$labels <- levels(value) %||% FALSE
      return(full)
    }
  }
  stats::makepredictcall(value, expr)
}

# Whether some training rows get other values when they are alone, or in other company.
depends_on_batch <- function(expr, value, context) {
  used <- free_names(expr, functions = TRUE)
  if (all(used %in% c(paste0(elementwise_functions, "("), names(context$inputs)))) return(FALSE)
  rows_of <- function(x, rows) if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
  comparable <- function(x) {
    x <- tryCatch(read_column(x, "", NULL), error = function(error) NULL)
    if (is.factor(x) || is.character(x)) as.character(x) else as.double(unclass(x))
  }
  key <- as.double(if (is.character(value)) match(value, value) else bare(value))
  key <- key[seq_len(context$n_rows)]
  scattered <- unique(round(seq.int(context$n_rows, 1L, length.out = 12L)))
  inputs <- context$inputs[intersect(used, names(context$inputs))]
  gaps <- unlist(lapply(inputs, function(x) if (is.atomic(x) && anyNA(x)) which.max(is.na(x))))
  singles <- c(which.min(key), which.max(key), scattered[1:2], (gaps - 1L) %% context$n_rows + 1L)
  batches <- c(list(scattered), unique(singles))
  for (rows in if (context$n_rows > 1L) batches) {
    alone <- try_value(expr, lapply(inputs, rows_of, rows), context$env)
    if (!is.null(alone) && !are_close(comparable(alone), comparable(rows_of(value, rows)), key)) {
      return(TRUE)
    }
  }
  FALSE
}

# Whether two vectors agree, but for the rounding of values as spread out as `like`.
are_close <- function(x, y, like) {
  if (!is.double(x) || !is.double(y) || !identical(is.na(x), is.na(y))) return(identical(x, y))
  gaps <- abs(x - y)[which(x != y)]
  length(gaps) == 0L || max(gaps) <= 1e-7 * diff(range(like, y, finite = TRUE))
}
