#' How clearly a forest classifies each row
#'
#' A row's margin is its own class's share of the out-of-bag votes, less the largest share of any
#' other class. It runs from -1 to 1, and is positive where the majority is right.
#'
#' Anything else is handed to the `margin()` that this one hides, such as ggplot2's.
#'
#' @param x A classification forest, or a matrix of votes or probabilities with a row per case and a
#'   column per class. For `plot()`, the result of `margin()`.
#' @param observed With a matrix, each row's class.
#' @param sort Draw the margins in ascending order?
#' @param ... For `plot()`, arguments of [plot.default()]. `margin()` takes none.
#' @return The margins, named by each row's class. A row without votes has `NA`.
#' @examples
#' set.seed(1)
#' fit <- randomForest(Species ~ ., iris, ntree = 100)
#' plot(margin(fit))
#' margin(predict(fit, iris[70:72, ], type = "prob"), iris$Species[70:72])
#' @export
margin <- function(x, observed = NULL, ...) {
  if (is_for_masked(x, "margin") && (missing(x) || !is.matrix(x))) return(call_masked(x, "margin"))
  call <- sys.call()
  check_known(names(list(...)), "observed", call)
  if (inherits(x, "randomForest")) {
    if (is.null(observed)) observed <- x[["y"]]
    if (!identical(x[["type"]], "classification") || is.null(x[["votes"]])) {
      abort("fit", "Margins need a classification forest with out-of-bag votes.", call = call)
    }
    x <- x[["votes"]]
  }
  votes <- if (is.data.frame(x)) as.matrix(x) else unclass(x)
  if (!is.matrix(votes) || !is.numeric(votes) || ncol(votes) < 2L) {
    abort_argument(x, "x", "a forest, or a matrix with a column per class", call)
  }
  observed <- check_labels(observed, "observed", nrow(votes), call)
  rows <- seq_len(nrow(votes))
  own <- cbind(rows, vote_columns(votes, observed, call))
  others <- replace(votes, own[!is.na(observed), , drop = FALSE], -Inf)
  margins <- (votes[own] - others[cbind(rows, max.col(others, "first"))]) / rowSums(votes)
  margins[is.na(margins)] <- NA
  structure(margins, names = as.character(observed), class = c("ironbark_margin", "margin"))
}

# A class for each row, as a factor.
check_labels <- function(labels, name, n_rows, call) {
  if (!is.atomic(labels) || length(labels) != n_rows) {
    abort_argument(labels, name, paste("a class for each of the", n_rows, "rows"), call)
  }
  as.factor(labels)
}

vote_columns <- function(votes, observed, call) {
  classes <- colnames(votes)
  if (is.null(classes) && nlevels(observed) == ncol(votes)) classes <- levels(observed)
  columns <- match(levels(observed), classes)[observed]
  unknown <- unique(observed[is.na(columns) & !is.na(observed)])
  if (length(unknown) > 0L) {
    abort("argument", "`x` has no column named ", enumerate(unknown), ".", call = call)
  }
  columns
}

#' @rdname margin
#' @export
plot.ironbark_margin <- function(x, sort = TRUE, ...) {
  margins <- unclass(x)
  if (check_flag(sort, "sort", method_call())) margins <- margins[order(margins)]
  classes <- factor(names(margins))
  draw <- function(col = class_palette(classes)[classes], pch = 20, ylab = "Margin", ...) {
    graphics::plot.default(margins, col = col, pch = pch, ylab = ylab, ...)
  }
  draw(...)
  invisible(x)
}

class_palette <- function(classes) {
  grDevices::hcl.colors(nlevels(classes), "Dark 3")
}
