#' Each predictor's part in each prediction
#'
#' Exact SHAP values of a tree or a forest. A row's values and the baseline add up to what
#' [predict()] gives for it: a number, a rate, or the probability of each class.
#'
#' The values are the path-dependent ones of Lundberg and others (2020). With only some predictors
#' known, a row follows its own side at splits on those, and both sides at any other split, in
#' proportion to their training weight. A predictor's value is the mean change that knowing it
#' brings, over all orders in which the predictors could become known. The baseline is the
#' prediction when none is. The training weight is that of the cases, or of a forest's draws: priors
#' change what the nodes predict, but not what they weigh.
#'
#' * A missing value is a value like any other. Where a surrogate places the row, or it follows the
#'   majority or stays at the node, the credit goes to the primary variable.
#' * The predictors are the formula's: `log(x)`, and not `x`. An offset has a last column of its
#'   own, `"(offset)"`.
#' * A row that a forest cannot predict, because it has no predictor at all, is `NA`.
#' * A forest with `classwt` weights the classes' shares \eqn{s_k} by \eqn{w_k} and divides them by
#'   their sum \eqn{T}, which is no longer a mean of trees. The exact values \eqn{\phi_k} of the
#'   shares then become \eqn{(w_k \phi_k - b_k \sum_j w_j \phi_j) / T}, where the baseline \eqn{b}
#'   is the shares' own, weighted in the same way. These add up to the probabilities too, and are
#'   zero for a predictor that has no effect.
#'
#' The time is in proportion to the rows times the nodes of all the trees, so explain a sample of
#' rows for a large forest. A forest that was saved by ironbark 0.1.0 must be refitted.
#'
#' @param fit A fit from [rpart()], [tree()] or [randomForest()].
#' @param newdata The rows to explain, as for [predict()].
#' @return A matrix of rows by predictors, of class `"ironbark_shap"`, with the attributes
#'   `baseline` and `data`, a data frame of the predictors' values. For classes, a named list of
#'   such matrices. The shapviz package takes one as
#'   `shapviz(x, X = attr(x, "data"), baseline = attr(x, "baseline"))`.
#' @references Lundberg, S. M., and others (2020). From local explanations to global understanding
#'   with explainable AI for trees. *Nature Machine Intelligence*, 2, 56-67.
#' @seealso [autoplot.ironbark_shap()], [partial_dependence()]
#' @examples
#' set.seed(1)
#' fit <- randomForest(mpg ~ wt + hp + factor(cyl), mtcars, ntree = 100)
#' shap <- tree_shap(fit, mtcars[1:3, ])
#' shap
#' rowSums(shap) + attr(shap, "baseline")
#' predict(fit, mtcars[1:3, ])
#'
#' tree_shap(rpart(Species ~ ., iris), iris[101, ])$virginica
#' @export
tree_shap <- function(fit, newdata) {
  call <- sys.call()
  fit <- open_fit(fit, call)
  if (missing(newdata)) abort("argument", "`newdata` must give the rows to explain.", call = call)
  model <- explained_model(fit, call)
  if (inherits(fit, "randomForest")) {
    if (0L %in% model$ensemble$trees$draws) abort_refit("SHAP values", call)
    if (is.atomic(newdata) && is.vector(newdata)) newdata <- t(newdata)
    rows <- forest_rows(fit, newdata, model$needed, call)
  } else {
    rows <- new_predictors(fit, newdata, model$needed, call, model$with_offset)
  }
  parts <- shap_by_output(model, rows, call)
  if (!is.null(model$class_weights)) parts <- reweighted_shap(parts, model$class_weights)
  data <- predictor_values(fit, newdata, rows, call)
  coefs <- model$coefs %||% c(0, 1)
  explained <- lapply(seq_along(parts$values), function(k) {
    values <- matrix(0, rows$n_rows, length(data), dimnames = list(rows$row_names, names(data)))
    values[, which(model$needed)] <- coefs[[2L]] * parts$values[[k]]
    if (!is.null(rows$offset)) values[, length(data)] <- coefs[[2L]] * rows$offset
    values[rows$blank, ] <- NA
    structure(values,
      baseline = coefs[[1L]] + coefs[[2L]] * parts$baselines[k], data = data,
      quantity = predicted_quantity(model, k), class = c("ironbark_shap", "matrix", "array")
    )
  })
  if (is.null(model$classes)) {
    return(explained[[1L]])
  }
  structure(explained, names = model$classes, class = c("ironbark_shap", "list"))
}

# The `baselines`, and a list of the `values` of the predictors that are needed.
shap_by_output <- function(model, rows, call) {
  # Of two probabilities, the first is what the second leaves.
  is_binary <- length(model$classes) == 2L
  width <- sum(model$needed)
  n_cells <- as.double(rows$n_rows) * (width + length(model$needed))
  engine_require_memory(8 * n_cells * (length(model$classes) + 1), call)
  found <- engine_shap(model, rows, 1L + is_binary, call)
  values <- lapply(seq_along(found$baselines) - 1, function(before) {
    found$values[, before * width + seq_len(width), drop = FALSE]
  })
  list(
    values = c(if (is_binary) list(0 - values[[1L]]), values),
    baselines = c(if (is_binary) 1 - found$baselines, found$baselines)
  )
}

# From the SHAP values of shares to those of probabilities under `classwt`, as the help page says.
reweighted_shap <- function(parts, weights) {
  values <- Map(`*`, parts$values, weights)
  of_total <- Reduce(`+`, values)
  baselines <- unname(parts$baselines * weights)
  total <- sum(baselines) + rowSums(of_total)
  baselines <- baselines / sum(baselines)
  values <- Map(function(x, baseline) (x - baseline * of_total) / total, values, baselines)
  list(values = values, baselines = baselines)
}

# A data frame of all the predictors, and any offset. Those that no split needs may be absent from
# `newdata`, or unreadable, and are then `NA`.
predictor_values <- function(fit, newdata, rows, call) {
  read <- function(needed) {
    tryCatch(
      suppressWarnings(new_predictors(fit, newdata, needed, call, FALSE)$columns[needed]),
      ironbark_error = function(error) NULL
    )
  }
  columns <- rows$columns
  unused <- which(vapply(columns, is.null, NA))
  columns[unused] <- read(unused) %||% lapply(unused, function(j) read(j)[[1L]])
  as_given <- function(x, levels) {
    x <- x %||% rep(NA, rows$n_rows)
    if (!is.null(levels)) new_factor(as.integer(x), levels) else name_rows(drop(own_copy(x)), NULL)
  }
  columns <- Map(as_given, columns, rows$levels)
  if (!is.null(rows$offset)) columns[["(offset)"]] <- rows$offset
  list2DF(columns, rows$n_rows)
}

#' @export
print.ironbark_shap <- function(x, ...) {
  if (is.list(x)) {
    print(unclass(x), ...)
  } else {
    print(array(x, dim(x), dimnames(x)), ...)
    cat("Baseline: ", format(attr(x, "baseline")), "\n", sep = "")
  }
  invisible(x)
}
