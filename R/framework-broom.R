# Methods for the generics that broom and tidymodels use.

#' A fit as tidy tables
#'
#' Methods of `tidy()`, `glance()` and `augment()`, which come from the generics or broom package,
#' for a fit from [rpart()], [tree()] or [randomForest()]. For a row per leaf, see [tree_rules()].
#'
#' @param x A fit.
#' @param data The training data, with any further columns. By default, the model frame. A row that
#'   the fit left out gets `NA`.
#' @param newdata Other data to predict.
#' @param ... Ignored.
#' @return A tibble.
#'   * `tidy()` has a row per predictor, the most important first: `term` and `importance`. For
#'     `rpart()` that is `variable.importance`, and for `tree()` the fall in deviance. For a forest
#'     it is the unscaled permutation measure, with its `std.error`, or else the fall in impurity.
#'   * `glance()` has one row. For a tree: `nobs`, `leaves`, `depth`, `deviance`, `null.deviance`
#'     and `cv.error`, the cross-validated deviance as a share of the null. An `rpart()` fit's
#'     deviance for classes is its loss. For a forest: `nobs`, `ntree`, `mtry`, `oob.error` (the
#'     error rate or mean squared error) and `r.squared`. What a fit lacks is `NA`.
#'   * `augment()` has the data and `.fitted`; `.resid` where there is a numeric response; and
#'     `.prob_<class>` for classes. A forest's figures for its training data are out of bag.
#' @examplesIf requireNamespace("generics", quietly = TRUE) && requireNamespace("tibble")
#' fit <- rpart(mpg ~ wt + hp, mtcars)
#' generics::tidy(fit)
#' generics::glance(fit)
#' generics::augment(fit)
#' @name ironbark_tidiers
NULL

# nolint start: object_name_linter. The generics are in a suggested package.

#' @rdname ironbark_tidiers
#' @exportS3Method generics::tidy
#' @rawNamespace S3method(generics::tidy, ironbark_tree, tidy.ironbark_rpart)
#' @rawNamespace S3method(generics::tidy, ironbark_forest, tidy.ironbark_rpart)
tidy.ironbark_rpart <- function(x, ...) {
  fit <- open_fit(x, method_call(), name = "x")
  figures <- ranked_importance(fit)
  table <- tibble::tibble(term = as.character(names(figures)), importance = unname(figures))
  errors <- cbind(fit[["importanceSD"]])
  if (!is.null(errors)) table$std.error <- unname(errors[table$term, ncol(errors)])
  table
}

#' @rdname ironbark_tidiers
#' @exportS3Method generics::glance
#' @rawNamespace S3method(generics::glance, ironbark_tree, glance.ironbark_rpart)
#' @rawNamespace S3method(generics::glance, ironbark_forest, glance.ironbark_rpart)
glance.ironbark_rpart <- function(x, ...) {
  fit <- open_fit(x, method_call(), name = "x")
  last <- function(figures) if (length(figures) > 0L) figures[[length(figures)]] else NA_real_
  n_rows <- length(fit[["where"]] %||% fit[["oob.times"]])
  if (n_rows == 0L) n_rows <- NA_integer_
  if (inherits(fit, "ironbark_forest")) {
    return(tibble::tibble(
      nobs = n_rows, ntree = as.integer(fit$ntree), mtry = as.integer(fit$mtry),
      oob.error = last(forest_errors(fit)), r.squared = last(fit[["rsq"]])
    ))
  }
  is_leaf <- fit$frame$var == leaf_label
  table <- fit[["cptable"]]
  tibble::tibble(
    nobs = n_rows, leaves = sum(is_leaf),
    depth = as.integer(log2(max(as.double(row.names(fit$frame))))),
    deviance = sum(fit$frame$dev[is_leaf]), null.deviance = fit$frame$dev[1L],
    cv.error = last(table[, colnames(table) == "xerror"])
  )
}

#' @rdname ironbark_tidiers
#' @exportS3Method generics::augment
#' @rawNamespace S3method(generics::augment, ironbark_tree, augment.ironbark_rpart)
#' @rawNamespace S3method(generics::augment, ironbark_forest, augment.ironbark_rpart)
augment.ironbark_rpart <- function(x, data = NULL, newdata = NULL, ...) {
  call <- method_call()
  fit <- open_fit(x, call, name = "x")
  if (is.null(newdata)) prediction_data(dots = list(...), known = "newdata", call = call)
  predict_as <- function(...) {
    if (is.null(newdata)) predict(fit, ...) else predict(fit, newdata, ...)
  }
  is_class <- !is.null(attr(fit, "ylevels") %||% fit[["classes"]])
  fitted <- if (is_class) predict_as(type = "class") else predict_as()
  if (is.null(newdata)) {
    training <- fitted_rows(fit, call, data)
    table <- as.data.frame(data %||% training$frame %||% training$predictors$columns)
    is_whole <- nrow(table) == length(fitted)
    rows <- if (is_whole) seq_along(fitted) else match(row.names(table), names(fitted))
    observed <- training[["response"]]
    if (is.null(dim(observed))) observed <- observed[match(names(fitted), training$row_names)]
  } else {
    table <- as.data.frame(newdata)
    rows <- seq_along(fitted)
    observed <- tryCatch(new_response(fit, table, call), ironbark_error = function(error) NULL)
  }
  added <- list(.fitted = unname(fitted))
  if (is_class) {
    shares <- predict_as(type = if (inherits(fit, "tree")) "vector" else "prob")
    added[paste0(".prob_", colnames(shares))] <- as.data.frame(unname(unclass(shares)))
  } else if (is.numeric(observed) && is.null(dim(observed))) {
    added$.resid <- as.double(observed) - added$.fitted
  }
  table[names(added)] <- lapply(added, `[`, rows)
  attributes(table)[c("terms", "na.action")] <- NULL
  tibble::as_tibble(table, rownames = if (tibble::has_rownames(table)) ".rownames")
}

# nolint end
