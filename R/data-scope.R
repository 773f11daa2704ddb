# What a fit remembers of the place where it was made: what its formula uses, and nothing else.

# The names that an expression looks up. Unlike `all.vars()`, this leaves out fields, packages and
# the arguments of inline functions.
# Gives character vector, in which a function's name is followed by "(".
free_names <- function(expr, functions = FALSE) {
  if (!is.call(expr)) {
    return(if (is.name(expr) && nzchar(expr)) as.character(expr) else character())
  }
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
  if (operator == "function") {
    found <- found[!found %in% names(expr[[2L]])]
  }
  unique(c(if (functions && operator != "") paste0(operator, "("), found))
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

# The values that some names have in some frames.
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

# Which names are of the form `..1`.
is_dots_element <- function(names) {
  dotted <- startsWith(names, "..")
  if (any(dotted)) grepl("^[.][.][0-9]+$", names) else dotted
}

# The environment in which to evaluate a model's variables.
terms_scope <- function(terms) {
  env <- attr(terms, ".Environment")
  # butcher leaves the base environment, from which not even `poly()` is found.
  is_emptied <- !is.environment(env) || identical(env, baseenv()) || identical(env, emptyenv())
  if (is_emptied) globalenv() else env
}

# The fields that an expression reads from a variable, with `NA` for a use of the whole.
fields_read <- function(expr, name) {
  if (is.name(expr)) {
    return(if (identical(as.character(expr), name)) NA_character_)
  }
  is_field <- call_name(expr) == "$" || (call_name(expr) == "[[" && is.character(expr[[3L]]))
  if (is_field && identical(expr[[2L]], as.name(name))) {
    return(as.character(expr[[3L]]))
  }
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
  if (!is_users) {
    return(f)
  }
  definition <- call("function", formals(f), body(f))
  names <- setdiff(free_names(definition, functions = TRUE), c(seen, paste0(seen, "(")))
  if ("..." %in% names) {
    return(f)
  }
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
  if (length(frames) == 0L) {
    return(list(env = top, needs_frame = FALSE))
  }
  scope <- new.env(parent = top)
  outside <- function(expr) {
    names <- free_names(expr, functions = TRUE)
    names[is.na(match_text(names, names(data)))]
  }
  exprs <- variable_exprs(terms)
  is_column <- names(attr(terms, "dataClasses"))[seq_along(exprs)] %in% names(data)
  variables <- as.call(c(list, exprs[are_computed(exprs) | !is_column]))
  of_formula <- used_values(variables, outside(variables), frames, scope)
  picks <- as.call(c(list, arguments[intersect(c("weights", "subset"), names(arguments))]))
  of_rows <- used_values(picks, c(outside(picks), free_names(arguments$na.action)), frames, scope)
  # A table of which the formula takes a part has other columns too.
  is_table <- lengths(lapply(of_formula, dim)) > 0L &
    !names(of_formula) %in% names(attr(terms, "dataClasses"))
  is_index <- vapply(of_rows, function(x) is.function(x) || is.logical(x) || is.numeric(x), NA) &
    lengths(lapply(of_rows, dim)) == 0L
  list2env(c(of_formula[!is_table], of_rows[is_index]), scope)

  sources <- local_values(free_names(arguments[["data"]]), frames)
  has_data <- length(sources) > 0L &&
    identical(sources, local_values(names(sources), local_frames(env)))
  columns <- if (has_data && is.name(arguments[["data"]])) used_columns(data, terms, arguments)
  has_data <- has_data || length(local_values(unlist(lapply(aliases, free_names)), frames)) > 0L
  is_enough <- !is.null(columns) && all(is_index) &&
    all(intersect(free_names(picks), names(data)) %in% names(columns)) &&
    !any(c("get", "eval") %in% all.names(variables))
  if (is_enough) scope[[names(sources)]] <- columns
  needs_frame <- (has_data && !is_enough) || (any(is_table) && (has_data || is.null(data)))
  list(env = if (length(scope) > 0L) scope else top, needs_frame = needs_frame)
}

# The columns that a formula and its weights use, as a data frame. One that the formula takes away
# is still named by it, and is left blank.
used_columns <- function(data, terms, arguments) {
  if (!is.list(data)) {
    return(NULL)
  }
  variables <- variable_exprs(terms)
  is_used <- !seq_along(variables) %in% unused_positions(terms)
  read <- function(exprs) match_text(all.vars(as.call(c(list, exprs))), names(data))
  ready <- if (is_model_frame(data)) match(names(attr(terms, "dataClasses")), names(data))
  weights <- if (is.language(arguments$weights)) arguments$weights
  used <- c(read(c(variables[is_used], weights)), ready)
  kept <- which(seq_along(data) %in% c(used, read(variables)))
  columns <- data[kept]
  for (j in which(!kept %in% used)) columns[[j]] <- rep.int(NA, NROW(columns[[j]]))
  # Other tables are shared, as `fitted_rows()` notices if they change.
  if (!is.null(attr(data, ".internal.selfref"))) columns <- own_copy(columns)
  row_names <- .row_names_info(data, 0L)
  structure(columns,
    row.names = row_names, class = if (!is.null(row_names)) "data.frame",
    terms = if (!is.null(ready)) `environment<-`(attr(data, "terms"), globalenv())
  )
}

# What the callers of a function called the data that it was given: `train`, after `f(train)` on
# `f <- function(d) tree(y ~ x, d)`. Only plain look-ups are followed, which hold no data and are
# safe to evaluate again.
data_aliases <- function(expr, env) {
  aliases <- list()
  frames <- if (is.language(expr) && !identical(env, globalenv())) sys.frames()
  callers <- sys.parents()
  for (number in rev(seq_along(frames))) {
    if (!identical(frames[[number]], env)) next
    is_dots <- is.name(expr) && is_dots_element(as.character(expr))
    expr <- if (is_dots) {
      as.list(substitute(list(...), env))[-1L][as.integer(substring(expr, 3L))][[1L]]
    } else {
      do.call(substitute, list(expr, env))
    }
    if (!is.language(expr) || !is_look_up(expr)) break
    aliases <- c(aliases, expr)
    env <- sys.frame(callers[number])
  }
  unique(aliases)
}

is_look_up <- function(expr) {
  if (!is.call(expr)) {
    return(is.name(expr) || (is.atomic(expr) && length(expr) == 1L))
  }
  call_name(expr) %in% c("$", "[", "[[", "::", "(", "-", "!", ":", "c", "as.matrix") &&
    all(vapply(as.list(expr)[-1L], is_look_up, NA))
}

# A call that is fit to be stored. `do.call()` puts objects in a call: the function itself, whole
# tables, and a formula that holds the frame of its maker. The formula gets the fit's own scope
# instead, so that `update()` still finds its variables.
portable_call <- function(call, name, terms) {
  if (is.function(call[[1L]])) call[[1L]] <- as.name(name)
  for (position in seq_along(call)[-1L]) {
    if (is.name(call[[position]]) || is.null(call[[position]])) next
    value <- call[[position]]
    if (inherits(value, "formula")) {
      environment(value) <- attr(terms, ".Environment")
    } else if (is.atomic(value) || is.data.frame(value)) {
      is_table <- names(call)[position] %in% c("data", "xtest") && !is.null(call[["formula"]]) &&
        !is.null(colnames(value))
      if (is_table) value <- used_columns(as_column_list(value, "data", call), terms, as.list(call))
      value <- own_copy(value)
    }
    call[[position]] <- value
  }
  call
}
