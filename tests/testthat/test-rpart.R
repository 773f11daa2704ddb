test_that("the object is the original's, whatever it is asked to keep", {
  skip_if_not_installed("survival")
  cases <- list(
    list(Mileage ~ Price + Country + Reliability, cu.summary, weights = quote(Price)),
    list(Kyphosis ~ ., kyphosis, subset = quote(Age > 10)),
    list(skips ~ Opening + Mask + offset(log(as.integer(Panel))), solder, method = "poisson"),
    list(survival::Surv(pgtime, pgstat) ~ age + ploidy, stagec)
  )
  keeps <- list(list(), list(model = TRUE), list(model = TRUE, y = TRUE), list(x = TRUE, y = FALSE))
  for (case in cases) {
    for (keep in keeps) {
      both <- do.call(fit_with_both, c(case, keep, xval = 0))
      expect_equal_fits(both$ours, both$theirs)
      expect_s3_class(both$ours, c("ironbark_rpart", "rpart"), exact = TRUE)
    }
  }
})

test_that("the call is matched, and the signatures are the original's", {
  both <- fit_with_both(mpg ~ wt, mtcars, cp = 0.1)
  expect_identical(both$ours$call, both$theirs$call)
  for (name in c("rpart", "snip.rpart")) {
    expect_identical(formals(get(name)), formals(getExportedValue("rpart", name)))
  }
  expect_identical(as.list(formals(xpred.rpart)), c(formals(rpart::xpred.rpart), list(data = NULL)))
  # Our own come after the dots, where no call written for the original can match them.
  own <- list(maxleaves = NULL, lookahead = FALSE, monotone = NULL)
  expect_identical(as.list(formals(rpart.control)), c(formals(rpart::rpart.control), own))
  extended <- c(formals(rpart::prune.rpart), list(leaves = NULL))
  expect_identical(as.list(formals(prune.rpart)), extended)
})

test_that("unsplit trees and responses of other types are the original's", {
  cases <- list(
    list(mpg ~ wt, mtcars, cp = 1), list(Kyphosis ~ ., kyphosis, cp = 0.5),
    list(am == 1 ~ wt, mtcars), list(am ~ wt, mtcars, method = "c"),
    list(am == 1 ~ wt, mtcars, method = "class"), list(Start ~ Age + offset(Number), kyphosis)
  )
  for (case in cases) {
    both <- do.call(fit_with_both, case)
    expect_equal_fits(both$ours, both$theirs)
  }
})

test_that("a fit leaves the generator as the original does", {
  state_after <- function(fitter, ...) {
    withr::with_seed(1, {
      fitter(Mileage ~ Price, cu.summary, ...)
      .Random.seed
    })
  }
  for (settings in list(list(), list(xval = 0), list(xval = 1), list(xval = 99), list(cp = 1))) {
    expect_identical(
      do.call(state_after, c(rpart, settings)), do.call(state_after, c(rpart::rpart, settings))
    )
  }
})

test_that("a model frame can stand in for the formula and the data", {
  first <- rpart(Mileage ~ log(Price) + Type, cu.summary, model = TRUE, xval = 0)
  again <- rpart(model = first$model, xval = 0)
  expect_identical(again$frame, first$frame)
  expect_identical(predict(again, cu.summary), predict(first, cu.summary))
})

test_that("bad arguments are named, in the user's call", {
  fit <- function(...) rpart(mpg ~ wt + hp, mtcars, ...)
  bad <- list(
    method = "gini", model = NA, x = "yes", y = NULL, control = 5, cost = 1, cost = c(1, 0)
  )
  for (i in seq_along(bad)) {
    error <- expect_error(do.call(fit, bad[i]), names(bad)[i], class = "ironbark_error_argument")
    expect_identical(conditionCall(error)[[1]], quote(rpart))
  }
})

test_that("text is no response for regression", {
  expect_error(rpart(as.character(cyl) ~ wt, mtcars, method = "anova"), "not text")
})

test_that("degenerate data gives a root that prints and predicts", {
  data <- data.frame(y = 0.1, z = 1:30, class = "a", constant = 1)
  fits <- list(
    rpart(y ~ z, data), rpart(class ~ z, data), rpart(z ~ y, data[1, ]),
    rpart(z ~ constant, data), rpart(z ~ 1, data), rpart(0 * z ~ z, data, method = "poisson")
  )
  for (i in seq_along(fits)) {
    expect_output(print(fits[[i]]), "1) root", fixed = TRUE)
    expect_output(summary(fits[[i]]), "Node number 1")
    expect_equal(predict(fits[[i]], data[1:2, ], "vector"), rep(c(0.1, 1, 1, 15.5, 15.5, 0)[i], 2))
  }
})

test_that("only the depth of 30 warns when it stops a split", {
  data <- data.frame(x = 1:40, y = 4^(1:40))
  grow <- function(...) rpart(y ~ x, data, minsplit = 2, cp = -1, xval = 0, ...)
  expect_warning(fit <- grow(), class = "ironbark_warning_depth")
  expect_identical(floor(log2(max(as.integer(row.names(fit$frame))))), 30)
  expect_no_warning(grow(maxdepth = 29))
})

test_that("a saved fit holds nothing of its maker, and works when read back", {
  make <- function() {
    unrelated <- runif(1e5)
    cars <- mtcars
    formula <- mpg ~ wt
    list(rpart(formula, cars), do.call(rpart, list(formula, cars)))
  }
  for (fit in make()) {
    fit$functions <- lapply(fit$functions, utils::removeSource)
    saved <- serialize(fit, NULL)
    expect_lt(length(saved), 1e5)
    fit <- unserialize(saved)
    expect_identical(model.frame(fit)$wt, mtcars$wt)
    expect_identical(predict(fit, mtcars), predict(fit))
    expect_identical(nrow(xpred.rpart(fit)), 32L)
  }
})
