test_that("printed trees and labels equal the original's", {
  for_tree_pairs(function(ours, theirs, data) {
    expect_identical(tree_output(ours), tree_output(theirs))
    expect_identical(
      tree_output(ours, pretty = NULL, spaces = 1, digits = 2),
      tree_output(theirs, pretty = NULL, spaces = 1, digits = 2)
    )
    for (pretty in list(TRUE, 0, 3, NULL)) {
      expect_identical(labels(ours, pretty = pretty), labels(theirs, pretty = pretty))
    }
    expect_identical(labels(ours, collapse = FALSE), labels(theirs, collapse = FALSE))
  })
})

test_that("a root and fractional weights print as in the original", {
  w <- rep(1 / 3, 150)
  for (call in expression(tree(Species ~ ., iris, mindev = 2), tree(Species ~ ., iris, w))) {
    expect_identical(tree_output(eval(call))[1:5], tree_output(by_original_tree(eval(call)))[1:5])
  }
})
