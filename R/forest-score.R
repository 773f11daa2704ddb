# A few plain rows from a forest, as a service asks for them. R would spend several times as long on
# checking the fit and reading the rows as the trees take. So what it works out for one call is kept
# for the next, and the engine reads the rows itself.

most_scored_rows <- 64L

# What `predict()` gives for these arguments alone, or `NULL` if it must read the rows in full.
score_few_rows <- function(fit, newdata, type, call) {
  if (!is.list(fit) || !inherits(newdata, "data.frame")) return(NULL)
  n_rows <- .row_names_info(newdata, 2L)
  record <- .subset2(fit, "ironbark")
  ensemble <- .subset2(fit, "ensemble")
  trees <- if (is.list(ensemble)) ensemble[["trees"]]
  if (n_rows == 0L || n_rows > most_scored_rows || !is.list(record) || !is.list(trees)) return(NULL)
  terms <- .subset2(fit, "terms")
  # All that the plan reads, and nothing that grows with the training rows. To pick several parts
  # at once by their names would take ten times as long.
  question <- list(
    type, attr(newdata, "names"), oldClass(fit), attr(fit, "xlevels"), .subset2(fit, "type"),
    .subset2(fit, "classes"), .subset2(fit, "ntree"), .subset2(fit, "coefs"),
    attr(terms, "variables"), attr(terms, "predvars"), attr(terms, "dataClasses"),
    attr(terms, "offset"), record[["version"]], record[["predictors"]], record[["response"]],
    is.list(record[["source"]]), is.list(record[["settings"]]), typeof(record[["rows"]]),
    trees[["n_nodes"]], trees[["used"]], ensemble[["format"]], ensemble[["n_levels"]],
    ensemble[["cutoff"]], ensemble[["class_sizes"]], ensemble[["class_weights"]],
    ensemble[["ordered"]]
  )
  plan <- scoring_plan(question, fit, newdata, type, call)
  scores <- if (!is.null(plan)) engine_score(ensemble, newdata, n_rows, plan, call)
  if (is.null(scores)) return(NULL)
  row_names <- as.character(attr(newdata, "row.names"))
  if (plan$gives_shares) {
    attributes(scores) <- list(
      dim = c(n_rows, length(plan$labels$levels)), dimnames = list(row_names, plan$labels$levels)
    )
    return(with_class_weights(scores, ensemble[["class_weights"]]))
  }
  attributes(scores) <- c(list(names = row_names), plan$labels)
  if (plan$picks_class) scores else bias_corrected(scores, plan$coefs)
}

# The class of a column of each kind that is read as it is stored.
stored_classes <- list(number = NULL, logical = NULL, date = "Date", time = c("POSIXct", "POSIXt"))

# Per predictor, its `sources` among the columns (0 if no tree needs it), its `levels` or its
# `classes`, and whether it is `ordered`; and the form of the answer. `NULL` unless each predictor
# is a column as it stands.
scoring_plan <- with_last_answer(function(fit, newdata, type, call) {
  if (!identical(.subset2(fit, "ironbark")[["version"]], record_version)) return(NULL)
  fit <- unclass(open_fit(fit, call, "forest", "object"))
  type <- forest_prediction_type(fit, type, TRUE, call)
  ensemble <- forest_ensemble(fit, call)
  layout <- fit$ironbark$predictors
  plan <- reading_plan(fit, split_columns(ensemble), with_offset = TRUE)
  needed <- plan$needed
  sources <- match(plan$variables$names, names(newdata))
  is_plain <- type %in% c("response", "prob") && length(sources) == length(needed) &&
    !anyNA(sources) && anyDuplicated.default(names(newdata)) == 0L &&
    !any(plan$variables$is_computed, layout$column > 0L, layout$missing_level) &&
    all(layout$kind[needed] %in% c(names(stored_classes), "factor", "ordered"))
  if (!is_plain) return(NULL)
  has_classes <- !is.null(fit[["classes"]])
  list(
    sources = replace(integer(length(layout$name)), needed, sources), levels = plan$levels,
    classes = stored_classes[layout$kind], ordered = plan$ordered,
    picks_class = has_classes && type == "response", gives_shares = type == "prob",
    labels = if (has_classes) class_attributes(fit$classes, ensemble), coefs = fit[["coefs"]]
  )
})
