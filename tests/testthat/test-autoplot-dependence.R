skip_if_not_installed("ggplot2")

test_that("levels each get a line, in order of their predictions", {
  means <- c(1:25 * 2, 25:1 * 2 - 1)
  d <- data.frame(f = factor(sprintf("level %02d", 1:50)), y = means)
  fit <- rpart(y ~ f, d, cp = 0, minsplit = 2, xval = 0)
  labels <- function(plot) ggplot2::get_guide_data(plot, "y")$.label
  plot <- ggplot2::autoplot(partial_dependence(fit, "f", droplevels(d[1:30, ])))
  expect_identical(labels(plot), levels(d$f)[order(means[1:30])])
  plot <- ggplot2::autoplot(partial_dependence(fit, "f", d))
  expect_identical(labels(plot), levels(d$f)[order(means)][-(21:30)])
  expect_match(plot$labels$caption, "20 levels at each end of the 50")
})

test_that("every pair of kinds is drawn quietly, with the values of the class that is named", {
  withr::local_pdf(NULL)
  d <- transform(explain_data(), day = as.Date("2020-01-01") + 1:150, flag = z > 0.5)
  fit <- rpart(class ~ a + f + o + day + flag, d)
  for (variables in list("a", "flag", c("f", "a"), c("day", "a"), c("f", "o"))) {
    found <- partial_dependence(fit, variables, d, n_points = 3)
    expect_silent(print(ggplot2::autoplot(found)))
    drawn <- ggplot2::autoplot(found, class = "mid")$data
    column <- if (identical(variables, "flag")) "x" else intersect(c("fill", "y"), names(drawn))
    expect_identical(drawn[[column]], found$prediction[found$class == "mid"])
  }
  expect_error(ggplot2::autoplot(found, class = "none"), "`class`", class = "ironbark_error")
  expect_error(ggplot2::autoplot(found[1:2]), "`object`", class = "ironbark_error")
})

test_that("a map marks dates as dates, and times in their zone", {
  d <- data.frame(
    day = as.Date("2020-01-01") + 365 * 0:5, y = 1:6,
    time = as.POSIXct("2020-01-01 09:00", tz = "Asia/Tokyo") + 3600 * 0:5
  )
  plot <- ggplot2::autoplot(partial_dependence(rpart(y ~ day + time, d), c("day", "time"), d))
  expect_contains(ggplot2::get_guide_data(plot, "x")$.label, "2022")
  expect_contains(ggplot2::get_guide_data(plot, "y")$.label, "12:00")
})
