# Choosing a row of an rpart fit's table of complexities.

#' Prune an `rpart()` tree to the size that cross-validation favours
#'
#' Reads the cross-validated errors that [rpart()] left in the fit's `cptable`, and prunes to one
#' of its rows. No tree is grown, so the choice is among the sizes that the fit's own `cp` allowed:
#' fit with a small one.
#'
#' @param fit A fit from [rpart()], or from the rpart package, that was cross-validated.
#' @param rule String: `"1se"` takes the smallest tree whose error is within one standard error of
#'   the lowest. `"min"` takes the smallest tree with the lowest error.
#' @return The smaller fit, as from [prune.rpart()].
#' @seealso [tune_cp()] to choose by accuracy, ROC area or RMSE from a grid of your own.
#' @examples
#' set.seed(1)
#' full <- rpart(mpg ~ ., mtcars, minsplit = 4, cp = 0)
#' prune_cv(full)
#' prune_cv(full, "min")
#' @export
prune_cv <- function(fit, rule = c("1se", "min")) {
  call <- sys.call()
  fit <- open_fit(fit, call, "any_rpart")
  prune_by_rule(fit, check_choice(rule, "rule", c("1se", "min"), call), call)
}

prune_by_rule <- function(fit, rule, call) {
  table <- fit$cptable
  if (!all(c("xerror", "xstd") %in% colnames(table))) {
    abort("fit", "The fit was not cross-validated. Fit it with `xval` of 2 or more.", call = call)
  }
  prune_at(fit, table[choose_by_rule(table[, "xerror"], table[, "xstd"], rule), 1L], call)
}

choose_by_rule <- function(error, standard_error, rule) {
  best <- order(error)[1L]
  margin <- if (rule == "1se") standard_error[best] else 0
  match(TRUE, error <= error[best] + margin, nomatch = best)
}

# The complexity that gives the largest pruning with at most some leaves.
cp_for_leaves <- function(fit, leaves, call) {
  check_count(leaves, "leaves", min = 1, call = call)
  table <- fit$cptable
  table[max(1L, which(table[, 2L] < leaves)), 1L]
}
