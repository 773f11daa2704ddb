# The tree runs from left to right, so that each leaf has a line of its own and all text stays
# level however many leaves there are. Across, the unit is the width of a digit; down, it is a line
# of text.

# Draw a tree.
plot_tree <- function(tree) {
  nodes <- compact_layout(tree$nodes, branch_labels(tree))
  start <- max(nodes$x, 20)
  columns <- leaf_columns(tree, nodes, start + 1.5)
  text <- rbind(branch_text(nodes), columns$text)
  # A small tree keeps its proportions instead of stretching over the whole page.
  top <- 0.9
  bottom <- min(nodes$y) - 1
  padding <- max(0, 10 - (top - bottom)) / 2
  ggplot2::ggplot() +
    branch_layers(nodes, tree$classes) +
    columns$layers +
    fitted_text_layer(text) +
    tree_legend(tree) +
    ggplot2::coord_cartesian(
      xlim = c(-1, columns$end), ylim = c(bottom - padding, top + padding),
      expand = FALSE, clip = "off"
    ) +
    ggplot2::labs(x = NULL, y = NULL) +
    plot_theme() +
    ggplot2::theme(
      axis.text = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank(),
      legend.position = "bottom"
    )
}

# The condition that leads to each node, in words for a picture.
branch_labels <- function(tree) {
  reach <- node_conditions(tree)
  labels <- character(nrow(tree$nodes))
  names <- shorten(show_levels(tree$predictors$name), 40)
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
    return(paste0(name, ": ", !below))
  }
  value <- switch(predictor$kind,
    duration = paste(format_apart(cut, 4), predictor$unit),
    date = format(.Date(ceiling(cut))),
    time = format(.POSIXct(ceiling(cut), "UTC"), usetz = TRUE),
    format_apart(cut, 4)
  )
  paste(name, ifelse(below, "<", "\u2265"), value)
}

# Lay a tree out, with long labels in narrower or wider lines if that allows a clearly larger font.
compact_layout <- function(nodes, label) {
  layouts <- lapply(c(32, 20, 48), function(width) place_nodes(nodes, wrap_branch(label, width)))
  # The table takes about 35 digits, and a usual page is three times as many digits wide as it is
  # lines high.
  extent <- vapply(layouts, function(placed) max(max(placed$x) + 35, -3 * min(placed$y), 90), 0)
  layouts[[which.min(extent * c(0.9, 1, 1))]]
}

# Break branch labels into lines, keeping a sign with its cut and "and 3 more" in one piece.
wrap_branch <- function(label, width) {
  joined <- gsub("(?<= [<\u2265]) ", "\t", label, perl = TRUE)
  joined <- sub(" and ([0-9]+) more$", " and\t\\1\tmore", joined)
  chartr("\t", " ", wrap_label(joined, width, 10))
}

# Give each node a position that leaves room for the label on its branch.
# Gives `nodes` with `label`, `x`, `y`, and the parent's position as `x0` and `y0`.
place_nodes <- function(nodes, label) {
  leaf <- nodes$is_leaf
  lines <- count_lines(label)
  # A label sits above its branch, so it must clear the leaf before its subtree's first.
  first_leaf <- cumsum(leaf) + !leaf
  gaps <- pmax(as.vector(tapply(lines, first_leaf, max)), 1) + 0.45
  y <- numeric(length(leaf))
  y[leaf] <- -cumsum(gaps)
  for (at in rev(by_depth(nodes)[-1])) {
    parent <- nodes$parent[at]
    y[parent] <- (y[nodes$left[parent]] + y[nodes$right[parent]]) / 2
  }
  x <- branch_ends(nodes, label)
  # Width limits the font of a deep tree, so its labels take a second line where there is room.
  if (max(x) > 55) {
    roomy <- lines == 1 & c(0, y[leaf])[first_leaf] - y >= 2.45
    label[roomy] <- sub("(?<=:) | (?=[<\u2265] )", "\n", label[roomy], perl = TRUE)
    x <- branch_ends(nodes, label)
  }
  cbind(nodes, label, x, y, x0 = x[nodes$parent], y0 = y[nodes$parent])
}

branch_ends <- function(nodes, label) {
  x <- c(0, label_width(label[-1]) + 2.2)
  for (at in by_depth(nodes)[-1]) {
    x[at] <- x[at] + x[nodes$parent[at]]
  }
  replace(x, nodes$is_leaf, max(x))
}

text_rows <- function(label, x, y, width, height = 1.1, hjust = 0, vjust = 0.5, ink = "text",
                      fontface = "plain") {
  data.frame(label, x, y, width, height, hjust, vjust, colour = plot_ink[[ink]], fontface)
}

# The labels above the branches.
branch_text <- function(nodes) {
  if (nrow(nodes) == 1) {
    return(text_rows("All rows, with no split", 1.2, nodes$y, 19))
  }
  nodes <- nodes[-1, ]
  width <- nodes$x - nodes$x0 - 1.6
  text_rows(nodes$label, nodes$x0 + 1, nodes$y, width, count_lines(nodes$label), vjust = 0)
}

# The branches, as thick as their share of the rows, and a dot for each inner node's prediction.
branch_layers <- function(nodes, classes) {
  # Lines and dots have absolute sizes, so they shrink along with the text.
  scale <- min(1, 16 / sum(nodes$is_leaf), 45 / max(nodes$x))
  child <- nodes[-1, ]
  elbows <- data.frame(
    x = c(child$x0, child$x0, child$x), y = c(child$y0, child$y, child$y),
    group = rep(child$number, 3),
    linewidth = I(rep(0.25 + 1.6 * scale * child$size / nodes$size[1], 3))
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

# The table beside the leaves: prediction, bar, share of the predicted class, and size.
# Gives list: `text` (data frame), `layers`, and where the table has its `end`.
leaf_columns <- function(tree, nodes, start) {
  leaves <- nodes[nodes$is_leaf, ]
  shares <- tree$shares[nodes$is_leaf, , drop = FALSE]
  is_class <- !is.null(tree$classes)
  column <- function(header, cells, from, hjust, ...) {
    width <- max(label_width(c(header, cells))) * 1.12 + 0.3
    at <- from + hjust * width
    list(end = from + width + 1.2, text = rbind(
      text_rows(header, at, min(0.2, leaves$y[1] + 1.65), width, hjust = hjust, ink = "muted"),
      text_rows(cells, at, leaves$y, width, hjust = hjust, ...)
    ))
  }
  predictions <- if (is_class) {
    shorten(show_levels(tree$classes), 24)[leaves$value]
  } else {
    format_values(leaves$value)
  }
  first <- column(tree$value_name, predictions, start, as.numeric(!is_class), fontface = "bold")
  bar_width <- max(10, start / 7)
  last <- list(end = first$end + bar_width + 1.2)
  if (is_class) {
    share <- shares[cbind(seq_along(leaves$value), leaves$value)]
    last <- column("Share", sprintf("%.0f%%", 100 * share), last$end, 1)
  }
  counts <- formatC(leaves$size, format = "fg", digits = 3, width = 1, big.mark = ",")
  sizes <- column("n", counts, last$end, 1, ink = "muted")
  bars <- if (is_class) share_bars(shares) else value_bars(leaves$value)
  list(
    text = rbind(first$text, last$text, sizes$text),
    layers = bar_layers(bars, leaves$y, first$end, bar_width),
    end = sizes$end - 1.2
  )
}

# Write predictions with common decimals, to about a hundredth of their range.
format_values <- function(x) {
  largest <- max(abs(x))
  spread <- if (max(x) > min(x)) min(diff(range(x)), largest) else largest
  decimals <- if (spread > 0) max(0, 2 - floor(log10(spread))) else 0
  if (largest < 1e13 && decimals <= 6) {
    formatC(x, format = "f", digits = decimals, big.mark = ",")
  } else {
    format_apart(x, 3)
  }
}

share_bars <- function(shares) {
  to <- shares
  for (k in seq_len(ncol(shares))[-1]) {
    to[, k] <- to[, k - 1] + shares[, k]
  }
  bars <- data.frame(
    leaf = c(row(shares)), from = c(to - shares), to = c(to), fill = factor(c(col(shares)))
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
    return(prediction_scale(NULL, tree$response, guide = guide, n.breaks = 4))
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
