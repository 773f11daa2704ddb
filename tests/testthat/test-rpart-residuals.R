test_that("residuals are the original's, with or without a stored response", {
  skip_if_not_installed("survival")
  cases <- list(
    list(Ozone ~ ., airquality, na.action = na.exclude),
    list(Kyphosis ~ ., kyphosis, parms = list(loss = c(0, 2, 1, 0))),
    list(cbind(wt, carb) ~ hp, mtcars),
    list(survival::Surv(pgtime, pgstat) ~ age + ploidy, stagec)
  )
  for (case in cases) {
    both <- do.call(fit_with_both, case)
    bare <- do.call(rpart, c(case, y = FALSE))
    has_rates <- both$ours$method %in% c("poisson", "exp")
    for (type in c("usual", if (!has_rates) c("pearson", "deviance"))) {
      expect_equal(residuals(both$ours, type), residuals(both$theirs, type))
      expect_equal(residuals(bare, type), residuals(both$theirs, type))
    }
  }
})

test_that("a node without events has residuals of 0", {
  data <- data.frame(x = 1:40, y = rep(c(0, 5), each = 20))
  fit <- rpart(y ~ x, data, method = "poisson", parms = list(shrink = 0), xval = 0)
  expect_equal(residuals(fit, "pearson"), numeric(40))
  expect_equal(residuals(fit, "deviance"), numeric(40))
})
