# Variable importance for vip, which reads an `rpart()` fit by itself.

# nolint start: object_name_linter. The generic is in a suggested package.

#' @exportS3Method vip::vi_model
vi_model.ironbark_tree <- function(object, ...) {
  vi_table(ranked_importance(open_fit(object, method_call(), "tree", "object")), "Deviance")
}

# vip's own method needs the randomForest package.
#' @exportS3Method vip::vi_model
vi_model.ironbark_forest <- function(object, ...) {
  measures <- importance(object, ...)
  overall <- max(1L, ncol(measures) - 1L)
  vi_table(stats::setNames(measures[, overall], rownames(measures)), colnames(measures)[overall])
}

# nolint end

vi_table <- function(figures, type) {
  table <- tibble::tibble(Variable = names(figures), Importance = unname(figures))
  structure(table, type = type, class = c("vi", class(table)))
}
