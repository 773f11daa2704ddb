# A forest, read as `read_tree()` reads a tree.

# Gives the nodes of all the trees in one table, each tree level by level, without a `number` or a
# `size`. Unlike a tree's, a forest's cuts have `cuts_go_below`: a value on one goes with the lower.
read_forest <- function(fit, call) {
  ensemble <- forest_ensemble(fit, call)
  view <- read_terms(fit)
  trees <- engine_nodes(ensemble, seq_len(count_trees(ensemble)), call)
  stacked <- function(part) unlist(lapply(trees, part), recursive = FALSE, use.names = FALSE)
  column <- stacked(function(tree) tree$column)
  value <- stacked(function(tree) tree$value)
  nodes <- link_levels(column, ensemble$trees$n_nodes)
  nodes$fallback <- ifelse(column > 0, nodes$left, nodes$right)
  nodes$value <- replace(value, !nodes$is_leaf, NA)

  inner <- which(!nodes$is_leaf)
  column <- abs(column[inner])
  left <- stacked(function(tree) left_codes(tree, ensemble))[inner]
  right <- vector("list", length(inner))
  on_factor <- view$predictors$kind[column] == "factor"
  for (i in which(on_factor)) {
    codes <- seq_along(view$predictors$levels[[column[i]]])
    goes_left <- if (is.null(left[[i]])) codes <= value[inner[i]] else codes %in% left[[i]]
    left[[i]] <- codes[goes_left]
    right[[i]] <- codes[!goes_left]
  }
  splits <- list2DF(list(
    node = inner, column = column, cut = replace(value[inner], on_factor, NA),
    below_left = ifelse(on_factor, NA, TRUE), left_levels = left, right_levels = right
  ))
  n_classes <- length(fit$classes)
  shares <- if (n_classes > 0) do.call(rbind, lapply(trees, leaf_shares, n_classes))
  own <- list(nodes = nodes, splits = splits, classes = fit$classes, shares = shares)
  c(view, own, cuts_go_below = TRUE)
}

# Link the nodes of trees that are listed level by level, one after another.
link_levels <- function(column, sizes) {
  is_leaf <- column == 0
  roots <- cumsum(sizes) - sizes + 1L
  # Every node before a left child is a root, or one of the two children of an earlier inner node.
  left <- replace(2L * cumsum(!is_leaf) - 1L + rep(seq_along(sizes), sizes), is_leaf, NA)
  depth <- integer(length(column))
  parent <- rep(NA_integer_, length(column))
  at <- roots
  while (length(at <- at[!is_leaf[at]]) > 0) {
    children <- c(left[at], left[at] + 1L)
    depth[children] <- depth[at] + 1L
    parent[children] <- at
    at <- children
  }
  data.frame(depth, is_leaf, parent, left, right = left + 1L)
}

# A matrix of nodes by classes, with each leaf's shares of its draws.
leaf_shares <- function(tree, n_classes) {
  shares <- matrix(0, length(tree$column), n_classes)
  pure <- which(tree$column == 0 & tree$link == 0)
  shares[cbind(pure, tree$value[pure])] <- 1
  for (leaf in which(tree$column == 0 & tree$link != 0)) {
    draws <- matrix(pooled_list(tree, tree$link[leaf]), 2)
    shares[leaf, draws[1, ]] <- draws[2, ] / sum(as.double(draws[2, ]))
  }
  shares
}

check_supervised <- function(fit, call) {
  if (identical(fit[["type"]], "unsupervised")) {
    abort("fit", "An unsupervised forest has no response to predict.", call = call)
  }
}

fit_classes <- function(fit) {
  if (inherits(fit, "randomForest")) fit$classes else attr(fit, "ylevels")
}
