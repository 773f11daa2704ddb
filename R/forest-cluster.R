# Grows a forest's trees on the workers of a cluster.

check_cluster <- function(cluster, call) {
  if (!is.null(cluster) && (!inherits(cluster, "cluster") || length(cluster) == 0L)) {
    abort_argument(cluster, "cluster", "a cluster, as from `parallel::makeCluster()`", call)
  }
}

# Grow an equal share of the trees on each worker.
plant_on_cluster <- function(cluster, predictors, target, recipe, call) {
  fail <- function(...) abort("cluster", "The cluster did not grow its trees: ", ..., call = call)
  n_workers <- live_workers(cluster)
  if (n_workers == 0L) fail("it has no workers. They may have died.")
  shares <- equal_shares(seq_along(recipe$seeds), n_workers)
  recipes <- lapply(shares, some_trees, recipe = recipe)
  worker <- plant_share
  environment(worker) <- baseenv()
  version <- getNamespaceVersion("ironbark")
  # Names this request, without drawing on R's random numbers.
  ticket <- paste(basename(tempfile()), as.double(Sys.time()))
  replies <- tryCatch(
    {
      discard_stale_replies(cluster, ticket)
      parallel::clusterApply(cluster, recipes, worker, predictors, target, version, ticket)
    },
    error = function(error) fail(conditionMessage(error), ". A worker may have died.")
  )
  for (position in seq_along(recipes)) {
    problem <- reply_problem(replies[[position]], ticket)
    if (!is.null(problem)) fail("worker ", position, " ", problem)
  }
  join_trees(lapply(replies, `[[`, "trees"))
}

# The number of workers to give a share to. A dead socket worker is an error at once, but mirai
# would wait for ever for another to connect. Its nodes are empty until their first task, and
# until then the workers may still be starting.
live_workers <- function(cluster) {
  if (!inherits(cluster, "miraiCluster")) {
    return(length(cluster))
  }
  deadline <- Sys.time() + if (all(vapply(cluster, length, 0L) == 0L)) 60 else 1
  connected <- function() mirai::status(cluster)$connections
  while (connected() == 0L && Sys.time() < deadline) Sys.sleep(0.02)
  min(length(cluster), connected())
}

# A socket worker answers in order, even a call that Ctrl-C has abandoned. Each is asked to echo the
# ticket, and all that comes before the echo is dropped.
discard_stale_replies <- function(cluster, ticket) {
  if (inherits(cluster, "SOCKcluster")) {
    for (position in seq_along(cluster)) {
      reply <- try(parallel::clusterCall(cluster[position], identity, ticket)[[1L]], silent = TRUE)
      while (!identical(reply, ticket)) reply <- unserialize(cluster[[position]]$con)$value
    }
  }
}

# What a worker runs. It is sent without the namespace, which the worker may lack.
plant_share <- function(recipe, predictors, target, version, ticket) {
  outcome <- tryCatch(
    if (identical(getNamespaceVersion("ironbark"), version)) {
      list(trees = asNamespace("ironbark")$engine_plant(predictors, target, recipe, NULL))
    } else {
      list(failure = paste0("it needs version ", version, " of ironbark."))
    },
    error = function(error) list(failure = conditionMessage(error))
  )
  c(outcome, list(ticket = ticket))
}

reply_problem <- function(reply, ticket) {
  if (!is.list(reply)) {
    "gave no trees. It may have died."
  } else if (!identical(reply[["ticket"]], ticket)) {
    "answered an earlier call that was cut short. Start a new cluster."
  } else if (!is.null(reply[["failure"]])) {
    paste("failed:", reply[["failure"]])
  }
}
