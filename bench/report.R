# Markdown, printed a line at a time and kept in bench/results/.

#' A path in the folder of results
#' @param name String.
result_path <- function(name) file.path(getOption("bench.home"), "results", name)

#' Print a line, and add it to the report
#' @param ... Strings.
say <- function(...) {
  cat(..., "\n", sep = "")
  cat(..., "\n", sep = "", file = getOption("bench.report"), append = TRUE)
}

start_report <- function(name = "report.md") {
  options(bench.report = result_path(name))
  dir.create(result_path(""), showWarnings = FALSE)
  unlink(result_path(name))
  packages <- c("ironbark", "rpart", "tree", "randomForest", "ranger", "caret")
  versions <- vapply(packages, utils::packageDescription, "", fields = "Version")
  say(R.version.string, " on ", R.version$platform, "; ", toString(paste(packages, versions)), ".")
  clock <- if (getOption("bench.cpu")) "mean CPU times" else "median wall times"
  say("Times are ", clock, " of the whole call, with the number of runs in brackets.")
  if (getOption("bench.scale") != 1) {
    say("Simulated data has ", getOption("bench.scale"), " times the rows that are stated.")
  }
}

#' Print a table's heading
#' @param title String.
#' @param ... Strings: the columns' names.
start_table <- function(title, ...) {
  say("\n## ", title, "\n")
  table_row(...)
  table_row(rep("---", length(c(...))))
}

#' Print a table's row
#' @param ... Strings: the cells.
table_row <- function(...) say("| ", paste(c(...), collapse = " | "), " |")

#' A number to three digits
#' @param x Number.
format_number <- function(x) format(signif(x, 3L), big.mark = ",", scientific = FALSE)

#' A measurement's time and runs
#' @param timing List from `measure()`, or `NULL`.
format_time <- function(timing) {
  if (is.null(timing)) {
    return("")
  }
  unit <- if (timing$seconds < 1) c(ms = 1e-3) else c(s = 1)
  paste0(format_number(timing$seconds / unit[[1L]]), " ", names(unit), " (", timing$runs, ")")
}

#' How many times as long one measurement took as another
#' @param slow,fast Lists from `measure()`, or `NULL`.
#' @return A number, or `NA` if either is lacking.
time_ratio <- function(slow, fast) c(slow$seconds / fast$seconds, NA)[1L]

#' A ratio, or nothing for `NA`
#' @param ratio Number.
format_ratio <- function(ratio) if (is.na(ratio)) "" else paste0(format_number(ratio), "×")

#' A verdict, or nothing for `NA`
#' @param holds Flag.
#' @param failure String.
format_verdict <- function(holds, failure = "**no**") {
  if (is.na(holds)) "" else if (holds) "yes" else failure
}

disagreement <- "**differ**"

has_disagreement <- function() {
  any(grepl(disagreement, readLines(getOption("bench.report")), fixed = TRUE))
}

#' Run cases, and print a row for each
#'
#' @param title String.
#' @param cases List of lists from `case()`.
#' @param peer_budget Number: see `run_case()`.
#' @param threads Numeric: the thread counts. The target is for the first.
report_cases <- function(title, cases, peer_budget, threads) {
  if (length(cases) == 0L) {
    return(invisible())
  }
  timings <- outer(c("Peer", "ironbark", "Ratio"), threads, paste, sep = ", threads: ")
  start_table(title, "Case", timings, "Target", "Met", "Agree")
  for (case in cases) {
    result <- run_case(case, threads, peer_budget)
    cells <- lapply(seq_along(threads), function(i) {
      pair <- list(result$peer[[i]], result$ours[[i]])
      c(vapply(pair, format_time, ""), format_ratio(do.call(time_ratio, pair)))
    })
    ratio <- time_ratio(result$peer[[1L]], result$ours[[1L]])
    table_row(
      case$name, unlist(cells), format_ratio(if (is.na(ratio)) NA else case$target),
      format_verdict(ratio >= case$target), format_verdict(result$agree, disagreement)
    )
  }
}
