# The object that `tree()` gives: from the engine's result, and back to a routing table.

# The characters that stand for a factor's levels in `frame$splits`.
level_letters <- c(letters, 0:5)

tree_frame <- function(grown, xlevels, ylevels) {
  table <- grown$tree
  frame <- list(
    var = new_factor(table$column + 1L, make.unique(c(leaf_label, names(xlevels)))),
    n = table$weight,
    dev = grown$risk,
    yval = grown$value[, 1L],
    splits = cut_labels(table, xlevels)
  )
  if (!is.null(ylevels)) {
    frame$yval <- new_factor(as.integer(frame$yval), ylevels)
    frame$yprob <- grown$value[, -1L, drop = FALSE] / table$weight
    dimnames(frame$yprob) <- list(NULL, ylevels)
  }
  new_node_frame(frame, table$number)
}

# The short text of each side of each split, as in `frame$splits`.
# Gives a character matrix with a row per node, empty at the leaves.
cut_labels <- function(table, xlevels) {
  spell <- function(codes, column) {
    if (length(xlevels[[column]]) <= length(level_letters)) {
      paste0(":", paste(level_letters[codes], collapse = ""))
    } else {
      paste0(":", paste(codes, collapse = ","))
    }
  }
  labels <- side_labels(table, function(sign, cut) sprintf("%s%g", sign, cut), spell)
  dimnames(labels) <- list(NULL, c("cutleft", "cutright"))
  labels
}

# Describe each side of each split.
# `of_levels`: Function of a side's level codes and its predictor's position (integers), which gives
#   a string.
# Gives a character matrix with a row per node and a column per side, empty at the leaves.
side_labels <- function(table, of_cuts, of_levels) {
  inner <- which(table$column > 0L)
  index <- table$splits[, "index"]
  labels <- matrix("", length(table$column), 2L)
  labels[inner, ] <- c(of_cuts("<", index), of_cuts(">", index))
  for (split in which(table$splits[, "ncat"] > 1)) {
    sides <- table$level_sides[index[split], ]
    column <- table$split_column[split]
    labels[inner[split], ] <-
      c(of_levels(which(sides == 1L), column), of_levels(which(sides == 3L), column))
  }
  labels
}

as_tree <- function(fit) {
  class(fit) <- c("ironbark_tree", if (nrow(fit$frame) == 1L) "singlenode", "tree")
  fit
}

# What a fit must keep of its splits, whose text in `frame` is rounded. They are filed by node
# number, so they stay valid whatever is pruned from the frame.
exact_splits <- function(table) {
  list(
    number = table$number[table$column > 0L], splits = table$splits, level_sides = table$level_sides
  )
}

# The routing table of an open fit, as `engine_route()` and `engine_node_costs()` take it. Rows are
# routed with `use_surrogates = FALSE` and `unplaced = "stay"`.
tree_routing <- function(fit) {
  exact <- fit$ironbark$splits
  frame <- unclass(fit$frame)
  number <- as.integer(attr(frame, "row.names"))
  column <- as.integer(frame$var) - 1L
  is_inner <- column > 0L
  none <- integer(length(number))
  list(
    number = number, column = column, weight = frame$n, n_competitors = none, n_surrogates = none,
    split_column = column[is_inner],
    splits = exact$splits[match(number[is_inner], exact$number), , drop = FALSE],
    level_sides = exact$level_sides,
    risk = frame$dev, value = cbind(as.double(frame$yval), frame$yprob)
  )
}

check_tree <- function(fit, call) {
  frame <- fit[["frame"]]
  require_part(is.data.frame(frame), "frame", call)
  check_tree_frame(frame, attr(fit, "ylevels"), call)
  exact <- fit$ironbark[["splits"]]
  inner <- attr(frame, "row.names")[unclass(.subset2(frame, "var")) > 1L]
  is_sound <- is.list(exact) && is.numeric(exact$number) && all(inner %in% exact$number) &&
    has_numbers(exact$splits, c(length(exact$number), 5L)) &&
    all(c("ncat", "index") %in% dimnames(exact$splits)[[2L]]) &&
    isTRUE(fit$ironbark$settings$split %in% c("deviance", "gini"))
  require_part(is_sound, "ironbark", call)
}

check_tree_frame <- function(frame, classes, call) {
  n_nodes <- .row_names_info(frame, 2L)
  frame <- unclass(frame)
  are_codes <- function(x, levels) {
    is_factor_of(x, levels) && length(x) == n_nodes && !anyNA(unclass(x))
  }
  is_mean <- is.null(classes)
  is_sound <- c(
    var = n_nodes > 0L && are_codes(frame$var, attr(frame$var, "levels")),
    n = has_numbers(frame$n, n_nodes), dev = has_numbers(frame$dev, n_nodes),
    yval = if (is_mean) has_numbers(frame$yval, n_nodes) else are_codes(frame$yval, classes),
    splits = is.character(frame$splits) && identical(dim(frame$splits), c(n_nodes, 2L)),
    yprob = is_mean == is.null(frame$yprob) &&
      (is_mean || has_numbers(frame$yprob, c(n_nodes, length(classes))))
  )
  require_part(all(is_sound), paste0("frame$", names(which.min(is_sound))), call)
}

# A fit's response, less any offset, whether or not it was kept.
tree_training_y <- function(fit, call) {
  y <- fit[["y"]] %||% tree_y(fitted_rows(fit, call), call)
  classes <- attr(fit, "ylevels")
  is_response <- if (is.null(classes)) is.numeric(y) || is.logical(y) else is_factor_of(y, classes)
  require_part(is_response && length(y) == length(fit$where), "y", call)
  y
}

# Give a fit the call that changed it, and keep the one that grew it.
replace_tree_call <- function(fit, call) {
  fit$ironbark$source$call <- fit$ironbark$source[["call"]] %||% fit$call
  fit$call <- call
  fit
}
