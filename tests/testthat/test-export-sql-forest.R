skip_if_not_installed("DBI")

# New rows with unseen levels, NaN, and at the top no predictor at all or only an unseen level.
trying_rows <- function() {
  new <- awkward_data(200, missing = 0.3)
  new[[2]] <- replace(as.character(new[[2]]), sample(200, 20), "unseen")
  new[1:3, ] <- NA
  new[[1]][c(2, 11:20)] <- NaN
  new[[2]][3] <- "unseen"
  new
}

probabilities_in_sql <- function(db, fit) {
  sapply(fit$classes, function(class) select_numbers(db, tree_sql(fit, db$con, class)))
}

test_on_engines("a forest's numbers are predict()'s to the last bit", function(db) {
  withr::local_seed(1)
  train <- awkward_data(150, missing = 0.2)
  # Splits on missingness alone pay off here.
  train$y <- train$y + 3 * is.na(train$count) + 2 * is.na(train[[2]]) + 2 * is.na(train[[3]])
  new <- trying_rows()
  write_table(db, new)
  fit <- randomForest(y ~ ., train, ntree = 7)
  expect_true(any(read_forest(fit, NULL)$splits$cut == Inf, na.rm = TRUE))
  expect_identical(is.na(select_numbers(db, tree_sql(fit, db$con)))[1:3], c(TRUE, TRUE, FALSE))
  expect_sql_predicts(db, fit, new)
  expect_sql_predicts(db, randomForest(y ~ ., awkward_data(80), ntree = 3, corr.bias = TRUE), new)
  formula <- y ~ sqrt(abs(count)) + log(count + 30) + I(select * 2) + day + offset(0.1 * count)
  known <- train[!is.na(train$count), ]
  expect_sql_predicts(db, randomForest(formula, known, ntree = 4), new)
})

test_on_engines("a forest's classes follow its shares, cutoffs, weights and ties", function(db) {
  withr::local_seed(2)
  three <- with_classes(awkward_data(100, missing = 0.2))
  two <- transform(three, y = factor(y == "a;b"))
  names(two) <- names(three)
  new <- trying_rows()
  write_table(db, new)
  for (train in list(three, two)) {
    uneven <- seq_len(nlevels(train$y))
    fits <- list(
      randomForest(y ~ ., train, ntree = 6),
      randomForest(y ~ ., train, ntree = 10, cutoff = uneven / sum(uneven), maxnodes = 12),
      randomForest(y ~ ., train, ntree = 4, nodesize = 10, classwt = rev(uneven))
    )
    shares <- predict(fits[[1]], new[which(new[[2]] != "unseen"), ], type = "prob")
    expect_true(any(rowSums(shares == apply(shares, 1, max)) > 1))
    for (fit in fits) expect_sql_predicts(db, fit, new)
    expected <- function(fit) c(suppressWarnings(predict(fit, new, type = "prob")))
    expect_identical(c(probabilities_in_sql(db, fits[[2]])), expected(fits[[2]]))
    expect_equal(c(probabilities_in_sql(db, fits[[3]])), expected(fits[[3]]), tolerance = 1e-14)
  }
})

test_on_engines("many trees, many levels and values on a cut are written", function(db) {
  withr::local_seed(3)
  data <- data.frame(f = paste0("level", 1:70), x = 1:210, y = rnorm(210))
  new <- transform(data, x = rev(x) + 0.5)
  write_table(db, new)
  expect_sql_predicts(db, randomForest(y ~ ., data, ntree = 3, mtry = 1), new)
  expect_sql_predicts(db, randomForest(y ~ ., data, ntree = 3), new, complete = TRUE)
  fit <- randomForest(y ~ x, data, ntree = 1100, maxnodes = 2)
  expect_equal(
    select_numbers(db, tree_sql(fit, db$con)), unname(predict(fit, new)), tolerance = 1e-14
  )
})

test_that("forests that earlier releases saved are written", {
  saved <- readRDS(test_path("fixtures", "fits-0.1.0.rds"))
  db <- write_table(database("sqlite"), saved$data)
  expect_sql_predicts(db, saved$fits$forest_class, saved$data)
  numbers <- select_numbers(db, tree_sql(saved$fits$forest_number, db$con))
  expect_equal(numbers, unname(saved$predictions$forest_number), tolerance = 1e-14)
})

test_that("a forest that is too large is refused, with settings that fit", {
  withr::local_seed(4)
  data <- data.frame(x = runif(500), y = factor(sample(20, 500, TRUE)))
  fit <- randomForest(y ~ x, data, ntree = 30)
  error <- expect_error(tree_sql(fit, "duckdb"), "20 copies", class = "ironbark_error_limit")
  expect_match(error$message, format(sum(treesize(fit)), big.mark = ","))
  advice <- regmatches(error$message, gregexpr("[a-z]+ = [0-9]+", error$message))[[1]]
  expect_length(advice, 2)
  for (setting in strsplit(advice, " = ")) {
    settings <- replace(list(ntree = 30), setting[1], as.numeric(setting[2]))
    smaller <- do.call(randomForest, c(list(y ~ x, data), settings))
    expect_no_error(check_sql_size(smaller, NULL, NULL))
  }
  expect_s4_class(tree_sql(fit, "duckdb", probability = "1"), "SQL")
})

test_that("a forest has no node number, and an unsupervised one no SQL", {
  fit <- randomForest(mpg ~ ., mtcars, ntree = 2)
  expect_error(tree_sql(fit, "sqlite", type = "node"), "single", class = "ironbark_error_argument")
  fit <- randomForest(mtcars, ntree = 2, keep.forest = TRUE)
  expect_error(tree_sql(fit, "sqlite"), "unsupervised", class = "ironbark_error_fit")
})

test_that("the next double is the nearest one above", {
  x <- c(-1, 0, 1, 2 - 2^-52, 0.1)
  expect_identical(next_double(x), x + c(2^-53, 2^-1074, 2^-52, 2^-52, 2^-56))
})
