# What the `terms` of a fit say about its predictors. R's own attributes are enough for ordinary
# data. Four more appear where they are needed:
# * `time_units`: per variable, see `time_unit()`.
# * `matrix_columns`: per variable, the column names of a matrix that has its own.
# * `constants`: the values that the formula took from outside the data, such as `k` in `I(x / k)`.
# * `inputs`: an empty copy of each column that a transformation reads, unless it is a number.

# Record in terms how to compute and read the same variables from new data.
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

# Record in terms what the transformations read. Whatever has a value for each row must come from
# new data. The rest are constants, among which a function is listed as `NULL`, since it stays in
# the environment.
describe_inputs <- function(terms, exprs, data, n_rows) {
  names <- unique(unlist(lapply(exprs, free_names)))
  is_column <- names %in% if (is.list(data)) names(data)
  env <- if (is.environment(data)) data else environment(terms)
  outside <- mget(names[!is_column], env, ifnotfound = list(NULL), inherits = TRUE)
  outside[vapply(outside, is.function, NA)] <- list(NULL)
  is_constant <- vapply(outside, NROW, 0) != n_rows | n_rows == 1L
  attr(terms, "constants") <- if (any(is_constant)) outside[is_constant]

  inputs <- c(if (is.list(data)) data[names[is_column]], decode_columns(outside[!is_constant]))
  inputs <- Filter(function(x) is.atomic(x) && !is.numeric(x), inputs)
  attr(terms, "inputs") <- if (length(inputs) > 0L) lapply(inputs, `[`, 0L)
  terms
}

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

# The environment in which to evaluate a model's variables.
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

# Where each predictor comes from.
# Gives list with an element per predictor in each of `name` (all distinct), `variable` (its
#   position in the model frame) and `column` (its column in a matrix, else 0).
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

# What each column of a matrix variable adds to its name.
# Gives list of character vectors, with `NULL` for a variable that is no matrix.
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

# Make names differ from each other and from the mark of a leaf.
distinct_names <- function(names, yields) {
  if (anyDuplicated.default(c(leaf_label, names)) > 0L) {
    priority <- order(yields)
    names[priority] <- make.unique(c(leaf_label, names[priority]))[-1L]
  }
  names
}

predictor_names <- function(fit, call) {
  predictor_layout(fit_terms(fit, call))$name
}
