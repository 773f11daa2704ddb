# Inputs that the engine was not tuned to. None may be slower than its peer.

# Each changes Friedman's data, `d`.
shapes <- alist(
  "skewed" = with_skew(d),
  "correlated" = with_changed(d, function(x) d$x4 + x / 5),
  "rounded" = with_changed(d, function(x) round(x, 1)),
  "rounded to 1,000 values" = with_changed(d, function(x) round(x, 3)),
  "factors" = with_factors(d, 12),
  "factors and holes" = with_holes(with_factors(d, 12)),
  "sorted" = with_changed(d[order(d$y), ], sort, paste0("x", 6:20)),
  "nearly constant" = with_changed(d, function(x) x * (x > 0.99), paste0("x", 4:20)),
  "heavy tails" = with_changed(d, function(y) y + rt(length(y), 1.5), "y"),
  "pure noise" = with_changed(d, sample, "y"),
  "a rare class" = with_classes(d, 0.995),
  "100 classes" = with_classes(d, 1:99 / 100),
  "1,000 levels" = with_factors(d, 1000, "x4"),
  "1,000 levels, 5 classes" = with_classes(with_factors(d, 1000, "x4"), 1:4 / 5)
)

#' A case for each of some shapes
#' @param template List from `case()`, whose data is changed.
#' @param names Character: the shapes.
shaped <- function(template, names) {
  lapply(names, function(name) {
    data <- bquote(with(list(d = .(template$data)), .(shapes[[name]])))
    replace(template, c("name", "data"), list(paste0(template$name, ": ", name), data))
  })
}

# rpart takes a minute on 100 classes of 50,000 rows, and would try 2^999 subsets of 1,000 levels.
# tree() takes at most 32 levels or classes. ranger orders a factor's levels once, on all rows,
# so its error on factors is not that of the same model.
rpart_shapes <- function(n, names, ...) {
  shaped(do.call(case, list("rpart()", call("friedman", n), quote(rpart(y ~ ., rows)), ...)), names)
}
forest_shapes <- function(names, agree) {
  template <- case("randomForest()", friedman(5000), randomForest(y ~ ., rows, ntree = 100),
    peer = ranger_forest(rows), agree = agree
  )
  shaped(template, names)
}
on_factors <- c("factors", "1,000 levels", "1,000 levels, 5 classes")
cases <- c(
  rpart_shapes(5e4, setdiff(names(shapes), c("100 classes", "1,000 levels, 5 classes"))),
  rpart_shapes(5000, "100 classes"),
  rpart_shapes(5e4, "1,000 levels, 5 classes", peer = NULL),
  list(case("rpart(): leave-one-out", friedman(1000), rpart(y ~ ., rows, xval = nrow(rows)))),
  shaped(
    case("tree()", friedman(5e4), tree(y ~ ., rows)),
    setdiff(names(shapes), c("100 classes", on_factors[-1L]))
  ),
  forest_shapes(setdiff(names(shapes), c(on_factors, "factors and holes")), similar_error),
  forest_shapes(on_factors, function(peer, ours) NA)
)
title <- "Awkward inputs (50,000 rows; 5,000 for forests and 100 classes; 1,000 for leave-one-out)"
report_cases(title, chosen("awkward", cases), peer_budget = 1, threads = 2)
