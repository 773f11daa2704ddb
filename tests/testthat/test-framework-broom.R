skip_if_not_installed("generics")
skip_if_not_installed("tibble")

test_that("tidy() ranks every predictor", {
  fit <- rpart(mpg ~ ., mtcars)
  table <- generics::tidy(fit)
  expect_setequal(table$term, names(mtcars)[-1])
  expect_equal(with(table, setNames(importance, term)[importance > 0]), fit$variable.importance)
  expect_identical(generics::tidy(rpart(mpg ~ wt, mtcars, cp = 1))$importance, 0)

  fit <- tree(Species ~ ., iris)
  expect_equal(sum(generics::tidy(fit)$importance), fit$frame$dev[1] - deviance(fit))

  for (formula in c(Species ~ ., Petal.Width ~ .)) {
    forest <- seeded_forest(formula, iris, ntree = 20, importance = TRUE)
    table <- generics::tidy(forest)
    expect_false(is.unsorted(-table$importance))
    expect_equal(table$importance / table$std.error, unname(importance(forest, 1)[table$term, ]))
  }
})

test_that("glance() has one row", {
  fit <- rpart(mpg ~ wt + hp, mtcars)
  expect_equal(as.list(generics::glance(fit)), list(
    nobs = 32, leaves = 3, depth = 2, deviance = sum(residuals(fit)^2),
    null.deviance = 31 * var(mtcars$mpg), cv.error = fit$cptable[3, "xerror"]
  ))
  fit <- tree(Species ~ ., iris)
  expect_equal(
    as.list(generics::glance(fit)[c("leaves", "deviance", "cv.error")]),
    list(leaves = summary(fit)$size, deviance = deviance(fit), cv.error = NA_real_)
  )
  forest <- seeded_forest(Species ~ ., iris, ntree = 30)
  expect_equal(as.list(generics::glance(forest)), list(
    nobs = 150, ntree = 30, mtry = 2, oob.error = mean(forest$predicted != iris$Species),
    r.squared = NA_real_
  ))
})

test_that("augment() puts each figure beside its own row", {
  withr::local_seed(1)
  for (fitter in c(rpart, tree, randomForest)) {
    for (action in c(na.omit, na.exclude)) {
      fit <- fitter(log(Ozone) ~ Wind + Solar.R, airquality, na.action = action)
      whole <- generics::augment(fit, airquality)
      kept <- complete.cases(airquality)
      expect_equal(as.data.frame(whole[1:6]), airquality)
      expect_identical(is.na(whole$.fitted), !kept)
      expect_equal(whole$.fitted[kept], as.vector(na.omit(predict(fit))))
      expect_equal(whole$.resid, log(airquality$Ozone) - whole$.fitted)
      expect_equal(generics::augment(fit)$.resid, whole$.resid[kept])
    }
    new <- generics::augment(fit, newdata = airquality[4:1, ])
    expect_equal(new$.resid, unname(log(new$Ozone) - predict(fit, airquality[4:1, ])))
    expect_false(".resid" %in% names(generics::augment(fit, newdata = airquality[-1])))
    expect_refused(generics::augment(fit, airquality[153:1, ]), "data", "changed")

    classes <- generics::augment(fitter(Species ~ ., iris), newdata = iris[c(1, 150), ])
    expect_identical(classes$.fitted, iris$Species[c(1, 150)])
    expect_equal(classes$.prob_setosa, c(1, 0))
  }
  forest <- randomForest(mtcars[-1], mtcars$mpg, ntree = 30)
  expect_equal(generics::augment(forest)$.resid, unname(mtcars$mpg - forest$predicted))
})

test_that("a response of two columns has no residual", {
  skip_if_not_installed("survival")
  for (response in alist(survival::Surv(pgtime, pgstat), cbind(pgtime, pgstat))) {
    fit <- rpart(reformulate("age", response), stagec)
    expect_false(".resid" %in% names(generics::augment(fit)))
    expect_false(".resid" %in% names(generics::augment(fit, newdata = stagec)))
  }
})
