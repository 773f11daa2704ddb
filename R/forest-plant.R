# Where and when a forest's trees are grown: here or on a cluster, at once or with a trace.

# Grow the trees that an ensemble lacks.
plant_forest <- function(problem, ensemble, recipe, settings, call) {
  check_forest_limits(problem, ensemble$options, length(recipe$seeds), call)
  response <- forest_response(problem, recipe)
  lacking <- which(seq_along(recipe$seeds) > length(ensemble$trees))
  every <- settings$do.trace
  traced <- if (every > 0) lacking[lacking %% every == 0]
  # Each burst sorts the columns and judges all trees so far, so there are few.
  for (burst in equal_shares(lacking, if (every > 0) 10L else 1L)) {
    part <- some_trees(recipe, burst)
    ensemble$trees <- c(ensemble$trees, if (is.null(settings$cluster)) {
      engine_plant(problem$learnt, response, part, call)
    } else {
      plant_on_cluster(settings$cluster, problem$learnt, response, part, call)
    })
    shown <- intersect(traced, burst)
    if (length(shown) > 0L) {
      so_far <- some_trees(recipe, seq_along(ensemble$trees))
      print_trace(problem, ensemble, so_far, shown, shown[1L] == traced[1L], call)
    }
  }
  ensemble$trees
}

# Cut a vector into runs of nearly equal length, none of them empty.
equal_shares <- function(x, most) {
  unname(split(x, as.integer(ceiling(seq_along(x) * as.double(most) / length(x)))))
}

some_trees <- function(recipe, positions) {
  recipe$seeds <- recipe$seeds[positions]
  recipe
}

forest_response <- function(problem, recipe) {
  if (problem$type == "regression") {
    return(list(criterion = "squared_error", y = problem$truth))
  }
  list(
    criterion = "gini", y = as.integer(problem$truth), n_classes = length(problem$classes),
    prior = recipe$prior, risk = "loss", class_ties = "rarest"
  )
}

# Print the out-of-bag and test errors after some trees.
print_trace <- function(problem, ensemble, recipe, shown, with_header, call) {
  columns <- function(label, predictors, recipe, set) {
    errors <- engine_tally(ensemble, predictors, recipe, set$truth, call)$errors
    errors <- errors[shown, , drop = FALSE]
    if (problem$type == "regression") {
      text <- sprintf("%.4g", c(errors, 100 * errors / spread(set[["y"]])))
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
    if (!is.null(test$truth)) columns("Test", test$predictors, NULL, test)
  )
  table[] <- formatC(table, width = 8L)
  lines <- paste_rows(table)
  writeLines(if (with_header) lines else lines[-1L])
  utils::flush.console()
}
