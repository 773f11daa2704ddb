shades <- data.frame(y = halves, f = factor(rep(c("a", "c", "b", "d"), each = 10)))

test_that("factors are matched by label", {
  labels <- c("d", "a", "b")
  versions <- list(
    labels, factor(labels), factor(labels, labels), factor(labels, c("z", "d", "c", "b", "a")),
    ordered(labels, labels)
  )
  kinds <- list(shades$f, as.character(shades$f), ordered(shades$f, c("a", "c", "b", "d")))
  for (f in kinds) {
    fit <- rpart(halves ~ f)
    for (new in versions) {
      expect_equal(unname(expect_silent(predict(fit, data.frame(f = new)))), c(10, 0, 10))
    }
  }
})

test_that("a column of logical NA is missing, whatever was trained", {
  for (x in list(1:40, shades$f, Sys.Date() + 1:40)) {
    fit <- rpart(halves ~ x, usesurrogate = 0)
    expect_equal(unname(expect_silent(predict(fit, data.frame(x = c(NA, NA))))), c(5, 5))
  }
})

test_that("a model frame serves as new data", {
  fit <- rpart(mpg ~ log(wt) + factor(cyl), mtcars, minsplit = 10)
  expected <- predict(rpart::rpart(mpg ~ log(wt) + factor(cyl), mtcars, minsplit = 10))
  expect_equal(predict(fit, model.frame(fit)), expected)
  expect_equal(predict(fit, model.frame(~ factor(cyl) + log(wt), mtcars)), expected)
})

test_that("a row's prediction depends on no other row, nor on the generator", {
  withr::local_seed(1)
  data <- transform(airquality, Month = month.abb[Month])
  fit <- rpart(Ozone ~ scale(Temp) + poly(Wind, 2) + Month + Solar.R, data, cp = 0)
  seed <- .Random.seed
  alone <- vapply(1:40, function(row) predict(fit, data[row, ]), 0)
  expect_identical(alone, unname(predict(fit, data))[1:40])
  expect_identical(.Random.seed, seed)
})

test_that("unseen levels are missing, with one warning that names them", {
  data <- transform(shades, g = ifelse(y > 0, "high", "low"), x = 1:40)
  new <- data.frame(f = c("e", "f", "a"), g = c("mid", "high", "low"), x = c(1, 40, 1))
  warnings <- capture_warnings(predicted <- predict(rpart(y ~ ., data), new))
  expect_length(warnings, 1L)
  expect_match(warnings, "\"e\", \"f\" in `f`; \"mid\" in `g`")
  expect_equal(unname(predicted), c(0, 10, 0))
})

test_that("the wrong kind of column is an error, and other units are converted", {
  x <- 1:40
  for (new in list("3", factor(3), Sys.Date(), list(3), cbind(3, 3))) {
    expect_refused(predict(rpart(halves ~ x), frame_of(x = new)), "data", "`x`")
  }
  x <- as.Date("2024-01-01") + 1:40
  expect_refused(predict(rpart(halves ~ x), data.frame(x = as.POSIXct(x))), "data", "`x`")
  x <- as.difftime(1:40, units = "hours")
  expect_halves(rpart(halves ~ x), data.frame(x = as.difftime(60 * 1:40, units = "mins")))
})

test_that("times keep their training units inside a transformation", {
  wait <- as.difftime(1:40, units = "hours")
  in_minutes <- data.frame(wait = as.difftime(60 * 1:40, units = "mins"))
  expect_halves(rpart(halves ~ as.numeric(wait)), in_minutes)
  expect_halves(rpart(y ~ log(as.numeric(wait)), data.frame(y = halves, wait)), in_minutes)
  day <- as.Date("2024-01-01") + 1:40
  fit <- rpart(halves ~ as.numeric(day))
  expect_refused(predict(fit, data.frame(day = as.POSIXct(day))), "data", "`day`")
})

test_that("levels and numbers keep their meaning inside a transformation", {
  fit <- rpart(y ~ as.integer(f), transform(shades, f = factor(f, c("a", "c", "b", "d"))))
  expect_equal(unname(predict(fit, data.frame(f = factor(c("b", "c"))))), c(10, 0))
  fit <- rpart(y ~ I(x > 20), data.frame(y = halves, x = 1:40))
  expect_refused(predict(fit, data.frame(x = "3")), "data", "`x` held numbers")
  fit <- rpart(y ~ factor(y), shades)
  expect_equal(unname(predict(fit, data.frame(y = "10"))), 10)
})

test_that("nothing in scope stands in for an absent column", {
  data <- data.frame(y = halves, x = 1:40, z = 1)
  x <- 40:1
  z <- 1
  expect_refused(predict(rpart(y ~ x, data), data["y"]), "data", "lacks `x`")
  expect_refused(predict(rpart(y ~ I(x / z), data), data["x"]), "data", "lacks `z`")
  expect_refused(predict(rpart(halves ~ log(x)), data["y"]), "data", "lacks `x`")
})

test_that("a column that no split or surrogate uses is not needed", {
  data <- data.frame(y = halves, x = 1:40, noise = rep(1:2, 20), twin = 1:40)
  expect_halves(rpart(y ~ ., data), data[c("x", "twin")])
  expect_halves(rpart(y ~ ., data, maxsurrogate = 0), data["x"])
  expect_equal(unname(predict(prune(rpart(y ~ ., data), cp = 2), data[0L])), rep(5, 40))
})

test_that("`data =` is predicted, and other unknown arguments warn", {
  fit <- rpart(y ~ f, shades)
  expect_equal(predict(fit, data = shades[c(40, 1), ]), c(`40` = 10, `1` = 0))
  expect_warning(predict(fit, shades, typo = "class"), "`typo`", class = "ironbark_warning")
})

test_that("zero rows give an empty result, and one row a one-row matrix", {
  fit <- rpart(Species ~ ., iris)
  expect_identical(dim(predict(fit, iris[0L, ])), c(0L, 3L))
  expect_identical(unname(predict(fit, iris[0L, ], type = "class")), iris$Species[0L])
  expect_length(predict(rpart(y ~ f, shades), shades[0L, ]), 0L)
  expect_length(predict(rpart(mpg ~ poly(wt, 2) + splines::ns(hp, 2), mtcars), mtcars[0L, ]), 0L)
  expected <- rbind(c(1, 50, 0, 0, 1, 0, 0, 1 / 3))
  expect_equal(unname(predict(fit, iris[1L, ], type = "matrix")), expected)
})

test_that("a regression offset is added back, and Poisson predictions stay rates", {
  data <- data.frame(x = 1:40, base = rep(c(100, 300), 20))
  expect_halves(rpart(I(halves + base) ~ x + offset(base), data), data, halves + data$base)
  data$events <- (halves + 1) * data$base
  fit <- rpart(events ~ x + offset(log(base)), data, method = "poisson", parms = list(shrink = 0))
  expect_halves(fit, data["x"], halves + 1)
})

local_fits <- function() {
  unrelated <- runif(1e5) # nolint: object_usage_linter. No fit may keep it.
  cars <- mtcars
  k <- 2
  shrink <- function(x) x / k # nolint: object_usage_linter. The formulas use it.
  formula <- mpg ~ shrink(wt) + hp
  alias <- ironbark::rpart
  passing <- function(...) alias(...)
  list(
    ironbark::rpart(mpg ~ shrink(wt) + hp, cars, minsplit = 10),
    alias(formula, cars, minsplit = 10),
    do.call(alias, list(formula, cars, minsplit = 10)),
    passing(formula, data = cars, minsplit = 10),
    lapply(list(formula), alias, data = cars, minsplit = 10)[[1L]]
  )
}

test_that("a fit works wherever it was made, and holds nothing unrelated", {
  expected <- rpart::rpart(mpg ~ I(wt / 2) + hp, mtcars, minsplit = 10)
  folds <- rep(1:4, 8)
  for (fit in local_fits()) {
    saved <- serialize(fit[names(fit) != "functions"], NULL)
    expect_lt(length(saved), 4e5)
    fit <- unserialize(serialize(fit, NULL))
    expect_equal(predict(fit, mtcars), predict(expected, mtcars))
    expect_equal(predict(prune(fit, cp = 0.1)), predict(rpart::prune(expected, cp = 0.1)))
    expect_equal(residuals(fit), residuals(expected))
    expect_equal(model.frame(fit)[[2L]], mtcars$wt / 2)
    expect_equal(unname(xpred.rpart(fit, folds)), unname(rpart::xpred.rpart(expected, folds)))
  }
})

test_that("a butchered fit predicts", {
  skip_if_not_installed("butcher")
  formula <- Sepal.Length ~ poly(Petal.Length, 2) + Species
  fit <- butcher::butcher(rpart(formula, iris))
  expected <- suppressWarnings(rpart::rpart(formula, iris))
  expect_equal(predict(fit, iris), predict(expected, iris))
})

test_that("partykit finds the data of a fit made in a function", {
  skip_if_not_installed("partykit")
  for (fit in local_fits()) {
    expect_equal(predict(partykit::as.party(fit), mtcars), predict(fit))
  }
})

test_that("a fit read back in a new process predicts", {
  skip_if_not_installed("callr")
  skip_if_not(file.exists(system.file("Meta", package = "ironbark")), "ironbark is not installed")
  predicted <- callr::r(
    function(fit) {
      loadNamespace("ironbark")
      list(stats::predict(fit, datasets::mtcars), nrow(stats::model.frame(fit)))
    },
    list(local_fits()[[1L]])
  )
  expected <- predict(rpart::rpart(mpg ~ wt + hp, mtcars, minsplit = 10))
  expect_equal(predicted, list(expected, 32L))
})
