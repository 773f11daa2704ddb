#' Prune a `tree()` by cost and complexity
#'
#' For a cost `k` per leaf, the best subtree is the smallest that minimises its own cost plus `k`
#' times its leaves. As `k` rises, these subtrees form a nested sequence. Values of `k` within 0.01%
#' of each other make one step of it.
#'
#' `prune.misclass()` is `prune.tree(method = "misclass")`.
#'
#' @param tree A fit from [tree()].
#' @param k Numeric or `NULL`. One value gives its subtree; several give the figures of theirs.
#' @param best Number or `NULL`: gives the smallest subtree in the sequence that has at least this
#'   many leaves. `k` overrides it.
#' @param newdata Data frame, with the response, on which `dev` is measured. The training data
#'   still choose the subtrees. Rows without a response are left out.
#' @param nwts Numeric: a weight for each row of `newdata`.
#' @param method String: the cost is the `"deviance"`, or for classes the `"misclass"` loss.
#' @param loss Matrix: the cost of each true class (row) and predicted class (column). By default
#'   every error costs 1. It does not change what a node predicts.
#' @param eps Number: stands in for a probability of 0 in the deviance of `newdata`.
#' @return A fit, if `best` or a single `k` is given. Otherwise a `"tree.sequence"`: a list of each
#'   subtree's `size` (leaves), `dev` (cost) and least `k`, and the `method`.
#' @seealso [cv.tree()] to choose a size, [plot.tree.sequence()], [snip.tree()].
#' @examples
#' fit <- tree(Species ~ ., iris)
#' prune.misclass(fit)
#' prune.tree(fit, best = 3)
#' @usage prune.tree(tree, k = NULL, best = NULL, newdata, nwts,
#'   method = c("deviance", "misclass"), loss, eps = 1e-3)
#' @export prune.tree
prune.tree <- function(tree, k = NULL, best = NULL, newdata, nwts, # nolint: object_name.
                       method = c("deviance", "misclass"), loss, eps = 1e-3) {
  call <- sys.call()
  name <- substitute(tree)
  tree <- open_fit(tree, call, "tree", "tree")
  charge <- tree_charge(tree, method, if (!missing(loss)) loss, eps, call)
  new <- list(data = prediction_data(newdata, NULL, NULL, call), weights = if (!missing(nwts)) nwts)
  prune_by(tree, tree_routing(tree), charge, k, best, new, name, call)
}

#' @rdname prune.tree
#' @usage prune.misclass(tree, k = NULL, best = NULL, newdata, nwts, loss, eps = 1e-3)
#' @export prune.misclass
prune.misclass <- function(tree, k = NULL, best = NULL, newdata, nwts, # nolint: object_name.
                           loss, eps = 1e-3) {
  call <- sys.call()
  name <- substitute(tree)
  tree <- open_fit(tree, call, "tree", "tree")
  charge <- tree_charge(tree, "misclass", if (!missing(loss)) loss, eps, call)
  new <- list(data = prediction_data(newdata, NULL, NULL, call), weights = if (!missing(nwts)) nwts)
  prune_by(tree, tree_routing(tree), charge, k, best, new, name, call)
}

tree_charge <- function(fit, method = "deviance", loss = NULL, eps = 1e-3, call) {
  method <- check_choice(method, "method", c("deviance", "misclass"), call)
  n_classes <- length(attr(fit, "ylevels"))
  if (method == "misclass" && n_classes == 0L) {
    abort("argument", "Only a classification tree can misclassify.", call = call)
  }
  if (method == "misclass" && !is.null(loss)) {
    if (!has_numbers(loss, c(n_classes, n_classes)) || !all(is.finite(loss))) {
      expected <- "a matrix of finite numbers with a row and a column for each class"
      abort_argument(loss, "loss", expected, call)
    }
    loss <- match_loss(loss, attr(fit, "ylevels"), call)
  }
  list(method = method, loss = loss, eps = check_number(eps, "eps", 0, 1, call))
}

prune_by <- function(fit, table, charge, k, best, new, name, call) {
  if (!is.null(k) && (!is.numeric(k) || length(k) == 0L || anyNA(k))) {
    abort_argument(k, "k", "one or more numbers", call)
  }
  is_as_grown <- is.null(attr(fit, "ylevels")) && is.null(fit$ironbark$rows$observed)
  if (is_as_grown && !anyNA(table$risk) && are_deviances_lost(table$risk)) {
    abort_for_scale("its deviances to be compared", call)
  }
  costs <- engine_node_costs(table, charge, fit$ironbark$rows$observed, call)
  if (length(k) == 1L || (is.null(k) && !is.null(best))) {
    links <- engine_weakest_links(table, costs, costs, k, call)
    k <- if (is.null(k)) k_for_size(links, best, call) else k
    weakest_first <- order(links$pruned_at)
    return(snip_nodes(fit, table, weakest_first[links$pruned_at[weakest_first] <= k], name, call))
  }
  reported <- costs
  if (!is.null(new$data)) {
    observed <- tree_observed(fit, new$data, new$weights, needs_response = TRUE, call)
    observed$weights <- (if (is.null(new$weights)) 1 else observed$weights) * !is.na(observed$y)
    reported <- engine_node_costs(table, charge, observed, call)
  }
  links <- engine_weakest_links(table, costs, reported, k, call)
  structure(
    list(size = links$size, dev = links$cost, k = links$k, method = charge$method),
    class = c("ironbark_tree_sequence", "prune", "tree.sequence")
  )
}

# The `k` of the smallest subtree that has at least `best` leaves.
k_for_size <- function(links, best, call) {
  check_number(best, "best", min = 0, call = call)
  if (best > links$size[1L]) {
    warn("size", "`best` is bigger than the tree's size, which is ", links$size[1L], ".",
      call = call
    )
  }
  links$k[max(1L, sum(links$size >= best))]
}
