# Recomputes every part of a fit that has `x` and `y` from its own splits and data, in plain R.

is_near <- function(a, b, scale = max(abs(a), abs(b))) {
  length(a) == length(b) && all(a == b | abs(a - b) <= 1e-9 * scale)
}

verify <- function(holds, ...) {
  if (!isTRUE(holds)) stop(..., call. = FALSE)
}

verify_near <- function(a, b, what, scale = max(abs(a), abs(b))) {
  verify(is_near(c(a), c(b), scale), "wrong ", what)
}

node_numbers <- function(fit) as.integer(row.names(fit$frame))

inner_nodes <- function(fit) node_numbers(fit)[fit$frame$var != "<leaf>"]

is_under <- function(nodes, top) nodes %/% 2^pmax(floor(log2(nodes)) - floor(log2(top)), 0) == top

rows_at_node <- function(fit, node) which(is_under(node_numbers(fit), node)[fit$where])

# A node's primary and competitors, and its surrogates.
splits_at_node <- function(fit, node) {
  frame <- fit$frame
  i <- match(node, row.names(frame))
  candidates <- (frame$var != "<leaf>") + frame$ncompete
  before <- sum((candidates + frame$nsurrogate)[seq_len(i - 1)])
  read <- function(row) {
    split <- c(list(var = rownames(fit$splits)[row]), fit$splits[row, ])
    if (split$ncat > 1) split$index <- fit$csplit[split$index, seq_len(split$ncat)]
    split
  }
  list(
    candidates = lapply(before + seq_len(candidates[i]), read),
    surrogates = lapply(before + candidates[i] + seq_len(frame$nsurrogate[i]), read)
  )
}

split_sends_left <- function(split, fit, rows) {
  x <- unclass(fit$x)[rows, split$var]
  if (split$ncat > 1) c(TRUE, NA, FALSE)[split$index[x]] else (x < split$index) == (split$ncat < 0)
}

# What each class's rows count for, beyond their weight.
class_factors <- function(fit) {
  shares <- vapply(seq_along(fit$parms$prior), function(k) sum(fit$wt[fit$y == k]), 1) / sum(fit$wt)
  ifelse(shares > 0, as.vector(fit$parms$prior) / shares, 0)
}

poisson_deviances <- function(events, expected) {
  2 * (ifelse(events > 0, events * log(events / expected), 0) - (events - expected))
}

impurity_by_hand <- function(fit, rows) {
  w <- fit$wt[rows]
  if (fit$method == "anova") {
    return(sum(w * (fit$y[rows] - weighted.mean(fit$y[rows], w))^2))
  }
  if (fit$method != "class") {
    y <- fit$y[rows, , drop = FALSE]
    return(sum(w * poisson_deviances(y[, 2], y[, 1] * sum(w * y[, 2]) / sum(w * y[, 1]))))
  }
  stakes <- rowSums(fit$parms$loss)
  w <- w * (class_factors(fit) * stakes / sum(fit$parms$prior * stakes))[fit$y[rows]]
  p <- tapply(w, fit$y[rows], sum) / sum(w)
  p <- p[p > 0]
  sum(w) * if (fit$parms$split == 1) sum(p * (1 - p)) else -sum(p * log(p))
}

# The side with the lower mean, rate or mean class code is the left one.
mean_by_hand <- function(fit, rows) {
  w <- fit$wt[rows]
  if (is.matrix(fit$y)) {
    return(sum(w * fit$y[rows, 2]) / sum(w * fit$y[rows, 1]))
  }
  if (fit$method == "class") w <- w * (class_factors(fit) * rowSums(fit$parms$loss))[fit$y[rows]]
  weighted.mean(fit$y[rows], w)
}

gain_by_hand <- function(split, fit, rows, cost) {
  left <- split_sends_left(split, fit, rows)
  parts <- list(rows[!is.na(left)], rows[left %in% TRUE], rows[left %in% FALSE])
  gain <- sum(c(1, -1, -1) * vapply(parts, impurity_by_hand, 1, fit = fit))
  gain / if (is.null(cost)) 1 else cost[match(split$var, colnames(fit$x))]
}

# The weight that a surrogate sends the right way, as a share and above the majority rule's.
agreement_by_hand <- function(split, primary, fit, rows) {
  target <- split_sends_left(primary, fit, rows)
  left <- split_sends_left(split, fit, rows)
  base <- !is.na(target) & (fit$control$surrogatestyle == 0 | !is.na(left))
  w <- fit$wt[rows][base] / sum(fit$wt[rows][base])
  agreement <- sum(w[which((left == target)[base])])
  majority <- max(sum(w[target[base]]), sum(w[!target[base]]))
  c(
    share = agreement, excess = agreement - majority, adj = (agreement - majority) / (1 - majority),
    misses = sum(left != target, na.rm = TRUE)
  )
}

# Per row, the side by the first of a node's splits that places it, and which split that is.
place_rows <- function(splits, fit, rows) {
  usable <- c(splits$candidates[1], if (fit$control$usesurrogate > 0) splits$surrogates)
  left <- by <- rep(NA, length(rows))
  for (i in rev(seq_along(usable))) {
    side <- split_sends_left(usable[[i]], fit, rows)
    left[!is.na(side)] <- side[!is.na(side)]
    by[!is.na(side)] <- i
  }
  list(left = left, by = by)
}

# The loss of each row if it is given `value`. Only cross-validation measures rates by "sqrt".
losses_by_hand <- function(fit, rows, value, held_out = FALSE) {
  losses <- if (fit$method == "anova") {
    (fit$y[rows] - value)^2
  } else if (fit$method == "class") {
    fit$parms$loss[cbind(fit$y[rows], value)] * class_factors(fit)[fit$y[rows]]
  } else if (held_out && fit$parms[["method"]] == 2) {
    (sqrt(fit$y[rows, 2]) - sqrt(fit$y[rows, 1] * value))^2
  } else {
    poisson_deviances(fit$y[rows, 2], fit$y[rows, 1] * value)
  }
  replace(losses, fit$wt[rows] == 0, 0)
}

risk_by_hand <- function(fit, rows, value) {
  if (length(rows) == 0) 0 else sum(fit$wt[rows] * losses_by_hand(fit, rows, value))
}

verify_value <- function(fit, at, rows, what) {
  w <- fit$wt[rows]
  if (fit$method == "anova") {
    verify_near(at$yval, weighted.mean(fit$y[rows], w), what, max(abs(fit$y)))
  } else if (fit$method == "class") {
    classes <- seq_along(fit$parms$prior)
    totals <- vapply(classes, function(k) sum(w[fit$y[rows] == k]), 1)
    joint <- totals * class_factors(fit)
    verify_near(at$dev, min(joint %*% fit$parms$loss), what, sum(joint))
    verify_near(at$yval2[1 + classes], totals, what)
    shares <- c(at$yval, proportions(joint), sum(joint) / sum(fit$wt))
    verify_near(at$yval2[-(1 + classes)], shares, what)
  } else {
    all <- colSums(fit$wt * fit$y)
    here <- colSums(w * fit$y[rows, , drop = FALSE])
    prior <- if (fit$parms[["shrink"]] > 0) all / all[2] / fit$parms[["shrink"]]^2 else 0
    rate <- (here + prior)[2] / (here + prior)[1]
    verify_near(c(at$yval, at$yval2), c(rate, rate, here[2]), what)
  }
}

verify_splits <- function(fit, node, all_rows, cost) {
  at <- fit$frame[as.character(node), ]
  splits <- splits_at_node(fit, node)
  primary <- splits$candidates[[1]]
  rows <- all_rows[fit$wt[all_rows] > 0]
  verify(primary$var == at$var, "wrong predictor at ", node)
  verify(at$n >= fit$control$minsplit && node < 2^fit$control$maxdepth, "wrong to split ", node)
  unit <- if (fit$method == "anova") at$dev else 1
  for (split in splits$candidates) {
    left <- split_sends_left(split, fit, rows)
    sizes <- c(sum(left, na.rm = TRUE), sum(!left, na.rm = TRUE))
    verify(split$count == sum(sizes) && min(sizes) >= fit$control$minbucket, "wrong size at ", node)
    means <- vapply(list(rows[which(left)], rows[which(!left)]), mean_by_hand, 1, fit = fit)
    verify(means[1] <= means[2] || is_near(means[1], means[2]), "wrong sides at ", node)
    gain <- gain_by_hand(split, fit, rows, cost)
    verify_near(split$improve * unit, gain, paste("gain at", node), impurity_by_hand(fit, rows))
  }
  placed <- place_rows(splits, fit, all_rows)
  for (i in seq_along(splits$surrogates)) {
    split <- splits$surrogates[[i]]
    measured <- agreement_by_hand(split, primary, fit, rows)[c("share", "adj")]
    verify_near(c(split$improve, split$adj), measured, paste("agreement at", node))
    verify(split$count == sum(placed$by == i + 1, na.rm = TRUE), "wrong surrogate count at ", node)
  }
  left <- placed$left
  sides <- c(sum(fit$wt[all_rows[which(left)]]), sum(fit$wt[all_rows[which(!left)]]))
  if (fit$control$usesurrogate == 2 && !is_near(sides[1], sides[2])) {
    left[is.na(left)] <- sides[1] > sides[2]
  }
  verify(identical(all_rows[which(left)], rows_at_node(fit, 2 * node)), "wrong rows at ", node)
  verify(identical(all_rows[which(!left)], rows_at_node(fit, 2 * node + 1)), "wrong rows at ", node)
}

verify_nodes <- function(fit, cost) {
  verify(all(fit$where %in% seq_len(nrow(fit$frame))), "wrong `where`")
  for (node in node_numbers(fit)) {
    at <- fit$frame[as.character(node), ]
    rows <- rows_at_node(fit, node)
    verify(at$n == length(rows) && is_near(at$wt, sum(fit$wt[rows])), "wrong size of ", node)
    verify_near(at$dev, risk_by_hand(fit, rows, at$yval), paste("risk of", node), fit$frame$dev[1])
    verify_value(fit, at, rows, paste("value of", node))
    if (at$var != "<leaf>") verify_splits(fit, node, rows, cost)
  }
}

staying_risk <- function(fit, i) risk_by_hand(fit, which(fit$where == i), fit$frame$yval[i])

# The complexities of the nodes that remain of a `whole` tree, by the one-pass rule, in preorder.
complexities_by_hand <- function(whole, cp) {
  frame <- whole$frame
  nodes <- node_numbers(whole)
  least <- cp * frame$dev[1]
  as_leaf <- function(node, worth = least) {
    list(risk = frame$dev[match(node, nodes)], splits = 0, worth = setNames(worth, node))
  }
  visit <- function(node, budget) {
    i <- match(node, nodes)
    risk <- frame$dev[i]
    if (frame$var[i] == "<leaf>" || min(risk, budget) <= least) {
      return(as_leaf(node))
    }
    left <- visit(2L * node, min(risk, budget) - least)
    room <- max((risk - left$risk) / (left$splits + 1), risk - as_leaf(2L * node)$risk)
    right <- visit(2L * node + 1L, min(budget, room) - least)
    sides <- list(left, right)
    total <- function(part) sides[[1]][[part]] + sides[[2]][[part]]
    staying <- staying_risk(whole, i)
    fall <- function() (risk - total("risk") - staying) / (total("splits") + 1)
    for (side in if (left$worth[1] < right$worth[1]) 1:2 else 2:1) {
      if (fall() <= sides[[side]]$worth[1]) break
      sides[[side]] <- as_leaf(2L * node + side - 1L)
    }
    if (fall() <= least) {
      return(as_leaf(node, fall()))
    }
    worth <- c(setNames(fall(), node), pmin(c(left$worth, right$worth), fall()))
    list(risk = total("risk") + staying, splits = total("splits") + 1, worth = worth)
  }
  visit(1L, frame$dev[1])$worth / frame$dev[1]
}

verify_cptable <- function(fit) {
  frame <- fit$frame
  is_inner <- frame$var != "<leaf>"
  steps <- fit$cptable[, "CP"]
  if (nrow(frame) > 1) {
    wanted <- sort(unique(c(frame$complexity[is_inner], fit$control$cp)), decreasing = TRUE)
    verify_near(unique(signif(steps, 12)), unique(signif(wanted, 12)), "CP")
  }
  staying <- vapply(seq_len(nrow(frame)), staying_risk, 1, fit = fit)
  parent <- match(node_numbers(fit) %/% 2L, node_numbers(fit))
  for (i in seq_along(steps)) {
    is_split <- is_inner & frame$complexity > steps[i]
    is_leaf <- !is_split & c(TRUE, is_split[parent[-1]])
    risk <- sum(frame$dev[is_leaf], staying[is_split]) / frame$dev[1]
    verify_near(fit$cptable[i, 2:3], c(sum(is_split), risk), "row of `cptable`")
  }
}

verify_importance <- function(fit) {
  credits <- unlist(lapply(inner_nodes(fit), function(node) {
    splits <- splits_at_node(fit, node)
    primary <- splits$candidates[[1]]
    gain <- primary$improve * if (fit$method == "anova") fit$frame[as.character(node), "dev"] else 1
    credit <- gain * c(1, vapply(splits$surrogates, `[[`, 1, "adj"))
    setNames(credit, c(primary$var, vapply(splits$surrogates, `[[`, "", "var")))
  }))
  importance <- fit$variable.importance
  verify(setequal(names(importance), names(credits)), "wrong names of importance")
  if (length(credits) > 0) {
    verify_near(importance, tapply(credits, names(credits), sum)[names(importance)], "importance")
    verify(!is.unsorted(rev(importance)), "wrong order of importance")
  }
}

# `whole` is the same call's tree with nothing pruned.
verify_fit <- function(fit, whole, cost) {
  verify_nodes(fit, cost)
  worth <- complexities_by_hand(whole, fit$control$cp)
  verify(identical(names(worth), row.names(fit$frame)), "wrong nodes pruned")
  verify_near(fit$frame$complexity, worth, "complexity", 1)
  verify_cptable(fit)
  verify_importance(fit)
}
