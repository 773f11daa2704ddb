# What a fit remembers of the place where it was made: the variables that it uses, and no others.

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

# A small environment in which a fit's formula and call can be evaluated again.
# Gives environment: the workspace or package itself if nothing local is used.
fit_scope <- function(formula_names, formula_env, call_names, env) {
  top <- topenv(formula_env, NULL)
  formula_frames <- local_frames(formula_env)
  frames <- c(local_frames(env), formula_frames)
  if (length(frames) == 0L) {
    return(top)
  }
  scope <- dots_scope(call_names, env, top)
  keep_variables(scope, formula_names, formula_frames, frames)
  keep_variables(scope, call_names, frames, frames)
  if (length(scope) == 0L) top else scope
}

# A new environment that holds the elements of `...` that a call refers to. `lapply(formulas, rpart,
# data = d)` makes a call that reads `data = ..1`.
dots_scope <- function(names, env, parent) {
  dots <- names[is_dots_element(names)]
  if (length(dots) == 0L) {
    return(new.env(parent = parent))
  }
  positions <- as.integer(substring(dots, 3L))
  values <- vector("list", max(positions))
  values[positions] <- lapply(lapply(dots, as.name), eval, env)
  capture <- function(...) environment()
  environment(capture) <- parent
  do.call(capture, values, quote = TRUE, envir = baseenv())
}

# Which names are of the form `..1`.
is_dots_element <- function(names) {
  dotted <- startsWith(names, "..")
  if (any(dotted)) grepl("^[.][.][0-9]+$", names) else dotted
}

# Copy local variables into a scope, along with what the local functions among them use.
keep_variables <- function(scope, names, frames, private) {
  values <- local_values(names, frames)
  values <- values[!names(values) %in% names(scope)]
  list2env(values, scope)
  for (name in names(values)[vapply(values, is.function, NA)]) {
    helper <- values[[name]]
    home <- if (!is.primitive(helper)) local_frames(environment(helper))
    if (any(vapply(home, function(frame) any(vapply(private, identical, NA, frame)), NA))) {
      # A function from a factory has variables of its own, which may share a name with others.
      is_own <- !any(vapply(private, identical, NA, home[[1L]]))
      inner <- if (is_own) new.env(parent = scope) else scope
      environment(scope[[name]]) <- inner
      uses <- free_names(call("function", formals(helper), body(helper)), functions = TRUE)
      keep_variables(inner, uses[!uses %in% paste0(name, c("", "("))], home, c(private, home[1L]))
    }
  }
}

# A call that is fit to be stored. `do.call()` puts objects in a call: the function itself, and a
# formula that holds the whole frame of its maker. The formula gets the fit's own scope instead, so
# that `update()` still finds its variables.
portable_call <- function(call, name, terms) {
  if (is.function(call[[1L]])) {
    call[[1L]] <- as.name(name)
  }
  scope <- attr(terms, ".Environment")
  for (position in seq_along(call)) {
    if (inherits(call[[position]], "formula")) environment(call[[position]]) <- scope
  }
  call
}
