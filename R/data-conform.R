# New values, put in the codes and units that the same column had in training.

# Code factors by their training levels, and put times in their training units.
conform_columns <- function(columns, positions, levels, units, call) {
  unseen <- character()
  for (j in positions) {
    x <- columns[[j]]
    name <- names(columns)[j]
    check_column_type(x, name, call)
    if (NCOL(x) != 1L) {
      abort("data", "`", name, "` had one column in training, but has ", NCOL(x), " in `newdata`.",
        call = call
      )
    }
    if (is.null(levels[[j]])) {
      columns[[j]] <- conform_numbers(x, name, units[j], call)
    } else if (!is.factor(x) || !identical(attr(x, "levels"), levels[[j]])) {
      columns[[j]] <- level_codes(x, levels[[j]])
      labels <- unseen_labels(x, columns[[j]])
      if (length(labels) > 0L) {
        unseen <- c(unseen, paste0(enumerate(labels, "\""), " in `", name, "`"))
      }
    }
  }
  if (length(unseen) > 0L) {
    warn("levels", "Levels not seen in training are treated as missing: ",
      paste(unseen, collapse = "; "), ".",
      call = call
    )
  }
  columns
}

# Match values to levels by label.
# `levels`: Character vector. If `NA` is among them, as after `addNA()`, it takes the missing
#   values, unless `x` tells the two apart as well.
level_codes <- function(x, levels) {
  if (is.numeric(x)) {
    # As numbers, since 100000 is "1e+05" as a double and "100000" as an integer.
    x <- as.double(x)
    values <- unique(x)
    numbers <- suppressWarnings(as.double(levels))
    codes <- match(as.character(values), as.character(numbers), incomparables = NA)
    codes[is.na(values)] <- match(NA, levels)
    return(codes[match(x, values)])
  }
  if (!is.factor(x)) {
    return(match(as.character(x), levels))
  }
  codes <- match(levels(x), levels)[x]
  if (anyNA(levels) && !anyNA(levels(x))) {
    codes[is.na(x)] <- match(NA, levels)
  }
  codes
}

# The labels that no level matched.
unseen_labels <- function(x, codes) {
  if (anyNA(codes)) {
    labels <- as.character(unique(x[is.na(codes) & !is.na(x)]))
    labels[!is.na(labels)]
  }
}

# Read a column that was a number or a time in training.
conform_numbers <- function(x, name, unit, call) {
  is_text <- is.character(x) || is.factor(x)
  given <- time_unit(x)
  if (!is_text && identical(given, unit)) {
    return(x)
  }
  if (all(is.na(x))) {
    return(rep.int(NA, length(x)))
  }
  if (describe_unit(given) == describe_unit(unit) && !is_text) {
    return(as.double(x, units = unit))
  }
  abort("data", "`", name, "` held ", describe_unit(unit), " in training, but holds ",
    if (is_text) "text" else describe_unit(given), " in `newdata`.",
    call = call
  )
}

# Make a column that a transformation reads like the one that it read in training.
# Gives the column, with the training levels first, or in the training units and time zone.
conform_input <- function(x, name, like, call) {
  if (is.null(like) || !is.atomic(x)) {
    return(x)
  }
  if (is.character(like)) {
    return(if (is.character(x)) x else as.character(x))
  }
  if (is.factor(like)) {
    labels <- as.character(x)
    levels <- union(levels(like), labels[!is.na(labels)])
    return(factor(labels, levels, exclude = NULL, ordered = is.ordered(like)))
  }
  x <- conform_numbers(x, name, time_unit(like), call)
  if (is.object(like)) `attributes<-`(as.double(x), attributes(like)) else x
}

# What a column with some unit holds, in words.
describe_unit <- function(unit) {
  if (is.na(unit)) {
    return("numbers")
  }
  switch(unit, Date = "dates", POSIXct = "date-times", "time differences")
}
