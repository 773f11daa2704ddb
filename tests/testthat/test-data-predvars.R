sloped <- withr::with_seed(1, {
  d <- data.frame(x = runif(120, 1, 9), z = rnorm(120), g = sample(c("a", "b", "c"), 120, TRUE))
  transform(d, y = x + z + (g == "b"))
})

test_that("what a term takes from the whole column is fixed at training", {
  rates <- c(a = 1, b = 5, c = 2)
  settings <- list(power = 2)
  terms <- expression(
    I(scale(x)), base::scale(x), scale(x)[, 1], as.numeric(scale(log(x))), I(x - mean(x)),
    I((x - min(x)) / diff(range(x))), I(x > median(x)), pmin(x, quantile(x, 0.8)), cut(x, 4),
    cut(x, 3, labels = FALSE), cut(x, quantile(x), include.lowest = TRUE), as.integer(factor(g)),
    relevel(as.factor(g), "b"), factor(g, labels = c("A", "B", "C")), poly(x, 3)[, 2],
    stats::poly(x, 2), splines::ns(x, 3), I(x - mean(sloped$x)), rates[g], I(x^settings$power),
    I(z + x / stats::sd(x)), sapply(x, function(v) v^settings$power), ifelse(z > mean(z), x, -x)
  )
  for (term in terms) {
    for (fitter in fitters) {
      fit <- fitter(eval(bquote(y ~ .(term))), sloped)
      whole <- predict(fit, sloped)
      if (!inherits(fit, "randomForest")) expect_equal(whole, predict(fit), ignore_attr = TRUE)
      for (rows in list(7L, which(sloped$x > 7), which(sloped$g == "c"))) {
        expect_equal(predict(fit, sloped[rows, ]), whole[rows], label = deparse(term))
      }
    }
  }
})

test_that("a term that depends on the other rows fits, and refuses new ones", {
  centred <- function(v) v - mean(v)
  clipped <- function(v) pmin(v, stats::quantile(v, 0.97))
  terms <- expression(
    rank(x), cumsum(x), ave(x, g), centred(x), clipped(x), seq_along(x), c(0, diff(x)), rev(x),
    stats::ecdf(x)(x), I(x + duplicated(g))
  )
  for (term in terms) {
    for (fitter in fitters) {
      fit <- fitter(eval(bquote(y ~ .(term))), cbind(sloped[1:3], y = eval(term, sloped)))
      expect_length(predict(fit), 120L)
      expect_refused(predict(fit, sloped[1:9, ]), "data", "depends on the other rows")
    }
  }
  filled <- function(v) replace(v, is.na(v), mean(v, na.rm = TRUE))
  fit <- rpart(y ~ filled(x), transform(sloped, x = replace(x, 50, NA)))
  expect_refused(predict(fit, sloped[1:9, ]), "data", "depends on the other rows")
  fit <- rpart(model = model.frame(y ~ I(x - mean(x)), sloped))
  expect_refused(predict(fit, sloped[1:9, ]), "data", "depends on the other rows")
})

test_that("trying a term out leaves the generator as the original does", {
  seed_after <- function(fitter) {
    withr::with_seed(1, list(fitter(y ~ jitter(x), sloped)$cptable, .Random.seed))
  }
  expect_equal(seed_after(rpart), seed_after(rpart::rpart))
})

test_that("missing values keep the level that na.tree.replace() gave them", {
  d <- transform(chickwts, feed = replace(feed, feed == "casein", NA))
  for (fitter in c(tree, rpart)) {
    fit <- fitter(weight ~ feed, d, na.action = na.tree.replace)
    expect_equal(expect_silent(predict(fit, d)), predict(fit))
    expect_equal(unname(predict(fit, data.frame(feed = NA))), mean(d$weight[is.na(d$feed)]),
      tolerance = 0.02
    )
  }
})

test_that("a difference of times keeps the unit that it had in training", {
  start <- as.POSIXct("2024-01-01", tz = "UTC")
  d <- data.frame(end = start + 3600 * 2:81, y = rep(c(0, 10), each = 40))
  formulas <- c(
    y ~ as.numeric(end - start), y ~ I(end - start > 41), y ~ I(end - start),
    y ~ as.numeric(difftime(end, start)), y ~ as.numeric(end - min(end))
  )
  for (formula in formulas) {
    for (fitter in fitters) {
      expect_equal(unname(predict(fitter(formula, d), d[c(30, 70), ])), c(0, 10))
    }
  }
})

test_that("a term that reads other rows is blamed, and not its constants", {
  k <- 2
  expect_refused(predict(rpart(dist ~ rank(speed / k), cars), cars), "data", "the other rows")
})
