test_that("nodes are placed as in the original", {
  local_null_device()
  for_tree_pairs(function(ours, theirs, data) {
    expect_equal(plot(ours), plot(theirs), ignore_attr = TRUE)
    expect_equal(plot(ours, "u"), plot(theirs, type = "uniform"), ignore_attr = TRUE)
  })
})

test_that("splits and nodes are labelled as asked", {
  fit <- prune.tree(tree(weight ~ feed, chickwts), best = 2)
  labelled <- function(...) {
    strings <- drawn_strings({
      plot(fit)
      text(fit, ...)
    })
    setdiff(strings, "|")
  }
  expect_setequal(labelled(), c("feed:bce", "213.2", "310.7"))
  expect_setequal(labelled(srt = 90, digits = 2), c("feed:bce", "210", "310"))
  expect_equal(labelled(pretty = 0, label = NULL), "feed: horsebean,linseed,soybean")
  expect_setequal(labelled(splits = FALSE, label = "n", all = TRUE, cex = 2), c("71", "36", "35"))
  expect_refused(labelled(label = "colour"), "argument", "`label`")
})

test_that("text() follows the kind of branches on its device", {
  local_null_device()
  fit <- tree(Species ~ ., iris)
  for (type in c("uniform", "proportional")) {
    layout <- plot(fit, type = type)
    expect_equal(plotted_layout(tree_routing(fit)), layout)
  }
})

test_that("a root is drawn with its class shares", {
  root <- tree(supp ~ 1, ToothGrowth)
  strings <- drawn_strings({
    plot(root)
    text(root, label = "yprob")
  })
  expect_setequal(strings, c("|", "OJ: 0.5", "VC: 0.5"))
})

test_that("labels overlap if any two of their boxes meet", {
  withr::local_seed(1)
  found <- replicate(200, {
    boxes <- list(left = sample(12, 5, TRUE), bottom = sample(6, 5, TRUE))
    boxes$right <- boxes$left + sample(3, 5, TRUE)
    boxes$top <- boxes$bottom + sample(2, 5, TRUE)
    meet <- function(low, high) outer(low, high, `<`) & outer(high, low, `>`)
    c(any_overlap(boxes), sum(meet(boxes$left, boxes$right) & meet(boxes$bottom, boxes$top)) > 5)
  })
  expect_identical(found[1, ], found[2, ])
  expect_setequal(found[1, ], c(TRUE, FALSE))
})
