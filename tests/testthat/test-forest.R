test_that("each split is the best one for its bag", {
  d <- forest_data(60)
  x <- d$x[c("u", "k", "noise")]
  impurity <- list(
    number = function(y) sum((y - mean(y))^2),
    class = function(y) length(y) * (1 - sum(prop.table(table(y))^2))
  )
  for (type in names(impurity)) {
    fit <- seeded_forest(x, d[[type]], ntree = 5, mtry = 3, maxnodes = 2, keep.inbag = TRUE)
    best_gain <- function(counts) {
      rows <- rep(1:60, counts)
      y <- d[[type]][rows]
      left <- function(column) lapply(sort(unique(column))[-1], function(cut) column < cut)
      remains <- function(side) impurity[[type]](y[side]) + impurity[[type]](y[!side])
      impurity[[type]](y) - min(vapply(unlist(lapply(x[rows, ], left), FALSE), remains, 0))
    }
    gains <- apply(fit$inbag, 2L, best_gain)
    expect_equal(vapply(fit$ensemble$trees, `[[`, 0, "gain"), gains)
    expect_equal(sum(fit$importance), mean(gains))
  }
})

test_that("the seed decides the forest, whatever the threads", {
  d <- forest_data(400, missing = 0.05)
  fit <- function(threads, y, seed = 1) {
    withr::local_options(ironbark.threads = threads)
    seeded_forest(d$x, y, ntree = 150, localImp = TRUE, proximity = TRUE, seed = seed)
  }
  for (y in d[c("number", "class")]) {
    expect_identical(fit(1, y), fit(2, y))
  }
  expect_false(identical(fit(2, y)$votes, fit(2, y, seed = 2)$votes))
})

test_that("a formula gives the forest of x and y", {
  d <- forest_data()
  data <- cbind(d$x, y = d$class, w = rep(1:2, 60))
  by_formula <- withr::with_seed(1, randomForest(y ~ . - w, data, weights = w, ntr = 10, imp = 1))
  by_columns <- seeded_forest(d$x, d$class, weights = data$w, ntree = 10, importance = TRUE)
  expect_identical(forest_results(by_formula), forest_results(by_columns))
  expect_s3_class(by_formula, c("ironbark_forest", "randomForest"), exact = TRUE)

  fit <- data |> randomForest(formula = y ~ u, ntree = 3)
  expect_identical(update(fit, ntree = 4)$ntree, 4)
  expect_identical(model.frame(fit)$u, data$u)
  expect_error(model.frame(by_columns), class = "ironbark_error_fit")
})

test_that("nodesize counts distinct rows for classes, and draws for numbers", {
  x <- data.frame(x = 1:60)
  smallest_split <- function(y, size_of) {
    fit <- seeded_forest(x, y, ntree = 40, nodesize = 7, keep.inbag = TRUE)
    leaves <- predict(fit, x, nodes = TRUE)
    min(vapply(1:40, function(b) {
      tree <- getTree(fit, b)
      sizes <- tapply(size_of(fit$inbag[, b]), factor(attr(leaves, "nodes")[, b], 1:200), sum)
      inner <- which(tree[, "status"] != -1)
      for (node in rev(inner)) sizes[node] <- sum(sizes[tree[node, 1:2]])
      min(sizes[inner])
    }, 0))
  }
  expect_identical(smallest_split(sin(1:60), identity), 8)
  expect_identical(smallest_split(factor(1:60 %% 3), sign), 8)
  expect_identical(treesize(seeded_forest(x, sin(1:60), ntree = 3, nodesize = 100)), rep(2L, 3))
  expect_identical(treesize(seeded_forest(x, sin(1:60), ntree = 3, maxnodes = 5)), rep(5L, 3))
})

test_that("classwt weighs each draw by its prior over its class's share", {
  y <- factor(rep(c("a", "b"), c(90, 10)))
  x <- data.frame(x = rep(0, 100))
  winner <- function(...) {
    fit <- randomForest(x, y, ntree = 1, replace = FALSE, sampsize = c(45, 10), ...)
    as.character(predict(fit, x[1, , drop = FALSE]))
  }
  expect_identical(winner(), "a")
  # Half of one class against all of the other.
  expect_identical(winner(classwt = c(2.1, 1)), "a")
  expect_identical(winner(classwt = c(b = 1, a = 1.9)), "b")
})

test_that("degenerate data give root-only trees", {
  x <- data.frame(a = rep(1, 20), b = "k")
  expect_identical(treesize(randomForest(x, gl(2, 10), ntree = 3)), rep(1L, 3))
  constant <- randomForest(cbind(z = 1:20), rep(0.1, 20), ntree = 7)
  expect_identical(unname(predict(constant, cbind(z = 3))), 0.1)
  expect_identical(treesize(constant), rep(1L, 7))
  expect_identical(unname(predict(randomForest(x, rep("p", 20), ntree = 2), x)), gl(1, 20, 20, "p"))
  expect_output(print(randomForest(cbind(z = 1), 5, ntree = 2)), "regression")
  expect_length(predict(randomForest(mpg ~ 1, mtcars, ntree = 2), mtcars), 32)
})

test_that("unused classes are kept, with no votes", {
  y <- factor(iris$Species, c("none", "setosa", "versicolor", "gap", "virginica"))
  fit <- seeded_forest(iris[1:4], y, ntree = 20, classwt = c(1, 1, 1), importance = TRUE)
  expect_identical(levels(predict(fit, iris)), levels(y))
  expect_identical(unname(colSums(predict(fit, iris, type = "prob"))[c(1, 4)]), c(0, 0))
  expect_lt(fit$err.rate[20, "OOB"], 0.12)
})

test_that("a factor may have any number of levels", {
  withr::local_seed(1)
  x <- data.frame(f = factor(rep(1:300, 10)))
  y <- factor(sample(3, 300, TRUE)[x$f])
  expect_lt(randomForest(x, y, ntree = 15)$err.rate[15, "OOB"], 0.01)
  expect_gt(randomForest(x, as.double(y), ntree = 15)$rsq[15], 0.99)
})

test_that("the scale of the response changes no partition", {
  d <- forest_data()
  leaves <- function(y) walked_leaves(seeded_forest(d$x, y, ntree = 3, nodesize = 20), d$x)
  for (y in list(d$number * 1e160, d$number * 1e-160, d$number + 1e9)) {
    expect_identical(at_any_scale(leaves(y)), leaves(d$number))
  }
})

test_that("trees have no limit on their depth", {
  x <- data.frame(x = 1:200)
  fit <- randomForest(x, 4^(1:200), ntree = 1, nodesize = 1, replace = FALSE, sampsize = 200)
  expect_identical(unname(predict(fit, x)), 4^(1:200))
})

test_that("a forked child can grow a forest", {
  skip_on_os("windows")
  votes <- function(seed) seeded_forest(iris[1:4], iris$Species, ntree = 20, seed = seed)$votes
  here <- lapply(1:2, votes)
  expect_identical(parallel::mclapply(1:2, votes, mc.cores = 2), here)
})

test_that("a time limit stops a long job", {
  withr::local_options(ironbark.threads = 1)
  d <- forest_data(20000)
  withr::defer(setTimeLimit())
  expect_error({
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    randomForest(d$x, d$number, ntree = 2000)
  }, "time limit")
})

test_that("a large bootstrap sample is split at its best cut, for any number of classes", {
  withr::local_seed(1)
  x <- data.frame(k = sample(300, 8000, TRUE))
  gini <- function(counts) rowSums(counts) - rowSums(counts^2) / rowSums(counts)
  for (n_classes in c(2, 3, 5, 26)) {
    y <- factor(sample(n_classes, 8000, TRUE))
    fit <- randomForest(x, y, ntree = 1, maxnodes = 2, keep.inbag = TRUE)
    drawn <- rep(seq_along(y), fit$inbag[, 1])
    below <- apply(table(x$k[drawn], y[drawn]), 2, cumsum)
    whole <- below[rep(nrow(below), nrow(below)), ]
    gains <- gini(whole) - gini(below) - gini(whole - below)
    expect_equal(c(fit$importance), max(gains, na.rm = TRUE))
  }
})
