# Trees as `CASE` expressions. One `CASE` runs along a path, always into the larger subtree, with a
# `WHEN` for each smaller subtree that branches off. A nested `CASE` so has at most half the leaves
# of the one around it.

# Write the tests of the trees in a view, once for all the values that they may give.
# Gives a function that takes a literal for each node, and gives an expression for each tree.
sql_cases <- function(view, dialect, call) {
  nodes <- view$nodes
  paths <- heavy_paths(nodes)
  indent <- strrep("  ", paths$nesting)
  when <- paste0("\n  ", indent, "WHEN ")
  # A node's text is its value between these two.
  before <- ifelse(paths$starts, "", paste0("\n  ", indent, "ELSE "))
  after <- ifelse(paths$starts, "", paste0("\n", indent, "END"))
  inner <- which(!nodes$is_leaf)
  has_value <- nodes$is_leaf
  if (length(inner) > 0) {
    exits <- sql_exits(nodes, sql_turns(view, dialect, call), paths$branch, dialect)
    has_value[inner] <- stays <- !is.na(exits$stays)
    before[inner] <- paste0(
      ifelse(paths$starts[inner], "CASE", ""),
      ifelse(stays, paste0(when[inner], exits$stays, " THEN "), "")
    )
    after[inner] <- paste0(when[inner], exits$branches, " THEN ")
  }
  in_order <- order(paths$position)
  by_tree <- split(in_order, cumsum(nodes$depth[in_order] == 0))
  function(values) {
    values[!has_value] <- ""
    vapply(by_tree, function(at) paste0(before[at], values[at], after[at], collapse = ""), "")
  }
}

# Gives a data frame with a row for each split: its `node`, and the conditions for going `left` and
# `right`. Neither is true of a row that the split cannot place.
sql_turns <- function(view, dialect, call) {
  splits <- view$splits
  cuts_go_below <- isTRUE(view$cuts_go_below)
  left <- right <- character(nrow(splits))
  for (at in split(seq_along(left), splits$column)) {
    predictor <- view$predictors[splits$column[at[1]], ]
    if (predictor$kind == "factor") {
      left[at] <- sql_level_tests(predictor, splits$left_levels[at], dialect, call)
      right[at] <- sql_level_tests(predictor, splits$right_levels[at], dialect, call)
    } else {
      tests <- sql_cut_tests(predictor, splits$cut[at], cuts_go_below, dialect, call)
      left[at] <- ifelse(splits$below_left[at], tests$below, tests$above)
      right[at] <- ifelse(splits$below_left[at], tests$above, tests$below)
    }
  }
  data.frame(node = splits$node, left, right)
}

# Cut trees into paths that follow the larger subtree.
# Gives a list of vectors by node: the smaller child as `branch`, whether the node `starts` a path,
# the `nesting` of its path, and its `position` in a preorder that takes the branch first.
heavy_paths <- function(nodes) {
  inner <- inner_by_depth(nodes)
  size <- rep(1, nrow(nodes))
  for (at in rev(inner)) {
    size[at] <- 1 + size[nodes$left[at]] + size[nodes$right[at]]
  }
  branch <- ifelse(size[nodes$left] <= size[nodes$right], nodes$left, nodes$right)
  onward <- nodes$left + nodes$right - branch
  nesting <- position <- numeric(nrow(nodes))
  roots <- nodes$depth == 0
  position[roots] <- cumsum(size[roots]) - size[roots]
  for (at in inner) {
    position[branch[at]] <- position[at] + 1
    position[onward[at]] <- position[at] + 1 + size[branch[at]]
    nesting[branch[at]] <- nesting[at] + 1
    nesting[onward[at]] <- nesting[at]
  }
  starts <- !seq_along(size) %in% onward
  list(branch = branch, starts = starts, nesting = nesting, position = position)
}

# For each inner node, the conditions on which a row `branches` off its path, and on which it
# `stays` at the node (`NA` if none does).
sql_exits <- function(nodes, turns, branch, dialect) {
  branches_left <- (branch == nodes$left)[turns$node]
  off <- ifelse(branches_left, turns$left, turns$right)
  on <- ifelse(branches_left, turns$right, turns$left)
  primary <- !duplicated(turns$node)
  node <- turns$node[primary]
  is_decided <- nodes$places_all[node]
  may_stay <- is.na(nodes$fallback[node]) & !is_decided
  by_default <- (branch == nodes$fallback)[node] %in% TRUE & !is_decided
  branches <- ifelse(by_default, sprintf(dialect$unless, on[primary]), off[primary])

  has_surrogates <- node %in% turns$node[!primary]
  needs_case <- has_surrogates | may_stay
  listed <- turns$node %in% node[needs_case]
  whens <- sprintf("WHEN %s THEN 1 WHEN %s THEN 0", off[listed], on[listed])
  turn <- character(length(node))
  turn[needs_case] <- vapply(split(whens, turns$node[listed]), paste, "", collapse = " ")
  ending <- ifelse(by_default, "ELSE 1 END = 1", "END = 1")
  branches[has_surrogates] <- paste("CASE", turn, ending)[has_surrogates]
  list(stays = ifelse(may_stay, paste("CASE", turn, "END IS NULL"), NA), branches = branches)
}
