# Runs the R tests on the installed package, and counts the test_that() blocks.
# Run from the package's root: Rscript tools/test.R

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_local(
  reporter = "check", load_package = "installed", stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
cat(sum(!failed & !skipped), "passed,", sum(failed), "failed,", sum(skipped), "skipped\n")
quit(status = as.integer(any(failed)))
