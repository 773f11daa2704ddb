# A fit has the original's components, and one more, `ironbark`: the record of what the original's
# shape has no place for. Raise `record_version` whenever the record changes, and teach
# R/fit-migrate.R to bring the old one up to date.

record_version <- 1L

# * `predictors` (see `lay_out_predictors()`), `response` (see `describe_column()`), `inputs` and
#   `batch_bound` (see `describe_transformations()`): how to read new data.
# * `source`: how `fitted_rows()` finds the training data again. Their `fingerprint`; the
#   `na_action`; the `aliases` of the call's `data`; the arguments `implied` by a data frame in
#   place of the formula; and the `call` that grew the fit, once another has replaced it.
# * `rows`: all that has an element per row. The `weights` and `subset` that were given, the
#   `offset` of a regression, the `spells` of a survival tree, and the rows `observed` by
#   `predict(type = "tree")`. Of the predictions for new data, only survival curves need it.
# * `settings`: what it takes to grow the tree again. `limits` and `split` for `tree()`; `cost` for
#   `rpart()`, and `is_size_chosen` once that has been pruned.
# * `splits`: those of a `tree()` at full precision. See `exact_splits()`.
new_record <- function(training, settings = list(), splits = NULL, offset = NULL,
                       fingerprint = training_fingerprint(training)) {
  reading <- training$reading
  list(
    version = record_version, predictors = reading$predictors, response = reading$response,
    inputs = reading$inputs, batch_bound = reading$batch_bound,
    source = c(training$source, list(fingerprint = fingerprint)),
    rows = c(training$rows, list(offset = offset)), settings = settings, splits = splits
  )
}

training_fingerprint <- function(training) {
  engine_fingerprint(fingerprinted_columns(training), call = NULL)
}

# Each predictor, and then the response, the weights and the offset.
fingerprinted_columns <- function(training) {
  response <- training[["response"]]
  # A forest keeps whole numbers and logical values as doubles, and finds its rows from those.
  if (!is.double(response) && !is.factor(response) && !is.character(response)) {
    response <- as.double(unclass(response))
  }
  c(training$predictors$columns, list(response, training$weights, training$offset))
}

has_current_record <- function(fit) {
  record <- if (is.list(fit)) .subset2(fit, "ironbark")
  is.list(record) && identical(record[["version"]], record_version)
}

check_record <- function(fit, call) {
  record <- fit[["ironbark"]]
  is_sound <- is.list(record[["source"]]) && is.list(record[["settings"]]) &&
    (is.list(record[["rows"]]) || is.null(record[["rows"]]))
  require_part(is_sound, "ironbark", call)
  check_reading(
    bare_terms(fit), record[["predictors"]], record[["response"]], attr(fit, "xlevels"), call = call
  )
}

# A fit's terms without their environment, whose data a kept answer must not keep alive.
bare_terms <- function(fit) {
  terms <- .subset2(fit, "terms")
  if (is.call(terms)) environment(terms) <- NULL
  terms
}

check_reading <- with_last_answer(function(terms, layout, response, xlevels, call) {
  classes <- attr(terms, "dataClasses")
  n_variables <- length(attr(terms, "variables")) - 1L
  is_sound <- is.call(attr(terms, "predvars")) && is.call(attr(terms, "variables")) &&
    length(attr(terms, "predvars")) == n_variables + 1L && is.character(classes) &&
    length(names(classes)) >= max(n_variables, 1L) &&
    (is.null(attr(terms, "offset")) || are_positions(attr(terms, "offset"), n_variables))
  require_part(is_sound, "terms", call)
  is_sound <- is.list(layout) && is_layout(layout, n_variables) && is.character(response) &&
    any(response[1L] == names(column_kinds))
  require_part(is_sound, "ironbark", call)
  if (!is.list(xlevels)) xlevels <- list()
  for (labels in xlevels[layout$name[has_levels(layout$kind)]]) {
    if (!is.character(labels)) abort_damaged("xlevels", call)
  }
})

is_layout <- function(layout, n_variables) {
  length(layout) == 7L && all(lengths(layout) == length(layout$name)) &&
    is.character(layout$name) && is.character(layout$header) && is.character(layout$unit) &&
    is.character(layout$kind) && !anyNA(match(layout$kind, names(column_kinds))) &&
    are_positions(layout$variable, n_variables) && is.integer(layout$column) &&
    are_positions(layout$column + 1, length(layout$name) + 1L) &&
    is.logical(layout$missing_level) && !anyNA(layout$missing_level)
}
