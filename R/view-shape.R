# How the nodes of a routing table are related, for `rpart()` and `tree()` fits alike.

# What `frame$var` holds at a leaf.
leaf_label <- "<leaf>"

# The links between nodes.
# Gives a list of each node's `depth`, whether it `is_leaf`, and the positions of its `parent` and
#   its `left` and `right` child.
tree_shape <- function(table) {
  number <- table$number
  list(
    depth = findInterval(number, 2^seq_len(max_tree_depth)), is_leaf = table$column == 0L,
    parent = match(number %/% 2L, number),
    left = match(2 * number, number), right = match(2 * number + 1, number)
  )
}

# The positions of the nodes at each depth, from the root down.
by_depth <- function(nodes, at = seq_along(nodes$depth)) {
  level <- nodes$depth[at] + 1L
  unname(split.default(at, new_factor(level, as.character(seq_len(max(level, 0L))))))
}

# The positions of the inner nodes at each depth, from the root down.
inner_by_depth <- function(nodes) {
  by_depth(nodes, which(!nodes$is_leaf))
}
