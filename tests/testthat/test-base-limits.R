test_that("more rows than R's integers can number are refused", {
  x <- y <- seq_len(2^31)
  expect_refused(rpart(y ~ x), "limit", "2,147,483,647")
  expect_refused(tree(y ~ x), "limit", "2,147,483,647")
  expect_refused(randomForest(y ~ x), "limit", "2,147,483,647")
})

test_that("too many classes, trees, draws or repeats are refused", {
  d <- data.frame(y = factor(1:10001), x = 1)
  for (fit in list(rpart, tree, randomForest)) expect_refused(fit(y ~ x, d), "limit", "10000")
  expect_refused(randomForest(mpg ~ ., mtcars, ntree = 1e10), "argument", "ntree")
  expect_refused(randomForest(mpg ~ ., mtcars, sampsize = 1e10), "limit", "sampsize")
  expect_refused(tune_cp(mpg ~ ., mtcars, repeats = 1e10), "argument", "repeats")
})

test_that("more folds than rows leave one row out at a time", {
  cptable <- function(xval) rpart(mpg ~ ., mtcars, xval = xval)$cptable
  expect_equal(cptable(1e15), cptable(1:32))
})

test_that("what does not fit in memory is refused, and R carries on", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "`ulimit -v` is not enforced")
  code <- bquote({
    options(ironbark.threads = 2)
    .(noise_data_call(1e5))
    forest <- randomForest(y ~ ., d[1:100, ], ntree = 5000, maxnodes = 2)
    fit <- rpart(y ~ ., d, xval = 0)
    classes <- factor(rep_len(1:5000, nrow(d)))
    jobs <- alist(
      randomForest(y ~ ., d, proximity = TRUE), randomForest(d),
      randomForest(y ~ ., d, ntree = 1e4, keep.inbag = TRUE), randomForest(y ~ ., d, ntree = 1e6),
      randomForest(d, classes), predict(forest, d, proximity = TRUE),
      predict(forest, d[1:5e4, ], predict.all = TRUE), xpred.rpart(fit, cp = 1:1e4)
    )
    attempt <- function(job) {
      cat("outcome:", tryCatch(class(eval(job)), ironbark_error_limit = conditionMessage), "\n")
    }
    lapply(jobs, attempt)

    # Nothing tells beforehand that this tree will outgrow the 60 to 80 MB that are left.
    ballast <- list()
    try(repeat ballast <- c(list(raw(2e7)), ballast), silent = TRUE)
    ballast[1:3] <- NULL
    gc()
    attempt(quote(rpart(y ~ ., d, cp = 0, minsplit = 2, maxcompete = 9, maxsurrogate = 9)))
    rm(ballast)
    gc()
    cat("nodes:", nrow(rpart(Species ~ ., iris)$frame), "\n")
  })
  printed <- printed_by_r(code, shell = "export OPENBLAS_NUM_THREADS=1 && ulimit -v 1200000")
  expect_length(grep("^outcome: .*memory", printed), 9)
  expect_match(printed, "^nodes: 5", all = FALSE)
})

test_that("a response whose squares overflow or vanish gives right figures or none", {
  d <- mtcars[c("mpg", "wt", "hp")]
  plain <- list(
    rpart = rpart(mpg ~ ., d, xval = 1:32), tree = tree(mpg ~ ., d),
    forest = seeded_forest(mpg ~ ., d, ntree = 30)
  )
  for (scale in c(2^530, 2^-560)) {
    d$mpg <- mtcars$mpg * scale
    expect_warning(fit <- rpart(mpg ~ ., d, xval = 1:32), class = "ironbark_warning_scale")
    expect_equal(fit$cptable, plain$rpart$cptable)
    expect_null(fit$variable.importance)

    expect_warning(fit <- tree(mpg ~ ., d), class = "ironbark_warning_scale")
    expect_equal(predict(fit, d) / scale, predict(plain$tree, d))
    expect_refused(prune.tree(fit), "limit", "Rescale")
    expect_refused(cv.tree(fit), "limit", "Rescale")

    expect_warning(fit <- seeded_forest(mpg ~ ., d, ntree = 30), class = "ironbark_warning_scale")
    expect_equal(predict(fit, d) / scale, predict(plain$forest, d))
    expect_true(all(is.na(c(importance(fit), fit$rsq))))
  }
  expect_refused(randomForest(I(mpg * 1e80) ~ ., mtcars, importance = TRUE), "limit", "Rescale")
})

test_that("a large result is allocated once", {
  skip_if_not(capabilities("profmem"))
  withr::local_seed(1)
  d <- data.frame(x = runif(1000), y = runif(1000))
  forest <- randomForest(y ~ x, d, ntree = 1000, maxnodes = 2)
  n_large <- function(code) {
    log <- withr::local_tempfile()
    utils::Rprofmem(log, threshold = 7e6)
    force(code)
    utils::Rprofmem(NULL)
    length(grep("^[0-9]", readLines(log)))
  }
  expect_identical(n_large(predict(forest, d, proximity = TRUE)), 1L)
  expect_identical(n_large(predict(forest, d, predict.all = TRUE)), 1L)
  expect_identical(n_large(xpred.rpart(rpart(y ~ x, d), cp = 1:1000 / 1e4)), 1L)
})
