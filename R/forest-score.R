# A few plain rows from a forest, as a service asks for them. R would spend several times as long on
# checking the fit and reading the rows as the trees take. So what it works out for one call is kept
# for the next, and the engine reads the rows itself.

most_scored_rows <- 64L

# Paths from a request to all that its plan rests on: a string picks an element, and a symbol an
# attribute. The parts are kept with the plan, so none is of the training rows.
scoring_paths <- local({
  below <- function(stem, steps) lapply(steps, function(step) c(as.list(stem), step))
  c(
    list(columns = list("frame", quote(names)), list("type")),
    below("fit", c(alist(class, xlevels), "type", "classes", "ntree", "coefs")),
    below(c("fit", "terms"), alist(variables, predvars, dataClasses, offset)),
    below(c("fit", "ironbark"), list(
      "version", "predictors", "response", "settings", alist("source", names), alist("rows", names)
    )),
    below(c("fit", "ensemble"), list(
      "format", "n_levels", "cutoff", "class_sizes", "class_weights", "ordered",
      c("trees", "n_nodes"), c("trees", "used")
    ))
  )
})

last_scoring <- new.env(parent = emptyenv())

# What `predict()` gives for these arguments alone, or `NULL` if it must read the rows in full.
score_few_rows <- function(fit, newdata, type, call) {
  n_rows <- if (inherits(newdata, "data.frame")) .row_names_info(newdata, 2L) else 0L
  if (n_rows == 0L || n_rows > most_scored_rows) return(NULL)
  request <- list(fit = fit, frame = newdata, type = type)
  plan <- last_scoring$plan
  scores <- if (is.null(plan)) FALSE else engine_score(request, n_rows, plan, call)
  if (is.logical(scores)) {
    parts <- engine_pick_parts(request, scoring_paths, call)
    # data.table renames and reorders columns in place.
    is_shared <- names(scoring_paths) == "columns"
    parts[is_shared] <- own_copy(parts[is_shared])
    plan <- c(list(paths = scoring_paths, parts = parts), scoring_plan(fit, newdata, type, call))
    last_scoring$plan <- plan
    scores <- engine_score(request, n_rows, plan, call)
  }
  if (is.null(scores)) return(NULL)
  row_names <- as.character(attr(newdata, "row.names"))
  if (plan$gives_shares) {
    attributes(scores) <- list(
      dim = c(n_rows, length(plan$labels$levels)), dimnames = list(row_names, plan$labels$levels)
    )
    return(with_class_weights(scores, plan$class_weights))
  }
  attributes(scores) <- c(list(names = row_names), plan$labels)
  if (plan$picks_class) scores else bias_corrected(scores, plan$coefs)
}

# The class of a column of each kind that is read as it is stored.
stored_classes <- list(number = NULL, logical = NULL, date = "Date", time = c("POSIXct", "POSIXt"))

# Per predictor, its `sources` among the columns (0 if no tree needs it), its `levels` or its
# `classes`, and whether it is `ordered`; and the form of the answer. It `is_plain` only if each
# predictor is a column as it stands.
scoring_plan <- function(fit, newdata, type, call) {
  if (!has_current_record(fit)) return(list(is_plain = FALSE))
  fit <- unclass(open_fit(fit, call, "forest", "object"))
  type <- forest_prediction_type(fit, type, TRUE, call)
  ensemble <- forest_ensemble(fit, call)
  layout <- fit$ironbark$predictors
  xlevels <- attr(fit, "xlevels")
  plan <- reading_plan(bare_terms(fit), layout, xlevels, split_columns(ensemble), TRUE, call = call)
  needed <- plan$needed
  sources <- match(plan$variables$names, names(newdata))
  is_plain <- type %in% c("response", "prob") && length(sources) == length(needed) &&
    !anyNA(sources) && anyDuplicated.default(names(newdata)) == 0L &&
    !any(plan$variables$is_computed, layout$column > 0L, layout$missing_level) &&
    all(layout$kind[needed] %in% c(names(stored_classes), "factor", "ordered"))
  if (!is_plain) return(list(is_plain = FALSE))
  has_classes <- !is.null(fit[["classes"]])
  list(
    is_plain = TRUE, class_weights = ensemble[["class_weights"]],
    sources = replace(integer(length(layout$name)), needed, sources), levels = plan$levels,
    classes = stored_classes[layout$kind], ordered = plan$ordered,
    picks_class = has_classes && type == "response", gives_shares = type == "prob",
    labels = if (has_classes) class_attributes(fit$classes, ensemble), coefs = fit[["coefs"]]
  )
}
