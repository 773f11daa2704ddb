# The report as HTML. All text goes through htmltools, which escapes it.

# The whole page.
report_page <- function(report) {
  tags <- htmltools::tags
  fit <- report$model
  kind <- switch(fit$method, class = "Classification tree", anova = "Regression tree", "Tree")
  title <- paste(kind, "for", names(attr(fit$terms, "dataClasses"))[1])
  style <- readLines(system.file("report.css", package = "ironbark", mustWork = TRUE))
  page <- tags$html(
    lang = "en",
    tags$head(
      tags$meta(charset = "utf-8"),
      tags$meta(name = "viewport", content = "width=device-width, initial-scale=1"),
      tags$title(title),
      tags$style(htmltools::HTML(paste(style, collapse = "\n")))
    ),
    tags$body(tags$h1(title), tags$p(report_summary(report)), report_sections(report))
  )
  paste0("<!DOCTYPE html>\n", htmltools::doRenderTags(page, indent = FALSE))
}

# The size and the error of the pruned tree, in words.
report_summary <- function(report) {
  rows <- format(report$frame$n[1], big.mark = ",")
  chosen <- report$cp[nrow(report$cp), ]
  if (chosen$nsplit == 0) {
    return(paste("Grown on", rows, "rows. No split lowers the cross-validated error."))
  }
  sprintf(
    paste(
      "Grown on %s rows and pruned to %d leaves, where the cross-validated error is lowest:",
      "%.3g times the error of no split, with a standard error of %.2g."
    ),
    rows, chosen$nsplit + 1, chosen$xerror, chosen$xstd
  )
}

# The pictures and tables of the page.
report_sections <- function(report) {
  tags <- htmltools::tags
  rules <- tree_rules(report$model, digits = 10)
  details <- function(title, table) tags$details(tags$summary(title), html_table(table))
  nodes <- report$frame[names(report$frame) != "yval2"]
  htmltools::tagList(
    tags$pre(report$call$call),
    tags$h2("Tree"),
    html_plot(report$plots$tree, "The pruned tree", min(40, 2.2 + 0.28 * nrow(rules))),
    html_table(rules[names(rules) != "if_missing"]),
    tags$h2("Error by size"),
    html_plot(report$plots$error, "Training and cross-validated error by number of leaves", 4.5),
    html_table(report$cp),
    tags$h2("Importance"),
    html_plot(
      report$plots$importance, "Importance of the predictors",
      1.2 + 0.26 * min(20, nrow(report$importance))
    ),
    tags$h2("Details"),
    details("Nodes", cbind(node = as.integer(row.names(nodes)), nodes)),
    details("Splits", report$splits),
    details("Importance", report$importance),
    details("Parameters", report$parameters),
    details("Ordered predictors", report$ordered)
  )
}

# A picture, embedded as PNG at twice the size it is shown at.
html_plot <- function(plot, description, height) {
  path <- tempfile(fileext = ".png")
  on.exit(unlink(path))
  ggplot2::ggsave(path, plot, width = 9, height = height, dpi = 192)
  htmltools::tags$img(src = base64enc::dataURI(file = path, mime = "image/png"), alt = description)
}

# A table, built a column at a time since a tag for each cell is slow for large trees.
html_table <- function(table) {
  if (nrow(table) == 0) {
    return(htmltools::tags$p("None."))
  }
  cells <- Map(function(values, name) {
    class <- if (is.numeric(values)) " class=\"number\"" else ""
    # Numbers that differ only by rounding are not worth the digits that would tell them apart.
    text <- if (is.numeric(values)) format_apart(signif(values, 12), 4) else paste(values)
    tag <- c("th", rep("td", length(text)))
    paste0("<", tag, class, ">", htmltools::htmlEscape(c(name, text)), "</", tag, ">")
  }, table, names(table))
  rows <- paste0("<tr>", do.call(paste0, unname(cells)), "</tr>", collapse = "\n")
  htmltools::tags$div(class = "table", htmltools::tags$table(htmltools::HTML(rows)))
}
