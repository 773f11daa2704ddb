# A fit that a release saved opens in every later one. fixtures/save-fits.R makes these files.

releases <- dir(test_path("fixtures"), "^fits-.*[.]rds$", full.names = TRUE)

test_that("each release's fits are kept", {
  expect_true(all(c("fits-0.1.0.rds", "fits-0.2.0.rds") %in% basename(releases)))
})

test_that("what 0.2.0 added is kept too, and its rows are found again", {
  saved <- readRDS(test_path("fixtures", "fits-0.2.0.rds"))
  air <- saved$data
  expect_equal(predict(saved$fits$forest_number, air, type = "interval"), saved$intervals)
  curves <- lapply(saved$fits[names(saved$curves)], predict, air, "survival", times = 50)
  expect_equal(curves, saved$curves)
  expect_equal(lapply(saved$fits, tree_shap, air[1:3, ]), saved$shap)
  expect_identical(grow(saved$fits$forest_class, 2, data = air)$ntree, 7)
  expect_equal(predict(saved$tuning, air), saved$tuned_predictions)
  expect_identical(nrow(xpred.rpart(saved$fits$rpart_small, saved$folds, data = air)), nrow(air))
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
