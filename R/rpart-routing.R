# Checks an rpart fit, and reads it back for the engine. Users and packages edit fits, so the list
# is the model, and nothing is cached.

check_rpart <- function(fit, call) {
  n_nodes <- if (is.data.frame(fit[["frame"]])) .row_names_info(fit$frame, 2L) else 0L
  if (n_nodes == 0L) abort_damaged("frame", call)
  frame <- unclass(fit$frame)
  for (name in c("n", "dev", "yval", "complexity")) {
    column <- frame[[name]]
    if (!is.numeric(column) || length(column) != n_nodes || !is.null(dim(column))) {
      abort_damaged(paste0("frame$", name), call)
    }
  }
  method <- fit[["method"]]
  is_sound <- is.character(method) && length(method) == 1L &&
    any(method == c(rpart_method_names, "user"))
  require_part(is_sound && is_number(fit[["numresp"]], 1, Inf), "method", call)
  if (method == "class") check_rpart_classes(fit, n_nodes, call)
  values <- frame[["yval2"]]
  is_sound <- is.null(values) || is.numeric(values) && identical(dim(values)[-2L], n_nodes)
  require_part(is_sound, "frame$yval2", call)
  has_rates <- method == "poisson" || method == "exp"
  require_part(!has_rates || identical(names(fit$parms), c("shrink", "method")), "parms", call)

  splits <- fit[["splits"]]
  require_part(is.null(splits) || is.double(splits) && identical(ncol(splits), 5L), "splits", call)
  table <- fit[["cptable"]]
  is_sound <- is.matrix(table) && is.numeric(table) && all(dim(table) >= c(1L, 3L))
  require_part(is_sound && !anyNA(table[, 1:2]), "cptable", call)
  usesurrogate <- if (is.list(fit[["control"]])) fit$control[["usesurrogate"]]
  is_sound <- is.atomic(usesurrogate) && length(usesurrogate) == 1L && any(usesurrogate == 0:2)
  require_part(is_sound, "control$usesurrogate", call)
}

check_rpart_classes <- function(fit, n_nodes, call) {
  parms <- fit[["parms"]]
  is_sound <- is.list(parms) && is.numeric(parms$prior) && is_number(parms$split, 1, 2) &&
    has_numbers(parms$loss, rep(length(parms$prior), 2L))
  require_part(is_sound, "parms", call)
  # The rpart package leaves out unused classes at the end.
  n_classes <- length(parms$prior)
  require_part(length(attr(fit, "ylevels")) >= n_classes, "ylevels", call)
  frame <- unclass(fit$frame)
  require_part(has_numbers(frame$yval2, c(n_nodes, 2L * n_classes + 2L)), "frame$yval2", call)
  require_part(!anyNA(match(frame$yval, seq_len(n_classes))), "frame$yval", call)
}

rpart_tree <- function(fit, variables = names(.subset2(fit, "ordered"))) {
  frame <- unclass(.subset2(fit, "frame"))
  splits <- .subset2(fit, "splits")
  csplit <- .subset2(fit, "csplit")
  if (is.double(csplit)) storage.mode(csplit) <- "integer"
  list(
    number = as.integer(attr(frame, "row.names")),
    column = match(frame$var, c(leaf_label, variables)) - 1L, weight = frame$wt,
    n_competitors = frame$ncompete, n_surrogates = frame$nsurrogate,
    split_column = match(dimnames(splits)[[1L]], variables), splits = splits, level_sides = csplit
  )
}

fit_routing <- function(fit) {
  rpart_routing(as.integer(.subset2(fit, "control")$usesurrogate))
}
