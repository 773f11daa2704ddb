# Checks a forest's settings.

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
  type <- forest_type(y)
  n_columns <- length(training$predictors$columns)
  settings <- as.list(formals(randomForest.default))[forest_setting_names()]
  settings[c("sampsize", "strata", "cutoff")] <- list(NULL)
  settings[c("mtry", "nodesize")] <- switch(type,
    regression = list(max(n_columns %/% 3L, floor(sqrt(n_columns)), 1L), 5),
    survival = list(ceiling(sqrt(n_columns)), 15),
    list(floor(sqrt(n_columns)), 1)
  )
  settings$proximity <- is.null(y)
  settings$keep.forest <- !is.null(y) && is.null(given[["xtest"]])
  settings[names(given)] <- given

  if (is.character(settings$importance)) abort_ranger_name("importance", call)
  flags <- c("replace", forest_report_flags)
  settings[flags] <- lapply(flags, function(name) check_flag(settings[[name]], name, call))
  check_count(settings$ntree, "ntree", 1, forest_max_trees, call)
  check_count(settings$nPerm, "nPerm", 1, forest_max_shuffles, call)
  check_number(settings$nodesize, "nodesize", 0, call = call)
  if (!is.null(settings$maxnodes)) check_number(settings$maxnodes, "maxnodes", 1, call = call)
  if (!is.null(settings$maxdepth)) check_count(settings$maxdepth, "maxdepth", 1, call = call)
  settings$mtry <- check_mtry(settings$mtry, n_columns, call)
  settings$do.trace <- check_trace(settings$do.trace, call)
  check_cluster(settings$cluster, call)
  check_forest_type(settings, type, call)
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

check_forest_type <- function(settings, type, call) {
  for (name in c("classwt", "cutoff")) {
    if (type %in% c("regression", "survival") && !is.null(settings[[name]])) {
      abort("argument", "`", name, "` is for classification only.", call = call)
    }
  }
  if (type != "regression" && isTRUE(settings$corr.bias)) {
    abort("argument", "`corr.bias` is for regression only.", call = call)
  }
}

# What to do in place of each of ranger's arguments.
ranger_hints <- c(
  num.trees = "Use `ntree`", min.node.size = "Use `nodesize`", min.bucket = "See `nodesize`",
  max.depth = "Use `maxdepth`", case.weights = "Use `weights`", class.weights = "Use `classwt`",
  sample.fraction = "Use `sampsize`, a number of rows", write.forest = "Use `keep.forest`",
  local.importance = "Use `localImp`", verbose = "Use `do.trace`", seed = "Call `set.seed()`",
  num.threads = "Set `options(ironbark.threads = )`", inbag = "See `groups` and `strata`",
  dependent.variable.name = "Give a formula, or `x` and `y`",
  status.variable.name = "Give a `Surv()` response", classification = "Give a factor response",
  time.interest = "Use `predict(type = \"survival\", times = )`", node.stats = "See `getTree()`",
  holdout = "Rows of weight 0 are predicted out of bag; or give `xtest` and `ytest`",
  importance = "Impurity is always measured, and `importance = TRUE` adds permutations",
  scale.permutation.importance = "Use `importance(fit, scale = )`",
  probability = "Any classification forest has `predict(type = \"prob\")`",
  quantreg = "Any regression forest has `predict(type = \"quantile\")`", quantiles = "Use `probs`",
  respect.unordered.factors = "Leave it out: each node finds its own sets of levels",
  splitrule = "Leave it out: the response decides", oob.error = "Leave it out: it is always known",
  stats::setNames(rep("ironbark has no such setting", 9L), c(
    "num.random.splits", "alpha", "minprop", "poisson.tau", "split.select.weights",
    "always.split.variables", "regularization.factor", "regularization.usedepth", "save.memory"
  ))
)

check_not_ranger <- function(names, call) {
  names <- names[names %in% names(ranger_hints) & names != "importance"]
  if (length(names) > 0L) abort_ranger_name(names[1L], call)
}

abort_ranger_name <- function(name, call) {
  abort("argument", "`", name, "` is given as ranger takes it. ", ranger_hints[[name]], ".",
    call = call
  )
}
