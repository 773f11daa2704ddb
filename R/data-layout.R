# The predictors that a model's variables give: a matrix gives one for each of its columns.

# Gives the `columns`, and their `layout`: vectors with an element per predictor.
# * `name`: all distinct.
# * `variable`: its position in the model frame.
# * `column` and `header`: its position in a matrix and its name there; else 0 and "".
# * `kind` and `unit`: see `describe_column()`.
# * `missing_level`: whether a missing value belongs to the level "NA".
lay_out_predictors <- function(variables, terms) {
  variable <- term_positions(terms)
  columns <- variables[variable]
  name <- as.character(names(columns))
  column <- integer(length(columns))
  header <- character(length(columns))
  kind <- plain_classes(columns)
  matrices <- if (anyNA(kind)) which(vapply(columns, is.matrix, NA))
  if (length(matrices) > 0L) {
    parts <- lapply(columns, list)
    parts[matrices] <- lapply(columns[matrices], matrix_columns)
    headers <- as.list(header)
    headers[matrices] <- lapply(columns[matrices], function(x) colnames(x) %||% seq_len(ncol(x)))
    from <- rep.int(seq_along(parts), lengths(parts))
    header <- as.character(unlist(headers))
    name <- paste0(name[from], ifelse(lengths(parts)[from] > 1L, header, ""))
    column <- sequence(lengths(parts)) * (from %in% matrices)
    variable <- variable[from]
    columns <- as.list(unlist(parts, recursive = FALSE, use.names = FALSE))
    kind <- plain_classes(columns)
  }
  names(columns) <- name <- distinct_names(name, column > 0L)
  kind[kind == "numeric"] <- "number"
  unit <- rep.int(NA_character_, length(columns))
  for (j in seq_along(kind)[is.na(kind)]) {
    described <- describe_column(columns[[j]])
    kind[j] <- described[[1L]]
    unit[j] <- described[[2L]]
  }
  list(columns = columns, layout = list(
    name = name, variable = variable, column = column, header = header, kind = kind, unit = unit,
    missing_level = logical(length(columns))
  ))
}

# Make names differ from each other and from the mark of a leaf.
distinct_names <- function(names, yields) {
  if (anyDuplicated.default(c(leaf_label, names)) > 0L) {
    priority <- order(yields)
    names[priority] <- make.unique(c(leaf_label, names[priority]))[-1L]
  }
  names
}

has_levels <- function(kind) {
  kind == "factor" | kind == "ordered"
}

predictor_names <- function(fit) {
  .subset2(fit, "ironbark")$predictors$name
}

# The training levels of each predictor, or `NULL`.
fit_levels <- function(fit) {
  layout_levels(.subset2(fit, "ironbark")$predictors, attr(fit, "xlevels"))
}

layout_levels <- function(layout, xlevels) {
  levels <- vector("list", length(layout$name))
  is_factor <- has_levels(layout$kind)
  if (any(is_factor)) levels[is_factor] <- xlevels[layout$name[is_factor]]
  names(levels) <- layout$name
  levels
}
