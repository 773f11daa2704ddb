# The `monotone` argument of `rpart()` and `randomForest()`.

# A direction for each predictor (1, -1, or 0 for none), or `NULL` if none has one. `training` has
# `predictors`, and `terms` if there was a formula. `n_classes` is 0 for a numeric response, and
# `NA` for one of any other kind.
check_monotone <- function(monotone, training, n_classes, call) {
  if (length(monotone) == 0L) return(NULL)
  given <- names(monotone)
  is_signs <- is.numeric(monotone) && all(monotone %in% -1:1)
  if (!is_signs || is.null(given) || any(given %in% c("", NA)) || anyDuplicated(given)) {
    expected <- "a vector of 1 (rising), -1 (falling) or 0, named by distinct predictors"
    abort_argument(monotone, "monotone", expected, call)
  }
  refuse <- function(...) refuse_argument("monotone", ..., call = call)
  predictors <- training$predictors
  known <- as.character(names(predictors$columns))
  unknown <- setdiff(given, known)
  if (length(unknown) > 0L) {
    refuse("names ", enumerate(unknown), ", but the predictors are ", enumerate(known), ".")
  }
  signs <- replace(integer(length(known)), match(given, known), as.integer(monotone))
  if (all(signs == 0L)) return(NULL)
  if (!n_classes %in% c(0L, 2L)) refuse("needs a response of numbers, or of two classes.")
  unordered <- known[signs != 0L & lengths(predictors$levels) > 0L & !predictors$ordered]
  if (length(unordered) > 0L) {
    refuse("cannot order the levels of ", enumerate(unordered), ". Use an ordered factor.")
  }
  others <- terms_that_read(training$terms, known[signs != 0L])
  if (length(others) > 0L) {
    refuse("cannot hold while ", enumerate(others), " is free to change with the same variable.")
  }
  signs
}

# The other predictors and offsets that are computed from any of some plain variables.
terms_that_read <- function(terms, variables) {
  if (is.null(terms)) return(NULL)
  exprs <- variable_exprs(terms)[c(term_positions(terms), attr(terms, "offset"))]
  readers <- Filter(function(expr) is.call(expr) && any(free_names(expr) %in% variables), exprs)
  setdiff(vapply(readers, variable_label, ""), variables)
}
