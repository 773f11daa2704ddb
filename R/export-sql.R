#' A tree as SQL
#'
#' Writes one SQL expression that predicts as `predict()` does, to score rows inside a database.
#'
#' `NULL` is a missing value. It, and a level that a node did not see in training, go to the
#' surrogates and then to the heavier child, or stop at the node, as the fit's `usesurrogate` says.
#' A regression offset is added. Names and levels are quoted by DBI, and numbers are written with
#' 17 digits, so that the database reads the very same cuts.
#'
#' The expression grows in proportion to the tree. Its `CASE`s nest no deeper than the logarithm
#' of the number of leaves, so that deep trees stay within the limits of SQL parsers. An old SQLite,
#' such as 3.40, may still refuse an evenly balanced tree with thousands of leaves.
#'
#' @section Columns:
#' The table needs the columns that the splits and surrogates use, under their training names.
#'
#' | In R | In the database |
#' |---|---|
#' | number | number |
#' | factor, character | text, in a collation that tells upper from lower case |
#' | logical | boolean, or 0 and 1 |
#' | `difftime` | number, in the training units |
#' | `Date`, `POSIXct` in SQLite | days or seconds since 1970, as RSQLite stores them, or ISO text |
#' | `Date`, `POSIXct` elsewhere | a type that `EXTRACT(EPOCH FROM ...)` accepts |
#'
#' A formula may use `+`, `-`, `*` and `abs()` on numbers, in predictors and offsets. A predictor
#' may also be the `log()`, `log2()`, `log10()`, `log1p()`, `sqrt()` or `exp()` of such a term, or
#' the `factor()` of a column of text or whole numbers. Anything else, a matrix column included, is
#' an error: compute it as a column of its own before fitting.
#'
#' @inheritParams tree_rules
#' @param con A DBI connection. It is used only for quoting: nothing is sent to the database.
#' @param probability `NULL`, or the name of a class whose probability is wanted.
#' @return A [DBI::SQL()] string. It gives the class for a classification tree, as
#'   `predict(type = "class")` does, and otherwise the predicted number.
#' @seealso [tree_rules()]
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "flowers", iris)
#'
#' fit <- rpart(Species ~ ., iris, maxsurrogate = 1)
#' species <- tree_sql(fit, con)
#' species
#' DBI::dbGetQuery(con, paste("SELECT", species, "AS guess, COUNT(*) FROM flowers GROUP BY 1"))
#'
#' DBI::dbDisconnect(con)
#' @export
tree_sql <- function(fit, con, probability = NULL) {
  call <- sys.call()
  tree <- read_tree(fit, call)
  if (missing(con) || !inherits(con, "DBIConnection")) {
    abort_argument(if (!missing(con)) con, "con", "a connection from `DBI::dbConnect()`", call)
  }
  tree$predictors$expression <- lapply(tree$predictors$expression, with_constants, fit$terms)
  tree$offsets <- lapply(tree$offsets, with_constants, fit$terms)
  values <- sql_predictions(tree, probability, con, call)
  sql <- sql_cases(tree$nodes, sql_turns(tree, con, call), values)
  if (length(tree$offsets) > 0) {
    offsets <- vapply(tree$offsets, function(x) sql_arithmetic(x, x, con, call), "")
    sql <- paste0("(", sql, " + (", paste(offsets, collapse = " + "), "))")
  }
  DBI::SQL(sql)
}

# Each node's prediction as a literal.
sql_predictions <- function(tree, probability, con, call) {
  if (is.null(probability)) {
    value <- tree$nodes$value
    return(if (is.null(tree$classes)) sql_number(value) else sql_text(tree$classes, con)[value])
  }
  if (!is.character(probability) || length(probability) != 1 || !probability %in% tree$classes) {
    classes <- if (is.null(tree$classes)) "it has none" else enumerate(tree$classes, "\"")
    expected <- paste0("one of the fit's classes (", classes, ")")
    abort_argument(probability, "probability", expected, call)
  }
  sql_number(tree$shares[, match(probability, tree$classes)])
}

# The tests that pick a side at each node.
# Gives data frame with a row for each of `tree$splits`: its `node`, and the conditions for going
#   `left` and `right`. Neither is true of a row that the split cannot place.
sql_turns <- function(tree, con, call) {
  splits <- tree$splits
  left <- right <- character(nrow(splits))
  for (at in split(seq_along(left), splits$column)) {
    predictor <- tree$predictors[splits$column[at[1]], ]
    if (predictor$kind == "factor") {
      left[at] <- sql_level_tests(predictor, splits$left_levels[at], con, call)
      right[at] <- sql_level_tests(predictor, splits$right_levels[at], con, call)
    } else {
      tests <- sql_cut_tests(predictor, splits$cut[at], con, call)
      left[at] <- ifelse(splits$below_left[at], tests$below, tests$above)
      right[at] <- ifelse(splits$below_left[at], tests$above, tests$below)
    }
  }
  data.frame(node = splits$node, left, right)
}

# Assemble the expression. One `CASE` runs along a path, always into the larger subtree, with a
# `WHEN` for each smaller subtree that branches off. A nested `CASE` so has at most half the leaves
# of the one around it.
sql_cases <- function(nodes, turns, values) {
  paths <- heavy_paths(nodes)
  indent <- strrep("  ", paths$nesting)
  new_line <- paste0("\n  ", indent)
  text <- ifelse(paths$starts, values, paste0(new_line, "ELSE ", values, "\n", indent, "END"))
  inner <- which(!nodes$is_leaf)
  if (length(inner) > 0) {
    exits <- sql_exits(nodes, turns, paths$branch)
    stay <- paste0(new_line[inner], "WHEN ", exits$stays, " THEN ", values[inner])
    text[inner] <- paste0(
      ifelse(paths$starts[inner], "CASE", ""), ifelse(is.na(nodes$fallback[inner]), stay, ""),
      new_line[inner], "WHEN ", exits$branches, " THEN "
    )
  }
  paste(text[order(paths$position)], collapse = "")
}

# Cut a tree into paths that follow the larger subtree.
# Gives list of vectors by node: the smaller child as `branch`, whether the node `starts` a path,
#   the `nesting` of its path, and its `position` in a preorder that takes the branch first.
heavy_paths <- function(nodes) {
  inner <- inner_by_depth(nodes)
  size <- position <- rep(1, nrow(nodes))
  for (at in rev(inner)) {
    size[at] <- 1 + size[nodes$left[at]] + size[nodes$right[at]]
  }
  branch <- ifelse(size[nodes$left] <= size[nodes$right], nodes$left, nodes$right)
  onward <- nodes$left + nodes$right - branch
  nesting <- numeric(nrow(nodes))
  for (at in inner) {
    position[branch[at]] <- position[at] + 1
    position[onward[at]] <- position[at] + 1 + size[branch[at]]
    nesting[branch[at]] <- nesting[at] + 1
    nesting[onward[at]] <- nesting[at]
  }
  starts <- !seq_along(size) %in% onward
  list(branch = branch, starts = starts, nesting = nesting, position = position)
}

# For each inner node, the conditions on which a row `stays` there, or `branches` off its path.
sql_exits <- function(nodes, turns, branch) {
  branches_left <- (branch == nodes$left)[turns$node]
  off <- ifelse(branches_left, turns$left, turns$right)
  on <- ifelse(branches_left, turns$right, turns$left)
  whens <- split(paste("WHEN", off, "THEN 1 WHEN", on, "THEN 0"), turns$node)
  turn <- paste("CASE", vapply(whens, paste, "", collapse = " "))
  primary <- !duplicated(turns$node)
  by_default <- (branch == nodes$fallback)[turns$node[primary]] %in% TRUE
  branches <- paste(turn, ifelse(by_default, "ELSE 1 END = 1", "END = 1"))
  plain <- lengths(whens) == 1 & !by_default
  branches[plain] <- off[primary][plain]
  list(stays = paste(turn, "END IS NULL"), branches = branches)
}
