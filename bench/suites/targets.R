# The speeds that ironbark promises for single trees, as ratios to a peer on two threads.

fits <- alist(
  fit = rpart(y ~ ., friedman(1e5), xval = 0),
  own_fit = rpart(y ~ ., rows, xval = 0),
  deep = rpart(y ~ ., rows, cp = 0, xval = 0, maxsurrogate = 0, maxcompete = 0),
  tree_fit = tree(y ~ ., rows),
  one_row = rows[1L, ],
  case_weights = stats::runif(nrow(rows), 0.5, 2),
  grid = seq(0.001, 0.05, length.out = 50),
  folds = sample(rep_len(1:10, nrow(rows))),
  cv = caret::trainControl("cv", index = lapply(1:10, function(fold) which(folds != fold)))
)

rpart_case <- function(name, data, target) {
  do.call(case, list(paste("rpart():", name), substitute(data), quote(rpart(y ~ ., rows)), target))
}

trees <- list(
  rpart_case("Friedman 100,000", friedman(1e5), 80),
  rpart_case("Friedman 100,000, two classes", with_classes(friedman(1e5)), 80),
  rpart_case("Friedman 1,000,000", friedman(1e6), 120),
  rpart_case("skewed 100,000", with_skew(friedman(1e5)), 80),
  rpart_case("skewed 1,000,000", with_skew(friedman(1e6)), 120),
  rpart_case("pure noise 100,000", with_changed(friedman(1e5), sample, "y"), 10),
  rpart_case("Friedman 100,000, 10% missing", with_holes(friedman(1e5)), 15),
  case("rpart(): Friedman 100,000, weights", friedman(1e5),
    rpart(y ~ ., rows, weights = case_weights), 15,
    given = fits
  ),
  case("rpart(): Friedman 100,000, information", with_classes(friedman(1e5)),
    rpart(y ~ ., rows, parms = list(split = "information")),
    target = 15
  ),
  case("rpart(): Friedman 100,000, poisson", with_counts(friedman(1e5)),
    rpart(y ~ ., rows, method = "poisson"),
    target = 15
  ),
  rpart_case("Boston", public_data("Boston", "MASS", "medv"), 6),
  rpart_case("iris", public_data("iris", "datasets", "Species"), 2),
  rpart_case("500 rows, 5,000 columns", friedman(500, 5000), 15),
  case("rpart(cp = 0), splits alone: Friedman 100,000", friedman(1e5),
    rpart(y ~ ., rows, cp = 0, xval = 0, maxsurrogate = 0, maxcompete = 0), 10,
    agree = similar_trees
  ),
  case("rpart(cp = 0), 10 folds: Friedman 100,000", friedman(1e5), rpart(y ~ ., rows, cp = 0), 40,
    agree = similar_trees
  ),
  case("rpart(maxleaves = 16, lookahead = TRUE, xval = 0): Friedman 100,000", friedman(1e5),
    rpart(y ~ ., rows, maxleaves = 16, lookahead = TRUE, xval = 0), 2, rpart(y ~ ., rows),
    agree = no_worse_tree
  ),
  case("rpart(monotone =): Friedman 100,000", friedman(1e5),
    rpart(y ~ ., rows, monotone = c(x3 = 1, x4 = 1, x5 = 1)), 10, rpart(y ~ ., rows),
    agree = same_root
  ),
  case("predict(): 1,000,000 rows", friedman(1e6, seed = 2), predict(fit, rows), 10, given = fits),
  case("predict(): deep tree, 100,000 rows", friedman(1e5), predict(deep, rows), 200, given = fits),
  case("predict(): one row", friedman(1e5), predict(own_fit, one_row), 4, given = fits),
  case("prune(): deep tree", friedman(1e5), prune(deep, cp = 1e-4), 5, given = fits),
  case("xpred.rpart(): Friedman 100,000", friedman(1e5), xpred.rpart(own_fit), 30, given = fits),
  case("tree(): Friedman 100,000", friedman(1e5), tree(y ~ ., rows), 20),
  case("cv.tree(): Friedman 100,000", friedman(1e5), cv.tree(tree_fit), 20, given = fits),
  case("tune_cp(), 50 values: Friedman 20,000", friedman(2e4),
    tune_cp(y ~ ., rows, cp = grid, folds = folds), 50,
    caret::train(y ~ ., rows, method = "rpart", tuneGrid = data.frame(cp = grid), trControl = cv),
    agree = same_tuning, given = fits
  )
)
# The floor of 15 is for 5,000 rows or more.
smaller <- c(ames = 10, credit_data = 1, DNA = 1, hpc_data = 1)
trees <- c(trees, lapply(names(real_tables), function(name) {
  target <- if (name %in% names(smaller)) smaller[[name]] else 15
  do.call(rpart_case, list(name, real_tables[[name]], target))
}))
report_cases("Targets", chosen("targets", trees), peer_budget = 1.5, threads = 2:1)
