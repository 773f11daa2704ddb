# Forests of 100 trees, as ratios to ranger, oneDAL and grf on two threads.

fits <- alist(
  forest = randomForest(y ~ ., rows, ntree = 100),
  ranger_fit = ranger_forest(rows),
  one_row = rows[1L, ]
)

tables <- c(lapply(real_tables, function(table) call("with_response", table)), alist(
  "Friedman 20,000, two classes" = with_classes(friedman(2e4)),
  "Friedman 20,000" = friedman(2e4)
))
fit_targets <- c(rep(4, length(real_tables)), 6, 12)

# A case for each table.
on_tables <- function(title, call, targets, peer, agree) {
  chosen("forests", Map(names(tables), tables, targets, f = function(name, data, target) {
    do.call(case, list(paste0(title, ": ", name), data, call, target, peer, agree, fits))
  }))
}
report_cases("Growing a forest, beside ranger", peer_budget = 1.5, threads = 2, on_tables(
  "randomForest()", fits$forest, fit_targets, fits$ranger_fit, similar_error
))
report_cases("Predicting all rows, beside ranger", peer_budget = 0.5, threads = 2, on_tables(
  "predict()", quote(predict(forest, rows)), 5, quote(predict(ranger_fit, rows)$predictions),
  similar_predictions
))
report_cases("Predicting one row, beside ranger", peer_budget = 0.3, threads = 2, on_tables(
  "one row", quote(predict(forest, one_row)), 30, quote(predict(ranger_fit, one_row)$predictions),
  function(peer, ours) similar_row(peer, ours, rows$y)
))

# oneDAL takes numbers alone, so it gets the codes of factors, and medians for missing values.
against_onedal <- on_tables("oneDAL", fits$forest, 2, NULL, NULL)
against_onedal <- against_onedal[names(against_onedal) %in% names(real_tables)]
if (length(against_onedal) > 0L) {
  start_table("Growing a forest, beside oneDAL", "Case", "oneDAL", "ironbark", "Ratio", "Met")
  ratios <- vapply(against_onedal, function(each) {
    side <- new_sides(eval(each$data), list())$ours
    ours <- measure_on(2, each$call, side, least = 3, budget = 0.5)
    kind <- if (is.factor(rows$y)) "classes" else "numbers"
    figures <- run_python("python-onedal.py", na.roughfix(rows), c(kind, ours$value$mtry), 2)
    peer <- list(seconds = figures[1L], runs = figures[2L])
    ratio <- time_ratio(peer, ours)
    table_row(each$name, format_time(peer), format_time(ours), format_ratio(ratio), "")
    ratio
  }, 0)
  overall <- exp(mean(log(ratios)))
  table_row("Geometric mean, for 2×", "", "", format_ratio(overall), format_verdict(overall >= 2))
}

one_factor <- function() {
  with_classes(with_factors(friedman(5000), 20, "x4")[c("x4", "y")], 1:19 / 20)
}
report_cases("Other forests", peer_budget = 1.5, threads = 2, chosen("forests", list(
  case("survival, beside grf: flchain", flchain(),
    randomForest(survival::Surv(y, death) ~ ., rows, ntree = 100), 3,
    grf::survival_forest(
      data.matrix(rows[-(1:2)]), rows$y, rows$death,
      num.trees = 100, honesty = FALSE, fast.logrank = TRUE, num.threads = 2
    ),
    agree = function(peer, ours) similar_concordance(peer, ours, rows$y, rows$death)
  ),
  case("one factor of 20 levels and 20 classes, beside randomForest", one_factor(),
    randomForest(y ~ ., rows, ntree = 100),
    agree = function(peer, ours) ours$err.rate[100L, 1L] <= peer$err.rate[100L, 1L] + 0.01
  )
)))

saved <- on_tables("saved", NULL, 1, NULL, NULL)
if (length(saved) > 0L) {
  start_table("Saved, in MB", "Case", "ranger", "ironbark", "Its trees alone", "No larger")
}
for (each in saved) {
  sides <- new_sides(eval(each$data), fits)
  parts <- list(sides$peer$ranger_fit, sides$ours$forest, sides$ours$forest$ensemble$trees)
  megabytes <- vapply(parts, function(forest) {
    path <- withr::local_tempfile()
    saveRDS(forest, path)
    file.size(path) / 1e6
  }, 0)
  table_row(each$name, format_number(megabytes), format_verdict(megabytes[2L] <= megabytes[1L]))
}
