#' How well a `tree()` fits its training data
#'
#' `deviance()` adds up the deviances of all rows, at a leaf or at the inner node where a missing
#' value kept them. `misclass.tree()` adds up the weights of all rows whose class is not the one
#' predicted. `summary()` reports both, with the size of the tree. Rows of weight 0 count in none.
#'
#' The residual of a number is the number less its prediction. That of a class depends on `type`,
#' where \eqn{p} is the probability that the tree gives to the row's own class: 1 for a wrong
#' prediction and 0 for a right one (`"usual"`), \eqn{(1 - p) / p} (`"pearson"`), or
#' \eqn{-2 \log p} (`"deviance"`).
#'
#' @param object,tree A fit from [tree()].
#' @param x A result of `summary()`.
#' @param detail Flag: give a value for every node, as if it were a leaf?
#' @param type String: `"usual"`, `"pearson"` or `"deviance"`.
#' @param digits Count of significant digits.
#' @param ... Ignored.
#' @return `summary()` gives a list of `call`, `type`, `used` (the predictors that the tree splits
#'   on, unless that is all of them), `size`, `df`, `dev`, and either `misclass` (the errors and
#'   the total weight) or `residuals`. The others give numbers.
#' @examples
#' fit <- tree(Species ~ ., iris)
#' summary(fit)
#' misclass.tree(fit, detail = TRUE)
#' deviance(fit)
#' table(residuals(fit))
#' @importFrom stats deviance residuals
#' @export
summary.ironbark_tree <- function(object, ...) {
  call <- method_call()
  object <- open_fit(object, call, "tree", "object")
  table <- tree_routing(object)
  frame <- unclass(object$frame)
  is_leaf <- table$column == 0L
  has_classes <- !is.null(frame$yprob)
  variables <- attr(frame$var, "levels")
  used <- unique.default(table$split_column) + 1L
  parts <- c(
    list(call = object$call),
    type = if (has_classes) "\nClassification tree:\n" else "\nRegression tree:\n",
    if (length(used) < length(variables) - 1L) list(used = new_factor(used, variables)),
    list(size = sum(is_leaf), df = frame$n[1L] - sum(is_leaf)),
    dev = total_deviance(object, table, call),
    if (has_classes) {
      list(misclass = c(sum(node_errors(object, table, call)$staying), frame$n[1L]))
    } else {
      residuals <- tree_residuals(object, "usual", call)
      weights <- object[["weights"]] %||%
        if (0 %in% object$ironbark$rows$weights) fitted_rows(object, call)$weights
      list(residuals = residuals[!seq_along(residuals) %in% which(weights == 0)])
    }
  )
  class(parts) <- c("ironbark_tree_summary", "summary.tree")
  parts
}

#' @rdname summary.ironbark_tree
#' @export
print.ironbark_tree_summary <- function(x, digits = max(getOption("digits") - 3, 3), ...) {
  digits <- shown_digits(digits, method_call())
  brief <- function(value) format_node_values(value, digits)
  cat(x$type)
  dput(x$call)
  if (!is.null(x$used)) {
    cat("Variables actually used in tree construction:\n")
    print(as.character(x$used))
  }
  cat("Number of terminal nodes: ", x$size, "\n")
  cat("Residual mean deviance: ", brief(x$dev / x$df), "=", brief(x$dev), "/", brief(x$df), "\n")
  if (is.null(x$misclass)) {
    cat("Distribution of residuals:\n")
    print(summary(x$residuals, digits = digits))
  } else {
    counts <- x$misclass
    rate <- brief(counts[1L] / counts[2L])
    cat("Misclassification error rate:", rate, "=", counts[1L], "/", counts[2L], "\n")
  }
  invisible(x)
}

#' @rdname summary.ironbark_tree
#' @export
deviance.ironbark_tree <- function(object, detail = FALSE, ...) {
  call <- method_call()
  object <- open_fit(object, call, "tree", "object")
  table <- tree_routing(object)
  if (check_flag(detail, "detail", call)) table$risk else total_deviance(object, table, call)
}

#' @rdname summary.ironbark_tree
#' @export
misclass.tree <- function(tree, detail = FALSE) { # nolint: object_name.
  call <- sys.call()
  tree <- open_fit(tree, call, "tree", "tree")
  table <- tree_routing(tree)
  errors <- node_errors(tree, table, call)
  if (check_flag(detail, "detail", call)) {
    stats::setNames(errors$as_leaf, row.names(tree$frame))
  } else {
    sum(errors$staying)
  }
}

#' @rdname summary.ironbark_tree
#' @export
residuals.ironbark_tree <- function(object, type = c("usual", "pearson", "deviance"), ...) {
  call <- method_call()
  type <- check_choice(type, "type", c("usual", "pearson", "deviance"), call)
  tree_residuals(open_fit(object, call, "tree", "object"), type, call)
}

total_deviance <- function(fit, table, call) {
  observed <- fit$ironbark$rows$observed
  costs <- engine_node_costs(table, tree_charge(fit, call = call), observed, call)
  sum(ifelse(table$column == 0L, table$risk, costs$staying))
}

# The weight of misclassified rows at each node.
node_errors <- function(fit, table, call) {
  charge <- tree_charge(fit, "misclass", call = call)
  engine_node_costs(table, charge, fit$ironbark$rows$observed, call)
}

tree_residuals <- function(fit, type, call) {
  frame <- unclass(fit$frame)
  where <- training_nodes(fit, call)
  y <- tree_training_y(fit, call)
  residuals <- if (is.null(frame$yprob)) {
    y - frame$yval[where]
  } else if (type == "usual") {
    as.integer(bare(y) != as.integer(frame$yval)[where])
  } else {
    probability_residuals(frame$yprob[cbind(bare(where), bare(y))], type)
  }
  names(residuals) <- names(where)
  residuals
}
