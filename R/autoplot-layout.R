# Where the nodes of a tree and their labels go. Each leaf has a line of its own, so that all text
# stays level. Across, the unit is the width of a digit; down, it is a line of text.
#
# A layout is the table of nodes with their place `x` and `y`, the parent's as `x0` and `y0`, and
# a `label` that starts at `label_x`, is aligned by `vjust`, and may reach `label_end`.

# The width of the table beside the leaves, roughly.
leaf_table_width <- 42

# The root on the left and labels above the branches, in lines of the length that allows the
# largest font.
branch_layout <- function(nodes, label) {
  layouts <- lapply(c(32, 20, 9, 48), function(width) place_branches(nodes, label, width))
  # A usual page is two or three times as many digits wide as it is lines high.
  extent <- vapply(layouts, function(placed) {
    max(max(placed$x) + leaf_table_width, -2.2 * min(placed$y), 90)
  }, 0)
  layouts[[which.min(extent * c(0.9, 0.95, 1, 1))]]
}

place_branches <- function(nodes, label, width) {
  leaf <- nodes$is_leaf
  wrapped <- wrap_branch(label, width)
  x <- c(0, label_width(wrapped[-1]) + 2.2)
  for (at in by_depth(nodes)[-1]) {
    x[at] <- x[at] + x[nodes$parent[at]]
  }
  x[leaf] <- max(x, 20)
  x0 <- x[nodes$parent]
  # A leaf's branch runs on to the table, so its label may fit in longer lines after all.
  room <- x - x0 - 2.2
  at <- which(leaf & room > width)
  longer <- wrap_branch(label[at], floor(room[at]))
  fits <- label_width(longer) <= room[at]
  wrapped[at[fits]] <- longer[fits]

  # A label must clear the leaf before its subtree's first, and starts `drop` below that first.
  first_leaf <- cumsum(leaf) + !leaf
  tightest <- centre_parents(nodes, rep(1.45, sum(leaf)))
  drop <- tightest[leaf][first_leaf] - tightest
  gaps <- pmax(as.vector(tapply(count_lines(wrapped) - drop, first_leaf, max)), 1) + 0.45
  y <- centre_parents(nodes, gaps)
  cbind(
    nodes, label = wrapped, x, y, x0, y0 = y[nodes$parent], label_x = x0 + 1, label_end = x - 0.6,
    vjust = 0
  )
}

# The height of each node, given the gap above each leaf.
centre_parents <- function(nodes, gaps) {
  y <- replace(numeric(nrow(nodes)), nodes$is_leaf, -cumsum(gaps))
  for (at in rev(inner_by_depth(nodes))) {
    y[at] <- (y[nodes$left[at]] + y[nodes$right[at]]) / 2
  }
  y
}

# A line for every node, indented by its depth: twice as long, but narrow however deep the tree.
outline_layout <- function(nodes, label) {
  label <- wrap_branch(replace(label, 1, "All rows"), 56)
  height <- count_lines(label) + 0.4
  x <- 2.2 * nodes$depth
  y <- height / 2 - cumsum(height) - 0.5
  cbind(
    nodes, label, x, y, x0 = x[nodes$parent], y0 = y[nodes$parent], label_x = x + 1.1,
    label_end = max(x + 1.1 + 1.05 * label_width(label), 20), vjust = 0.5
  )
}

# Break branch labels into lines, keeping a sign with its cut and "and 3 more" in one piece. Lines
# grow past a small `width` to keep words whole and to be few.
wrap_branch <- function(label, width) {
  joined <- gsub("(?<= [<\u2265]) ", "\t", label, perl = TRUE)
  joined <- sub(" and ([0-9]+) more$", " and\t\\1\tmore", joined)
  longest_word <- vapply(strsplit(joined, " ", fixed = TRUE), function(x) max(0, nchar(x)), 0)
  widths <- pmax(width, pmin(pmax(longest_word, nchar(joined) %/% 3 + 4), 20))
  for (at in split(seq_along(label), widths)) {
    joined[at] <- wrap_label(joined[at], widths[at[1]], 10)
  }
  chartr("\t", " ", joined)
}
