# A fit that a release saved opens in every later one. fixtures/save-fits.R makes these files.

releases <- dir(test_path("fixtures"), "^fits-.*[.]rds$", full.names = TRUE)

test_that("the first release's fits are kept", {
  expect_true("fits-0.1.0.rds" %in% basename(releases))
})

for (path in releases) {
  saved <- readRDS(path)

  test_that(paste(basename(path), "predicts as it did"), {
    expect_equal(lapply(saved$fits, predict, saved$data), saved$predictions)
    expect_equal(predict(saved$fits$forest_number, saved$data, type = "quantile"), saved$quantiles)
  })

  test_that(paste(basename(path), "prunes as it did"), {
    smaller <- c(
      lapply(saved$fits[c("rpart_number", "rpart_class")], prune, cp = 0.05),
      lapply(saved$fits[c("tree_number", "tree_class")], prune.tree, best = 3)
    )
    expect_equal(lapply(smaller, predict, saved$data), saved$pruned_predictions)
  })

  test_that(paste(basename(path), "prints, and its forests combine"), {
    for (fit in saved$fits) expect_output(print(fit), "root|Number of trees")
    for (name in c("forest_number", "forest_class")) {
      doubled <- combine(saved$fits[[name]], saved$fits[[name]])
      expect_equal(predict(doubled, saved$data), saved$predictions[[name]])
    }
  })
}
