# The picture of a tree, with a table beside its leaves. Its units are those of autoplot-layout.R.

# `positive` is from `positive_class()`. The picture's `extent`, in those units, is an attribute.
plot_tree <- function(tree, layout, positive, notes) {
  place <- switch(layout, branches = branch_layout, outline = outline_layout)
  nodes <- place(tree$nodes, branch_labels(tree))
  if (nrow(nodes) == 1) {
    nodes[c("label", "x", "label_x", "label_end", "vjust")] <- list("All rows", 0, 1.2, 20, 0.5)
  }
  table <- leaf_table(tree, nodes, max(nodes$label_end, na.rm = TRUE) + 1.5, positive)
  labelled <- nodes[nzchar(nodes$label), ]
  labels <- text_rows(
    labelled$label, labelled$label_x, labelled$y, labelled$label_end - labelled$label_x,
    count_lines(labelled$label), vjust = labelled$vjust
  )
  # A small tree keeps its proportions instead of stretching over the whole page.
  top <- 0.9
  bottom <- min(nodes$y) - 1
  padding <- max(0, 8 - (top - bottom)) / 2
  plot <- ggplot2::ggplot() +
    leaf_stripes(nodes, layout, table) +
    branch_layers(nodes, tree$classes, layout) +
    table$layers +
    fitted_text_layer(rbind(labels, table$text)) +
    tree_legend(tree) +
    ggplot2::coord_cartesian(
      xlim = c(-1, table$end + 0.6), ylim = c(bottom - padding, top + padding),
      expand = FALSE, clip = "off"
    ) +
    ggplot2::labs(x = NULL, y = NULL) +
    plot_caption(notes) +
    plot_theme() +
    ggplot2::theme(
      axis.text = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank(),
      legend.position = "bottom"
    )
  structure(plot, extent = c(table$end + 1.6, top - bottom + 2 * padding))
}

# The condition that leads to each node, in words for a picture.
branch_labels <- function(tree) {
  reach <- node_conditions(tree)
  labels <- character(nrow(tree$nodes))
  names <- shorten(show_names(tree$predictors$name), 40)
  for (at in split(seq_along(labels), reach$column)) {
    predictor <- tree$predictors[reach$column[at[1]], ]
    name <- names[reach$column[at[1]]]
    labels[at] <- if (predictor$kind == "factor") {
      levels <- shorten(show_levels(predictor$levels[[1]]), 28)
      paste0(name, ": ", vapply(reach$levels[at], describe_levels, "", levels, predictor$ordered))
    } else {
      describe_cuts(name, predictor, reach$cut[at], reach$below[at])
    }
  }
  labels
}

# List the levels on a branch: as many as fit, or the ends of an ordered run.
describe_levels <- function(codes, levels, ordered) {
  names <- levels[codes]
  if (ordered && length(codes) > 3 && all(diff(codes) == 1)) {
    return(paste(names[1], "to", names[length(names)]))
  }
  shown <- cumsum(nchar(names) + 2) <= 60 | seq_along(names) == 1
  separator <- if (any(grepl(",", names, fixed = TRUE))) "; " else ", "
  if (sum(!shown) <= 1) {
    return(paste(names, collapse = separator))
  }
  paste(paste(names[shown], collapse = separator), "and", sum(!shown), "more")
}

describe_cuts <- function(name, predictor, cut, below) {
  if (predictor$kind == "logical") {
    return(paste0(name, ifelse(below, ": false", ": true")))
  }
  paste(name, ifelse(below, "<", "\u2265"), format_cuts(cut, predictor))
}

text_rows <- function(label, x, y, width, height = 1.1, hjust = 0, vjust = 0.5, ink = "text",
                      fontface = "plain") {
  data.frame(label, x, y, width, height, hjust, vjust, colour = plot_ink[[ink]], fontface)
}

# Pale bands that lead the eye from a leaf to its figures.
leaf_stripes <- function(nodes, layout, table) {
  leaves <- nodes[nodes$is_leaf, ]
  if (layout == "outline") {
    height <- count_lines(leaves$label) + 0.22
    from <- leaves$label_x - 0.4
  } else {
    height <- 1.22
    from <- table$start - 0.6
  }
  to <- table$end + 0.6
  stripes <- data.frame(x = (from + to) / 2, y = leaves$y, width = to - from, height)
  ggplot2::geom_tile(map_columns(names(stripes)), stripes, fill = plot_ink[["stripe"]])
}

# The branches, as thick as their share of the rows, and a dot for each inner node's prediction.
branch_layers <- function(nodes, classes, layout) {
  # Lines and dots have absolute sizes, so they shrink along with the text.
  scale <- min(1, max(0.5 * (layout == "outline"), 16 / sum(nodes$is_leaf)), 45 / max(nodes$x))
  child <- nodes[-1, ]
  elbows <- data.frame(
    x = c(child$x0, child$x0, child$x + 0.7 * child$is_leaf), y = c(child$y0, child$y, child$y),
    group = rep(child$number, 3),
    linewidth = I(rep(0.3 + 1.6 * scale * child$size / nodes$size[1], 3))
  )
  dots <- nodes[!nodes$is_leaf | nodes$depth == 0, ]
  dots$fill <- if (is.null(classes)) dots$value else factor(dots$value)
  list(
    ggplot2::geom_path(map_columns(names(elbows)), elbows, colour = plot_ink[["line"]]),
    ggplot2::geom_point(
      map_columns("x", "y", "fill"), dots,
      shape = 21, size = 0.8 + 2.4 * scale, colour = "white", stroke = 0.4, show.legend = FALSE
    )
  )
}

# The table beside the leaves: number, prediction, bar, probability and size.
# Gives a list: `text` (a data frame), `layers`, and the table's `start` and `end`.
leaf_table <- function(tree, nodes, start, positive) {
  leaves <- nodes[nodes$is_leaf, ]
  cells <- leaf_text(tree, positive)
  is_class <- !is.null(tree$classes)
  room <- function(text) max(label_width(text)) * 1.12 + 0.3
  # A header may reach back over what lies to its left, by `spill`.
  column <- function(header, cells, from, hjust, ..., spill = 0) {
    width <- max(room(header) - spill, room(cells))
    at <- from + hjust * width
    header_y <- min(0.2, max(nodes$y) + 1.65)
    list(end = from + width + 1.5, text = rbind(
      text_rows(header, at, header_y, width + spill, hjust = hjust, ink = "muted"),
      text_rows(cells, at, leaves$y, width, hjust = hjust, ...)
    ))
  }
  numbers <- column("Leaf", cells$number, start, 1, ink = "muted")
  predictions <- column(
    tree$value_name, shorten(cells$prediction, 24), numbers$end, as.numeric(!is_class),
    fontface = "bold"
  )
  header <- shorten(probability_name(tree$classes, positive), 30)
  bar_width <- max(10, if (is_class) room(header) - 6)
  last <- list(end = predictions$end + bar_width + 1.2)
  if (is_class) {
    last <- column(header, cells$probability, last$end - 0.4, 1, spill = bar_width)
    bars <- share_bars(tree$shares[nodes$is_leaf, , drop = FALSE], positive)
  } else {
    bars <- value_bars(leaves$value)
  }
  sizes <- column("Rows", cells$size, last$end, 1, ink = "muted")
  list(
    text = rbind(numbers$text, predictions$text, last$text, sizes$text),
    layers = bar_layers(bars, leaves$y, predictions$end, bar_width),
    start = start, end = sizes$end - 1.5
  )
}

# Stack the shares of the classes, the `positive` one first.
share_bars <- function(shares, positive) {
  classes <- union(positive, seq_len(ncol(shares)))
  to <- shares <- shares[, classes, drop = FALSE]
  for (k in seq_along(classes)[-1]) {
    to[, k] <- to[, k - 1] + shares[, k]
  }
  bars <- data.frame(
    leaf = c(row(shares)), from = c(to - shares), to = c(to), fill = factor(classes[col(shares)])
  )
  bars[which(shares > 0), ]
}

value_bars <- function(values) {
  limits <- range(0, values)
  scaled <- (c(0, values) - limits[1]) / max(diff(limits), .Machine$double.xmin)
  data.frame(leaf = seq_along(values), from = scaled[1], to = scaled[-1], fill = values)
}

# Draw bars on a pale track.
bar_layers <- function(bars, y, start, width) {
  rectangles <- function(from, to, y) {
    data.frame(
      xmin = start + width * from, xmax = start + width * to, ymin = y - 0.42, ymax = y + 0.42
    )
  }
  track <- rectangles(0, 1, y)
  filled <- cbind(rectangles(bars$from, bars$to, y[bars$leaf]), fill = bars$fill)
  list(
    ggplot2::geom_rect(map_columns(names(track)), track, fill = plot_ink[["track"]]),
    ggplot2::geom_rect(map_columns(names(filled)), filled, show.legend = TRUE)
  )
}

tree_legend <- function(tree) {
  if (is.null(tree$classes)) {
    guide <- ggplot2::guide_colourbar(barwidth = 10, barheight = 0.5, title.vjust = 1)
    if (nrow(tree$nodes) == 1) guide <- "none"
    name <- if (tree$value_name == "Rate") "Rate" else tree$response
    return(prediction_scale(NULL, name, guide = guide, n.breaks = 4))
  }
  many <- length(tree$classes) > 8
  longest <- min(24, max(nchar(show_levels(tree$classes))))
  guide <- ggplot2::guide_legend(
    ncol = min(length(tree$classes), (if (many) 112 else 70) %/% (longest + 4)), byrow = TRUE,
    theme = ggplot2::theme(
      legend.text = ggplot2::element_text(size = if (many) 6.5 else 9),
      legend.title.position = if (many) "top" else "left",
      legend.key.size = grid::unit(if (many) 7 else 12, "pt"),
      legend.key.spacing.y = grid::unit(2, "pt")
    )
  )
  prediction_scale(tree$classes, tree$response, guide = guide)
}
