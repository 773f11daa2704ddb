# Dividing rows into folds.

#' Divide a data frame into folds
#'
#' Gives each row a fold, and each fold its training and test data. The result is accepted wherever
#' folds are: as `xval` in [rpart()] and [xpred.rpart()], as `folds` in [tune_cp()], and as `rand`
#' in [cv.tree()].
#'
#' Without `strata` and `groups`, the labels are `sample(cut(1:nrow(df), k, labels = FALSE))`, as
#' in the function of the same name in the rwf package, so one seed gives the same folds in both.
#'
#' @param df Data frame.
#' @param model_formula Formula, whose variables the training and test data keep.
#' @param k Count of folds, from 2 up to the number of rows or groups.
#' @param strata Name of a column, or a vector with a value for each row. Each fold gets an even
#'   share of each value. Numbers with more than ten distinct values are cut at their quartiles,
#'   and missing values are a stratum of their own.
#' @param groups Name of a column, or a vector with a value for each row. Rows with the same value
#'   stay in one fold, and the folds are as even, within any `strata`, as a greedy choice can make
#'   them.
#' @return A list of class `ironbark_folds`:
#'   * `index`: each row's fold, from 1 to `k`.
#'   * `f`: the lists `train`, `test` and `index`, each with the elements `f1`, `f2` and so on.
#'     `train` and `test` hold data frames of the columns that the formula names, untransformed
#'     and with the response first. `index` holds the positions of the test rows. If the
#'     training sets would hold over a million values, each is made only when `$`, `[[`, [lapply()]
#'     or [Map()] asks for it; `for` and [do.call()] then need `as.list(folds$f$train)`.
#'   * `model_formula`.
#' @examples
#' set.seed(1)
#' folds <- k_fold(iris, Species ~ ., k = 5, strata = "Species")
#' folds
#' fit <- rpart(Species ~ ., folds$f$train$f1)
#' table(folds$f$test$f1$Species, predict(fit, folds$f$test$f1, type = "class"))
#'
#' # No chick is on both sides of a fold.
#' by_chick <- k_fold(ChickWeight, weight ~ Time + Diet, groups = "Chick")
#' printcp(rpart(weight ~ Time + Diet, ChickWeight, xval = by_chick))
#' @export
k_fold <- function(df, model_formula, k = 10, strata = NULL, groups = NULL) {
  call <- sys.call()
  if (!is.data.frame(df)) abort_argument(df, "df", "a data frame", call)
  variables <- formula_columns(model_formula, names(df), parent.frame(), call)
  check_count(k, "k", min = 2, call = call)
  strata <- row_labels(strata, "strata", df, call)
  groups <- row_labels(groups, "groups", df, call)
  if (anyNA(groups)) refuse_argument("groups", "has missing values.", call = call)
  index <- draw_folds(nrow(df), k, strata, groups, "k", call)

  # A data.table would read a bare vector of names as a join.
  data <- (if (inherits(df, "data.table")) as.data.frame(df) else df)[variables]
  test_rows <- stats::setNames(split(seq_along(index), index), paste0("f", seq_len(k)))
  parts <- list(
    index = test_rows,
    train = training_sets(data, test_rows),
    test = lapply(test_rows, function(rows) data[rows, , drop = FALSE])
  )
  structure(list(f = parts, index = index, model_formula = model_formula), class = "ironbark_folds")
}

#' @rdname k_fold
#' @param x Result of `k_fold()`.
#' @param ... Ignored.
#' @export
print.ironbark_folds <- function(x, ...) {
  sizes <- lengths(x$f$index)
  cat(length(sizes), " folds of ", sum(sizes), " rows, with test sets of these sizes:\n", sep = "")
  print(sizes)
  invisible(x)
}

formula_columns <- function(formula, columns, env, call) {
  formula <- as_model_formula(formula, env, call)
  names <- unique(c(free_names(formula[[2L]]), free_names(formula[[3L]])))
  others <- setdiff(names, c(columns, "."))
  is_constant <- function(name) {
    value <- get0(name, environment(formula))
    !is.null(value) && !is.function(value)
  }
  unknown <- others[!vapply(others, is_constant, NA)]
  if (length(unknown) > 0L) {
    abort("data", "`df` has no column ", enumerate(unknown), ".",
      suggest_name(unknown[1L], columns),
      column = unknown, call = call
    )
  }
  intersect(c(free_names(formula[[2L]]), if ("." %in% names) columns, names), columns)
}

# A value for each row, given as such or as a column's name.
row_labels <- function(x, name, df, call) {
  labels <- if (is.character(x) && length(x) == 1L && x %in% names(df)) df[[x]] else x
  if (!is.null(labels) && !(is.atomic(labels) && length(labels) == nrow(df))) {
    expected <- paste("a column's name, or a value for each of the", nrow(df), "rows")
    abort_argument(x, name, expected, call)
  }
  labels
}

draw_folds <- function(n_rows, k, strata, groups, name, call) {
  n_units <- if (is.null(groups)) n_rows else length(unique(groups))
  if (k > n_units) {
    refuse_argument(name, "asks for ", k, " folds of ", n_units,
      if (is.null(groups)) " rows." else " groups.",
      call = call
    )
  }
  if (!is.null(groups)) {
    strata <- if (is.null(strata)) rep.int(1L, n_rows) else stratum_codes(strata)
    return(fill_folds(match(groups, unique(groups)), strata, k))
  }
  if (is.null(strata)) return(sample(cut(seq_len(n_rows), k, labels = FALSE)))
  # Rows are dealt out like cards, stratum after stratum.
  folds <- integer(n_rows)
  folds[order(stratum_codes(strata), sample.int(n_rows))] <- rep_len(sample.int(k), n_rows)
  folds
}

# Number the strata that some values stand for.
stratum_codes <- function(values) {
  distinct <- unique(values)
  if (is.numeric(unclass(values)) && !is.factor(values) && length(distinct) > 10L) {
    values <- as.double(values)
    quartiles <- stats::quantile(values, 1:3 / 4, names = FALSE, na.rm = TRUE, type = 1L)
    values <- findInterval(values, quartiles, left.open = TRUE)
    distinct <- unique(values)
  }
  match(values, distinct)
}

# Put whole groups into folds: the largest first, each where its strata are scarcest.
fill_folds <- function(groups, strata, k) {
  members <- split(strata, groups)
  sizes <- lengths(members)
  filled <- matrix(0, k, max(strata))
  # A row counts as its share of its stratum, or a common stratum would drown a rare one.
  share <- 1 / tabulate(strata)
  totals <- numeric(k)
  folds <- integer(length(members))
  for (group in order(-sizes, sample.int(length(members)))) {
    present <- unique(members[[group]])
    added <- tabulate(match(members[[group]], present)) * share[present]
    crowding <- filled[, present, drop = FALSE] %*% added
    emptiest <- which(crowding == min(crowding))
    fold <- emptiest[which.min(totals[emptiest])]
    filled[fold, present] <- filled[fold, present] + added
    totals[fold] <- totals[fold] + sizes[group]
    folds[group] <- fold
  }
  sample.int(k)[folds][groups]
}
