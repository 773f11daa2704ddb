# rpart()'s settings, and what they mean to the engine.

#' Settings for `rpart()`
#'
#' Collects and checks the settings that limit a tree's growth. Each may also be given
#' straight to [rpart()], where it overrides the same setting in `control`.
#'
#' @section Small trees:
#' A greedy tree spends leaves on splits that only look best at first. With `lookahead = TRUE`,
#' several candidates at each node are judged by the subtrees below them, and each split is moved
#' to suit the finished tree. The risk on the training rows is never above that of the greedy tree
#' with the same settings. On tables of a few thousand rows or more the error on new rows is usually
#' lower too; on small or very noisy ones it can be higher, so compare `xerror`. Each fold's tree is
#' grown in the same way. A split's `improve` is still its own gain, which a competitor's may
#' exceed. Lookahead takes no `cost`, and no method of your own.
#'
#' @section Monotone trees:
#' `monotone = c(Income = 1, Debt = -1)` constrains a numeric prediction, or the probability of the
#' second of two classes, in numbers, dates, logicals or ordered factors. It holds for rows that
#' have no missing value and no new level, in the tree and in every pruning of it.
#'
#' Each node has a range for its prediction. A split is the best of those whose children keep to
#' that range and, on a constrained predictor, to its direction; such a split divides the range
#' midway between the two. Nodes still predict the means of their rows. A split gives way to the
#' next predictor's if the rows that lack its own would break these rules. Where a node holds over
#' 20 levels of a factor, only divisions in the order of their means are tried.
#'
#' @param minsplit Number: a node with fewer rows is not split. If only `minbucket` is given,
#'   it is three times that.
#' @param minbucket Number: the fewest rows in a child. 0 acts as 1.
#' @param cp Number: the complexity parameter. A split is kept only if it, with the splits below
#'   it, lowers the risk by more than this share of the root's risk per split. A negative value
#'   keeps every split that the other settings allow.
#' @param maxcompete Count: how many runners-up to record beside each split.
#' @param maxsurrogate Count: how many surrogates to keep for each split. A surrogate is a split
#'   on another predictor that stands in where a row lacks the split's own.
#' @param usesurrogate What becomes of a row that lacks a split's predictor. With 0 it stays at
#'   the node. With 1 it follows the first surrogate that it has, or else stays. With 2 a row
#'   that has no surrogate either follows the heavier child, and stays if the two are equal.
#' @param xval Count of cross-validation folds (0 for none), or a vector with a label for each
#'   row, in which each distinct label is a fold, or a result of [k_fold()].
#' @param surrogatestyle How a surrogate's agreement is measured: as a share of the rows that
#'   have the split's predictor (0), or of those that have both predictors (1).
#' @param maxdepth Count from 1 to 30: the greatest depth of a node, the root's being 0.
#' @param maxleaves Count: the most leaves. The tree is the pruning of the greedy tree that has the
#'   least risk at that size. `cp` is then 0, unless it is given too. A list from `rpart.control()`
#'   always gives one, so put `maxleaves` inside that call.
#' @param lookahead Flag: choose each split by the subtree that it leads to, and not by its own
#'   gain? It needs `maxleaves`. See Small trees.
#' @param monotone Numeric, named by predictors: 1 if predictions must never fall as that predictor
#'   rises, and -1 if they must never rise. See Monotone trees.
#' @param ... Must be empty: a misspelt setting is an error.
#' @return A list of rpart's nine settings, and of the last three if they are used.
#' @examples
#' rpart(mpg ~ ., mtcars, control = rpart.control(minsplit = 10, cp = 0.05))
#'
#' rpart(mag ~ ., quakes, maxleaves = 6, lookahead = TRUE)
#' rpart(Ozone ~ ., airquality, monotone = c(Temp = 1, Wind = -1))
#' @export
rpart.control <- function(minsplit = 20L, # nolint: object_name_linter.
                          minbucket = round(minsplit / 3), cp = 0.01, maxcompete = 4L,
                          maxsurrogate = 5L, usesurrogate = 2L, xval = 10L, surrogatestyle = 0L,
                          maxdepth = 30L, ..., maxleaves = NULL, lookahead = FALSE,
                          monotone = NULL) {
  given <- rpart_setting_names
  given <- given[given %in% names(match.call())]
  given <- given[!vapply(given, is_missing_in, logical(1), environment())]
  rpart_settings(c(mget(given), list(...)), NULL, sys.call())
}

rpart_defaults <- list(
  minsplit = 20L, minbucket = 7, cp = 0.01, maxcompete = 4L, maxsurrogate = 5L, usesurrogate = 2L,
  surrogatestyle = 0L, maxdepth = 30L, xval = 10L
)

rpart_setting_names <- c(names(rpart_defaults), "maxleaves", "lookahead", "monotone")

# The settings in force, given the loose ones and those in `control`.
rpart_settings <- function(loose, control, call, names = base::names(loose)) {
  settings <- rpart_defaults
  given <- merge_settings(loose, control, rpart_setting_names, call, names, names(formals(rpart)))
  if (length(given) == 0L) return(settings)
  names <- base::names(given)
  for (name in names) {
    settings[[name]] <- check_rpart_setting(given[[name]], name, call)
  }
  names <- names[!names %in% derived_size(control, names[seq_along(loose)])]
  if (!"minbucket" %in% names) {
    settings$minbucket <- round(settings$minsplit / 3)
  } else if (!"minsplit" %in% names) {
    settings$minsplit <- settings$minbucket * 3
  }
  if (!is.null(settings$maxleaves) && !"cp" %in% names) settings$cp <- 0
  settings
}

# `rpart.control()` works out each of `minsplit` and `minbucket` from the other, and its list does
# not say which was given. This is the one that it left to its default, if a loose setting replaces
# the other.
derived_size <- function(control, loose) {
  sizes <- c("minsplit", "minbucket")
  is_loose <- sizes %in% loose
  if (sum(is_loose) != 1L || !all(names(rpart_defaults) %in% names(control))) return(NULL)
  minsplit <- control[["minsplit"]]
  minbucket <- control[["minbucket"]]
  is_derived <- if (is_loose[1L]) {
    is.numeric(minsplit) && isTRUE(minbucket == round(minsplit / 3) && minsplit != 3 * minbucket)
  } else {
    identical(minsplit, rpart_defaults$minsplit)
  }
  if (is_derived) sizes[!is_loose]
}

check_rpart_setting <- function(value, name, call) {
  # caret's `bestTune` is a data frame of one cell.
  if (is.data.frame(value) && all(dim(value) == 1L)) value <- value[[1L]]
  switch(name,
    cp = check_finite_number(value, name, call = call),
    maxdepth = check_number(value, name, 1, max_tree_depth, call),
    maxleaves = if (!is.null(value) && !identical(value, Inf)) {
      check_count(value, name, 1, .Machine$integer.max, call)
    },
    lookahead = if (check_flag(value, name, call)) TRUE,
    monotone = value,
    usesurrogate = check_rpart_code(value, name, 2L, call),
    surrogatestyle = check_rpart_code(value, name, 1L, call),
    xval = if (length(value) > 1L) {
      own_copy(fold_labels(value, name, call))
    } else {
      check_count(value, name, call = call)
    },
    check_number(value, name, min = 0, call = call)
  )
}

check_rpart_code <- function(value, name, highest, call) {
  if (is.logical(value)) {
    check_flag(value, name, call)
  } else if (check_count(value, name, call = call) > highest) {
    value <- rpart_defaults[[name]]
    warn("argument", "`", name, "` is above ", highest, ", so ", value, " is used.",
      argument = name, call = call
    )
  }
  value
}

rpart_growth <- function(control, cost, training, method, call) {
  looks_ahead <- isTRUE(control$lookahead)
  if (looks_ahead) check_lookahead(control, cost, method, call)
  n_classes <- switch(method$method, anova = 0L, class = length(method$ylevels), NA)
  c(
    list(
      min_split_rows = control$minsplit, min_split_weight = 0,
      min_leaf_rows = max(control$minbucket, 1), costs = cost,
      max_depth = min(control$maxdepth, control$maxleaves - 1), max_leaves = control$maxleaves,
      looks_ahead = looks_ahead,
      trends = check_monotone(control$monotone, training, n_classes, call),
      competitors = control$maxcompete, surrogates = control$maxsurrogate,
      surrogate_base = if (control$surrogatestyle == 0) "primary" else "both",
      ordered_as = "numbers", sides = "lower_mean_left", charge_missing = FALSE, cp = control$cp
    ),
    rpart_routing(control$usesurrogate)
  )
}

check_lookahead <- function(control, cost, method, call) {
  fault <- if (is.null(control$maxleaves)) {
    "needs a budget of leaves, such as `maxleaves = 16`"
  } else if (any(cost != 1)) {
    "judges whole subtrees, and so cannot use `cost`"
  } else if (method$method == "user") {
    "cannot use a method of your own"
  }
  if (!is.null(fault)) refuse_argument("lookahead", fault, ".", call = call)
}

# What the engine does with a row that lacks a split's predictor.
rpart_routing <- function(usesurrogate) {
  list(use_surrogates = usesurrogate > 0, unplaced = if (usesurrogate == 2) "heavier" else "stay")
}

check_rpart_cost <- function(cost, n_columns, call) {
  if (is.null(cost)) return(NULL)
  if (!is.numeric(cost) || length(cost) != n_columns || !all(is.finite(cost) & cost > 0)) {
    expected <- paste("one positive number for each of the", n_columns, "predictors")
    abort_argument(cost, "cost", expected, call)
  }
  as.double(cost)
}

# Each row's fold, or the `count` of folds for the engine to deal as the tree grows. It draws them
# exactly as rpart does, so one seed gives one table in both packages.
rpart_folds <- function(xval, n_rows, dropped, call) {
  if (length(xval) > 1L) return(as_folds(xval, n_rows, "xval", call, dropped))
  # rpart draws for a single fold too, and then does not use it.
  if (xval == 1) engine_deal_folds(n_rows, 1L, call)
  if (xval > 1) list(count = min(xval, n_rows))
}
