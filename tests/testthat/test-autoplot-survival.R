skip_if_not_installed("ggplot2")
skip_if_not_installed("survival")

test_that("each leaf has the curve that predict() gives, up to its last row", {
  fit <- prune(rpart(survival::Surv(pgtime, pgstat) ~ g2 + grade, stagec), leaves = 3)
  plot <- ggplot2::autoplot(fit, "survival")
  expect_no_warning(ggplot2::ggplot_build(plot))
  leaves <- which(fit$frame$var == "<leaf>")
  for (i in seq_along(leaves)) {
    curve <- plot$data[plot$data$colour == i, ]
    rows <- which(fit$where == leaves[i])
    expect_equal(curve$y, unname(predict(fit, type = "survival", times = curve$x)[rows[1L], ]))
    expect_identical(range(curve$x), c(0, max(stagec$pgtime[rows])))
  }
  expect_refused(ggplot2::autoplot(tree(mpg ~ wt, mtcars), "survival"), "argument", "Surv")
})
