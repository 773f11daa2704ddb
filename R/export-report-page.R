# The report's page: what it says, and in which order. `about` holds what `report_rtree()` knows
# beyond the report's own parts.

# How wide a tree's picture may be for its text to stay about as large as the page's.
page_width_in_digits <- 112

# Beyond this the picture would be several yards long.
most_leaves_drawn <- 150

report_page <- function(report, about) {
  tags <- htmltools::tags
  fit <- report$model
  kind <- if (is.null(about$tree)) {
    "Random forest"
  } else {
    switch(about$tree$value_name,
      Class = "Classification tree", Mean = "Regression tree", "Decision tree"
    )
  }
  html_page(
    if (is.null(about$title)) paste(kind, "for", about$response) else about$title,
    tags$p(class = "lead", report_summary(fit, about)),
    tags$h2("How well it predicts"),
    if (is.null(about$untested)) {
      performance_section(report, about)
    } else {
      tags$p(paste(about$untested, collapse = " "))
    },
    if (!is.null(about$tree)) rules_section(report, about),
    if (nrow(report$importance) > 0) importance_section(report, about),
    size_section(report, about),
    details_section(report)
  )
}

report_summary <- function(fit, about) {
  if (is.null(about$tree)) {
    return(sprintf(
      "This model predicts %s by combining %s, each grown on its own sample of %s.",
      about$response, count_of(fit$ntree, "decision tree"),
      if (is.null(fit$y)) "the data" else paste("the", count_of(NROW(fit$y), "row"))
    ))
  }
  rows <- count_of(fit$frame$n[1], "row")
  leaves <- count_leaves(fit)
  if (leaves == 1) {
    return(paste0(
      "Grown on ", rows, ", this tree has no split, so it predicts the same ", about$response,
      " for all.", if (about$is_pruned) " No split lowers the cross-validated error."
    ))
  }
  paste0(
    "This model predicts ", about$response, " by sorting rows into ", format_amounts(leaves),
    " groups, the leaves of a decision tree. It was grown on ", rows,
    if (about$is_pruned) ", and pruned to the size where the cross-validated error is lowest", "."
  )
}

performance_section <- function(report, about) {
  tags <- htmltools::tags
  performance <- report$performance
  rows <- count_of(performance$n, "row")
  tested <- switch(performance$source,
    newdata = paste("Tested on", rows, "of new data."),
    folds = paste(
      "Tested by cross-validation on", paste0(rows, ":"), "each was predicted by a tree that was",
      "grown and pruned in the same way without it."
    ),
    paste0("Tested out of bag on ", rows, ": each was predicted by the trees that never saw it.")
  )
  left_out <- if (performance$left_out > 0) {
    paste("That leaves out", count_of(performance$left_out, "row"), "that could not be scored.")
  }
  captions <- c(
    roc = "ROC curve. The further above the dashed line, the better the model ranks rows.",
    calibration = "Calibration. On the dashed line, probabilities come true as often as they say.",
    observed = "Predictions. Each point is a row. On the dashed line, the prediction is exact.",
    residuals = "Residuals. Points above the dashed line were predicted too low."
  )
  drawn <- intersect(names(captions), names(report$plots))
  n_classes <- NCOL(performance$confusion)
  height <- 4.2 + if (n_classes > 2) 0.28 * ceiling(min(n_classes, 8) / 3) else 0
  htmltools::tagList(
    tags$p(tested, left_out, if (performance$weighted) "Rows count by their weights."),
    html_tiles(measure_tiles(performance, about)),
    if (!is.null(performance$confusion)) confusion_section(performance$confusion),
    tags$div(class = "pair", lapply(drawn, function(name) {
      html_figure(report$plots[[name]], captions[[name]], 4.4, height)
    })),
    html_notes(c(about$notes, if (n_classes > 8) "The curves show the eight commonest classes."))
  )
}

# Gives a list of the headline figures, each as its value, its name and its meaning.
measure_tiles <- function(performance, about) {
  m <- as.list(performance$measures)
  class <- paste0("\u201c", show_levels(colnames(performance$confusion)[about$positive]), "\u201d")
  percent <- function(x) format_percent(x, 1)
  score <- function(x) formatC(x, format = "f", digits = 3)
  tile <- function(value, write, name, ...) {
    if (length(value) == 1 && !is.na(value)) c(write(value), name, paste0(...))
  }
  Filter(Negate(is.null), list(
    tile(
      m[["accuracy"]], percent, "Predicted correctly",
      "Always guessing the commonest class gets ", percent(m$baseline_accuracy), "."
    ),
    tile(
      m$auc, score, "Ranking (AUC)",
      "Area under the ROC curve. Chance scores ", format(0.5), ", and 1 is perfect.",
      if (is.null(about$positive)) " This is the mean over the classes."
    ),
    tile(
      m$sensitivity, percent, "Sensitivity",
      "Of the rows that are ", class, ", the share that the model finds."
    ),
    tile(
      m$precision, percent, "Precision",
      "Of the rows that it calls ", class, ", the share that really are."
    ),
    tile(m$mae, format_amounts, "Average error", "How far off a prediction is, up or down."),
    tile(
      m[["rmse"]], format_amounts, "Root mean squared error",
      "Large misses count for more. Always guessing the mean gets ",
      format_amounts(m$baseline_rmse), "."
    ),
    tile(
      m$r_squared, percent, "Variation explained",
      "R squared: guessing the mean gets 0%, and perfect predictions 100%."
    ),
    tile(
      m$concordance, percent, "Concordance",
      "How often, of two rows, the one with the higher predicted risk had its event first."
    )
  ))
}

confusion_section <- function(confusion) {
  classes <- show_levels(rownames(confusion))
  totals <- rowSums(confusion)
  right <- c(diag(confusion), numeric(nrow(confusion) - ncol(confusion)))
  counts <- lapply(seq_len(ncol(confusion)), function(k) format_amounts(round(confusion[, k], 1)))
  is_dense <- length(counts) > 5
  names(counts) <- paste0(if (!is_dense) "Predicted ", classes[seq_along(counts)])
  columns <- c(
    list("Actual class" = classes), counts,
    list("All rows" = format_amounts(round(totals, 1)), Correct = format_percent(right / totals, 1))
  )
  marked <- cbind(seq_along(counts), seq_along(counts) + 1)
  htmltools::tagList(
    htmltools::tags$h3("Confusion matrix"),
    html_table(columns, -1, marked, class = if (is_dense) "dense" else "confusion"),
    html_notes(if (is_dense) "Each column is a predicted class.")
  )
}

rules_section <- function(report, about) {
  tags <- htmltools::tags
  tree <- about$tree
  text <- leaf_text(tree, about$positive)
  columns <- list(text$number, attr(report$rules, "conditions"), text$prediction)
  names(columns) <- c("Leaf", "Rule", if (tree$value_name == "Rate") "Rate" else "Prediction")
  columns[[probability_name(tree$classes, about$positive)]] <- text$probability
  columns$Rows <- text$size
  # In inches: the legend and notes, then the lines, which a small tree can afford to space out.
  lines <- attr(report$plots$tree, "extent")[2]
  height <- 0.8 + 0.2 * (length(about$notes) + length(tree$classes) %/% 6) +
    0.175 * lines + min(0.05 * lines, 1.2)
  caption <- "Start at the left, and follow the condition that a row meets until you reach a leaf."
  htmltools::tagList(
    tags$h2("How it decides"),
    if (nrow(report$rules) <= most_leaves_drawn) {
      html_figure(report$plots$tree, caption, 9, height)
    } else {
      tags$p("The tree is too large to draw here.")
    },
    tags$h3("The rules"),
    html_table(columns, numbers = -c(2, if (!is.null(tree$classes)) 3), class = "rules"),
    html_notes(c(
      "The figures are those of the training rows.",
      if (is_survival_fit(report$model)) {
        "A rate of 1 is the average, and at 2 events come twice as fast."
      },
      if (length(tree$offsets) > 0) "Each row's offset is added to its prediction.",
      if (nrow(report$rules) > 1) missing_value_note(tree$routing)
    )),
    if (!is.null(report$plots$survival)) {
      html_figure(report$plots$survival, "The share of each leaf that has had no event yet.", 9, 5)
    }
  )
}

missing_value_note <- function(routing) {
  paste0(
    "A row that lacks a value ",
    if (routing$use_surrogates) "is placed by its other values if possible, and otherwise ",
    if (routing$unplaced == "stay") {
      "stops at that split, and gets the prediction for all the rows that reach it."
    } else {
      "goes the way that most rows went."
    }
  )
}

importance_section <- function(report, about) {
  caption <- paste0(
    "The longer the bar, the more the model draws on that predictor.",
    if (inherits(report$model, "rpart")) " A stand-in for another predictor counts too.",
    " This shows association, not cause."
  )
  height <- 1.1 + 0.27 * min(20, nrow(report$importance))
  htmltools::tagList(
    htmltools::tags$h2("What matters most"),
    html_figure(report$plots$importance, caption, 9, height)
  )
}

size_section <- function(report, about) {
  plot <- report$plots$error
  if (length(unique(plot$data$x)) < 2 || all(plot$data$colour == "Training")) {
    return(NULL)
  }
  caption <- if (is.null(about$tree)) {
    "Once the curve is level, more trees would not help."
  } else {
    "More leaves always fit the training rows better, but past a point they do not help on others."
  }
  htmltools::tagList(htmltools::tags$h2("Error by size"), html_figure(plot, caption, 9, 4))
}

# Words for the columns and settings of the fits.
technical_words <- c(
  node = "Node", var = "Split on", n = "Rows", wt = "Weight", dev = "Error", yval = "Prediction",
  CP = "Complexity", nsplit = "Splits", `rel error` = "Training error",
  xerror = "Cross-validated error", xstd = "Standard error", variable = "Predictor",
  importance = "Importance", parameter = "Setting", value = "Value", count = "Rows",
  improve = "Improvement or agreement", adj = "Adjusted agreement", index = "Cut",
  minsplit = "Fewest rows to split", minbucket = "Fewest rows in a leaf",
  cp = "Least gain of a split", maxcompete = "Competing splits kept",
  maxsurrogate = "Surrogate splits kept", usesurrogate = "Rule for missing values",
  surrogatestyle = "Rule for ranking surrogates", maxdepth = "Greatest depth",
  xval = "Cross-validation folds", maxleaves = "Most leaves", minsize = "Fewest rows to split",
  mincut = "Fewest rows in a leaf", mindev = "Least gain of a split", nmax = "Most nodes",
  split = "Measure of impurity", ntree = "Trees", mtry = "Predictors tried at each split"
)

details_section <- function(report) {
  tags <- htmltools::tags
  folded <- function(title, table) {
    if (NROW(table) > 0) {
      numbers <- which(vapply(table, is.numeric, NA))
      columns <- lapply(table, function(x) if (is.numeric(x)) format_details(x) else paste(x))
      names(columns) <- technical_words[names(table)]
      tags$details(tags$summary(title), html_table(columns, numbers))
    }
  }
  settings <- report$parameters
  worded <- technical_words[settings$parameter]
  settings$parameter <- ifelse(
    is.na(worded), settings$parameter, paste0(worded, " (", settings$parameter, ")")
  )
  htmltools::tagList(
    tags$h2("Technical details"),
    tags$details(tags$summary("The R call"), tags$pre(report$call$call)),
    folded("Settings", settings),
    folded("Error by size, relative to no split", report$cp),
    folded("Nodes", node_details(report$frame, fit_classes(report$model))),
    folded("Splits, with their competitors and surrogates", split_details(report)),
    folded("Importance", report$importance)
  )
}

# Numbers that differ only by rounding are not worth the digits that would tell them apart.
format_details <- function(x) {
  replace(format_amounts(signif(x, 12), 4), is.na(x), "")
}

node_details <- function(frame, classes) {
  if (!is.null(frame)) {
    nodes <- frame[intersect(c("var", "n", "wt", "dev", "yval"), names(frame))]
    nodes$var <- ifelse(nodes$var == leaf_label, "(a leaf)", as.character(nodes$var))
    if (!is.null(classes)) nodes$yval <- show_levels(classes)[as.integer(nodes$yval)]
    cbind(node = row.names(frame), nodes)
  }
}

split_details <- function(report) {
  if (NROW(report$splits) > 0) {
    frame <- report$frame
    listed <- (frame$var != leaf_label) + frame$ncompete + frame$nsurrogate
    splits <- report$splits
    # Beside a set of levels, `index` is no cut.
    splits$index[splits$ncat > 1] <- NA
    shown <- c("variable", "index", "count", "improve", "adj")
    cbind(node = rep(row.names(frame), listed), splits[shown])
  }
}
