#' Look into a forest's trees
#'
#' `getTree()` gives one tree as a table, `treesize()` counts the nodes of each tree, and
#' `varUsed()` counts the splits on each predictor.
#'
#' A tree's nodes are numbered level by level. Numbers up to the split point go left, and an ordered
#' factor counts as its codes. For another factor the split point is the sum of `2^(i - 1)` over the
#' levels `i` that go left. That is `NA` for more than 53 levels, which a number cannot hold; the
#' attribute `left.levels` then lists the levels that go left at each node. If the training data
#' had missing values, the attribute `missing.left` says where each node sends those. A split point
#' of `Inf` parts them from all the others.
#'
#' @param rfobj,x A forest with its trees.
#' @param k The number of the tree.
#' @param labelVar Give predictors and classes by name, in a data frame?
#' @param terminal Count only the leaves?
#' @param by.tree Give the result for each tree?
#' @param count Count the splits? If not, list the predictors that have any.
#' @return
#'   * `getTree()`: a row per node, with its `left daughter`, `right daughter`, `split var`,
#'     `split point`, `status` (-1 at a leaf) and `prediction`: its mean, or a leaf's class.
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
  check_count(k, "k", 1, count_trees(ensemble), call)
  tree <- engine_nodes(ensemble, k, call)[[1L]]
  table <- node_table(tree, ensemble$n_levels, is.null(rfobj$classes))
  left_levels <- if (anyNA(table$`split point`)) {
    labels <- c(list(NULL), fit_levels(rfobj))[table$`split var` + 1L]
    pick <- function(own, codes) if (length(codes) > 0L) own[codes]
    unname(Map(pick, labels, left_codes(tree, ensemble)))
  }
  missing_left <- if (isTRUE(ensemble$has_missing)) c(FALSE, NA, TRUE)[sign(tree$column) + 2L]
  row_names <- as.character(seq_along(tree$column))
  if (check_flag(labelVar, "labelVar", call)) {
    table$`split var` <- text_to_factor(c(NA, predictor_names(rfobj), "")[table$`split var` + 1L])
    if (!is.null(rfobj$classes)) table$prediction <- c(NA, rfobj$classes)[table$prediction + 1L]
    table <- new_node_frame(table, row_names)
  } else {
    table <- name_rows(do.call(cbind, table), row_names)
  }
  structure(table, left.levels = left_levels, missing.left = missing_left)
}

# The most levels whose sets are stored as the bits of a double.
mask_levels <- 53L

# The columns of `getTree()`, from a tree of `engine_nodes()`.
node_table <- function(tree, n_levels, has_means) {
  column <- abs(tree$column)
  is_inner <- column > 0L
  left <- 2 * cumsum(is_inner) * is_inner
  point <- replace(tree$value, !is_inner, 0)
  point[which(c(NA, n_levels)[column + 1L] > mask_levels)] <- NA
  list(
    `left daughter` = left, `right daughter` = left + is_inner, `split var` = column,
    `split point` = point, status = c(-1, if (has_means) -3 else 1)[is_inner + 1L],
    prediction = ifelse(is_inner, if (has_means) tree$mean else 0, tree$value)
  )
}

# The list at a place in a tree's pool.
pooled_list <- function(tree, place) {
  tree$pool[place + seq_len(tree$pool[place])]
}

# Per node, the codes of the levels that go left, if it splits a factor into sets.
left_codes <- function(tree, ensemble) {
  counts <- c(NA, ensemble$n_levels)[abs(tree$column) + 1L]
  codes <- vector("list", length(counts))
  for (node in which(!is.na(counts))) {
    value <- tree$value[node]
    codes[[node]] <- if (counts[node] <= mask_levels) {
      halves <- value / 2^seq_len(counts[node])
      which(halves - floor(halves) >= 0.5)
    } else if (value > 0) {
      pooled_list(tree, value)
    } else {
      seq_len(counts[node])[-pooled_list(tree, -value)]
    }
  }
  codes
}

#' @rdname getTree
#' @export
treesize <- function(x, terminal = TRUE) {
  if (is_for_masked(x, "treesize")) return(call_masked(x, "treesize"))
  call <- sys.call()
  x <- open_fit(x, call, "forest", "x")
  ensemble <- forest_ensemble(x, call)
  check_tree_vectors(ensemble, call)
  nodes <- ensemble$trees$n_nodes
  if (check_flag(terminal, "terminal", call)) (nodes + 1L) %/% 2L else nodes
}

#' @rdname getTree
#' @export
varUsed <- function(x, by.tree = FALSE, count = TRUE) { # nolint: object_name_linter.
  if (is_for_masked(x, "varUsed")) return(call_masked(x, "varUsed"))
  call <- sys.call()
  x <- open_fit(x, call, "forest", "x")
  ensemble <- forest_ensemble(x, call)
  check_tree_vectors(ensemble, call)
  trees <- ensemble$trees
  count_splits <- function(columns) tabulate(abs(columns), length(ensemble$n_levels))
  is_count <- check_flag(count, "count", call)
  if (!check_flag(by.tree, "by.tree", call)) {
    return(if (is_count) count_splits(trees$column) else which(count_splits(trees$column) > 0L))
  }
  ends <- cumsum(as.double(trees$n_nodes))
  starts <- ends - trees$n_nodes + 1
  counts <- Map(function(start, end) count_splits(trees$column[start:end]), starts, ends)
  if (is_count) do.call(cbind, counts) else lapply(counts, function(splits) which(splits > 0L))
}
