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
  expect_refused(formula_terms(y ~ ., list(y = 1, a = 1, a = 1), NULL), "data", "more than one")
  expect_refused(formula_terms(y ~ ., list(y = 1, 2), NULL), "data", "Column 2 .* no name")
  expect_refused(as_model_formula(~a, globalenv(), NULL), "argument", "must have a response")
  expect_refused(as_model_formula(3, globalenv(), NULL), "argument", "must be a formula")
})

test_that("the response never returns through the dot", {
  d <- withr::with_seed(1, data.frame(a = runif(40), b = runif(40), label = halves))
  m <- as.matrix(d)
  target <- "label"
  copy <- d$label
  formulas <- c(
    d[, 3] ~ ., d[[3]] ~ ., d[[target]] ~ ., d[, ncol(d)] ~ ., d$label ~ ., get(target) ~ .,
    get("label") ~ ., factor(d[, 3]) ~ ., log(d[, "label"] + 1) ~ ., copy ~ ., m[, 3] ~ .
  )
  for (formula in formulas) {
    for (fitter in fitters) expect_identical(predictor_names(fitter(formula, d)), c("a", "b"))
  }
  expect_identical(predictor_names(rpart(m[, 3] ~ ., m)), c("a", "b"))
})

random_formula <- function(depth = 3L) {
  leaves <- expression(
    a, b, c, g, ., `odd name`, log(a), I(b^2), I(a > k), factor(c), poly(b, 2), sqrt(a + c)
  )
  side <- function(depth) {
    if (depth == 0L || runif(1) < 0.2) {
      return(sample(leaves, 1L)[[1L]])
    }
    operators <- c("+", "-", "(", "^", "*", ":", "/", "%in%")
    operator <- sample(operators, 1L, prob = c(14, 3, 2, 2, 1, 1, 0.5, 0.5))
    switch(operator,
      "(" = call("(", side(depth - 1L)),
      "^" = call("^", side(0L), sample(2:3, 1L)),
      call(operator, side(depth - 1L), side(depth - 1L))
    )
  }
  response <- sample(expression(y, log(y), I(y / k)), 1L)[[1L]]
  stats::as.formula(deparse1(call("~", response, side(depth))), list2env(list(k = 3)))
}

test_that("a random formula that an original fits gives the original's fit", {
  skip_if_not_installed("tree")
  skip_if_not_installed("randomForest")
  withr::local_seed(1)
  d <- data.frame(a = runif(90, 1, 5), b = rnorm(90), c = rpois(90, 2), g = gl(3, 30))
  d$`odd name` <- runif(90)
  d$y <- with(d, exp((a + b + c + (g == 2) + `odd name`) / 9))
  attempt <- function(code) tryCatch(suppressWarnings(code), error = function(error) NULL)
  compared <- c(rpart = 0, tree = 0, forest = 0)
  for (i in 1:120) {
    formula <- random_formula()
    label <- deparse1(formula)
    theirs <- list(
      rpart = attempt(rpart::rpart(formula, d, xval = 0)), tree = attempt(tree::tree(formula, d)),
      forest = attempt(randomForest::randomForest(formula, d, ntree = 1))
    )
    # tree splits on the variables that a formula takes away, and gives matrices the wrong columns.
    if (grepl("-|poly", label)) theirs$tree <- NULL
    for (name in names(Filter(Negate(is.null), theirs))) {
      ours <- fitters[[name]](formula, d)
      compared[name] <- compared[name] + 1
      if (name == "forest") {
        expect_identical(predictor_names(ours), rownames(theirs$forest$importance), label = label)
      } else {
        fitted <- theirs[[name]]$frame$yval[theirs[[name]]$where]
        expect_equal(predict(ours, d), fitted, ignore_attr = TRUE, label = label)
      }
    }
  }
  expect_gt(min(compared), 10)
})

test_that("the dot leaves out a response that the data hold ready made", {
  frame <- model.frame(log(mpg) ~ wt + hp, mtcars)
  for (fitter in fitters) expect_identical(labels(fitter(log(mpg) ~ ., frame)$terms), c("wt", "hp"))
})
