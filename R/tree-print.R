#' Print a `tree()` fit, or label its nodes
#'
#' `print()` gives a line to each node, indented by its depth: the node's number, the condition
#' that leads to it, its weight, its deviance, its prediction and, for classes, their shares. Cuts
#' are shown to six digits, and are used in full.
#'
#' @param x,object A fit from [tree()].
#' @param pretty How levels are written: `0` or `FALSE` in full, `NULL` as one letter each, and a
#'   positive number or `TRUE` abbreviated to at least that length.
#' @param spaces Count: the indent per level of depth.
#' @param digits Count of significant digits.
#' @param collapse Flag: one label per node, for the condition that leads to it? Otherwise a
#'   matrix with the two sides of each node's own split.
#' @param ... Ignored.
#' @return `print()` gives `x`, invisibly. `labels()` gives a character vector or matrix.
#' @examples
#' fit <- tree(weight ~ feed, chickwts)
#' fit
#' labels(fit)
#' @export
print.ironbark_tree <- function(x, pretty = 0, spaces = 2, digits = getOption("digits") - 3, ...) {
  call <- method_call()
  check_count(spaces, "spaces", max = 100, call = call)
  digits <- shown_digits(digits, call)
  x <- open_fit(x, call, "tree", "x")
  table <- tree_routing(x)
  shape <- tree_shape(table)
  labels <- arrival_labels(split_labels(x, table, pretty, call), table, shape)
  frame <- unclass(x$frame)
  prediction <- format_node_values(frame$yval, digits)
  if (!is.null(frame$yprob)) {
    shares <- apply(format(frame$yprob, digits = digits), 1L, paste, collapse = " ")
    prediction <- paste(prediction, "(", shares, ")")
  }
  writeLines(c(
    paste0("node), split, n, deviance, yval", if (!is.null(frame$yprob)) ", (yprob)"),
    "      * denotes terminal node\n",
    paste(
      sprintf("%*d)", spaces * shape$depth + nchar(max(table$number)), table$number),
      labels, round(frame$n, 2L), format_node_values(frame$dev, digits), prediction,
      c(" ", "*")[shape$is_leaf + 1L]
    )
  ))
  invisible(x)
}

#' @rdname print.ironbark_tree
#' @export
labels.ironbark_tree <- function(object, pretty = TRUE, collapse = TRUE, ...) {
  call <- method_call()
  is_per_node <- check_flag(collapse, "collapse", call)
  object <- open_fit(object, call, "tree", "object")
  table <- tree_routing(object)
  labels <- split_labels(object, table, pretty, call)
  if (is_per_node) arrival_labels(labels, table, tree_shape(table)) else labels
}

shown_digits <- function(digits, call) {
  max(1, check_number(digits, "digits", max = 22, call = call))
}

format_node_values <- function(values, digits, trim = FALSE) {
  if (is.numeric(values)) format(signif(values, digits), trim = trim) else as.character(values)
}

split_labels <- function(fit, table, pretty, call) {
  xlevels <- attr(fit, "xlevels")
  require_part(is.list(xlevels), "xlevels", call)
  check_routing(list(tree = table, use_surrogates = FALSE, unplaced = "stay"), xlevels, call)
  if (!is.null(pretty)) {
    check_number(if (is.logical(pretty)) +pretty else pretty, "pretty", min = 0, call = call)
    if (pretty > 0) {
      used <- unique(table$split_column[table$splits[, "ncat"] > 1])
      xlevels[used] <- lapply(xlevels[used], abbreviate, minlength = pretty)
    }
  }
  sides <- side_labels(
    table,
    function(sign, cut) sprintf(" %s %g", sign, cut),
    function(codes, column) paste(":", paste(xlevels[[column]][codes], collapse = ","))
  )
  cuts <- time_cuts(fit, table, table$splits[, "index"])
  sides[!is.na(cuts), ] <- paste(rep(c(" <", " >="), each = sum(!is.na(cuts))), cuts[!is.na(cuts)])
  if (is.null(pretty)) {
    on_levels <- startsWith(sides, ":")
    sides[on_levels] <- fit$frame$splits[on_levels]
  }
  matrix(paste0(fit$frame$var, sides), ncol = 2L)
}

arrival_labels <- function(labels, table, shape) {
  sides <- cbind(shape$parent, 1L + table$number %% 2L)
  c("root", labels[sides[-1L, , drop = FALSE]])
}
