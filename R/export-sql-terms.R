# Numbers, levels and the terms of a formula, in SQL that gives exactly what R gives.

# Numbers as floating-point literals that read back exactly. DBI's own literals keep only 15 digits.
sql_number <- function(x) {
  text <- sub("^(-?[0-9]+)$", "\\1.0", sprintf("%.17g", x))
  text[is.infinite(x)] <- sub("Inf", "9e999", text[is.infinite(x)])
  replace(text, is.na(x), "NULL")
}

# Text as literals.
sql_text <- function(x, con) {
  as.character(DBI::dbQuoteString(con, enc2utf8(x)))
}

abort_sql_term <- function(term, call) {
  abort(
    "fit", "`", shorten(deparse1(term), 120), "` cannot be written in SQL with the same result ",
    "as in R. Compute it as a column of its own, and fit on that column.",
    call = call
  )
}

# Write into a term the numbers that the formula took from outside the data.
with_constants <- function(term, terms) {
  if (is.name(term)) term else do.call(substitute, list(term, as.list(attr(terms, "constants"))))
}

# Whether an expression calls one of some functions, with one argument.
is_call_to <- function(x, functions) {
  is.call(x) && length(x) == 2 && call_name(x) %in% functions
}

# Translate arithmetic on columns. Division is left out: where R gives `Inf`, databases give `NULL`
# or an error.
sql_arithmetic <- function(x, term, con, call) {
  if (is.name(x)) {
    return(as.character(DBI::dbQuoteIdentifier(con, as.character(x))))
  }
  if (is.numeric(x) && length(x) == 1) {
    return(sql_number(as.numeric(x)))
  }
  shape <- if (is.call(x)) paste(call_name(x), length(x) - 1) else ""
  template <- switch(shape,
    "I 1" = , "( 1" = , "+ 1" = , "offset 1" = "%s",
    "- 1" = "(- %s)",
    "abs 1" = "ABS(%s)",
    "+ 2" = "(%s + %s)",
    "- 2" = "(%s - %s)",
    "* 2" = "(%s * %s)",
    abort_sql_term(term, call)
  )
  do.call(sprintf, c(template, lapply(unname(as.list(x)[-1]), sql_arithmetic, term, con, call)))
}

# Conditions that a factor's value is in each of some sets of levels.
sql_level_tests <- function(predictor, sets, con, call) {
  term <- source <- predictor$expression[[1]]
  levels <- predictor$levels[[1]]
  literals <- sql_text(levels, con)
  while (is_call_to(source, c("factor", "as.factor", "ordered", "as.ordered", "addNA"))) {
    source <- source[[2]]
  }
  if (!is.name(source)) {
    abort_sql_term(term, call)
  }
  if (is.call(term)) {
    # The levels are R's text for the column's values, which tells their type.
    known <- levels[!is.na(levels)]
    if (all(grepl("^(0|-?[1-9][0-9]{0,14})$", known))) {
      literals <- levels
    } else if (all(grepl("^(TRUE|FALSE|NaN|-?Inf|-?[0-9][-+0-9.e: ]*)$", known))) {
      abort_sql_term(term, call)
    }
  }
  column <- sql_arithmetic(source, term, con, call)
  vapply(sets, function(codes) {
    is_na <- is.na(levels[codes])
    tests <- c(
      if (!all(is_na)) paste0(column, " IN (", toString(literals[codes[!is_na]]), ")"),
      if (any(is_na)) paste(column, "IS NULL")
    )
    if (length(tests) == 0) "1 = 0" else paste(tests, collapse = " OR ")
  }, "")
}

# Conditions that a number is `below` each of some cuts, and `above` or on it.
sql_cut_tests <- function(predictor, cut, con, call) {
  term <- source <- predictor$expression[[1]]
  least <- c(log = 0, log2 = 0, log10 = 0, log1p = -1, sqrt = 0, exp = -Inf)
  domain <- -Inf
  # Databases differ in these functions' names, rounding and errors, so the cuts move instead.
  if (is_call_to(term, names(least))) {
    name <- call_name(term)
    domain <- least[[name]]
    cut <- invert_cuts(get(name, baseenv()), cut, domain)
    source <- term[[2]]
  }
  if (is.call(term) && !predictor$kind %in% c("number", "logical")) {
    abort_sql_term(term, call)
  }
  value <- sql_as_number(sql_arithmetic(source, term, con, call), predictor$kind, con)
  # Most databases have no literal for infinity.
  top <- cut == Inf
  literal <- sql_number(pmin(cut, .Machine$double.xmax))
  below <- paste(value, ifelse(top, "<=", "<"), literal)
  if (domain > -Inf) {
    below <- paste(below, "AND", value, ">=", domain)
  }
  list(below = below, above = paste(value, ifelse(top, ">", ">="), literal))
}

# A column as the number that R holds for it.
sql_as_number <- function(column, kind, con) {
  template <- if (inherits(con, "SQLiteConnection")) {
    days <- "(JULIANDAY(%1$s) - 2440587.5)"
    from_text <- switch(kind, date = days, time = paste0("ROUND(", days, " * 86400, 3)"))
    if (!is.null(from_text)) paste("CASE TYPEOF(%1$s) WHEN 'text' THEN", from_text, "ELSE %1$s END")
  } else {
    switch(kind,
      logical = "CAST(%s AS INTEGER)",
      date = "EXTRACT(EPOCH FROM %s) / 86400",
      time = "EXTRACT(EPOCH FROM %s)"
    )
  }
  if (is.null(template)) column else sprintf(template, column)
}

# For each cut, the least double at which an increasing function reaches it.
invert_cuts <- function(f, cut, least) {
  powers <- c(2^(-1074:1023), .Machine$double.xmax, Inf)
  grid <- c(-rev(powers), 0, powers)
  grid <- grid[grid >= least]
  step <- findInterval(cut, f(grid), left.open = TRUE)
  low <- grid[pmax(step, 1)]
  high <- grid[step + 1]
  repeat {
    middle <- low + (high - low) / 2
    open <- which(middle > low & middle < high)
    if (length(open) == 0) {
      return(high)
    }
    reached <- f(middle[open]) >= cut[open]
    high[open[reached]] <- middle[open[reached]]
    low[open[!reached]] <- middle[open[!reached]]
  }
}
