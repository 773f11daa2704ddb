# A case is a call on some data, made once with ironbark and once with the originals.

#' Describe a case
#'
#' @param name String.
#' @param data Expression that makes the data, which calls know as `rows`.
#' @param call Expression: our call.
#' @param target Number: the least ratio of the peer's time to ours.
#' @param peer Expression: the peer's call, if it is not the same. `NULL` if there is none.
#' @param agree Function from agree.R.
#' @param given List of expressions: values that the calls use, made by each side before timing.
case <- function(name, data, call, target = 1, peer, agree = same_values, given = list()) {
  list(
    name = name, data = substitute(data), call = substitute(call), target = target,
    peer = if (missing(peer)) substitute(call) else substitute(peer), agree = agree, given = given
  )
}

#' The cases that the command line asks for
#' @param suite String.
#' @param cases List of lists, each with a `name`.
chosen <- function(suite, cases) {
  Filter(function(case) grepl(getOption("bench.pattern"), paste0(suite, "/", case$name)), cases)
}

#' Where each side's calls are evaluated
#'
#' @param data Data frame. It becomes the global `rows`, as the originals look for it there.
#' @param given List of expressions, each evaluated when it is first used.
#' @return A list of two environments, `peer` and `ours`.
new_sides <- function(data, given) {
  assign("rows", data, globalenv())
  side <- function(packages) {
    env <- new.env(parent = globalenv())
    for (package in packages) {
      exports <- getNamespaceExports(package)
      list2env(lapply(stats::setNames(nm = exports), getExportedValue, ns = package), env)
    }
    for (name in names(given)) {
      do.call(delayedAssign, list(name, call("{", quote(set.seed(1)), given[[name]]), env, env))
    }
    env
  }
  list(peer = side(c("rpart", "tree", "randomForest")), ours = side(character()))
}

#' ranger with the settings that `randomForest(ntree = 100)` has by default
#' @param data Data frame.
ranger_forest <- function(data) {
  p <- ncol(data) - 1
  ranger::ranger(
    dependent.variable.name = "y", data = data, num.trees = 100, verbose = FALSE,
    mtry = floor(if (is.factor(data$y)) sqrt(p) else max(p / 3, sqrt(p))),
    min.node.size = if (is.factor(data$y)) 1 else 5,
    respect.unordered.factors = "order"
  )
}

#' Time a case on both sides
#'
#' @param case List from `case()`.
#' @param threads Numeric: the thread counts to try. Only ranger, of the peers, has threads.
#' @param peer_budget Number: the seconds after which the peer is not run again.
#' @return A list of the `case`, whether the results `agree`, and the measurements `peer` and
#'   `ours`, each a list with an element per thread count.
run_case <- function(case, threads, peer_budget) {
  sides <- new_sides(eval(case$data, globalenv()), case$given)
  gc()
  ours <- lapply(threads, measure_on, case$call, sides$ours, least = 3, budget = 0.5)
  if (is.null(case$peer)) {
    return(list(case = case, ours = ours, agree = NA))
  }
  is_threaded <- any(startsWith(all.names(case$peer), "ranger"))
  peer_threads <- if (is_threaded) threads else 1
  peer <- lapply(peer_threads, measure_on, case$peer, sides$peer, least = 1, budget = peer_budget)
  list(
    case = case, ours = ours, peer = rep_len(peer, length(threads)),
    agree = case$agree(peer[[1L]]$value, ours[[1L]]$value)
  )
}
