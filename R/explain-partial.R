#' The mean prediction as one or two predictors vary
#'
#' Sets the variables to each point of a grid in all rows of `data`, and averages what [predict()]
#' gives: a number, a rate, or the probability of each class.
#'
#' The variables are columns of `data`, so for `y ~ log(x)` name `"x"`. Every term that reads them
#' follows, offsets too. Rows whose offset is missing have no prediction, and are left out.
#'
#' The time hardly depends on the size of the grid, unless a variable is in an offset or shares a
#' term with another, as in `I(x / z)`. Each point then costs one prediction of `data`.
#'
#' @param fit A fit from [rpart()], [tree()] or [randomForest()].
#' @param variables The names of one or two columns of `data`.
#' @param data The rows to average over. By default, the model frame of the training rows, which
#'   has `log(x)` but not `x`.
#' @param grid A named list with the values of some of the variables. The others take all their
#'   levels; or all their distinct numbers, if there are at most `n_points` or the formula makes a
#'   factor of them; or else `n_points` evenly spaced from the least to the greatest.
#' @param n_points The most points for a number.
#' @param weights A weight for each row of `data`. By default they count equally.
#' @return A data frame of class `"ironbark_dependence"`, with a column for each variable, of which
#'   the first varies fastest, and `prediction`. For classes it has those rows for each class, named
#'   in a column `class`. If a variable has one of these two names, the other column gets a dot
#'   before its own.
#' @seealso [autoplot.ironbark_dependence()], [tree_shap()], [partialPlot()]
#' @examples
#' set.seed(1)
#' fit <- randomForest(Ozone ~ ., airquality, ntree = 100)
#' partial_dependence(fit, "Temp", airquality, n_points = 5)
#' partial_dependence(fit, c("Temp", "Wind"), airquality, grid = list(Temp = c(60, 90), Wind = 5:6))
#'
#' partial_dependence(rpart(Species ~ ., iris), "Petal.Length", iris, n_points = 3)
#' @export
partial_dependence <- function(fit, variables, data, grid = NULL, n_points = 51, weights = NULL) {
  call <- sys.call()
  fit <- open_fit(fit, call)
  model <- explained_model(fit, call)
  check_count(n_points, "n_points", 1, max_axis_points, call)
  if (missing(variables)) variables <- NULL
  if (missing(data)) data <- training_frame(fit, variables, call)
  data <- averaged_columns(fit, data, "data", call)
  check_variables(variables, fit, data, call)
  if (!is.null(grid) && (!is.list(grid) || sum(variables %in% names(grid)) != length(grid))) {
    abort_argument(grid, "grid", "a list that is named by `variables`", call)
  }
  axes <- sapply(variables, simplify = FALSE, function(name) {
    if (name %in% names(grid)) {
      return(check_axis(grid[[name]], name, call))
    }
    values <- axis_values(data[[name]], name, call)
    is_few <- length(values) <= n_points || is_made_a_factor(fit, name)
    if (is_few || is.factor(values) || is.logical(values)) values else even_grid(values, n_points)
  })
  weights <- row_weights(weights, "weights", NROW(data[[variables[1L]]]), call)
  means <- partial_means(fit, model, data, axes, weights, centred_logs = FALSE, call)

  if (!is.null(model$classes)) {
    axes <- c(axes, list(class = new_factor(seq_along(model$classes), model$classes)))
  }
  at <- arrayInd(seq_along(means), lengths(axes))
  columns <- c(lapply(seq_along(axes), function(i) axes[[i]][at[, i]]), list(bare(means)))
  names <- c(names(axes), "prediction")
  while (anyDuplicated(names)) names <- paste0(ifelse(duplicated(names), ".", ""), names)
  structure(list2DF(stats::setNames(columns, names)),
    variables = variables, quantity = model$quantity, class = c("ironbark_dependence", "data.frame")
  )
}

max_axis_points <- 1e4

training_frame <- function(fit, variables, call) {
  frame <- fitted_rows(fit, call, NULL, given_as = "data")$frame
  hidden <- setdiff(intersect(fit_inputs(fit), variables), names(frame))
  if (length(hidden) > 0L) {
    abort("argument", "Give `data` with a column `", hidden[1L], "`. The fit's model frame has ",
      "only what the formula makes of it.",
      call = call
    )
  }
  frame
}

# The data as a list of columns, which is still a model frame if they were one.
averaged_columns <- function(fit, data, name, call) {
  if (is.null(dim(data)) && !is.list(data)) abort_argument(data, name, "a data frame", call)
  columns <- new_columns(data, predictor_names(fit), call)
  columns[] <- lapply(columns, decode_column, call)
  columns
}

check_variables <- function(variables, fit, data, call) {
  if (!is.character(variables) || !length(variables) %in% 1:2 || anyDuplicated(variables) > 0L) {
    abort_argument(variables, "variables", "the names of one or two different columns", call)
  }
  read <- unique(unlist(variable_inputs(fit, data)[read_variables(fit)]))
  for (name in variables) {
    if (!name %in% names(data)) {
      abort("argument", "`data` has no column `", name, "`.",
        if (!is.na(name)) suggest_name(name, names(data)),
        call = call
      )
    }
    if (!name %in% c(read, fit_inputs(fit))) {
      abort("argument", "`", name, "` is not a predictor of the fit.", call = call)
    }
  }
}

is_made_a_factor <- function(fit, name) {
  exprs <- variable_exprs(fit$terms)[read_variables(fit)]
  makers <- c("factor", "as.factor", "ordered", "as.ordered", "as.character")
  any(vapply(exprs, function(expr) call_name(expr) %in% makers && name %in% free_names(expr), NA))
}

# A column's levels, or its distinct finite values in order.
axis_values <- function(values, name, call) {
  values <- read_column(values, name, call)
  known <- if (NCOL(values) == 1L) values[!is.na(values) & !is.infinite(values)]
  if (length(known) == 0L) {
    abort("data", "`", name, "` must be one column with some finite values.", call = call)
  }
  if (is.character(known)) known <- text_to_factor(known)
  if (is.factor(known)) {
    return(factor(levels(known), levels(known), exclude = NULL, ordered = is.ordered(known)))
  }
  sort(name_rows(known[!duplicated(bare(known))], NULL))
}

even_grid <- function(values, n_points) {
  share <- seq(0, 1, length.out = n_points)
  ends <- bare(values)[c(1L, length(values))]
  grid <- 2 * (ends[1L] / 2 + (ends[2L] / 2 - ends[1L] / 2) * share) # Halves can't overflow.
  `attributes<-`(replace(grid, share == 1, ends[2L]), attributes(values))
}

check_axis <- function(values, name, call) {
  values <- decode_column(values, call)
  is_vector <- is.atomic(values) && is.null(dim(values))
  if (!is_vector || !is_number(length(values), 1, max_axis_points)) {
    expected <- paste("a vector of 1 to", format_amounts(max_axis_points), "values")
    abort_argument(values, paste0("grid$", name), expected, call)
  }
  if (is.character(values)) factor(values, unique(values)) else name_rows(values, NULL)
}

row_weights <- function(weights, name, n_rows, call) {
  if (!is.null(weights) && length(weights) != n_rows) {
    abort_argument(weights, name, "one number for each row", call)
  }
  check_weights(weights, call)
}
