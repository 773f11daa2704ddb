test_that("the steps of one predictor equal the original's", {
  local_null_device()
  expected <- by_original_tree(partition.tree(tree(dist ~ speed, cars)))
  expect_equal(partition.tree(tree(dist ~ speed, cars)), expected)
  expect_equal(partition.tree(tree(dist ~ speed, cars), add = TRUE, col = 2), expected)
})

test_that("each training row lies in the rectangle of its leaf", {
  fit <- tree(Species ~ Sepal.Length + Sepal.Width, iris)
  table <- tree_routing(fit)
  leaf <- match(fit$where, which(table$column == 0))
  for (column in 1:2) {
    x <- iris[[column]]
    edges <- leaf_edges(column, range(x), table)
    expect_true(all(edges[leaf, 1] <= x & x <= edges[leaf, 2]))
  }
  areas <- lapply(1:2, function(column) diff(t(leaf_edges(column, c(0, 10), table))))
  expect_equal(sum(areas[[1]] * areas[[2]]), 100)
})

test_that("rectangles are labelled, on the axes asked for", {
  fit <- tree(Species ~ Petal.Length + Petal.Width, iris)
  expect_true(all(levels(iris$Species) %in% drawn_strings(partition.tree(fit))))
  local_null_device()
  partition.tree(fit, ordvars = c("Petal.Width", "Petal.Length"))
  expect_equal(par("usr"), c(range(iris$Petal.Width), range(iris$Petal.Length)))
  expect_refused(partition.tree(fit, ordvars = "Petal.Width"), "argument", "`ordvars`")
  expect_refused(partition.tree(tree(Species ~ ., iris)), "argument", "one or two")
  expect_refused(partition.tree(tree(weight ~ feed, chickwts)), "argument", "factor")
})
