#' Draw how a `tree()` divides one or two numeric predictors
#'
#' For a tree that splits on one predictor, draws its prediction as steps: the mean, or the
#' probability of the first class. For two, draws the rectangle of each leaf, with a label.
#'
#' @param tree A fit from [tree()] that splits on one or two numeric predictors.
#' @param label String: the column of `tree$frame` that labels the rectangles.
#' @param add Flag: draw on the current plot?
#' @param ordvars Character: the two predictors for the horizontal and the vertical axis.
#' @param ... Graphical parameters.
#' @return Invisibly: for one predictor, a list of the corners `x` and `y` of the steps; for two,
#'   `NULL`.
#' @examples
#' fit <- tree(Species ~ Petal.Length + Petal.Width, iris)
#' plot(Petal.Width ~ Petal.Length, iris, col = Species)
#' partition.tree(fit, add = TRUE)
#'
#' partition.tree(tree(dist ~ speed, cars))
#' @export
partition.tree <- function(tree, label = "yval", add = FALSE, ordvars, ...) { # nolint: object_name.
  call <- sys.call()
  tree <- open_fit(tree, call, "tree", "tree")
  table <- tree_routing(tree)
  add <- check_flag(add, "add", call)
  columns <- partition_columns(tree, table, if (!missing(ordvars)) ordvars, call)
  ranges <- if (add && length(columns) == 2L) {
    list(graphics::grconvertX(0:1, "npc"), graphics::grconvertY(0:1, "npc"))
  } else {
    values <- fitted_rows(tree, call)$predictors$columns[columns]
    lapply(values, function(x) range(as.double(unclass(x)), finite = TRUE))
  }
  edges <- Map(leaf_edges, columns, ranges, MoreArgs = list(table = table))
  leaves <- which(table$column == 0L)
  if (length(columns) == 1L) return(invisible(draw_steps(tree, leaves, edges, add, ...)))
  labels <- node_labels(tree$frame, label, leaves, digits = 3L, call)
  draw_rectangles(edges, labels, add, ...)
  invisible()
}

# The predictors on the axes of a partition, as named positions.
partition_columns <- function(fit, table, wanted, call) {
  xlevels <- attr(fit, "xlevels")
  used <- unique(table$split_column)
  columns <- if (length(used) > 0L) used else seq_along(xlevels)
  if (!is.null(wanted)) {
    columns <- match(wanted, names(xlevels))
    if (anyNA(columns) || anyDuplicated(columns) > 0L || !all(used %in% columns)) {
      abort_argument(wanted, "ordvars", "the names of the predictors that the tree splits on", call)
    }
  }
  if (!length(columns) %in% 1:2 || any(lengths(xlevels[columns]) > 0L)) {
    abort("argument", "The tree must split on one or two predictors, and on no factor.",
      call = call
    )
  }
  stats::setNames(columns, names(xlevels)[columns])
}

# The stretch of one predictor that each leaf covers.
# Gives a matrix with a row per leaf, and columns for its low and its high edge.
leaf_edges <- function(column, range, table) {
  shape <- tree_shape(table)
  cuts <- rep(NA, length(table$column))
  cuts[table$column == column] <- table$splits[table$split_column == column, "index"]
  cuts <- pmin(pmax(cuts, min(range)), max(range))
  edges <- matrix(sort(range), length(cuts), 2L, byrow = TRUE)
  for (tier in inner_by_depth(shape)) {
    low <- edges[tier, 1L]
    high <- edges[tier, 2L]
    edges[shape$left[tier], ] <- c(low, pmin(high, cuts[tier], na.rm = TRUE))
    edges[shape$right[tier], ] <- c(pmax(low, cuts[tier], na.rm = TRUE), high)
  }
  edges[shape$is_leaf, , drop = FALSE]
}

draw_steps <- function(fit, leaves, edges, add, xlab = names(edges), ylab = NULL, ...) {
  shares <- fit$frame$yprob
  y <- if (is.null(shares)) fit$frame$yval[leaves] else shares[leaves, 1L]
  steps <- list(x = c(edges[[1L]][, 1L], max(edges[[1L]])), y = unname(c(y, y[length(y)])))
  if (add) {
    graphics::lines(steps, type = "s", ...)
    return(steps)
  }
  if (is.null(ylab)) {
    first <- colnames(shares)[1L]
    ylab <- if (is.null(first)) deparse1(fit$terms[[2L]]) else sprintf("P(%s)", first)
  }
  graphics::plot(steps, type = "s", xlab = xlab, ylab = ylab, ...)
  steps
}

draw_rectangles <- function(edges, labels, add, xlab = names(edges)[1L], ylab = names(edges)[2L],
                            ...) {
  x <- edges[[1L]]
  y <- edges[[2L]]
  if (!add) {
    graphics::plot(range(x), range(y),
      type = "n", xaxs = "i", yaxs = "i", xlab = xlab, ylab = ylab, ...
    )
  }
  # Each inner border is the low edge of some leaf.
  left <- x[, 1L] > min(x)
  below <- y[, 1L] > min(y)
  graphics::segments(
    c(x[left, 1L], x[below, 1L]), c(y[left, 1L], y[below, 1L]),
    c(x[left, 1L], x[below, 2L]), c(y[left, 2L], y[below, 1L]), ...
  )
  graphics::text(rowMeans(x), rowMeans(y), labels, ...)
}
