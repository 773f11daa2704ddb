# How much of a large call could run in parallel, and the speed-up that this projects.
#
#   IRONBARK_FEATURES=timers R CMD INSTALL . && Rscript bench/parallel.R [pattern] [--scale=0.1]
#
# The engine's phase timers (Linux only) run each job on one thread. They give its *work*, and its
# *chain*: the longest run of tasks that wait for one another. All time outside the engine's jobs
# is serial, and joins the chain. On p cores a call then takes at most chain + (work - chain) / p,
# if memory keeps up. That is a projection, and no measurement.

home <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE))
source(file.path(home, "setup.R"))

calls <- alist(
  "rpart()" = rpart(y ~ ., rows),
  "rpart(xval = 0)" = rpart(y ~ ., rows, xval = 0),
  "rpart(), two classes" = rpart(y ~ ., classes),
  "tree()" = tree(y ~ ., rows),
  "randomForest()" = randomForest(y ~ ., rows, ntree = 100),
  "forest predict()" = predict(forest, rows)
)
given <- alist(classes = with_classes(rows), forest = randomForest(y ~ ., rows, ntree = 100))

# A matrix of seconds, with the columns `work` and `chain` and a row per phase.
time_phases <- function(call, env) {
  mget(intersect(all.vars(call), names(env)), env)
  path <- withr::local_tempfile()
  withr::local_envvar(IRONBARK_TIMERS = path)
  whole <- sum(system.time(eval(call, env))[c("user.self", "sys.self")])
  if (!file.exists(path)) {
    stop("Install ironbark with IRONBARK_FEATURES=timers first.", call. = FALSE)
  }
  lines <- utils::read.delim(path, header = FALSE, col.names = c("phase", "work", "chain"))
  phases <- rowsum(as.matrix(lines[-1L]), lines$phase)
  outside <- max(whole - sum(phases[, "work"]), 0)
  rbind(phases[rownames(phases) != "timers", , drop = FALSE], "outside the engine" = outside)
}

cases <- chosen("parallel", Map(list, name = names(calls), call = calls))
env <- new_sides(friedman(1e6), given)$ours
results <- lapply(cases, function(case) {
  runs <- list(time_phases(case$call, env))
  if (sum(runs[[1L]][, "work"]) < 5) {
    runs <- replicate(3L, time_phases(case$call, env), simplify = FALSE)
  }
  runs[[which.min(vapply(runs, function(run) sum(run[, "chain"]), 0))]]
})

start_report("parallel.md")
start_table(
  "Work and its longest chain at 1,000,000 rows, in ms of CPU", "Call", "Work", "Chain",
  "Work / chain", "At least 20", "The engine alone", "Projected, 8 cores", "Projected, 32 cores"
)
for (name in names(results)) {
  whole <- colSums(results[[name]])
  engine <- colSums(utils::head(results[[name]], -1L))
  ratio <- whole[["work"]] / whole[["chain"]]
  table_row(
    paste0("`", name, "`"), vapply(1000 * whole, format_number, ""), format_ratio(ratio),
    format_verdict(ratio >= 20), format_ratio(engine[["work"]] / engine[["chain"]]),
    vapply(ratio / (1 + (ratio - 1) / c(8, 32)), format_ratio, "")
  )
}
start_table("Phases, in ms of CPU", "Call", "Phase", "Work", "Chain")
for (name in names(results)) {
  for (phase in rownames(results[[name]])) {
    cells <- vapply(1000 * results[[name]][phase, ], format_number, "")
    table_row(paste0("`", name, "`"), phase, cells)
  }
}
