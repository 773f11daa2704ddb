test_that("predictions that differ little are still told apart", {
  expect_identical(format_values(1e9 + c(0.25, 1.5)), c("1,000,000,000.25", "1,000,000,001.50"))
  expect_identical(format_values(c(1e-160, 2e-160)), c("1e-160", "2e-160"))
})

test_that("only an exact share reads as all or none", {
  expect_identical(format_percent(c(0, 1e-6, 0.25, 1)), c("0.0%", "<0.1%", "25.0%", "100.0%"))
  expect_identical(format_percent(c(0.5, 0.999)), c("50%", ">99%"))
})

test_that("a cut between recorded values is not rounded across them", {
  number <- list(kind = "number", unit = NA)
  cuts <- c(2007.5, 12344.5, 0.1 + 0.2, pi)
  expect_identical(format_cuts(cuts, number), c("2007.5", "12,344.5", "0.3", "3.142"))
})

test_that("conditions are said in words", {
  data <- data.frame(
    x = 1:3, flag = c(TRUE, FALSE, FALSE), day = as.Date("2020-01-01") + c(0, 3, 6),
    wait = as.difftime(1:3, units = "hours"), f = addNA(c("a", "b, c", NA)), y = c(0, 10, 11)
  )
  words <- function(term) {
    tree <- read_tree(full_fit(reformulate(term, "y"), data), NULL)
    condition_words(tree$predictors, node_conditions(tree))[-1]
  }
  expect_identical(
    words("x"),
    c("x is below 1.5", "x is at least 1.5", "x is at least 1.5 but below 2.5", "x is at least 2.5")
  )
  expect_identical(words("flag"), c("flag is true", "flag is false"))
  expect_identical(words("day")[1:2], paste("day is", c("before", "on or after"), "2020-01-03"))
  expect_identical(words("wait")[1], "wait is below 1.5 hours")
  expect_identical(words("factor(x)")[2], "x is 2 or 3")
  expect_identical(words("f")[2], "f is \u201cb, c\u201d or \u201cmissing\u201d")
})
