# The pictures that trees and forests share: importance, and error by size.

# Draw the most important predictors.
plot_importance <- function(importance, measure, top) {
  if (length(importance) == 0) {
    return(plot_notice("The tree has no split,\nso no predictor has any importance."))
  }
  shown <- utils::head(sort(importance, decreasing = TRUE), top)
  bars <- data.frame(x = unname(shown), y = factor(rev(seq_along(shown))))
  caption <- if (length(shown) < length(importance)) {
    sprintf("The %d most important of %d predictors", length(shown), length(importance))
  }
  labels <- wrap_label(show_names(rev(names(shown))), 36, if (length(shown) > 10) 1 else 2)
  ggplot2::ggplot(bars, map_columns("x", "y")) +
    ggplot2::geom_col(
      fill = plot_ink[["main"]], width = min(0.7, 0.14 * length(shown)), orientation = "y"
    ) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0, 0.04)), labels = axis_numbers) +
    ggplot2::scale_y_discrete(labels = labels) +
    ggplot2::labs(x = measure, y = NULL, caption = caption) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

# A picture that says why there is nothing to draw.
plot_notice <- function(text) {
  ggplot2::ggplot() +
    ggplot2::annotate("text", x = 0, y = 0, label = text, colour = plot_ink[["muted"]]) +
    ggplot2::theme_void() +
    ggplot2::theme(plot.background = plot_theme()$plot.background)
}

# Draw the cross-validated and the training error of an `rpart()` fit by its size. It marks the
# `reported` number of leaves, or else the sizes that the usual rules choose.
plot_cp_error <- function(table, reported = NULL) {
  leaves <- table[, "nsplit"] + 1
  training <- data.frame(x = leaves, y = table[, "rel error"], colour = "Training")
  label <- "Error, relative to no split"
  # An unsplit tree is not cross-validated: its table holds zeros.
  if (!"xerror" %in% colnames(table) || all(table[, "xerror"] == 0)) {
    return(plot_error_curves(training, "Leaves", label))
  }
  held_out <- data.frame(x = leaves, y = table[, "xerror"], colour = "Cross-validated")
  spread <- data.frame(
    x = leaves, ymin = held_out$y - table[, "xstd"], ymax = held_out$y + table[, "xstd"]
  )
  band <- ggplot2::geom_ribbon(
    map_columns(names(spread)), spread,
    fill = plot_ink[["main"]], alpha = 0.14, inherit.aes = FALSE
  )
  plot <- plot_error_curves(rbind(held_out, training), "Leaves", label, band)
  if (!is.null(reported)) {
    marks <- if (reported %in% leaves) mark_sizes(held_out[leaves == reported, ], "This tree")
    return(plot + marks + plot_caption("Band: one standard error."))
  }
  best <- choose_by_rule(held_out$y, table[, "xstd"], "min")
  chosen <- held_out[c(best, choose_by_rule(held_out$y, table[, "xstd"], "1se")), ]
  plot +
    mark_sizes(chosen, c("Minimum", "One-standard-error choice")) +
    ggplot2::geom_hline(
      yintercept = spread$ymax[best], linetype = "dashed", colour = plot_ink[["accent"]]
    ) +
    plot_caption("Band: one standard error. Dashed line: the minimum plus its standard error.")
}

# Draw the cross-validated deviance of a `tree()` fit by its size.
plot_deviance_error <- function(path) {
  curve <- data.frame(x = rev(path$size), y = rev(path$dev), colour = "Cross-validated")
  plot_error_curves(curve, "Leaves", "Deviance") +
    mark_sizes(curve[which.min(curve$y), ], "Minimum")
}

# Draw the out-of-bag and the test error of a forest by its number of trees.
plot_forest_error <- function(fit, call) {
  curve <- function(part, name) {
    y <- if (is.null(part$err.rate)) part$mse else part$err.rate[, 1]
    if (length(y) > 0) data.frame(x = seq_along(y), y, colour = name)[is.finite(y), ]
  }
  curves <- rbind(curve(fit, "Out-of-bag"), curve(fit$test, "Test set"))
  if (NROW(curves) == 0) {
    abort("fit", "This forest has no out-of-bag or test error to draw.", call = call)
  }
  label <- if (fit$type == "regression") "Mean squared error" else "Error rate"
  plot_error_curves(curves, "Trees", label)
}

# Draw one or two curves of error, the first in the stronger colour.
plot_error_curves <- function(curves, x_label, y_label, behind = NULL) {
  names <- unique(curves$colour)
  curves$colour <- factor(curves$colour, rev(names))
  curves <- curves[order(curves$colour), ]
  n_sizes <- length(unique(curves$x))
  ggplot2::ggplot(curves, map_columns("x", "y", "colour")) +
    behind +
    list(
      if (n_sizes > 1) ggplot2::geom_line(linewidth = 0.7),
      if (n_sizes <= 40) ggplot2::geom_point(size = 1.6)
    ) +
    ggplot2::scale_colour_manual(
      name = NULL, values = unname(plot_ink[c("main", "line")]), limits = names,
      guide = ggplot2::guide_legend(order = 1)
    ) +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits, 8)))) +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    ggplot2::labs(x = x_label, y = y_label) +
    plot_theme() +
    ggplot2::theme(
      legend.position = "top", legend.box = "vertical", legend.box.just = "left",
      legend.justification = "left", legend.margin = ggplot2::margin(),
      legend.spacing.y = grid::unit(2, "pt")
    )
}

mark_sizes <- function(chosen, names) {
  chosen$shape <- paste0(names, ": ", count_of(chosen$x, "leaf", "leaves"))
  list(
    ggplot2::geom_point(
      map_columns("x", "y", "shape"), chosen,
      colour = plot_ink[["accent"]], size = 4, stroke = 0.9, inherit.aes = FALSE
    ),
    ggplot2::scale_shape_manual(
      name = NULL, values = c(1, 5), limits = chosen$shape, guide = ggplot2::guide_legend(order = 2)
    )
  )
}
