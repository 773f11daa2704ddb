#' Draw a `tree()`
#'
#' `plot()` draws the branches, and `text()` labels them. A split's label is the condition for
#' going left. Unless `cex` is given, labels shrink a little where that keeps them apart.
#'
#' @param x A fit from [tree()].
#' @param y Another place to give `type`.
#' @param type String: the length of a branch is `"proportional"` to the deviance that its split
#'   removes, or `"uniform"`.
#' @param splits Flag: label the splits?
#' @param label String: the column of `x$frame` that labels the nodes, such as `"yval"`, `"yprob"`
#'   or `"n"`. `NULL` for none.
#' @param all Flag: label inner nodes as well as leaves?
#' @inheritParams print.ironbark_tree
#' @param adj,xpd,... Graphical parameters: see [par()].
#' @return `plot()` gives the nodes' coordinates `x` and `y`, invisibly.
#' @seealso [partition.tree()], [tile.tree()]
#' @examples
#' fit <- tree(Species ~ ., iris)
#' plot(fit, type = "uniform")
#' text(fit)
#' @export
plot.ironbark_tree <- function(x, y = NULL, type = c("proportional", "uniform"), ...) {
  call <- method_call()
  if (missing(type) && is.character(y)) type <- y
  is_uniform <- check_choice(type, "type", c("proportional", "uniform"), call) == "uniform"
  x <- open_fit(x, call, "tree", "x")
  table <- tree_routing(x)
  layout <- tree_layout(table, is_uniform)
  graphics::plot(range(layout$x), range(layout$y), type = "n", axes = FALSE, xlab = "", ylab = "")
  uniform_devices[[as.character(grDevices::dev.cur())]] <- is_uniform
  graphics::text(layout$x[1L], layout$y[1L], "|", ...)
  draw_branches(table, layout, -1L, ...)
  invisible(layout)
}

#' @rdname plot.ironbark_tree
#' @importFrom graphics par text
#' @export
text.ironbark_tree <- function(x, splits = TRUE, label = "yval", all = FALSE, pretty = NULL,
                               digits = getOption("digits") - 3, adj = par("adj"), xpd = TRUE,
                               ...) {
  call <- method_call()
  x <- open_fit(x, call, "tree", "x")
  table <- tree_routing(x)
  layout <- plotted_layout(table, call)
  above <- which(check_flag(splits, "splits", call) & table$column > 0L)
  below <- which(!is.null(label) & (check_flag(all, "all", call) | table$column == 0L))
  nodes <- c(above, below)
  labels <- list(
    x = layout$x[nodes], y = layout$y[nodes], is_above = seq_along(nodes) <= length(above),
    text = c(
      split_labels(x, table, pretty, call)[above, 1L],
      if (!is.null(label)) node_labels(x$frame, label, below, shown_digits(digits, call), call)
    )
  )
  old <- graphics::par(xpd = xpd)
  on.exit(graphics::par(old))
  if (length(nodes) > 0L) {
    draw_node_labels(labels, if (!missing(adj)) adj, ...)
  }
  invisible()
}

uniform_devices <- new.env(parent = emptyenv())

tree_layout <- function(table, is_uniform) {
  shape <- tree_shape(table)
  tiers <- inner_by_depth(shape)
  x <- as.double(cumsum(shape$is_leaf))
  for (tier in rev(tiers)) {
    x[tier] <- (x[shape$left[tier]] + x[shape$right[tier]]) / 2
  }
  risk <- table$risk
  if (is_uniform || !all(is.finite(risk)) || risk[1L] < .Machine$double.xmin) {
    return(list(x = x, y = -as.double(shape$depth)))
  }
  y <- risk
  for (tier in tiers) {
    left <- shape$left[tier]
    right <- shape$right[tier]
    y[left] <- y[right] <- y[tier] - (risk[tier] - risk[left] - risk[right])
  }
  list(x = x, y = y)
}

# Where each node was drawn on the current device.
plotted_layout <- function(table, call) {
  if (grDevices::dev.cur() == 1L) abort("argument", "The tree must be plotted first.", call = call)
  tree_layout(table, isTRUE(uniform_devices[[as.character(grDevices::dev.cur())]]))
}

# Draw the lines from some nodes up to their parents.
draw_branches <- function(table, layout, nodes, ...) {
  parent <- tree_shape(table)$parent[nodes]
  x <- layout$x[nodes]
  gap <- rep(NA, length(x))
  graphics::lines(
    c(rbind(x, x, layout$x[parent], gap)),
    c(rbind(layout$y[nodes], layout$y[parent], layout$y[parent], gap)), ...
  )
}

node_labels <- function(frame, label, nodes, digits, call) {
  column <- frame[[check_choice(label, "label", names(frame), call)]]
  if (!is.matrix(column)) return(format_node_values(column[nodes], digits, trim = TRUE))
  lines <- matrix(format_node_values(column[nodes, ], digits), length(nodes))
  lines[1L, ] <- paste0(colnames(column), ": ", lines[1L, ])
  apply(lines, 1L, paste, collapse = "\n")
}

# Write labels above and below nodes, clear of the branches.
draw_node_labels <- function(labels, adj, cex = NULL, srt = graphics::par("srt"), font = NULL,
                             ...) {
  if (srt != 0) {
    for (part in split(list2DF(labels), labels$is_above)) {
      start <- if (is.null(adj)) c(1 - part$is_above[1L], 0.5) else adj
      y <- part$y + (part$is_above - 0.5) * graphics::strheight("M", cex = cex)
      graphics::text(part$x, y, part$text, adj = start, cex = cex, srt = srt, font = font, ...)
    }
    return()
  }
  adj <- c(adj, graphics::par("adj"))[1L]
  for (size in if (is.null(cex)) c(1, 0.9, 0.8, 0.7) else list(cex)) {
    boxes <- label_boxes(labels, adj, size, font)
    if (!any_overlap(boxes)) break
  }
  do.call(graphics::rect, c(unname(boxes), col = paper_colour(), border = NA))
  middle <- (boxes$bottom + boxes$top) / 2
  graphics::text(labels$x, middle, labels$text, adj = c(adj, 0.5), cex = size, font = font, ...)
}

# The `left`, `bottom`, `right` and `top` edges of labels.
label_boxes <- function(labels, adj, cex, font) {
  line <- graphics::strheight("M", cex = cex[1L], font = font)
  width <- graphics::strwidth(labels$text, cex = cex[1L], font = font)
  height <- graphics::strheight(labels$text, cex = cex[1L], font = font) + 0.5 * line
  bottom <- labels$y + ifelse(labels$is_above, 0.2 * line, -0.2 * line - height)
  left <- labels$x - adj * width
  list(left = left, bottom = bottom, right = left + width, top = bottom + height)
}

any_overlap <- function(boxes) {
  if (length(boxes$left) > 500L) return(TRUE)
  boxes <- lapply(boxes, `[`, order(boxes$left))
  at <- seq_along(boxes$left)
  # A box can meet only those later ones that start before it ends.
  n_later <- pmax(findInterval(boxes$right, boxes$left, left.open = TRUE) - at, 0L)
  first <- rep.int(at, n_later)
  second <- sequence(n_later, at + 1L)
  any(boxes$bottom[first] < boxes$top[second] & boxes$top[first] > boxes$bottom[second])
}

# The colour that hides what is drawn on the current device.
paper_colour <- function() {
  background <- graphics::par("bg")
  if (background == "transparent") "white" else background
}
