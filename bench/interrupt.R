# How long Ctrl-C takes to stop a job, at several moments in it.
#
#   Rscript bench/interrupt.R [ROWS] [PATTERN]
#
# Each job whose name matches PATTERN runs once to its end in another R process. It is then sent
# SIGINT at evenly spaced shares of that time. The latency runs until the job's caller has control.

arguments <- commandArgs(trailingOnly = TRUE)
n_rows <- as.numeric(c(arguments, 1e6)[1])
pattern <- c(arguments[-1], "")[1]
shares <- (1:8 - 0.5) / 8

jobs <- alist(
  rpart_number = rpart(y ~ . - class, d, cp = 1e-4, xval = 2),
  rpart_class = rpart(class ~ . - y, d, cp = 1e-4, xval = 2),
  tree = tree(y ~ . - class, d, mindev = 1e-4),
  forest = randomForest(d[1:10], d$y, ntree = 2, importance = TRUE),
  tune_cp = tune_cp(y ~ . - class, d, folds = 2),
  xpred = xpred.rpart(small_rpart, xval = 2),
  cv_tree = cv.tree(small_tree, K = 2),
  prune_rpart = prune(deep_rpart, cp = 1e-6),
  prune_tree = prune.tree(deep_tree, newdata = d),
  predict_rpart = predict(deep_rpart, d),
  predict_tree = predict(deep_tree, d, split = TRUE),
  predict_forest = predict(forest, d, predict.all = TRUE),
  proximity = predict(forest, d[1:15000, ], proximity = TRUE)
)

# Makes the data in the other process. A fit is made there when a job first needs it.
prepare <- function(n_rows) {
  library(ironbark)
  evalq(envir = list2env(list(n_rows = n_rows), globalenv()), {
    set.seed(1)
    d <- list2DF(stats::setNames(replicate(10, runif(n_rows), FALSE), paste0("x", 1:10)))
    d$y <- with(d, 10 * sin(pi * x1 * x2) + 20 * (x3 - 0.5)^2 + 10 * x4 + rnorm(n_rows))
    d$class <- cut(d$y, 3)
    d$x2[seq(1, n_rows, 20)] <- NA
    d$x10 <- cut(d$x10, 8)
    delayedAssign("small_rpart", rpart(y ~ . - class, d, xval = 0))
    delayedAssign("small_tree", tree(y ~ . - class, d))
    delayedAssign("deep_rpart", rpart(y ~ . - class, d, cp = 1e-7, xval = 0))
    delayedAssign("deep_tree", tree(y ~ . - class, d, mindev = 1e-6))
    delayedAssign("forest", randomForest(d[1:1e5, 1:10], d$y[1:1e5], ntree = 10))
  })
  NULL
}

# Gives the times at which a job began and ended, and whether an interrupt ended it.
attempt <- function(job) {
  mget(all.vars(job), globalenv(), ifnotfound = list(NULL))
  began <- Sys.time()
  interrupted <- tryCatch(is.null(eval(job, globalenv())), interrupt = function(condition) TRUE)
  list(began = began, ended = Sys.time(), interrupted = interrupted)
}

# Seconds, or `NA` if the job had ended before the signal.
latency <- function(session, job, delay) {
  session$call(attempt, list(job))
  is_running <- session$poll_process(round(1000 * delay)) == "timeout"
  sent <- Sys.time()
  if (is_running) session$interrupt()
  session$poll_process(-1)
  ended <- session$read()$result$ended
  if (isTRUE(ended > sent)) as.double(ended - sent, units = "secs") else NA
}

session <- callr::r_session$new()
invisible(session$run(prepare, list(n_rows)))
cat(sprintf("%-15s %7s  latency in ms, from early to late in the job\n", "job", "seconds"))
for (name in grep(pattern, names(jobs), value = TRUE)) {
  whole <- session$run(attempt, list(jobs[[name]]))
  seconds <- as.double(whole$ended - whole$began, units = "secs")
  latencies <- vapply(shares * seconds, latency, 0, session = session, job = jobs[[name]])
  cat(sprintf("%-15s %7.2f", name, seconds), sprintf("%5.0f", 1000 * latencies), "\n")
}
session$close()
