# The terms of a formula, and tests of them, in SQL that gives exactly what R gives. The `dialect`
# also holds the fit's `inputs`.

abort_sql_term <- function(term, call) {
  abort(
    "fit", "`", shorten(deparse1(term), 120), "` cannot be written in SQL with the same result ",
    "as in R. Compute it as a column of its own, and fit on that column.",
    call = call
  )
}

# Whether an expression calls one of some functions, with one argument.
is_call_to <- function(x, functions) {
  is.call(x) && length(x) == 2 && call_name(x) %in% functions
}

# Translate arithmetic on columns. Division is left out: where R gives `Inf`, databases give `NULL`
# or an error.
sql_arithmetic <- function(x, term, dialect, call) {
  if (is.name(x)) {
    is_logical <- is.logical(dialect$inputs[[as.character(x)]])
    return(sprintf(if (is_logical) dialect$logical else dialect$number, sql_name(x, dialect)))
  }
  if ((is.numeric(x) || is.logical(x)) && length(x) == 1) {
    return(sprintf("(%s)", sql_number(x, dialect)))
  }
  # R squares by multiplying. Other powers are rounded in each library's own way.
  if (call_name(x) == "^" && identical(x[[3]], 2)) x <- call("*", x[[2]], x[[2]])
  shape <- if (is.call(x)) paste(call_name(x), length(x) - 1) else ""
  template <- switch(shape,
    "I 1" = , "( 1" = , "+ 1" = , "offset 1" = "%s",
    "- 1" = "(-%s)",
    "abs 1" = "ABS(%s)",
    "+ 2" = "(%s + %s)",
    "- 2" = "(%s - %s)",
    "* 2" = "(%s * %s)",
    abort_sql_term(term, call)
  )
  do.call(sprintf, c(template, lapply(unname(as.list(x)[-1]), sql_arithmetic, term, dialect, call)))
}

# Conditions that a factor's value is in each of some sets of levels.
sql_level_tests <- function(predictor, sets, dialect, call) {
  levels <- predictor$levels[[1]]
  read <- sql_levels(predictor$expression[[1]], levels, dialect, call)
  takes_missing <- missing_code(predictor)
  vapply(sets, function(codes) {
    named <- codes[!is.na(levels[codes])]
    tests <- c(
      if (length(named) > 0) sql_in(read$value, read$literals[named], dialect),
      if (any(takes_missing %in% codes)) read$is_missing
    )
    if (length(tests) == 0) "1 = 0" else paste(tests, collapse = " OR ")
  }, "")
}

# Gives a list: a factor's `value`, the `literals` to compare it with, and when it `is_missing`.
sql_levels <- function(term, levels, dialect, call) {
  source <- term
  makers <- c("factor", "as.factor", "ordered", "as.ordered", "addNA")
  has_fixed_levels <- FALSE
  while (call_name(source) %in% makers) {
    others <- as.list(source)[-(1:2)]
    if (length(others) > 0) {
      if (!identical(names(others), "levels")) abort_sql_term(term, call)
      has_fixed_levels <- TRUE
    }
    source <- source[[2]]
  }
  if (!is.name(source)) {
    abort_sql_term(term, call)
  }
  column <- sql_name(source, dialect)
  like <- if (is.call(term)) dialect$inputs[[as.character(source)]] else character()
  are_all <- function(pattern) all(grepl(pattern, levels[!is.na(levels)]))
  read <- function(template, literals) {
    value <- sprintf(template, column)
    # `factor(x, levels = )` makes any other value missing.
    is_missing <- if (has_fixed_levels) {
      sprintf(dialect$unless, sql_in(value, literals[!is.na(levels)], dialect))
    } else {
      paste(column, "IS NULL")
    }
    list(value = value, literals = literals, is_missing = is_missing)
  }
  if (is.character(like) || is.factor(like)) {
    # A factor that was made in R from a column of numbers is compared in that column's own type.
    is_coded <- are_all("^-?(0|[1-9][0-9]*)([.][0-9]*[1-9])?(e[-+][0-9]+)?$") ||
      are_all("^(TRUE|FALSE)$")
    read(if (is_coded) "%s" else dialect$text, sql_text(levels, dialect))
  } else if (are_all("^(TRUE|FALSE)$")) {
    read(dialect$logical, sql_number(as.logical(levels), dialect))
  } else if (is.null(like) && are_all("^-?([0-9]{1,15}|[1-9]e[+](0[0-9]|1[0-4]))$")) {
    read(dialect$number, sql_number(as.numeric(levels), dialect))
  } else {
    # R matches fractions and times by their text, which databases write in other ways.
    abort_sql_term(term, call)
  }
}

# The least argument of the increasing functions that a predictor may use.
increasing_functions <- c(log = 0, log2 = 0, log10 = 0, log1p = -1, sqrt = 0, exp = -Inf)

# Conditions that a number is `below` each of some cuts, and `above` it. Neither holds of NaN.
# `cut_goes_below` says which side has the cut itself.
sql_cut_tests <- function(predictor, cut, cut_goes_below, dialect, call) {
  term <- source <- predictor$expression[[1]]
  domain <- -Inf
  # Databases differ in these functions' names, rounding and errors, so the cuts move instead.
  if (is_call_to(term, names(increasing_functions))) {
    domain <- increasing_functions[[call_name(term)]]
    # Only missing values lie above a cut that keeps infinity below it, whatever the function.
    moves <- !cut_goes_below | cut < Inf
    reached <- if (cut_goes_below) next_double(cut[moves]) else cut
    cut[moves] <- invert_cuts(get(call_name(term), baseenv()), reached, domain)
    cut_goes_below <- !moves
    source <- term[[2]]
  }
  value <- if (predictor$kind == "number" || predictor$kind == "duration" && is.name(term)) {
    sql_arithmetic(source, term, dialect, call)
  } else if (is.name(term)) {
    sprintf(dialect[[predictor$kind]], sql_name(term, dialect))
  } else {
    abort_sql_term(term, call)
  }
  # Not every database has infinity, so "below it" is "up to the largest double".
  is_closed <- cut_goes_below | cut == Inf
  cut[cut == Inf & !cut_goes_below] <- .Machine$double.xmax
  below <- paste(value, ifelse(is_closed, "<=", "<"), sql_number(cut, dialect))
  if (domain > -Inf) {
    below <- paste(below, "AND", value, ">=", sql_number(domain, dialect))
  }
  # NaN is the greatest value whatever its sign, so it fails a test that is turned round.
  may_be_nan <- predictor$kind %in% c("number", "duration") && !predictor$complete
  above <- if (dialect$has_nan && may_be_nan) {
    paste0("-", value, ifelse(is_closed, " < ", " <= "), sql_number(-cut, dialect))
  } else {
    paste(value, ifelse(is_closed, ">", ">="), sql_number(cut, dialect))
  }
  list(below = below, above = above)
}

next_double <- function(x) {
  # A step of just over half the spacing rounds to the neighbour.
  ifelse(x == -Inf, -.Machine$double.xmax, x + pmax(abs(x) * (2^-53 + 2^-105), 2^-1074))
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
