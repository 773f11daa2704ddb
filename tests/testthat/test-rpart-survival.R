skip_if_not_installed("survival")

spells <- withr::with_seed(1, transform(stagec,
  w = sample(c(0, 0.5, 1, 3), 146, TRUE), entry = round(pgtime * runif(146, 0, 0.6), 1)
))

# survfit()'s curve of the training rows at or below each of some nodes.
reference_curves <- function(fit, response, weights, nodes, times) {
  number <- as.integer(row.names(fit$frame))[fit$where]
  curve <- function(node) {
    is_below <- number %/% 2^pmax(floor(log2(number)) - floor(log2(node)), 0) == node
    kept <- is_below & weights > 0
    curve <- survival::survfit(response[kept] ~ 1, weights = weights[kept])
    summary(curve, times, extend = TRUE)$surv
  }
  t(vapply(unique(nodes), curve, times))[match(nodes, unique(nodes)), , drop = FALSE]
}

test_that("curves are survfit()'s, with weights and late entry, however the tree is cut", {
  times <- c(0, 0.3, 1, 2.9, 5, 10, 50)
  responses <- with(spells, list(
    survival::Surv(pgtime, pgstat), survival::Surv(entry, pgtime, pgstat)
  ))
  for (y in responses) {
    for (w in list(rep(1, 146), spells$w)) {
      full <- rpart(y ~ age + g2 + grade + ploidy, spells[names(spells) != "w"],
        weights = w, usesurrogate = 0, xval = 0
      )
      cut <- list(prune(full, leaves = 3), rpart::prune.rpart(full, 0.03), snip.rpart(full, 3))
      for (fit in c(list(full, prune(full, cp = 1)), cut)) {
        expected <- reference_curves(fit, y, w, predict(fit, spells, type = "node"), times)
        expect_equal(predict(fit, spells, type = "survival", times = times), expected,
          ignore_attr = TRUE
        )
      }
    }
  }
})

test_that("the matrix has a row for each row and a column for each time, in the order given", {
  formula <- survival::Surv(pgtime, pgstat) ~ g2 + grade
  fit <- rpart(formula, stagec)
  curves <- predict(fit, stagec[4:5, ], type = "survival", times = c(5, 1))
  expect_identical(dimnames(curves), list(c("4", "5"), c("5", "1")))
  expect_identical(predict(fit, type = "survival", times = c(5, 1))[4:5, ], curves)
  expect_identical(dim(predict(fit, stagec[0, ], type = "survival", times = 1)), c(0L, 1L))
  events <- sort(unique(stagec$pgtime[stagec$pgstat == 1]))
  expect_identical(colnames(predict(fit, stagec[1, ], type = "survival")), as.character(events))
  without_y <- rpart(formula, stagec, y = FALSE)
  expect_identical(predict(without_y, stagec[4:5, ], type = "survival", times = c(5, 1)), curves)

  expect_refused(predict(fit, type = "survival", times = NA), "argument", "`times`")
  expect_refused(predict(fit, times = 1), "argument", "`times` needs")
  expect_refused(predict(rpart(mpg ~ wt, mtcars), type = "survival"), "argument", "Surv")
})
