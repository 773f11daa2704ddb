# Held-out concordance of default survival forests. Prints a Markdown table.
#
#   Rscript bench/forest-survival.R
#
# Each table is cross-validated in four folds, and a small one repeatedly. All learners get the same
# complete rows. The exit status is 1 unless ironbark is on average within 0.005 of whichever peer
# is the better on each table.

library(survival)

# Each has `time`, `status` and predictors. ranger is slow on many distinct times, so none is large.
tables <- list(
  veteran = veteran,
  lung = transform(lung, status = status == 2, inst = NULL),
  pbc = transform(pbc, status = status == 2, id = NULL),
  gbsg = transform(gbsg, time = rfstime, rfstime = NULL, pid = NULL),
  colon = transform(colon[colon$etype == 2, ], id = NULL, study = NULL, etype = NULL)
)

# Each gives a risk for the rows of `test`.
learners <- list(
  ironbark = function(train, test) {
    predict(ironbark::randomForest(Surv(time, status) ~ ., train), test)
  },
  ranger = function(train, test) {
    fit <- ranger::ranger(Surv(time, status) ~ ., train, oob.error = FALSE, verbose = FALSE)
    rowSums(predict(fit, test)$chf)
  },
  randomForestSRC = function(train, test) {
    fit <- randomForestSRC::rfsrc(Surv(time, status) ~ ., train, perf.type = "none")
    predict(fit, test, perf.type = "none")$predicted
  }
)

held_out_concordance <- function(learner, data) {
  set.seed(1)
  folds <- unlist(recursive = FALSE, lapply(seq_len(ceiling(600 / nrow(data))), function(i) {
    split(sample(nrow(data)), rep_len(1:4, nrow(data)))
  }))
  mean(vapply(folds, function(rows) {
    risk <- learner(data[-rows, ], data[rows, ])
    concordancefit(Surv(data$time, data$status)[rows], risk, reverse = TRUE)$concordance
  }, 0))
}

cat("| Table | Rows | ironbark | ranger | randomForestSRC | Lead over the better |\n")
cat("|---|---|---|---|---|---|\n")
leads <- vapply(names(tables), function(name) {
  data <- transform(stats::na.omit(tables[[name]]), status = as.integer(status))
  scores <- vapply(learners, held_out_concordance, 0, data)
  lead <- scores[[1L]] - max(scores[-1L])
  figures <- paste(sprintf("%.3f", scores), collapse = " | ")
  cat(sprintf("| survival::%s | %d | %s | %+.4f |\n", name, nrow(data), figures, lead))
  lead
}, 0)
cat(sprintf("| Mean | | | | | %+.4f |\n", mean(leads)))
quit(status = as.integer(mean(leads) < -0.005))
