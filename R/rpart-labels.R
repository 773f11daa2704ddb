#' The splits of an `rpart()` tree as text
#'
#' As [rpart::labels.rpart()], through which `print()` and `text()` describe splits, except that a
#' cut on a date or a time is shown as one: the first day or second on its upper side.
#'
#' @param object A fit from [rpart()].
#' @param ... Arguments of [rpart::labels.rpart()].
#' @return A string for each node or, with `collapse = FALSE`, a matrix of each node's two sides.
#' @examples
#' air <- transform(airquality, date = as.Date(paste(1973, Month, Day, sep = "-")))
#' labels(rpart(Temp ~ date, air))
#' @export
labels.ironbark_rpart <- function(object, ...) {
  labels <- NextMethod()
  fit <- open_fit(object, method_call(), "rpart", "object")
  table <- rpart_tree(fit)
  listed <- (table$column > 0L) + table$n_competitors + table$n_surrogates
  primary <- cumsum(c(1L, listed))[seq_along(listed)][table$column > 0L]
  cuts <- time_cuts(fit, table, table$splits[primary, 4L])
  if (!is.matrix(labels)) cuts <- cuts[tree_shape(table)$parent]
  at <- which(rep_len(!is.na(cuts), length(labels)))
  labels[at] <- paste0(sub("(< |>=)[^<=]*$", "\\1", labels[at]), rep_len(cuts, length(labels))[at])
  labels
}

# For each node that splits on a date or a time, its cut as one, and otherwise `NA`.
time_cuts <- function(fit, table, cuts) {
  layout <- fit$ironbark$predictors
  inner <- which(table$column > 0L)
  text <- rep(NA_character_, length(table$column))
  for (j in intersect(which(layout$kind %in% c("date", "time")), table$column)) {
    is_on <- table$column[inner] == j
    text[inner[is_on]] <- format_cuts(cuts[is_on], lapply(layout, `[`, j))
  }
  text
}
