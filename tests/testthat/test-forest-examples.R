test_that("every example of randomForest's help pages runs on ironbark's functions", {
  skip_on_cran()
  skip_if_not_installed("randomForest")
  skip_if_not_installed("MASS")
  expect_identical(
    setdiff(getNamespaceExports("randomForest"), getNamespaceExports("ironbark")), character()
  )
  withr::local_pdf(NULL)
  withr::local_preserve_seed()
  pages <- tools::Rd_db("randomForest")
  n_forests <- 0
  for (page in names(pages)) {
    script <- withr::local_tempfile()
    tools::Rd2ex(pages[[page]], script)
    if (!file.exists(script)) next
    scope <- new.env(parent = as.environment("package:ironbark"))
    # The original lends its data, and must not be attached.
    scope$require <- function(...) TRUE
    scope$data <- function(..., package = c("datasets", "randomForest")) {
      # R CMD check can't read a plain call of `data()` that has dots.
      do.call(utils::data, c(substitute(...()), list(package = package, envir = scope)))
    }
    expect_no_warning(utils::capture.output(source(script, scope, print.eval = TRUE)))
    for (fit in Filter(function(x) inherits(x, "randomForest"), as.list(scope))) {
      expect_s3_class(fit, "ironbark_forest")
      n_forests <- n_forests + 1
    }
  }
  expect_gt(n_forests, 20)
})
