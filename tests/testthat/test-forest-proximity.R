test_that("outlier() and MDSplot() give the original's figures", {
  skip_if_not_installed("randomForest")
  withr::local_pdf(NULL)
  fits <- list(
    seeded_forest(Species ~ ., iris, ntree = 50, proximity = TRUE),
    seeded_forest(iris[-5], ntree = 50)
  )
  for (fit in fits) {
    expect_equal(outlier(fit), randomForest::outlier(structure(fit, class = "randomForest")))
    for (k in 1:3) {
      expect_equal(MDSplot(fit, iris$Species, k), randomForest::MDSplot(fit, iris$Species, k))
    }
  }
  lopsided <- withr::with_seed(1, matrix(runif(200^2), 200))
  expect_equal(outlier(lopsided, gl(4, 50)), randomForest::outlier(lopsided, gl(4, 50)))
})

test_that("a prototype is one of those among which the original draws", {
  skip_if_not_installed("randomForest")
  withr::local_seed(1)
  for (n in c(30, 200)) {
    x <- matrix(rnorm(2 * n), n, dimnames = list(NULL, c("u", "v")))
    label <- sample(c("b", "a", "c"), n, TRUE)
    prox <- round(exp(-as.matrix(dist(x))), 1)
    ours <- classCenter(x, label, prox)
    theirs <- replicate(30, randomForest::classCenter(x, label, prox))
    expect_identical(dimnames(ours), dimnames(theirs)[1:2])
    expect_true(all(apply(apply(theirs == c(ours), c(1, 3), all), 1, any)))
  }
})

test_that("prototypes keep their columns' types", {
  x <- data.frame(n = c(1, 2, 9, 5, NA, 7), f = factor(c("p", "q", "q", "r", "r", "p")))
  x$day <- as.Date("2020-01-01") + 1:6
  label <- factor(rep(c("z", "a"), each = 3), c("a", "unused", "z"))
  expected <- data.frame(n = c(2, 6), f = x$f[c(2, 4)], day = x$day[c(2, 5)])
  rownames(expected) <- c("z", "a")
  expect_equal(classCenter(x, label, 1L * outer(label, label, "=="), 3), expected)
})

test_that("what has no proximities, or the wrong number, is refused", {
  fit <- randomForest(Species ~ ., iris, ntree = 2)
  expect_refused(outlier(fit), "fit", "proximity = TRUE")
  expect_refused(MDSplot(fit), "fit", "proximity = TRUE")
  expect_refused(outlier(diag(3), 1:2), "argument", "`cls`")
  expect_refused(outlier(matrix(1, 2, 3)), "argument", "square")
  expect_refused(classCenter(iris[-5], iris$Species, diag(3)), "argument", "3 rows")
  expect_refused(classCenter(iris[-5], iris$Species, diag(150), 151), "argument", "nNbr")
})
