# A forest's trees, put together in SQL as `predict()` puts them together.

# SQLite and DuckDB take tens of seconds to plan this many, and soon take minutes.
max_sql_leaves <- 1e5

# Scores that differ by less than this share tie, as in the engine.
tie_margin <- 1e-12

# `total` gives the SQL for the sum over the trees of a number for each node.
forest_sql <- function(fit, view, total, class, dialect, call) {
  number <- function(x) sql_number(x, dialect)
  weights <- fit$ensemble[["class_weights"]]
  sql <- if (is.null(view$classes)) {
    mean <- if (isTRUE(fit$ensemble[["running_mean"]])) {
      total(view$nodes$value / fit$ntree) # The plain sum might overflow.
    } else {
      paste(total(view$nodes$value), "/", number(fit$ntree))
    }
    mean <- with_sql_offsets(mean, view$offsets, dialect, call)
    line <- if (!is.null(fit[["coefs"]])) number(fit$coefs)
    if (is.null(line)) mean else sprintf("%s + %s * (%s)", line[1], line[2], mean)
  } else if (is.null(class)) {
    sql_winner(fit, view, total, dialect, call)
  } else if (is.null(weights)) {
    paste(total(view$shares[, class]), "/", number(fit$ntree))
  } else {
    paste(total(view$shares[, class] * weights[class]), "/", total(c(view$shares %*% weights)))
  }
  known <- sql_any_predictor(view, dialect)
  if (is.null(known)) paste0("(", sql, ")") else paste("CASE WHEN", known, "THEN", sql, "END")
}

# The classes that can win, in the order in which they win ties.
contending_classes <- function(ensemble) {
  by_size <- order(ensemble$class_sizes)
  by_size[ensemble$class_sizes[by_size] > 0]
}

# The class with the largest share for its cutoff. Each sum is a copy of the forest, so it may
# appear only once.
sql_winner <- function(fit, view, total, dialect, call) {
  classes <- contending_classes(fit$ensemble)
  n_classes <- length(classes)
  labels <- sql_text(view$classes[classes], dialect)
  worth <- ((fit$ensemble[["class_weights"]] %||% 1) / fit$ensemble$cutoff)[classes]
  if (n_classes <= 2) {
    least <- fit$ntree * worth[n_classes] / sum(worth) * (1 - tie_margin / 2)
    return(sprintf(
      "CASE WHEN %s >= %s THEN %s ELSE %s END",
      total(view$shares[, classes[1]]), sql_number(least, dialect), labels[1], labels[n_classes]
    ))
  }
  if (min(worth) < 1e-9 * max(worth)) {
    abort("limit", "`cutoff` and `classwt` are too uneven for SQL to compare the classes. ",
      "Ask for each class's `probability`.",
      call = call
    )
  }
  # A score becomes a 64-bit integer whose remainder names its class. A handicap settles ties.
  rank <- seq_len(n_classes) - 1L
  scale <- worth / max(worth) * (1 - rank * tie_margin) * 2^62 / n_classes / fit$ntree
  sums <- vapply(classes, function(k) total(view$shares[, k]), "")
  scores <- paste(sums, "*", sql_number(scale, dialect))
  keys <- sprintf("%s * %d + %d", sprintf(dialect$integer, scores), n_classes, rank)
  dialect$pick(sprintf("%s(%s) %% %d", dialect$greatest, toString(keys), n_classes), labels)
}

# The condition that a row has a value in any column that the predictors read, or `NULL` if every
# row has.
sql_any_predictor <- function(view, dialect) {
  predictors <- view$predictors
  takes_missing <- vapply(unique(view$splits$column), function(j) {
    length(missing_code(predictors[j, ])) > 0
  }, NA)
  if (any(predictors$complete, takes_missing)) {
    return(NULL)
  }
  is_bare <- !are_computed(predictors$expression)
  inputs <- unlist(lapply(predictors$expression[!is_bare], free_names))
  bare <- as.character(lapply(predictors$expression[is_bare], as.character))
  columns <- unique(c(bare, inputs))
  numbers <- c(bare[predictors$kind[is_bare] == "number"], setdiff(inputs, names(view$inputs)))
  names <- sql_name(columns, dialect)
  tests <- ifelse(
    dialect$has_nan & columns %in% numbers,
    paste(sprintf(dialect$number, names), "<=", dialect$infinity), paste(names, "IS NOT NULL")
  )
  # A chain of `OR` would nest too deeply for thousands of columns.
  paste("CASE", paste("WHEN", tests, "THEN 1", collapse = " "), "END = 1")
}

# Refuse a forest that is too large, from its counts alone.
check_sql_size <- function(fit, class, call) {
  ensemble <- forest_ensemble(fit, call)
  n_classes <- if (!is.null(fit$classes)) length(contending_classes(ensemble)) else 0
  copies <- if (!is.null(class)) {
    1 + !is.null(ensemble[["class_weights"]])
  } else if (n_classes > 2) {
    n_classes
  } else {
    1
  }
  leaves <- sum(as.double(treesize(fit)))
  # A split lists about half of a factor's levels, and four take as much SQL as a leaf.
  listed <- sum(varUsed(fit) * pmax(lengths(fit_levels(fit)) / 8 - 1, 0))
  size <- copies * (leaves + listed)
  if (size <= max_sql_leaves) {
    return(invisible())
  }
  share <- 0.95 * max_sql_leaves / size
  smaller <- floor(c(ntree = share * fit$ntree, maxnodes = share * leaves / fit$ntree))
  smaller <- smaller[smaller >= 2]
  abort("limit", "This forest is too large for SQL. It has ", count_of(leaves, "leaf", "leaves"),
    " in ", count_of(fit$ntree, "tree"),
    if (copies > 1) paste0(", and this prediction needs ", copies, " copies of them"),
    if (size > 1.05 * copies * leaves) {
      paste0(", which with their lists of levels count as ", format_amounts(round(size)))
    },
    ". The limit is ", format_amounts(max_sql_leaves), ". Fit it with a lower `ntree` or ",
    "`maxnodes`, or a higher `nodesize`",
    if (length(smaller) > 0) ": ",
    paste(sprintf("`%s = %d`", names(smaller), smaller), collapse = " or "),
    if (length(smaller) > 0) " should fit", ".",
    if (copies > 2) " One class's `probability` needs fewer copies.",
    call = call
  )
}
