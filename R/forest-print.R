# Shows a forest's error, in words and as a curve.

#' @rdname randomForest
#' @export
print.ironbark_forest <- function(x, ...) {
  check_forest_figures(x, method_call())
  cat("\nCall:\n", deparse(x$call, nlines = 10L), "\n")
  print_figure("Type of random forest", x$type, 36L)
  print_figure("Number of trees", x$ntree, 36L)
  print_figure("No. of variables tried at each split", x$mtry, 36L)
  cat("\n")
  if (x$type == "regression") {
    print_squared_error(x, "Mean of squared residuals", identity)
    print_squared_error(x$test, "Test set MSE", function(mse) round(mse, 2L))
    if (!is.null(x$coefs)) {
      print_figure("Bias correction intercept", x$coefs[[1L]])
      print_figure("Bias correction slope", x$coefs[[2L]])
    }
  } else if (x$type == "survival") {
    concordance <- c(`OOB concordance` = x$concordance, `Test set concordance` = x$test$concordance)
    for (label in names(concordance)) print_figure(label, round(concordance[[label]], 4L), 36L)
  } else {
    print_error_rate(x, "OOB estimate of  error rate")
    print_error_rate(x$test, "Test set error rate")
  }
  invisible(x)
}

# Print a value after a label that is aligned at its end.
print_figure <- function(label, value, width = 35L) {
  cat(sprintf("%*s: ", width, label), value, "\n", sep = "")
}

# Print a regression's final error, if it is known.
print_squared_error <- function(figures, label, shown) {
  last <- length(figures$mse)
  if (last > 0L) {
    print_figure(label, shown(figures$mse[last]))
    print_figure("% Var explained", round(100 * figures$rsq[last], 2L))
  }
}

# Print a classification's final error, if it is known.
print_error_rate <- function(figures, label) {
  rates <- figures$err.rate
  if (!is.null(rates)) {
    print_figure(label, paste0(round(100 * rates[nrow(rates), 1L], 2L), "%"))
    cat("Confusion matrix:\n")
    print(figures$confusion)
  }
}

#' @rdname randomForest
#' @param type The type of plot, as for [plot.default()].
#' @param main The title.
#' @export
plot.ironbark_forest <- function(x, type = "l", main = deparse1(substitute(x)), ...) {
  call <- method_call()
  check_forest_figures(x, call)
  errors <- if (x$type == "regression") {
    cbind(OOB = x$mse, Test = x$test$mse)
  } else {
    cbind(x$err.rate, x$test$err.rate)
  }
  # A combined forest knows its error at only some sizes.
  trees <- if (!is.null(errors)) which(rowSums(!is.na(errors)) > 0L)
  if (length(trees) == 0L) {
    abort("fit", "This forest has no out-of-bag or test error, tree by tree, to draw.", call = call)
  }
  draw <- function(xlab = "trees", ylab = "Error", ...) {
    graphics::matplot(trees, errors[trees, , drop = FALSE],
      type = type, main = main, xlab = xlab, ylab = ylab, ...
    )
  }
  draw(...)
  invisible(errors)
}
