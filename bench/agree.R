# Whether a peer's result and ours agree. Each check takes the two, and gives TRUE or FALSE.

#' Equal, but for rounding and attributes
#' @param peer,ours Results.
same_values <- function(peer, ours) {
  isTRUE(all.equal(essence(peer), essence(ours), check.attributes = FALSE, tolerance = 1e-6))
}

#' The part of a result that does not depend on who made it
#' @param result Any.
essence <- function(result) {
  if (inherits(result, c("rpart", "tree")) && is.data.frame(result$frame)) {
    nodes <- result$frame
    list(as.character(nodes$var), nodes$n, nodes$dev, nodes$yval, result$cptable)
  } else if (inherits(result, "tree.sequence")) {
    unclass(result)[c("size", "dev", "k")]
  } else {
    result
  }
}

#' Trees whose sizes and errors are within 2%, where rounding settles many ties
#' @param peer,ours Fits from `rpart()`.
similar_trees <- function(peer, ours) {
  outline <- function(fit) c(nrow(fit$frame), utils::tail(fit$cptable, 1L)[, -1L])
  all(abs(outline(ours) - outline(peer)) <= 0.02 * outline(peer))
}

#' Our out-of-bag error is at most a tenth, or half a point, above ranger's
#' @param peer,ours Forests.
similar_error <- function(peer, ours) {
  errors <- if (ours$type == "regression") ours$mse else ours$err.rate[, "OOB"]
  errors[ours$ntree] <= max(1.1 * peer$prediction.error, peer$prediction.error + 0.005)
}

#' Which classes are equal. ranger's are never ordered, and R will not compare the two kinds.
#' @param peer,ours Factors.
same_labels <- function(peer, ours) as.character(peer) == as.character(ours)

#' Predictions of two random forests
#' @param peer,ours Numeric vectors or factors.
similar_predictions <- function(peer, ours) {
  if (is.factor(ours)) mean(same_labels(peer, ours)) > 0.95 else stats::cor(peer, ours) > 0.99
}

#' Two forests' predictions for one row
#' @param peer,ours Numbers or classes.
#' @param y The training response.
similar_row <- function(peer, ours, y) {
  if (is.factor(y)) same_labels(peer, ours) else abs(peer - ours) < 0.25 * stats::sd(y)
}

#' Our out-of-bag concordance is at most 0.01 below grf's
#' @param peer,ours Survival forests.
#' @param time,status Numeric: the training response.
similar_concordance <- function(peer, ours, time, status) {
  concordance <- function(life) survival::concordance(survival::Surv(time, status) ~ life)
  concordance(-ours$predicted)$concordance >=
    concordance(rowSums(predict(peer)$predictions))$concordance - 0.01
}

#' Equal errors over a grid
#' @param peer,ours Results of `caret::train()` and `tune_cp()`.
same_tuning <- function(peer, ours) same_values(peer$results$RMSE, ours$results$RMSE)

#' Our tree has at most 16 leaves, and no more risk than the peer's pruning of that size
#' @param peer,ours Fits from `rpart()`.
no_worse_tree <- function(peer, ours) {
  risk <- function(fit) min(fit$cptable[fit$cptable[, "nsplit"] < 16, "rel error"])
  nrow(ours$frame) < 32L && risk(ours) <= risk(peer)
}

#' The same first split, where a constraint does not bind
#' @param peer,ours Fits from `rpart()`.
same_root <- function(peer, ours) same_values(peer$splits[1L, ], ours$splits[1L, ])
