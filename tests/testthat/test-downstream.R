# Packages written for the originals' fits must read ours in the same way.

fit_pairs <- function() {
  calls <- expression(
    rpart(Kyphosis ~ ., kyphosis), rpart(breaks ~ ., warpbreaks), rpart(Ozone ~ ., airquality)
  )
  lapply(calls, function(call) {
    fit_by <- function(fitter) eval(replace(call, 1, list(fitter)))
    list(
      ours = fit_by(quote(ironbark::rpart)), theirs = fit_by(quote(rpart::rpart)),
      data = eval(call[[3]])
    )
  })
}

test_that("partykit converts, prints and predicts a tree", {
  skip_if_not_installed("partykit")
  withr::local_pdf(NULL)
  for (pair in fit_pairs()) {
    ours <- partykit::as.party(pair$ours)
    # The original cannot rebuild its frame from a call that names its package.
    pair$theirs$model <- model.frame(pair$ours)
    theirs <- partykit::as.party(pair$theirs)
    expect_identical(capture.output(ours), capture.output(theirs))
    type <- if (pair$ours$method == "class") "class" else "vector"
    complete <- na.omit(pair$data)
    expect_equal(predict(ours, complete), predict(pair$ours, complete, type))
  }
  expect_silent(plot(ours))
})

test_that("vip reads the importance of trees and forests", {
  skip_if_not_installed("vip")
  for (pair in fit_pairs()) {
    expect_equal(vip::vi(pair$ours), vip::vi(pair$theirs))
  }
  skip_if_not_installed("randomForest")
  forest <- randomForest(mpg ~ ., mtcars, ntree = 20)
  found <- vip::vi(forest, sort = FALSE)
  expect_equal(found$Importance, forest$importance[found$Variable, 1], ignore_attr = TRUE)
})

test_that("ggdendro lays out the fits of rpart() and tree()", {
  skip_if_not_installed("ggdendro")
  withr::local_pdf(NULL)
  for (pair in fit_pairs()) {
    expect_equal(ggdendro::dendro_data(pair$ours), ggdendro::dendro_data(pair$theirs))
  }
  skip_if_not_installed("tree")
  expect_equal(
    ggdendro::dendro_data(tree(breaks ~ ., warpbreaks)),
    ggdendro::dendro_data(tree::tree(breaks ~ ., warpbreaks))
  )
})
