test_that("a fit's own state is in its record, and nowhere else", {
  k <- 2
  d <- transform(mtcars, day = .Date(hp), m = I(cbind(a = wt, b = qsec)))
  formula <- mpg ~ day + m + I(disp / k) + offset(drat)
  usual <- names(attributes(terms(model.frame(formula, d))))
  for (fitter in fitters) {
    fit <- fitter(formula, d)
    expect_identical(fit$ironbark$version, record_version)
    expect_setequal(names(attributes(fit$terms)), usual)
    expect_setequal(names(attributes(fit)), c("names", "class", "xlevels"))
  }
})

test_that("a later release's fit, a damaged record and damaged terms are told apart", {
  for (fitter in fitters) {
    fit <- fitter(mpg ~ wt, mtcars)
    later <- unsound <- termless <- fit
    later$ironbark$version <- record_version + 1L
    expect_refused(predict(later, mtcars), "fit", "later version")
    unsound$ironbark$predictors$variable <- 9L
    expect_refused(predict(unsound, mtcars), "fit", "`ironbark`")
    attr(termless$terms, "predvars") <- NULL
    expect_refused(predict(termless, mtcars), "fit", "`terms`")
  }
})
