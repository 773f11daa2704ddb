skip_if_not_installed("butcher")

# Rows that are told apart by their names, responses, weights and a predictor.
marked_rows <- function() {
  withr::local_seed(1)
  d <- data.frame(x = runif(300), z = runif(300), w = runif(300), row.names = paste0("ROW", 1:300))
  cbind(d, y = replace(10 * d$x + d$z, 5, NA), class = factor(d$x > 0.5))
}

expect_no_rows <- function(object, d) {
  bytes <- serialize(object, NULL)
  holds <- function(value) length(grepRaw(value, bytes, fixed = TRUE)) > 0L
  numbers <- lapply(d[c("x", "y", "w")], function(x) writeBin(x[10:11], raw(), endian = "big"))
  expect_false(any(vapply(c(rownames(d)[17], numbers), holds, NA)))
}

test_that("a butchered fit holds no rows, and predicts as before", {
  d <- marked_rows()
  twice <- function(x) 2 * x
  fits <- list(
    rpart(y ~ twice(x) + offset(z), d, weights = w, model = TRUE, x = TRUE, y = TRUE),
    do.call(tree, list(class ~ x + z, d, weights = d$w, x = TRUE)),
    tree(y ~ twice(x) + z, d, model = TRUE),
    randomForest(y ~ x + z, d, weights = w, ntree = 5, localImp = TRUE, keep.inbag = TRUE),
    randomForest(d[1:2], d$class,
      ntree = 5, proximity = TRUE, xtest = d[1:2], ytest = d$class, keep.forest = TRUE
    )
  )
  for (fit in fits) {
    expect_failure(expect_no_rows(fit, d))
    small <- butcher::butcher(fit)
    expect_no_rows(small, d)
    expect_identical(predict(small, d), predict(fit, d))
    expect_error(predict(small), class = "ironbark_error")
  }
  expect_error(predict(butcher::butcher(fits[[4]]), d, "quantile"), class = "ironbark_error")
})

test_that("no part of a butchered forest has an element per row", {
  skip_if_not_installed("survival")
  d <- marked_rows()[-5, ]
  for (y in list(d$y, d$class, survival::Surv(d$y, d$class == "TRUE"))) {
    small <- butcher::butcher(randomForest(d[1:2], y,
      ntree = 5, nodesize = 9, weights = rep(2, nrow(d)), groups = seq_along(d$w) %/% 2
    ))
    expect_false(any(rapply(unclass(small), NROW) == nrow(d)))
    expect_false(anyNA(predict(small, d)))
  }
  expect_error(predict(small, d, "survival"), class = "ironbark_error")
})

test_that("a butchered parsnip fit holds no rows", {
  skip_if_not_installed("parsnip")
  d <- marked_rows()
  for (model in c(parsnip::decision_tree, parsnip::rand_forest)) {
    fit <- parsnip::fit(model("regression", "ironbark"), y ~ x, d,
      case_weights = parsnip::importance_weights(d$w)
    )
    small <- butcher::butcher(fit)
    expect_no_rows(small$fit, d)
    expect_identical(predict(small, d), predict(fit, d))
  }
})

test_that("a model that caret has trimmed holds no rows", {
  skip_if_not_installed("caret")
  d <- marked_rows()[-5, ]
  for (method in c("rpart", "rf")) {
    train <- function(trim) {
      withr::local_seed(1)
      caret::train(d[1:2], d$y, caret_model(method),
        weights = d$w, tuneLength = 1, trControl = caret::trainControl("none", trim = trim)
      )
    }
    expect_no_rows(train(TRUE)$finalModel, d)
    expect_identical(predict(train(TRUE), d), predict(train(FALSE), d))
  }
})
