test_that("snipped trees equal the original's", {
  fit <- tree(Species ~ ., iris)
  ours <- snip.tree(fit, c(12, 7, 6))
  fit <- by_original_tree(tree(Species ~ ., iris))
  theirs <- by_original_tree(snip.tree(fit, c(12, 7, 6)))
  expect_equal(unclass(ours)[c("frame", "where", "call")], theirs[c("frame", "where", "call")])
})

test_that("leaves and unknown nodes are passed over, with a warning", {
  fit <- tree(Species ~ ., iris)
  expect_warning(expect_identical(snip.tree(fit, 2), fit), "leaves already: 2")
  expect_warning(expect_equal(nrow(snip.tree(fit, c(3, 99))$frame), 3), "not in this tree: 99")
  expect_refused(snip.tree(fit, list(3)), "argument", "`nodes`")
})

test_that("a first click reports on a node, and a second snips it", {
  skip_if_not_installed("testthat", "3.1.7")
  local_null_device()
  fit <- tree(Species ~ ., iris)
  layout <- plot(fit)
  clicks <- match(c(7, 6, 6), row.names(fit$frame))
  local_mocked_bindings(clicked_point = function(x, y) {
    point <- which(x == layout$x[clicks[1]] & y == layout$y[clicks[1]])
    clicks <<- clicks[-1]
    point
  })
  expect_output(snipped <- snip.tree(fit, xy.save = TRUE), "subtree deviance =  38.72")
  expect_equal(snipped$frame, snip.tree(fit, 6)$frame)
  expect_length(attr(snipped, ".xy")$x, 7)
})
