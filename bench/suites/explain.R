# Explanations: `partialPlot()` beside randomForest's, and `tree_shap()` beside Python's shap
# (`pip install shap scikit-learn`).

# The two sides' forests differ by chance, so their curves can only be alike.
similar_curves <- function(peer, ours) {
  isTRUE(all.equal(peer$x, ours$x)) && stats::cor(peer$y, ours$y) > 0.95
}

forests <- alist(forest = randomForest(y ~ ., rows, ntree = 100))
report_cases("Partial dependence", peer_budget = 3, threads = 2:1, chosen("explain", list(
  case("partialPlot(): Friedman 5,000", friedman(5000),
    partialPlot(forest, rows, "x4", plot = FALSE), 30,
    agree = similar_curves, given = forests
  ),
  case("partialPlot(): Friedman 5,000, two classes", with_classes(friedman(5000)),
    partialPlot(forest, rows, "x4", plot = FALSE), 30,
    agree = similar_curves, given = forests
  )
)))

# scikit-learn's forest gets our number of leaves.
shap_cases <- chosen("explain", list(
  case("tree_shap(): ames", public_data("ames", "modeldata", "Sale_Price"), NULL, 25),
  case("tree_shap(): Friedman 20,000", friedman(2e4), NULL, 25)
))
if (length(shap_cases) > 0L) {
  start_table(
    "SHAP values of 100 rows in a forest of 100 trees, on one thread", "Case", "Leaves: shap",
    "Leaves: ironbark", "shap", "ironbark", "Ratio", "Target", "Met", "Adds up"
  )
}
for (each in shap_cases) {
  side <- new_sides(eval(each$data), c(forests, alist(some = rows[1:100, ])))$ours
  leaves <- mean(treesize(side$forest))
  ours <- measure_on(1, quote(tree_shap(forest, some)), side, least = 3, budget = 0.5)
  figures <- run_python("python-shap.py", rows, c(round(leaves), 100), threads = 1)
  peer <- list(seconds = figures[1L], runs = 1L, leaves = figures[2L])
  totals <- rowSums(ours$value) + attr(ours$value, "baseline")
  ratio <- time_ratio(peer, ours)
  table_row(
    each$name, format_number(peer$leaves), format_number(leaves), format_time(peer),
    format_time(ours), format_ratio(ratio), format_ratio(each$target),
    format_verdict(ratio >= each$target),
    format_verdict(isTRUE(all.equal(totals, predict(side$forest, side$some))), disagreement)
  )
}
