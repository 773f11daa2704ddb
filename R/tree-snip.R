#' Cut branches off a `tree()`
#'
#' Makes leaves of some nodes. Without `nodes`, you choose them on a plot of the tree: a click on a
#' node reports what snipping it would do to the deviance, and a second click snips it. Any other
#' button, or Esc, ends the choice.
#'
#' @param tree A fit from [tree()].
#' @param nodes Numeric: node numbers, as `print()` shows them.
#' @param xy.save Flag: after choosing on a plot, keep the positions of the remaining nodes as the
#'   attribute `.xy`?
#' @param digits Count of significant digits in the reports.
#' @return The smaller fit.
#' @seealso [prune.tree()]
#' @examples
#' fit <- tree(Species ~ ., iris)
#' snip.tree(fit, nodes = c(7, 12))
#' @export
snip.tree <- function(tree, nodes, xy.save = FALSE, # nolint: object_name.
                      digits = getOption("digits") - 3) {
  call <- sys.call()
  name <- substitute(tree)
  tree <- open_fit(tree, call, "tree", "tree")
  table <- tree_routing(tree)
  if (!missing(nodes)) {
    return(snip_nodes(tree, table, node_positions(table, nodes, call), name, call))
  }
  keeps_layout <- check_flag(xy.save, "xy.save", call)
  layout <- plotted_layout(table, call)
  chosen <- choose_nodes(table, layout, shown_digits(digits, call), call)
  snipped <- snip_nodes(tree, table, chosen, name, call)
  if (keeps_layout) {
    attr(snipped, ".xy") <- lapply(layout, `[`, table$number %in% row.names(snipped$frame))
  }
  snipped
}

node_positions <- function(table, nodes, call) {
  if (!is.numeric(nodes) && !is.character(nodes)) {
    abort_argument(nodes, "nodes", "node numbers", call)
  }
  positions <- match(nodes, table$number)
  complain <- function(which, what) {
    if (length(which) > 0L) warn("nodes", what, enumerate(nodes[which], ""), ".", call = call)
  }
  complain(which(is.na(positions)), "These nodes are not in this tree: ")
  complain(which(table$column[positions] == 0L), "These nodes are leaves already: ")
  unique(positions[!is.na(positions)])
}

snip_nodes <- function(fit, table, positions, name, call) {
  positions <- positions[table$column[positions] > 0L]
  if (length(positions) == 0L) return(fit)
  collapse <- seq_along(table$number) %in% positions
  snip <- engine_snip(table, collapse, call)
  frame <- fit$frame
  frame$var[collapse] <- levels(frame$var)[1L]
  frame$splits[collapse, ] <- ""
  fit$where[] <- snip$destination[training_nodes(fit, call)]
  fit$frame <- frame[snip$nodes, , drop = FALSE]
  nodes <- table$number[positions[positions %in% snip$nodes]]
  as_tree(replace_tree_call(fit, call("snip.tree", tree = name, nodes = nodes)))
}

choose_nodes <- function(table, layout, digits, call) {
  remaining <- function(chosen) engine_snip(table, seq_along(layout$x) %in% chosen, call)$nodes
  deviance_without <- function(chosen) {
    leaves <- intersect(remaining(chosen), c(chosen, which(table$column == 0L)))
    format_node_values(sum(table$risk[leaves]), digits)
  }
  chosen <- previous <- integer()
  repeat {
    open <- setdiff(intersect(remaining(chosen), which(table$column > 0L)), chosen)
    clicked <- if (length(open) > 0L) open[clicked_point(layout$x[open], layout$y[open])]
    if (length(clicked) == 0L) return(chosen)
    if (identical(clicked, previous)) {
      chosen <- c(chosen, clicked)
      draw_branches(table, layout, -remaining(chosen), col = paper_colour(), lwd = 2)
    } else {
      cat("node number: ", table$number[clicked], "\n")
      cat("   tree deviance = ", deviance_without(chosen), "\n")
      cat("   subtree deviance = ", deviance_without(c(chosen, clicked)), "\n")
    }
    previous <- clicked
  }
}

# Wait for a click, and give the position of the nearest point, or none if the user is done.
clicked_point <- function(x, y) {
  graphics::identify(x, y, n = 1L, plot = FALSE)
}
