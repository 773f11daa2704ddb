# Where and when a forest's trees are grown: here or on a cluster, at once or with a trace.

#' Grow the trees of a recipe
#'
#' @param problem List from `with_synthetic_rows()`.
#' @param ensemble List from `new_ensemble()`.
#' @param recipe List: a recipe.
#' @param settings List with `cluster` and `do.trace`.
#' @param call Call: the user's.
#' @return List of trees.
#' @noRd
plant_forest <- function(problem, ensemble, recipe, settings, call) {
  predictors <- problem$learnt
  response <- forest_response(problem, ensemble)
  plant <- function(positions) {
    part <- some_trees(recipe, positions)
    if (is.null(settings$cluster)) {
      return(engine_plant(predictors, response, part, call))
    }
    plant_on_cluster(settings$cluster, predictors, response, part, call)
  }
  n_trees <- length(recipe$seeds)
  if (settings$do.trace == 0) {
    return(plant(seq_len(n_trees)))
  }
  # Each burst sorts the columns and judges all trees so far, so there are few.
  for (burst in parallel::splitIndices(n_trees, min(10L, n_trees))) {
    ensemble$trees <- c(ensemble$trees, plant(burst))
    shown <- burst[burst %% settings$do.trace == 0]
    if (length(shown) > 0L) {
      so_far <- some_trees(recipe, seq_along(ensemble$trees))
      print_trace(problem, ensemble, so_far, shown, shown[1L] == settings$do.trace, call)
    }
  }
  ensemble$trees
}

#' The recipe of some of a recipe's trees
#'
#' @param recipe List: a recipe.
#' @param positions Integer vector.
#' @noRd
some_trees <- function(recipe, positions) {
  recipe$seeds <- recipe$seeds[positions]
  recipe
}

#' The response as `engine_fit()` describes it
#'
#' @inheritParams plant_forest
#' @noRd
forest_response <- function(problem, ensemble) {
  if (problem$type == "regression") {
    return(list(criterion = "squared_error", y = problem$truth))
  }
  list(
    criterion = "gini", y = as.integer(problem$truth), n_classes = length(problem$classes),
    prior = ensemble$prior, risk = "loss", class_ties = "rarest"
  )
}

#' Print the out-of-bag and test errors after some trees
#'
#' @inheritParams plant_forest
#' @param shown Integer vector: the trees.
#' @param with_header Flag.
#' @noRd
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

#' Check for a cluster of the parallel package, or `NULL`
#'
#' @param cluster Any: the value given.
#' @param call Call: the user's.
#' @noRd
check_cluster <- function(cluster, call) {
  if (!is.null(cluster) && (!inherits(cluster, "cluster") || length(cluster) == 0L)) {
    abort_argument(cluster, "cluster", "a cluster, as from `parallel::makeCluster()`", call)
  }
}

#' Grow an equal share of the trees on each worker
#'
#' @param cluster A cluster.
#' @inheritParams engine_plant
#' @return List of trees.
#' @noRd
plant_on_cluster <- function(cluster, predictors, response, recipe, call) {
  n_trees <- length(recipe$seeds)
  shares <- parallel::splitIndices(n_trees, min(length(cluster), n_trees))
  recipes <- lapply(shares, some_trees, recipe = recipe)
  fail <- function(...) abort("cluster", "The cluster did not grow its trees: ", ..., call = call)
  worker <- plant_share
  environment(worker) <- baseenv()
  version <- getNamespaceVersion("ironbark")
  replies <- tryCatch(
    parallel::clusterApply(cluster, recipes, worker, predictors, response, version),
    error = function(error) fail(conditionMessage(error), ". A worker may have died.")
  )
  for (position in seq_along(recipes)) {
    problem <- reply_problem(replies[[position]], recipes[[position]])
    if (!is.null(problem)) fail("worker ", position, " ", problem)
  }
  unlist(lapply(replies, `[[`, "trees"), recursive = FALSE)
}

#' What a worker runs. It is sent without the namespace, which the worker may lack.
#'
#' @inheritParams engine_plant
#' @param version String: the version of ironbark that sent it.
#' @return A list of the `recipe`, and the `trees` or else a `failure`.
#' @noRd
plant_share <- function(recipe, predictors, response, version) {
  outcome <- tryCatch(
    if (identical(getNamespaceVersion("ironbark"), version)) {
      list(trees = asNamespace("ironbark")$engine_plant(predictors, response, recipe, NULL))
    } else {
      list(failure = paste0("it needs version ", version, " of ironbark."))
    },
    error = function(error) list(failure = conditionMessage(error))
  )
  c(outcome, list(recipe = recipe))
}

#' What is wrong with a worker's reply
#'
#' @param reply Any: from `plant_share()`, if all went well.
#' @param recipe List: the recipe that the worker was sent.
#' @return String, or `NULL` if nothing is.
#' @noRd
reply_problem <- function(reply, recipe) {
  if (!is.list(reply)) {
    "gave no trees. It may have died."
  } else if (!identical(reply[["recipe"]], recipe)) {
    "answered an earlier call that was cut short. Start a new cluster."
  } else if (!is.null(reply[["failure"]])) {
    paste("failed:", reply[["failure"]])
  }
}
