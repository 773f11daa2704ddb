skip_if_not_installed("ggplot2")
skip_if_not_installed("htmltools")
skip_if_not_installed("base64enc")

page_of <- function(fit, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  expect_invisible(report_rtree(fit, file, ...))
  paste(readLines(file, encoding = "UTF-8"), collapse = "\n")
}

test_that("the page is self-contained, and names that look like HTML stay text", {
  withr::local_seed(1)
  data <- data.frame(iris$Species, cut(iris$Petal.Length, 3, c("<u>", "a &amp; b", "caf\u00e9")))
  names(data) <- c("</title><b>", "<script>x</script>")
  levels(data[[1]])[1] <- "<img src=x>"
  page <- page_of(rpart(`</title><b>` ~ ., data))
  expect_no_match(page, "<script|<b>|<u>|<img src=x|<link|href=|url\\(")
  for (text in c("&lt;script&gt;x", "&lt;img src=x&gt;", "a &amp;amp; b", "<title>Classif")) {
    expect_match(page, text, fixed = TRUE)
  }
  sources <- regmatches(page, gregexpr("src=\".{22}", page))[[1]]
  expect_identical(sources, rep("src=\"data:image/png;base64,", 5))
})

test_that("a tree without a split has a page too", {
  expect_match(page_of(rpart(mpg ~ 1, mtcars)), "Grown on 32 rows")
  expect_match(page_of(tree(Species ~ ., iris, mindev = 2)), "Grown on 150 rows")
})

test_that("the page speaks in words, of the size and the class that were chosen", {
  fit <- prune(rpart(Kyphosis ~ ., kyphosis, minsplit = 5), leaves = 3)
  page <- page_of(fit, newdata = kyphosis, title = "Spines <b>", positive = "absent")
  said <- c("Spines &lt;b&gt;", "Start is at least 8.5", "Probability of absent", "of new data")
  for (text in said) expect_match(page, text, fixed = TRUE)
  expect_no_match(page, "xstd|xerror|yval|error is lowest|Probability of present|>NA<")
  rules <- regmatches(page, regexpr("(?s)<table class=\"rules\">.*?</table>", page, perl = TRUE))
  numbers <- regmatches(rules, gregexpr("(?<=<tr><td class=\"number\">)[0-9]+", rules, perl = TRUE))
  expect_identical(numbers[[1]], row.names(fit$frame)[fit$frame$var == "<leaf>"])
})

test_that("a forest has a page, also under a decimal comma", {
  withr::local_seed(1)
  withr::local_options(OutDec = ",", warn = 2)
  page <- page_of(randomForest(I(1000 * mpg) ~ ., mtcars, ntree = 30))
  expect_match(page, "Tested out of bag on 32 rows")
  expect_match(page, "<strong>[0-9]+,[0-9]%</strong>")
})

test_that("a fit whose data is gone still has a page", {
  withr::local_seed(1)
  fit <- prune(rpart(mpg ~ wt, mtcars[sample(32), ]), leaves = 2)
  expect_match(page_of(fit), sprintf("error was %.3g times.*not at hand", fit$cptable[2, "xerror"]))
})

test_that("rounding noise does not lengthen a table's numbers", {
  expect_identical(format_details(c(2 / 3, 1 - 1 / 3, 0.125)), c("0.6667", "0.6667", "0.125"))
})

test_that("a page on survival or on rates has no R code in its title, and explains its rates", {
  skip_if_not_installed("survival")
  page <- page_of(rpart(survival::Surv(pgtime, pgstat) ~ grade, stagec, xval = 0))
  for (text in c("<h1>Decision tree for survival</h1>", "A rate of 1", "has had no event yet")) {
    expect_match(page, text, fixed = TRUE)
  }
  page <- page_of(rpart(cbind(wt, carb) ~ hp, mtcars, method = "poisson", xval = 0))
  expect_match(page, "<h1>Decision tree for carb</h1>", fixed = TRUE)
})

test_that("a forest's page says when priors have reweighted its probabilities", {
  forest <- function(...) randomForest(Kyphosis ~ ., kyphosis, ntree = 5, ...)
  expect_match(page_of(forest(classwt = c(1, 1))), "reweighted to the priors")
  expect_no_match(page_of(forest()), "reweighted")
})
