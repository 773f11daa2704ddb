# Holds a fit to the original's. The two must be equal, unless a walk down both trees finds a
# reason that it can verify from the data: an exact tie, or a case in vignette("differences"). A
# reason excuses no part of our fit, which is then recomputed by helper-rpart-by-hand.R.

# Fits with both packages from one state of the generator. The attribute `whole` fits either again,
# pruning nothing.
fit_with_both <- function(..., seed = 1) {
  call <- match.call()
  call$seed <- NULL
  call[[1]] <- quote(rpart)
  frame <- parent.frame()
  fitters <- list(ours = rpart, theirs = rpart::rpart)
  fit <- function(fitter, call) withr::with_seed(seed, eval(call, list(rpart = fitter), frame))
  both <- lapply(fitters, fit, call)
  call[intersect(names(call), names(both$ours$control))] <- NULL
  call$control <- modifyList(both$ours$control, list(cp = -1, xval = 0))
  structure(both, whole = function(which) suppressWarnings(fit(fitters[[which]], call)))
}

comparable_parts <- function(fit) {
  parts <- unclass(fit)
  parts[c("terms", "call", "ironbark")] <- NULL
  parts$functions <- names(parts$functions)
  if (!is.null(parts$model)) attr(parts$model, "terms") <- NULL
  # Predictors of equal importance are ordered by rounding.
  importance <- parts$variable.importance
  if (length(importance) > 0) {
    parts$variable.importance <- importance[order(-signif(importance, 9), names(importance))]
  }
  list(setdiff(names(fit), "ironbark"), parts, rapply(parts, typeof, how = "unlist"))
}

expect_equal_fits <- function(ours, theirs) {
  expect_equal(comparable_parts(ours), comparable_parts(theirs), tolerance = 1e-9)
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
      reasons <- paste("tied", what)
    } else {
      verify(is_near(pair[[1]]$improve, pair[[2]]$improve, max(1, pair[[1]]$improve)), what, " ", i)
      if (!is_same_split(pair[[1]], pair[[2]])) {
        verify(is_near(score(pair[[1]]), score(pair[[2]]), scale), what, " ", i, " is no tie")
        reasons <- paste("tied", what)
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

# The reasons after which two trees no longer hold the same rows, or charge the same for them.
partings <- c(
  "tied split", "tied surrogate moves rows", "factor surrogate moves rows", "unplaced", "no events"
)

# The reasons for which two subtrees, which start with the same rows, differ. Each is named by its
# node.
compare_subtrees <- function(ours, theirs, node, cost) {
  here <- function(reasons) setNames(as.character(reasons), rep(node, length(reasons)))
  at <- lapply(list(ours, theirs), function(fit) fit$frame[as.character(node), ])
  if (is.nan(at[[2]]$dev) && at[[1]]$yval == 0 && at[[1]]$dev == 0) {
    return(here("no events"))
  }
  columns <- c("n", "wt", "dev")
  verify(is_near(unlist(at[[1]][columns]), unlist(at[[2]][columns])), "node ", node, " differs")
  # Both classes are then of the least loss.
  is_tied <- !is_near(at[[1]]$yval, at[[2]]$yval, 1 + abs(at[[1]]$yval))
  verify(!is_tied || ours$method == "class", "the value of node ", node, " differs")
  reasons <- if (is_tied) "tied class"
  is_leaf <- c(at[[1]]$var, at[[2]]$var) == "<leaf>"
  if (any(is_leaf)) {
    is_same <- all(is_leaf) && is_near(at[[1]]$complexity, at[[2]]$complexity, 1)
    return(here(c(reasons, if (!is_same) "pruned")))
  }
  all_rows <- rows_at_node(ours, node)
  rows <- all_rows[ours$wt[all_rows] > 0]
  a <- splits_at_node(ours, node)
  b <- splits_at_node(theirs, node)
  gain <- function(split, ...) gain_by_hand(split, ours, rows, cost)
  scale <- impurity_by_hand(ours, rows)
  of_candidates <- compare_rankings(a$candidates, b$candidates, gain, scale, "competitor")
  if (!is_same_split(a$candidates[[1]], b$candidates[[1]])) {
    return(here(c(reasons, "tied split")))
  }
  of_surrogates <- compare_surrogates(a, b, ours, rows)
  reasons <- c(reasons, of_candidates, of_surrogates)
  side <- function(fit) {
    (all_rows %in% rows_at_node(fit, 2 * node)) - (all_rows %in% rows_at_node(fit, 2 * node + 1))
  }
  moved <- all_rows[side(ours) != side(theirs)]
  if (length(moved) > 0) {
    is_absent <- is.na(split_sends_left(a$candidates[[1]], ours, moved))
    # rpart tries no surrogate for a weightless row whose level is absent from the node.
    is_open <- ours$wt[moved] == 0 | is.na(place_rows(a, ours, moved)$left)
    verify(all(is_absent & (is_open | length(of_surrogates) > 0)), "rows move at ", node)
    return(here(c(reasons, if (all(is_open)) "unplaced" else paste(of_surrogates, "moves rows"))))
  }
  below <- lapply(2 * node + 0:1, compare_subtrees, ours = ours, theirs = theirs, cost = cost)
  c(here(c(reasons, if (any(side(ours) == 0)) "unplaced")), unlist(below))
}

# Where the trees have parted, the original is asked to split each of our nodes on its own.
verify_best_splits <- function(fit, node, cost) {
  all_rows <- rows_at_node(fit, node)
  rows <- all_rows[fit$wt[all_rows] > 0]
  arguments <- subset_arguments(fit, all_rows, cost)
  arguments$control <- modifyList(fit$control, list(maxdepth = 1, cp = -1, xval = 0))
  stump <- do.call(rpart::rpart, arguments)
  if (nrow(stump$frame) == 1) {
    return()
  }
  rownames(stump$splits) <- colnames(fit$x)[as.integer(sub("x", "", rownames(stump$splits)))]
  ours <- splits_at_node(fit, node)
  theirs <- splits_at_node(stump, 1)
  verify_no_worse <- function(part, score, scale) {
    scores <- lapply(list(ours, theirs), function(splits) vapply(splits[[part]], score, 1))
    shortfall <- scores[[2]] - c(scores[[1]], scores[[2]] * 0)[seq_along(scores[[2]])]
    verify(all(shortfall <= 1e-9 * scale), "the original has better ", part, " at ", node)
  }
  gain <- function(split) gain_by_hand(split, fit, rows, cost)
  verify_no_worse("candidates", gain, impurity_by_hand(fit, rows))
  primary <- ours$candidates[[1]]
  if (is_same_split(primary, theirs$candidates[[1]])) {
    share <- function(split) agreement_by_hand(split, primary, fit, rows)[["share"]]
    verify_no_worse("surrogates", share, 1)
  }
}

# Why a node is pruned otherwise: the splits below it part before they are dropped, or one is worth
# exactly `cp`, and so is kept or not by rounding.
explain_pruning <- function(both, nodes, cost) {
  whole <- lapply(c("ours", "theirs"), attr(both, "whole"))
  unlist(lapply(nodes, function(node) {
    worth <- unlist(lapply(both, function(fit) {
      fit$frame$complexity[node_numbers(fit) == node & fit$frame$var != "<leaf>"]
    }))
    if (any(abs(worth - both$ours$control$cp) < 1e-12)) {
      return("worth exactly cp")
    }
    below <- compare_subtrees(whole[[1]], whole[[2]], node, cost)
    below <- below[below %in% partings]
    verify(length(below) > 0, "node ", node, " is pruned differently for no reason")
    below[[which.min(as.numeric(names(below)))]]
  }))
}

# The verified reasons for which two fits with `x` and `y` differ, apart from cross-validation.
compare_trees <- function(both, cost) {
  reasons <- compare_subtrees(both$ours, both$theirs, 1, cost)
  nodes <- as.numeric(names(reasons))
  parted <- nodes[reasons %in% c(partings, "pruned")]
  for (node in inner_nodes(both$ours)) {
    if (any(vapply(parted, is_under, TRUE, nodes = node))) verify_best_splits(both$ours, node, cost)
  }
  is_pruned <- reasons == "pruned"
  # A parting changes its ancestors' complexities, and through them any other node's.
  if (any(is_pruned) && !any(reasons %in% partings)) {
    reasons <- c(reasons, explain_pruning(both, nodes[is_pruned], cost))
  }
  setdiff(reasons, "pruned")
}

# The arguments that fit some of a fit's rows, with each class's rows counting as they do in it.
subset_arguments <- function(fit, rows, cost, rounding = 1) {
  data <- plain_data(fit)
  arguments <- list(
    y ~ ., data[rows, ], fit$wt[rows],
    method = sub("exp", "poisson", fit$method), x = TRUE, na.action = na.pass, cost = cost
  )
  if (fit$method == "class") {
    prior <- class_factors(fit) * tapply(fit$wt[rows], data$y[rows], sum, default = 0)
    prior <- prior * (1 + 1e-14 * sin((rounding - 1) * seq_along(prior)^2))
    # rpart wants a sum of exactly 1, and no class after the last that it sees.
    prior <- diff(c(0, round(cumsum(prior) / sum(prior) * 2^50) / 2^50))
    seen <- seq_len(max(fit$y[rows]))
    arguments$parms <- list(
      prior = unname(prior[seen]), loss = fit$parms$loss[seen, seen],
      split = c("gini", "information")[fit$parms$split]
    )
  } else if (fit$method != "anova") {
    arguments$parms <- list(shrink = fit$parms[[1]], method = c("deviance", "sqrt")[fit$parms[[2]]])
  }
  Filter(Negate(is.null), arguments)
}

plain_data <- function(fit) {
  data <- as.data.frame(unclass(fit$x), optional = TRUE)
  names(data) <- paste0("x", seq_along(data))
  for (j in which(colnames(fit$x) %in% names(attr(fit, "xlevels")) & !fit$ordered)) {
    data[[j]] <- factor(data[[j]], seq_along(attr(fit, "xlevels")[[colnames(fit$x)[j]]]))
  }
  data$y <- if (fit$method == "class") factor(fit$y, seq_along(fit$parms$prior)) else fit$y
  data
}

# Both packages' trees on some of a fit's rows, as cross-validation grows them.
fit_fold_with_both <- function(fit, rows, cost, rounding) {
  arguments <- subset_arguments(fit, rows, cost, rounding)
  weight <- sum(fit$wt[rows])
  unit <- if (fit$method == "class") sum(fit$wt[rows] * class_factors(fit)[fit$y[rows]]) else weight
  root <- do.call(rpart, c(arguments, cp = 1, xval = 0))$frame$dev[1] * unit / weight
  scale <- fit$frame$dev[1] * weight / sum(fit$wt) / root
  arguments$control <- modifyList(fit$control, list(xval = 0, cp = fit$control$cp * scale))
  structure(do.call(fit_with_both, arguments), scale = scale)
}

# The predictions of the original's cross-validation, whose rule for unplaced rows is not that of
# its `predict()`: they go where most of the training rows that have the split's predictor went, and
# right if that is even or there is no search for surrogates.
original_held_out <- function(fit, x, cp, node = 1, rows = seq_len(nrow(x))) {
  i <- match(node, node_numbers(fit))
  predicted <- matrix(fit$frame$yval[i], length(rows), length(cp))
  if (fit$frame$var[i] == "<leaf>" || length(rows) == 0) {
    return(predicted)
  }
  splits <- splits_at_node(fit, node)
  left <- place_rows(splits, list(x = x, control = fit$control), rows)$left
  trained <- rows_at_node(fit, node)
  went_left <- split_sends_left(splits$candidates[[1]], fit, trained)
  lead <- sum(fit$wt[trained] * (2 * went_left - 1), na.rm = TRUE)
  if (fit$control$usesurrogate == 2) left[is.na(left)] <- lead > 0 && fit$control$maxsurrogate > 0
  is_kept <- which(cp < fit$frame$complexity[i])
  # A row that stays has no prediction, and costs the original nothing.
  predicted[is.na(left), is_kept] <- NA
  for (side in 0:1) {
    going <- which(left != side)
    below <- original_held_out(fit, x, cp, 2 * node + side, rows[going])
    predicted[going, is_kept] <- below[, is_kept]
  }
  predicted
}

# Checks a fold's held-out predictions against a tree that is grown without it, held to the
# original's, and pruned. Gives the reasons for which the original may predict otherwise. Rounding
# settles exact ties between splits or classes, so the prior is tried with several roundings.
verify_fold <- function(fit, rows, thresholds, predicted, cost) {
  held_out <- plain_data(fit)[-rows, ]
  x <- data.matrix(held_out[names(held_out) != "y"])
  for (rounding in seq_len(if (fit$method == "class") 40 else 1)) {
    both <- fit_fold_with_both(fit, rows, cost, rounding)
    cp <- thresholds * attr(both, "scale")
    predict_at <- function(cp) unname(predict(prune(both$ours, cp), held_out, type = "vector"))
    if (!is_near(unlist(lapply(cp, predict_at)), c(predicted))) next
    reasons <- setdiff(compare_trees(both, cost), "tied competitor")
    differs <- function(tree) !isTRUE(is_near(c(original_held_out(tree, x, cp)), c(predicted)))
    if (!differs(both$theirs)) {
      return(if (rounding > 1) "tied split")
    }
    return(c(reasons, if (differs(both$ours)) "unplaced"))
  }
  stop("a fold's predictions are not those of its tree")
}

# Recomputes `xerror` and `xstd` from predictions that are verified fold by fold, and gives the
# reasons for which the original's may differ.
verify_cross_validation <- function(fit, folds, cost) {
  cp <- pmax(fit$cptable[, "CP"], 0)
  thresholds <- c(10 * cp[1], sqrt(cp[-1] * cp[-length(cp)]))
  predicted <- unname(xpred.rpart(fit, folds, thresholds))
  errors <- apply(predicted, 2, losses_by_hand, fit = fit, rows = seq_along(folds), held_out = TRUE)
  total <- colSums(fit$wt * errors)
  by_hand <- c(total, sqrt(colSums(fit$wt * errors^2) - total^2 / sum(fit$wt))) / fit$frame$dev[1]
  verify_near(fit$cptable[, 4:5], by_hand, "`xerror` or `xstd`", 100 * max(by_hand))
  reasons <- unlist(lapply(unique(folds), function(fold) {
    verify_fold(fit, which(folds != fold), thresholds, predicted[folds == fold, ], cost)
  }))
  is_asymmetric <- fit$method == "class" && !isSymmetric(unname(fit$parms$loss))
  c(if (is_asymmetric) "asymmetric loss", sprintf("%s in a fold", unique(reasons)))
}

# The verified reasons for which two fits differ, in alphabetical order. Any other difference, and
# any wrong part of ours, is an error.
verify_parity <- function(both, cost = NULL, seed = 1) {
  ours <- both$ours
  theirs <- both$theirs
  reasons <- compare_trees(both, cost)
  verify_fit(ours, attr(both, "whole")("ours"), cost)
  is_same_tree <- length(reasons) == 0
  has_parted <- any(reasons %in% c(partings, "worth exactly cp"))
  validated <- function(fit) c(fit$cptable[, -(1:3)], use.names = FALSE)
  if (!isTRUE(is_near(validated(ours), validated(theirs), 1)) && nrow(ours$frame) > 1) {
    folds <- withr::with_seed(seed, sample(rep_len(seq_len(ours$control$xval), length(ours$wt))))
    in_folds <- verify_cross_validation(ours, folds, cost)
    verify(has_parted || length(in_folds) > 0, "`xerror` differs for no reason")
    reasons <- c(reasons, in_folds)
    ours$cptable <- ours$cptable[, 1:3]
    theirs$cptable <- theirs$cptable[, 1:3]
  }
  # Only what has been recomputed is taken out of the comparison.
  if (!is_same_tree) {
    recomputed <- c("splits", "csplit", "variable.importance", "cptable")
    ours[recomputed] <- theirs[recomputed] <- NULL
    ours$frame <- ours$frame[1, c("n", "wt", "dev")]
    theirs$frame <- theirs$frame[1, c("n", "wt", "dev")]
    ours$where[] <- theirs$where[] <- 0L
  }
  difference <- all.equal(comparable_parts(ours), comparable_parts(theirs), tolerance = 1e-9)
  verify(difference, "the fits differ: ", toString(difference))
  sort(reasons, method = "radix")
}

# Gives the reasons for any difference, invisibly.
expect_rpart_parity <- function(..., seed = 1) {
  call <- match.call()
  call[[1]] <- fit_with_both
  call$x <- TRUE
  both <- eval(call, parent.frame())
  cost <- eval(call$cost, parent.frame())
  invisible(expect_no_error(verify_parity(both, cost, seed)))
}
