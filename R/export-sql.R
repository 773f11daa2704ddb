#' A tree or a forest as SQL
#'
#' Writes one SQL expression that predicts as `predict()` does, to score rows inside a database.
#'
#' `NULL` and NaN are missing values. They, and a level that a node did not see in training, go to
#' the surrogates and then to the heavier child, or stop at the node, as the fit's `usesurrogate`
#' says. A regression offset is added. Names and levels are quoted, and numbers are written with 17
#' digits, so that the database reads the very same cuts.
#'
#' The expression grows in proportion to the tree. Its `CASE`s nest no deeper than the logarithm
#' of the number of leaves, so that deep trees stay within the limits of SQL parsers.
#'
#' @section Forests:
#' A forest's SQL follows its `cutoff`, `classwt` and `corr.bias`, and its rule for ties. It reads
#' every predictor, and gives `NULL` for a row that has none. Numbers and probabilities are
#' `predict()`'s to the last bit, except that they may differ by rounding under `classwt`, beyond
#' 800 trees, and for a regression forest that release 0.1.0 saved.
#'
#' A forest may have 100,000 leaves in all, which SQLite and DuckDB take up to a minute to plan. To
#' pick among three or more classes, the SQL holds a copy of the trees for each, and all copies
#' count, as do long lists of levels. A larger forest is an error that says which `ntree` or
#' `maxnodes` would fit. On PostgreSQL, `SET jit = off` first, as compiling so large an expression
#' takes longer than it saves.
#'
#' @section Databases:
#' The SQL is tested on SQLite, DuckDB, PostgreSQL and MySQL, each of which has a dialect of its
#' own. [DBI::ANSI()] gives standard SQL. Any other connection gets plain comparisons with its
#' driver's quoting, which is not tested: there, keep numbers as doubles and text in a collation
#' that tells upper from lower case.
#'
#' @section Columns:
#' The table needs the columns that the splits and surrogates use, under their training names. Each
#' counts as the value that R would read from it.
#'
#' | In R | In the database |
#' |---|---|
#' | number | `DOUBLE`, `REAL`, `DECIMAL` or an integer |
#' | factor, character | text or an enum, matched exactly whatever its collation |
#' | logical | boolean, or 0 and 1 |
#' | `difftime` | number, in the training units |
#' | `Date` | `DATE`. In SQLite, days since 1970 or ISO text |
#' | `POSIXct` | a timestamp. In SQLite, seconds since 1970 or ISO text, to the millisecond |
#'
#' A timestamp without a zone is taken as UTC. MySQL gives a `TIMESTAMP` in the session's zone, so
#' leave that at UTC, as RMariaDB does.
#'
#' A formula may use `+`, `-`, `*`, `^2` and `abs()` on numbers and logicals, in predictors and
#' offsets. A predictor may also be the `log()`, `log2()`, `log10()`, `log1p()`, `sqrt()` or `exp()`
#' of such a term, or the `factor()` of a column of text, logicals or whole numbers. Anything else,
#' a matrix column included, is an error: compute it as a column of its own before fitting.
#'
#' @param fit A fit from [rpart()], [tree()] or [randomForest()].
#' @param con A DBI connection, or one of `"sqlite"`, `"duckdb"`, `"postgres"` and `"mysql"`. It
#'   only picks the dialect: nothing is sent to the database.
#' @param probability `NULL`, or the name of a class whose probability is wanted.
#' @param type String: `"response"` for the prediction, or `"node"` for the number of a single
#'   tree's leaf, as `print()` and [tree_rules()] show it. A row that stops at an inner node gets
#'   that node's.
#' @param complete The names of the columns that never hold a missing value or a new level, or
#'   `TRUE` for all. Surrogates that only such a value would need are left out, which makes the SQL
#'   much shorter. A row that breaks this promise may end in any leaf.
#' @return A [DBI::SQL()] string. It gives the class for classification, as
#'   `predict(type = "class")` does, and otherwise the predicted number.
#' @seealso [tree_rules()]
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "flowers", iris)
#'
#' fit <- rpart(Species ~ ., iris)
#' species <- tree_sql(fit, con)
#' DBI::dbGetQuery(con, paste("SELECT", species, "AS guess, COUNT(*) FROM flowers GROUP BY 1"))
#' DBI::dbDisconnect(con)
#'
#' tree_sql(fit, "postgres", type = "node", complete = TRUE)
#' @export
tree_sql <- function(fit, con, probability = NULL, type = c("response", "node"), complete = NULL) {
  call <- sys.call()
  fit <- open_fit(fit, call)
  dialect <- sql_dialect(if (!missing(con)) con, call)
  type <- check_choice(type, "type", c("response", "node"), call)
  classes <- fit_classes(fit)
  class <- if (!is.null(probability)) match_class(probability, "probability", classes, call)
  is_forest <- inherits(fit, "randomForest")
  if (type == "node" && (is_forest || !is.null(class))) {
    abort("argument", "`type = \"node\"` needs a single tree, and no `probability`.", call = call)
  }
  if (is_forest) {
    check_supervised(fit, call)
    check_sql_size(fit, class, call)
  }
  view <- if (is_forest) read_forest(fit, call) else read_tree(fit, call)
  dialect$inputs <- view$inputs
  view <- assume_complete(view, complete_predictors(view, complete, call))
  cases <- sql_cases(view, dialect, call)
  as_number <- function(values) sprintf(dialect$result, cases(sql_number(values, dialect)))
  sql <- if (is_forest) {
    forest_sql(fit, view, function(values) dialect$sum(as_number(values)), class, dialect, call)
  } else if (type == "node") {
    cases(sprintf("%d", view$nodes$number))
  } else if (!is.null(class)) {
    as_number(view$shares[, class])
  } else if (!is.null(view$classes)) {
    cases(sql_text(view$classes, dialect)[view$nodes$value])
  } else {
    with_sql_offsets(as_number(view$nodes$value), view$offsets, dialect, call)
  }
  DBI::SQL(unname(sql))
}

with_sql_offsets <- function(sql, offsets, dialect, call) {
  if (length(offsets) == 0) {
    return(sql)
  }
  offsets <- vapply(offsets, function(x) sql_arithmetic(x, x, dialect, call), "")
  paste0("(", sql, " + (", paste(offsets, collapse = " + "), "))")
}

# Which predictors always have a value, given the columns that do.
complete_predictors <- function(view, complete, call) {
  terms <- view$predictors$expression
  columns <- lapply(terms, free_names)
  if (isTRUE(complete)) {
    complete <- unlist(columns)
  } else if (!is.null(complete) && !isFALSE(complete)) {
    if (!is.character(complete) || anyNA(complete)) {
      abort_argument(complete, "complete", "the names of columns, or `TRUE`", call)
    }
    known <- c(unlist(c(columns, lapply(view$offsets, free_names))), view$response)
    for (name in setdiff(complete, known)) {
      abort("argument", "`complete` names `", name, "`, which the fit does not use.",
        suggest_name(name, known),
        call = call
      )
    }
  }
  # The logarithm of a complete column is missing where that is negative.
  partial <- names(which(increasing_functions > -Inf))
  vapply(columns, function(x) all(x %in% complete), NA) & !vapply(terms, is_call_to, NA, partial)
}

# Drop the splits that come after one that places every row, and mark its node as `places_all`.
assume_complete <- function(view, complete) {
  splits <- view$splits
  is_final <- complete[splits$column]
  # A split on a factor cannot place a level that the node did not see, unless that never arrives.
  for (i in which(is_final & is.na(splits$cut))) {
    placed <- c(splits$left_levels[[i]], splits$right_levels[[i]])
    is_final[i] <- length(placed) == length(view$predictors$levels[[splits$column[i]]]) ||
      all(arriving_levels(view, splits$node[i], splits$column[i]) %in% placed)
  }
  earlier_finals <- cumsum(is_final) - is_final
  earlier_finals <- earlier_finals - earlier_finals[match(splits$node, splits$node)]
  view$splits <- splits[earlier_finals == 0, ]
  view$nodes$places_all <- seq_len(nrow(view$nodes)) %in% splits$node[is_final]
  view$predictors$complete <- complete
  view
}

# The levels of a factor that no split above a node sends elsewhere.
arriving_levels <- function(view, node, column) {
  levels <- seq_along(view$predictors$levels[[column]])
  while (!is.na(parent <- view$nodes$parent[node])) {
    primary <- match(parent, view$splits$node)
    if (view$splits$column[primary] == column) {
      other <- if (view$nodes$left[parent] == node) "right_levels" else "left_levels"
      levels <- setdiff(levels, view$splits[[other]][[primary]])
    }
    node <- parent
  }
  levels
}
