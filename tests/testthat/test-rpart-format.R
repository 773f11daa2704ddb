# rpart's display functions, and other packages, must see no difference.

displayed_pairs <- function() {
  skip_if_not_installed("survival")
  skip_if_not_installed("MASS")
  list(
    fit_with_both(Mileage ~ Price + Type, cu.summary, model = TRUE, y = TRUE, maxsurrogate = 0),
    fit_with_both(Species ~ ., iris),
    fit_with_both(Kyphosis ~ ., kyphosis, kyphosis$Age / 7, parms = list(prior = c(0.6, 0.4))),
    fit_with_both(type ~ ., MASS::fgl, maxdepth = 2),
    fit_with_both(breaks ~ ., warpbreaks, method = "poisson"),
    fit_with_both(survival::Surv(pgtime, pgstat) ~ age + ploidy, stagec)
  )
}

# The text of a drawing, which holds every label and coordinate.
drawing <- function(draw, fit) {
  file <- withr::local_tempfile(fileext = ".ps")
  withr::with_postscript(file, suppressWarnings(capture.output(draw(fit))))
  readLines(file)
}

test_that("printed output is the original's", {
  displays <- list(
    print, function(fit) print(fit, digits = 3, cp = 0.05), summary, printcp,
    function(fit) summary(fit, digits = 3, cp = 0.05), function(fit) path.rpart(fit, 2:3),
    function(fit) print(labels(fit))
  )
  for (both in displayed_pairs()) {
    for (display in displays) {
      shown <- lapply(both, function(fit) capture.output(invisible(display(fit))))
      expect_identical(shown$ours, shown$theirs)
    }
  }
})

test_that("rpart's drawings are the original's", {
  labelled <- function(...) {
    function(fit) {
      plot(fit)
      text(fit, ...)
    }
  }
  draws <- list(labelled(), labelled(use.n = TRUE, all = TRUE, digits = 3), plotcp, rsq.rpart)
  for (both in displayed_pairs()) {
    for (draw in draws) expect_identical(drawing(draw, both$ours), drawing(draw, both$theirs))
  }
})

test_that("rpart.plot's drawings are the original's", {
  skip_if_not_installed("rpart.plot")
  for (both in displayed_pairs()) {
    for (draw in list(rpart.plot::rpart.plot, rpart.plot::prp)) {
      expect_identical(drawing(draw, both$ours), drawing(draw, both$theirs))
    }
  }
})

test_that("partykit converts a fit as it does the original's", {
  skip_if_not_installed("partykit")
  for (both in displayed_pairs()[1:4]) {
    shown <- lapply(both, function(fit) capture.output(partykit::as.party(fit)))
    expect_identical(shown$ours, shown$theirs)
  }
})

test_that("the formatting functions capture no data", {
  for (both in displayed_pairs()) {
    for (format in both$ours$functions) expect_true(isNamespace(environment(format)))
  }
})
