# The Kaplan-Meier curve of each leaf of a survival tree.

plot_survival <- function(fit, tree, call) {
  spells <- fit_spells(fit, call)
  leaves <- which(tree$nodes$is_leaf)
  where <- training_nodes(fit, call)
  # Each curve has its own steps, and ends with the last row that is seen in its leaf.
  steps <- lapply(split(seq_along(where), factor(where, leaves)), function(rows) {
    own <- lapply(spells, `[`, rows)
    seen <- (own$weights %||% rep(1, length(rows))) > 0
    unique(c(min(0, spells$start), event_times(own), if (any(seen)) max(own$stop[seen])))
  })
  times <- sort(unique(unlist(steps)))
  chances <- node_survival(fit, leaves, times, call, spells)
  leaf <- rep(seq_along(leaves), lengths(steps))
  curves <- data.frame(x = unlist(steps, use.names = FALSE))
  curves$y <- chances[cbind(leaf, match(curves$x, times))]
  # The legend runs from the best outlook to the worst, as the curves do.
  order <- order(tree$nodes$value[leaves])
  curves$colour <- factor(leaf, order)
  labels <- paste0(tree$nodes$number[leaves], " (", count_of(tree$nodes$size[leaves], "row"), ")")
  # Too many hues can't be told apart, but their order can be seen.
  n <- length(leaves)
  colours <- if (n <= 6) class_colours(n) else grDevices::hcl.colors(n + n %/% 7)[seq_len(n)]
  ggplot2::ggplot(curves, map_columns("x", "y", "colour")) +
    ggplot2::geom_step(linewidth = 0.7) +
    ggplot2::scale_colour_manual(
      name = "Leaf", values = colours, labels = labels[order],
      guide = if (n > 32) "none" else ggplot2::guide_legend(ncol = ceiling(n / 16))
    ) +
    ggplot2::scale_x_continuous(labels = axis_numbers) +
    ggplot2::scale_y_continuous(limits = c(0, 1), labels = function(y) paste0(100 * y, "%")) +
    ggplot2::labs(x = "Time", y = "Chance of survival") +
    plot_caption(c(
      "Kaplan-Meier curves of the training rows in each leaf.",
      if (n > 6) "The lighter the curve, the higher the leaf's rate of events."
    )) +
    plot_theme()
}
