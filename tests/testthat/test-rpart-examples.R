# Runs the examples of the installed rpart's help pages with each package's functions in front.

run_example <- function(code, package, replaced = list()) {
  names <- c("rpart", "rpart.control", "prune", "prune.rpart", "snip.rpart", "xpred.rpart")
  functions <- lapply(setNames(nm = names), getExportedValue, ns = package)
  workspace <- list2env(modifyList(functions, replaced), parent = globalenv())
  withr::local_dir(withr::local_tempdir())
  withr::local_seed(1)
  printed <- withr::with_postscript("drawn.ps", capture.output(suppressWarnings(
    invisible(source(exprs = code, local = workspace, print.eval = TRUE))
  )))
  list(printed = printed, drawn = readLines("drawn.ps"))
}

# The verified reasons for which the fits in some code differ between the packages.
reasons_in_example <- function(code) {
  reasons <- NULL
  compare <- function(...) {
    call <- sys.call()
    fit <- eval(call, list(rpart = rpart), parent.frame())
    call[[1]] <- expect_rpart_parity
    reasons <<- c(reasons, eval(call, parent.frame()))
    fit
  }
  run_example(code, "ironbark", list(rpart = compare))
  reasons
}

pages <- tools::Rd_db("rpart")
for (name in names(pages)) {
  file <- withr::local_tempfile()
  tools::Rd2ex(pages[[name]], file)
  if (!file.exists(file)) next
  test_that(paste("the example in", name, "gives the original's results"), {
    skip_if_not_installed("survival")
    code <- parse(file)
    ours <- run_example(code, "ironbark")
    theirs <- run_example(code, "rpart")
    if (identical(ours, theirs)) {
      succeed()
    } else {
      expect_true(any(reasons_in_example(code) %in% c("tie", "factor surrogate")))
    }
  })
}

test_that("the original's vignette on user-written methods gives its results", {
  script <- system.file("doc", "usercode.R", package = "rpart")
  skip_if_not(nzchar(script))
  withr::local_options(options()[c("continue", "width")])
  code <- parse(script)
  expect_identical(run_example(code, "ironbark"), run_example(code, "rpart"))
})
