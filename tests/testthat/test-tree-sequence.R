test_that("a sequence is drawn with its costs per leaf, in either order", {
  sequence <- prune.misclass(tree(Species ~ ., iris))
  expect_true(all(c("size", "misclass", "44") %in% drawn_strings(plot(sequence))))
  local_null_device()
  plot.tree.sequence(unclass(sequence), order = "d", xlab = "leaves")
  expect_gt(par("usr")[1], par("usr")[2])
})
