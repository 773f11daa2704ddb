# The plane of two predictors is cut into cells at the tree's cuts, the engine routes one point of
# each cell, and cells that end at the same node are joined into rectangles.

# Draw a tree's predictions over two predictors, with the data on top.
plot_partition <- function(tree, rows, axes, positive, notes, call) {
  across <- partition_axis(tree, axes[1], rows$columns[[axes[1]]], call)
  up <- partition_axis(tree, axes[2], rows$columns[[axes[2]]], call)
  regions <- join_cells(route_cells(tree, rows$columns, across, up, call), across$edges, up$edges)
  shading <- partition_shading(tree, rows$response, positive)
  regions$fill <- shading$nodes[regions$node]
  points <- data.frame(x = across$values, y = up$values, fill = shading$points)
  points <- points[is.finite(points$x) & is.finite(points$y), ]
  shown <- thin_points(points)
  notes <- c(
    paste0(
      "Background: the prediction. Points: ",
      if (nrow(shown) < nrow(points)) paste(count_of(nrow(shown), "row"), "of "), "the data",
      if (across$jitter + up$jitter > 0) ", jittered", "."
    ),
    if (!all(primary_columns(tree) %in% axes)) {
      "The tree's other predictors are held at their median or commonest level."
    },
    notes
  )
  ggplot2::ggplot() +
    ggplot2::geom_rect(
      map_columns("xmin", "xmax", "ymin", "ymax", "fill"), regions,
      alpha = if (is.factor(shading$nodes)) 0.25 else 0.6, colour = "white",
      linewidth = min(0.6, 30 / nrow(regions)), show.legend = FALSE
    ) +
    ggplot2::geom_point(
      map_columns("x", "y", "fill"), shown,
      shape = 21, colour = "white", stroke = 0.3, size = min(2.4, 18 / nrow(shown)^0.3),
      position = ggplot2::position_jitter(across$jitter, up$jitter, seed = 1), show.legend = TRUE
    ) +
    shading$scale +
    do.call(ggplot2::scale_x_continuous, across$scale) +
    do.call(ggplot2::scale_y_continuous, up$scale) +
    ggplot2::coord_cartesian(range(across$edges), range(up$edges), expand = FALSE) +
    ggplot2::guides(x = ggplot2::guide_axis(angle = across$angle, check.overlap = TRUE)) +
    ggplot2::guides(y = ggplot2::guide_axis(check.overlap = TRUE)) +
    plot_caption(notes) +
    plot_theme() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

# The two predictors to draw: those asked for, or else the first that the tree splits.
choose_axes <- function(tree, predictors, call) {
  names <- tree$predictors$name
  if (length(names) < 2) {
    abort("fit", "A partition needs two predictors, and the fit has ", length(names), ".",
      call = call
    )
  }
  if (is.null(predictors)) {
    return(unique(c(primary_columns(tree), 1:2))[1:2])
  }
  axes <- if (is.character(predictors)) match(predictors, names)
  if (length(axes) != 2 || anyNA(axes) || axes[1] == axes[2]) {
    expected <- paste0("two of the fit's predictors (", enumerate(names), ")")
    abort_argument(predictors, "predictors", expected, call)
  }
  axes
}

# The data under a partition.
# Gives list: the `columns` that are drawn or split, and the `response` on the predictions' scale
#   (codes for classes), or `NA` where it has another.
partition_rows <- function(fit, tree, axes, data, call) {
  if (is.null(data)) {
    data <- fitted_rows(fit, call, NULL)$frame
  }
  needed <- unique(c(axes, tree$splits$column))
  columns <- new_predictors(fit, data, needed, call, with_offset = FALSE)$columns
  response <- if (!is.null(tree$classes)) {
    match(as.character(new_response(fit, data, call)), tree$classes)
  } else if (tree$value_name == "Mean" && length(tree$offsets) == 0) {
    as.numeric(new_response(fit, data, call))
  }
  list(columns = columns, response = if (is.null(response)) NA_real_ else response)
}

# What colours a partition: a number, a class, or the probability of one class of two.
# Gives a list: the fill of the `nodes` and of the `points`, and its `scale`.
partition_shading <- function(tree, response, positive) {
  bar <- ggplot2::guide_colourbar(barwidth = 0.6, barheight = 8)
  grey <- plot_ink[["muted"]]
  if (!is.null(positive)) {
    ends <- c(3L - positive, positive)
    colours <- class_colours(2)[ends]
    classes <- shorten(show_levels(tree$classes[ends]), 20)
    scale <- ggplot2::scale_fill_gradientn(
      name = wrap_label(probability_name(tree$classes, positive), 18, 3), guide = bar,
      colours = c(colours[1], "#F2F2F2", colours[2]), limits = 0:1, breaks = 0:2 / 2,
      labels = c(paste("0%:", classes[1]), "50%", paste("100%:", classes[2])), na.value = grey
    )
    is_positive <- as.numeric(response == positive)
    return(list(nodes = tree$shares[, positive], points = is_positive, scale = scale))
  }
  keys <- ggplot2::guide_legend(override.aes = list(size = 3.5), keyheight = 0.8)
  is_class <- !is.null(tree$classes)
  as_fill <- if (is_class) factor else identity
  guide <- if (is_class) keys else bar
  list(
    nodes = as_fill(tree$nodes$value), points = as_fill(response),
    scale = prediction_scale(tree$classes, tree$response, guide = guide, na.value = grey)
  )
}

primary_columns <- function(tree) {
  primary <- tree$splits[!duplicated(tree$splits$node), c("node", "column")]
  unique(primary$column[order(tree$nodes$depth[primary$node])])
}

# Cut one axis into cells.
# Gives list: `column`, `values` as numbers, the cells' `edges`, a value `inside` each cell, the
#   points' `jitter`, the `angle` of the labels, and arguments for the `scale`.
partition_axis <- function(tree, column, values, call) {
  predictor <- tree$predictors[column, ]
  numbers <- as.numeric(unclass(values))
  if (!any(is.finite(numbers))) {
    abort("data", "`", predictor$name, "` has no finite value to draw.", call = call)
  }
  axis <- switch(predictor$kind,
    factor = level_axis(show_levels(predictor$levels[[1]]), 1L),
    logical = level_axis(c("false", "true"), 0L),
    number_axis(numbers, tree$splits$cut[tree$splits$column == column], predictor)
  )
  name <- paste0(show_names(predictor$name), sprintf(" (%s)", as.character(axis$unit)))
  axis$scale$name <- wrap_label(name, 50, 2)
  c(axis, list(column = column, values = numbers))
}

level_axis <- function(levels, first) {
  codes <- seq_along(levels) - 1L + first
  labels <- if (length(levels) <= 6) wrap_label(levels, 14, 3) else shorten(levels, 24)
  crowded <- max(label_width(labels) + 1) * length(levels) > 60
  list(
    edges = c(first - 0.5, codes + 0.5), inside = codes, jitter = 0.3,
    angle = if (crowded) 90 else 0, scale = list(breaks = codes, labels = labels)
  )
}

# An axis with a cell between each two cuts.
number_axis <- function(values, cuts, predictor) {
  distinct <- unique(values[is.finite(values)])
  # A few values that come again and again would hide each other.
  is_discrete <- length(distinct) %in% 2:25 && length(values) > 4 * length(distinct)
  jitter <- if (is_discrete) 0.3 * min(diff(sort(distinct))) else 0
  limits <- range(distinct) + c(-jitter, jitter)
  margin <- if (limits[1] < limits[2]) 0.04 * diff(limits) else max(0.5, abs(limits) / 100)
  limits <- limits + c(-margin, margin)
  edges <- sort(unique(c(limits, cuts[cuts > limits[1] & cuts < limits[2]])))
  # More cells than this would be too thin to see, and their number is squared.
  if (length(edges) > 600) {
    edges <- seq(limits[1], limits[2], length.out = 600)
  }
  as_time <- switch(predictor$kind,
    date = .Date, time = function(x) .POSIXct(x, time_zone(predictor))
  )
  scale <- if (!is.null(as_time)) {
    breaks <- pretty(as_time(limits))
    list(breaks = as.numeric(breaks), labels = format(breaks))
  }
  list(
    edges = edges, inside = edges[-length(edges)], jitter = jitter, angle = 0,
    scale = as.list(scale),
    unit = if (predictor$kind == "time") format(as_time(limits[1]), "%Z") else known_unit(predictor)
  )
}

# The node at which each cell ends.
route_cells <- function(tree, columns, across, up, call) {
  n_cells <- length(across$inside) * length(up$inside)
  cells <- Map(
    function(x, kind) if (!is.null(x)) rep(typical_value(x, kind), n_cells),
    columns, tree$predictors$kind
  )
  cells[[across$column]] <- rep(across$inside, each = length(up$inside))
  cells[[up$column]] <- rep(up$inside, length(across$inside))
  predictors <- list(
    columns = cells, levels = tree$predictors$levels, ordered = tree$predictors$ordered,
    n_rows = n_cells
  )
  routing <- tree$routing
  nodes <- engine_route(routing$tree, predictors, routing$use_surrogates, routing$unplaced, call)
  matrix(nodes, length(up$inside))
}

# The commonest code of a factor, or the median of a number.
typical_value <- function(x, kind) {
  if (kind != "factor") {
    return(stats::quantile(as.numeric(unclass(x)), 0.5, na.rm = TRUE, names = FALSE, type = 1))
  }
  counts <- tabulate(x)
  if (any(counts > 0)) which.max(counts) else NA_integer_
}

join_cells <- function(nodes, across, up) {
  first <- which(row(nodes) == 1 | c(TRUE, diff(c(nodes)) != 0))
  last <- c(first[-1] - 1, length(nodes))
  runs <- data.frame(
    node = nodes[first], from = row(nodes)[first], to = row(nodes)[last], x = col(nodes)[first]
  )
  runs <- runs[do.call(order, runs), ]
  continues <- diff(runs$node) == 0 & diff(runs$from) == 0 & diff(runs$to) == 0 & diff(runs$x) == 1
  starts <- runs[c(TRUE, !continues), ]
  data.frame(
    node = starts$node, xmin = across[starts$x], xmax = across[runs$x[c(!continues, TRUE)] + 1],
    ymin = up[starts$from], ymax = up[starts$to + 1]
  )
}
