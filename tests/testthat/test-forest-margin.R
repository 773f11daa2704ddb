test_that("a margin is the own class's share less the best other's", {
  votes <- rbind(c(b = 6, a = 3, c = 1), c(1, 1, 2), c(0, 0, 0), c(1, 2, 3))
  margins <- margin(votes, c("b", "a", "a", NA))
  expect_equal(unname(unclass(margins)), c(0.3, -0.25, NA, NA))
  expect_identical(names(margins), c("b", "a", "a", NA))
  expect_refused(margin(votes, c("a", "b", "z", "a")), "argument", "`z`")
  expect_refused(margin(votes), "argument", "observed")
  expect_refused(margin(randomForest(mpg ~ ., mtcars, ntree = 2)), "fit", "classification")
})

test_that("margins are the original's", {
  skip_if_not_installed("randomForest")
  for (norm in c(TRUE, FALSE)) {
    fit <- seeded_forest(Species ~ ., iris, ntree = 40, norm.votes = norm)
    theirs <- randomForest::margin(structure(fit, class = "randomForest"))
    expect_equal(unclass(margin(fit)), unclass(theirs))
  }
})

test_that("the plot takes graphical arguments, and rows without votes", {
  withr::local_pdf(NULL)
  margins <- margin(seeded_forest(Species ~ ., iris, ntree = 2))
  expect_true(anyNA(margins))
  expect_identical(plot(margins, sort = FALSE, col = "red", ylim = c(-2, 2)), margins)
  expect_lt(par("usr")[3], -2)
})
