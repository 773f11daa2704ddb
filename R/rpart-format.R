# The functions through which rpart's print(), summary() and text() describe nodes. A fit holds
# them as `functions`, and rpart fixes their arguments:
#
#   yval    numeric vector, or matrix with a row per node: `yval2` if there is one, else `yval`
#   dev, wt, n   numeric: each node's risk, weight and count of rows
#   ylevel  character or NULL: the classes
#   digits, nsmall   counts: significant digits, and the fewest decimals
#   use.n   flag: show counts too?

# Numbers as C's `%g` writes them, each on its own.
format_each <- function(x, digits = getOption("digits"), format = paste0("%.", digits, "g")) {
  structure(sprintf(format, x), dim = dim(x))
}

paste_rows <- function(text, separator = " ") {
  do.call(paste, c(asplit(text, 2L), sep = separator))
}

node_classes <- function(yval, ylevel) {
  if (is.null(ylevel)) as.character(yval[, 1L]) else ylevel[yval[, 1L]]
}

# nolint start: object_name_linter.

summarise_mean_node <- function(yval, dev, wt, ylevel, digits) {
  paste0("  mean=", format_each(yval, digits), ", MSE=", format_each(dev / wt, digits))
}

label_mean_node <- function(yval, dev, wt, ylevel, digits, n, use.n) {
  means <- format_each(yval, digits)
  if (use.n) paste0(means, "\nn=", n) else means
}

summarise_rate_node <- function(yval, dev, wt, ylevel, digits) {
  paste0(
    "  events=", format_each(yval[, 2L]), ",  estimated rate=", format_each(yval[, 1L], digits),
    " , mean deviance=", format_each(dev / wt, digits)
  )
}

label_rate_node <- function(yval, dev, wt, ylevel, digits, n, use.n) {
  yval <- matrix(yval, ncol = 2L)
  rates <- format_each(yval[, 1L], digits)
  if (use.n) paste0(rates, "\n", format_each(yval[, 2L]), "/", n) else rates
}

summarise_class_node <- function(yval, dev, wt, ylevel, digits) {
  reached <- yval[, ncol(yval)]
  weights <- format_each(class_columns(yval, "weights"), format = "%5g")
  probabilities <- format_each(class_columns(yval, "probabilities"), format = "%5.3f")
  paste0(
    "  predicted class=", format(node_classes(yval, ylevel)),
    "  expected loss=", format_each(dev / (wt[1L] * reached), digits),
    "  P(node) =", format_each(reached, digits),
    "\n    class counts: ", paste_rows(weights),
    "\n   probabilities: ", paste_rows(probabilities)
  )
}

print_class_node <- function(yval, ylevel, digits, nsmall = 0L) {
  probabilities <- class_columns(yval, "probabilities")
  shown <- if (ncol(probabilities) < 5L) {
    format(probabilities, digits = digits, nsmall = nsmall)
  } else {
    format_each(probabilities, 2L)
  }
  paste0(node_classes(yval, ylevel), " (", paste_rows(shown), ")")
}

label_class_node <- function(yval, dev, wt, ylevel, digits, n, use.n) {
  classes <- format(node_classes(yval, ylevel))
  if (!use.n) return(classes)
  paste0(classes, "\n", paste_rows(format_each(class_columns(yval, "weights"), digits), "/"))
}

# nolint end
