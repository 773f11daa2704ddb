skip_if_not_installed("ggplot2")
skip_if_not_installed("htmltools")
skip_if_not_installed("base64enc")

page_of <- function(fit) {
  file <- withr::local_tempfile(fileext = ".html")
  expect_invisible(report_rtree(fit, file))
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
  expect_identical(sources, rep("src=\"data:image/png;base64,", 3))
})

test_that("a tree without a split has a page too", {
  expect_match(page_of(rpart(mpg ~ 1, mtcars)), "Grown on 32 rows")
})

test_that("rounding noise does not lengthen a table's numbers", {
  skip_if_not_installed("htmltools")
  html <- as.character(html_table(data.frame(p = c(2 / 3, 1 - 1 / 3, 0.125))))
  numbers <- regmatches(html, gregexpr("0[.][0-9]+", html))[[1]]
  expect_identical(numbers, c("0.6667", "0.6667", "0.125"))
})
