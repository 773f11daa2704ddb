# What all the pictures share: theme, colours, and labels of a readable length.

plot_ink <- c(
  text = "#22272E", muted = "#59636E", line = "#AEB6BF", track = "#EEF0F3",
  main = "#0072B2", accent = "#D55E00"
)

# The theme of every picture.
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
  name <- wrap_label(name, 18, 3)
  if (is.null(classes)) {
    labels <- function(breaks) prettyNum(format_apart(breaks, 3), big.mark = ",")
    return(ggplot2::scale_fill_viridis_c(name = name, end = 0.92, labels = labels, ...))
  }
  ggplot2::scale_fill_manual(
    name = name, values = class_colours(length(classes)), limits = factor(seq_along(classes)),
    labels = shorten(show_levels(classes), 24), ...
  )
}

# Levels as text that is always visible.
show_levels <- function(levels) {
  levels[is.na(levels)] <- "<NA>"
  levels[levels == ""] <- "\"\""
  gsub("[[:cntrl:]]", " ", levels)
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

# Write numbers with the fewest significant digits that keep different ones apart.
format_apart <- function(x, digits) {
  distinct <- unique(x)
  while (digits < 17 && anyDuplicated(signif(distinct, digits))) {
    digits <- digits + 1
  }
  plain <- which(abs(x) >= 1e-4 & abs(x) < 1e15)
  text <- sprintf("%.*g", digits, x)
  text[plain] <- formatC(x[plain], digits = digits, format = "fg", width = 1)
  text
}
