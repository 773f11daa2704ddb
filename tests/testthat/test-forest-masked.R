# Puts functions on the search path just behind ironbark's.
local_masked <- function(..., env = parent.frame()) {
  position <- match("package:ironbark", search()) + 1L
  withr::local_environment(list2env(list(...)), position, "masked", .local_envir = env)
}

test_that("what is not our forest goes to the hidden function, as it was written", {
  echo <- function(...) list(values = list(...), written = as.character(match.call()))
  names <- c(
    "importance", "varImpPlot", "combine", "grow", "getTree", "treesize", "varUsed", "partialPlot",
    "margin", "outlier", "MDSplot"
  )
  do.call(local_masked, sapply(names, function(name) echo))
  for (name in names) {
    times <- 0
    counted <- function() times <<- times + 1
    result <- eval(call(name, quote(counted()), quote(1 + 1)))
    expect_identical(result$values, list(1, 2), label = name)
    expect_identical(gsub("`", "", result$written), c(name, "counted()", "1 + 1"))
  }
  expect_identical(lapply(list("a"), importance, 2)[[1]]$values, list("a", 2))
  expect_identical(importance(scale = 3, toupper("a"))$values, list(scale = 3, "A"))
  expect_identical(do.call(combine, list(1, 2))$values, list(1, 2))
  expect_length(combine()$values, 0)

  fit <- seeded_forest(Species ~ ., iris, ntree = 5)
  expect_identical(dim(importance(fit)), c(4L, 1L))
  expect_equal(combine(fit, fit)$ntree, 10)
  expect_identical(margin(fit$votes, fit$y), margin(fit))
})

test_that("ggplot2's margin() still works", {
  skip_if_not_installed("ggplot2")
  local_masked(margin = ggplot2::margin)
  expect_identical(margin(), ggplot2::margin())
  expect_identical(margin(1, 2, 3, 4, "cm"), ggplot2::margin(1, 2, 3, 4, "cm"))
  expect_identical(margin(b = 5, unit = "mm"), ggplot2::margin(b = 5, unit = "mm"))
  expect_identical(margin(t = 1, 2), ggplot2::margin(1, 2))
})

test_that("importance() serves ranger's forests and ours, in either order", {
  skip_if_not_installed("ranger")
  local_masked(importance = ranger::importance)
  theirs <- ranger::ranger(mpg ~ ., mtcars, 5, importance = "impurity", num.threads = 1)
  expect_identical(importance(theirs), theirs$variable.importance)
  ours <- seeded_forest(mpg ~ ., mtcars, ntree = 5, importance = TRUE)
  expect_identical(ranger::importance(ours, type = 1), importance(ours, type = 1))
})

test_that("randomForest's functions serve its forests, and its generics ours", {
  skip_if_not_installed("randomForest")
  local_masked(getTree = randomForest::getTree, partialPlot = randomForest::partialPlot)
  # From here, its generic would find our own methods.
  theirs <- evalq(randomForest::randomForest(Species ~ ., iris, ntree = 5), globalenv())
  expect_identical(getTree(theirs, 2), randomForest::getTree(theirs, 2))
  ours <- seeded_forest(Species ~ ., iris, ntree = 5)
  for (fit in list(theirs, ours)) {
    expect_identical(
      partialPlot(fit, iris, Petal.Width, plot = FALSE),
      randomForest::partialPlot(fit, iris, Petal.Width, plot = FALSE)
    )
  }
  expect_identical(treesize(randomForest::grow(ours, 2)), treesize(grow(ours, 2)))
})
