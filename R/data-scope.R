# What a fit remembers of the place where it was made: what its formula uses, and nothing else.

# The names that an expression looks up. Unlike `all.vars()`, this leaves out fields, packages and
# the arguments of inline functions. The name of a function is followed by "(".
free_names <- function(expr, functions = FALSE) {
  if (!is.call(expr)) return(if (is.name(expr) && nzchar(expr)) as.character(expr) else character())
  operator <- call_name(expr)
  parts <- switch(operator,
    "::" = ,
    ":::" = list(),
    "$" = ,
    "@" = list(expr[[2L]]),
    "function" = c(as.list(expr[[2L]]), list(expr[[3L]])),
    if (functions && operator == "") as.list(expr) else as.list(expr)[-1L]
  )
  found <- as.character(unlist(lapply(parts, free_names, functions)))
  if (operator == "function") found <- found[!found %in% names(expr[[2L]])]
  unique(c(if (functions && operator != "") paste0(operator, "("), found))
}

outside_names <- function(expr, data) {
  names <- free_names(expr, functions = TRUE)
  names[is.na(match_text(names, names(data)))]
}

# The frames from an environment up to, but without, the workspace or package around it.
local_frames <- function(env) {
  top <- topenv(env, NULL)
  frames <- list()
  while (!identical(env, top) && !identical(env, emptyenv())) {
    frames[[length(frames) + 1L]] <- env
    env <- parent.env(env)
  }
  frames
}

local_values <- function(names, frames) {
  values <- list()
  for (name in names) {
    mode <- if (endsWith(name, "(")) "function" else "any"
    name <- if (mode == "function") substr(name, 1L, nchar(name) - 1L) else name
    for (frame in frames) {
      if (exists(name, frame, mode = mode, inherits = FALSE)) {
        values[name] <- mget(name, frame)
        break
      }
    }
  }
  values
}

is_dots_element <- function(names) {
  dotted <- startsWith(names, "..")
  if (any(dotted)) grepl("^[.][.][0-9]+$", names) else dotted
}

terms_scope <- function(terms) {
  env <- attr(terms, ".Environment")
  # butcher leaves the base environment, from which not even `poly()` is found.
  is_emptied <- !is.environment(env) || identical(env, baseenv()) || identical(env, emptyenv())
  if (is_emptied) globalenv() else env
}

# The fields that an expression reads from a variable, with `NA` for a use of the whole.
fields_read <- function(expr, name) {
  if (is.name(expr)) return(if (identical(as.character(expr), name)) NA_character_)
  is_field <- call_name(expr) == "$" || (call_name(expr) == "[[" && is.character(expr[[3L]]))
  if (is_field && identical(expr[[2L]], as.name(name))) return(as.character(expr[[3L]]))
  if (is.call(expr) || is.pairlist(expr)) unlist(lapply(as.list(expr), fields_read, name))
}

# Copies of the local variables that an expression uses. A list is cut down to the fields that are
# read, and a function of the user's gets an environment with just what it uses in turn.
used_values <- function(expr, names, frames, scope, seen = character()) {
  values <- local_values(names, frames)
  for (name in names(values)) {
    value <- values[[name]]
    if (is.function(value)) {
      value <- detach_function(value, frames, scope, c(seen, name))
    } else if (is.list(value) && !anyNA(fields <- fields_read(expr, name))) {
      value <- .subset(value, stats::na.omit(pmatch(unique(fields), names(value))))
    }
    values[name] <- list(if (is.function(value)) value else own_copy(value))
  }
  values
}

# `seen`: the names of the functions that call it, which `scope` holds.
detach_function <- function(f, frames, scope, seen = character()) {
  home <- if (!is.primitive(f)) local_frames(environment(f))
  is_shared <- function(frame) any(vapply(frames, identical, NA, frame))
  is_users <- length(home) > 0L &&
    (!isNamespace(topenv(home[[1L]])) || any(vapply(home, is_shared, NA)))
  if (!is_users) return(f)
  definition <- call("function", formals(f), body(f))
  names <- setdiff(free_names(definition, functions = TRUE), c(seen, paste0(seen, "(")))
  if ("..." %in% names) return(f)
  f <- utils::removeSource(f) # The source is that of its whole file.
  inner <- new.env(parent = scope)
  environment(f) <- list2env(used_values(definition, names, c(home, frames), inner, seen), inner)
  f
}

# The environment for a fit's terms, in place of the function's frame in which the formula was
# written. Other packages evaluate the fit's call there, so it has the data's used columns if that
# frame had the data. Where that is not enough to evaluate the call, the fit `needs_frame`.
fit_scope <- function(terms, data, arguments, aliases, env) {
  frames <- local_frames(environment(terms))
  top <- topenv(environment(terms), NULL)
  if (sum(lengths(frames)) == 0L) return(list(env = top, needs_frame = FALSE))
  scope <- new.env(parent = top)
  of_formula <- keep_formula_values(terms, data, frames, scope)
  picks <- keep_argument_values(arguments, data, frames, scope)
  sources <- local_values(free_names(arguments[["data"]]), frames)
  has_data <- length(sources) > 0L &&
    identical(sources, local_values(names(sources), local_frames(env)))
  columns <- if (has_data && is.name(arguments[["data"]])) used_columns(data, terms, arguments)
  is_enough <- !is.null(columns) && !of_formula$reads_by_text && all(picks %in% names(columns))
  if (is_enough) scope[[names(sources)]] <- columns
  has_data <- has_data || length(local_values(unlist(lapply(aliases, free_names)), frames)) > 0L
  needs_frame <- has_data && !is_enough || of_formula$reads_table && (has_data || is.null(data))
  list(env = if (length(scope) > 0L) scope else top, needs_frame = needs_frame)
}

# Put in a scope the local variables of a formula, but no table of which it takes just a part.
keep_formula_values <- function(terms, data, frames, scope) {
  exprs <- variable_exprs(terms)
  labels <- names(attr(terms, "dataClasses"))[seq_along(exprs)]
  exprs <- exprs[are_computed(exprs) | !labels %in% names(data)]
  if (length(exprs) == 0L) return(list(reads_table = FALSE, reads_by_text = FALSE))
  variables <- as.call(c(list, exprs))
  values <- used_values(variables, outside_names(variables, data), frames, scope)
  is_table <- lengths(lapply(values, dim)) > 0L & !names(values) %in% labels
  list2env(values[!is_table], scope)
  list(reads_table = any(is_table), reads_by_text = any(c("get", "eval") %in% all.names(variables)))
}

# Put in a scope the local indices and functions that pick a call's rows. Gives the names of the
# columns and other variables that it would take too.
keep_argument_values <- function(arguments, data, frames, scope) {
  picks <- arguments[names(arguments) %in% c("weights", "subset", "na.action")]
  if (length(picks) == 0L) return(NULL)
  picks <- as.call(c(list, picks))
  values <- used_values(picks, outside_names(picks, data), frames, scope)
  is_index <- function(x) is.function(x) || ((is.logical(x) || is.numeric(x)) && is.null(dim(x)))
  kept <- vapply(values, is_index, NA)
  list2env(values[kept], scope)
  c(names(values)[!kept], intersect(free_names(picks), names(data)))
}

# The columns that a formula and its weights use, as a data frame. One that the formula takes away
# is still named by it, and is left blank.
used_columns <- function(data, terms, arguments) {
  if (!is.list(data)) return(NULL)
  variables <- variable_exprs(terms)
  unused <- unused_positions(terms)
  read <- function(exprs) match_text(all.vars(as.call(c(list, exprs))), names(data))
  ready <- if (is_model_frame(data)) match(names(attr(terms, "dataClasses")), names(data))
  weights <- if (is.language(arguments$weights)) arguments$weights
  used <- c(read(c(variables[!seq_along(variables) %in% unused], weights)), ready)
  kept <- which(seq_along(data) %in% c(used, if (length(unused) > 0L) read(variables[unused])))
  columns <- data[kept]
  for (j in which(!kept %in% used)) columns[[j]] <- rep.int(NA, NROW(columns[[j]]))
  # Other tables are shared, as `fitted_rows()` notices if they change.
  if (!is.null(attr(data, ".internal.selfref"))) columns <- own_copy(columns)
  row_names <- .row_names_info(data, 0L)
  attributes(columns) <- list(
    names = names(columns), row.names = row_names, class = if (!is.null(row_names)) "data.frame",
    terms = if (!is.null(ready)) structure(attr(data, "terms"), .Environment = globalenv())
  )
  columns
}

# What the callers of a function called the data that it was given: `train`, after `f(train)` on
# `f <- function(d) tree(y ~ x, d)`. Only plain look-ups are followed, which hold no data and are
# safe to evaluate again.
data_aliases <- function(expr, env) {
  aliases <- list()
  if (!is.language(expr) || identical(env, globalenv()) || length(env) == 0L) return(aliases)
  frames <- sys.frames()
  callers <- sys.parents()
  for (number in rev(seq_along(frames))) {
    if (!identical(frames[[number]], env)) next
    is_dots <- is.name(expr) && is_dots_element(as.character(expr))
    known <- expr
    expr <- if (is_dots) {
      as.list(substitute(list(...), env))[-1L][as.integer(substring(expr, 3L))][[1L]]
    } else {
      do.call(substitute, list(expr, env))
    }
    if (!is.language(expr) || identical(expr, known) || !is_look_up(expr)) break
    aliases <- c(aliases, expr)
    env <- sys.frame(callers[number])
  }
  aliases
}

is_look_up <- function(expr) {
  if (!is.call(expr)) return(is.name(expr) || (is.atomic(expr) && length(expr) == 1L))
  call_name(expr) %in% c("$", "[", "[[", "::", "(", "-", "!", ":", "c", "as.matrix") &&
    all(vapply(as.list(expr)[-1L], is_look_up, NA))
}

# A call that is fit to be stored. `do.call()` puts objects in a call: the function itself, whole
# tables, folds that hold them, and a formula or function that holds the frame of its maker. The
# formula gets the fit's own scope instead, so that `update()` still finds its variables.
portable_call <- function(call, name, terms) {
  if (is.function(call[[1L]])) call[[1L]] <- as.name(name)
  for (position in seq_along(call)[-1L]) {
    is_code <- is.language(call[[position]]) && !is.object(call[[position]])
    if (is_code || is.null(call[[position]])) next
    call[[position]] <- portable_value(call[[position]], names(call)[position], call, terms)
  }
  call
}

portable_value <- function(value, argument, call, terms) {
  if (inherits(value, "formula")) environment(value) <- attr(terms, ".Environment")
  if (is.function(value) && !is.primitive(value)) {
    return(detach_function(value, local_frames(environment(value)), topenv(environment(value))))
  }
  if (is_model_frame(value)) environment(attr(value, "terms")) <- attr(terms, ".Environment")
  is_table <- argument %in% "newdata" ||
    argument %in% c("data", "xtest") && !is.null(call[["formula"]])
  if (is_table && !is.null(if (is.null(dim(value))) names(value) else colnames(value))) {
    value <- used_columns(as_column_list(value, "data", call), terms, as.list(call))
  } else if (argument %in% c("xval", "folds")) {
    value <- fold_labels(value, argument, call)
  }
  if (is.atomic(value) || is.list(value)) own_copy(value) else value
}
