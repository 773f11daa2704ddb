# Data and checks for rules, SQL and pictures.

# Every kind of column, with names and levels that need quoting.
awkward_data <- function(n, missing = 0) {
  signal <- rnorm(n)
  noisy <- function() signal + rnorm(n)
  bins <- function(labels, ...) cut(noisy(), length(labels), labels, ...)
  data <- data.frame(
    `a "b"; --` = noisy() / 3,
    `it's` = bins(c("O'Neil", "a\"b", "'); DROP TABLE d; --", "", "caf\u00e9", "back\\slash", "?")),
    `50% grade` = bins(c("low", "Low", "mid", "high", "top"), ordered_result = TRUE),
    select = noisy() > 0,
    day = as.Date("2020-01-01") + round(30 * noisy()),
    time = as.POSIXct("2020-01-01", "UTC") + round(1e4 * noisy()),
    count = as.integer(5 * noisy()),
    check.names = FALSE
  )
  data[] <- lapply(data, function(x) replace(x, runif(n) < missing, NA))
  cbind(data, y = signal)
}

with_classes <- function(data) {
  data$y <- cut(data$y, c(-Inf, -0.5, 0.5, Inf), c("it's", "a;b", "\"c\""))
  data
}

# Each split peels off one row, down to the deepest level that node numbers allow.
deepest_fit <- function(direction = 1) {
  data <- data.frame(x = 1:31, y = direction * 10^(1:31))
  rpart(y ~ x, data, cp = -1, minsplit = 2, xval = 0)
}

full_fit <- function(formula, data) rpart(formula, data, cp = 0, minsplit = 2, xval = 0)

# The data of a plot's layers of one geom.
drawn <- function(plot, geom) {
  layers <- which(vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA))
  lapply(unname(layers), ggplot2::layer_data, plot = plot)
}

expect_draws <- function(plot) {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(plot))
}
