#' Look into a forest's trees
#'
#' `getTree()` gives one tree as a table, `treesize()` counts the nodes of each tree, and
#' `varUsed()` counts the splits on each predictor.
#'
#' A tree's nodes are numbered level by level. Numbers up to the split point go left, and an ordered
#' factor counts as its codes. For another factor the split point is the sum of `2^(i - 1)` over the
#' levels `i` that go left. That is `NA` for more than 53 levels, which a number cannot hold; the
#' attribute `left.levels` then lists the levels that go left at each node. Missing values, and
#' levels that a node did not see, go to the child that held more of the sample.
#'
#' @param rfobj,x A forest with its trees.
#' @param k The number of the tree.
#' @param labelVar Give predictors and classes by name, in a data frame?
#' @param terminal Count only the leaves?
#' @param by.tree Give the result for each tree?
#' @param count Count the splits? If not, list the predictors that have any.
#' @return
#'   * `getTree()`: a row per node, with its `left daughter`, `right daughter`, `split var`,
#'     `split point`, `status` (-1 at a leaf) and, at a leaf, `prediction`.
#'   * `treesize()`: an integer per tree.
#'   * `varUsed()`: a count per predictor, or a matrix of predictors by trees. With `count = FALSE`,
#'     the predictors' positions, or a list of them per tree.
#' @examples
#' set.seed(1)
#' fit <- randomForest(Species ~ ., iris, ntree = 20)
#' getTree(fit, 1, labelVar = TRUE)
#' treesize(fit)
#' varUsed(fit)
#' @export
getTree <- function(rfobj, k = 1, labelVar = FALSE) { # nolint: object_name_linter.
  if (is_for_masked(rfobj, "getTree")) return(call_masked(rfobj, "getTree"))
  call <- sys.call()
  rfobj <- open_fit(rfobj, call, "forest", "rfobj")
  ensemble <- forest_ensemble(rfobj, call)
  check_count(k, "k", 1, length(ensemble$trees), call)
  nodes <- engine_breadth_first(ensemble, as.integer(k), call)
  tree <- ensemble$trees[[k]]
  variables <- predictor_names(rfobj)
  require_part(length(variables) == length(ensemble$nominal), "terms", call)
  splits <- split_points(tree, ensemble$nominal %in% TRUE, attr(rfobj, "xlevels")[variables])
  column <- abs(tree$column)[nodes]
  is_inner <- column > 0L
  is_regression <- rfobj$type == "regression"
  left <- 2 * cumsum(is_inner) * is_inner
  table <- list(
    `left daughter` = left, `right daughter` = left + is_inner, `split var` = column,
    `split point` = replace(splits$point[nodes], !is_inner, 0),
    status = c(-1, if (is_regression) -3 else 1)[is_inner + 1L],
    prediction = replace(tree$value[nodes], is_inner, if (is_regression) NA else 0)
  )
  row_names <- as.character(seq_along(nodes))
  if (check_flag(labelVar, "labelVar", call)) {
    table$`split var` <- text_to_factor(c(NA_character_, variables)[column + 1L])
    if (!is_regression) table$prediction <- c(NA, rfobj$classes)[table$prediction + 1L]
    table <- new_node_frame(table, row_names)
  } else {
    table <- name_rows(do.call(cbind, table), row_names)
  }
  structure(table, left.levels = if (anyNA(splits$point)) splits$left_levels[nodes])
}

# Each node's split point, and the levels that it sends left.
# Gives list of `point` (doubles) and `left_levels` (a list), in preorder.
split_points <- function(tree, nominal, levels) {
  point <- tree$value
  left_levels <- vector("list", length(point))
  on_factor <- which(c(FALSE, nominal)[abs(tree$column) + 1L])
  owner <- rep(seq_along(on_factor), point[on_factor])
  codes <- if (length(on_factor) > 0L) split(tree$levels, owner)
  for (i in seq_along(on_factor)) {
    node <- on_factor[i]
    labels <- levels[[abs(tree$column[node])]]
    left <- codes[[i]][codes[[i]] > 0L]
    if (tree$column[node] > 0L) {
      left <- which(tabulate(-codes[[i]], length(labels)) == 0L)
    }
    point[node] <- if (length(labels) <= 53L) sum(2^(left - 1)) else NA
    left_levels[[node]] <- labels[left]
  }
  list(point = point, left_levels = left_levels)
}

#' @rdname getTree
#' @export
treesize <- function(x, terminal = TRUE) {
  if (is_for_masked(x, "treesize")) return(call_masked(x, "treesize"))
  call <- sys.call()
  x <- open_fit(x, call, "forest", "x")
  nodes <- lengths(lapply(forest_ensemble(x, call)$trees, .subset2, "column"))
  if (check_flag(terminal, "terminal", call)) (nodes + 1L) %/% 2L else nodes
}

#' @rdname getTree
#' @export
varUsed <- function(x, by.tree = FALSE, count = TRUE) { # nolint: object_name_linter.
  if (is_for_masked(x, "varUsed")) return(call_masked(x, "varUsed"))
  call <- sys.call()
  x <- open_fit(x, call, "forest", "x")
  ensemble <- forest_ensemble(x, call)
  n_columns <- length(ensemble$nominal)
  columns <- lapply(ensemble$trees, .subset2, "column")
  require_part(all(vapply(columns, is.integer, NA)), "ensemble$trees", call)
  counts <- lapply(columns, function(column) tabulate(abs(column), n_columns))
  is_per_tree <- check_flag(by.tree, "by.tree", call)
  if (check_flag(count, "count", call)) {
    if (is_per_tree) do.call(cbind, counts) else Reduce(`+`, counts)
  } else {
    used <- function(splits) which(splits > 0L)
    if (is_per_tree) lapply(counts, used) else used(Reduce(`+`, counts))
  }
}
