# One view of an `rpart()` or a `tree()` fit, on which pictures, rules and SQL are built.

# Read a fit's nodes, splits and predictors.
# Gives list:
# * `nodes`, a data frame in preorder: `number`, `depth`, `is_leaf`, the positions of the `parent`,
#   the `left` and the `right` child, `size`, `value` (a class code or a number), and `fallback`,
#   the child that takes the rows which no split places (`NA` if they stay).
# * `splits`, a data frame of the splits that place rows, in the order in which they are tried:
#   `node`, `column`, then `cut` and `below_left`, or the codes `left_levels` and `right_levels`.
# * `predictors`, from `describe_predictors()`.
# * `classes` and their `shares` by node, or `NULL`; `response` and `value_name`, for labels.
# * `offsets`: a list of the expressions that are added to predictions.
# * `inputs`: an empty copy of each column that a transformation reads, unless it is a number.
# * `routing`: the arguments for `engine_route()`.
read_tree <- function(fit, call) {
  fit <- open_fit(fit, call, c("rpart", "tree"))
  tree <- if (inherits(fit, "rpart")) read_rpart_fit(fit, call) else read_tree_fit(fit)
  tree <- c(tree, read_terms(fit))
  if (tree$value_name != "Mean") tree$offsets <- NULL
  check_routing(tree$routing, tree$predictors$levels, call)
  is_class <- is.null(tree$classes) || are_positions(tree$value, length(tree$classes))
  require_part(is_class, "frame$yval", call)
  size <- fit$frame$n
  tree$nodes <- cbind(read_nodes(tree$routing, call), size = size, value = tree$value)
  tree$splits <- read_splits(tree$routing, tree$predictors)
  tree
}

# The parts of a view that come from the formula.
read_terms <- function(fit) {
  variables <- variable_exprs(fit$terms, "predvars")
  list(
    inputs = Filter(function(x) !is.null(x) && !is.vector(x, "numeric"), fit$ironbark$inputs),
    response = names(attr(fit$terms, "dataClasses"))[1],
    offsets = variables[attr(fit$terms, "offset")], predictors = describe_predictors(fit, variables)
  )
}

# The parts of `read_tree()` that are particular to `rpart()`.
read_rpart_fit <- function(fit, call) {
  classes <- attr(fit, "ylevels")
  list(
    routing = c(list(tree = rpart_tree(fit)), fit_routing(fit)),
    value = fit$frame$yval, classes = classes,
    shares = if (!is.null(classes)) class_predictions(fit, seq_len(nrow(fit$frame)), "prob", call),
    value_name = switch(fit$method,
      class = "Class", anova = "Mean", user = "Value", "Rate"
    )
  )
}

# The parts of `read_tree()` that are particular to `tree()`.
read_tree_fit <- function(fit) {
  classes <- attr(fit, "ylevels")
  list(
    routing = list(tree = tree_routing(fit), use_surrogates = FALSE, unplaced = "stay"),
    value = as.numeric(fit$frame$yval), classes = classes, shares = fit$frame$yprob,
    value_name = if (is.null(classes)) "Mean" else "Class"
  )
}

# The predictors of a fit, in the order of the engine's columns.
# Gives data frame: `name`, the `expression` that computes it, `levels`, `ordered`, and its `kind`:
#   "number", "factor", "logical", "date", "time" or "duration". Its `unit`, or a time's zone, may
#   be `NA`.
describe_predictors <- function(fit, variables) {
  layout <- fit$ironbark$predictors
  kind <- sub("ordered", "factor", sub("quantity", "number", layout$kind))
  expression <- variables[layout$variable]
  for (j in which(layout$column > 0)) {
    expression[[j]] <- bquote(.(expression[[j]])[, .(as.numeric(layout$column[j]))])
  }
  list2DF(list(
    name = layout$name, expression = expression, levels = unname(fit_levels(fit)),
    ordered = layout$kind == "ordered", kind = kind,
    unit = layout$unit, missing_level = layout$missing_level
  ))
}

# The code of the level that takes a factor's missing values, if it has one.
missing_code <- function(predictor) {
  which(predictor$levels[[1]] %in% c(NA, if (predictor$missing_level) "NA"))
}

read_nodes <- function(routing, call) {
  shape <- tree_shape(routing$tree)[c("depth", "is_leaf", "parent", "left", "right")]
  fallback <- engine_fallbacks(routing$tree, routing$unplaced, call)
  data.frame(number = routing$tree$number, shape, fallback)
}

# Pick the primary splits, and the surrogates in use, from a routing table.
read_splits <- function(routing, predictors) {
  table <- routing$tree
  listed <- (table$column > 0) + table$n_competitors + table$n_surrogates
  node <- rep(seq_along(listed), listed)
  rank <- sequence(listed)
  row <- which(rank == 1 | routing$use_surrogates & rank > 1 + table$n_competitors[node])
  column <- as.integer(table$split_column[row])
  ncat <- as.numeric(table$splits[row, 2])
  index <- as.numeric(table$splits[row, 4])
  on_factor <- predictors$kind[column] == "factor"
  sides <- lapply(which(on_factor), function(i) {
    codes <- seq_along(predictors$levels[[column[i]]])
    if (abs(ncat[i]) == 1) {
      ifelse((codes < index[i]) == (ncat[i] < 0), 1L, 3L)
    } else {
      table$level_sides[index[i], codes]
    }
  })
  levels_on <- function(side) {
    replace(vector("list", length(row)), on_factor, lapply(sides, function(x) which(x == side)))
  }
  list2DF(list(
    node = node[row], column = column,
    cut = replace(index, on_factor, NA), below_left = replace(ncat < 0, on_factor, NA),
    left_levels = levels_on(1), right_levels = levels_on(3)
  ))
}

check_routing <- function(routing, levels, call) {
  none <- list(
    columns = rep(list(integer()), length(levels)), levels = levels,
    ordered = logical(length(levels)), n_rows = 0L
  )
  table <- routing$tree
  engine_route(table, none, routing$use_surrogates, routing$unplaced, call)
  if (length(table$split_column) > 0L) {
    n_levels <- table$splits[, 2L]
    is_matched <- n_levels == lengths(levels)[table$split_column]
    require_part(all(is_matched[n_levels > 1]), "xlevels", call)
  }
}
