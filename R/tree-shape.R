# How the nodes of a routing table are related, for `rpart()` and `tree()` fits alike.

# What `frame$var` holds at a leaf.
leaf_label <- "<leaf>"

#' The links between nodes
#'
#' @param table List: a routing table.
#' @return A list of each node's `depth`, whether it `is_leaf`, and the positions of its `parent`
#'   and its `left` and `right` child; and `tiers`, the inner nodes' positions by depth.
#' @noRd
tree_shape <- function(table) {
  number <- table$number
  depth <- findInterval(number, 2^seq_len(max_tree_depth))
  is_leaf <- table$column == 0L
  list(
    depth = depth, is_leaf = is_leaf, parent = match(number %/% 2L, number),
    left = match(2 * number, number), right = match(2 * number + 1, number),
    tiers = split(which(!is_leaf), depth[!is_leaf])
  )
}
