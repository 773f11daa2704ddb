test_that("a table that grows with classes, levels or columns is refused, and R carries on", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "`ulimit -v` is not enforced")
  code <- quote({
    options(ironbark.threads = 2)
    set.seed(1)
    random_factor <- function(levels, n) factor(sample(levels, n, TRUE))
    # Each needs a table of more than a gigabyte: of bins or of levels, by classes.
    wide <- data.frame(matrix(runif(66000 * 100), 66000), y = random_factor(5000, 66000))
    coded <- data.frame(g = random_factor(6e4, 1e5), y = random_factor(4000, 1e5))
    jobs <- alist(
      rpart(y ~ ., wide, xval = 0, maxdepth = 1), tree(y ~ ., wide),
      rpart(y ~ g, coded, xval = 0, maxdepth = 1), tree(y ~ g, coded[1:6e4, ])
    )
    for (job in jobs) {
      cat("outcome:", tryCatch(class(eval(job)), ironbark_error_limit = conditionMessage), "\n")
    }
    cat("nodes:", nrow(rpart(Species ~ ., iris)$frame), "\n")
  })
  printed <- printed_by_r(code, shell = "export OPENBLAS_NUM_THREADS=1 && ulimit -v 1000000")
  expect_length(grep("^outcome: .*memory", printed), 4)
  expect_match(printed, "^nodes: 5", all = FALSE)
})
