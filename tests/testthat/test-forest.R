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
    total_gain <- function(n) {
      n * sum(seeded_forest(x, d[[type]], ntree = n, mtry = 3, maxnodes = 2)$importance)
    }
    expect_equal(diff(c(0, vapply(1:5, total_gain, 0))), gains)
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

test_that("classwt reweights the sample's shares to its priors", {
  y <- factor(rep(c("a", "b"), c(90, 10)))
  x <- data.frame(x = rep(0, 100))
  predicted <- function(type, ...) {
    fit <- randomForest(x, y, ntree = 1, replace = FALSE, sampsize = c(45, 10), ...)
    unname(predict(fit, x[1, , drop = FALSE], type = type))
  }
  expect_equal(predicted("prob"), cbind(45, 10) / 55)
  expect_equal(predicted("prob", classwt = c(b = 3, a = 1)), cbind(0.25, 0.75))
  expect_identical(as.character(predicted("response", classwt = c(1.1, 1))), "a")
  expect_identical(as.character(predicted("response", classwt = c(1, 1.1))), "b")
  expect_equal(predicted("vote", classwt = c(1, 1.1)), cbind(0, 1))
})

test_that("equal classwt gives about equal errors by class", {
  withr::local_seed(1)
  y <- factor(rep(1:2, c(1800, 200)))
  x <- matrix(rnorm(10000), 2000) + 0.6 * as.integer(y)
  errors <- function(...) randomForest(x, y, ntree = 150, ...)$confusion[, "class.error"]
  expect_gt(diff(errors()), 0.6)
  expect_lt(abs(diff(errors(classwt = c(1, 1)))), 0.1)
})

test_that("a split learns where missing values go, and can part them from the rest", {
  withr::local_seed(1)
  x <- data.frame(u = runif(400), f = gl(4, 1, 400), other = runif(400))
  holes <- runif(400) < 0.3
  for (column in c("u", "f")) {
    holed <- x
    holed[holes, column] <- NA
    stump <- function(y) randomForest(holed, y, ntree = 5, mtry = 3, maxdepth = 1)
    is_low <- as.double(x[[column]]) <= median(as.double(x[[column]]))
    for (y in list(holes, holes | is_low, holes | !is_low)) {
      expect_gt(mean(predict(stump(factor(y)), holed) == y), 0.98)
    }
  }
  tree <- getTree(randomForest(data.frame(u = replace(x$u, holes, NA)), factor(holes), ntree = 1))
  expect_identical(tree[[1, "split point"]], Inf)
  expect_identical(attr(tree, "missing.left"), c(FALSE, NA, NA))
})

test_that("many levels do not win by chance, and are used if they tell something", {
  withr::local_seed(1)
  x <- data.frame(matrix(runif(4000), 1000), f = factor(sample(200, 1000, TRUE)))
  y <- 3 * x$X1 + 2 * x$X2 + rnorm(1000, sd = 0.5)
  mse <- function(x, y) randomForest(x, y, ntree = 60, mtry = 2)$mse[60]
  expect_lt(mse(x, y), 1.15 * mse(x[1:4], y))
  y <- y + 3 * rnorm(200)[x$f]
  expect_lt(mse(x, y), 0.4 * mse(x[1:4], y))
  x$f <- factor(1:1000)
  expect_lt(varUsed(randomForest(x, y, ntree = 20, maxdepth = 3))[5], 3)
})

test_that("a node whose columns cannot split it draws more, but only for a clear gain", {
  withr::local_seed(1)
  x <- data.frame(u = runif(200), matrix(0, 200, 20))
  sizes <- function(y) treesize(randomForest(x, y, ntree = 40, mtry = 1, maxdepth = 1))
  expect_setequal(sizes(x$u), 2L)
  x$u <- round(x$u)
  expect_lt(mean(sizes(rnorm(200)) == 2L), 0.3)
})

test_that("maxdepth limits the depth, and ranger's names get a hint", {
  expect_identical(treesize(seeded_forest(mag ~ ., quakes, ntree = 3, maxdepth = 2)), rep(4L, 3))
  expect_error(randomForest(mag ~ ., quakes, maxdepth = 0), "`maxdepth`")
  expect_error(randomForest(mag ~ ., quakes, num.trees = 5), "`ntree`")
  expect_error(randomForest(mag ~ ., quakes, save.memory = TRUE), "ranger.*no such setting")
  expect_error(randomForest(quakes[1:3], quakes$mag, max.depth = 5), "`maxdepth`")
  expect_error(randomForest(mag ~ ., quakes, importance = "permutation"), "importance = TRUE")
})

test_that("a monotone forest never moves the wrong way, whatever the other predictors are", {
  for (seed in 1:6) {
    d <- forest_data(300, missing = 0.1 * (seed %% 2), seed = seed)
    signs <- c(u = 1, k = -1, o = 1, noise = -1)
    y <- if (seed %% 3 == 0) factor(d$number > 4) else d$number
    fit <- seeded_forest(d$x, y, ntree = 10, monotone = signs, seed = seed)
    new <- forest_data(200, seed = seed + 10)$x
    score <- function(x) if (is.factor(y)) predict(fit, x, type = "prob")[, 2] else predict(fit, x)
    for (name in names(signs)) {
      other <- replace(new, name, list(rev(new[[name]])))
      move <- sign(as.double(other[[name]]) - as.double(new[[name]]))
      expect_true(all((score(other) - score(new)) * move * signs[[name]] >= 0))
    }
    expect_gt(cor(score(new), new$u), 0.3)
  }
  expect_error(randomForest(d$x, d$class, monotone = c(u = 1)), "two classes")
})

test_that("one huge response spoils no tree that leaves it out", {
  withr::local_seed(1)
  x <- data.frame(a = runif(200), b = runif(200))
  y <- replace((x$b > 0.5) + rnorm(200, 0, 0.1), 1, 1e170)
  fit <- at_any_scale(randomForest(x, y, ntree = 20, mtry = 2, maxnodes = 2, keep.inbag = TRUE))
  roots <- vapply(which(fit$inbag[1, ] == 0), function(k) getTree(fit, k)[1, "split var"], 0)
  expect_setequal(roots, 2)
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
