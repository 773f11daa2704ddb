# Slow and plain answers, against which explanations are checked.

explain_data <- function(n = 150, missing = 0.1) {
  withr::local_seed(4)
  d <- data.frame(
    a = runif(n), b = round(rexp(n) + 1, 1), f = factor(sample(letters[1:5], n, TRUE)),
    o = ordered(sample(4, n, TRUE))
  )
  signal <- 3 * d$a * (d$f %in% c("a", "d")) + log(d$b) + as.integer(d$o) * d$a + rnorm(n, 0, 0.2)
  d$b <- d$b + (d$a > 0.5) # So that there are surrogates.
  d[] <- lapply(d, function(x) replace(x, runif(n) < missing, NA))
  cbind(d,
    y = signal, class = cut(signal, quantile(signal, 0:3 / 3), c("low", "mid", "high"), TRUE),
    two = factor(signal > 2), count = rpois(n, signal^2), w = sample(3, n, TRUE) / 2, z = runif(n)
  )
}

# A tree's nodes, with the `variable`, `left` and `right` child, `weight` and `value` of each; and
# the node where each row `ends` if it starts from each node.
single_nodes <- function(fit, rows, value) {
  number <- as.integer(rownames(fit$frame))
  view <- read_tree(fit, NULL)
  columns <- lapply(rows[view$predictors$name], unclass)
  child <- function(node, row) {
    for (i in which(view$splits$node == node)) {
      split <- view$splits[i, ]
      x <- columns[[split$column]][row]
      is_left <- if (is.na(split$cut)) {
        c(TRUE, FALSE)[c(x %in% split$left_levels[[1]], x %in% split$right_levels[[1]])]
      } else {
        (x < split$cut) == split$below_left
      }
      if (isTRUE(!is.na(is_left))) return(match(2 * number[node] + !is_left, number))
    }
    view$nodes$fallback[node]
  }
  list(
    variable = match(fit$frame$var, view$predictors$name), child = child, value = value,
    left = match(2 * number, number), right = match(2 * number + 1, number),
    weight = fit$frame[["wt"]] %||% fit$frame$n
  )
}

# The same of a forest's tree, for its training `rows`. It takes a fit with `keep.inbag`. A leaf's
# value is `leaf_value()` of how often it holds each row, or else that of `getTree()`.
forest_nodes <- function(k, fit, rows, predictors, leaf_value = NULL) {
  tree <- getTree(fit, k)
  child <- function(node, row) {
    x <- rows[[predictors[tree[node, "split var"]]]][row]
    point <- tree[node, "split point"]
    is_left <- if (is.na(x)) {
      attr(tree, "missing.left")[node]
    } else if (is.na(point)) {
      x %in% attr(tree, "left.levels")[[node]]
    } else if (is.factor(x) && !is.ordered(x)) {
      point %/% 2^(as.integer(x) - 1) %% 2 == 1
    } else {
      as.double(x) <= point
    }
    tree[node, 2L - is_left]
  }
  draws <- matrix(0, nrow(rows), nrow(tree))
  for (row in seq_len(nrow(rows))) {
    path <- 1L
    while (tree[path[1L], "status"] != -1) path <- c(child(path[1L], row), path)
    draws[row, path] <- fit$inbag[row, k]
  }
  list(
    variable = match(tree[, "split var"], seq_along(predictors)), child = child,
    left = tree[, 1L], right = tree[, 2L], weight = colSums(draws),
    value = if (is.null(leaf_value)) tree[, "prediction"] else apply(draws, 2L, leaf_value)
  )
}

# A row's mean prediction if only the `known` predictors are.
mean_given <- function(nodes, row, known, node = 1L) {
  if (is.na(nodes$variable[node])) {
    return(nodes$value[node])
  }
  if (known[nodes$variable[node]]) {
    child <- nodes$child(node, row)
    return(if (is.na(child)) nodes$value[node] else mean_given(nodes, row, known, child))
  }
  both <- c(nodes$left[node], nodes$right[node])
  means <- vapply(both, function(child) mean_given(nodes, row, known, child), 0)
  weighted.mean(means, nodes$weight[both])
}

# Shapley values by their definition. `worth` takes a flag for each of `n` players.
shapley_values <- function(worth, n) {
  subsets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), n)))
  worths <- apply(subsets, 1, worth)
  vapply(seq_len(n), function(i) {
    without <- !subsets[, i]
    sum((worths[!without] - worths[without]) / n / choose(n - 1, rowSums(subsets)[without]))
  }, 0)
}

shap_totals <- function(shap) {
  if (is.list(shap)) sapply(shap, shap_totals) else rowSums(shap) + attr(shap, "baseline")
}

# The mean of `predict()` at each row of `points`, class by class.
means_by_predict <- function(fit, points, data, weights = rep(1, nrow(data)), ...) {
  means <- lapply(seq_len(nrow(points)), function(i) {
    data[names(points)] <- points[rep(i, nrow(data)), , drop = FALSE]
    apply(as.matrix(predict(fit, data, ...)), 2, weighted.mean, weights, na.rm = TRUE)
  })
  as.vector(do.call(rbind, means))
}
