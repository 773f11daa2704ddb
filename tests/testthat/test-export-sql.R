skip_if_not_installed("DBI")

test_on_engines("SQL agrees with predict() under every rule for missing values", function(db) {
  withr::local_seed(1)
  train <- awkward_data(150, missing = 0.15)
  new <- awkward_data(300, missing = 0.45)
  unseen <- c("unseen", "LOW", "cafe", "mid ")
  for (name in c("it's", "50% grade")) {
    new[[name]] <- replace(as.character(new[[name]]), sample(300, 40), unseen)
  }
  new[[1]][1:30] <- NaN
  write_table(db, new)
  for (data in list(train, with_classes(train))) {
    for (rule in list(c(0, 5), c(1, 5), c(2, 5), c(1, 0), c(2, 0))) {
      fit <- rpart(
        y ~ ., data,
        cp = 0, minsplit = 8, xval = 0, usesurrogate = rule[1], maxsurrogate = rule[2]
      )
      expect_sql_predicts(db, fit, new)
    }
    expect_sql_predicts(db, tree(y ~ ., data, mindev = 0.001, na.action = na.pass), new)
  }
})

test_that("rows stay at a node whose children weigh the same, up to rounding", {
  data <- data.frame(x = 1:3, y = c(0, 0, 10))
  fit <- rpart(y ~ x, data, weights = c(0.1, 0.2, 0.3), minsplit = 2, xval = 0)
  db <- write_table(database("sqlite"), data.frame(x = c(1, NA, 3)))
  expect_equal(select_numbers(db, tree_sql(fit, db$con)), c(0, 5, 10))
})

test_on_engines("pruned, unsplit and Poisson fits are written", function(db) {
  write_table(db, mtcars)
  fit <- rpart(mpg ~ ., mtcars, minsplit = 4, cp = 0)
  expect_sql_predicts(db, prune(fit, cp = 0.02), mtcars)
  expect_sql_predicts(db, prune(fit, cp = 1), mtcars)
  expect_sql_predicts(db, rpart(factor(am) ~ 1, mtcars), mtcars)
  expect_sql_predicts(db, rpart(carb ~ hp + offset(log(wt)), mtcars, method = "poisson"), mtcars)
})

test_on_engines("a class's probability and the node's number can be asked for", function(db) {
  new <- iris
  new$Petal.Width[c(60, 120)] <- NA
  write_table(db, new)
  for (fit in list(rpart(Species ~ ., iris, usesurrogate = 0), tree(Species ~ ., iris))) {
    probability <- select_numbers(db, tree_sql(fit, db$con, probability = "virginica"))
    expect_identical(probability, unname(predict(fit, new)[, "virginica"]))
    node <- if (inherits(fit, "rpart")) {
      predict(fit, new, type = "node")
    } else {
      row.names(fit$frame)[predict(fit, new, type = "where")]
    }
    expect_identical(select_numbers(db, tree_sql(fit, db$con, type = "node")), as.numeric(node))
  }
})

test_that("complete columns shorten the SQL and change no answer", {
  withr::local_seed(1)
  train <- awkward_data(200)
  fits <- list(rpart(y ~ ., train, cp = 0, minsplit = 4), tree(y ~ ., train, mindev = 0.001))
  # Shuffled columns bring levels to nodes that never saw them.
  whole <- list2DF(lapply(train[rep(1:200, 3), ], sample))
  for (complete in list(names(train), names(train)[c(1, 2)], names(train)[c(3, 5, 7)])) {
    new <- whole
    for (name in setdiff(names(new), complete)) new[[name]][sample(600, 200)] <- NA
    db <- write_table(database("sqlite"), new)
    for (fit in fits) {
      expect_sql_predicts(db, fit, new, complete = complete)
      expect_lt(nchar(tree_sql(fit, db$con, complete = complete)), nchar(tree_sql(fit, db$con)))
    }
  }
  fit <- rpart(Species ~ ., iris)
  expect_no_match(tree_sql(fit, "duckdb", complete = c("Petal.Length", "Petal.Width")), "Sepal")
  expect_no_match(tree_sql(rpart(Petal.Length ~ Species, iris), "duckdb", complete = TRUE), "NULL")

  new <- transform(mtcars, wt = wt - 3)
  db <- write_table(database("sqlite"), new)
  expect_sql_predicts(db, rpart(mpg ~ log(wt) + hp, mtcars), new, complete = TRUE)
})

test_on_engines("nesting is shallow and size is linear", function(db) {
  nesting <- function(sql) {
    words <- regmatches(sql, gregexpr("CASE|END", sql))[[1]]
    max(cumsum(ifelse(words == "CASE", 1, -1)))
  }
  data <- data.frame(x = c(1:1024, NA), y = 1:1025)
  write_table(db, data)
  for (direction in c(-1, 1)) {
    fit <- deepest_fit(direction)
    expect_gte(max(as.integer(row.names(fit$frame))), 2^30)
    expect_lte(nesting(tree_sql(fit, db$con)), 2)
    expect_sql_predicts(db, fit, data)
  }
  fit <- full_fit(y ~ x, data)
  expect_lte(nesting(tree_sql(fit, db$con)), 11)
  expect_lt(nchar(tree_sql(fit, db$con)), 150 * nrow(fit$frame))
  expect_sql_predicts(db, fit, data)
})

test_that("bad arguments are named", {
  fit <- rpart(Species ~ ., iris)
  refuses <- function(pattern, ...) {
    expect_error(tree_sql(...), pattern, class = "ironbark_error_argument")
  }
  refuses("`fit`", lm(mpg ~ wt, mtcars), "sqlite")
  refuses("`con`", fit)
  refuses("`con`", fit, "db")
  refuses("setosa", fit, "sqlite", "rose")
  refuses("it has none", rpart(mpg ~ ., mtcars), "sqlite", "a")
  refuses("no `probability`", fit, "sqlite", "setosa", type = "node")
  refuses("Did you mean `Petal.Width`", fit, "sqlite", complete = "Petal.Widht")
  refuses("`complete`", fit, "sqlite", complete = 1)
})
