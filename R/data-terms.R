# The `terms` of an additive formula. `stats::terms()` takes time and memory that grow with the
# square of the columns, for the sake of interactions, which trees do not take.

# Above this many terms, `.` stays unexpanded and the `factors` matrix has no columns: the one
# would nest too deeply for R to print or save, and the other is square.
max_spelt_out_terms <- 1000L

# Read the `formula` argument.
as_model_formula <- function(formula, env, call) {
  if (!inherits(formula, "formula")) {
    formula <- tryCatch(stats::as.formula(formula, env), error = function(error) formula)
  }
  if (!inherits(formula, "formula")) {
    abort_argument(formula, "formula", "a formula such as `y ~ x`", call)
  }
  if (length(formula) != 3L) {
    abort("argument", "`formula` must have a response, as in `y ~ x`.", call = call)
  }
  if (is.null(environment(formula))) {
    environment(formula) <- env
  }
  formula
}

# Build the terms of a formula.
# Gives a `terms` object, in which the response is never a term.
formula_terms <- function(formula, columns, call) {
  env <- environment(formula)
  attributes(formula) <- NULL
  response <- formula[[2L]]
  dot <- if ("." %in% all.vars(formula[[3L]])) dot_terms(columns, response, call)
  right <- sum_terms(formula[[3L]], dot, call)

  labels <- c(variable_label(response), right$labels)
  first <- !duplicated(labels)
  variables <- c(list(response), right$variables)[first]
  labels <- labels[first]
  offsets <- which(startsWith(labels, "offset("))
  terms <- right$terms[!right$terms %in% labels[c(1L, offsets)]]

  if (length(dot$labels) > 0L && length(dot$labels) <= max_spelt_out_terms) {
    formula[[3L]] <- spell_out_dot(formula[[3L]], dot$variables)
  }
  attributes(formula) <- list(
    variables = as.call(c(quote(list), variables)),
    offset = if (length(offsets) > 0L) offsets,
    factors = term_incidence(labels, terms),
    term.labels = terms,
    order = rep.int(1L, length(terms)),
    intercept = if (isFALSE(right$intercept)) 0L else 1L,
    response = 1L,
    class = c("terms", "formula"),
    .Environment = env
  )
  formula
}

# The terms that `.` stands for.
dot_terms <- function(columns, response, call) {
  if (is.null(columns)) {
    abort("argument", "`.` in `formula` needs a data frame as `data`.", call = call)
  }
  if (anyNA(columns) || !all(nzchar(columns))) {
    unnamed <- which(is.na(columns) | !nzchar(columns))
    abort("data", "Column ", unnamed[1L], " of the data has no name.", call = call)
  }
  if (anyDuplicated(columns) > 0L) {
    abort("data", "The data has more than one column called ",
      enumerate(unique(columns[duplicated(columns)])), ".",
      call = call
    )
  }
  columns <- columns[!columns %in% all.vars(response)]
  labels <- backtick(columns)
  list(variables = lapply(columns, as.name), labels = labels, terms = labels)
}

# Split a chain of `+` and `-` into its operands, without recursion.
# Gives list of `operands` (a list of expressions) and `added` (logical), from left to right.
sum_operands <- function(expr) {
  operands <- list()
  added <- logical()
  repeat {
    operator <- call_name(expr)
    is_sum <- operator == "+" || operator == "-"
    at <- length(added) + 1L
    operands[at] <- list(if (is_sum) expr[[length(expr)]] else expr)
    added[at] <- operator != "-"
    if (!is_sum || length(expr) == 2L) {
      return(list(operands = operands[at:1L], added = added[at:1L]))
    }
    expr <- expr[[2L]]
  }
}

# The terms of a sum.
# Gives list of the `variables` mentioned, their `labels`, the labels that remain as `terms`, and
#   `intercept` (a flag, or `NULL` if it is not mentioned).
sum_terms <- function(expr, dot, call) {
  if (identical(expr, quote(.))) {
    return(dot)
  }
  chain <- sum_operands(expr)
  parts <- lapply(chain$operands, operand_terms, dot, call)
  field <- function(name) lapply(parts, `[[`, name)
  terms <- field("terms")
  intercepts <- field("intercept")
  intercept <- unlist(intercepts) == chain$added[lengths(intercepts) > 0L]
  list(
    variables = unlist(field("variables"), recursive = FALSE),
    labels = unlist(field("labels")),
    terms = remaining_terms(as.character(unlist(terms)), rep.int(chain$added, lengths(terms))),
    intercept = if (length(intercept) > 0L) intercept[length(intercept)]
  )
}

operand_terms <- function(expr, dot, call) {
  operator <- call_name(expr)
  if (operator %in% c("*", ":", "/", "^", "%in%")) {
    abort("argument", "`formula` has the interaction `", variable_label(expr), "`. ",
      "Trees find interactions themselves: join predictors with `+`, and put arithmetic in `I()`.",
      call = call
    )
  }
  if (operator == "(") {
    sum_terms(expr[[2L]], dot, call)
  } else if (operator == "+" || operator == "-" || identical(expr, quote(.))) {
    sum_terms(expr, dot, call)
  } else if (is.language(expr)) {
    label <- variable_label(expr)
    list(variables = list(expr), labels = label, terms = label)
  } else if (is_number(expr, 0, 1)) {
    list(intercept = expr == 1)
  } else if (!is.null(expr)) {
    abort("argument", "`formula` has the term ", describe_value(expr), ", which is no variable.",
      call = call
    )
  }
}

# The terms that are added and not taken away afterwards.
remaining_terms <- function(terms, added) {
  if (!all(added)) {
    removals <- rev(which(!added))
    last_removal <- removals[match(terms, terms[removals])]
    terms <- terms[is.na(last_removal) | seq_along(terms) > last_removal]
  }
  terms[!duplicated(terms)]
}

# Replace `.` by the sum of its variables, bracketed beside a minus as R does.
spell_out_dot <- function(expr, variables) {
  total <- variables[[1L]]
  for (variable in variables[-1L]) {
    total <- call("+", total, variable)
  }
  if (is.name(expr)) {
    return(total)
  }
  chain <- sum_operands(expr)
  operators <- pmax(which(vapply(chain$operands, identical, NA, quote(.))), 2L)
  if (length(variables) > 1L && !all(chain$added[operators], na.rm = TRUE)) {
    total <- call("(", total)
  }
  do.call(substitute, list(expr, list(. = total)))
}

# The `factors` attribute of terms: which variable each term is.
# Gives integer matrix, or an empty vector if there are no terms.
term_incidence <- function(labels, terms) {
  if (length(terms) == 0L) {
    return(integer())
  }
  if (length(terms) > max_spelt_out_terms) {
    terms <- character()
  }
  incidence <- matrix(0L, length(labels), length(terms), dimnames = list(labels, terms))
  incidence[match(terms, labels) + length(labels) * (seq_along(terms) - 1L)] <- 1L
  incidence
}

term_positions <- function(terms) {
  match(attr(terms, "term.labels"), dimnames(attr(terms, "factors"))[[1L]])
}

variable_exprs <- function(terms, which = "variables") {
  as.vector(attr(terms, which), "list")[-1L]
}

# Which expressions are more than a name.
are_computed <- function(exprs) {
  computed <- rep.int(FALSE, length(exprs))
  for (j in seq_along(exprs)) {
    computed[j] <- !is.name(exprs[[j]])
  }
  computed
}

call_name <- function(expr) {
  if (is.call(expr) && is.name(expr[[1L]])) as.character(expr[[1L]]) else ""
}

# A variable as R code.
variable_label <- function(expr) {
  if (is.name(expr)) {
    return(backtick(as.character(expr)))
  }
  paste(deparse(expr, width.cutoff = 500L, backtick = TRUE), collapse = " ")
}

backtick <- function(names) {
  odd <- make.names(names) != names
  if (any(odd)) {
    names[odd] <- encodeString(names[odd], quote = "`")
  }
  names
}
