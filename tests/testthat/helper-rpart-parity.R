# Holds a fit to the original's. The two must be equal, unless a walk down both trees finds a
# reason that it can verify from the data: an exact tie, or a case in docs/differences.md.

# Fits with both packages from one state of the generator.
fit_with_both <- function(..., seed = 1) {
  call <- match.call()
  call$seed <- NULL
  frame <- parent.frame()
  lapply(list(ours = rpart, theirs = rpart::rpart), function(fitter) {
    call[[1]] <- quote(rpart)
    withr::with_seed(seed, eval(call, list(rpart = fitter), frame))
  })
}

comparable_parts <- function(fit) {
  parts <- unclass(fit)
  parts[c("terms", "call")] <- NULL
  parts$functions <- names(parts$functions)
  if (!is.null(parts$model)) attr(parts$model, "terms") <- NULL
  # Predictors of equal importance are ordered by rounding.
  importance <- parts$variable.importance
  if (length(importance) > 0) {
    parts$variable.importance <- importance[order(-signif(importance, 9), names(importance))]
  }
  list(names(fit), parts, rapply(parts, typeof, how = "unlist"))
}

expect_equal_fits <- function(ours, theirs) {
  expect_equal(comparable_parts(ours), comparable_parts(theirs), tolerance = 1e-9)
}

is_near <- function(a, b, scale = max(abs(a), abs(b))) {
  length(a) == length(b) && all(a == b | abs(a - b) <= 1e-9 * scale)
}

verify <- function(holds, ...) {
  if (!isTRUE(holds)) stop(..., call. = FALSE)
}

rows_at_node <- function(fit, node) {
  ends <- as.integer(row.names(fit$frame))[fit$where]
  which(ends %/% 2^pmax(floor(log2(ends)) - floor(log2(node)), 0) == node)
}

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
  c(share = agreement, excess = agreement - majority, misses = sum(left != target, na.rm = TRUE))
}

is_same_split <- function(a, b) {
  a$var == b$var && a$ncat == b$ncat && is_near(a$index, b$index)
}

# Two ranked lists may differ only where `score` gives both entries, or a missing one, the same.
compare_rankings <- function(ours, theirs, score, scale, what) {
  reasons <- NULL
  for (i in seq_len(max(length(ours), length(theirs)))) {
    pair <- c(ours[i], theirs[i])
    present <- Filter(Negate(is.null), pair)
    if (length(present) == 1) {
      verify(is_near(score(present[[1]], alone = TRUE), 0, scale), "one lacks a useful ", what)
      reasons <- "tie"
    } else {
      verify(is_near(pair[[1]]$improve, pair[[2]]$improve, max(1, pair[[1]]$improve)), what, " ", i)
      if (!is_same_split(pair[[1]], pair[[2]])) {
        verify(is_near(score(pair[[1]]), score(pair[[2]]), scale), what, " ", i, " is no tie")
        reasons <- "tie"
      }
    }
  }
  reasons
}

compare_surrogates <- function(ours, theirs, fit, rows) {
  measure <- function(split) agreement_by_hand(split, ours$candidates[[1]], fit, rows)
  named <- vapply(theirs$surrogates, `[[`, "", "var")
  is_refused <- function(split) {
    split$ncat > 1 && !split$var %in% named && measure(split)[["misses"]] <= 1
  }
  refused <- vapply(ours$surrogates, is_refused, TRUE)
  others <- head(theirs$surrogates, fit$control$maxsurrogate - sum(refused))
  score <- function(split, alone = FALSE) measure(split)[[if (alone) "excess" else "share"]]
  c(
    if (any(refused)) "factor surrogate",
    compare_rankings(ours$surrogates[!refused], others, score, 1, "surrogate")
  )
}

# Which rows neither a node's split nor its surrogates can place.
are_unplaced <- function(splits, fit, rows) {
  usable <- c(splits$candidates[1], if (fit$control$usesurrogate > 0) splits$surrogates)
  Reduce(`&`, lapply(usable, function(split) is.na(split_sends_left(split, fit, rows))))
}

# The reasons for which two subtrees, which start with the same rows, differ.
compare_subtrees <- function(ours, theirs, node, cost) {
  at <- lapply(list(ours, theirs), function(fit) fit$frame[as.character(node), ])
  if (is.nan(at[[2]]$dev) && at[[1]]$yval == 0 && at[[1]]$dev == 0) {
    return("no events")
  }
  columns <- c("n", "wt", "dev")
  verify(is_near(unlist(at[[1]][columns]), unlist(at[[2]][columns])), "node ", node, " differs")
  verify(ours$method == "class" || is_near(at[[1]]$yval, at[[2]]$yval, 1 + abs(at[[1]]$yval)), node)
  is_leaf <- c(at[[1]]$var, at[[2]]$var) == "<leaf>"
  if (any(is_leaf)) {
    return(if (!all(is_leaf) || !is_near(at[[1]]$complexity, at[[2]]$complexity, 1)) "pruned")
  }
  all_rows <- rows_at_node(ours, node)
  rows <- all_rows[ours$wt[all_rows] > 0]
  a <- splits_at_node(ours, node)
  b <- splits_at_node(theirs, node)
  gain <- function(split, ...) gain_by_hand(split, ours, rows, cost)
  scale <- impurity_by_hand(ours, rows)
  reasons <- compare_rankings(a$candidates, b$candidates, gain, scale, paste("split at", node))
  if (!is_same_split(a$candidates[[1]], b$candidates[[1]])) {
    return(reasons)
  }
  of_surrogates <- compare_surrogates(a, b, ours, rows)
  side <- function(fit) {
    (all_rows %in% rows_at_node(fit, 2 * node)) - (all_rows %in% rows_at_node(fit, 2 * node + 1))
  }
  moved <- all_rows[side(ours) != side(theirs)]
  if (length(moved) > 0) {
    # rpart tries no surrogate for a weightless row whose level is absent from the node.
    is_absent <- ours$wt[moved] == 0 & is.na(split_sends_left(a$candidates[[1]], ours, moved))
    is_open <- is_absent | are_unplaced(a, ours, moved)
    verify(length(of_surrogates) > 0 || all(is_open), "rows move at ", node)
    return(c(reasons, of_surrogates, "unplaced"))
  }
  below <- lapply(2 * node + 0:1, compare_subtrees, ours = ours, theirs = theirs, cost = cost)
  c(reasons, of_surrogates, if (any(side(ours) == 0)) "unplaced", unlist(below))
}

# The verified reasons for which two fits with `x` and `y` differ, apart from cross-validation.
compare_trees <- function(ours, theirs, cost) {
  reasons <- unique(compare_subtrees(ours, theirs, 1, cost))
  if (!identical(reasons, "pruned")) {
    return(reasons)
  }
  # The reason must lie in splits that were grown and then dropped, or in one that is worth
  # exactly `cp`, and so is kept or not by rounding.
  worth <- lapply(list(ours, theirs), function(fit) with(fit$frame, complexity[var != "<leaf>"]))
  if (!any(abs(unlist(worth) - ours$control$cp) < 1e-12)) {
    ours$control$cp <- -1
    whole <- fit_fold_with_both(ours, seq_along(ours$wt), cost)
    below <- setdiff(compare_subtrees(whole$ours, whole$theirs, 1, cost), "pruned")
    verify(length(below) > 0, "the trees are pruned differently for no reason")
  }
  reasons
}

# Both packages' trees on some of a fit's rows, as cross-validation grows them.
fit_fold_with_both <- function(fit, rows, cost, rounding = 1) {
  data <- as.data.frame(unclass(fit$x), optional = TRUE)
  names(data) <- paste0("x", seq_along(data))
  for (j in which(colnames(fit$x) %in% names(attr(fit, "xlevels")) & !fit$ordered)) {
    data[[j]] <- factor(data[[j]], seq_along(attr(fit, "xlevels")[[colnames(fit$x)[j]]]))
  }
  data$y <- if (fit$method == "class") factor(fit$y, seq_along(fit$parms$prior)) else fit$y
  arguments <- list(
    y ~ ., data[rows, ], fit$wt[rows],
    method = sub("exp", "poisson", fit$method), x = TRUE, na.action = na.pass, cost = cost
  )
  unit <- 1
  if (fit$method == "class") {
    prior <- class_factors(fit) * tapply(fit$wt[rows], data$y[rows], sum, default = 0)
    unit <- sum(prior) / sum(fit$wt[rows])
    prior <- prior * (1 + 1e-14 * sin((rounding - 1) * seq_along(prior)^2))
    # rpart wants a sum of exactly 1.
    prior <- diff(c(0, round(cumsum(prior) / sum(prior) * 2^50) / 2^50))
    split <- c("gini", "information")[fit$parms$split]
    arguments$parms <- list(prior = unname(prior), loss = fit$parms$loss, split = split)
  } else if (fit$method != "anova") {
    arguments$parms <- list(shrink = fit$parms[[1]], method = c("deviance", "sqrt")[fit$parms[[2]]])
  }
  arguments <- Filter(Negate(is.null), arguments)
  root <- do.call(rpart, c(arguments, cp = 1, xval = 0))$frame$dev[1] * unit
  scale <- fit$frame$dev[1] * sum(fit$wt[rows]) / sum(fit$wt) / root
  arguments$control <- modifyList(fit$control, list(xval = 0, cp = fit$control$cp * scale))
  c(do.call(fit_with_both, arguments), list(scale = scale, held_out = data[-rows, ]))
}

row_errors_by_hand <- function(fit, rows, predicted) {
  if (fit$method == "anova") {
    return((fit$y[rows] - predicted)^2)
  }
  if (fit$method == "class") {
    return(fit$parms$loss[cbind(fit$y[rows], predicted)] * class_factors(fit)[fit$y[rows]])
  }
  expected <- fit$y[rows, 1] * predicted
  if (fit$parms[["method"]] == 1) {
    poisson_deviances(fit$y[rows, 2], expected)
  } else {
    (sqrt(fit$y[rows, 2]) - sqrt(expected))^2
  }
}

# Checks a fold's held-out predictions against a tree that is grown without it, held to the
# original's, and pruned. Rounding settles exact ties between splits or classes, so the prior is
# tried with several roundings.
verify_fold <- function(fit, rows, thresholds, predicted, cost) {
  for (rounding in seq_len(if (fit$method == "class") 40 else 1)) {
    both <- fit_fold_with_both(fit, rows, cost, rounding)
    predict_at <- function(cp) unname(predict(prune(both$ours, cp), both$held_out, type = "vector"))
    if (is_near(unlist(lapply(thresholds * both$scale, predict_at)), c(predicted))) {
      return(compare_trees(both$ours, both$theirs, cost))
    }
  }
  stop("a fold's predictions are not those of its tree")
}

# `xerror` and `xstd`, from predictions that are verified fold by fold.
cross_validate_by_hand <- function(fit, folds, cost = NULL) {
  cp <- pmax(fit$cptable[, "CP"], 0)
  thresholds <- c(10 * cp[1], sqrt(cp[-1] * cp[-length(cp)]))
  predicted <- unname(xpred.rpart(fit, folds, thresholds))
  for (fold in unique(folds)) {
    verify_fold(fit, which(folds != fold), thresholds, predicted[folds == fold, ], cost)
  }
  errors <- apply(predicted, 2, row_errors_by_hand, fit = fit, rows = seq_along(folds))
  errors[fit$wt == 0, ] <- 0
  total <- colSums(fit$wt * errors)
  c(total, sqrt(colSums(fit$wt * errors^2) - total^2 / sum(fit$wt))) / fit$frame$dev[1]
}

# Gives the reasons for any difference, invisibly.
expect_rpart_parity <- function(..., seed = 1) {
  call <- match.call()
  call[[1]] <- fit_with_both
  call$x <- TRUE
  both <- eval(call, parent.frame())
  ours <- both$ours
  theirs <- both$theirs
  cost <- eval(call$cost, parent.frame())
  reasons <- compare_trees(ours, theirs, cost)
  validated <- function(fit) c(fit$cptable[, -(1:3)], use.names = FALSE)
  if (!isTRUE(is_near(validated(ours), validated(theirs), 1)) && nrow(ours$frame) > 1) {
    folds <- withr::with_seed(seed, sample(rep_len(seq_len(ours$control$xval), length(ours$wt))))
    expect_equal(validated(ours), cross_validate_by_hand(ours, folds, cost), tolerance = 1e-7)
    ours$cptable <- ours$cptable[, 1:3]
    theirs$cptable <- theirs$cptable[, 1:3]
    in_folds <- "folds"
  } else {
    in_folds <- NULL
  }
  if (length(reasons) > 0) {
    grown <- c("frame", "where", "cptable", "splits", "csplit", "variable.importance")
    ours[grown] <- theirs[grown] <- NULL
  }
  expect_equal_fits(ours, theirs)
  invisible(c(reasons, in_folds))
}
