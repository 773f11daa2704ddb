# Reads the command line, and loads what the benchmarks share. `home` is this folder.

library(ironbark)

arguments <- commandArgs(trailingOnly = TRUE)
is_scale <- startsWith(arguments, "--scale=")
options(
  bench.home = normalizePath(home),
  bench.pattern = c(arguments[!startsWith(arguments, "--")], "")[1L],
  bench.scale = as.double(c(sub("--scale=", "", arguments[is_scale], fixed = TRUE), 1)[1L]),
  bench.cpu = "--cpu" %in% arguments
)
for (file in c("data.R", "measure.R", "agree.R", "cases.R", "report.R")) {
  source(file.path(home, file))
}
