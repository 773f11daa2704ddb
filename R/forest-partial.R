#' Partial dependence of a forest on one predictor
#'
#' Sets the predictor to each of a grid of values in all rows, and averages the predictions. For
#' classification, the average is of the log of one class's probability, less the mean log
#' probability of the classes.
#'
#' @param x A forest with its trees.
#' @param pred.data A data frame or matrix: the rows to average over, often the training data.
#' @param x.var A column of `pred.data`: its name, quoted or not, or its number.
#' @param which.class The class, by name or number. By default, the first.
#' @param w A weight per row.
#' @param plot Draw the result?
#' @param add Add it to the current plot?
#' @param n.pt The number of grid points for a number. By default it is the number of distinct
#'   values, up to 51.
#' @param rug Mark the deciles of a number?
#' @param xlab,ylab,main The labels.
#' @param ... Arguments of [plot()], [lines()] or [barplot()].
#' @return A list of the grid `x` and the averages `y`, invisibly.
#' @seealso [partial_dependence()], for probabilities, two predictors and single trees.
#' @examples
#' set.seed(1)
#' fit <- randomForest(Ozone ~ ., airquality, ntree = 100)
#' partialPlot(fit, airquality, Temp)
#' @export
partialPlot <- function(x, pred.data, x.var, which.class = NULL, w = NULL, # nolint: object_name.
                        plot = TRUE, add = FALSE, n.pt = NULL, rug = TRUE, # nolint: object_name.
                        xlab = name, ylab = "", main = paste("Partial Dependence on", name), ...) {
  if (is_for_masked(x, "partialPlot")) return(call_masked(x, "partialPlot"))
  call <- sys.call()
  x <- open_fit(x, call, "forest", "x")
  model <- explained_model(x, call)
  data <- averaged_columns(x, if (!missing(pred.data)) pred.data, "pred.data", call)
  written <- if (!missing(x.var)) substitute(x.var)
  is_column <- is.name(written) && as.character(written) %in% names(data)
  name <- if (is_column) as.character(written) else tryCatch(x.var, error = function(e) NULL)
  if (is_number(name, 1, length(data))) name <- names(data)[name]
  if (!is.character(name) || length(name) != 1L || !name %in% names(data)) {
    abort("argument", "`x.var` must name a column of `pred.data`.", call = call)
  }
  values <- read_column(data[[name]], name, call)
  grid <- original_grid(x, values, name, n.pt, call)
  weights <- row_weights(w, "w", length(values), call)
  output <- if (is.null(which.class)) 1L else class_position(which.class, x, "which.class", call)
  axes <- stats::setNames(list(grid), name)
  averages <- partial_means(x, model, data, axes, weights, !is.null(model$classes), call)[, output]
  result <- list(x = if (is.factor(grid)) as.character(grid) else grid, y = averages)
  if (check_flag(plot, "plot", call)) {
    deciles <- if (check_flag(rug, "rug", call) && !is.character(result$x)) {
      stats::quantile(as.double(values), seq(0.1, 0.9, 0.1), na.rm = TRUE)
    }
    draw_partial(result, deciles, check_flag(add, "add", call), xlab, ylab, main, ...)
  }
  invisible(result)
}

# The grid of randomForest, except that a number which the formula makes a factor keeps its values.
original_grid <- function(fit, values, name, n_points, call) {
  values <- axis_values(values, name, call)
  if (is.factor(values) || is.logical(values) || is_made_a_factor(fit, name)) {
    return(values)
  }
  n_points <- n_points %||% min(length(values), 51L)
  even_grid(values, check_count(n_points, "n.pt", 1, max_axis_points, call))
}

draw_partial <- function(result, deciles, add, xlab, ylab, main, ...,
                         type = if (is_levels) "h" else "l") {
  is_levels <- is.character(result$x)
  if (add) {
    graphics::lines(if (is_levels) seq_along(result$x) * 1.2 - 0.5 else result$x, result$y,
      type = type, ...
    )
  } else if (is_levels) {
    graphics::barplot(result$y, names.arg = result$x, xlab = xlab, ylab = ylab, main = main, ...)
  } else {
    graphics::plot(result$x, result$y, type = type, xlab = xlab, ylab = ylab, main = main, ...)
  }
  if (!is.null(deciles)) graphics::rug(deciles[is.finite(deciles)], quiet = TRUE)
}
