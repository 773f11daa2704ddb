#' Cross-validate a forest on ever fewer predictors
#'
#' In each fold, a forest on all predictors ranks them by permutation importance. Further forests
#' are grown on the best of them, and each predicts the rows that were held out. The folds are
#' stratified by class, or by fifths of a numeric response.
#'
#' @param trainx A data frame or matrix of predictors.
#' @param trainy The response: classes or numbers.
#' @param cv.fold The number of folds.
#' @param scale `"log"` to keep a share of the predictors at each step. Anything else drops a number
#'   of them.
#' @param step That share, or that number, whose sign is ignored.
#' @param mtry A function of the number of predictors that gives [randomForest()]'s `mtry`.
#' @param recursive Rank the predictors again at each step?
#' @param ... Other arguments of [randomForest()]. `weights` count in the errors too, and `groups`
#'   are held out whole.
#' @return A list with an entry per step in each of `n.var` (the number of predictors), `error.cv`
#'   (the error rate or mean squared error) and `predicted` (each row's held-out prediction).
#' @examples
#' set.seed(1)
#' rfcv(mtcars[-1], mtcars$mpg, ntree = 50)$error.cv
#' @export
rfcv <- function(trainx, trainy, cv.fold = 5, scale = "log", step = 0.5, # nolint: object_name.
                 mtry = function(p) max(1, floor(sqrt(p))), recursive = FALSE, ...) {
  call <- sys.call()
  y <- read_column(trainy, "trainy", call)
  if (length(dim(trainx)) != 2L || NCOL(y) > 1L || length(y) != nrow(trainx) || anyNA(y)) {
    abort("argument", "`trainx` must be a table, and `trainy` a known value per row.", call = call)
  }
  check_count(cv.fold, "cv.fold", 2, nrow(trainx), call)
  if (!is.function(mtry)) abort_argument(mtry, "mtry", "a function", call)
  is_recursive <- check_flag(recursive, "recursive", call)
  sizes <- predictor_counts(ncol(trainx), identical(scale, "log"), step, call)
  x <- as_plain_frame(trainx, call)
  # So that no fold meets a level that is new to it.
  x[] <- lapply(x, function(column) if (is.character(column)) text_to_factor(column) else column)
  y <- if (is.character(y)) text_to_factor(y) else if (is.factor(y)) y else as.double(y)
  settings <- merge_settings(list(...), NULL, c("weights", forest_setting_names()), call)
  is_per_row <- names(settings) %in% c("weights", "strata", "groups") & lengths(settings) > 0L
  for (name in names(settings)[is_per_row & lengths(settings) != length(y)]) {
    abort_argument(settings[[name]], name, "one value for each row", call)
  }
  folds <- stratified_folds(y, settings[["groups"]], cv.fold)
  predicted <- stats::setNames(rep(list(unname(y)), length(sizes)), sizes)
  for (held_out in split(seq_along(y), folds)) {
    given <- replace(settings, is_per_row, lapply(settings[is_per_row], `[`, -held_out))
    ranked <- seq_along(x)
    for (i in seq_along(sizes)) {
      kept <- ranked[seq_len(sizes[i])]
      is_ranking <- i < length(sizes) && (i == 1L || is_recursive)
      given[c("mtry", "importance", "keep.forest")] <- list(mtry(sizes[i]), is_ranking, TRUE)
      dropped <- names(settings[["monotone"]]) %in% names(x)[-kept]
      if (any(dropped)) given$monotone <- settings$monotone[!dropped]
      training <- alist(x[-held_out, kept, drop = FALSE], y[-held_out])
      fit <- do.call("randomForest", c(training, given))
      predicted[[i]][held_out] <- predict(fit, x[held_out, kept, drop = FALSE])
      if (is_ranking) ranked <- kept[order(-importance(fit, type = 1))]
    }
  }
  weights <- weights_or_ones(settings[["weights"]], length(y))
  error <- function(guess) {
    stats::weighted.mean(if (is.factor(y)) guess != y else (guess - y)^2, weights, na.rm = TRUE)
  }
  list(n.var = sizes, error.cv = vapply(predicted, error, 0), predicted = predicted)
}

predictor_counts <- function(n_columns, is_log, step, call) {
  if (!is_log) {
    size <- check_count(if (is.numeric(step)) abs(step) else step, "step", 1, call = call)
    return(seq(n_columns, 1, by = -size))
  }
  if (!is_number(step, 1e-6, 1 - 1e-6)) abort_argument(step, "step", "between 0 and 1", call)
  n_steps <- max(1, floor(log(n_columns, 1 / step)))
  unique(c(round(n_columns * step^(seq_len(n_steps) - 1)), 1))
}

stratified_folds <- function(y, groups, k) {
  if (!is.null(groups)) {
    codes <- match(groups, unique(groups))
    return(sample(max(codes))[codes] %% k)
  }
  strata <- if (is.factor(y)) y else ceiling(5 * rank(y) / length(y))
  order(order(strata, sample(length(y)))) %% k
}

#' Show what is new
#'
#' The randomForest package shows its own news under this name. This shows ironbark's.
#'
#' @return The path of the file, invisibly.
#' @examples
#' if (interactive()) rfNews()
#' @export
rfNews <- function() { # nolint: object_name_linter.
  path <- system.file("NEWS.md", package = "ironbark")
  file.show(path, title = "ironbark")
  invisible(path)
}
