columns <- data.frame(y = 1, a = 1, `b c` = 1, d = 1, `if` = 1, check.names = FALSE)

test_that("terms are those of stats::terms()", {
  formulas <- c(
    y ~ ., y ~ 1, y ~ a, y ~ d + a + d, y ~ . - a, y ~ . - a + a, y ~ . + log(a) - d, y ~ a + .,
    y ~ a + d - 1, y ~ -1 + a, y ~ 0 + a + 1, y ~ . - (a + d), y ~ a - (d - a), log(y) ~ .,
    cbind(y, a) ~ ., y ~ offset(log(d)) + a, y ~ poly(a, 2) + I(d^2) + `b c`, y ~ a - a, y ~ (.)
  )
  for (formula in formulas) {
    expect_identical(formula_terms(formula, columns, NULL), terms(formula, data = columns))
  }
})

test_that("random sums have the terms that stats::terms() finds", {
  withr::local_seed(1)
  random_sum <- function(depth) {
    if (depth == 0L) {
      return(sample(expression(a, d, `b c`, log(a), .), 1L)[[1L]])
    }
    operands <- lapply(sample.int(depth, 2L, replace = TRUE) - 1L, random_sum)
    call("(", call(sample(c("+", "+", "-"), 1L), operands[[1L]], operands[[2L]]))
  }
  for (trial in 1:100) {
    formula <- eval(call("~", quote(y), random_sum(4L)))
    ours <- attributes(formula_terms(formula, columns, NULL))
    expect_mapequal(ours, attributes(terms(formula, data = columns)))
  }
})

test_that("a long formula needs no deep recursion and no square matrix", {
  names <- paste0("x", 1:6000)
  terms <- formula_terms(reformulate(names, "y"), NULL, NULL)
  expect_identical(attr(terms, "term.labels"), names)
  expect_identical(term_positions(terms), 2:6001)
  expect_length(attr(terms, "factors"), 0L)
})

test_that("what is no additive formula is refused", {
  for (formula in c(y ~ a * d, y ~ a:d, y ~ .^2, y ~ a / d, y ~ d + (a %in% d))) {
    expect_refused(formula_terms(formula, columns, NULL), "argument", "interaction")
  }
  expect_refused(formula_terms(y ~ a + 2, NULL, NULL), "argument", "no variable")
  expect_refused(formula_terms(y ~ ., NULL, NULL), "argument", "needs a data frame")
  expect_refused(formula_terms(y ~ ., list(y = 1, a = 1, a = 1), NULL), "data", "more than one column")
  expect_refused(formula_terms(y ~ ., list(y = 1, 2), NULL), "data", "Column 2 .* no name")
  expect_refused(as_model_formula(~a, globalenv(), NULL), "argument", "must have a response")
  expect_refused(as_model_formula(3, globalenv(), NULL), "argument", "must be a formula")
})
