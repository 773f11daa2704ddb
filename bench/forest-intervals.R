# Held-out coverage of a default forest's intervals. Prints a Markdown table.
#
#   Rscript bench/forest-intervals.R
#
# Each table is cross-validated in four folds, and a small one repeatedly. The exit status is 1
# unless every coverage is within 3 points of its level.

home <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE))
for (file in c("data.R", "tables.R")) source(file.path(home, file))

levels <- c(0.5, 0.8, 0.9)
chosen <- c("Boston", "College", "Wage", "quakes", "ames", "concrete", "Sacramento", "Bikeshare")

held_out_coverage <- function(data) {
  set.seed(1)
  folds <- unlist(recursive = FALSE, lapply(seq_len(ceiling(2000 / nrow(data))), function(i) {
    split(sample(nrow(data)), rep_len(1:4, nrow(data)))
  }))
  covered <- lapply(folds, function(rows) {
    fit <- suppressWarnings(ironbark::randomForest(y ~ ., data[-rows, ]))
    vapply(levels, function(level) {
      ends <- predict(fit, data[rows, ], type = "interval", level = level)
      data$y[rows] >= ends[, "lower"] & data$y[rows] <= ends[, "upper"]
    }, logical(length(rows)))
  })
  colMeans(do.call(rbind, covered))
}

cat("| Table | Rows |", paste0(100 * levels, "% |"))
cat("\n|---|---|---|---|---|\n")
tables <- Filter(function(table) table[1L] %in% chosen, accuracy_tables)
misses <- vapply(tables, function(table) {
  data <- read_table(table)
  coverage <- held_out_coverage(data)
  figures <- paste(sprintf("%.1f", 100 * coverage), collapse = " | ")
  cat(sprintf("| %s::%s | %d | %s |\n", table[2L], table[1L], nrow(data), figures))
  max(abs(coverage - levels))
}, 0)
quit(status = as.integer(any(misses > 0.03)))
