test_that("SQL predicts as predict() does, under every rule for missing values", {
  withr::local_seed(1)
  train <- awkward_data(400, missing = 0.15)
  new <- awkward_data(600, missing = 0.45)
  for (name in c("it's", "50% grade")) {
    new[[name]] <- replace(as.character(new[[name]]), sample(600, 60), "unseen")
  }
  for (data in list(train, with_classes(train))) {
    for (usesurrogate in 0:2) {
      for (maxsurrogate in c(0, 5)) {
        fit <- rpart(
          y ~ ., data,
          cp = 0, minsplit = 6, xval = 0, usesurrogate = usesurrogate, maxsurrogate = maxsurrogate
        )
        expect_sql_predicts(fit, new)
      }
    }
    expect_sql_predicts(tree(y ~ ., data, mindev = 0.001, na.action = na.pass), new)
  }
})

test_that("rows stay at a node whose children weigh the same, up to rounding", {
  data <- data.frame(x = 1:3, y = c(0, 0, 10))
  fit <- rpart(y ~ x, data, weights = c(0.1, 0.2, 0.3), minsplit = 2, xval = 0)
  new <- data.frame(x = c(1, NA, 3))
  expect_equal(run_sql(fit, new), c(0, 5, 10))
  expect_sql_predicts(fit, new)
})

test_that("pruned, unsplit and Poisson fits are written", {
  fit <- rpart(mpg ~ ., mtcars, minsplit = 4, cp = 0)
  expect_sql_predicts(prune(fit, cp = 0.02), mtcars)
  expect_sql_predicts(prune(fit, cp = 1), mtcars)
  expect_sql_predicts(rpart(Species ~ 1, iris), iris)
  expect_sql_predicts(rpart(carb ~ hp + offset(log(wt)), mtcars, method = "poisson"), mtcars)
})

test_that("a class's probability can be asked for", {
  for (fit in list(rpart(Species ~ ., iris), tree(Species ~ ., iris))) {
    expected <- unname(predict(fit, iris)[, "virginica"])
    expect_identical(run_sql(fit, iris, probability = "virginica"), expected)
  }
})

test_that("nesting is shallow and size is linear", {
  nesting <- function(sql) {
    words <- regmatches(sql, gregexpr("CASE|END", sql))[[1]]
    max(cumsum(ifelse(words == "CASE", 1, -1)))
  }
  con <- local_sqlite()
  for (direction in c(-1, 1)) {
    fit <- deepest_fit(direction)
    expect_gte(max(as.integer(row.names(fit$frame))), 2^30)
    expect_lte(nesting(tree_sql(fit, con)), 2)
    expect_sql_predicts(fit, data.frame(x = c(0:32, NA)))
  }
  data <- data.frame(x = 1:1024, y = 1:1024)
  fit <- rpart(y ~ x, data, cp = 0, minsplit = 2, xval = 0)
  expect_lte(nesting(tree_sql(fit, con)), 11)
  expect_lt(nchar(tree_sql(fit, con)), 150 * nrow(fit$frame))
  expect_sql_predicts(fit, data)
})

test_that("bad arguments are named", {
  con <- local_sqlite()
  fit <- rpart(Species ~ ., iris)
  expect_error(tree_sql(lm(mpg ~ wt, mtcars), con), "`fit`", class = "ironbark_error_argument")
  expect_error(tree_sql(fit), "`con`", class = "ironbark_error_argument")
  expect_error(tree_sql(fit, "db"), "`con`", class = "ironbark_error_argument")
  expect_error(tree_sql(fit, con, "rose"), "setosa", class = "ironbark_error_argument")
  expect_error(tree_sql(rpart(mpg ~ ., mtcars), con, "a"), class = "ironbark_error_argument")
})
