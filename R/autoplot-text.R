# A layer of text that cannot overlap: each label has room of its own, and the font size is chosen
# when the plot is drawn, as the largest at which every label fits.

# A layer of labels in one font size that fits them all.
# `labels`: Data frame: `x`, `y`, `label`, `hjust`, `vjust`, `colour`, `fontface`, and the label's
#   room as `width` and `height`, in data units. With `vjust` 0 a label is raised just clear of a
#   line at `y`.
fitted_text_layer <- function(labels) {
  geom <- ggplot2::ggproto(
    "GeomFittedText", ggplot2::Geom,
    required_aes = names(labels),
    draw_panel = function(data, panel_params, coord) {
      placed <- coord$transform(data, panel_params)
      placed$width <- data$width / diff(panel_params$x.range)
      placed$height <- data$height / diff(panel_params$y.range)
      grid::delayGrob(
        fitted_text_grob(placed), list(fitted_text_grob = fitted_text_grob, placed = placed)
      )
    }
  )
  labels$colour <- I(labels$colour)
  ggplot2::layer(
    geom = geom, stat = "identity", position = "identity", data = labels,
    mapping = map_columns(names(labels)), inherit.aes = FALSE, show.legend = FALSE
  )
}

# Draw labels as large as the current viewport allows.
fitted_text_grob <- function(labels) {
  # The fonts of these two devices have no such sign.
  if (names(grDevices::dev.cur()) %in% c("pdf", "postscript")) {
    labels$label <- gsub("\u2265", ">=", labels$label, fixed = TRUE)
  }
  # Small glyphs are rounded to whole pixels, so the first estimate is measured again.
  size <- fitting_size(labels, fitting_size(labels, 11))
  raise <- grid::unit(0.45 * (labels$vjust == 0), "char")
  grid::textGrob(
    labels$label, labels$x, grid::unit(labels$y, "npc") + raise,
    hjust = labels$hjust, vjust = labels$vjust,
    gp = grid::gpar(
      fontsize = size, col = labels$colour, fontface = labels$fontface, lineheight = 0.9
    )
  )
}

# Reduce a font size until every label fits its room.
fitting_size <- function(labels, size) {
  ratios <- lapply(split(labels, labels$fontface), function(same) {
    font <- grid::gpar(fontsize = size, fontface = same$fontface[1])
    grid::pushViewport(grid::viewport(gp = font), recording = FALSE)
    on.exit(grid::popViewport(recording = FALSE))
    heights <- grid::unit(1.1 * count_lines(same$label), "char")
    c(
      same$width / grid::convertWidth(grid::stringWidth(same$label), "npc", valueOnly = TRUE),
      same$height / grid::convertHeight(heights, "npc", valueOnly = TRUE)
    )
  })
  max(1, size * min(1, unlist(ratios)))
}

# The number of lines in each label.
count_lines <- function(text) {
  lengths(strsplit(text, "\n", fixed = TRUE))
}

label_width <- function(text) {
  vapply(strsplit(text, "\n", fixed = TRUE), function(lines) {
    narrow <- nchar(gsub("[^ijlftrI .,:'()]", "", lines))
    wide <- nchar(gsub("[^A-Zmw%<>=\u2265]", "", lines))
    max(0, nchar(lines, "width") - 0.45 * narrow + 0.35 * wide)
  }, 0)
}
