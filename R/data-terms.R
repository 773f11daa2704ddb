# The `terms` of an additive formula. `stats::terms()` takes time and memory that grow with the
# square of the columns, for the sake of interactions, which trees do not need.

# Above this many terms, `.` stays unexpanded and the `factors` matrix has no columns: the one
# would nest too deeply for R to print or save, and the other is square.
max_spelt_out_terms <- 1000L

as_formula <- function(x, env, call) {
  if (inherits(x, "formula")) return(x)
  if (is_model_frame(x)) return(attr(x, "terms"))
  formula <- tryCatch(stats::as.formula(x, env), error = function(error) NULL)
  if (!inherits(formula, "formula")) abort_argument(x, "formula", "a formula such as `y ~ x`", call)
  formula
}

as_model_formula <- function(formula, env, call) {
  formula <- as_formula(formula, env, call)
  if (length(formula) != 3L) {
    refuse_argument("formula", "must have a response, as in `y ~ x`.", call = call)
  }
  if (is.null(environment(formula))) {
    environment(formula) <- env
  }
  formula
}

# A `terms` object, in which the response is never a term.
# `crosses`: whether an interaction stands for its variables, as in a forest, or is refused.
formula_terms <- function(formula, data, call, crosses = FALSE) {
  env <- environment(formula)
  attributes(formula) <- NULL
  response <- formula[[2L]]
  dot <- if (any(all.vars(formula[[3L]]) == ".")) dot_terms(data, response, env, call)
  right <- sum_terms(formula[[3L]], dot, call)
  labels <- c(variable_label(response), right$labels)
  variables <- c(list(response), right$variables)
  terms <- right$terms
  offsets <- NULL
  # The dot alone has no repeats, offsets or interactions.
  if (!identical(right, dot) || length(dot$labels) == 0L) {
    is_first <- !duplicated(labels)
    variables <- variables[is_first]
    labels <- labels[is_first]
    offsets <- which(startsWith(labels, "offset("))
    terms <- without_interactions(terms, labels, crosses, call)
    terms <- terms[!terms %in% labels[c(1L, offsets)]]
  }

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

dot_terms <- function(data, response, env, call) {
  columns <- if (is.list(data)) names(data)
  if (is.null(columns)) {
    refuse_argument("formula", "has a `.`, which needs a data frame as `data`.", call = call)
  }
  if (anyNA(columns) || !all(nzchar(columns))) {
    unnamed <- which(is.na(columns) | !nzchar(columns))
    abort("data", "Column ", unnamed[1L], " of the data has no name.", call = call)
  }
  if (anyDuplicated.default(columns) > 0L) {
    repeated <- unique(columns[duplicated(columns)])
    abort("data", "The data has more than one column called ", enumerate(repeated), ".",
      column = repeated, call = call
    )
  }
  # A model frame holds `log(y)` ready made.
  names <- c(all.vars(response), if (is.call(response)) variable_label(response))
  taken <- match_text(names, columns)
  if (!is.name(response) || is.na(taken)) {
    taken <- c(taken[!is.na(taken)], response_copies(response, data, env))
  }
  columns <- enc2native(if (length(taken) > 0L) columns[-taken] else columns)
  labels <- backtick(columns)
  list(variables = lapply(columns, as.name), labels = labels, terms = labels)
}

# The positions of the columns that a response reads by other means than their names, as `d[, 3]`
# and `get(target)` do. They are known by their values.
response_copies <- function(expr, data, env) {
  names <- free_names(expr)
  operator <- call_name(expr)
  if (all(names %in% names(data)) && !(length(names) == 0L && operator %in% c("get", "eval"))) {
    return(NULL)
  }
  value <- try_value(expr, data, env)
  parts <- if (is.data.frame(value)) value else if (is.matrix(value)) matrix_columns(value)
  parts <- Filter(is.atomic, if (length(parts) < length(data)) as.list(parts %||% list(value)))
  is_copy <- function(column) {
    is.atomic(column) && any(vapply(parts, has_same_values, NA, column))
  }
  inner <- if (is.call(expr) && !operator %in% c("[", "[[", "$")) as.list(expr)[-1L]
  c(which(vapply(data, is_copy, NA)), unlist(lapply(inner, response_copies, data, env)))
}

has_same_values <- function(x, y) {
  agree <- function(x, y) all(is.na(x) == is.na(y)) && all(x == y, na.rm = TRUE)
  length(x) == length(y) && agree(as.vector(x[1L]), as.vector(y[1L])) &&
    agree(as.vector(x), as.vector(y))
}

# The `operands` of a chain of `+` and `-`, and whether each is `added`. It needs no recursion.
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

# The `variables` that a sum mentions, their `labels`, the labels that remain as `terms`, and the
# `intercept` (a flag, or `NULL` if it is not mentioned).
sum_terms <- function(expr, dot, call) {
  if (identical(expr, quote(.))) return(dot)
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
    crossed_terms(expr, dot, call)
  } else if (operator == "(") {
    sum_terms(expr[[2L]], dot, call)
  } else if (operator == "+" || operator == "-" || identical(expr, quote(.))) {
    sum_terms(expr, dot, call)
  } else if (is.language(expr)) {
    label <- variable_label(expr)
    list(variables = list(expr), labels = label, terms = label)
  } else if (is_number(expr, 0, 1)) {
    list(intercept = expr == 1)
  } else if (!is.null(expr)) {
    refuse_argument("formula", "has the term ", describe_value(expr), ", which is no variable.",
      call = call
    )
  }
}

# The terms of a product or power, by R's own algebra. A term of several variables has their labels
# on a line each.
crossed_terms <- function(expr, dot, call) {
  if (length(dot$labels) > 0L) expr <- spell_out_dot(expr, dot$variables)
  terms <- tryCatch(stats::terms.formula(call("~", expr)), error = function(error) {
    refuse_argument("formula", "can't be read: ", conditionMessage(error), call = call)
  })
  variables <- variable_exprs(terms)
  labels <- vapply(variables, variable_label, "")
  incidence <- attr(terms, "factors")
  members <- lapply(seq_along(attr(terms, "order")), function(j) labels[incidence[, j] > 0L])
  # `b:a` is `a:b`, so a term's variables are sorted.
  sorted <- vapply(members, function(x) paste(sort(x, method = "radix"), collapse = "\n"), "")
  list(variables = variables, labels = labels, terms = sorted)
}

without_interactions <- function(terms, labels, crosses, call) {
  is_crossed <- !terms %in% labels
  if (!any(is_crossed)) return(terms)
  members <- lapply(strsplit(terms[is_crossed], "\n", fixed = TRUE), intersect, x = labels)
  if (!crosses) {
    refuse_argument("formula", "has the interaction `", paste(members[[1L]], collapse = ":"),
      "`. Trees find interactions themselves: join predictors with `+`, and put arithmetic in ",
      "`I()`.",
      call = call
    )
  }
  unique(c(terms[!is_crossed], unlist(members[order(lengths(members))])))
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
  if (is.name(expr)) return(total)
  chain <- sum_operands(expr)
  operators <- pmax(which(vapply(chain$operands, identical, NA, quote(.))), 2L)
  if (length(variables) > 1L && !all(chain$added[operators], na.rm = TRUE)) {
    total <- call("(", total)
  }
  do.call(substitute, list(expr, list(. = total)))
}

term_incidence <- function(labels, terms) {
  if (length(terms) == 0L) return(integer())
  if (length(terms) > max_spelt_out_terms) terms <- character()
  incidence <- rep.int(0L, length(labels) * length(terms))
  incidence[match(terms, labels) + length(labels) * (seq_along(terms) - 1L)] <- 1L
  dim(incidence) <- c(length(labels), length(terms))
  dimnames(incidence) <- list(labels, terms)
  incidence
}

term_positions <- function(terms) {
  match(attr(terms, "term.labels"), dimnames(attr(terms, "factors"))[[1L]])
}

variable_exprs <- function(terms, which = "variables") {
  as.vector(attr(terms, which), "list")[-1L]
}

# The positions of the variables that the formula takes away, as `key` in `y ~ . - key`.
unused_positions <- function(terms) {
  n_variables <- length(attr(terms, "variables")) - 1L
  offsets <- attr(terms, "offset")
  if (n_variables == 1L + length(offsets) + length(attr(terms, "term.labels"))) return(integer())
  seq_len(n_variables)[-c(1L, offsets, term_positions(terms))]
}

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

variable_label <- function(expr) {
  if (is.name(expr)) return(backtick(as.character(expr)))
  paste(deparse(expr, width.cutoff = 500L, backtick = TRUE), collapse = " ")
}

backtick <- function(names) {
  if (!all(validEnc(names))) names <- readable_text(names)
  odd <- make.names(names) != names
  if (any(odd)) {
    names[odd] <- encodeString(names[odd], quote = "`")
  }
  names
}
