# The other files of right answers try rpart(). The same awkward data must suit the other two.

fitters <- list(
  tree = tree,
  # Each of these trees sees every row.
  forest = function(formula, data) {
    randomForest(formula, data, ntree = 2, replace = FALSE, sampsize = nrow(data))
  }
)

expect_recovered <- function(fitter, formula, data) {
  fit <- fitter(formula, data)
  if (is.numeric(data$y)) {
    unit <- max(data$y)
    testthat::expect_equal(unname(predict(fit, data)) / unit, data$y / unit, tolerance = 1e-12)
  } else {
    testthat::expect_identical(unname(predict(fit, data, type = "class")), as.factor(data$y))
  }
}

for (name in names(fitters)) {
  fitter <- fitters[[name]]

  test_that(paste("a", name, "splits every kind of predictor, under any name"), {
    upper <- halves > 0
    predictors <- list(
      as.Date("2024-01-01") + 1:40, as.POSIXct("2024-01-01", "UTC") + 1:40,
      as.difftime(1:40, units = "mins"), as_integer64_bits(1:40), ordered(1:40), factor(1:40),
      addNA(factor(ifelse(upper, NA, "a"))), ifelse(upper, "", "a"), upper, cbind(1:40),
      1 + upper * 2^-52, ifelse(upper, 1.7e308, 1.6e308), ifelse(upper, Inf, -Inf), 20240131 + upper
    )
    for (x in predictors) expect_recovered(fitter, y ~ x, frame_of(y = halves, x = x))
    for (column in c("a b", "a`b", "% s", "<leaf>")) {
      expect_recovered(fitter, y ~ ., setNames(frame_of(halves, 1:40), c("y", column)))
    }
  })

  test_that(paste("a", name, "learns every kind of response"), {
    responses <- list(
      halves + 1e9, halves * 1e100, halves * 1e-100, rep(0.1, 40), as.character(halves),
      rep("a", 40), factor(halves, c(-1, 0, 5, 10, 11))
    )
    for (y in responses) expect_recovered(fitter, y ~ x, frame_of(y = y, x = 1:40))
  })

  test_that(paste("a", name, "reads formulas as rpart() does"), {
    data <- frame_of(y = halves, x = 1:40, key = as.list(1:40))
    for (formula in c(y ~ . - key, y ~ y + x - 1, y ~ log(x))) {
      expect_recovered(fitter, formula, data)
    }
    expect_recovered(fitter, y ~ x + offset(x), frame_of(y = halves + 1:40, x = 1:40))
    expect_equal(unname(predict(fitter(y ~ 1, data), data)), rep(5, 40))
    expect_refused(fitter(y ~ key, data), "data", "`key` is of type list")
  })
}
