#' Pictures of partial dependence
#'
#' Draws the mean prediction against one or two variables.
#'
#' A number gives a line. Levels give dots, each on a line of its own with its name, in order of
#' their predictions unless the factor is ordered. Of more than 40 levels, the 20 at each end are
#' shown. A number and up to six levels give a line for each level, and any other pair gives a map
#' of colours.
#'
#' @param object A result of [partial_dependence()].
#' @param ... Not used.
#' @param class For classes, the one whose probability is shown. By default it is the second of two,
#'   and otherwise all of them (the nine that vary most, if there are more).
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' fit <- randomForest(Ozone ~ ., airquality, ntree = 100)
#' ggplot2::autoplot(partial_dependence(fit, "Temp", airquality))
#' ggplot2::autoplot(partial_dependence(fit, c("Temp", "Wind"), airquality))
#' @exportS3Method ggplot2::autoplot
autoplot.ironbark_dependence <- function(object, ..., class = NULL) {
  call <- method_call()
  check_known(names(list(...)) %||% character(...length()), "class", call)
  view <- dependence_view(object, class, call)
  is_levels <- vapply(view$axes, is.factor, NA)
  sizes <- vapply(view$axes, function(x) length(unique(x)), 0L)
  plot <- if (length(sizes) == 1L) {
    if (is_levels) plot_level_means(view) else plot_mean_lines(view, 1L)
  } else if (sum(is_levels) == 1L && sizes[is_levels] <= 6L) {
    plot_mean_lines(view, which(!is_levels))
  } else {
    # Levels are easier to read down the side.
    plot_mean_map(view, order(is_levels * sizes))
  }
  # The names of many levels must not overlap on a device of the usual height.
  size <- min(8.8, 220 / max(1L, sizes[is_levels]))
  plot + plot_caption(view$notes) + plot_theme() +
    ggplot2::theme(axis.text.y = ggplot2::element_text(size = size))
}

max_plotted_levels <- 40L

# What is to be drawn: the variables (`axes`), their `titles`, the `prediction` with its `label`,
# the `classes` if several are shown and each row's `panel` among them, and `notes`.
dependence_view <- function(object, class, call) {
  variables <- attr(object, "variables")
  n_others <- length(object) - length(variables)
  if (!identical(names(object)[seq_along(variables)], variables) || !n_others %in% 1:2) {
    abort("argument", "`object` must have the columns of `partial_dependence()`.", call = call)
  }
  prediction <- object[[length(object)]]
  of_class <- if (n_others == 2L) object[[length(object) - 1L]]
  classes <- levels(of_class)
  panel <- as.integer(of_class %||% rep(1L, nrow(object)))
  spread <- tapply(prediction, panel, function(x) diff(range(x)))
  kept <- sort(as.integer(utils::head(names(sort(-spread)), max_panels)))
  notes <- fewer_panels_note(length(kept), length(spread))
  if (!is.null(class)) {
    kept <- match_class(class, "class", classes, call)
    notes <- NULL
  } else if (length(classes) == 2L) {
    kept <- max(kept)
  }
  is_shown <- panel %in% kept
  axes <- lapply(unclass(object)[variables], plotted_axis, prediction * (panel == kept[1L]))
  for (i in seq_along(axes)) {
    n <- nlevels(axes[[i]])
    if (n > max_plotted_levels) {
      is_shown <- is_shown & abs(as.integer(axes[[i]]) - (n + 1) / 2) > (n - max_plotted_levels) / 2
      notes <- c(notes, sprintf(
        "The %d levels at each end of the %d of %s.", max_plotted_levels / 2, n, variables[i]
      ))
    }
    is_shown <- is_shown & !is.na(axes[[i]])
  }
  model <- list(classes = classes, quantity = attr(object, "quantity"))
  quantity <- if (length(kept) == 1L) predicted_quantity(model, kept) else "probability"
  list(
    axes = lapply(axes, function(x) if (is.factor(x)) droplevels(x[is_shown]) else x[is_shown]),
    titles = shorten(show_names(variables), 50), prediction = prediction[is_shown],
    label = shorten(paste("Mean predicted", quantity), 60), panel = match(panel[is_shown], kept),
    classes = if (length(kept) > 1L) classes[kept], notes = notes
  )
}

# A variable as a date, a time, a number, or a factor whose levels are fit to show.
plotted_axis <- function(x, prediction) {
  if (!is.factor(x) && !is.logical(x)) {
    return(if (inherits(x, c("Date", "POSIXct"))) x else as.double(x))
  }
  labels <- shorten(show_levels(as.character(x)), 32)
  order <- if (is.ordered(x) || is.logical(x)) order(x) else order(stats::ave(prediction, labels))
  factor(labels, unique(labels[order]))
}

# Colours for some classes or levels, which are mapped by their codes.
colours_by_code <- function(name, labels) {
  ggplot2::scale_colour_manual(
    name = wrap_label(name, 18, 3), values = class_colours(length(labels)),
    labels = shorten(show_levels(labels), 24)
  )
}

# The scale of the `axis` "x" or "y". Levels stand at their codes, with names of up to some `width`.
axis_scale <- function(x, axis, width = NULL, ...) {
  scale <- function(kind) getExportedValue("ggplot2", paste0("scale_", axis, "_", kind))
  if (is.factor(x)) {
    scale("continuous")(breaks = seq_len(nlevels(x)), labels = shorten(levels(x), width), ...)
  } else if (inherits(x, "POSIXct")) {
    scale("datetime")(timezone = attr(x, "tzone")[1L])
  } else if (inherits(x, "Date")) {
    scale("date")()
  } else {
    scale("continuous")(labels = axis_numbers)
  }
}

plot_mean_lines <- function(view, across) {
  x <- view$axes[[across]]
  levels <- if (length(view$axes) == 2L) view$axes[[3L - across]]
  points <- data.frame(x, y = view$prediction, panel = view$panel)
  points$colour <- factor(as.integer(levels %||% view$panel))
  ggplot2::ggplot(points, map_columns("x", "y", "colour")) +
    list(
      if (length(unique(x)) > 1L) ggplot2::geom_line(linewidth = 0.7),
      if (length(unique(x)) <= 20L) ggplot2::geom_point(size = 1.6),
      if (is.null(levels)) {
        class_key(view$classes)
      } else {
        list(colours_by_code(view$titles[3L - across], levels(levels)), class_panels(view$classes))
      }
    ) +
    axis_scale(x, "x") +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    ggplot2::labs(x = view$titles[across], y = view$label)
}

class_key <- function(classes) {
  if (is.null(classes)) {
    return(ggplot2::scale_colour_manual(values = plot_ink[["main"]], guide = "none"))
  }
  colours_by_code("Class", classes)
}

plot_level_means <- function(view) {
  points <- data.frame(x = view$prediction, y = view$axes[[1L]], colour = factor(view$panel))
  ggplot2::ggplot(points, map_columns("x", "y", "colour")) +
    ggplot2::geom_point(size = 2.2) +
    class_key(view$classes) +
    ggplot2::scale_x_continuous(labels = axis_numbers) +
    ggplot2::labs(x = view$label, y = view$titles)
}

# `order` gives the variable that goes across, and the one that goes up.
plot_mean_map <- function(view, order) {
  axes <- view$axes[order]
  cells <- data.frame(
    cell_edges(axes[[1L]], "x"), cell_edges(axes[[2L]], "y"),
    fill = view$prediction, panel = view$panel
  )
  is_crowded <- sum(nchar(levels(axes[[1L]])) + 2L) * min(max(view$panel), 3L) > 60L
  across <- ggplot2::guide_axis(angle = if (is_crowded) 45 else 0)
  ggplot2::ggplot(cells, map_columns("xmin", "xmax", "ymin", "ymax", "fill")) +
    ggplot2::geom_rect() +
    class_panels(view$classes) +
    prediction_scale(NULL, view$label) +
    axis_scale(axes[[1L]], "x", 18, guide = across) +
    axis_scale(axes[[2L]], "y", 24) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::labs(x = view$titles[order[1L]], y = view$titles[order[2L]])
}

# Each point's cell reaches halfway to its neighbours, however unevenly they are spaced.
cell_edges <- function(x, axis) {
  points <- sort(unique(as.double(x)))
  gaps <- if (length(points) > 1L) diff(points) else 1
  edges <- c(points[1L] - gaps[1L] / 2, points + c(gaps, gaps[length(gaps)])[seq_along(points)] / 2)
  if (!is.factor(x)) attributes(edges) <- attributes(x)
  at <- match(as.double(x), points)
  stats::setNames(data.frame(edges[at], edges[at + 1L]), paste0(axis, c("min", "max")))
}
