#' Show what each leaf of a `tree()` holds
#'
#' `tree.screens()` divides the device into a screen for the tree and one beneath it. Once the tree
#' is plotted, `tile.tree()` draws under each leaf a bar for each level of a variable. Finish with
#' `close.screen(all.screens = TRUE)`.
#'
#' @param tree A fit from [tree()].
#' @param var Factor or vector with a value per training row; by default the response. Numbers
#'   with more than five distinct values are grouped by their quartiles.
#' @param screen.arg Number of a screen. `tile.tree()` draws on it, by default on the one after
#'   the current one. `tree.screens()` divides it, by default the whole device.
#' @param axes Flag: name the levels and the leaves?
#' @param figs Matrix or vector: the screens, as [split.screen()] takes them.
#' @param ... Graphical parameters for both screens.
#' @return `tile.tree()` gives the counts, invisibly, as a matrix with a row per level and a column
#'   per leaf. `tree.screens()` gives the numbers of the new screens.
#' @examples
#' fit <- tree(Species ~ ., iris)
#' tree.screens()
#' plot(fit)
#' text(fit)
#' tile.tree(fit)
#' close.screen(all.screens = TRUE)
#' @export
tile.tree <- function(tree, var, screen.arg = NULL, axes = TRUE) { # nolint: object_name.
  call <- sys.call()
  tree <- open_fit(tree, call, "tree", "tree")
  table <- tree_routing(tree)
  groups <- tile_groups(if (missing(var)) tree_training_y(tree, call) else var, tree$where, call)
  leaves <- which(table$column == 0L)
  counts <- unclass(table(groups, factor(tree$where, leaves, table$number[leaves])))
  names(dimnames(counts)) <- NULL
  current <- graphics::screen()
  target <- if (is.null(screen.arg)) current + 1L else screen.arg
  if (isFALSE(current) || !isTRUE(target %in% graphics::split.screen())) {
    abort("argument", "There is no screen for the tiles: call `tree.screens()` first.", call = call)
  }
  above <- graphics::par("usr", "mai")
  graphics::screen(target)
  on.exit(graphics::screen(current, new = FALSE))
  draw_tiles(counts, above, check_flag(axes, "axes", call))
  invisible(counts)
}

#' @rdname tile.tree
#' @export
tree.screens <- function(figs, screen.arg = 0, ...) { # nolint: object_name.
  if (missing(figs)) figs <- rbind(c(0, 1, 0.25, 1), c(0, 1, 0, 0.25))
  screens <- if (screen.arg == 0) {
    graphics::split.screen(figs)
  } else {
    graphics::split.screen(figs, screen.arg)
  }
  for (screen in rev(screens)) {
    graphics::screen(screen, new = FALSE)
    graphics::par(mar = c(1.5, 6, 1.5, 2))
    graphics::par(list(...))
  }
  screens
}

tile_groups <- function(values, where, call) {
  if (!is.atomic(values) || length(values) != length(where)) {
    expected <- paste("one value for each of the", length(where), "training rows")
    abort_argument(values, "var", expected, call)
  }
  if (is.numeric(values) && length(unique(values)) > 5L) {
    breaks <- unique(stats::quantile(values, na.rm = TRUE))
    return(cut(values, breaks, include.lowest = TRUE))
  }
  as.factor(values)
}

draw_tiles <- function(counts, above, axes) {
  graphics::par(mai = c(graphics::par("mai")[1L], above$mai[2L], 0, above$mai[4L]), xpd = NA)
  graphics::plot.new()
  graphics::plot.window(above$usr[1:2], c(nrow(counts) + 0.5, 0.5), xaxs = "i")
  # Bars are centred under their leaves, so the outer ones need half their width in the margin.
  room <- graphics::grconvertX(0.99, "nfc") - ncol(counts)
  reach <- min(0.45, room) * counts / max(counts, 1L)
  leaf <- col(counts)
  level <- row(counts)
  graphics::segments(leaf[1L, ], 0.5, y1 = nrow(counts) + 0.5, col = "grey80")
  colours <- ifelse(counts > 0L, grDevices::hcl.colors(nrow(counts), "Dark 3")[level], NA)
  graphics::rect(leaf - reach, level - 0.4, leaf + reach, level + 0.4,
    col = colours, border = colours
  )
  if (axes) {
    graphics::text(1 - max(reach[, 1L]), level[, 1L], rownames(counts), pos = 2L, cex = 0.8)
    graphics::mtext(colnames(counts), side = 1L, at = leaf[1L, ], cex = 0.8)
  }
}
