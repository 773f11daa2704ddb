# How long Ctrl-C takes to stop a job, at several moments in it.
#
#   Rscript bench/interrupt.R [ROWS] [PATTERN]
#
# Each job whose name matches PATTERN is timed to its end. It is then sent
# SIGINT at evenly spaced shares of that time. The latency runs until the job's caller has control.

library(ironbark)

arguments <- commandArgs(trailingOnly = TRUE)
n_rows <- as.numeric(c(arguments, 1e6)[1])
pattern <- c(arguments[-1], "")[1]
shares <- (1:8 - 0.5) / 8

jobs <- alist(
  rpart_number = rpart(y ~ . - class, d, cp = 1e-4, xval = 2),
  rpart_class = rpart(class ~ . - y, d, cp = 1e-4, xval = 2),
  lookahead = rpart(y ~ . - class, d, maxleaves = 16, lookahead = TRUE, xval = 0),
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
  shap = tree_shap(forest, d[1:200, ]),
  dependence = partial_dependence(forest, names(d)[1:2], d[1:50000, ]),
  proximity = predict(forest, d[1:15000, ], proximity = TRUE)
)

# A fit is made when a job first needs it.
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

#' Seconds from a signal until the caller has control, or `NA` if the job had ended before it
#' @param delay Number: the seconds into the job at which a shell sends the signal.
#' @param job Call.
latency <- function(delay, job) {
  gc()
  stamp <- withr::local_tempfile()
  signal <- sprintf("(sleep %f; date +%%s.%%N > %s; kill -INT %d)", delay, stamp, Sys.getpid())
  finished <- Inf
  ended <- tryCatch(interrupt = function(condition) as.double(Sys.time()), {
    system(signal, wait = FALSE)
    eval(job, globalenv())
    finished <- as.double(Sys.time())
    Sys.sleep(delay + 60)
  })
  sent <- as.double(readLines(stamp))
  if (finished < sent) NA else ended - sent
}

cat(sprintf("%-15s %7s  latency in ms, from early to late in the job\n", "job", "seconds"))
for (name in grep(pattern, names(jobs), value = TRUE)) {
  job <- jobs[[name]]
  eval(job) # Makes its fit, and touches its memory.
  seconds <- system.time(eval(job))[["elapsed"]]
  latencies <- vapply(shares * seconds, latency, 0, job = job)
  cat(sprintf("%-15s %7.2f", name, seconds), sprintf("%5.0f", 1000 * latencies), "\n")
}
