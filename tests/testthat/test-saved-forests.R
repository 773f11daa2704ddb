# Each stored format predicts as it did, to the last bit. fixtures/save-forests.R makes these files.

for (format in seq_len(forest_format)) {
  saved <- readRDS(test_path("fixtures", sprintf("forests-format-%d.rds", format)))

  test_that(paste("format", format, "predicts exactly as it did"), {
    for (name in names(saved$fits)) {
      fit <- saved$fits[[name]]
      for (type in names(saved$predictions[[name]])) {
        predicted <- predict(fit, saved$new, type, nodes = TRUE)
        expect_identical(predicted, saved$predictions[[name]][[type]])
      }
      expect_identical(predict(fit), fit$predicted)
      expect_identical(nrow(getTree(fit, 2)), treesize(fit, terminal = FALSE)[2])
    }
  })

  test_that(paste("format", format, "grows, and keeps its old trees"), {
    grown <- grow(saved$fits$number, 3, data = saved$data)
    each <- function(fit) predict(fit, saved$new, predict.all = TRUE)$individual
    expect_identical(each(grown)[, 1:7], each(saved$fits$number))
  })
}

test_that("what format 1 lacks the data for asks for a new fit", {
  saved <- readRDS(test_path("fixtures", "forests-format-1.rds"))
  expect_error(predict(saved$fits$number, saved$new, type = "interval"), "Refit")
  expect_error(grow(saved$fits$weighted, 1, data = saved$data), "Refit")
})
