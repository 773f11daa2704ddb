skip_if_not_installed("ggplot2")

tree_text <- function(fit) drawn(ggplot2::autoplot(fit), "GeomFittedText")[[1]]

test_that("a tree shows its cuts, level names, predictions and sizes", {
  labels <- tree_text(rpart(Species ~ ., iris))$label
  expected <- c("Petal.Length < 2.45", "Petal.Width \u2265 1.75", "versicolor", "91%", "54")
  expect_identical(setdiff(expected, labels), character())
  labels <- tree_text(tree(Petal.Length ~ Species, iris))$label
  expected <- c("Species: setosa", "Species: versicolor, virginica", "1.46")
  expect_identical(setdiff(expected, labels), character())
})

test_that("bars show the class shares", {
  bars <- drawn(ggplot2::autoplot(rpart(Species ~ ., iris)), "GeomRect")
  widths <- lapply(bars, function(bar) bar$xmax - bar$xmin)
  expect_equal(sort(widths[[2]] / widths[[1]][1]), sort(c(1, 49 / 54, 5 / 54, 1 / 46, 45 / 46)))
})

test_that("no label's room meets another's, or a branch", {
  withr::local_seed(1)
  data <- awkward_data(300)
  names(data)[1] <- strrep("a long name ", 5)
  levels(data[[2]]) <- paste(strrep("long level ", 3), 1:7)
  for (fit in list(rpart(y ~ ., data, cp = 0, minsplit = 12), deepest_fit())) {
    text <- tree_text(fit)
    left <- text$x - text$hjust * text$width
    bottom <- text$y - text$vjust * text$height
    path <- drawn(ggplot2::autoplot(fit), "GeomPath")[[1]]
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

test_that("predictions that differ little are still told apart", {
  expect_identical(format_values(1e9 + c(0.25, 1.5)), c("1,000,000,000.25", "1,000,000,001.50"))
  expect_identical(format_values(c(1e-160, 2e-160)), c("1e-160", "2e-160"))
})
