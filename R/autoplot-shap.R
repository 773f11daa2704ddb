#' Pictures of SHAP values
#'
#' Draws the reasons for one row's prediction, or a summary of many rows.
#'
#' One row is a waterfall: it starts from the baseline at the bottom, and each predictor moves it
#' up to the prediction, the strongest last.
#'
#' Many rows are a swarm for each predictor, in order of the mean absolute value. A dot is a row, of
#' up to 5,000 that are evenly spaced, and its colour is the rank of the predictor's own value.
#' Levels have no rank, and are grey, as are missing values.
#'
#' @param object A result of [tree_shap()].
#' @param row The row to explain, by number or name. By default, all of them.
#' @param ... Not used.
#' @param class For classes, the one whose probability is explained. By default it is the second of
#'   two; of more, it is the most probable for one row, and each class has a panel for many rows
#'   (the nine that vary most, if there are more).
#' @param top The most predictors to show. In a waterfall, one more bar holds the rest.
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' shap <- tree_shap(randomForest(mpg ~ ., mtcars, ntree = 100), mtcars)
#' ggplot2::autoplot(shap, row = "Valiant")
#' ggplot2::autoplot(shap)
#' @exportS3Method ggplot2::autoplot
autoplot.ironbark_shap <- function(object, row = NULL, ..., class = NULL, top = 12) {
  call <- method_call()
  check_known(names(list(...)) %||% character(...length()), c("row", "class", "top"), call)
  check_count(top, "top", min = 1, call = call)
  panels <- if (is.list(object)) unclass(object) else list(object)
  for (panel in panels) {
    if (!is.matrix(panel) || !identical(dim(panel), dim(attr(panel, "data")))) {
      abort("argument", "`object` must be a whole result of `tree_shap()`.", call = call)
    }
  }
  if (!is.null(class)) {
    panels <- panels[match_class(class, "class", names(panels), call)]
  } else if (length(panels) == 2L) {
    panels <- panels[2L]
  }
  rows <- if (is.null(row)) seq_len(nrow(panels[[1L]])) else shap_row(row, panels[[1L]], call)
  rows <- rows[is.finite(rowSums(panels[[1L]])[rows])]
  if (length(rows) == 0L || ncol(panels[[1L]]) == 0L) {
    return(plot_notice("There is no prediction to explain."))
  }
  if (length(rows) > 1L) {
    return(plot_swarms(panels, rows, top))
  }
  predictions <- vapply(panels, function(x) attr(x, "baseline") + sum(x[rows, ]), 0)
  plot_waterfall(panels[[which.max(predictions)]], rows, top)
}

shap_row <- function(row, shap, call) {
  position <- if (is.character(row)) match(row, rownames(shap)) else row
  if (!is_number(position, 1, nrow(shap)) || position != trunc(position)) {
    abort_argument(row, "row", paste("a row's name, or a number from 1 to", nrow(shap)), call)
  }
  position
}

plot_waterfall <- function(shap, row, top) {
  values <- shap[row, ]
  n_shown <- max(1, min(top, sum(values != 0)))
  # A bar for one other predictor might as well name it.
  shown <- utils::head(order(-abs(values)), n_shown + (length(values) == n_shown + 1))
  given <- vapply(attr(shap, "data")[shown], function(x) value_words(x[row]), "")
  labels <- paste(shorten(show_names(colnames(shap))[shown], 28), "=", shorten(given, 24))
  n_others <- length(values) - length(shown)
  labels <- rev(c(labels, if (n_others > 0L) count_of(n_others, "other")))
  steps <- rev(unname(c(values[shown], if (n_others > 0L) sum(values[-shown]))))
  n <- length(steps)
  levels <- attr(shap, "baseline") + cumsum(c(0, steps))
  bars <- data.frame(
    y = seq_len(n), xmin = pmin(levels[-1L], levels[-n - 1L]),
    x = pmax(levels[-1L], levels[-n - 1L]), fill = ifelse(steps > 0, "accent", "main"),
    label = paste0(" ", ifelse(steps > 0, "+", ""), format_amounts(zapsmall(steps, 10), 2))
  )
  bars <- cbind(bars, xmax = bars$x, ymin = bars$y - 0.33, ymax = bars$y + 0.33)
  links <- data.frame(x = levels, xend = levels, y = 0:n, yend = 0:n + 1)
  ends <- data.frame(x = levels[c(1L, n + 1L)], y = c(0, n + 1))
  ends$label <- paste0("  ", format_values(levels)[c(1L, n + 1L)])
  # The room for the labels gets no breaks, which might be probabilities above 1.
  breaks <- pretty(levels, 4)
  ggplot2::ggplot(bars, map_columns("x", "y")) +
    ggplot2::geom_segment(map_columns(names(links)), links, colour = plot_ink[["line"]]) +
    ggplot2::geom_rect(map_columns("xmin", "xmax", "ymin", "ymax", "fill")) +
    ggplot2::geom_text(map_columns("label"), hjust = 0, size = 3.1, colour = plot_ink[["muted"]]) +
    ggplot2::geom_point(data = ends, size = 2.2, colour = plot_ink[["text"]]) +
    ggplot2::geom_text(map_columns("label"), ends, hjust = 0, size = 3.4, fontface = "bold") +
    ggplot2::scale_fill_manual(values = plot_ink, guide = "none") +
    ggplot2::scale_x_continuous(
      expand = ggplot2::expansion(c(0.04, 0.18)), breaks = breaks, labels = axis_numbers
    ) +
    ggplot2::scale_y_continuous(breaks = 0:(n + 1), labels = c("Baseline", labels, "Prediction")) +
    ggplot2::labs(
      x = shorten(paste("Predicted", attr(shap, "quantity")), 60), y = NULL,
      subtitle = shorten(paste("Row", show_levels(rownames(shap)[row])), 60)
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank(), plot.title.position = "plot")
}

value_words <- function(x) {
  if (is.na(x)) {
    "missing"
  } else if (is.numeric(x) && !is.object(x)) {
    axis_numbers(x, 4)
  } else if (inherits(x, "POSIXct")) {
    format(x, usetz = TRUE)
  } else {
    show_levels(format(x))
  }
}

plot_swarms <- function(panels, rows, top) {
  strength <- do.call(cbind, lapply(panels, function(x) colMeans(abs(x[rows, , drop = FALSE]))))
  kept <- sort(utils::head(order(-colSums(strength)), max_panels))
  shown <- rev(utils::head(order(-rowSums(strength)), top))
  drawn <- thin_points(data.frame(rows))$rows
  ranks <- lapply(attr(panels[[1L]], "data")[shown], function(x) {
    ranks <- rank(if (is.factor(x) && !is.ordered(x)) NA[drawn] else bare(x)[drawn], "keep")
    ends <- if (all(is.na(ranks))) c(0, 0) else range(ranks, na.rm = TRUE)
    if (ends[1L] < ends[2L]) (ranks - ends[1L]) / diff(ends) else ranks * 0 + 0.5
  })
  dots <- do.call(rbind, lapply(kept, function(k) {
    x <- panels[[k]][drawn, shown, drop = FALSE]
    y <- col(x) + apply(x, 2L, swarm_offsets, diff(range(x)) / 80)
    data.frame(x = bare(x), y = bare(y), colour = unlist(ranks, use.names = FALSE), panel = k)
  }))
  is_one <- length(panels) == 1L
  quantity <- if (is_one) attr(panels[[1L]], "quantity") else "probability"
  ggplot2::ggplot(dots, map_columns("x", "y", "colour")) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_ink[["line"]]) +
    ggplot2::geom_point(size = if (length(drawn) > 300L) 0.9 else 1.6, alpha = 0.8, stroke = 0) +
    class_panels(if (!is_one) names(panels)) +
    ggplot2::scale_colour_gradientn(
      name = "Predictor's\nvalue", colours = c(plot_ink[["main"]], "#9A6FB0", plot_ink[["accent"]]),
      limits = 0:1, breaks = 0:1, labels = c("Low", "High"), na.value = plot_ink[["line"]]
    ) +
    ggplot2::scale_x_continuous(labels = axis_numbers, n.breaks = if (is_one) 6 else 4) +
    ggplot2::scale_y_continuous(
      breaks = seq_along(shown), labels = shorten(show_names(rownames(strength))[shown], 32)
    ) +
    ggplot2::labs(x = shorten(paste("Change in the predicted", quantity), 70), y = NULL) +
    plot_caption(c(
      if (length(shown) < nrow(strength)) {
        sprintf("The %d strongest of %d predictors.", length(shown), nrow(strength))
      },
      fewer_panels_note(length(kept), length(panels)),
      if (anyNA(dots$colour)) "Grey: a level, or a missing value."
    )) +
    plot_theme()
}

# Spreads dots that are within `width` of each other to both sides of their line.
swarm_offsets <- function(x, width) {
  bin <- if (width > 0) round(x / width) else numeric(length(x))
  place <- stats::ave(bin, bin, FUN = seq_along)
  0.4 * (place %/% 2) * (-1)^place / max(place %/% 2, 5)
}
