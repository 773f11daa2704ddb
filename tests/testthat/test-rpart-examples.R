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

# The examples whose fits differ from the original's.
example_reasons <- list(
  stagec.Rd = c("factor surrogate", "factor surrogate moves rows"),
  text.rpart.Rd = c("tied competitor", "tied split")
)

# Runs an example with the original's functions, but on our fits, each of them verified.
run_on_our_fits <- function(code) {
  reasons <- NULL
  fit_ours <- function(...) {
    call <- sys.call()
    fit <- eval(call, list(rpart = rpart), parent.frame())
    fit$functions <- eval(call, list(rpart = rpart::rpart), parent.frame())$functions
    call[[1]] <- expect_rpart_parity
    reasons <<- c(reasons, eval(call, parent.frame()))
    structure(fit, class = "rpart")
  }
  list(output = run_example(code, "rpart", list(rpart = fit_ours)), reasons = reasons)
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
    if (is.null(example_reasons[[name]])) {
      expect_identical(ours, run_example(code, "rpart"))
    } else {
      theirs <- run_on_our_fits(code)
      expect_identical(ours, theirs$output)
      in_tree <- grep("in a fold", theirs$reasons, invert = TRUE, value = TRUE)
      expect_identical(in_tree, example_reasons[[name]])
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
