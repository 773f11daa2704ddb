# Printing, plotting and predicting from the result of tune_cp().

#' @rdname tune_cp
#' @param x,object Result of `tune_cp()`.
#' @param digits Count of significant digits.
#' @export
print.ironbark_tuning <- function(x, digits = 3L, ...) {
  repeats <- ncol(x$folds)
  cat(
    if (x$fit$method == "class") "Classification" else "Regression", " tree on ", nrow(x$folds),
    " rows, cross-validated on ", nrow(x$resamples) / nrow(x$results), " folds",
    if (repeats > 1L) paste(" in", repeats, "repeats"), "\n\n",
    sep = ""
  )
  table <- format(x$results, digits = digits)
  table[[" "]] <- ifelse(x$results$cp == x$cp, "*", "")
  print(table, row.names = FALSE)
  leaves <- sum(x$fit$frame$var == leaf_label)
  cat(
    "\n* cp = ", format(x$cp), if (x$rule == "1se") " is within one standard error of" else " has",
    " the best ", x$metric, ". The final tree has ", leaves, ngettext(leaves, " leaf", " leaves"),
    ".\n",
    sep = ""
  )
  invisible(x)
}

#' @rdname tune_cp
#' @export
predict.ironbark_tuning <- function(object, ...) {
  predict(object$fit, ...)
}

#' @rdname tune_cp
#' @export
plot.ironbark_tuning <- function(x, metric = x$metric, ...) {
  curve <- tuning_curve(x, metric, method_call())
  band <- curve$band
  defaults <- list(
    x = band$x, y = band$y, type = "o", pch = 20, xlab = "cp", ylab = curve$label,
    ylim = range(band[c("y", "ymin", "ymax")], finite = TRUE), log = if (curve$is_log) "x" else ""
  )
  do.call(plot, utils::modifyList(defaults, list(...)), quote = TRUE)
  graphics::segments(band$x, band$ymin, y1 = band$ymax, col = "grey50")
  graphics::abline(v = x$cp, lty = "dashed")
  invisible(x)
}

#' @rdname tune_cp
#' @exportS3Method ggplot2::autoplot
autoplot.ironbark_tuning <- function(object, metric = object$metric, ...) { # nolint: object_name.
  curve <- tuning_curve(object, metric, autoplot_call(method_call(), list(...), "metric"))
  band <- curve$band[!is.na(curve$band$y), ]
  ggplot2::ggplot(band, map_columns("x", "y")) +
    ggplot2::geom_ribbon(
      map_columns("ymin", "ymax"), band[!is.na(band$ymin), ],
      fill = plot_ink[["main"]], alpha = 0.14
    ) +
    ggplot2::geom_vline(xintercept = object$cp, linetype = 2, colour = plot_ink[["accent"]]) +
    list(
      if (nrow(band) > 1L) ggplot2::geom_line(colour = plot_ink[["main"]], linewidth = 0.7),
      if (curve$is_log) ggplot2::scale_x_log10()
    ) +
    ggplot2::geom_point(colour = plot_ink[["main"]], size = 1.6) +
    ggplot2::labs(
      x = "cp", y = curve$label,
      caption = sprintf("Band: one standard error. Dashed line: the chosen cp, %g.", object$cp)
    ) +
    plot_theme()
}

# What the plots of a tuning show.
# Gives a list of `band` (a data frame of `x`, `y`, and `ymin` and `ymax` a standard error away),
#   the `label` of `y`, and the flag `is_log`: does `x` suit a log scale?
tuning_curve <- function(tuning, metric, call) {
  metric <- check_choice(metric, "metric", names(tuning$resamples)[-(1:3)], call)
  cp <- tuning$results$cp
  mean <- tuning$results[[metric]]
  if (all(is.na(mean))) abort("data", metric, " is undefined on every fold.", call = call)
  error <- standard_errors(tuning, metric)
  list(
    band = data.frame(x = cp, y = mean, ymin = mean - error, ymax = mean + error),
    label = paste("Cross-validated", metric),
    is_log = cp[1L] > 0 && stats::median(cp) < max(cp) / 4
  )
}
