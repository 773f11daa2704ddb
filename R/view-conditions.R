# What a row must satisfy to reach each node, for pictures and rules.

# The condition on the branch into each node, narrowed by earlier splits on the same predictor.
# Gives list of vectors with an element per node, `NA` or `NULL` at the root: the `column` that the
#   parent splits; for a number its `cut`, whether the node takes the values `below` it, and the
#   `lower` (included) and `upper` bounds so far; for a factor the codes of the `levels` still
#   possible; and `earlier`, the nearest ancestor whose branch tests the same column.
node_conditions <- function(tree) {
  nodes <- tree$nodes
  primary <- match(nodes$parent, tree$splits$node)
  column <- tree$splits$column[primary]
  is_left <- nodes$number %% 2 == 0
  cut <- tree$splits$cut[primary]
  below <- tree$splits$below_left[primary] == is_left
  lower <- ifelse(below, NA, cut)
  upper <- ifelse(below, cut, NA)
  levels <- tree$splits$right_levels[primary]
  levels[is_left] <- tree$splits$left_levels[primary[is_left]]
  earlier <- earlier_branch(nodes$parent, column)
  for (at in by_depth(nodes)) {
    at <- at[!is.na(earlier[at])]
    lower[at] <- pmax(lower[at], lower[earlier[at]], na.rm = TRUE)
    upper[at] <- pmin(upper[at], upper[earlier[at]], na.rm = TRUE)
    at <- at[is.na(cut[at])]
    levels[at] <- Map(intersect, levels[at], levels[earlier[at]])
  }
  list(
    column = column, cut = cut, below = below, lower = lower, upper = upper, levels = levels,
    earlier = earlier
  )
}

# For each node, the nearest ancestor whose branch tests the same column.
earlier_branch <- function(parent, column) {
  ancestor <- parent
  repeat {
    climbing <- which(column[ancestor] != column)
    if (length(climbing) == 0) break
    ancestor[climbing] <- parent[ancestor[climbing]]
  }
  ancestor[is.na(column[ancestor])] <- NA
  ancestor
}
