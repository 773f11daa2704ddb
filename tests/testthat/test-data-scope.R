test_that("free names leave out fields, packages and inline arguments", {
  expr <- quote(sapply(d$field[, 1], function(v, p = q) base::sqrt(v * k)))
  expect_setequal(free_names(expr), c("d", "q", "k"))
  calls <- paste0(c("sapply", "[", "$", "function", "::", "*"), "(")
  expect_setequal(free_names(expr, functions = TRUE), c(calls, "d", "q", "k"))
})

test_that("a fit made in the workspace keeps the workspace", {
  call <- quote(rpart(formula = Species ~ ., data = iris))
  expect_identical(environment(formula_data(call, globalenv(), NULL)$terms), globalenv())
})

test_that("only what the formula and the call use is kept", {
  make <- function() {
    unrelated <- runif(1e5)
    local_cars <- mtcars
    power <- 2
    depth <- 3
    nested <- function(x, n = depth) if (n == 0) x else nested(x, n - 1) + 1
    lift <- function(unrelated) nested(unrelated)^power
    heavy <- mtcars$wt > 2
    log <- "not the function"
    read_training(log(mpg) ~ lift(wt), local_cars, subset = heavy)$terms
  }
  terms <- make()
  expect_setequal(
    names(environment(terms)), c("local_cars", "lift", "heavy")
  )
  expect_lt(length(serialize(terms, NULL)), 4e5)
  expect_identical(environment(terms)$lift(1), 16)
})

test_that("a function from a local factory keeps its own variables", {
  make <- function() {
    unrelated <- runif(1e5)
    times <- function(k) function(x) x * k
    twice <- times(2)
    thrice <- times(3)
    read_training(mpg ~ twice(wt) + thrice(wt), mtcars)
  }
  training <- make()
  expect_lt(length(serialize(training$terms, NULL)), 4e5)
  expect_equal(unname(read_new(training, data.frame(wt = 1))$columns), list(2, 3))
})

test_that("a formula given through do.call() stays a formula, and finds its own variables", {
  local_formula <- function(power) mpg ~ I(wt^power)
  in_workspace <- stats::as.formula("mpg ~ wt", globalenv())
  for (fitter in c(rpart, tree, randomForest, tune_cp)) {
    expect_identical(do.call(fitter, list(in_workspace, quote(mtcars)))$call$formula, in_workspace)
    fit <- do.call(fitter, list(local_formula(2), quote(mtcars)))
    expect_type(fit$call[[1L]], "symbol")
    expect_equal(c(model.frame(update(fit)$call$formula, mtcars)[[2L]]), mtcars$wt^2)
  }
})

test_that("a fit made through do.call() holds none of the caller's variables", {
  saved_size <- function(fitter) {
    unrelated <- numeric(1e5)
    formula <- mpg ~ wt
    length(serialize(do.call(fitter, list(formula, quote(mtcars)))$call, NULL))
  }
  for (fitter in c(rpart, tree, randomForest, tune_cp)) {
    expect_lt(saved_size(fitter), 1000)
  }
})

secret_cases <- function() {
  withr::with_seed(1, data.frame(
    y = rnorm(60), x = runif(60), w = 1:2, id = factor(paste0("CASE-", 1:60)),
    site = c("SITE-A", "SITE-B", "SITE-C")
  ))
}

test_that("a saved fit holds no column that its formula does not use, and works without it", {
  makers <- alist(
    fitter(y ~ x, d), fitter(y ~ . - id - site - w, d), fitter(y ~ x, d[d$w > 0, ]),
    fitter(y ~ x, job$data), fitter(y ~ x, d, subset = site != substr(id, 1, 1), weights = w),
    fitter(d$y ~ d$x), fitter(d[, 1] ~ x, d), fitter(y ~ I(x - mean(d$x)), d),
    fitter(y ~ shifted(x), d), fitter(y ~ I(x * job$k), d), do.call(fitter, list(y ~ x, d)),
    lapply(c(y ~ x), fitter, data = d)[[1L]], fitter(y ~ x, d, na.action = keep_all)
  )
  make <- function(maker, fitter) {
    d <- secret_cases()
    job <- list(data = d, k = 2, key = "CASE-17")
    shifted <- function(v) v + job$k
    keep_all <- function(frame) frame
    eval(maker)
  }
  environment(make) <- list2env(list(secret_cases = secret_cases), parent = topenv())
  for (maker in makers) {
    for (fitter in c(rpart, tree, randomForest)) {
      fit <- make(maker, fitter)
      expect_false(holds_text(fit, "CASE-17") || holds_text(fit, "SITE-B"), label = deparse1(maker))
      expect_identical(model.frame(unserialize(serialize(fit, NULL)))[[1L]], secret_cases()$y)
    }
  }
})

test_that("a fit holds no predictors where the original's holds none", {
  d <- secret_cases()
  value <- writeBin(d$x[which.max(d$x)], raw(), endian = "big")
  fits <- c(lapply(fitters, function(fitter) fitter(global_formula("y ~ x"), d)), list(
    randomForest(d["x"], d$y, ntree = 2), tree(model = model.frame(global_formula("y ~ x"), d)),
    rpart(global_formula("y ~ c(0, x[-1])"), d)
  ))
  for (fit in fits) expect_false(holds_text(fit, value), label = deparse1(fit$call))
  expect_true(holds_text(rpart(global_formula("y ~ x"), d, model = TRUE), value))
})

test_that("sorting or editing a table in place changes no fit", {
  skip_if_not_installed("data.table")
  d <- data.table::as.data.table(secret_cases())
  d$w <- d$x + 1
  d$fold <- rep(1:3, 20)
  d$class <- factor(d$site)
  outside <- d$x
  fits <- list(
    rpart(y ~ x + offset(w), d, weights = w, xval = d$fold, model = TRUE, x = TRUE, y = TRUE),
    rpart(class ~ outside, d), tree(class ~ x, d, weights = w, subset = fold, model = TRUE),
    predict(tree(y ~ x, d), d, type = "tree", nwts = d$w), do.call(rpart, list(y ~ x, d)),
    randomForest(y ~ x, d, weights = w, strata = fold, sampsize = c(9, 9, 9), ntree = 2),
    randomForest(list(x = d$x), d$class, xtest = d, ytest = d$class, ntree = 2),
    tune_cp(y ~ x, d, folds = d$fold)
  )
  before <- lapply(fits, serialize, NULL)
  data.table::setorder(d, x)
  data.table::set(d, 1L, "y", 99)
  expect_identical(Map(identical, lapply(fits, serialize, NULL), before), as.list(!logical(8)))
})

test_that("no other column comes in with an object that do.call() puts in the call", {
  skip_if_not_installed("rsample")
  makers <- alist(
    do.call(rpart, list(y ~ x, as.list(d))), do.call(tree, list(y ~ x, list2env(d))),
    do.call(rpart, list(y ~ x, d, xval = k_fold(d, y ~ ., 3))),
    do.call(tune_cp, list(y ~ x, d, folds = rsample::vfold_cv(d, 3, repeats = 2)))$fit,
    do.call(rpart, list(y ~ x, d, na.action = function(frame) frame)),
    do.call(rpart, list(model = model.frame(y ~ x, d))), do.call(tree, list(model.frame(y ~ x, d))),
    rpart(y ~ x, d, subset = sapply(as.character(id), nzchar))
  )
  make <- function(maker, d) eval(maker)
  environment(make) <- topenv()
  d <- secret_cases()
  for (maker in makers) {
    fit <- make(maker, d)
    expect_false(holds_text(fit, "CASE-17"), label = deparse1(maker))
    expect_identical(model.frame(fit)[[1L]], d$y)
  }
  tuned <- make(quote(do.call(tune_cp, list(y ~ x, d, folds = list(k_fold(d, y ~ ., 3))))), d)
  expect_false(holds_text(tuned, "CASE-17"))
  expect_identical(update(tuned)$results, tuned$results)
  rescored <- make(quote(do.call(predict, list(tree(y ~ x, d), d, "tree"))), d)
  expect_false(holds_text(rescored, "CASE-17"))
})

test_that("fitting leaves the caller's formula and model frame as they were", {
  formula <- mpg ~ log(wt)
  frame <- model.frame(formula, mtcars)
  for (fitter in c(rpart, tree, randomForest)) {
    fitter(formula, frame)
    do.call(fitter, list(formula, frame))
    expect_identical(environment(formula), environment())
    expect_identical(environment(attr(frame, "terms")), environment())
  }
})
