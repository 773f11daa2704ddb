# Checks a forest's settings, and turns them into a recipe and an ensemble (see engine-forest.R).

forest_format <- 1L
forest_max_trees <- 1000000L
forest_max_shuffles <- 10000L
# The settings that say what a fit reports.
forest_report_flags <- c(
  "importance", "localImp", "proximity", "oob.prox", "norm.votes", "keep.forest", "corr.bias",
  "keep.inbag"
)

forest_setting_names <- function() {
  names <- names(formals(randomForest.default))
  names[!names %in% c("x", "y", "weights", "...")]
}

# Fill in the defaults, and check the settings that do not depend on the data.
# Gives named list. `sampsize`, `strata` and `cutoff` are `NULL` by default.
forest_settings <- function(given, training, call) {
  y <- training$response
  is_regression <- !is.null(y) && !is.factor(y)
  n_columns <- length(training$predictors$columns)
  settings <- as.list(formals(randomForest.default))[forest_setting_names()]
  settings[c("sampsize", "strata", "cutoff")] <- list(NULL)
  settings$mtry <- if (is_regression) max(n_columns %/% 3L, 1L) else floor(sqrt(n_columns))
  settings$nodesize <- if (is_regression) 5 else 1
  settings$proximity <- is.null(y)
  settings$keep.forest <- !is.null(y) && is.null(given[["xtest"]])
  settings[names(given)] <- given

  flags <- c("replace", forest_report_flags)
  settings[flags] <- lapply(flags, function(name) check_flag(settings[[name]], name, call))
  check_count(settings$ntree, "ntree", 1, forest_max_trees, call)
  check_count(settings$nPerm, "nPerm", 1, forest_max_shuffles, call)
  check_number(settings$nodesize, "nodesize", 0, call = call)
  if (!is.null(settings$maxnodes)) check_number(settings$maxnodes, "maxnodes", 1, call = call)
  settings$mtry <- check_mtry(settings$mtry, n_columns, call)
  settings$do.trace <- check_trace(settings$do.trace, call)
  check_cluster(settings$cluster, call)
  check_forest_type(settings, is_regression, call)
  settings
}

check_mtry <- function(mtry, n_columns, call) {
  check_number(mtry, "mtry", 0, call = call)
  valid <- min(max(round(mtry), 1), n_columns)
  if (n_columns > 0L && valid != round(mtry)) {
    warn("argument", "`mtry` must be from 1 to ", n_columns, ", so ", valid, " is used.",
      call = call
    )
  }
  valid
}

check_trace <- function(trace, call) {
  if (is.logical(trace)) trace <- as.integer(check_flag(trace, "do.trace", call))
  check_count(trace, "do.trace", call = call)
}

check_forest_type <- function(settings, is_regression, call) {
  for (name in c("classwt", "cutoff")) {
    if (is_regression && !is.null(settings[[name]])) {
      abort("argument", "`", name, "` is for classification only.", call = call)
    }
  }
  if (!is_regression && settings$corr.bias) {
    abort("argument", "`corr.bias` is for regression only.", call = call)
  }
}

forest_recipe <- function(settings, problem, call) {
  copies <- if (problem$type == "unsupervised") 2L else 1L
  n_rows <- problem$predictors$n_rows * copies
  weights <- rep(problem$weights, copies)
  drawable <- if (is.null(weights)) rep(TRUE, n_rows) else weights > 0
  sampsize <- settings$sampsize
  if (is.null(sampsize)) {
    sampsize <- if (settings$replace) sum(drawable) else ceiling(0.632 * sum(drawable))
  }
  check_sampsize(sampsize, n_rows, call)
  strata <- if (length(sampsize) > 1L) rep(forest_strata(settings$strata, problem, call), copies)
  draws <- stratum_draws(floor(sampsize), strata, drawable, settings$replace, call)
  # Seeds are doubles, and leave room below for the synthetic columns and above for more trees.
  first_seed <- 2^32 + sum(floor(stats::runif(2L) * 2^26) * c(2^26, 1))
  list(
    n_rows = n_rows, draws = draws, strata = if (!is.null(strata)) own_copy(as.integer(strata)),
    replace = settings$replace, weights = weights, mtry = settings$mtry,
    node_size = settings$nodesize, max_leaves = settings$maxnodes,
    prior = class_shares(settings, "classwt", problem, call),
    seeds = first_seed + seq_len(settings$ntree)
  )
}

check_sampsize <- function(sampsize, n_rows, call) {
  if (!is.numeric(sampsize) || anyNA(sampsize) || any(sampsize < 0) || all(sampsize < 1)) {
    abort_argument(sampsize, "sampsize", "a positive number of rows, or one per stratum", call)
  }
  most <- most_draws(n_rows)
  if (sum(as.double(sampsize)) > most) {
    abort("limit", "`sampsize` may be at most ", as.integer(most), " here.", call = call)
  }
}

most_draws <- function(n_rows) {
  min(max(100 * n_rows, 1e6), .Machine$integer.max)
}

# Each training row's stratum.
forest_strata <- function(strata, problem, call) {
  if (is.null(strata)) {
    if (problem$type != "classification") {
      abort("argument", "`sampsize` is a vector, which needs `strata`.", call = call)
    }
    return(problem[["y"]])
  }
  n_rows <- problem$predictors$n_rows
  if (length(strata) > n_rows && length(strata) == n_rows + length(problem$na_action)) {
    strata <- strata[-problem$na_action]
  }
  if (!is.atomic(strata) || length(strata) != n_rows || anyNA(strata)) {
    abort_argument(strata, "strata", paste("a label for each of the", n_rows, "rows"), call)
  }
  if (is.character(strata)) text_to_factor(strata) else as.factor(strata)
}

stratum_draws <- function(sampsize, strata, drawable, replace, call) {
  draws <- as.double(sampsize)
  sizes <- sum(drawable)
  if (!is.null(strata)) {
    sizes <- tabulate(strata[drawable], nlevels(strata))
    draws <- per_level(sampsize, levels(strata), sizes > 0L, 0, "sampsize", call)
  }
  short <- which(draws > sizes & (!replace | sizes == 0L))[1L]
  if (!is.na(short)) {
    stratum <- if (!is.null(strata)) paste0(" of `", levels(strata)[short], "`")
    abort("argument", "`sampsize` asks for ", as.integer(draws[short]), " rows", stratum,
      ", but there are ", sizes[short], " to draw", if (!replace) " without replacement", ".",
      call = call
    )
  }
  draws
}

per_level <- function(x, levels, in_use, otherwise, name, call) {
  covered <- in_use | length(x) == length(levels)
  if (length(x) != sum(covered)) {
    abort_argument(x, name, paste("one number for each of", enumerate(levels)), call)
  }
  values <- rep(otherwise, length(levels))
  values[covered] <- x[match_classes(names(x), levels[covered], name, call)]
  values
}

# Check for one positive number per class.
# Gives doubles in the classes' order, as shares of the largest.
check_class_amounts <- function(x, name, classes, sizes, call) {
  if (!is.numeric(x) || length(x) == 0L || !all(is.finite(x) & x > 0 & x / max(x) > 1e-100)) {
    abort_argument(x, name, "one positive number for each class", call)
  }
  per_level(x / max(x), classes, sizes > 0, 1, name, call)
}

# An ensemble that has no trees yet. Beside what the engine reads, it keeps what `grow()` and
# `combine()` need: the `recipes`, the test set's response `test_y`, the `options` that say what to
# report, and whether the classes are `ordered`.
new_ensemble <- function(problem, recipe, settings, call) {
  predictors <- problem$predictors
  common <- list(
    format = forest_format,
    nominal = unname(!vapply(predictors$levels, is.null, NA) & !predictors$ordered),
    recipes = list(recipe), test_y = problem$test[["y"]],
    options = settings[c("nPerm", forest_report_flags)]
  )
  if (problem$type == "regression") {
    return(c(common, list(responses = problem$truth)))
  }
  cutoff <- class_shares(settings, "cutoff", problem, call)
  if (is.null(cutoff)) cutoff <- rep(1 / length(problem$classes), length(problem$classes))
  c(common, list(
    class_sizes = class_sizes(problem), cutoff = cutoff, ordered = is.ordered(problem[["y"]])
  ))
}

# Each class's count of training rows.
class_sizes <- function(problem) {
  if (is.null(problem[["y"]])) c(1L, 1L) else tabulate(problem[["y"]], length(problem$classes))
}

class_shares <- function(settings, name, problem, call) {
  if (!is.null(settings[[name]])) {
    sizes <- class_sizes(problem)
    amounts <- check_class_amounts(settings[[name]], name, problem$classes, sizes, call)
    amounts / sum(amounts[sizes > 0L])
  }
}
