# Fits of every kind, ways to damage them, and everything that reads them.

# Each element and attribute of an object, at any depth, as an expression in `fit`.
part_paths <- function(x, path = quote(fit)) {
  if (is.function(x) || is.environment(x)) {
    return(list())
  }
  keys <- if (is.list(x)) as.list(if (is.null(names(x))) seq_len(min(length(x), 1L)) else names(x))
  # Without its class a fit would not reach the package at all.
  attributes <- setdiff(names(attributes(x)), c("dim", "srcref", if (is.name(path)) "class"))
  paths <- c(
    lapply(keys, function(key) call("[[", path, key)),
    lapply(attributes, function(name) call("attr", path, name))
  )
  parts <- c(lapply(keys, function(key) .subset2(x, key)), attributes(x)[attributes])
  c(paths, unlist(unname(Map(part_paths, parts, paths))))
}

with_entry <- function(value) {
  function(x) replace(x, sample.int(length(x), 1L), value)
}

take_rows <- function(x, rows) {
  if (is.null(dim(x))) x[rows] else x[rows, , drop = FALSE]
}

damages <- list(
  removed = function(x) NULL,
  text = function(x) "a",
  listed = function(x) list(x),
  bare = function(x) as.vector(unclass(x)),
  emptied = function(x) take_rows(x, 0L),
  shortened = function(x) take_rows(x, -1L),
  doubled = function(x) take_rows(x, rep(seq_len(NROW(x)), 2L)),
  shuffled = function(x) take_rows(x, sample.int(NROW(x))),
  narrowed = function(x) x[, -1L, drop = FALSE],
  missing = with_entry(NA),
  zero = with_entry(0L),
  negative = with_entry(-3L),
  fraction = with_entry(1.5),
  huge = with_entry(.Machine$integer.max),
  infinite = with_entry(Inf),
  word = with_entry("a")
)

# The fit with one part damaged, or as it was if R does not allow that damage.
damaged <- function(fit, path, damage) {
  edit <- function(fit) {
    eval(call("<-", path, call("damage", path)))
    fit
  }
  tryCatch(suppressWarnings(edit(fit)), error = function(error) fit)
}

damage_data <- function() {
  d <- forest_data(n = 60, missing = 0.05)
  cbind(d$x, number = d$number, class = d$class)
}

# A regression and a classification by each function.
damage_fits <- function(d) {
  withr::local_seed(1)
  list(
    rpart = rpart(number ~ . - class, d, na.action = stats::na.exclude, minsplit = 8, x = TRUE),
    rpart = rpart(class ~ . - number, d, minsplit = 8, model = TRUE, y = TRUE),
    tree = tree(number ~ . - class, d, model = TRUE),
    tree = tree(class ~ . - number, d, model = TRUE),
    randomForest = randomForest(d[1:5], d$number, ntree = 3, localImp = TRUE, keep.inbag = TRUE),
    randomForest = randomForest(class ~ . - number, d,
      ntree = 3, importance = TRUE, proximity = TRUE, xtest = d[1:9, ], ytest = d$class[1:9],
      keep.forest = TRUE
    )
  )
}

# Calls that read a `fit` and its data `d`.
any_tree_uses <- alist(
  predict(fit), predict(fit, d), residuals(fit), model.frame(fit), tree_rules(fit),
  tree_sql(fit, DBI::ANSI())
)
fit_uses <- list(
  rpart = c(any_tree_uses, alist(
    predict(fit, d, type = "class"), predict(fit, d, type = "matrix"), predict(fit, type = "node"),
    prune(fit, cp = 0.1), prune(fit, leaves = 2), prune_cv(fit), snip.rpart(fit, 2),
    xpred.rpart(fit, 2, return.all = TRUE)
  )),
  tree = c(any_tree_uses, alist(
    predict(fit, d, type = "class"), predict(fit, d, type = "tree"), predict(fit, d, split = TRUE),
    prune.tree(fit, best = 2), prune.tree(fit, newdata = d), prune.misclass(fit), snip.tree(fit, 2),
    cv.tree(fit, K = 2), misclass.tree(fit), deviance(fit), print(summary(fit)), print(fit),
    labels(fit)
  )),
  randomForest = alist(
    predict(fit), predict(fit, d), predict(fit, d, type = "prob"),
    predict(fit, d, type = "quantile"),
    predict(fit, head(d), predict.all = TRUE, nodes = TRUE, proximity = TRUE),
    getTree(fit, labelVar = TRUE), treesize(fit), varUsed(fit), importance(fit), combine(fit, fit),
    grow(fit, 1), partialPlot(fit, d, names(d)[2], n.pt = 2, plot = FALSE), print(fit)
  )
)

# What is wrong with how some code ends: `NULL` for a value or for an error that blames the input.
misbehaviour <- function(code, is_damaged) {
  withr::local_output_sink(nullfile())
  error <- tryCatch(is.null(suppressWarnings(code)), error = identity)
  is_clear <- inherits(error, "ironbark_error") && !inherits(error, "ironbark_error_internal") &&
    (is_damaged || !grepl("damaged", conditionMessage(error)))
  if (inherits(error, "error") && !is_clear) conditionMessage(error)
}
