# Sends SIGINT once the engine is at work on a job, which is repeated until it is stopped.
interrupt_job <- function(process, job) {
  started <- withr::local_tempfile()
  start_in(process, bquote({
    testthat::with_mocked_bindings(
      tryCatch(repeat .(job), interrupt = function(condition) "interrupted"),
      show_progress = function(...) list(file.create(.(started))), .package = "ironbark"
    )
  }))
  deadline <- Sys.time() + hang_seconds
  while (!file.exists(started) && Sys.time() < deadline && process$poll_process(5) == "timeout") {
    next
  }
  process$interrupt()
  result_of(process)
}

test_that("Ctrl-C stops every kind of job, and R carries on", {
  process <- local_process()
  run_in(process, noise_data_call(1e5))
  fits <- quote({
    set.seed(1)
    list(
      rpart = rpart(y ~ ., d, cp = 0, maxdepth = 4, xval = 2),
      tree = tree(y ~ ., d[1:3e4, ], mindev = 1e-4),
      forest = randomForest(y ~ ., d[1:2000, ], ntree = 4)
    )
  })
  run_in(process, bquote({
    fits <- .(fits)
    large <- do.call(combine, rep(list(fits$forest), 50))
    blanks <- d
    blanks[1:10] <- NA_real_
  }))
  # All but the last three would take hours.
  jobs <- alist(
    rpart(y ~ ., d, maxleaves = 1e4, lookahead = TRUE, xval = 100),
    rpart(y ~ ., d, cp = 0, xval = 1e5), xpred.rpart(fits$rpart, 1e5), cv.tree(fits$tree, K = 1e5),
    tune_cp(y ~ ., d, cp = 0, folds = 1e5), randomForest(y ~ ., d, ntree = 1e6, maxnodes = 2),
    tree(y ~ ., d, mindev = 0), predict(large, d), predict(fits$tree, blanks, split = TRUE)
  )
  for (job in jobs) {
    expect_identical(interrupt_job(process, job), "interrupted", label = deparse1(job))
  }
  expect_true(run_in(process, bquote(identical(.(fits), fits))))
})

test_that("an interrupted job frees its memory", {
  process <- local_process()
  run_in(process, noise_data_call(1e5))
  resident_after <- function(times) {
    for (i in seq_len(times)) interrupt_job(process, quote(xpred.rpart(fit, 2, cp = 1:100)))
    run_in(process, quote(gc()))
    process$get_memory_info()[["rss"]]
  }
  run_in(process, quote(is.list(fit <- rpart(y ~ ., d, cp = 0, maxdepth = 8, xval = 0))))
  before <- resident_after(2)
  # Each job holds a result of 80 MB.
  expect_lt(resident_after(10) - before, 8e7)
})

test_that("a time limit stops a job with R's own error", {
  process <- local_process()
  run_in(process, noise_data_call(1e5))
  message <- run_in(process, quote({
    setTimeLimit(elapsed = 0.5, transient = TRUE)
    tryCatch(rpart(y ~ ., d, cp = 0, xval = 1e5), error = conditionMessage)
  }))
  expect_match(message, "time limit")
})

test_that("a long job shows its progress, if R is interactive", {
  job <- bquote({
    .(noise_data_call(2e4))
    assignInNamespace("progress_delay", 0, "ironbark")
    options(ironbark.threads = 1)
    cat("trees:", randomForest(y ~ ., d, ntree = 20)$ntree, "\n")
  })
  shown <- printed_by_r(job, "--interactive")
  expect_match(shown, "[|]=+ *[|] +[1-9][0-9]%", all = FALSE)
  expect_match(shown, "trees: 20", all = FALSE)
  expect_identical(grep("%|trees", printed_by_r(job), value = TRUE), "trees: 20 ")
})

test_that("forked children fit as their parent did", {
  process <- local_process()
  run_in(process, noise_data_call(1e4))
  results <- run_in(process, quote({
    work <- function(child) {
      set.seed(1)
      fit <- rpart(y ~ ., d, cp = 0.001, xval = 3)
      list(
        fit$cptable, xpred.rpart(fit, 2), predict(prune(fit, 0.002), d),
        cv.tree(tree(y ~ ., d, mindev = 0.001, model = TRUE), K = 2)$dev,
        tune_cp(y ~ ., d, folds = 2)$results, predict(randomForest(y ~ ., d, ntree = 4), d)
      )
    }
    c(list(work(0)), parallel::mclapply(1:2, work, mc.cores = 2))
  }))
  expect_identical(results[2:3], results[c(1, 1)])
})

test_that("threads are kept for the next job, and end with the package", {
  skip_if_not(dir.exists("/proc/self/task"))
  counts <- run_in(local_process(), quote({
    tasks <- function() dir("/proc/self/task")
    fit_on <- function(threads) {
      options(ironbark.threads = threads)
      rpart(mpg ~ ., mtcars[rep(1:32, 100), ])
      tasks()
    }
    before <- tasks()
    seen <- list(fit_on(4), fit_on(4), fit_on(2))
    unloadNamespace("ironbark")
    Sys.sleep(0.1) # A thread that has been joined may be listed for a moment.
    c(length(seen[[1]]), length(union(seen[[1]], seen[[2]])), length(tasks())) - length(before)
  }))
  expect_equal(counts, c(4, 4, 0))
})

test_that("a forked child that is held to one core starts one worker", {
  skip_if_not(dir.exists("/proc/self/task"))
  n_threads <- run_in(local_process(), quote({
    options(ironbark.threads = NULL)
    randomForest(Species ~ ., iris, ntree = 5)
    parallel::mccollect(parallel::mcparallel({
      parallel::mcaffinity(parallel::mcaffinity()[1])
      randomForest(Species ~ ., iris, ntree = 5)
      length(dir("/proc/self/task"))
    }))[[1]]
  }))
  expect_equal(n_threads, 2)
})

test_that("a panic, on R's thread or a worker's, is an error", {
  # The R side never breaks these routines' preconditions, and so the tests must.
  expect_refused(engine_proximity("not a matrix", 1L, NULL), "internal", "bug")
  training <- xy_data(data.frame(x = runif(1e5)), runif(1e5), NULL, NULL)
  response <- list(criterion = "squared_error", y = training$response)
  growth <- rpart_growth(rpart.control(), NULL, training, list(method = "anova"), NULL)
  expect_refused(
    engine_cross_predict(training$predictors, response, growth, folds = NULL, 0.1, FALSE, NULL),
    "internal", "R gives folds"
  )
  expect_identical(nrow(rpart(Species ~ ., iris)$frame), 5L)
})

test_that("very deep trees are grown and read without recursion", {
  process <- local_process()
  # Each split can only peel off one row.
  expect_true(run_in(process, quote({
    x <- data.frame(x = 1:8000)
    y <- factor(x$x %% 2)
    fit <- randomForest(x, y, ntree = 1, replace = FALSE, sampsize = 8000)
    treesize(fit) == 8000 && all(predict(fit, x) == y)
  })))
  expect_identical(run_in(process, quote({
    # A chain of cuts at 1, 2 and so on, each with a leaf on its left that predicts the cut.
    depth <- 3e5
    fit <- randomForest(x, x$x, ntree = 1)
    fit$ensemble$trees[c("n_nodes", "column", "value", "link", "draws")] <- list(
      as.integer(2 * depth + 1), c(rep(1:0, depth), 0L), c(rep(seq_len(depth), each = 2), 0),
      c(rep(2:1, depth), 1L), rep(1L, depth + 1)
    )
    c(unname(predict(fit, data.frame(x = c(7, depth, Inf)))), nrow(getTree(fit)))
  })), c(7, 3e5, 0, 6e5 + 1))
})

test_that("the thread count heeds our own settings, and then every allotment", {
  threads <- function(...) {
    names <- c("IRONBARK_THREADS", "_R_CHECK_PACKAGE_NAME_", allotment_variables)
    withr::local_envvar(c(stats::setNames(rep(NA, length(names)), names), ...))
    with_engine(function(session) list(value = session$threads(16)), NULL)
  }
  withr::local_options(ironbark.threads = NULL)
  expect_equal(threads(), 16)
  for (name in allotment_variables) expect_equal(do.call(threads, as.list(setNames(3, name))), 3)
  expect_equal(threads(OMP_NUM_THREADS = "4,2", NSLOTS = 6), 4)
  expect_equal(threads(OMP_NUM_THREADS = 64, OMP_THREAD_LIMIT = "none", NSLOTS = 0), 16)
  expect_equal(threads(`_R_CHECK_PACKAGE_NAME_` = "any"), 2)
  expect_equal(threads(IRONBARK_THREADS = 5, OMP_NUM_THREADS = 1), 5)
  expect_refused(threads(IRONBARK_THREADS = "many"), "argument", "IRONBARK_THREADS")
  withr::local_options(ironbark.threads = 7)
  expect_equal(threads(IRONBARK_THREADS = 5), 7)
})

test_that("every kind of jump out of a user's method arrives, and frees the job", {
  fit_with <- function(action) {
    method <- list(
      init = function(y, ...) list(y = y, numresp = 1, numy = 1, summary = function(...) ""),
      eval = function(y, ...) {
        action()
        list(label = mean(y), deviance = 0)
      },
      split = function(...) NULL
    )
    rpart(dist ~ speed, cars, method = method, xval = 0)
  }
  expect_identical(withRestarts(fit_with(function() invokeRestart("out", 7)), out = identity), 7)
  expect_identical(callCC(function(leave) fit_with(function() leave("left"))), "left")
  expect_error(fit_with(function() stop("100%s wrong")), "100%s wrong", fixed = TRUE)
  odd <- simpleCondition("odd")
  expect_identical(tryCatch(fit_with(function() signalCondition(odd)), condition = identity), odd)
  inner <- function() expect_error(fit_with(function() stop("inner")), "inner")
  expect_s3_class(fit_with(inner), "rpart")

  # Rust holds the method, and so this environment, until its frames unwind.
  is_freed <- FALSE
  local({
    reg.finalizer(environment(), function(...) is_freed <<- TRUE)
    callCC(function(leave) fit_with(function() leave(NULL)))
  })
  gc()
  expect_true(is_freed)
})

test_that("a limit on R's heap gives R's error, and leaves nothing behind", {
  process <- local_process()
  run_in(process, noise_data_call(2e4))
  outcomes <- run_in(process, quote({
    fit <- rpart(y ~ ., d, xval = 0)
    limit <- mem.maxVSize(max(gc()[2, 4], 70))
    jobs <- alist(
      randomForest(d[1:2], d$y, ntree = limit * 8, nodesize = 1, sampsize = 1e4, replace = FALSE),
      xpred.rpart(fit, 2, cp = seq_len(limit * 10)),
      ironbark:::engine_incomplete_rows(list(numeric(2e6), seq_len(1e8)), 2e6L, NULL)
    )
    lapply(jobs, function(job) {
      before <- gc()[2, 2]
      list(message = tryCatch(eval(job), error = conditionMessage), left = gc()[2, 2] - before)
    })
  }))
  for (outcome in outcomes) {
    expect_match(outcome$message, "vector memory")
    expect_lt(outcome$left, 5)
  }
})
