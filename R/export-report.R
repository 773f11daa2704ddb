#' Report on a tree
#'
#' Prunes a tree at its lowest cross-validated error, and gathers its tables and pictures, in a list
#' or on a web page.
#'
#' @param model A cross-validated fit from [rpart()].
#' @param file `NULL`, or the path of an HTML file to write. The page is self-contained: it has no
#'   script and loads nothing. Writing it needs the htmltools and base64enc packages.
#' @return A list, invisible if `file` is given. These data frames describe the pruned tree:
#'
#' * `frame`: a row for each node, as in [rpart::rpart.object].
#' * `cp`: the complexity table, down to the chosen size.
#' * `parameters`: the control settings.
#' * `splits`: the primary, competing and surrogate splits.
#' * `importance`: the predictors, the most important first.
#' * `ordered`: whether each predictor is an ordered factor.
#' * `call`: the call, as text.
#'
#' `model` is the pruned fit. `plots` holds the `tree`, `importance` and `error` pictures of
#' [autoplot()][autoplot.ironbark_rpart]; the error is shown for every size, pruned ones included.
#' @examplesIf all(sapply(c("ggplot2", "htmltools", "base64enc"), requireNamespace, quietly = TRUE))
#' set.seed(1)
#' fit <- rpart(factor(case) ~ age + parity + education + spontaneous + induced, infert)
#' page <- tempfile(fileext = ".html")
#' report <- report_rtree(fit, page)
#' report$cp
#' report$plots$tree
#' unlink(page)
#' @export
report_rtree <- function(model, file = NULL) {
  call <- sys.call()
  if (!inherits(model, "ironbark_rpart")) {
    abort_argument(model, "model", "a fit from ironbark's `rpart()`", call)
  }
  if (!is.null(file)) {
    check_report_file(file, call)
  }
  pruned <- prune_by_rule(model, "min", call)
  plots <- list(
    tree = ggplot2::autoplot(pruned, "tree"),
    importance = ggplot2::autoplot(pruned, "importance"),
    error = ggplot2::autoplot(model, "error")
  )
  report <- c(report_tables(pruned), list(model = pruned, plots = plots))
  if (is.null(file)) {
    return(report)
  }
  # The page is complete before the file is opened, so a failure leaves an older file intact.
  page <- report_page(report)
  writeLines(enc2utf8(page), file, useBytes = TRUE)
  invisible(report)
}

check_report_file <- function(file, call) {
  if (!is.character(file) || length(file) != 1 || is.na(file) || !nzchar(file)) {
    abort_argument(file, "file", "`NULL` or the path of one file", call)
  }
  if (dir.exists(file) || !dir.exists(dirname(file))) {
    abort_argument(file, "file", "a file in a folder that exists", call)
  }
}

# The parts of a fit as data frames.
report_tables <- function(fit) {
  splits <- fit$splits
  if (is.null(splits)) {
    splits <- matrix(0, 0, 5, dimnames = list(NULL, c("count", "ncat", "improve", "index", "adj")))
  }
  by_name <- function(x, columns) {
    stats::setNames(data.frame(as.character(names(x)), unname(x)), columns)
  }
  list(
    frame = fit$frame,
    cp = as.data.frame(fit$cptable),
    parameters = by_name(vapply(fit$control, toString, "", width = 60), c("parameter", "value")),
    splits = data.frame(variable = as.character(rownames(splits)), splits, row.names = NULL),
    importance = by_name(c(numeric(), fit$variable.importance), c("variable", "importance")),
    ordered = by_name(c(logical(), fit$ordered), c("variable", "ordered")),
    call = data.frame(call = call_text(fit$call))
  )
}

call_text <- function(call) {
  lines <- deparse(call, width.cutoff = 80, nlines = 21)
  paste(c(utils::head(lines, 20), if (length(lines) > 20) "    ..."), collapse = "\n")
}
