# What all the pictures share: theme, colours, and labels of a readable length.

plot_ink <- c(
  text = "#22272E", muted = "#59636E", line = "#AEB6BF", track = "#EEF0F3",
  stripe = "#F6F7F9", main = "#0072B2", accent = "#D55E00"
)

plot_theme <- function() {
  ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      text = ggplot2::element_text(colour = plot_ink[["text"]]),
      axis.text = ggplot2::element_text(colour = plot_ink[["muted"]]),
      axis.title.x = ggplot2::element_text(margin = ggplot2::margin(t = 7)),
      axis.title.y = ggplot2::element_text(margin = ggplot2::margin(r = 7)),
      legend.title = ggplot2::element_text(size = 10),
      panel.grid.major = ggplot2::element_line(colour = plot_ink[["track"]]),
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing = grid::unit(16, "pt"),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA),
      plot.caption = ggplot2::element_text(colour = plot_ink[["muted"]], hjust = 0),
      plot.caption.position = "plot",
      plot.margin = ggplot2::margin(10, 14, 10, 10)
    )
}

map_columns <- function(...) {
  do.call(ggplot2::aes, sapply(c(...), as.name, simplify = FALSE))
}

class_colours <- function(n) {
  okabe_ito <- unname(grDevices::palette.colors(palette = "Okabe-Ito"))[c(6, 2, 4, 8, 3, 7, 5, 9)]
  # The eight hues come again in lighter and darker shades, as lightness is visible to everyone.
  round <- (seq_len(n) - 1) %/% 8
  mix <- 0.6 * ceiling(round / 2) / max(1, ceiling(max(round) / 2))
  hues <- t(grDevices::col2rgb(rep_len(okabe_ito, n))) / 255
  grDevices::rgb((1 - mix) * hues + mix * (round %% 2 == 1))
}

# The fill scale for predictions.
# `classes`: Character vector, or `NULL` for numeric predictions. Classes are mapped as factors of
#   their codes, since a class may be named `NA`.
prediction_scale <- function(classes, name, ...) {
  name <- wrap_label(show_names(name), 18, 3)
  if (is.null(classes)) {
    return(ggplot2::scale_fill_viridis_c(name = name, end = 0.92, labels = axis_numbers, ...))
  }
  ggplot2::scale_fill_manual(
    name = name, values = class_colours(length(classes)), limits = factor(seq_along(classes)),
    labels = shorten(show_levels(classes), 24), ...
  )
}

# Four digits go without a mark, as they may be years.
axis_numbers <- function(breaks, digits = 3) {
  mark <- if (any(abs(breaks) >= 1e4, na.rm = TRUE)) big_mark() else ""
  format_apart(zapsmall(breaks, 12), digits, mark)
}

# As many rows as a scatter plot can show, evenly spaced.
thin_points <- function(points) {
  points[round(seq(1, nrow(points), length.out = min(nrow(points), 5000))), , drop = FALSE]
}

# Notes under a picture, each on lines of its own.
plot_caption <- function(notes) {
  ggplot2::labs(caption = if (length(notes) > 0) paste(strwrap(notes, 95), collapse = "\n"))
}

max_panels <- 9L

# A panel for each class, by its code in the column `panel`; or nothing without `classes`.
class_panels <- function(classes) {
  labels <- stats::setNames(shorten(show_levels(as.character(classes)), 24), seq_along(classes))
  if (!is.null(classes)) ggplot2::facet_wrap("panel", labeller = ggplot2::as_labeller(labels))
}

fewer_panels_note <- function(n_shown, n_classes) {
  if (n_shown < n_classes) sprintf("The %d of %d classes that vary most.", n_shown, n_classes)
}

shorten <- function(text, width) {
  full <- unique(text)
  short <- full
  long <- which(nchar(full) > width)
  for (ending in c(0, width %/% 3)) {
    start <- trimws(substr(full[long], 1, width - ending - 3), "right", "[ ,.]")
    short[long] <- paste0(start, "...", substring(full[long], nchar(full[long]) - ending + 1))
    long <- long[short[long] %in% short[duplicated(short)]]
  }
  replace(short, long, full[long])[match(text, full)]
}

# Break labels into lines, inside long words too.
wrap_label <- function(text, width, lines) {
  # A line ends at a space, else after a joining mark, else where it is full.
  pattern <- "(?=.{%1$d}.)(.{1,%1$d}(?= )|.{1,%2$d}[_./-](?![.0-9])|.{%1$d}) ?"
  line <- sprintf(pattern, width, width - 1)
  gsub(line, "\\1\n", shorten(text, width * lines), perl = TRUE)
}
