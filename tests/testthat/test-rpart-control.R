test_that("settings are filled in as the original does", {
  cases <- list(
    list(), list(minsplit = 5), list(minbucket = 5), list(minsplit = 5.7, minbucket = 0),
    list(cp = -1, xval = 0, maxdepth = 3L), list(10, 2), list(minsp = 4), list(xval = c(1, 2, 1))
  )
  for (case in cases) {
    expect_identical(do.call(rpart.control, case), do.call(rpart::rpart.control, case))
  }
  pass_on <- function(minsplit, minbucket) rpart.control(minsplit = minsplit, minbucket = minbucket)
  expect_identical(pass_on(minbucket = 2), rpart::rpart.control(minbucket = 2))
})

test_that("a bad setting is an error that names it", {
  for (name in names(rpart.control())) {
    bad <- list(NA, NA_real_, "1", NULL, numeric())
    bad <- c(bad, if (name != "cp") -1, if (name != "xval") list(1:2))
    for (value in bad) {
      expect_error(
        do.call(rpart, c(list(mpg ~ wt, mtcars), setNames(list(value), name))), name,
        class = "ironbark_error_argument"
      )
    }
  }
  expect_error(rpart.control(maxdepth = 31), "from 1 to 30")
  expect_error(rpart.control(cp = Inf), "finite")
  expect_warning(settings <- rpart.control(usesurrogate = 3), "usesurrogate")
  expect_identical(settings$usesurrogate, 2L)
})

test_that("a misspelt setting gets a suggestion", {
  expect_error(rpart.control(minspilt = 5), "Did you mean `minsplit`")
  expect_error(rpart(mpg ~ wt, mtcars, max_depth = 5), "Did you mean `maxdepth`")
  expect_error(rpart(mpg ~ wt, mtcars, control = list(xvals = 5)), "Did you mean `xval`")
})

test_that("loose settings apply beside control, and win", {
  fit <- rpart(mpg ~ wt, mtcars, cp = 0.5, control = rpart.control(minsplit = 10, cp = 0.1))
  expect_identical(fit$control, rpart::rpart.control(minsplit = 10, cp = 0.5))
})

test_that("minbucket = 0 acts as 1", {
  none <- rpart(mpg ~ ., mtcars, minsplit = 1, xval = 0)
  expect_identical(none$control$minbucket, 0)
  expect_identical(none$frame, rpart(mpg ~ ., mtcars, minsplit = 1, minbucket = 1, xval = 0)$frame)
})

test_that("any labels make folds, with or without the dropped rows", {
  folds <- rep_len(1:4, nrow(cu.summary))
  expected <- rpart::rpart(Mileage ~ Price, cu.summary, xval = folds)$cptable
  usable <- folds[!is.na(cu.summary$Mileage)]
  for (labels in list(folds - 1, folds + 2020, letters[folds], factor(folds), usable)) {
    expect_equal(rpart(Mileage ~ Price, cu.summary, xval = labels)$cptable, expected)
  }
  expect_error(rpart(Mileage ~ Price, cu.summary, xval = 1:3), "xval")
})

test_that("a setting may be a data frame of one cell, as caret's best tune is", {
  expect_identical(rpart.control(cp = data.frame(cp = 0.2)), rpart.control(cp = 0.2))
  expect_refused(rpart.control(cp = data.frame(cp = 1:2)), "argument", "`cp` must be a number")
})

test_that("random folds are those of sample(), under any generator", {
  generators <- c("Mersenne-Twister", "L'Ecuyer-CMRG")
  for (kinds in asplit(as.matrix(expand.grid(generators, c("Rejection", "Rounding"))), 1L)) {
    draw <- function(folds) {
      suppressWarnings(withr::with_seed(1, list(folds, runif(1)),
        .rng_kind = kinds[1], .rng_sample_kind = kinds[2]
      ))
    }
    for (n in c(1, 2, 9, 32768, 65536, 70001)) {
      dealt <- draw(engine_deal_folds(n, min(n, 10), NULL))
      expect_identical(dealt, draw(rep_len(1:10, n)[sample.int(n)]))
    }
    # A fit deals them while its tree grows, on R's thread alone or beside others.
    for (n in c(60, 70001)) {
      rows <- data.frame(x = sin(seq_len(n)), y = sin(seq_len(n)) + cos(7 * seq_len(n)))
      given <- draw(rpart(y ~ x, rows, xval = rep_len(1:10, n)[sample.int(n)])$cptable)
      expect_identical(draw(rpart(y ~ x, rows)$cptable), given)
    }
  }
})

test_that("a damaged seed is R's own error", {
  withr::local_seed(1)
  assign(".Random.seed", .Random.seed[1:5], globalenv()) # nolint: object_name_linter.
  expect_error(rpart(mpg ~ wt, mtcars), "wrong length")
  expect_error(rpart(mpg ~ ., mtcars[rep(1:32, 100), ]), "wrong length")
  rm(".Random.seed", envir = globalenv())
})
