# Pictures of held-out performance, for the report.

# The pictures that suit some figures from `held_out_performance()`, in a named list.
performance_plots <- function(performance, response, positive) {
  if (!is.null(performance$predictions)) {
    return(list(
      observed = plot_observed(performance$predictions, response),
      residuals = plot_residuals(performance$predictions, response)
    ))
  }
  if (is.null(performance$confusion)) {
    return(list())
  }
  totals <- rowSums(performance$confusion)
  # More curves than there are distinct colours cannot be told apart.
  shown <- if (is.null(positive)) sort(utils::head(order(-totals), 8)) else positive
  class <- shorten(show_levels(names(totals))[positive], 20)
  say <- function(one, several) if (is.null(positive)) several else sprintf(one, class)
  roc <- if (!is.null(performance$roc)) {
    curves <- lapply(split(performance$roc, as.integer(performance$roc$class)), thin_points)
    plot_class_curves(do.call(rbind, curves), "false_positive", "true_positive", shown) +
      ggplot2::labs(
        x = "Share of the other rows flagged by mistake",
        y = say("Share of \"%s\" found", "Share of the class found")
      )
  }
  calibration <- plot_class_curves(performance$calibration, "predicted", "observed", shown) +
    ggplot2::geom_point(size = 2) +
    ggplot2::labs(
      x = say("Predicted probability of \"%s\"", "Predicted probability"),
      y = say("Actual share of \"%s\"", "Actual share")
    )
  Filter(Negate(is.null), list(roc = roc, calibration = calibration))
}

# A curve of one share against another for some classes, over the diagonal.
plot_class_curves <- function(curves, x, y, shown) {
  classes <- levels(curves$class)
  curves <- data.frame(x = curves[[x]], y = curves[[y]], colour = as.integer(curves$class))
  curves <- curves[curves$colour %in% shown, ]
  shown <- unique(curves$colour)
  curves$colour <- factor(curves$colour, shown)
  # A rare class would sit in a corner.
  top <- min(1, max(1.1 * c(curves$x, curves$y), 1e-3))
  limits <- c(0, if (top > 0.5) 1 else top)
  percent <- function(x) paste0(axis_numbers(100 * x), "%")
  ggplot2::ggplot(curves, map_columns("x", "y", "colour")) +
    ggplot2::geom_abline(linetype = "dashed", colour = plot_ink[["line"]]) +
    list(if (anyDuplicated(curves$colour)) ggplot2::geom_path(linewidth = 0.8)) +
    ggplot2::scale_colour_manual(
      name = NULL, labels = shorten(show_levels(classes[shown]), 14),
      values = class_colours(length(classes))[if (length(classes) > 8) seq_along(shown) else shown],
      guide = if (length(shown) > 1) ggplot2::guide_legend(ncol = 3, byrow = TRUE) else "none"
    ) +
    ggplot2::scale_x_continuous(labels = percent) +
    ggplot2::scale_y_continuous(labels = percent) +
    ggplot2::coord_fixed(xlim = limits, ylim = limits) +
    plot_theme() +
    ggplot2::theme(legend.position = "bottom", legend.margin = ggplot2::margin())
}

plot_observed <- function(predictions, response) {
  limits <- range(predictions$observed, predictions$predicted)
  plot_against_predicted(predictions, "observed", response) +
    ggplot2::geom_abline(linetype = "dashed", colour = plot_ink[["muted"]]) +
    ggplot2::coord_cartesian(limits, limits) +
    ggplot2::labs(y = shorten(paste("Actual", response), 44))
}

plot_residuals <- function(predictions, response) {
  plot_against_predicted(predictions, "residual", response) +
    ggplot2::geom_hline(yintercept = 0, linetype = "dashed", colour = plot_ink[["muted"]]) +
    ggplot2::labs(y = "Actual minus predicted")
}

plot_against_predicted <- function(predictions, y, response) {
  shown <- thin_points(predictions)
  ggplot2::ggplot(shown, map_columns(x = "predicted", y = y)) +
    ggplot2::geom_point(
      colour = plot_ink[["main"]], stroke = 0, size = min(2.4, 16 / nrow(shown)^0.3),
      alpha = min(0.75, 14 / sqrt(nrow(shown)))
    ) +
    ggplot2::scale_x_continuous(labels = axis_numbers, n.breaks = 4) +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    ggplot2::labs(x = shorten(paste("Predicted", response), 44)) +
    plot_theme()
}
