#' Cross-validate the pruning of a `tree()`
#'
#' Grows a tree without each fold, with the fit's own settings, split rule and weights. That tree is
#' pruned at each `k` of the fit's own sequence and judged on the fold, whose rows count by their
#' weights.
#'
#' With [prune.tree()] or [prune.misclass()] the folds are grown in parallel. Any other `FUN` is
#' called on the fit, and then on each fold's tree with the arguments `newdata` and `k`, and
#' with the weights as `nwts` if it takes them.
#'
#' @param object A fit from [tree()]. The very rows that it was grown on must be kept in it, or be
#'   found through its call, or be given as `data`.
#' @param rand Vector: a fold label for each training row, or a result of [k_fold()]. By default
#'   each row draws one of `K`.
#' @param FUN Function, or its name, that gives a pruning sequence.
#' @param K Count of folds.
#' @param ... Named arguments for `FUN`, such as `method` or `loss`.
#' @param data The training data, if the fit's call no longer finds them.
#' @return The sequence that `FUN` gives for `object`, with the held-out costs, summed over the
#'   folds, as `dev`.
#' @seealso [plot.tree.sequence()]
#' @examples
#' fit <- tree(Species ~ ., iris)
#' set.seed(1)
#' errors <- cv.tree(fit, FUN = prune.misclass)
#' plot(errors)
#' prune.misclass(fit, best = min(errors$size[errors$dev == min(errors$dev)]))
#' @export
cv.tree <- function(object, rand, FUN = prune.tree, K = 10, ..., # nolint: object_name.
                    data = NULL) {
  call <- sys.call()
  object <- open_fit(object, call, "tree", "object")
  settings <- object$ironbark$settings
  settings$limits <- tree_limits(list(), settings$limits, call)
  pruner <- if (is.character(FUN)) get0(FUN[1L], parent.frame(), mode = "function") else FUN
  if (!is.function(pruner)) {
    abort_argument(FUN, "FUN", "a function such as `prune.tree`, or its name", call)
  }
  training <- fitted_rows(object, call, data)
  is_ours <- identical(pruner, prune.tree) || identical(pruner, prune.misclass)
  if (is_ours) {
    given <- pruner_arguments(pruner, list(...), call)
    charge <- tree_charge(object, given$method, given$loss, given$eps, call)
    table <- tree_routing(object)
    sequence <- prune_by(object, table, charge, given$k, given$best, list(), NULL, call)
  } else {
    sequence <- pruner(object, ...)
  }
  if (!inherits(sequence, "tree.sequence")) {
    refuse_argument("FUN", "must give a sequence of subtrees, which `best` or a single `k` ",
      "prevents. The number of folds is `K`.",
      call = call
    )
  }
  n_rows <- training$predictors$n_rows
  if (missing(rand)) {
    rand <- sample(check_count(K, "K", 2, .Machine$integer.max, call), n_rows, replace = TRUE)
  }
  folds <- as_folds(rand, n_rows, "rand", call, training$na_action)
  sequence$dev <- if (is_ours) {
    held_out_costs(training, settings, folds, c(charge, list(k = sequence$k)), call)
  } else {
    # A single `k` would ask for a subtree, and not for its figures.
    judge <- weighing(pruner, k = c(sequence$k, Inf), ...)
    held_out_costs_by(judge, training, settings, folds, call)[seq_along(sequence$k)]
  }
  sequence
}

# The arguments that `cv.tree()` has for one of our pruning functions, with their defaults.
pruner_arguments <- function(pruner, dots, call) {
  formal <- formals(pruner)
  known <- setdiff(names(formal), c("tree", "newdata", "nwts"))
  method <- if (is.null(formal$method)) "misclass" else "deviance"
  given <- merge_settings(dots, NULL, known, call)
  utils::modifyList(list(method = method, eps = formal$eps), given)
}

held_out_costs <- function(training, settings, folds, scoring, call) {
  response <- tree_response(tree_y(training, call), training$weights, settings$split, call)
  scoring$y <- response$y
  scoring$weights <- training$weights
  engine_cross_links(training$predictors, response, tree_growth(settings), folds, scoring, call)
}

# A function that gives the costs of weighted rows by a `pruner` of the user's.
weighing <- function(pruner, ...) {
  arguments <- names(formals(pruner))
  function(fit, rows, weights) {
    if (is.null(weights)) return(pruner(fit, newdata = rows, ...)$dev)
    # One that does not name `newdata` passes its dots on.
    if ("nwts" %in% arguments || !"newdata" %in% arguments) {
      return(pruner(fit, newdata = rows, nwts = weights, ...)$dev)
    }
    of_weight <- function(weight) {
      weight * pruner(fit, newdata = rows[weights == weight, , drop = FALSE], ...)$dev
    }
    Reduce(`+`, lapply(setdiff(weights, 0), of_weight), 0)
  }
}

held_out_costs_by <- function(judge, training, settings, folds, call) {
  frame <- training$frame
  # Text becomes a factor first, so that every fold knows every level.
  is_text <- vapply(frame, function(values) is.character(values) && !is.matrix(values), NA)
  frame[is_text] <- lapply(frame[is_text], text_to_factor)
  of_fold <- function(fold) {
    others <- frame_data(frame[folds != fold, , drop = FALSE], call)
    fit <- grow_tree(others, settings, keep = c(y = TRUE, weights = TRUE), call)
    judge(fit, frame[folds == fold, , drop = FALSE], training$weights[folds == fold])
  }
  Reduce(`+`, lapply(seq_len(max(folds)), of_fold))
}
