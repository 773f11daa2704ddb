#' Pictures of trees and forests
#'
#' Methods for [ggplot2::autoplot()] that draw a tree, its importance, its error or its partition.
#'
#' * `"tree"` runs from the root on the left to a line for each leaf, with its number, its
#'   prediction, its class shares or its mean, and its size. A branch is as thick as its share of
#'   the rows, and a dot has the colour of its node's prediction. The text is as large as fits
#'   without overlap, so give a large tree a large device: about a fifth of an inch for each leaf,
#'   or twice that as an `"outline"`. Long cuts are rounded and long labels are shortened;
#'   [tree_rules()] has them in full. A caption says when priors have reweighted the shares.
#' * `"importance"` is `variable.importance` for [rpart()], and the fall in impurity for [tree()].
#'   For a forest it is the unscaled permutation measure if that was computed, else the fall in
#'   impurity.
#' * `"error"` is, for `rpart()`, the training and the cross-validated error by number of leaves,
#'   with the minimum and the smallest tree within one standard error of it. For `tree()` it runs
#'   [cv.tree()], which draws random folds, and marks the minimum. For a forest it is the out-of-bag
#'   and any test error by number of trees.
#' * `"partition"` colours the plane of two predictors by the prediction, and draws up to 5,000 rows
#'   on it. Other predictors are held at their median or commonest level. Points are grey if the
#'   response is not on the scale of the predictions, as with rates or an offset.
#' * `"survival"` draws each leaf's Kaplan-Meier curve, for an `rpart()` fit to `Surv()`.
#'
#' With two classes, every leaf and region shows the probability of the same class, `positive`. With
#' more, a leaf shows that of its own class.
#'
#' Up to eight classes get the colours of Okabe and Ito, which colour-blind readers can tell apart;
#' further classes get lighter and darker shades of them.
#'
#' @param object A fit from [rpart()], [tree()] or [randomForest()].
#' @param type String: the picture to draw.
#' @param ... Not used.
#' @param top The most predictors to show in `"importance"`.
#' @param predictors For `"partition"`, the names of the predictors across and up. By default, the
#'   two that are split nearest the root.
#' @param data For `"partition"`, a data frame with the predictors and the response. By default,
#'   the training data.
#' @param positive With two classes, the one whose probability is shown. By default the second.
#' @param layout String, for `"tree"`. `"branches"` suits a wide page. `"outline"` gives every node
#'   an indented line, and keeps the text of a deep tree large on a tall page.
#' @return A ggplot.
#' @seealso [report_rtree()]
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' library(ggplot2)
#' fit <- rpart(Species ~ ., iris)
#' autoplot(fit)
#' autoplot(fit, "importance")
#' autoplot(fit, "error")
#' autoplot(fit, "partition") + labs(title = "Three species of iris")
#' @exportS3Method ggplot2::autoplot
autoplot.ironbark_rpart <- function(object,
                                    type = c(
                                      "tree", "importance", "error", "partition", "survival"
                                    ),
                                    ..., top = 20, predictors = NULL, data = NULL, positive = NULL,
                                    layout = c("branches", "outline")) {
  call <- autoplot_call(method_call(), list(...), names(formals(autoplot.ironbark_rpart)))
  type <- check_choice(type, "type", eval(formals(autoplot.ironbark_rpart)$type), call)
  check_count(top, "top", min = 1, call = call)
  object <- open_fit(object, call, c("rpart", "tree"), "object")
  tree <- read_tree(object, call)
  layout <- check_choice(layout, "layout", c("branches", "outline"), call)
  positive <- positive_class(positive, tree$classes, call)
  is_rpart <- inherits(object, "rpart")
  switch(type,
    tree = plot_tree(tree, layout, positive, reweighting_notes(object)),
    importance = plot_importance(tree_importance(object, tree, call), "Importance", top),
    error = if (is_rpart) {
      plot_cp_error(object$cptable)
    } else {
      plot_deviance_error(cv.tree(object))
    },
    survival = plot_survival(object, tree, call),
    partition = {
      axes <- choose_axes(tree, predictors, call)
      rows <- partition_rows(object, tree, axes, data, call)
      plot_partition(tree, rows, axes, positive, reweighting_notes(object), call)
    }
  )
}

#' @rdname autoplot.ironbark_rpart
#' @exportS3Method ggplot2::autoplot
autoplot.ironbark_tree <- autoplot.ironbark_rpart

#' @rdname autoplot.ironbark_rpart
#' @exportS3Method ggplot2::autoplot
autoplot.ironbark_forest <- function(object, type = c("importance", "error"), ..., top = 20) {
  call <- autoplot_call(method_call(), list(...), c("type", "top"))
  type <- check_choice(type, "type", c("importance", "error"), call)
  check_count(top, "top", min = 1, call = call)
  if (type == "error") {
    return(plot_forest_error(object, call))
  }
  leading <- leading_importance(object)
  plot_importance(leading$values, leading$measure, top)
}

autoplot_call <- function(call, dots, known) {
  if (sum(nzchar(names(dots))) < length(dots)) {
    abort("argument", "Arguments after `type` must be named.", call = call)
  }
  check_known(names(dots), known, call)
  call
}
