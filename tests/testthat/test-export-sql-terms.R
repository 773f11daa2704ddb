skip_if_not_installed("DBI")

test_on_engines("cuts separate adjacent, huge and infinite values", function(db) {
  largest <- .Machine$double.xmax
  x <- c(-Inf, -largest, -1e-300, 0, 5e-324, 0.1 + 0:3 * 2^-56, 1 / 3, 2^53 + c(0, 2), largest, Inf)
  train <- data.frame(x, y = seq_along(x) + 0.5)
  new <- data.frame(x = c(if (db$engine == "mysql") x[is.finite(x)] else x, NaN))
  write_table(db, new)
  expect_sql_predicts(db, full_fit(y ~ x, train), new)
  expect_sql_predicts(db, tree(y ~ x, train, minsize = 2, mindev = 0), new)
})

test_on_engines("NULL takes the side of a level that stands for NA", function(db) {
  data <- data.frame(f = addNA(factor(c("a", "b", NA, NA, "c"))), y = c(1, 2, 3, 3, 9))
  write_table(db, transform(data, f = as.character(f)))
  expect_identical(select_numbers(db, tree_sql(full_fit(y ~ f, data), db$con)), data$y)
  data$f <- factor(as.character(data$f))
  fit <- tree(y ~ f, data, minsize = 2, mindev = 0, na.action = na.tree.replace)
  expect_identical(select_numbers(db, tree_sql(fit, db$con)), data$y)
})

test_on_engines("arithmetic, factor() and offsets are translated", function(db) {
  data <- transform(
    mtcars,
    flag = am == 1, count = as.integer(hp * 6e6), big = 1e5 * gear, zip = paste0(carb, "0001")
  )
  new <- rbind(data, transform(data[1:2, ], zip = c("SW1A", "010001"), wt = NA, cyl = c(4.5, NA)))
  write_table(db, new)
  constant <- -1 / 3
  formulas <- c(
    mpg ~ I(-hp * 2 - wt) + abs(qsec - 18), mpg ~ I(-constant * wt), mpg ~ I(flag * count),
    mpg ~ I(count * 0.1), mpg ~ I(count * 2 * count), mpg ~ factor(cyl) + ordered(gear),
    mpg ~ addNA(factor(cyl)), mpg ~ factor(zip), mpg ~ factor(flag), mpg ~ factor(big),
    mpg ~ I(flag - wt), mpg ~ I((qsec - 18)^2), mpg ~ hp + offset(2.1 * wt) + offset(-qsec)
  )
  for (formula in formulas) expect_sql_predicts(db, full_fit(formula, data), new)
  expect_sql_predicts(db, full_fit(mpg ~ addNA(factor(cyl, levels = c(4, 6))), data), new)
  expect_sql_predicts(db, tree(mpg ~ hp + offset(wt), data), new)
  expect_sql_predicts(db, full_fit(mpg ~ cyl, transform(data, cyl = factor(cyl))), new)
  expect_sql_predicts(db, full_fit(mpg ~ big, transform(data, big = factor(big))), new)
})

test_on_engines("increasing functions agree to the last bit, and off their domain", function(db) {
  withr::local_seed(1)
  data <- data.frame(x = c(0, rexp(15)), y = rnorm(16))
  inverses <- list(
    log = exp, log2 = function(x) 2^x, log10 = function(x) 10^x, log1p = expm1,
    sqrt = function(x) x^2, exp = log
  )
  for (name in names(inverses)) {
    fit <- full_fit(reformulate(paste0(name, "(x)"), "y"), data)
    near_cuts <- outer(inverses[[name]](fit$splits[, "index"]), 1 + (-8:8) * 2^-53)
    infinite <- if (db$engine != "mysql") c(-Inf, Inf)
    new <- data.frame(x = c(near_cuts, data$x, infinite, -2, -1, NA, NaN))
    expect_sql_predicts(write_table(db, new), fit, new)
  }
})

test_that("a term that SQL cannot match is refused by name", {
  data <- transform(mtcars, day = .Date(hp))
  data$m <- cbind(data$wt, data$hp)
  terms <- c(
    "I(hp/wt)", "sin(wt)", "poly(wt, 2)", "cut(wt, 3)", "factor(wt)", "factor(day)", "I(day + 1)",
    "log(wt, 3)", "I(wt^3)", "m"
  )
  for (term in terms) {
    fit <- full_fit(reformulate(term, "mpg"), data)
    # R adds to some calls what it learnt in training.
    start <- paste0("`", sub("[(].*", "(", term))
    expect_error(tree_sql(fit, "sqlite"), start, fixed = TRUE, class = "ironbark_error_fit")
  }
  expect_error(tree_sql(full_fit(mpg ~ hp + offset(log(wt)), data), "sqlite"), "offset")
})
