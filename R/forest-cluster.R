# Grows a forest's trees on the workers of a cluster.

check_cluster <- function(cluster, call) {
  if (!is.null(cluster) && (!inherits(cluster, "cluster") || length(cluster) == 0L)) {
    abort_argument(cluster, "cluster", "a cluster, as from `parallel::makeCluster()`", call)
  }
}

# Grow an equal share of the trees on each worker.
plant_on_cluster <- function(cluster, predictors, response, recipe, call) {
  fail <- function(...) abort("cluster", "The cluster did not grow its trees: ", ..., call = call)
  n_workers <- live_workers(cluster)
  if (n_workers == 0L) fail("it has no workers. They may have died.")
  shares <- equal_shares(seq_along(recipe$seeds), n_workers)
  recipes <- lapply(shares, some_trees, recipe = recipe)
  worker <- plant_share
  environment(worker) <- baseenv()
  version <- getNamespaceVersion("ironbark")
  replies <- tryCatch(
    parallel::clusterApply(cluster, recipes, worker, predictors, response, version),
    error = function(error) fail(conditionMessage(error), ". A worker may have died.")
  )
  for (position in seq_along(recipes)) {
    problem <- reply_problem(replies[[position]], recipes[[position]])
    if (!is.null(problem)) fail("worker ", position, " ", problem)
  }
  unlist(lapply(replies, `[[`, "trees"), recursive = FALSE)
}

# The number of workers to give a share to. A dead socket worker is an error at once, but mirai
# would wait for ever for another to connect.
live_workers <- function(cluster) {
  if (!inherits(cluster, "miraiCluster")) {
    return(length(cluster))
  }
  min(length(cluster), mirai::status(cluster)$connections)
}

# What a worker runs. It is sent without the namespace, which the worker may lack..
# Gives a list of the `recipe`, and the `trees` or else a `failure`.
plant_share <- function(recipe, predictors, response, version) {
  outcome <- tryCatch(
    if (identical(getNamespaceVersion("ironbark"), version)) {
      list(trees = asNamespace("ironbark")$engine_plant(predictors, response, recipe, NULL))
    } else {
      list(failure = paste0("it needs version ", version, " of ironbark."))
    },
    error = function(error) list(failure = conditionMessage(error))
  )
  c(outcome, list(recipe = recipe))
}

# What is wrong with a worker's reply.
reply_problem <- function(reply, recipe) {
  if (!is.list(reply)) {
    "gave no trees. It may have died."
  } else if (!identical(reply[["recipe"]], recipe)) {
    "answered an earlier call that was cut short. Start a new cluster."
  } else if (!is.null(reply[["failure"]])) {
    paste("failed:", reply[["failure"]])
  }
}
