skip_if_not_installed("vip")

test_that("a tree()'s importance is the fall in deviance at each predictor's splits", {
  fit <- tree(mpg ~ wt + qsec + am, mtcars, mincut = 10, minsize = 30)
  heavy <- predict(fit) < mean(mtcars$mpg)
  table <- vip::vi(fit)
  expect_identical(table$Variable, c("wt", "qsec", "am"))
  expect_equal(table$Importance, c(anova(lm(mtcars$mpg ~ heavy))$`Sum Sq`[1], 0, 0))
  expect_s3_class(vip::vip(fit), "ggplot")
})

test_that("a forest's is what vip's own method gives", {
  skip_if_not_installed("randomForest")
  for (formula in c(Species ~ ., Petal.Width ~ .)) {
    fit <- seeded_forest(formula, iris, ntree = 10, importance = TRUE)
    theirs <- structure(fit, class = "randomForest")
    expect_equal(vip::vi(fit), vip::vi(theirs))
    expect_equal(vip::vi(fit, type = 2), vip::vi(theirs, type = 2))
  }
})
