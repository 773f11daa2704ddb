# Every other function, on a small fit and a large one. None may be slower than its original, and
# none may grow quadratically. Trees are grown in full, so that their nodes grow with the rows.

fits <- alist(
  fit = rpart(y ~ ., rows, cp = 0, xval = 2),
  class_fit = rpart(y ~ ., classes, cp = 0, xval = 2),
  classes = with_classes(rows),
  holes = with_holes(rows),
  factor_holes = with_holes(with_factors(rows[c("x1", "x4")], 5, c("x1", "x4"))),
  tree_fit = tree(y ~ ., rows, mindev = 2 / nrow(rows), model = TRUE),
  class_tree = tree(y ~ ., with_classes(rows), mindev = 2 / nrow(rows), model = TRUE),
  flat_tree = tree(y ~ x1 + x4, rows, mindev = 1 / nrow(rows)), # Any less is too deep for tree.
  sequence = prune.tree(tree_fit),
  forest = randomForest(y ~ ., with_classes(rows), ntree = 10),
  tuning = tune_cp(y ~ ., rows),
  connection = DBI::ANSI(),
  page = tempfile(fileext = ".html")
)

# Calls that the originals also have.
shared <- alist(
  predict(fit), predict(class_fit, rows), predict(class_fit, holes, type = "class"),
  residuals(fit), residuals(class_fit, "deviance"), prune(fit, cp = 1e-5), snip.rpart(fit, 4:5),
  prune(fit, cp = 1e-3), rpart.control(cp = 0), tree.control(1000),
  predict(tree_fit, rows), predict(tree_fit, holes), predict(class_tree, holes, split = TRUE),
  predict(class_tree, rows, type = "class"), predict(tree_fit, rows, type = "tree"),
  prune.tree(tree_fit), prune.tree(tree_fit, best = 5), prune.tree(tree_fit, newdata = rows),
  prune.misclass(class_tree), snip.tree(tree_fit, 4:5), cv.tree(tree_fit, K = 2),
  print(tree_fit), summary(tree_fit), labels(tree_fit), residuals(tree_fit), deviance(tree_fit),
  misclass.tree(class_tree), plot(tree_fit), c(plot(tree_fit), text(tree_fit)), plot(sequence),
  partition.tree(flat_tree), na.tree.replace(factor_holes),
  c(tree.screens(), plot(class_tree), tile.tree(class_tree, rows$x1), close.screen(all = TRUE)),
  predict(forest, rows, type = "prob"), predict(forest, rows, predict.all = TRUE, nodes = TRUE),
  print(forest), plot(forest), importance(forest), varImpPlot(forest), treesize(forest),
  varUsed(forest), getTree(forest, labelVar = TRUE), combine(forest, forest), grow(forest, 2),
  partialPlot(forest, classes, "x4", n.pt = 10), na.roughfix(holes),
  randomForest(y ~ ., classes, ntree = 5, importance = TRUE),
  tuneRF(rows[1:20], classes$y, ntreeTry = 3, improve = 1)
)
own <- alist(
  model.frame(fit), prune_cv(fit), tree_rules(fit), tree_sql(fit, connection),
  report_rtree(fit, page), k_fold(rows, y ~ .), caret_model(), print(tuning), plot(tuning),
  predict(tuning, rows), predict(forest, rows, type = "vote"), print(ggplot2::autoplot(fit)),
  ggplot2::autoplot(fit, "importance"), ggplot2::autoplot(fit, "error"),
  ggplot2::autoplot(flat_tree, "partition"), ggplot2::autoplot(forest), ggplot2::autoplot(tuning)
)
# rpart's own code, which runs on our fits.
inherited <- alist(
  print(fit), summary(fit), labels(fit), plot(fit), c(plot(fit), text(fit)), printcp(fit),
  plotcp(fit), rsq.rpart(fit), path.rpart(fit, 4:5)
)

#' Time calls at three sizes, and print a row for each
#' @param title String.
#' @param calls List of calls.
#' @param has_peer Flag.
report_functions <- function(title, calls, has_peer) {
  cases <- lapply(calls, function(call) list(name = deparse1(call), call = call))
  cases <- chosen("functions", cases)
  if (length(cases) == 0L) {
    return(invisible())
  }
  time_all <- function(n, has_peer) {
    sides <- new_sides(friedman(n), fits)
    lapply(cases, function(case) {
      time <- function(env) {
        timing <- suppressWarnings(measure_on(2, case$call, env, least = 1, budget = 0.1))
        timing[c("seconds", "runs")]
      }
      list(peer = if (has_peer) time(sides$peer), ours = time(sides$ours))
    })
  }
  small <- time_all(200, has_peer)
  quarter <- time_all(5000, has_peer = FALSE)
  large <- time_all(20000, has_peer)
  start_table(
    title, "Call", outer(c("Original", "ironbark", "Ratio"), c("200 rows", "20,000 rows"), paste,
      sep = ", "
    ),
    "No slower", "Four times the rows cost", "Below 10×"
  )
  for (i in seq_along(cases)) {
    ratios <- c(do.call(time_ratio, unname(small[[i]])), do.call(time_ratio, unname(large[[i]])))
    growth <- time_ratio(large[[i]]$ours, quarter[[i]]$ours)
    table_row(
      paste0("`", cases[[i]]$name, "`"),
      vapply(small[[i]], format_time, ""), format_ratio(ratios[1L]),
      vapply(large[[i]], format_time, ""), format_ratio(ratios[2L]),
      format_verdict(all(ratios >= 1)), format_ratio(growth), format_verdict(growth < 10)
    )
  }
}

report_functions("Functions that have an original", shared, has_peer = TRUE)
report_functions("Functions of our own", own, has_peer = FALSE)
report_functions("Methods inherited from rpart", inherited, has_peer = FALSE)
