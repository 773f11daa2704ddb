# Reads an rpart fit back for the engine. Users and packages edit fits, so the list is the model:
# nothing is cached, and nothing in it is trusted.

check_rpart <- function(fit, name, call) {
  if (!inherits(fit, "rpart") || !is.list(fit)) {
    abort_argument(fit, name, "a fit from `rpart()`", call)
  }
  require_part(is.data.frame(fit$frame) && .row_names_info(fit$frame, 2L) > 0L, "frame", call)
}

rpart_tree <- function(fit, call, variables = names(fit$ordered)) {
  frame <- unclass(fit$frame)
  splits <- fit[["splits"]]
  if (!is.null(splits) && !(is.matrix(splits) && is.double(splits) && ncol(splits) == 5L)) {
    abort_damaged("splits", call)
  }
  csplit <- fit[["csplit"]]
  if (is.double(csplit)) storage.mode(csplit) <- "integer"
  list(
    number = as.integer(attr(fit$frame, "row.names")),
    column = match(frame$var, c(leaf_label, variables)) - 1L, weight = frame$wt,
    n_competitors = frame$ncompete, n_surrogates = frame$nsurrogate,
    split_column = match(dimnames(splits)[[1L]], variables), splits = splits, level_sides = csplit
  )
}

# How a fit treats rows that lack a predictor.
fit_routing <- function(fit, call) {
  usesurrogate <- if (is.list(fit$control)) fit$control$usesurrogate
  if (!is.atomic(usesurrogate) || !isTRUE(usesurrogate %in% 0:2)) {
    abort_damaged("control$usesurrogate", call)
  }
  rpart_routing(as.integer(usesurrogate))
}

# A numeric column of a fit's frame.
# Gives a vector with an element per node or, for `"yval2"`, a matrix with a row per node.
node_column <- function(fit, name, call) {
  column <- .subset2(fit$frame, name)
  n_nodes <- .row_names_info(fit$frame, 2L)
  if (!is.numeric(column) || NROW(column) != n_nodes || is.matrix(column) != (name == "yval2")) {
    abort_damaged(paste0("frame$", name), call)
  }
  column
}

# A fit's table of complexities.
fit_cptable <- function(fit, call) {
  cptable <- fit$cptable
  is_sound <- is.matrix(cptable) && is.numeric(cptable) && all(dim(cptable) >= c(1L, 3L))
  require_part(is_sound && !anyNA(cptable[, 1:2]), "cptable", call)
  cptable
}
