# Where and when a forest's trees are grown: here or on a cluster, at once or with a trace.

# An ensemble with the trees that it lacked.
plant_forest <- function(problem, ensemble, recipe, settings, call) {
  check_forest_limits(problem, ensemble$options, length(recipe$seeds), call)
  ensemble <- with_training_responses(ensemble, problem)
  target <- c(problem$target, ensemble[names(ensemble) %in% c("class_sizes", "class_weights")])
  lacking <- which(seq_along(recipe$seeds) > count_trees(ensemble))
  every <- settings$do.trace
  traced <- if (every > 0) lacking[lacking %% every == 0]
  # Each burst sorts the columns and judges all trees so far, so there are few.
  for (burst in equal_shares(lacking, if (every > 0) 10L else 1L)) {
    part <- some_trees(recipe, burst)
    trees <- if (is.null(settings$cluster)) {
      engine_plant(problem$learnt, target, part, call)
    } else {
      plant_on_cluster(settings$cluster, problem$learnt, target, part, call)
    }
    ensemble$trees <- join_trees(list(ensemble[["trees"]], trees))
    shown <- intersect(traced, burst)
    if (length(shown) > 0L) {
      is_first <- shown[1L] == traced[1L]
      # Concordance is known only for all the trees so far.
      if (problem$type == "survival") shown <- max(burst)
      print_trace(problem, ensemble, some_trees(recipe, seq_len(max(burst))), shown, is_first, call)
    }
  }
  ensemble$trees[c("used", "gain")] <- engine_sum_gains(ensemble, call)
  ensemble
}

# Cut a vector into runs of nearly equal length, none of them empty.
equal_shares <- function(x, most) {
  unname(split(x, as.integer(ceiling(seq_along(x) * as.double(most) / length(x)))))
}

# Print the out-of-bag and test errors after some trees.
print_trace <- function(problem, ensemble, recipe, shown, with_header, call) {
  columns <- function(label, predictors, recipe, set) {
    tally <- judge_trees(ensemble, predictors, recipe, set, call)
    if (problem$type == "survival") {
      concordance <- survival_concordance(set, tally_means(tally, set), call)
      return(c(paste(label, "C"), sprintf("%.4f", concordance)))
    }
    errors <- tally$errors[shown, , drop = FALSE]
    if (problem$type == "regression") {
      text <- sprintf("%.4g", c(errors, 100 * errors / spread(set)))
      rbind(c(paste(label, "MSE"), "%Var(y)"), matrix(text, length(shown)))
    } else {
      text <- sprintf("%.2f%%", 100 * errors)
      rbind(c(label, seq_along(problem$classes)), matrix(text, length(shown)))
    }
  }
  test <- problem$test
  table <- cbind(
    c("ntree", paste0(shown, ":")),
    columns("OOB", problem$learnt, recipe, problem),
    if (!is.null(test[["y"]])) columns("Test", test$predictors, NULL, test)
  )
  table[] <- formatC(table, width = 8L)
  lines <- paste_rows(table)
  writeLines(if (with_header) lines else lines[-1L])
  utils::flush.console()
}
