# The elements of the report's page. All text goes through htmltools, which escapes it.

html_page <- function(title, ...) {
  tags <- htmltools::tags
  style <- readLines(system.file("report.css", package = "ironbark", mustWork = TRUE))
  page <- tags$html(
    lang = "en",
    tags$head(
      tags$meta(charset = "utf-8"),
      tags$meta(name = "viewport", content = "width=device-width, initial-scale=1"),
      tags$title(title),
      tags$style(htmltools::HTML(paste(style, collapse = "\n")))
    ),
    tags$body(tags$h1(title), ...)
  )
  paste0("<!DOCTYPE html>\n", htmltools::doRenderTags(page, indent = FALSE))
}

# A picture of some size in inches, embedded as PNG with twice the pixels that it is shown at.
html_figure <- function(plot, caption, width, height) {
  tags <- htmltools::tags
  path <- tempfile(fileext = ".png")
  on.exit(unlink(path))
  # Some devices take no more than 32,767 pixels.
  dpi <- min(192, 30000 %/% height)
  ggplot2::ggsave(path, plot, width = width, height = height, dpi = dpi, limitsize = FALSE)
  image <- tags$img(src = base64enc::dataURI(file = path, mime = "image/png"), alt = caption)
  tags$figure(class = if (width > 6) "wide", tags$div(image), tags$figcaption(caption))
}

html_tiles <- function(tiles) {
  tags <- htmltools::tags
  tags$div(class = "tiles", lapply(tiles, function(tile) {
    tags$div(tags$strong(tile[1]), tags$span(tile[2]), tags$small(tile[3]))
  }))
}

html_notes <- function(notes) {
  if (length(notes) > 0) htmltools::tags$p(class = "note", paste(notes, collapse = " "))
}

# A table, built a column at a time since a tag for each cell is slow for large trees.
# `columns` is a named list of text, in which a list holds several conditions for each cell.
# `numbers` picks the columns to align right, and `marked` the cells to shade, by row and column.
html_table <- function(columns, numbers, marked = matrix(0, 0, 2), class = NULL) {
  escape <- htmltools::htmlEscape
  as_html <- function(x) {
    if (!is.list(x)) {
      return(escape(x))
    }
    vapply(x, function(lines) paste(escape(lines), collapse = "<br><i>and</i> "), "")
  }
  cells <- do.call(cbind, lapply(unname(columns), as_html))
  styles <- array("", dim(cells))
  styles[, numbers] <- " class=\"number\""
  header <- paste0("<th", styles[1, ], ">", escape(names(columns)), "</th>", collapse = "")
  styles[marked] <- " class=\"number marked\""
  cells[] <- paste0("<td", styles, ">", cells, "</td>")
  rows <- paste0("<tr>", apply(cells, 1, paste, collapse = ""), "</tr>", collapse = "\n")
  html <- paste0("<thead><tr>", header, "</tr></thead>\n<tbody>", rows, "</tbody>")
  htmltools::tags$div(class = "table", htmltools::tags$table(class = class, htmltools::HTML(html)))
}
