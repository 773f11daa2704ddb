# New values, put in the codes and units that the same column had in training.

conform_columns <- function(columns, positions, levels, layout, call) {
  unseen <- list()
  for (j in positions) {
    name <- layout$name[j]
    x <- columns[[j]]
    if (!is.character(x) || is.object(x)) x <- read_column(x, name, call)
    if (!is.null(dim(x)) && NCOL(x) != 1L) {
      refuse_column(name, "had one column in training, but has ", NCOL(x), " in `newdata`.",
        call = call
      )
    }
    if (is.null(levels[[j]])) {
      columns[[j]] <- conform_numbers(x, name, layout$kind[j], layout$unit[j], call)
      next
    }
    codes <- level_codes(x, levels[[j]])
    if (anyNA(codes)) {
      if (layout$missing_level[j]) codes[is.na(x)] <- match("NA", levels[[j]])
      labels <- unseen_labels(x, codes)
      if (length(labels) > 0L) unseen[[name]] <- labels
    }
    columns[[j]] <- codes
  }
  if (length(unseen) > 0L) {
    warn("levels", "Levels not seen in training are treated as missing: ",
      paste0(vapply(unseen, enumerate, "", "\""), " in `", names(unseen), "`", collapse = "; "),
      ".",
      column = names(unseen), levels = unseen, call = call
    )
  }
  columns
}

# Match values to levels by label. If `NA` is among the levels, as after `addNA()`, it takes the
# missing values, unless `x` tells the two apart as well.
level_codes <- function(x, levels) {
  if (is.numeric(x)) {
    # As numbers, since 100000 is "1e+05" as a double and "100000" as an integer, and a half may be
    # "0,5".
    x <- as.double(x)
    values <- unique(x)
    numbers <- suppressWarnings(as.double(sub(",", ".", levels, fixed = TRUE, useBytes = TRUE)))
    codes <- match(as.character(values), as.character(numbers), incomparables = NA)
    codes[is.na(values)] <- match(NA, levels)
    return(codes[match(x, values)])
  }
  if (!is.factor(x)) return(match_text(as.character(x), levels))
  codes <- match_text(as.character(levels(x)), levels)[x]
  if (anyNA(levels) && !anyNA(levels(x))) codes[is.na(x)] <- match(NA, levels)
  codes
}

unseen_labels <- function(x, codes) {
  labels <- as.character(unique(x[is.na(codes) & !is.na(x)]))
  readable_text(labels[!is.na(labels)])
}

# Read a column that was a number, a time or a quantity in training.
conform_numbers <- function(x, name, kind, unit, call) {
  described <- describe_column(x)
  given <- described[["kind"]]
  if (column_kinds[[given]] == column_kinds[[kind]]) {
    return(switch(if (identical(described[["unit"]], unit)) "same" else kind,
      duration = as.double(x, units = unit),
      quantity = tryCatch(units::set_units(x, unit, mode = "standard"), error = function(error) {
        refuse_column(name, "was in ", unit, " in training: ", conditionMessage(error), call = call)
      }),
      x
    ))
  }
  if (all(is.na(x))) return(rep.int(NA, length(x)))
  # Release 0.1.0 recorded no units but those of R's own times.
  if (identical(unit, "unknown") && given %in% c("duration", "quantity")) return(x)
  cells <- if (column_kinds[[given]] == "text") readable_text(as.character(x[!is.na(x)]))
  cell <- cells[which.max(is.na(suppressWarnings(as.double(cells))))]
  refuse_column(name, "held ", column_kinds[[kind]], " in training, but holds ",
    column_kinds[[given]], " in `newdata`", if (!is.null(cell)) ", such as ",
    if (!is.null(cell)) describe_value(cell), ".",
    call = call
  )
}

# Make a column that a transformation reads like the one that it read in training: with the
# training levels first, or in the training units and time zone.
conform_input <- function(x, name, like, call) {
  x <- decode_column(x, call)
  if (is.null(like) || !is.atomic(x) || isS4(x)) return(x)
  if (is.character(like)) return(if (is.character(x)) x else as.character(x))
  if (is.factor(like)) {
    labels <- as.character(x)
    levels <- union(levels(like), labels[!is.na(labels)])
    return(factor(labels, levels, exclude = NULL, ordered = is.ordered(like)))
  }
  trained <- describe_column(like)
  x <- conform_numbers(x, name, trained[["kind"]], trained[["unit"]], call)
  if (is.object(like) && is.null(dim(x))) `attributes<-`(as.double(x), attributes(like)) else x
}
