#' Report on a tree or a forest
#'
#' Says how well a model predicts and how it decides, in a list or on a web page that a client can
#' read.
#'
#' @section Which tree:
#' A tree whose size you chose, as by [prune()][prune.rpart()], [prune_cv()] or [snip.rpart()], is
#' described as it is. So is one from [tree()], or one that was not cross-validated. Any other
#' `rpart()` tree is first pruned to its lowest cross-validated error, unless `prune = FALSE`.
#'
#' @section Held-out performance:
#' Without `newdata`, a forest is judged on its out-of-bag predictions. A tree is grown again
#' without each fold and pruned to the reported size; if its training data is gone, the report says
#' so. The folds are those given as `xval`, or else ten fixed ones, so the figures can differ a
#' little from the fit's `cptable`. A tree's training rows count by their weights. For the curves
#' and the concordance, each fold's prediction is rounded to the nearest that the reported tree
#' gives, so that chance differences between the folds do not rank the rows.
#'
#' Classes get a confusion matrix and curves of ROC and calibration. Numbers and counts of events
#' get their errors and residuals, and survival times their concordance.
#'
#' @param model A fit from [rpart()], [tree()] or [randomForest()].
#' @param file `NULL`, or the path of an HTML file to write. The page is self-contained: it has no
#'   script and loads nothing. Writing it needs the htmltools and base64enc packages.
#' @param newdata `NULL`, or a data frame with the predictors and the response, of rows that the
#'   model was not fitted to. For a forest fitted to `x` and `y`, the response is the column that
#'   the call names, as in `y = train$price`, or else `y`.
#' @param title `NULL`, or a string: the heading of the page.
#' @param positive With two classes, the one whose probability is shown. By default the second.
#' @param prune Flag: prune an `rpart()` tree to its lowest cross-validated error? By default, only
#'   if you have not chosen its size.
#' @return A list, invisible if `file` is given. A part that a kind of fit lacks is `NULL`.
#'
#' * `frame`: a row for each node, as in [rpart::rpart.object].
#' * `cp`: the complexity table of an `rpart()` fit, down to the reported size.
#' * `parameters`: the settings.
#' * `splits`: the primary, competing and surrogate splits of an `rpart()` fit.
#' * `importance`: the predictors, the most important first.
#' * `ordered`: whether each predictor is an ordered factor.
#' * `call`: the call, as text, without any data that was written into it.
#' * `model`: the fit that is described.
#' * `plots`: the `tree`, `importance` and `error` pictures of
#'   [autoplot()][autoplot.ironbark_rpart], then `roc` and `calibration`, or `observed` and
#'   `residuals`, or a tree's `survival`. The error is shown for every size that `model` came with.
#' * `rules`: for each `leaf`, its `rule` in words, its size `n`, its `prediction` and, for classes,
#'   the `probability` of `positive` or else of the predicted class.
#' * `performance`: the `source` of the held-out rows, their number `n`, how many were `left_out`
#'   for want of a response, a prediction or a weight, whether they are `weighted`, and the named
#'   `measures`. Then the table `confusion` and the data frames `roc` and `calibration`, or the
#'   `predictions`. With more than two classes, `auc` is the mean of each against the rest.
#' @examplesIf all(sapply(c("ggplot2", "htmltools", "base64enc"), requireNamespace, quietly = TRUE))
#' set.seed(1)
#' test <- sample(nrow(kyphosis), 25)
#' fit <- rpart(Kyphosis ~ ., kyphosis[-test, ], xval = 0)
#' page <- tempfile(fileext = ".html")
#' report <- report_rtree(fit, page, kyphosis[test, ], title = "Kyphosis after surgery")
#' report$rules
#' report$performance$confusion
#' unlink(page)
#' @export
report_rtree <- function(model, file = NULL, newdata = NULL, title = NULL, positive = NULL,
                         prune = NULL) {
  call <- sys.call()
  model <- open_fit(model, call, name = "model")
  is_forest <- inherits(model, "ironbark_forest")
  check_supervised(model, call)
  check_report_file(file, call)
  if (!is.null(title) && !is_string(title)) abort_argument(title, "title", "a string", call)
  about <- list(
    title = title, positive = positive_class(positive, fit_classes(model), call),
    is_pruned = if (is.null(prune)) awaits_pruning(model) else check_flag(prune, "prune", call)
  )
  if (about$is_pruned && !inherits(model, "rpart")) {
    abort("argument", "`prune = TRUE` needs a fit from `rpart()`.", call = call)
  }
  fit <- if (about$is_pruned) prune_by_rule(model, "min", call) else model
  about$tree <- if (!is_forest) read_tree(fit, call)
  about$response <- response_words(fit)
  about$notes <- reweighting_notes(fit)

  report <- if (is_forest) forest_report(fit, call) else tree_report(fit, model, about, call)
  performance <- held_out_performance(fit, newdata, about$positive, call)
  if (is.character(performance)) {
    about$untested <- performance
  } else {
    report$performance <- performance
    report$plots <- c(report$plots, performance_plots(performance, about$response, about$positive))
  }
  if (is.null(file)) {
    return(report)
  }
  # The page is complete before the file is opened, so a failure leaves an older file intact.
  page <- report_page(report, about)
  writeLines(enc2utf8(page), file, useBytes = TRUE)
  invisible(report)
}

is_survival_fit <- function(fit) {
  identical(fit[["method"]], "exp") || identical(fit[["type"]], "survival")
}

# What is predicted, without the R code that binds times to events.
response_words <- function(fit) {
  if (is_survival_fit(fit)) {
    return("survival")
  }
  show_names(sub("^cbind[(][^,]+, ([^,]+)[)]$", "\\1", response_name(fit)))
}

is_string <- function(x) {
  is.character(x) && length(x) == 1 && !is.na(x) && nzchar(x)
}

check_report_file <- function(file, call) {
  if (is.null(file)) {
    return()
  }
  if (!is_string(file)) {
    abort_argument(file, "file", "`NULL` or the path of one file", call)
  }
  if (dir.exists(file) || !dir.exists(dirname(file))) {
    abort_argument(file, "file", "a file in a folder that exists", call)
  }
}

# Whether a fit is a cross-validated `rpart()` tree whose size nobody has chosen. A leaf that was
# made by snipping keeps its complexity, which is above the `cp` that the tree was grown with.
awaits_pruning <- function(fit) {
  is_chosen <- isTRUE(fit$ironbark$settings$is_size_chosen) || any(is.finite(fit$control$maxleaves))
  if (is_chosen || !"xerror" %in% colnames(fit$cptable)) return(FALSE)
  at_leaves <- fit$frame$complexity[fit$frame$var == leaf_label]
  all(at_leaves <= max(fit$control$cp, 0) * (1 + 1e-9) + 1e-14)
}

# The parts of a report, in order.
new_report <- function(fit, settings, importance, plots, ...) {
  by_name <- function(x, columns) {
    stats::setNames(data.frame(as.character(names(x)), unname(x)), columns)
  }
  layout <- fit$ironbark$predictors
  is_ordered <- layout$kind == "ordered"
  describe <- function(x) if (length(x) > 1) count_of(length(x), "value") else toString(x)
  own <- list(...)
  list(
    frame = fit[["frame"]], cp = own$cp,
    parameters = by_name(vapply(settings, describe, ""), c("parameter", "value")),
    splits = own$splits,
    importance = by_name(sort(importance, decreasing = TRUE), c("variable", "importance")),
    ordered = by_name(stats::setNames(is_ordered, layout$name), c("variable", "ordered")),
    call = data.frame(call = call_text(fit$call)), model = fit,
    plots = Filter(Negate(is.null), plots), rules = own$rules, performance = NULL
  )
}

forest_report <- function(fit, call) {
  leading <- leading_importance(fit)
  plots <- list(
    importance = plot_importance(leading$values, leading$measure, 20),
    error = tryCatch(plot_forest_error(fit, call), ironbark_error = function(error) NULL)
  )
  new_report(fit, unclass(fit)[c("ntree", "mtry")], leading$values, plots)
}

# `full` is the fit before the report pruned it.
tree_report <- function(fit, full, about, call) {
  tree <- about$tree
  importance <- tree_importance(fit, tree, call)
  picture <- plot_tree(tree, "branches", about$positive, about$notes)
  if (attr(picture, "extent")[1] > page_width_in_digits) {
    picture <- plot_tree(tree, "outline", about$positive, about$notes)
  }
  plots <- list(tree = picture, importance = plot_importance(importance, "Importance", 20))
  rules <- worded_rules(tree, about$positive)
  if (inherits(fit, "tree")) {
    folds <- report_folds(fit, length(fit$where))
    path <- tryCatch(cv.tree(fit, folds), ironbark_error = function(error) NULL)
    plots$error <- if (!is.null(path)) plot_deviance_error(path)
    return(new_report(fit, tree_settings(fit), importance, plots, rules = rules))
  }
  plots$error <- plot_cp_error(full$cptable, count_leaves(fit))
  if (is_survival_fit(fit)) {
    plots$survival <- tryCatch(plot_survival(fit, tree, call), ironbark_error = function(e) NULL)
  }
  splits <- fit$splits
  if (is.null(splits)) {
    splits <- matrix(0, 0, 5, dimnames = list(NULL, c("count", "ncat", "improve", "index", "adj")))
  }
  splits <- data.frame(variable = as.character(rownames(splits)), splits, row.names = NULL)
  cp <- as.data.frame(fit$cptable)
  new_report(fit, fit$control, importance, plots, rules = rules, cp = cp, splits = splits)
}

tree_settings <- function(fit) {
  c(fit$ironbark$settings$limits, split = fit$ironbark$settings$split)
}

# The rules of a tree in words. Their `conditions`, a list by leaf, are an attribute.
worded_rules <- function(tree, positive) {
  reach <- node_conditions(tree)
  words <- condition_words(tree$predictors, reach)
  conditions <- lapply(deciding_branches(tree$nodes, reach$earlier), function(at) {
    if (length(at) == 0) "All rows" else words[at]
  })
  rules <- leaf_predictions(tree, positive)
  rule <- vapply(conditions, paste, "", collapse = ", and ")
  structure(cbind(leaf = rules$node, rule, rules[-1]), conditions = conditions)
}

# The arguments through which rows of data come in.
row_arguments <- c(
  "data", "x", "y", "xtest", "ytest", "weights", "subset", "strata", "groups", "model", "offset",
  "xval"
)

# A call as text. `do.call()` writes whole objects into a call, and a user may type values in.
call_text <- function(call) {
  if (!is.call(call)) {
    return("")
  }
  for (j in seq_along(call)[-1]) {
    if (may_hold_data(call[[j]], isTRUE(names(call)[j] %in% row_arguments))) {
      call[[j]] <- as.name("<not shown>")
    } else if (inherits(call[[j]], "formula")) {
      attributes(call[[j]]) <- NULL
    }
  }
  lines <- gsub("`<not shown>`", "<not shown>", deparse(call, width.cutoff = 70, nlines = 21))
  paste(c(utils::head(lines, 20), if (length(lines) > 20) "    ..."), collapse = "\n")
}

# Where rows come in, a number or two is a setting, as in `subset = age > 30`. Elsewhere a few dozen
# plain values are, as in `parms`.
may_hold_data <- function(argument, takes_rows) {
  values <- written_values(argument)
  types <- c("double", "integer", "logical", if (!takes_rows) "character")
  is_plain <- vapply(values, function(x) typeof(x) %in% types && !is.object(x), NA)
  !all(is_plain) || sum(lengths(values)) > if (takes_rows) 2 else 40
}

# The values in an expression, as opposed to its names. A long formula is too deep for recursion.
written_values <- function(expr) {
  values <- list()
  parts <- list(expr)
  while (length(parts) > 0) {
    opens <- vapply(parts, function(x) is.call(x) || is.list(x) && !is.object(x), NA)
    is_value <- !opens & !vapply(parts, function(x) is.name(x) || is.null(x), NA)
    values <- c(values, parts[is_value])
    parts <- unlist(lapply(parts[opens], function(x) as.list(unclass(x))), recursive = FALSE)
  }
  values
}
