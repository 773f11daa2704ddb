local_cluster <- function(kind, env = parent.frame()) {
  testthat::skip_on_cran()
  if (kind == "mirai") testthat::skip_if_not_installed("mirai")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  cluster <- if (kind == "mirai") mirai::make_cluster(2) else parallel::makeCluster(2)
  withr::defer(stop_workers(cluster, kind), env)
  parallel::clusterCall(cluster, eval, attaching_call())
  cluster
}

# A dead socket worker cannot be told to stop, and must not keep the others running.
stop_workers <- function(cluster, kind) {
  if (kind == "mirai") {
    return(parallel::stopCluster(cluster))
  }
  for (worker in seq_along(cluster)) {
    tryCatch(parallel::stopCluster(cluster[worker]), error = function(e) {
      close(cluster[[worker]]$con)
    })
  }
}

for (kind in c("socket", "mirai")) {
  test_that(paste(kind, "workers grow the forest of one process, and a death is an error"), {
    cluster <- local_cluster(kind)
    d <- forest_data(missing = 0.05)
    for (y in d[c("number", "class")]) {
      here <- seeded_forest(d$x, y, ntree = 11, importance = TRUE)
      there <- seeded_forest(d$x, y, ntree = 11, importance = TRUE, cluster = cluster)
      expect_identical(there[-1], here[-1])
    }
    expect_length(treesize(randomForest(d$x, y, ntree = 1, cluster = cluster)), 1)

    # The second worker will exit as soon as it starts on its share.
    doom <- quote(utils::assignInNamespace("engine_plant", function(...) quit("no"), "ironbark"))
    parallel::clusterApply(cluster, list(NULL, doom), eval, globalenv())
    expect_error(randomForest(d$x, y, cluster = cluster), "died", class = "ironbark_error")
    if (kind == "mirai") {
      # Its survivors take over, until there are none.
      parallel::clusterCall(cluster, eval, doom, globalenv())
      expect_error(randomForest(d$x, y, cluster = cluster), "died")
    }
    expect_error(randomForest(d$x, y, cluster = cluster), "died")
  })
}

test_that("a reply must answer the request that was sent", {
  expect_null(reply_problem(list(trees = list(), ticket = "new"), "new"))
  expect_match(reply_problem(list(trees = list(), ticket = "old"), "new"), "earlier")
  expect_match(reply_problem(plant_share(NULL, NULL, NULL, "0", "new"), "new"), "version 0")
})

test_that("replies to abandoned calls are dropped, and the cluster is left in step", {
  cluster <- local_cluster("socket")
  abandon <- function(fun, ...) {
    request <- list(type = "EXEC", data = list(fun = fun, args = list(...), return = TRUE))
    serialize(request, cluster[[2]]$con)
  }
  abandon(stop, "an old error")
  abandon(numeric, 2e6) # More than a socket holds, so the worker waits for it to be read.
  there <- seeded_forest(mpg ~ ., mtcars, ntree = 6, cluster = cluster)
  expect_identical(there[-1], seeded_forest(mpg ~ ., mtcars, ntree = 6)[-1])
  expect_identical(parallel::clusterApply(cluster, 1:2, identity), list(1L, 2L))
})

test_that("a forest waits for mirai workers that are still starting", {
  skip_on_cran()
  skip_if_not_installed("mirai")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  utils::capture.output(cluster <- mirai::make_cluster(1, url = "tcp://127.0.0.1:0"))
  withr::defer(parallel::stopCluster(cluster))
  mirai::launch_local(1, .compute = attr(cluster, "id"))
  expect_identical(live_workers(cluster), 1L)
})
