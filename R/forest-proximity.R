# What can be read from a matrix of proximities.

#' How far each row lies from its own class
#'
#' A row's raw measure is the number of rows, over the sum of its squared proximities to the rows of
#' its class. Within each class, the median is then subtracted and the result divided by [mad()].
#'
#' @param x A classification or unsupervised forest with proximities, or a square matrix of them.
#' @param cls Each row's class. By default the forest's response, or else one class for all.
#' @param ... Not used.
#' @return A number per row. Above about 10, a row deserves a look.
#' @examples
#' set.seed(1)
#' fit <- randomForest(Species ~ ., iris, ntree = 200, proximity = TRUE)
#' head(sort(outlier(fit), decreasing = TRUE))
#' @export
outlier <- function(x, cls = NULL, ...) {
  if (is_for_masked(x, "outlier") && !is_square(x)) return(call_masked(x, "outlier"))
  call <- sys.call()
  check_known(names(list(...)), "cls", call)
  if (inherits(x, "randomForest") && is.null(cls)) {
    if (is.null(x[["classes"]])) {
      abort("fit", "A ", x[["type"]], " forest has no classes. Give groups as `cls`.", call = call)
    }
    cls <- x[["y"]]
  }
  proximity <- read_proximity(x, "x", call)
  n_rows <- nrow(proximity)
  cls <- check_labels(if (is.null(cls)) integer(n_rows) else cls, "cls", n_rows, call)
  closeness <- engine_class_closeness(proximity, cls, call)
  raw <- replace(n_rows / replace(closeness, closeness == 0, 1), is.na(cls), NA)
  measures <- stats::ave(raw, cls, FUN = function(own) (own - stats::median(own)) / stats::mad(own))
  names(measures) <- if (is.null(rownames(proximity))) seq_len(n_rows) else rownames(proximity)
  measures
}

#' A typical row of each class
#'
#' For each class, finds the row with the most members of that class among its `nNbr` nearest rows,
#' itself included. The prototype has those members' medians and commonest levels. Ties go to the
#' earlier row.
#'
#' @param x A matrix or data frame of predictors.
#' @param label Each row's class.
#' @param prox The rows' proximities, as a symmetric matrix, or a forest that has them.
#' @param nNbr The number of nearest rows.
#' @return A row per class, in the order in which the classes first occur: a matrix if all columns
#'   are numbers, and else a data frame.
#' @examples
#' set.seed(1)
#' fit <- randomForest(iris[-5], iris$Species, ntree = 200, proximity = TRUE)
#' classCenter(iris[-5], iris$Species, fit$proximity)
#' @export
classCenter <- function(x, label, prox, # nolint: object_name_linter.
                        nNbr = max(1, min(table(label)) - 1)) { # nolint: object_name_linter.
  call <- sys.call()
  prox <- read_proximity(prox, "prox", call)
  if (length(dim(x)) != 2L || nrow(x) != nrow(prox)) {
    abort_argument(x, "x", paste("a matrix or data frame with", nrow(prox), "rows"), call)
  }
  label <- as.character(check_labels(label, "label", nrow(x), call))
  label <- factor(label, unique(label))
  check_count(nNbr, "nNbr", 1, nrow(x), call)
  centres <- engine_class_centres(prox, label, nNbr, call)
  members <- lapply(seq_along(centres), function(class) {
    nearest <- order(prox[, centres[class]], decreasing = TRUE)[seq_len(nNbr)]
    nearest[which(as.integer(label[nearest]) == class)]
  })
  prototypes <- lapply(as.data.frame(x), function(column) {
    do.call(c, lapply(members, function(rows) median_or_mode(column[rows])))
  })
  prototypes <- data.frame(prototypes, row.names = levels(label), check.names = FALSE)
  if (all(vapply(prototypes, is.numeric, NA))) prototypes <- as.matrix(prototypes)
  `colnames<-`(prototypes, colnames(x))
}

#' Draw a forest's proximities as a map
#'
#' Places the rows by classical scaling of one minus their proximities. With more than two
#' dimensions, draws each pair.
#'
#' @param rf A forest with proximities.
#' @param fac Each row's class, for its colour. By default, the forest's classes.
#' @param k The number of dimensions.
#' @param palette A colour for each level of `fac`.
#' @param pch The plotting symbols.
#' @param ... Other arguments of [plot()] or [pairs()].
#' @return The list that [cmdscale()] gives with `eig = TRUE`, invisibly.
#' @examples
#' set.seed(1)
#' MDSplot(randomForest(iris[-5], ntree = 200), iris$Species)
#' @export
MDSplot <- function(rf, fac = NULL, k = 2, palette = NULL, pch = 20, ...) { # nolint: object_name.
  if (is_for_masked(rf, "MDSplot")) return(call_masked(rf, "MDSplot"))
  call <- sys.call()
  proximity <- read_proximity(rf, "rf", call)
  n_rows <- nrow(proximity)
  if (is.null(fac)) fac <- if (is.list(rf) && is.factor(rf[["y"]])) rf[["y"]] else integer(n_rows)
  fac <- check_labels(fac, "fac", n_rows, call)
  if (is.null(palette)) palette <- class_palette(fac)
  if (length(palette) < nlevels(fac)) {
    abort_argument(palette, "palette", "a colour for each level of `fac`", call)
  }
  scaling <- stats::cmdscale(1 - proximity, check_count(k, "k", 1, n_rows - 1, call), eig = TRUE)
  colnames(scaling$points) <- sprintf("Dim %d", seq_len(ncol(scaling$points)))
  if (k > 2) {
    graphics::pairs(scaling$points, col = palette[fac], pch = pch, ...)
  } else {
    old <- graphics::par(pty = "s")
    on.exit(graphics::par(old))
    graphics::plot(scaling$points, col = palette[fac], pch = pch, ...)
  }
  invisible(scaling)
}

is_square <- function(x) {
  is.matrix(x) && is.numeric(x) && nrow(x) == ncol(x)
}

# A square matrix of doubles, from one or from a forest.
read_proximity <- function(x, name, call) {
  if (inherits(x, "randomForest")) {
    x <- x[["proximity"]]
    if (is.null(x)) {
      abort("fit", "The forest has no proximities. Fit it with `proximity = TRUE`.", call = call)
    }
  }
  if (!is_square(x) || anyNA(x)) {
    abort_argument(x, name, "a forest or a square matrix, without missing values", call)
  }
  if (is.double(x)) x else x + 0
}

# The median of the known values, or the first of the commonest.
median_or_mode <- function(x) {
  known <- x[!is.na(x)]
  if (!is.factor(x) && !is.character(x) && !is.logical(x)) {
    return(stats::median(known))
  }
  distinct <- sort(unique(known), method = "radix")
  distinct[which.max(tabulate(match(known, distinct)))]
}
