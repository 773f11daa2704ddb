# Which rows each tree draws, and the recipe that decides the trees (see engine-forest.R).

forest_recipe <- function(settings, problem, call) {
  copies <- if (problem$type == "unsupervised") 2L else 1L
  n_rows <- problem$predictors$n_rows * copies
  weights <- rep(problem$weights, copies)
  drawable <- if (is.null(weights)) rep(TRUE, n_rows) else weights > 0
  sampsize <- settings$sampsize
  if (!is.null(sampsize)) check_sampsize(sampsize, n_rows, call)
  strata <- if (length(sampsize) > 1L) rep(forest_strata(settings$strata, problem, call), copies)
  groups <- if (!is.null(settings$groups)) {
    codes <- as.integer(fitted_row_labels(settings$groups, "groups", problem, call))
    c(codes, if (copies == 2L) codes + max(codes))
  }
  if (!is.null(groups)) drawable <- group_leaders(groups, drawable, strata, weights, sampsize, call)
  sampsize <- sampsize %||% ceiling(sum(drawable) * if (settings$replace) 1 else 0.632)
  n_classes <- if (problem$type %in% c("survival", "unsupervised")) NA else length(problem$classes)
  # Seeds are doubles, and leave room below for the synthetic columns and above for more trees.
  first_seed <- 2^32 + sum(floor(stats::runif(2L) * 2^26) * c(2^26, 1))
  list(
    n_rows = n_rows, replace = settings$replace, weights = weights, groups = own_copy(groups),
    draws = stratum_draws(floor(sampsize), strata, drawable, settings, call),
    strata = if (!is.null(strata)) own_copy(as.integer(strata)),
    mtry = settings$mtry, node_size = settings$nodesize, max_leaves = settings$maxnodes,
    max_depth = settings$maxdepth,
    monotone = check_monotone(settings$monotone, problem, n_classes, call),
    seeds = first_seed + seq_len(settings$ntree)
  )
}

some_trees <- function(recipe, positions) {
  recipe$seeds <- recipe$seeds[positions]
  recipe
}

# One recipe for all of a forest's trees, if they agree in their `fields`.
joint_recipe <- function(recipes, fields, what, call) {
  settings <- lapply(recipes, function(recipe) lapply(fields, function(field) recipe[[field]]))
  if (length(recipes) == 0L || !all(vapply(settings, is_equal, NA, settings[[1L]]))) {
    abort("fit", "A combination of forests with different data or settings ", what, ".",
      call = call
    )
  }
  recipe <- recipes[[1L]]
  recipe$seeds <- unlist(lapply(recipes, `[[`, "seeds"))
  recipe
}

sampling_fields <- c("n_rows", "draws", "replace", "strata", "groups", "weights")

check_sampsize <- function(sampsize, n_rows, call) {
  if (!is.numeric(sampsize) || anyNA(sampsize) || any(sampsize < 0) || all(sampsize < 1)) {
    abort_argument(sampsize, "sampsize", "a positive number of rows, or one per stratum", call)
  }
  check_draws(sum(as.double(sampsize)), most_draws(n_rows), call)
}

check_draws <- function(draws, most, call) {
  if (draws > most) {
    abort("limit", "`sampsize` may be at most ", as.integer(most), " here.", call = call)
  }
}

most_draws <- function(n_rows) {
  min(max(100 * n_rows, 1e6), .Machine$integer.max)
}

forest_strata <- function(strata, problem, call) {
  if (is.null(strata) && problem$type != "classification") {
    abort("argument", "`sampsize` is a vector, which needs `strata`.", call = call)
  }
  if (is.null(strata)) problem[["y"]] else fitted_row_labels(strata, "strata", problem, call)
}

# A factor with a label for each fitted row. The rows that were dropped may have one too.
fitted_row_labels <- function(labels, name, problem, call) {
  n_rows <- problem$predictors$n_rows
  if (is.atomic(labels) && !is.null(labels)) labels <- read_column(labels, name, call)
  if (length(labels) > n_rows && length(labels) == n_rows + length(problem$na_action)) {
    labels <- labels[-problem$na_action]
  }
  if (!is.atomic(labels) || length(labels) != n_rows) {
    abort_argument(labels, name, paste("a label for each of the", n_rows, "rows"), call)
  }
  if (anyNA(labels)) abort("argument", "`", name, "` has missing values.", call = call)
  if (is.character(labels)) {
    text_to_factor(labels)
  } else if (name == "groups") {
    match(bare(labels), bare(labels)) # Long numbers that differ can have the same text.
  } else {
    as.factor(labels)
  }
}

# Which rows are drawn for their groups: the first of each that is `drawable`.
group_leaders <- function(groups, drawable, strata, weights, sampsize, call) {
  rows <- which(drawable)
  leaders <- rows[match(groups[rows], groups[rows])]
  for (labels in list(strata, weights)) {
    if (any(labels[rows] != labels[leaders])) {
      abort("argument", "The rows of a group are drawn together, so they must have the same ",
        "stratum and the same weight, unless that is 0.",
        call = call
      )
    }
  }
  if (all(leaders == leaders[1L])) {
    abort("argument", "`groups` must have two groups or more.", call = call)
  }
  sizes <- tabulate(leaders, length(groups))
  check_draws(sum(sampsize %||% sum(sizes > 0L)), .Machine$integer.max %/% max(sizes), call)
  sizes > 0L
}

stratum_draws <- function(sampsize, strata, drawable, settings, call) {
  draws <- as.double(sampsize)
  sizes <- sum(drawable)
  if (!is.null(strata)) {
    sizes <- tabulate(strata[drawable], nlevels(strata))
    draws <- per_level(sampsize, levels(strata), sizes > 0L, 0, "sampsize", call)
  }
  short <- which(draws > sizes & (!settings$replace | sizes == 0L))[1L]
  if (!is.na(short)) {
    abort("argument", "`sampsize` asks for ", as.integer(draws[short]),
      if (is.null(settings$groups)) " rows" else " groups",
      if (!is.null(strata)) paste0(" of `", levels(strata)[short], "`"), ", but there are ",
      sizes[short], " to draw", if (!settings$replace) " without replacement", ".",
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

# How often a tree draws each row, on average.
expected_draws <- function(recipe) {
  chances <- weights_or_ones(recipe$weights, recipe$n_rows)
  strata <- recipe$strata %||% rep(1L, recipe$n_rows)
  is_drawn <- !duplicated(replace(recipe$groups %||% seq_along(chances), chances == 0, NA))
  totals <- stats::ave(chances * is_drawn, strata, FUN = sum)
  ifelse(chances > 0, recipe$draws[strata] * chances / totals, 0)
}

# `values`, with `NA` in the rows of weight 0, which count in no error.
judged <- function(values, weights) {
  if (is.null(weights) || is.null(values)) values else `is.na<-`(values, weights == 0)
}
