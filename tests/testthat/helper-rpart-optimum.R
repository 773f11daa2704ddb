# Tiny regressions, and their best trees by brute force. bench/small-trees.R uses these too.

tiny_problem <- function(seed) {
  withr::local_seed(seed)
  rows <- as.data.frame(replicate(3, sample(4, 40, TRUE)))
  effects <- matrix(rnorm(16), 4)
  rows$y <- effects[cbind(rows$V1, rows$V2)] + rnorm(4)[rows$V3] / 2 + rnorm(40, sd = 0.5)
  rows
}

# The least sum of squares of any tree with at most 1, 2, ... `leaves` leaves.
optimal_risks <- function(rows, leaves) {
  known <- new.env()
  x <- as.matrix(rows[names(rows) != "y"])
  solve <- function(at) {
    key <- paste(at, collapse = " ")
    if (!is.null(known[[key]])) {
      return(known[[key]])
    }
    best <- rep(sum((rows$y[at] - mean(rows$y[at]))^2), leaves)
    for (j in seq_len(ncol(x))) {
      for (cut in setdiff(x[at, j], min(x[at, j]))) {
        left <- solve(at[x[at, j] < cut])
        right <- solve(at[x[at, j] >= cut])
        for (k in 2:leaves) best[k] <- min(best[k], left[1:(k - 1)] + right[(k - 1):1])
      }
    }
    assign(key, best, known)
  }
  solve(seq_len(nrow(rows)))
}

# By how much the risk of the greedy tree and of lookahead exceed the optimum, as a share of it.
excess_risks <- function(seed, sizes) {
  rows <- tiny_problem(seed)
  optimum <- optimal_risks(rows, max(sizes))
  vapply(sizes, function(size) {
    vapply(c(greedy = FALSE, lookahead = TRUE), function(lookahead) {
      fit <- rpart(y ~ ., rows, maxleaves = size, lookahead = lookahead, minsplit = 2)
      sum(residuals(fit)^2) / optimum[size] - 1
    }, 1)
  }, numeric(2))
}
