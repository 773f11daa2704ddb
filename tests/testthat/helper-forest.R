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

# Each tree's own part of the stored vectors.
stored_trees <- function(fit) {
  all <- fit$ensemble$trees
  by_tree <- function(x, sizes) split(x, factor(rep(seq_along(sizes), sizes), seq_along(sizes)))
  unname(Map(list,
    column = by_tree(all$column, all$n_nodes), value = by_tree(all$value, all$n_nodes),
    link = by_tree(all$link, all$n_nodes), pool = by_tree(all$pool, all$n_pooled)
  ))
}

# Follows the stored format, one node at a time. Gives each row's leaf, by its place in preorder.
walk_stored_tree <- function(tree, x) {
  descend <- function(node, rows) {
    if (tree$column[node] == 0L) {
      return(cbind(rows, rep(node, length(rows))))
    }
    values <- x[[abs(tree$column[node])]][rows]
    left <- if (is.factor(values) && !is.ordered(values)) {
      tree$value[node] %/% 2^(as.integer(values) - 1) %% 2 == 1
    } else {
      as.double(values) <= tree$value[node]
    }
    left[is.na(left)] <- tree$column[node] > 0L
    rbind(descend(node + 1L, rows[left]), descend(node + tree$link[node], rows[!left]))
  }
  found <- descend(1L, seq_len(nrow(x)))
  replace(integer(nrow(x)), found[, 1L], found[, 2L])
}

walked_leaves <- function(fit, x) {
  vapply(stored_trees(fit), walk_stored_tree, integer(nrow(x)), x)
}

# Rows by trees, with classes as their codes.
walked_values <- function(fit, x) {
  value <- function(tree) tree$value[walk_stored_tree(tree, x)]
  vapply(stored_trees(fit), value, numeric(nrow(x)))
}

# The mean over some trees of the classes' shares among the draws in each row's leaf. It takes a fit
# with `keep.inbag`, and nothing from its leaves. `counts` says which trees count for which rows.
walked_shares <- function(fit, x, new = x, counts = matrix(TRUE, nrow(new), fit$ntree)) {
  training <- walked_leaves(fit, x)
  leaves <- walked_leaves(fit, new)
  shares <- lapply(seq_len(fit$ntree), function(b) {
    by_class <- fit$inbag[, b] * diag(nlevels(fit$y))[fit$y, ]
    draws <- outer(leaves[, b], training[, b], "==") %*% by_class
    counts[, b] * draws / rowSums(draws)
  })
  Reduce(`+`, shares) / rowSums(counts)
}

counted_votes <- function(values, y) {
  t(apply(values, 1L, tabulate, nlevels(y)))
}

# The most votes for the cutoff, then the rarest class, then the first.
elected <- function(votes, y, cutoff = 1) {
  winner <- function(counts) {
    if (isTRUE(any(counts > 0))) order(-round(counts / cutoff, 8), table(y))[1L]
  }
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
