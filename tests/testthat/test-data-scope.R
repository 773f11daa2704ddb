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
