skip_if_not_installed("ggplot2")

tree_text <- function(...) drawn(ggplot2::autoplot(...), "GeomFittedText")[[1]]

test_that("a tree shows its cuts, level names, predictions and sizes", {
  labels <- tree_text(rpart(Species ~ ., iris))$label
  expected <- c("Petal.Length < 2.45", "Petal.Width \u2265 1.75", "versicolor", "91%", "54", "7")
  expect_identical(setdiff(expected, labels), character())
  labels <- tree_text(tree(Petal.Length ~ Species, iris))$label
  expected <- c("Species: setosa", "Species: versicolor, virginica", "1.46")
  expect_identical(setdiff(expected, labels), character())
})

test_that("bars show the class shares", {
  bars <- drawn(ggplot2::autoplot(rpart(Species ~ ., iris)), "GeomRect")
  bars <- utils::tail(bars, 2)
  widths <- lapply(bars, function(bar) bar$xmax - bar$xmin)
  expect_equal(sort(widths[[2]] / widths[[1]][1]), sort(c(1, 49 / 54, 5 / 54, 1 / 46, 45 / 46)))
})

test_that("no label's room meets another's, or a branch", {
  withr::local_seed(1)
  data <- awkward_data(300)
  names(data)[1] <- strrep("a long name ", 5)
  levels(data[[2]]) <- paste(strrep("long level ", 3), 1:7)
  fits <- list(
    rpart(y ~ ., data, cp = 0, minsplit = 12), deepest_fit(), rpart(Kyphosis ~ ., kyphosis)
  )
  outlines <- lapply(fits, ggplot2::autoplot, layout = "outline")
  for (plot in c(lapply(fits, ggplot2::autoplot), outlines)) {
    text <- drawn(plot, "GeomFittedText")[[1]]
    left <- text$x - text$hjust * text$width
    bottom <- text$y - text$vjust * text$height
    path <- drawn(plot, "GeomPath")[[1]]
    from <- which(diff(path$group) == 0)
    meet <- function(low, size, lines) {
      ends <- list(lines[from], lines[from + 1])
      outer(low, c(low + size, do.call(pmax, ends)) - 1e-9, "<") &
        outer(low + size, c(low, do.call(pmin, ends)) + 1e-9, ">")
    }
    overlaps <- meet(left, text$width, path$x) & meet(bottom, text$height, path$y)
    expect_identical(sum(overlaps), nrow(text)) # Each meets itself.
  }
})

test_that("a line break parts neither a sign from its cut nor a count from its words", {
  labels <- c("MonthlyEarnings < 13949", "Town: Ely, Bath and 12 more")
  expected <- c("MonthlyEarnings\n< 13949", "Town: Ely, Bath\nand 12 more")
  expect_identical(wrap_branch(labels, 20), expected)
})

test_that("long lists of levels are summed up", {
  expect_identical(describe_levels(2:6, letters, TRUE), "b to f")
  expect_match(describe_levels(1:26, letters, FALSE), "^a, b, .*, t and 6 more$")
})

test_that("with two classes, every leaf shows the probability of the same one", {
  fit <- rpart(Kyphosis ~ ., kyphosis)
  shares <- unname(fit$frame$yval2[fit$frame$var == "<leaf>", 4:5])
  percents <- function(...) grep("%", tree_text(fit, ...)$label, value = TRUE)
  expect_identical(percents(), sprintf("%.0f%%", 100 * shares[, 2]))
  expect_identical(percents(positive = "absent"), sprintf("%.0f%%", 100 * shares[, 1]))
  expect_true("Probability of present" %in% tree_text(fit)$label)
  regions <- ggplot2::autoplot(fit, "partition")$layers[[1]]$data
  expect_setequal(regions$fill, shares[, 2])
})

test_that("branches reach the table, however few the leaves", {
  plot <- ggplot2::autoplot(rpart(Kyphosis ~ Age, kyphosis, maxdepth = 1, cp = -1))
  expect_gte(max(drawn(plot, "GeomPath")[[1]]$x), drawn(plot, "GeomTile")[[1]]$xmin[1])
})

test_that("an outline stays narrow, however deep the tree", {
  width <- function(layout) attr(ggplot2::autoplot(deepest_fit(), layout = layout), "extent")[1]
  expect_lt(width("outline"), width("branches") / 2)
})

test_that("a caption says when priors or costs lie behind the figures", {
  caption <- function(type, ...) {
    ggplot2::autoplot(do.call(rpart, list(Kyphosis ~ ., kyphosis, ...)), type)$labels$caption
  }
  expect_null(caption("tree"))
  expect_null(caption("tree", weights = kyphosis$Number))
  for (type in c("tree", "partition")) {
    expect_match(caption(type, parms = list(prior = c(0.6, 0.4))), "priors .absent 60%")
    expect_match(caption(type, parms = list(loss = matrix(c(0, 3, 1, 0), 2))), "unequal costs")
  }
})
