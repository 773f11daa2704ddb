# The data layer on its own, called as a front end calls it.
read_training <- function(formula, data, weights, subset, ...) {
  formula_data(match.call(), parent.frame(), "keep_partial")
}

# What a fit keeps of its training data.
bare_fit <- function(training) {
  fit <- list(terms = training$terms, ironbark = training$reading)
  structure(fit, xlevels = training_xlevels(training))
}

read_new <- function(training, newdata, needed = TRUE) {
  new_predictors(bare_fit(training), newdata, needed, quote(predict()))
}

expect_refused <- function(object, kind, pattern) {
  testthat::expect_error(object, pattern, class = paste0("ironbark_error_", kind))
}

# Whole numbers in the storage of bit64's class, built byte by byte.
as_integer64_bits <- function(x) {
  bytes <- vapply(x, function(value) as.raw((value %/% 256^(0:7)) %% 256), raw(8))
  structure(readBin(as.vector(bytes), "double", length(x), endian = "little"), class = "integer64")
}

# The three front ends, each quick, with the same seed for every forest.
fitters <- list(
  rpart = function(formula, data) rpart(formula, data, xval = 0),
  tree = function(formula, data) tree(formula, data),
  forest = function(formula, data) {
    withr::with_seed(1, randomForest(formula, data, ntree = 5, mtry = 1, replace = FALSE))
  }
)

# A formula that was written in the workspace.
global_formula <- function(text) {
  stats::as.formula(text, globalenv())
}

holds_text <- function(object, text) {
  length(grepRaw(text, serialize(object, NULL), fixed = TRUE)) > 0L
}
