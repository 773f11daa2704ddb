skip_if_not_installed("randomForest")

test_that("the original's predict() and getTree() agree with ours", {
  d <- forest_data(missing = 0.1)
  new <- forest_data(80, seed = 2)$x
  for (y in d[c("number", "class")]) {
    data <- cbind(d$x, y = y)
    fits <- list(
      seeded_forest(d$x, y, ntree = 15), randomForest(y ~ log(u) + f + o, data, ntree = 15)
    )
    for (fit in fits) {
      original <- suppressWarnings(as_randomForest(fit), classes = "ironbark_warning_votes")
      expect_false(inherits(original, "ironbark_forest"))
      type <- if (is.factor(y)) "vote" else "response"
      theirs <- getS3method("predict", "randomForest", envir = asNamespace("randomForest"))
      expect_equal(c(theirs(original, new, type = type)), c(predict(fit, new, type = type)))
      ours <- pmin(getTree(fit, 3), .Machine$double.xmax)
      expect_equal(randomForest::getTree(original, 3), ours, ignore_attr = "missing.left")
    }
  }
})

test_that("the layout has the original's parts", {
  data <- transform(mtcars, cyl = factor(cyl), am = factor(am))
  for (formula in c(mpg ~ wt + cyl, am ~ wt + cyl)) {
    ours <- suppressWarnings(as_randomForest(randomForest(formula, data, ntree = 2)))
    arguments <- list(formula, data, ntree = 2)
    theirs <- do.call(randomForest::randomForest, arguments, envir = globalenv())
    expect_identical(class(ours), class(theirs))
    types <- lapply(theirs$forest, typeof)
    expect_identical(lapply(ours$forest, typeof)[names(types)], types)
    expect_identical(ours$forest[c("ncat", "xlevels")], theirs$forest[c("ncat", "xlevels")])
  }
})

test_that("what the layout cannot hold is refused", {
  convert <- function(...) as_randomForest(seeded_forest(..., ntree = 2))
  expect_error(convert(data.frame(f = gl(54, 2)), 1:108), "53 levels: `f`")
  expect_error(convert(mpg ~ wt + offset(hp), mtcars), "offset")
  expect_error(convert(mpg ~ poly(wt, 2), mtcars), "matrix")
  expect_error(convert(iris[1:4], iris$Species, classwt = 1:3), "`classwt`")
  shallow <- seeded_forest(iris[1:4], iris$Species, ntree = 2, maxnodes = 2)
  expect_error(as_randomForest(shallow), "shares of the classes")
  expect_s3_class(as_randomForest(shallow, votes = TRUE), "randomForest")
})
