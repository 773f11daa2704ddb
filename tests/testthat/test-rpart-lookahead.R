n_leaves <- function(fit) sum(fit$frame$var == "<leaf>")

training_risk <- function(fit) unname(tail(fit$cptable[, "rel error"], 1))

# The least risk of a pruning with each number of leaves, from a list of all prunings.
least_risks <- function(fit, node = 1) {
  own <- fit$frame[as.character(node), "dev"]
  if (!node %in% inner_nodes(fit)) {
    return(own)
  }
  sums <- outer(least_risks(fit, 2 * node), least_risks(fit, 2 * node + 1), "+")
  c(own, tapply(sums, row(sums) + col(sums), min, simplify = TRUE), use.names = FALSE)
}

test_that("`maxleaves` gives the best pruning of the greedy tree, of every size", {
  for (case in list(list(mag ~ ., quakes), list(Species ~ ., iris, minsplit = 4))) {
    whole <- do.call(rpart, c(case, cp = 0, xval = 0))
    best <- cummin(least_risks(whole))
    for (size in 1:9) {
      fit <- do.call(rpart, c(case, maxleaves = size, xval = 0))
      expect_equal(training_risk(fit) * fit$frame$dev[1], best[min(size, length(best))])
      expect_lte(n_leaves(fit), size)
    }
  }
})

test_that("a budget that does not bind changes nothing", {
  parts <- function(...) {
    withr::with_seed(1, rpart(Ozone ~ ., airquality, ...))[c("frame", "splits", "cptable")]
  }
  expect_equal(parts(maxleaves = 50, cp = 0.01), parts())
  expect_identical(rpart.control(maxleaves = NULL, lookahead = FALSE), rpart::rpart.control())
  expect_identical(rpart.control(maxleaves = 4)$cp, 0)
})

test_that("lookahead finds splits that gain nothing on their own", {
  withr::local_seed(1)
  data <- data.frame(a = runif(600), b = gl(4, 1, 600), noise = runif(600))
  data$y <- xor(data$a > 0.5, data$b %in% c(1, 3))
  data$hint <- data$y + rnorm(600, sd = 2)
  expect_gt(training_risk(rpart(y ~ ., data, maxleaves = 4, xval = 0)), 0.5)
  expect_equal(training_risk(rpart(y ~ ., data, maxleaves = 4, lookahead = TRUE, xval = 0)), 0)
})

test_that("a tree with lookahead is sound, and its risk is never above the greedy tree's", {
  skip_if_not_installed("survival")
  improved <- 0
  for (seed in 1:25) {
    method <- c("anova", "two", "many", "poisson", "exp")[seed %% 5 + 1]
    case <- withr::with_seed(seed, random_case(method))
    case[c("cost", "cp")] <- NULL
    case <- c(case, x = TRUE, cp = c(0, 0, 0.01, -1)[seed %% 4 + 1])
    size <- c(3, 6, 11)[seed %% 3 + 1]
    greedy <- do.call(rpart, c(case, maxleaves = size))
    fit <- do.call(rpart, c(case, maxleaves = size, lookahead = TRUE))
    expect_lte(n_leaves(fit), size)
    expect_lte(training_risk(fit), training_risk(greedy) + 1e-12)
    pruned <- prune(do.call(rpart, case), leaves = size)
    expect_lte(training_risk(greedy), training_risk(pruned) + 1e-12)
    improved <- improved + (training_risk(fit) < training_risk(greedy))
    expect_no_error({
      verify_nodes(fit, NULL)
      verify_cptable(fit)
      verify_importance(fit)
    })
  }
  expect_gt(improved, 12)
})

test_that("tiny problems come nearer to the optimum that brute force finds", {
  excess <- do.call(cbind, lapply(1:5, excess_risks, sizes = c(3, 4, 6)))
  expect_gte(min(excess), -1e-12)
  expect_lt(mean(excess["lookahead", ]), mean(excess["greedy", ]) / 2)
})

test_that("folds are grown in the same way, on any number of threads", {
  withr::local_seed(2)
  rows <- random_rows(9000, missing = 0.05)
  data <- cbind(rows$data, y = rows$signal)
  folds <- rep_len(1:2, 9000)
  grow <- function(rows, ...) rpart(y ~ ., data[rows, ], maxleaves = 5, lookahead = TRUE, ...)
  by_threads <- lapply(1:2, function(threads) {
    withr::with_options(list(ironbark.threads = threads), grow(TRUE, xval = folds))
  })
  expect_identical(comparable_parts(by_threads[[1]]), comparable_parts(by_threads[[2]]))

  data <- data[1:900, ]
  folds <- folds[1:900]
  by_hand <- numeric(900)
  for (fold in 1:2) {
    by_hand[folds == fold] <- predict(grow(folds != fold, xval = 0), data[folds == fold, ])
  }
  fit <- grow(TRUE, xval = folds, model = TRUE)
  squares <- (data$y - by_hand)^2
  expect_equal(c(xpred.rpart(fit, folds, 0)), by_hand)
  expect_equal(tail(fit$cptable[, "xerror"], 1)[[1]] * fit$frame$dev[1], sum(squares))
  tuned <- tune_cp(y ~ ., data, 0, folds, maxleaves = 5, lookahead = TRUE)
  expect_equal(tuned$resamples$RMSE, sqrt(as.vector(tapply(squares, folds, mean))))
  expect_identical(tuned$fit$frame, fit$frame)
})

test_that("the result is an ordinary fit", {
  withr::local_seed(3)
  fit <- rpart(Ozone ~ ., airquality, maxleaves = 7, lookahead = TRUE, minsplit = 10)
  expect_identical(n_leaves(fit), 7L)
  complete <- na.omit(airquality)
  expect_equal(predict(fit, complete), predict(structure(fit, class = "rpart"), complete))
  expect_equal(prune(fit, cp = 0.05)$frame, rpart::prune.rpart(fit, cp = 0.05)$frame)
  expect_identical(nrow(tree_rules(fit)), 7L)
  expect_output(summary(fit), "Surrogate splits")
  local_null_device()
  expect_no_error(list(plot(fit), text(fit), plotcp(fit)))
})

test_that("what lookahead cannot do is refused", {
  expect_refused(rpart(mpg ~ wt, mtcars, lookahead = TRUE), "argument", "`maxleaves = 16`")
  expect_refused(rpart(mpg ~ wt, mtcars, maxleaves = 2.5), "argument", "`maxleaves`")
  expect_refused(rpart(mpg ~ wt, mtcars, maxleaves = 4, lookahead = NA), "argument", "`lookahead`")
  expect_refused(
    rpart(mpg ~ wt + hp, mtcars, maxleaves = 4, lookahead = TRUE, cost = 1:2), "argument", "`cost`"
  )
})

test_that("a fold looks ahead through weak splits, as a fit to its rows does", {
  folds <- rep(1:4, 8)
  grow <- function(cars, cp) {
    rpart(mpg ~ ., cars, minsplit = 5, maxleaves = 10, lookahead = TRUE, cp = cp, xval = 0)
  }
  spread <- function(y) mean((y - mean(y))^2)
  by_hand <- numeric(32)
  for (fold in 1:4) {
    cars <- mtcars[folds != fold, ]
    fit <- grow(cars, 0.02 * spread(mtcars$mpg) / spread(cars$mpg))
    by_hand[folds == fold] <- predict(fit, mtcars[folds == fold, ])
  }
  expect_equal(c(xpred.rpart(grow(mtcars, 0.02), folds, 0.02)), by_hand)
})
