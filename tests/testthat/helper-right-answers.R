# Two halves of 20 rows, which any sound reading of a rising predictor separates.
halves <- rep(c(0, 10), each = 20)

# A data frame that takes any column under any name.
frame_of <- function(...) {
  columns <- list(...)
  structure(columns, class = "data.frame", row.names = .set_row_names(NROW(columns[[1L]])))
}

# The tree has one split, and gives each half its own value, as fitted and on the data as new.
expect_halves <- function(fit, data, expected = halves) {
  testthat::expect_identical(fit$frame$n, c(40L, 20L, 20L))
  testthat::expect_equal(unname(predict(fit)), expected)
  testthat::expect_equal(unname(predict(fit, data)), expected)
}

# test-base-limits.R covers the figures that an extreme response leaves out, and its warning.
at_any_scale <- function(code) {
  suppressWarnings(code, classes = "ironbark_warning_scale")
}
