# What the `terms` of a fit say about its predictors. R's own attributes are enough for ordinary
# data. Four more appear where they are needed:
# * `time_units`: per variable, see `time_unit()`.
# * `matrix_columns`: per variable, the column names of a matrix that has its own.
# * `constants`: the values that the formula took from outside the data, such as `k` in `I(x / k)`.
# * `inputs`: an empty copy of each column that a transformation reads, unless it is a number.

#' Record in terms how to compute and read the same variables from new data
#'
#' @param terms A `terms` object with `dataClasses`.
#' @param variables Named list: the values, the response first and any weights last.
#' @param special Integer vector: the positions of those that are not bare numbers.
#' @param data List, environment or `NULL`.
#' @return A `terms` object.
#' @noRd
describe_variables <- function(terms, variables, special, data) {
  predvars <- attr(terms, "variables")
  exprs <- variable_exprs(terms)
  calls <- which(are_computed(exprs))
  if (length(calls) > 0L) {
    exprs[calls] <- Map(stats::makepredictcall, variables[calls], exprs[calls])
    predvars <- as.call(c(quote(list), exprs))
    terms <- describe_inputs(terms, exprs[calls], data, NROW(variables[[1L]]))
  }
  attr(terms, "predvars") <- predvars

  for (j in special[special > 1L & special <= length(exprs)]) {
    values <- variables[[j]]
    unit <- time_unit(values)
    if (!is.na(unit)) {
      attr(terms, "time_units")[as.character(j)] <- unit
    }
    if (is.matrix(values) && is.atomic(values)) {
      numbers <- as.character(seq_len(ncol(values)))
      own <- if (is.null(colnames(values))) numbers else colnames(values)
      if (!is.numeric(values) || !identical(own, numbers)) {
        attr(terms, "matrix_columns")[as.character(j)] <- list(own)
      }
    }
  }
  terms
}

#' Record in terms what the transformations read
#'
#' Whatever has a value for each row must come from new data. The rest are constants, among which
#' a function is listed as `NULL`, since it stays in the environment.
#'
#' @inheritParams describe_variables
#' @param exprs List of calls.
#' @param n_rows Integer.
#' @return A `terms` object.
#' @noRd
describe_inputs <- function(terms, exprs, data, n_rows) {
  names <- unique(unlist(lapply(exprs, free_names)))
  is_column <- names %in% if (is.list(data)) names(data)
  env <- if (is.environment(data)) data else environment(terms)
  outside <- mget(names[!is_column], env, ifnotfound = list(NULL), inherits = TRUE)
  outside[vapply(outside, is.function, NA)] <- list(NULL)
  is_constant <- vapply(outside, NROW, 0) != n_rows | n_rows == 1L
  attr(terms, "constants") <- if (any(is_constant)) outside[is_constant]

  inputs <- c(if (is.list(data)) data[names[is_column]], decode_columns(outside[!is_constant]))
  inputs <- Filter(function(x) is.atomic(x) && !is.numeric(x) && !is.logical(x), inputs)
  attr(terms, "inputs") <- if (length(inputs) > 0L) lapply(inputs, `[`, 0L)
  terms
}

#' The terms of a fit, checked as far as prediction relies on them
#'
#' @param fit List.
#' @param call Call: the user's.
#' @return A `terms` object.
#' @noRd
fit_terms <- function(fit, call) {
  terms <- if (is.list(fit)) .subset2(fit, "terms")
  predvars <- attr(terms, "predvars")
  classes <- attr(terms, "dataClasses")
  positions <- c(term_positions(terms), attr(terms, "offset"), length(predvars) - 1L)
  is_whole <- is.call(predvars) && is.character(classes) && !anyNA(classes) &&
    length(attr(terms, "variables")) == length(predvars) && are_positions(positions, Inf) &&
    max(positions) <= min(length(predvars) - 1L, length(names(classes)))
  require_part(is_whole, "terms", call)
  terms
}

#' The environment in which to evaluate a model's variables
#'
#' @param terms A `terms` object.
#' @noRd
terms_scope <- function(terms) {
  env <- attr(terms, ".Environment")
  # butcher leaves the base environment, from which not even `poly()` is found.
  is_emptied <- identical(env, baseenv()) || identical(env, emptyenv())
  if (!is.environment(env) || is_emptied) {
    env <- globalenv()
  }
  constants <- attr(terms, "constants")
  if (is.null(constants)) env else list2env(Filter(Negate(is.null), constants), parent = env)
}

#' Where each predictor comes from
#'
#' @param terms A `terms` object from a model frame.
#' @return List with an element per predictor in each of `name` (all distinct), `variable` (its
#'   position in the model frame) and `column` (its column in a matrix, else 0).
#' @noRd
predictor_layout <- function(terms) {
  variable <- term_positions(terms)
  classes <- attr(terms, "dataClasses")[variable]
  name <- as.character(names(classes))
  column <- rep.int(0L, length(variable))
  is_matrix <- startsWith(classes, "nmatrix.")
  if (any(is_matrix) || !is.null(attr(terms, "matrix_columns"))) {
    suffixes <- matrix_suffixes(terms, variable, classes)
    is_matrix <- !vapply(suffixes, is.null, NA)
    widths <- ifelse(is_matrix, lengths(suffixes), 1L)
    suffixes[widths == 1L] <- ""
    name <- paste0(rep.int(name, widths), unlist(suffixes))
    column <- sequence(widths) * rep.int(is_matrix, widths)
    variable <- rep.int(variable, widths)
  }
  list(name = distinct_names(name, column > 0L), variable = variable, column = column)
}

#' What each column of a matrix variable adds to its name
#'
#' @inheritParams predictor_layout
#' @param variable Integer vector: positions in the model frame.
#' @param classes Character vector: their `dataClasses`.
#' @return List of character vectors, with `NULL` for a variable that is no matrix.
#' @noRd
matrix_suffixes <- function(terms, variable, classes) {
  suffixes <- vector("list", length(variable))
  numbered <- startsWith(classes, "nmatrix.")
  widths <- as.integer(substring(classes[numbered], nchar("nmatrix.") + 1L))
  suffixes[numbered] <- lapply(widths, seq_len)
  own <- attr(terms, "matrix_columns")
  at <- match(variable, as.integer(names(own)))
  suffixes[!is.na(at)] <- own[at[!is.na(at)]]
  suffixes
}

#' Make names differ from each other and from the mark of a leaf
#'
#' @param names Character vector.
#' @param yields Logical: which names give way to the others.
#' @return Character vector.
#' @noRd
distinct_names <- function(names, yields) {
  if (anyDuplicated.default(c(leaf_label, names)) > 0L) {
    priority <- order(yields)
    names[priority] <- make.unique(c(leaf_label, names[priority]))[-1L]
  }
  names
}

#' The names of a fit's predictors, in the order of the engine's columns
#'
#' @inheritParams fit_terms
#' @return Character vector.
#' @noRd
predictor_names <- function(fit, call) {
  predictor_layout(fit_terms(fit, call))$name
}
