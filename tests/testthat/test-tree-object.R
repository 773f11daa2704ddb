test_that("cuts keep their full precision through pruning and saving", {
  d <- data.frame(x = 20240100 + 1:40, y = rep(c(0, 1, 10, 12), each = 10))
  fit <- unserialize(serialize(prune.tree(tree(y ~ x, d), best = 3), NULL))
  expect_equal(tree_routing(fit)$splits[, "index"], 20240100 + c(20.5, 30.5), tolerance = 0)
  expect_equal(unname(predict(fit, d)), rep(c(0.5, 10, 12), c(20, 10, 10)))
})

test_that("damaged and foreign fits are refused", {
  fit <- tree(Species ~ ., iris)
  shortened <- renumbered <- unclassified <- fit
  shortened$frame <- fit$frame[-2, ]
  row.names(renumbered$frame) <- seq_len(nrow(fit$frame))
  unclassified$frame$yval[2] <- NA
  expect_refused(predict(shortened, iris), "fit", "damaged")
  expect_refused(predict(renumbered, iris), "fit", "damaged")
  expect_refused(prune.misclass(unclassified), "fit", "damaged")
  expect_refused(prune.tree(lm(mpg ~ wt, mtcars)), "argument", "ironbark's `tree\\(\\)`")
})
