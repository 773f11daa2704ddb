saved <- readRDS(test_path("fixtures", "states-0.1.0.rds"))

test_that("every kind of state that release 0.1.0 kept still does what it did", {
  for (i in seq_along(saved$uses)) {
    use <- saved$uses[[i]]
    expect_equal(eval(use, saved), saved$results[[i]], label = deparse1(use))
  }
  expect_equal(predict(saved$fits$levelled, saved$data), predict(saved$fits$levelled))
})

test_that("a migrated fit has a record like a new one's, and no other state", {
  for (old in saved$fits[c("rpart", "tree", "forest")]) {
    fit <- open_fit(old, NULL)
    new <- rpart(old$terms, saved$data)
    expect_named(fit$ironbark, names(new$ironbark))
    parts <- c("name", "variable", "column", "header", "kind")
    expect_identical(fit$ironbark$predictors[parts], new$ironbark$predictors[parts])
    expect_setequal(names(attributes(fit$terms)), names(attributes(new$terms)))
    expect_setequal(names(attributes(fit)), c("names", "class", "xlevels"))
    expect_identical(open_fit(fit, NULL), fit)
  }
})

test_that("without a fingerprint, changed rows are known by their response and their nodes", {
  for (data in list(saved$data[32:1, ], transform(saved$data, wt = rev(wt), sizes = 0 * sizes))) {
    expect_refused(cv.tree(saved$fits$tree, data = data), "data", "have changed")
    expect_refused(xpred.rpart(saved$fits$rpart, data = data), "data", "have changed")
  }
})
