# Data and a plain R reading of stored trees, to check forests against.

# Every kind of predictor, with a response of each type.
forest_data <- function(n = 120, missing = 0, seed = 1) {
  withr::local_seed(seed)
  x <- data.frame(
    u = runif(n), k = sample(6L, n, TRUE), f = factor(sample(letters[1:5], n, TRUE)),
    o = factor(sample(4L, n, TRUE), ordered = TRUE), noise = rnorm(n)
  )
  y <- 3 * x$u + x$k / 3 + (x$f %in% c("a", "d")) + as.integer(x$o) / 2 + rnorm(n, sd = 0.5)
  x[] <- lapply(x, function(column) replace(column, runif(n) < missing, NA))
  list(x = x, number = y, class = cut(y, c(-Inf, 3.5, 5, Inf), c("low", "mid", "high")))
}

seeded_forest <- function(..., seed = 1) {
  withr::local_seed(seed)
  randomForest(...)
}

# A fit without the parts that record how it was asked for.
forest_results <- function(fit) {
  unclass(fit)[setdiff(names(fit), c("call", "terms", "model", "ensemble", "ironbark"))]
}

# Follows the stored format, one node at a time. Gives each row's leaf, by its place in preorder.
walk_stored_tree <- function(tree, x) {
  leaves <- integer(nrow(x))
  at <- new.env()
  at$node <- at$level <- 0L
  descend <- function(rows) {
    node <- at$node <- at$node + 1L
    if (tree$column[node] == 0L) {
      return(cbind(rows, rep(node, length(rows))))
    }
    values <- x[[abs(tree$column[node])]][rows]
    if (is.factor(values) && !is.ordered(values)) {
      codes <- tree$levels[at$level + seq_len(tree$value[node])]
      at$level <- at$level + length(codes)
      left <- codes[match(as.integer(values), abs(codes))] > 0L
    } else {
      left <- as.double(values) <= tree$value[node]
    }
    left[is.na(left)] <- tree$column[node] > 0L
    rbind(descend(rows[left]), descend(rows[!left]))
  }
  found <- descend(seq_len(nrow(x)))
  replace(leaves, found[, 1L], found[, 2L])
}

walked_leaves <- function(fit, x) {
  vapply(fit$ensemble$trees, walk_stored_tree, integer(nrow(x)), x)
}

# Rows by trees, with classes as their codes.
walked_values <- function(fit, x) {
  value <- function(tree) tree$value[walk_stored_tree(tree, x)]
  vapply(fit$ensemble$trees, value, numeric(nrow(x)))
}

counted_votes <- function(values, y) {
  t(apply(values, 1L, tabulate, nlevels(y)))
}

# The most votes for the cutoff, then the rarest class, then the first.
elected <- function(votes, y, cutoff = 1) {
  winner <- function(counts) if (any(counts > 0)) order(-round(counts / cutoff, 8), table(y))[1L]
  codes <- vapply(seq_len(nrow(votes)), function(row) c(winner(votes[row, ]), NA)[1L], 0)
  factor(levels(y)[codes], levels(y))
}

shared_leaves <- function(leaves) {
  share <- function(i, j) mean(leaves[i, ] == leaves[j, ], na.rm = TRUE)
  rows <- seq_len(nrow(leaves))
  shares <- outer(rows, rows, Vectorize(share))
  shares[is.na(shares)] <- 0
  `diag<-`(shares, 1)
}
