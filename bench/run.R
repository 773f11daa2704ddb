# Times the installed ironbark beside its peers, and prints Markdown tables.
#
#   Rscript bench/run.R [pattern] [--scale=0.1] [--cpu]
#
# `pattern` is a regular expression that picks cases by "suite/name": `targets`, `awkward/forest`.
# `--scale` multiplies the rows of simulated data, for a quick look. Targets hold at scale 1.
# `--cpu` reports mean CPU time instead of median wall time, for a machine that is busy.
# The tables and the plot are also written to bench/results/. The exit status is 1 if any result
# disagrees with its peer's.

home <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE))
source(file.path(home, "setup.R"))

start_report()
for (suite in rev(dir(file.path(home, "suites"), full.names = TRUE))) {
  source(suite)
}
quit(status = as.integer(has_disagreement()))
