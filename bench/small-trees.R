# Prints the tables of docs/small-trees.md: the held-out error of small trees on public tables, and
# their distance from the optimum on tiny problems.
#
#   Rscript bench/small-trees.R [pattern]
#
# `pattern` is a regular expression that picks tables by name. No time is measured, so the figures
# are the same on any machine. The exit status is 1 if lookahead misses its target.

library(ironbark)

home <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE))
source(file.path(home, "data.R"))
source(file.path(home, "..", "tests", "testthat", "helper-rpart-optimum.R"))

sizes <- c(4, 8, 16)
n_folds <- 5
target <- 0.95

# Each table's package and response, and the columns that name a row or give its response away.
tables <- list(
  ames = c("modeldata", "Sale_Price"),
  Bikeshare = c("ISLR2", "bikers", "casual", "registered"),
  check_times = c("modeldata", "check_time", "package"),
  Chicago = c("modeldata", "ridership"),
  deliveries = c("modeldata", "time_to_delivery"),
  diamonds = c("ggplot2", "price"),
  hotel_rates = c("modeldata", "avg_price_per_room"),
  nlschools = c("MASS", "lang", "class"),
  txhousing = c("ggplot2", "median", "volume"),
  Wage = c("ISLR2", "wage", "logwage"),
  cells = c("modeldata", "class", "case"),
  credit_data = c("modeldata", "Status"),
  DNA = c("mlbench", "Class"),
  hpc_data = c("modeldata", "class"),
  LetterRecognition = c("mlbench", "lettr"),
  mlc_churn = c("modeldata", "churn"),
  Satellite = c("mlbench", "classes"),
  Shuttle = c("mlbench", "Class"),
  spam = c("kernlab", "type"),
  wa_churn = c("modeldata", "churn")
)

# The mean squared error, or the share of wrong classes.
error_of <- function(fit, rows) {
  if (is.factor(rows$y)) {
    return(mean(predict(fit, rows, type = "class") != as.character(rows$y)))
  }
  mean((predict(fit, rows) - rows$y)^2)
}

# By size, the cross-validated errors of the pruned greedy tree, of `maxleaves` and of `lookahead`.
errors_on <- function(rows) {
  set.seed(1)
  folds <- sample(rep_len(seq_len(n_folds), nrow(rows)))
  of_fold <- function(fold) {
    grow <- function(...) rpart(y ~ ., rows[folds != fold, ], xval = 0, maxcompete = 0, ...)
    whole <- grow(cp = 0)
    vapply(sizes, function(size) {
      fits <- list(
        prune(whole, leaves = size), grow(maxleaves = size), grow(maxleaves = size, lookahead = TRUE)
      )
      vapply(fits, error_of, 0, rows[folds == fold, ])
    }, numeric(3))
  }
  Reduce(`+`, lapply(seq_len(n_folds), of_fold)) / n_folds
}

print_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")
as_change <- function(ratio) sprintf("%+.1f%%", 100 * (ratio - 1))

print_row(
  "Table", "Rows", "Response", "Pruned greedy, 16", "Lookahead, 16", "`maxleaves` alone, 16",
  paste("Lookahead,", sizes)
)
print_row("---", "--:", "---", rep("--:", 3 + length(sizes)))
chosen <- grep(c(commandArgs(trailingOnly = TRUE), "")[1L], names(tables), value = TRUE)
ratios <- vapply(chosen, function(name) {
  about <- tables[[name]]
  rows <- public_data(name, about[1L], about[2L])
  rows <- rows[!is.na(rows$y), setdiff(names(rows), about[-(1:2)])]
  errors <- errors_on(rows)
  largest <- errors[, length(sizes)]
  ratios <- c(largest[2L] / largest[1L], errors[3L, ] / errors[1L, ])
  print_row(
    paste0(about[1L], "::", name), format(nrow(rows), big.mark = ","),
    if (is.factor(rows$y)) paste(nlevels(rows$y), "classes") else "number",
    sprintf("%.4g", largest[-2L]), as_change(ratios)
  )
  ratios
}, numeric(1 + length(sizes)))
means <- exp(rowMeans(log(ratios)))
print_row("Geometric mean", rep("", 4), as_change(means))
without_best <- ratios[, -which.min(ratios[nrow(ratios), ]), drop = FALSE]
print_row("The same without the best table", rep("", 4), as_change(exp(rowMeans(log(without_best)))))
print_row("Tables improved", rep("", 4), paste(rowSums(ratios < 1), "of", length(chosen)))

tiny_sizes <- c(4, 6, 8)
excess <- vapply(1:100, excess_risks, matrix(0, 2, length(tiny_sizes)), sizes = tiny_sizes)
cat("\n")
print_row("Leaves", "Growth", "Optimal", "Mean excess", "Worst excess")
print_row("--:", "---", rep("--:", 3))
for (size in seq_along(tiny_sizes)) {
  for (growth in 1:2) {
    own <- excess[growth, size, ]
    print_row(
      tiny_sizes[size], c("`maxleaves` alone", "Lookahead")[growth],
      paste(sum(own < 1e-9), "of", length(own)), sprintf("%.2f%%", 100 * c(abs(mean(own)), max(own)))
    )
  }
}
quit(status = as.integer(means[length(means)] > target))
