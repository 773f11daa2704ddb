test_that("no name is defined twice, as the later file would win without a word", {
  files <- Sys.glob(test_path("..", "..", "R", "*.R"))
  skip_if(length(files) == 0, "The sources are not here.")
  code <- do.call(c, lapply(files, parse, keep.source = FALSE))
  assignments <- Filter(function(expr) call_name(expr) == "<-", code)
  names <- vapply(assignments, function(expr) deparse1(expr[[2]]), "")
  expect_true("rpart" %in% names)
  expect_identical(names[duplicated(names)], character())
})
