full_fit <- function(formula, data) rpart(formula, data, cp = 0, minsplit = 2, xval = 0)

test_that("cuts separate adjacent, huge and infinite values in the database", {
  largest <- .Machine$double.xmax
  x <- c(-Inf, -largest, -1e-300, 0, 5e-324, 0.1 + 0:3 * 2^-56, 1 / 3, 2^53 + c(0, 2), largest, Inf)
  data <- data.frame(x, y = seq_along(x) + 0.5)
  expect_identical(run_sql(full_fit(y ~ x, data), data), data$y)
  expect_identical(run_sql(tree(y ~ x, data, minsize = 2, mindev = 0), data), data$y)
})

test_that("dates and times may be stored as text", {
  withr::local_seed(1)
  data <- awkward_data(200, missing = 0.1)[c("day", "time", "y")]
  fit <- full_fit(y ~ ., data)
  as_text <- transform(data, day = format(day), time = format(time, "%Y-%m-%d %H:%M:%S"))
  expect_identical(run_sql(fit, as_text), unname(predict(fit, data)))
})

test_that("NULL takes the side of a level that stands for NA", {
  data <- data.frame(f = addNA(factor(c("a", "b", NA, NA, "c"))), y = c(1, 2, 3, 3, 9))
  expect_identical(run_sql(full_fit(y ~ f, data), transform(data, f = as.character(f))), data$y)
})

test_that("arithmetic, factor() and offsets are translated", {
  expect_sql_predicts(full_fit(mpg ~ I(-hp * 2 - wt) + abs(qsec - 18), mtcars), mtcars)
  constant <- 1 / 3
  expect_sql_predicts(full_fit(mpg ~ I(constant * wt), mtcars), mtcars)
  expect_sql_predicts(full_fit(mpg ~ factor(cyl) + ordered(gear), mtcars), mtcars)
  expect_sql_predicts(full_fit(Sepal.Width ~ factor(Species), iris), iris)
  expect_sql_predicts(full_fit(mpg ~ hp + offset(2 * wt) + offset(-qsec), mtcars), mtcars)
  expect_sql_predicts(tree(mpg ~ hp + offset(wt), mtcars), mtcars)
})

test_that("increasing functions agree to the last bit, and outside their domain", {
  withr::local_seed(1)
  data <- data.frame(x = c(0, rexp(30)), y = rnorm(31))
  inverses <- list(
    log = exp, log2 = function(x) 2^x, log10 = function(x) 10^x, log1p = expm1,
    sqrt = function(x) x^2, exp = log
  )
  for (name in names(inverses)) {
    fit <- full_fit(reformulate(paste0(name, "(x)"), "y"), data)
    near_cuts <- outer(inverses[[name]](fit$splits[, "index"]), 1 + (-8:8) * 2^-53)
    expect_sql_predicts(fit, data.frame(x = c(near_cuts, data$x, -Inf, -2, -1, Inf, NA)))
  }
})

test_that("a term that SQL cannot match is refused by name", {
  con <- local_sqlite()
  data <- transform(mtcars, flag = am == 1)
  data$m <- cbind(data$wt, data$hp)
  terms <- c("I(hp/wt)", "sin(wt)", "poly(wt, 2)", "cut(wt, 3)", "factor(flag)", "log(wt, 3)", "m")
  for (term in terms) {
    fit <- full_fit(reformulate(term, "mpg"), data)
    # R adds to some calls what it learnt in training.
    start <- sub("[)]$", "", term)
    expect_error(tree_sql(fit, con), start, fixed = TRUE, class = "ironbark_error_fit")
  }
  expect_error(tree_sql(full_fit(mpg ~ hp + offset(log(wt)), data), con), "offset")
})

test_that("other databases get their own quoting and casts", {
  skip_if_not_installed("DBI")
  data <- data.frame(flag = c(TRUE, FALSE), day = .Date(1:2), y = 1:2)
  expect_match(tree_sql(full_fit(y ~ flag, data), DBI::ANSI()), "CAST(\"flag\" AS", fixed = TRUE)
  expect_match(tree_sql(full_fit(y ~ day, data), DBI::ANSI()), "EPOCH FROM \"day\"", fixed = TRUE)
})
