#' Plot the cost of a sequence of subtrees against their size
#'
#' The upper axis shows each subtree's cost per leaf, `k`. `plot.tree.sequence()` can also be
#' called by its full name.
#'
#' @param x A result of [prune.tree()] or [cv.tree()], or a list with the same parts.
#' @param ...,type,ylim Graphical parameters.
#' @param order String: sizes are `"increasing"` or `"decreasing"` from left to right.
#' @return `plot()` gives `NULL` and `print()` gives `x`, invisibly.
#' @examples
#' plot(prune.tree(tree(mpg ~ ., mtcars, minsize = 4)))
#' @usage \method{plot}{tree.sequence}(x, ..., type = "l", ylim = range(x$dev),
#'   order = c("increasing", "decreasing"))
#' @export plot.tree.sequence
plot.tree.sequence <- function(x, ..., type = "l", ylim = range(x$dev), # nolint: object_name.
                               order = c("increasing", "decreasing")) {
  call <- method_call()
  if (!is.list(x) || !all(c("size", "dev", "k") %in% names(x))) {
    abort_argument(x, "x", "a result of `prune.tree()` or `cv.tree()`", call)
  }
  sizes <- range(x$size)
  if (check_choice(order, "order", c("increasing", "decreasing"), call) == "decreasing") {
    sizes <- rev(sizes)
  }
  # The cost holds from a subtree's size up to the next one's.
  steps <- if (length(x$size) == 1L) "p" else if (type == "l") "S" else type
  draw <- function(..., xlab = "size", ylab = x$method, xlim = sizes, main = NULL) {
    graphics::plot(x$size, x$dev,
      type = steps, xlab = xlab, ylab = ylab, xlim = xlim, ylim = ylim, ...
    )
    graphics::title(main, line = 2.5)
  }
  draw(...)
  graphics::axis(3L, at = x$size, labels = as.character(signif(x$k, 2L)))
  invisible()
}

#' @rdname plot.tree.sequence
#' @export
plot.ironbark_tree_sequence <- plot.tree.sequence

#' @rdname plot.tree.sequence
#' @export
print.ironbark_tree_sequence <- function(x, ...) {
  print.default(structure(x, class = class(x)[-1L]), ...)
  invisible(x)
}
