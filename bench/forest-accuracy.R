# Held-out error of default forests: squared error, or the Brier score. Prints a Markdown table.
#
#   Rscript bench/forest-accuracy.R
#
# Each table is cross-validated in four folds, and a small one repeatedly. randomForest takes
# neither holes nor long factors, so it gets `na.roughfix()` and such factors as their codes. The
# exit status is 1 unless ironbark beats both in the geometric mean, and is within 6% of ranger.

home <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE))
for (file in c("data.R", "tables.R")) source(file.path(home, file))

learners <- list(
  ironbark = function(data, held_out) {
    fit <- suppressWarnings(ironbark::randomForest(y ~ ., data[-held_out, ]))
    predict(fit, data[held_out, ], type = if (is.factor(data$y)) "prob" else "response")
  },
  ranger = function(data, held_out) {
    training <- data[-held_out, ]
    fit <- ranger::ranger(y ~ ., training, probability = is.factor(data$y), verbose = FALSE)
    predict(fit, data[held_out, ])$predictions
  },
  randomForest = function(data, held_out) {
    x <- lapply(data[names(data) != "y"], function(x) {
      if (nlevels(x) > 53L || !is.factor(x)) as.double(x) else x
    })
    x <- randomForest::na.roughfix(list2DF(x))
    y <- data$y[-held_out, drop = TRUE]
    test <- randomForest::randomForest(x[-held_out, ], y, xtest = x[held_out, ])$test
    if (is.factor(y)) unclass(test$votes) else test$predicted
  }
)

total_loss <- function(predicted, y) {
  if (!is.factor(y)) {
    return(sum((predicted - y)^2))
  }
  own <- predicted[cbind(seq_along(y), match(y, colnames(predicted)))]
  sum(predicted^2) - 2 * sum(own, na.rm = TRUE) + length(y)
}

held_out_error <- function(learner, data) {
  set.seed(1)
  n_repeats <- min(ceiling(1000 / nrow(data)), 4)
  folds <- unlist(recursive = FALSE, lapply(seq_len(n_repeats), function(i) {
    split(sample(nrow(data)), rep_len(1:4, nrow(data)))
  }))
  losses <- vapply(folds, function(rows) total_loss(learner(data, rows), data$y[rows]), 0)
  sum(losses) / (n_repeats * nrow(data))
}

cat("| Table | Rows | ironbark | Of ranger's | Of randomForest's |\n|---|---|---|---|---|\n")
ratios <- vapply(accuracy_tables, function(table) {
  data <- read_table(table)
  errors <- vapply(learners, held_out_error, 0, data)
  ratios <- errors[[1L]] / errors[-1L]
  cat(sprintf(
    "| %s::%s | %d | %.4g | %.3f | %.3f |\n", table[2L], table[1L], nrow(data), errors[[1L]],
    ratios[[1L]], ratios[[2L]]
  ))
  ratios
}, numeric(2L))
means <- exp(rowMeans(log(ratios)))
cat(sprintf("| Geometric mean | | | %.3f | %.3f |\n", means[[1L]], means[[2L]]))
quit(status = as.integer(any(means >= 1) || any(ratios[1L, ] > 1.06)))
