test_that("getTree() sends rows where predict() does", {
  d <- forest_data()
  fit <- seeded_forest(d$x, d$number, ntree = 3)
  tree <- getTree(fit, 2)
  follow <- function(row) {
    node <- 1
    while (tree[node, "status"] != -1) {
      value <- d$x[row, tree[node, "split var"]]
      point <- tree[node, "split point"]
      is_set <- is.factor(value) && !is.ordered(value)
      code <- as.double(value)
      left <- if (is_set) bitwAnd(point, 2^(code - 1)) > 0 else code <= point
      node <- tree[node, 2 - left]
    }
    node
  }
  nodes <- attr(predict(fit, d$x, nodes = TRUE), "nodes")
  expect_equal(vapply(1:120, follow, 0), unname(nodes[, 2]))
  expect_error(getTree(fit, 4), "`k`")
})

test_that("getTree() labels variables and classes, and lists many levels", {
  x <- data.frame(f = factor(rep(1:60, 2)))
  fit <- randomForest(x, factor(x$f %in% 58:60), ntree = 1, replace = FALSE, sampsize = 120)
  tree <- getTree(fit, labelVar = TRUE)
  expect_identical(as.character(tree$`split var`), c("f", NA, NA))
  expect_identical(tree$`split point`, c(NA, 0, 0))
  left <- attr(tree, "left.levels")[[1]]
  expect_setequal(as.character(predict(fit, data.frame(f = left))), tree$prediction[2])
  expect_true(length(left) %in% c(3, 57))
})

test_that("sizes and counts of splits agree with the tables", {
  fit <- seeded_forest(mpg ~ ., mtcars, ntree = 4)
  columns <- lapply(1:4, function(k) unname(getTree(fit, k)[, "split var"]))
  counts <- sapply(columns, tabulate, 10)
  expect_identical(treesize(fit, terminal = FALSE), lengths(columns))
  expect_equal(treesize(fit), colSums(counts) + 1)
  expect_identical(varUsed(fit, by.tree = TRUE), counts)
  expect_equal(varUsed(fit), rowSums(counts))
  expect_identical(varUsed(fit, count = FALSE), which(rowSums(counts) > 0))
  expect_identical(varUsed(fit, TRUE, FALSE)[[3]], which(counts[, 3] > 0))
  expect_error(treesize(update(randomForest(mpg ~ ., mtcars), keep.forest = FALSE)), "keep.forest")
})
