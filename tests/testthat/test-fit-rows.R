thirds <- function(fit) rep_len(1:3, length(fit$where))

# For each kind of fit: how to make one, and a result that needs its training rows.
refits <- list(
  list(fit = rpart, use = function(fit, ...) xpred.rpart(fit, thirds(fit), ...)),
  list(fit = tree, use = function(fit, ...) cv.tree(fit, thirds(fit), ...)),
  list(fit = randomForest, use = function(fit, ...) grow(fit, 2, ...)$mse)
)

test_that("data that have changed in any way are refused, and the true ones are taken", {
  formula <- global_formula("mpg ~ wt + gear + offset(qsec)")
  true <- transform(mtcars, gear = factor(gear))
  changes <- list(
    `\`wt\`` = function(d) transform(d, wt = replace(wt, 32, wt[32] + 1e-12)),
    `\`gear\`` = function(d) transform(d, gear = factor(gear, labels = c("a", "b", "c"))),
    `the response` = function(d) transform(d, mpg = rev(mpg)),
    `the offset` = function(d) transform(d, qsec = 0),
    `\`wt\`` = function(d) d[32:1, ], `usable rows` = function(d) d[-1, ]
  )
  for (kind in refits) {
    cars <- true
    fit <- kind$fit(formula, cars)
    expected <- kind$use(fit)
    for (i in seq_along(changes)) {
      cars <- changes[[i]](true)
      expect_refused(kind$use(fit), "data", paste0(names(changes)[i], ".*`data`"))
      expect_refused(model.frame(fit), "data", "have changed")
      expect_refused(kind$use(fit, data = cars), "data", "have changed")
      expect_identical(kind$use(fit, data = true), expected)
    }
    cars <- transform(true, hp = 0)
    expect_identical(kind$use(fit), expected)
  }
})

test_that("random weights and subsets, and constants that have changed, are those of the fit", {
  withr::local_seed(1)
  for (kind in refits) {
    k <- 2
    fit <- kind$fit(mpg ~ I(wt * k), mtcars, subset = sample(32, 25), weights = runif(32))
    k <- 3
    frame <- model.frame(fit)
    expect_identical(frame, model.frame(fit))
    expect_equal(c(frame[[2L]]), mtcars[row.names(frame), "wt"] * 2)
    expect_identical(row.names(frame), names(predict(fit)))
    expect_identical(model.frame(fit, data = mtcars), frame)
  }
})

test_that("data are found under the names that callers gave them, or are asked for", {
  formula <- global_formula("mpg ~ poly(wt, 2)")
  for (kind in refits) {
    inner <- function(d) kind$fit(formula, d)
    outer <- function(rows) inner(rows)
    expect_identical(nrow(model.frame(outer(mtcars[1:30, ]))), 30L)
    lost <- outer(transform(mtcars, wt = wt + 1))
    expect_refused(kind$use(lost), "data", "Give the training data as `data`")
    expect_no_error(kind$use(lost, data = transform(mtcars, wt = wt + 1)))
  }
})

test_that("a model frame can be built from other data", {
  for (kind in refits) {
    fit <- kind$fit(mpg ~ poly(wt, 2), mtcars, weights = carb)
    frame <- model.frame(fit, data = mtcars[1:2, ])
    expect_equal(frame[[2L]][, 2L], model.frame(fit)[[2L]][1:2, 2L])
    expect_identical(model.weights(frame), mtcars$carb[1:2])
    expect_identical(nrow(model.frame(fit, subset = 1:9)), 9L)
  }
})

test_that("a fingerprint stays what saved fits hold", {
  # XXH3's 64 bits for no bytes are 0x2D06800538D394C2.
  expect_identical(engine_fingerprint(list(NULL), NULL), 0x2D06800538D39000 / 2^11)
  columns <- withr::with_seed(1, replicate(8, runif(1e5), simplify = FALSE))
  one_by_one <- vapply(columns, function(x) engine_fingerprint(list(x), NULL), 0)
  expect_identical(engine_fingerprint(columns, NULL), one_by_one)
})

test_that("a forest finds its rows again whatever the type of its response", {
  for (y in list(quakes$stations, quakes$stations > 30)) {
    fit <- suppressWarnings(randomForest(quakes[1:4], y, ntree = 2))
    expect_identical(grow(fit, 1)$ntree, 3)
  }
})
