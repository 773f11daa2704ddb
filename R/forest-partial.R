#' Partial dependence of a forest on one predictor
#'
#' Sets the predictor to each of a grid of values in all rows, and averages the predictions. For
#' classification, the average is of the log of one class's share of the votes, less the mean log
#' share of the classes.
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
  forest_ensemble(x, call)
  data <- lapply(new_columns(pred.data, predictor_names(x), call), decode_column, call)
  written <- substitute(x.var)
  is_column <- is.name(written) && as.character(written) %in% names(data)
  name <- if (is_column) as.character(written) else tryCatch(x.var, error = function(e) NULL)
  if (is_number(name, 1, length(data))) name <- names(data)[name]
  if (!is.character(name) || length(name) != 1L || !name %in% names(data)) {
    abort("argument", "`x.var` must name a column of `pred.data`.", call = call)
  }
  values <- read_column(data[[name]], name, call)
  grid <- partial_grid(values, n.pt, call)
  weights <- partial_weights(w, length(values), call)
  score <- partial_score(x, which.class, call)
  average <- function(point) {
    data[[name]] <- rep(grid[point], length(values))
    stats::weighted.mean(score(data), weights)
  }
  # An unseen level is worth one warning, and not one per point.
  averages <- c(average(1L), suppressWarnings(vapply(seq_along(grid)[-1L], average, 0)))
  result <- list(x = if (is.factor(grid)) as.character(grid) else grid, y = averages)
  if (check_flag(plot, "plot", call)) {
    deciles <- if (check_flag(rug, "rug", call) && !is.character(result$x)) {
      stats::quantile(as.double(values), seq(0.1, 0.9, 0.1), na.rm = TRUE)
    }
    draw_partial(result, deciles, check_flag(add, "add", call), xlab, ylab, main, ...)
  }
  invisible(result)
}

# The values at which to hold a predictor.
partial_grid <- function(values, n_points, call) {
  known <- values[!is.na(values) & !is.infinite(values)]
  if (length(known) == 0L || is.matrix(values)) {
    abort("data", "`x.var` must be one column with some finite values.", call = call)
  }
  if (is.character(known)) known <- text_to_factor(known)
  if (is.factor(known)) {
    return(factor(levels(known), levels(known), exclude = NULL))
  }
  if (is.logical(known)) {
    return(sort(unique(known)))
  }
  if (is.null(n_points)) n_points <- min(length(unique(known)), 51L)
  check_count(n_points, "n.pt", 1, 1e4, call)
  min(known) + (max(known) - min(known)) * seq(0, 1, length.out = n_points)
}

# Check the rows' weights.
partial_weights <- function(weights, n_rows, call) {
  if (!is.null(weights) && length(weights) != n_rows) {
    abort_argument(weights, "w", "one number for each row", call)
  }
  weights_or_ones(check_weights(weights, call), n_rows)
}

# A function that gives, for some data, each row's figure to average.
partial_score <- function(fit, class, call) {
  predict_as <- function(data, type) {
    tally_predictions(fit, fit$ensemble, forest_predictors(fit, data, call), type, call)
  }
  if (fit$type == "regression" && is.null(class)) {
    return(function(data) predict_as(data, "response"))
  }
  position <- if (is.null(class)) 1L else class_position(class, fit, "which.class", call)
  function(data) {
    logs <- log(pmax(predict_as(data, "prob"), .Machine$double.eps))
    logs[, position] - rowMeans(logs)
  }
}

draw_partial <- function(result, deciles, add, xlab, ylab, main, ...) {
  is_levels <- is.character(result$x)
  if (add) {
    type <- if (is_levels) "h" else "l"
    graphics::lines(if (is_levels) seq_along(result$x) * 1.2 - 0.5 else result$x, result$y,
      type = type, ...
    )
  } else if (is_levels) {
    graphics::barplot(result$y, names.arg = result$x, xlab = xlab, ylab = ylab, main = main, ...)
  } else {
    graphics::plot(result$x, result$y, type = "l", xlab = xlab, ylab = ylab, main = main, ...)
  }
  if (!is.null(deciles)) graphics::rug(deciles[is.finite(deciles)], quiet = TRUE)
}
