# Times the installed ironbark beside its peers, and prints Markdown tables.
#
#   Rscript bench/run.R [pattern] [--scale=0.1] [--cpu]
#
# `pattern` is a regular expression that picks cases by "suite/name": `targets`, `awkward/forest`.
# `--scale` multiplies the rows of simulated data, for a quick look. Targets hold at scale 1.
# `--cpu` reports mean CPU time instead of median wall time, for a machine that is busy.
# The tables and the plot are also written to bench/results/. The exit status is 1 if any result
# disagrees with its peer's.

library(ironbark)

arguments <- commandArgs(trailingOnly = TRUE)
is_scale <- startsWith(arguments, "--scale=")
home <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE))
options(
  bench.home = normalizePath(home),
  bench.pattern = c(arguments[!startsWith(arguments, "--")], "")[1L],
  bench.scale = as.double(c(sub("--scale=", "", arguments[is_scale], fixed = TRUE), 1)[1L]),
  bench.cpu = "--cpu" %in% arguments
)
for (file in c("data.R", "measure.R", "agree.R", "cases.R", "report.R")) {
  source(file.path(home, file))
}

start_report()
for (suite in c("targets", "scaling", "awkward", "functions")) {
  source(file.path(home, "suites", paste0(suite, ".R")))
}
quit(status = as.integer(has_disagreement()))
