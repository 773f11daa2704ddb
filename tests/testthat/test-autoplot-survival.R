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

test_that("the curves of many leaves get lighter as their rates rise", {
  fit <- rpart(survival::Surv(pgtime, pgstat) ~ g2 + age + grade, stagec, cp = 0, minsplit = 10)
  key <- ggplot2::get_guide_data(ggplot2::autoplot(fit, "survival"), "colour")
  lightness <- grDevices::convertColor(t(grDevices::col2rgb(key$colour)) / 255, "sRGB", "Lab")[, 1]
  expect_gt(length(lightness), 8)
  expect_false(is.unsorted(lightness, strictly = TRUE))
  expect_false(is.unsorted(fit$frame[sub(" .*", "", key$.label), "yval"]))
})
