d <- explain_data()
predictors <- c("a", "b", "f", "o")

expect_enumerated <- function(fit, value = fit$frame$yval, class = NULL) {
  rows <- d[c(1:2, which(is.na(d$a))[1:2], which(rowSums(is.na(d)) > 1)[1:2]), ]
  nodes <- single_nodes(fit, rows, value)
  shap <- tree_shap(fit, rows)
  if (!is.null(class)) shap <- shap[[class]]
  by_subsets <- function(row) shapley_values(function(known) mean_given(nodes, row, known), 4)
  expect_equal(unname(shap[, predictors]), t(sapply(1:6, by_subsets)), tolerance = 1e-12)
  expect_equal(attr(shap, "baseline"), unname(mean_given(nodes, 1, logical(4))))
  expect_equal(shap_totals(tree_shap(fit, d)), predict(fit, d), tolerance = 1e-12)
}

test_that("a tree's values are those of all subsets, however it treats missing values", {
  for (usesurrogate in 0:2) {
    expect_enumerated(rpart(y ~ a + b + f + o, d, w, cp = 0.005, usesurrogate = usesurrogate))
  }
  expect_enumerated(prune(rpart(y ~ a + b + f + o, d, cp = 0), cp = 0.05))
  expect_enumerated(rpart(cbind(z, count) ~ a + b + f + o, d, method = "poisson"))
  expect_enumerated(tree(y ~ a + b + f + o, d, w))
})

test_that("so are those of each class, with priors and losses", {
  parms <- list(prior = c(0.6, 0.3, 0.1), loss = matrix(c(0, 1, 2, 3, 0, 1, 1, 1, 0), 3))
  fit <- rpart(class ~ a + b + f + o, d, parms = parms)
  expect_enumerated(fit, fit$frame$yval2[, 6], "mid")
  fit <- tree(two ~ a + b + f + o, d)
  for (class in 1:2) expect_enumerated(fit, fit$frame$yprob[, class], class)
})

test_that("so are those of a survival tree, and of a tree with an offset", {
  fit <- rpart(y ~ a + b + f + o + offset(z), d, cp = 0.005)
  expect_enumerated(fit)
  skip_if_not_installed("survival")
  expect_enumerated(rpart(survival::Surv(1 / y^2, z > 0.2) ~ a + b + f + o, d, w))
})

# Four predictors with holes, of which one has more levels than a mask holds.
wide <- transform(d, b = factor(round(40 * (y + z))))
shown <- c(1:2, which(is.na(d$a))[1L], which(is.na(d$f))[1L], which(is.na(d$o))[1L])

# The baseline and the values of the `shown` rows, a column for each.
enumerated_forest <- function(fit, leaf_value = NULL) {
  trees <- lapply(seq_len(fit$ntree), forest_nodes, fit, wide, predictors, leaf_value)
  vapply(shown, function(row) {
    worth <- function(known) mean(vapply(trees, mean_given, 0, row, known))
    c(worth(logical(4)), shapley_values(worth, 4))
  }, numeric(5))
}

with_baseline <- function(shap) {
  unname(rbind(attr(shap, "baseline"), t(shap[shown, predictors])))
}

wide_forest <- function(response, ...) {
  formula <- reformulate(predictors, response)
  seeded_forest(formula, wide, weights = wide$w, ntree = 3, keep.inbag = TRUE, ...)
}

test_that("a forest's values are those of all subsets, with factors, holes and weights", {
  expect_gt(nlevels(wide$b), 53)
  fit <- wide_forest("y")
  expect_true(all(varUsed(fit) > 0))
  expected <- enumerated_forest(fit, function(draws) weighted.mean(wide$y, draws))
  expect_equal(with_baseline(tree_shap(fit, wide)), expected, tolerance = 1e-12)

  fit <- seeded_forest(y ~ a + b + f + o + offset(z), wide, ntree = 3, keep.inbag = TRUE)
  expected <- enumerated_forest(fit, function(draws) weighted.mean(wide$y - wide$z, draws))
  expect_equal(with_baseline(tree_shap(fit, wide)), expected, tolerance = 1e-12)

  skip_if_not_installed("survival")
  fit <- wide_forest("survival::Surv(1 / y^2, z > 0.2)")
  expect_equal(with_baseline(tree_shap(fit, wide)), enumerated_forest(fit), tolerance = 1e-12)
})

test_that("so are those of each class's share, which `classwt` reweights as documented", {
  for (response in c("two", "class")) {
    y <- wide[[response]]
    fit <- wide_forest(response, nodesize = 8)
    shares <- lapply(levels(y), function(class) {
      enumerated_forest(fit, function(draws) weighted.mean(y == class, draws))
    })
    expect_equal(unname(lapply(tree_shap(fit, wide), with_baseline)), shares, tolerance = 1e-12)

    priors <- seq_along(shares)
    weighted <- Map(`*`, shares, priors / tapply(wide$w, y, sum))
    total <- Reduce(`+`, weighted)
    expected <- lapply(weighted, function(own) {
      baseline <- own[1, 1] / total[1, 1]
      unname(rbind(baseline, sweep((own - baseline * total)[-1, ], 2, colSums(total), "/")))
    })
    shap <- tree_shap(wide_forest(response, nodesize = 8, classwt = priors), wide)
    expect_equal(unname(lapply(shap, with_baseline)), expected, tolerance = 1e-12)
  }
})

test_that("every kind of forest adds up to its predictions", {
  set.seed(1)
  d$many <- factor(sample(70, 150, TRUE))
  d[3, c(predictors, "many")] <- NA
  adds_up <- function(fit, ...) {
    expect_equal(shap_totals(tree_shap(fit, d)), predict(fit, d, ...), tolerance = 1e-12)
  }
  adds_up(randomForest(y ~ a + log(b) + f + o + many, d, weights = w, ntree = 5))
  adds_up(randomForest(y ~ a + f + offset(z), d, ntree = 20, corr.bias = TRUE))
  adds_up(randomForest(two ~ a + b + f, d, ntree = 5), "prob")
  adds_up(randomForest(class ~ a + b + f, d, ntree = 5, nodesize = 9), "prob")
  adds_up(randomForest(class ~ a + b + f, d, ntree = 5, classwt = c(1, 5, 2)), "prob")
  adds_up(randomForest(two ~ a + b + f, d, ntree = 5, classwt = c(1, 5)), "prob")
  skip_if_not_installed("survival")
  adds_up(randomForest(survival::Surv(z, count > 1) ~ a + b + f, d, ntree = 5))
  adds_up(rpart(survival::Surv(z, count > 1) ~ a + b + f, d))
})

test_that("a very deep tree on very many predictors adds up", {
  x <- diag(120)
  set.seed(1)
  fit <- randomForest(x, 1.1^(1:120), ntree = 1, mtry = 120, nodesize = 1, replace = FALSE,
    sampsize = 120
  )
  expect_equal(shap_totals(tree_shap(fit, x)), predict(fit, x), tolerance = 1e-12)
})

test_that("a row's values depend on neither the threads nor the other rows", {
  set.seed(1)
  fit <- randomForest(y ~ a + b + f + o, d, ntree = 20)
  on_threads <- function(n) {
    withr::with_options(list(ironbark.threads = n), tree_shap(fit, d[1:99, ]))
  }
  expect_identical(on_threads(1), on_threads(2))
  expect_identical(tree_shap(fit, d[77, ])[1, ], on_threads(1)[77, ])
})

test_that("the result names the formula's predictors and keeps their values", {
  fit <- rpart(mpg ~ log(wt) + factor(am) + offset(hp / 100), mtcars, maxsurrogate = 0)
  shap <- tree_shap(fit, mtcars[1:2, ])
  expect_true(is.matrix(shap))
  expect_identical(dimnames(shap), list(rownames(mtcars)[1:2], names(attr(shap, "data"))))
  expect_equal(as.list(attr(shap, "data")), list(
    `log(wt)` = log(mtcars$wt[1:2]), `factor(am)` = factor(c(1, 1), 0:1), `(offset)` = c(1.1, 1.1)
  ))
  expect_equal(shap_totals(shap), predict(fit, mtcars[1:2, ]))
  expect_identical(tree_shap(fit, mtcars[1:2, c("wt", "hp")])[, ], shap[, ])
  expect_output(print(shap), "Baseline: 18.6")
  expect_identical(dim(tree_shap(fit, mtcars[0, ])), c(0L, 3L))
  stump <- tree_shap(prune(rpart(Species ~ ., iris), cp = 1), iris[1, ])
  expect_equal(shap_totals(stump), c(setosa.1 = 1, versicolor.1 = 1, virginica.1 = 1) / 3)
})

test_that("what can't be explained is refused", {
  fit <- randomForest(mpg ~ ., mtcars, ntree = 2)
  expect_error(tree_shap(fit), "`newdata`", class = "ironbark_error_argument")
  expect_error(tree_shap(lm(mpg ~ wt, mtcars), mtcars), class = "ironbark_error_argument")
  expect_error(tree_shap(fit, mtcars[1]), "lacks", class = "ironbark_error_data")
  broken <- fit
  broken$ensemble$trees$link[1] <- 2000L
  expect_error(tree_shap(broken, mtcars), "damaged", class = "ironbark_error_fit")
  fit$ensemble$trees$draws[] <- 0L
  expect_error(tree_shap(fit, mtcars), "Refit", class = "ironbark_error_fit")
})
