# Brings a fit that an earlier release saved up to date. `open_fit()` calls this, so the
# rest of the package knows one format.

migrate_fit <- function(fit, call) {
  version <- if (is.list(fit[["ironbark"]])) fit[["ironbark"]][["version"]]
  if (is_number(version, record_version + 1L, Inf)) {
    abort("fit", "The fit was saved by a later version of ironbark. Update the package.",
      call = call
    )
  }
  require_part(is.null(fit[["ironbark"]]), "ironbark", call)
  fit <- tryCatch(from_release_0_1(fit), error = function(error) abort_damaged("terms", call))
  is_format_1 <- is.list(fit[["ensemble"]]) && identical(fit$ensemble[["format"]], 1L)
  if (is_format_1) fit$ensemble <- from_forest_format_1(fit$ensemble, fit_levels(fit), call)
  fit
}

# Format 1 had a list per tree, whose predictions were added up as a running mean. Its leaves had
# neither shares nor draws, so each counts as pure, and what needs the draws asks for a new fit.
from_forest_format_1 <- function(ensemble, levels, call) {
  nominal <- ensemble[["nominal"]]
  require_part(is.logical(nominal) && length(nominal) == length(levels), "ensemble", call)
  ensemble$nominal <- NULL
  ensemble$format <- forest_format
  ensemble$n_levels <- nominal_level_counts(levels, !nominal %in% TRUE)
  ensemble$running_mean <- TRUE
  has_trees <- !is.null(ensemble[["trees"]])
  if (has_trees) ensemble$trees <- engine_migrate_trees(ensemble, call)
  # Today's trees would differ from those that were not kept, and priors and weights of 0 now work
  # in another way.
  mark <- function(recipe) {
    require_part(is.list(recipe), "ensemble$recipes", call)
    if (!has_trees || !is.null(recipe$prior) || 0 %in% recipe$weights) recipe$is_obsolete <- TRUE
    recipe
  }
  if (!is.null(ensemble[["recipes"]])) ensemble$recipes <- lapply(ensemble$recipes, mark)
  ensemble
}

# A fit from the rpart package reads as one of release 0.1.0, but has its costs only in its call.
from_rpart_package <- function(fit, call) {
  fit <- migrate_fit(fit, call)
  cost <- evaluate(fit$call$cost, NULL, terms_scope(fit$terms), "`cost`", call)
  fit$ironbark$settings$cost <- cost
  fit
}

# Release 0.1.0 had no record. Its state lay in attributes of the terms and of the fit, where data
# needed any.
from_release_0_1 <- function(fit) {
  terms <- fit$terms
  old <- attributes(terms)
  recipe <- attr(fit, "recipe")
  variables <- empty_variables(old)
  layout <- lay_out_predictors(variables, terms)$layout
  layout$unit[layout$kind == "number"] <- "unknown"

  constants <- Filter(is_plain_value, old$constants)
  exprs <- as.list(old$predvars)[-1L]
  names <- setdiff(unlist(lapply(exprs[are_computed(exprs)], free_names)), names(old$constants))
  inputs <- lapply(stats::setNames(nm = names), function(name) {
    if (name %in% names(old$inputs)) old$inputs[[name]] else numeric()
  })
  attr(terms, "predvars") <- as.call(c(quote(list), lapply(exprs, with_values, constants)))
  attributes(terms)[c(
    "time_units", "matrix_columns", "constants", "inputs", "implied", "ironbark_cost",
    "ironbark_offset"
  )] <- NULL

  grown_by <- as.list(recipe$call %||% fit$call)
  is_tree <- inherits(fit, "tree")
  na_action <- if (is_tree) recipe$na_action %||% "na.pass" else "keep_partial"
  if ("na.action" %in% names(grown_by)) na_action <- grown_by$na.action %||% "na.pass"
  if (is.language(na_action) && "na.tree.replace" %in% all.names(na_action)) {
    levels <- as.list(attr(fit, "xlevels"))[layout$name]
    layout$missing_level <- unname(vapply(levels, is.element, NA, el = "NA"))
  }
  response <- if (is_tree) empty_time(recipe$unit) else variables[[1L]]
  training <- list(
    reading = list(predictors = layout, response = describe_column(response), inputs = inputs),
    source = list(na_action = na_action, implied = old$implied, call = recipe$call),
    rows = list(observed = attr(fit, "observed"))
  )
  settings <- if (is_tree) recipe[c("limits", "split")] else list(cost = old$ironbark_cost)
  offset <- old$ironbark_offset %||% fit[["offset"]]
  record <- new_record(training, settings, attr(fit, "exact_splits"), offset, fingerprint = NULL)
  fit$terms <- terms
  fit$model <- recipe$model %||% fit[["model"]]
  fit$offset <- NULL
  attributes(fit)[c("recipe", "exact_splits", "observed")] <- NULL
  fit$ironbark <- record
  fit
}

# Variables without rows, of the kinds that the attributes of old terms describe.
empty_variables <- function(old) {
  empty <- function(class, position) {
    header <- old$matrix_columns[[position]]
    x <- switch(class,
      factor = ,
      character = character(),
      ordered = ordered(character()),
      logical = logical(),
      empty_time(old$time_units[position])
    )
    if (!is.null(header)) {
      matrix(x, 0L, length(header), dimnames = list(NULL, header))
    } else if (startsWith(class, "nmatrix.")) {
      matrix(x, 0L, as.integer(substring(class, nchar("nmatrix.") + 1L)))
    } else {
      x
    }
  }
  Map(empty, old$dataClasses, as.character(seq_along(old$dataClasses)))
}

empty_time <- function(unit) {
  if (length(unit) == 0L || is.na(unit)) return(numeric())
  none <- numeric()
  switch(unit, Date = .Date(none), POSIXct = .POSIXct(none), .difftime(none, unname(unit)))
}

# Fits of release 0.1.0 and of the rpart package have no fingerprint. `fitted_rows()` knows their
# rows by their names, their response and the nodes that they reach.

old_row_names <- function(fit) {
  y <- fit[["y"]]
  names(fit[["where"]]) %||% rownames(fit[["votes"]]) %||% rownames(y) %||% names(y)
}

subset_by_name <- function(fit, arguments, data, scope, call) {
  draw <- function() row_choices(arguments["subset"], data, scope, scope, NULL, call)$subset
  subset <- draw()
  if (identical(subset, draw())) subset else old_row_names(fit) %||% stop("The `subset` is random.")
}

has_old_response <- function(fit, training) {
  y <- fit[["y"]]
  response <- training[["response"]]
  if (is.null(y) || is.matrix(y) || identical(fit[["method"]], "user")) return(TRUE)
  if (identical(fit[["method"]], "class")) response <- as_classes(response)
  if (!inherits(fit, "randomForest")) response <- subtract_offset(bare(response), training$offset)
  isTRUE(all(bare(y) == bare(response)))
}

has_old_leaves <- function(fit, training) {
  if (inherits(fit, "randomForest")) {
    return(TRUE) # `grow()` sees whether the old trees make their old errors.
  }
  tree <- if (inherits(fit, "tree")) tree_routing(fit) else rpart_tree(fit)
  # A row that stops short, for the lack of a value, is one that rpart may have placed otherwise.
  nodes <- engine_route(tree, training$predictors, FALSE, "stay", call = NULL)
  all(nodes == fit$where | tree$column[nodes] > 0L)
}
