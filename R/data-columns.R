# The kinds of column that data can hold, and what each stands for.

# Read a data argument as a bare list of columns.
# Gives list that shares the columns, and keeps the `row.names` attribute if there is one.
as_column_list <- function(data, name, call) {
  if (is.list(data) && !is.array(data)) {
    return(unclass(data))
  }
  if (is.environment(data)) {
    return(as.list.environment(data))
  }
  if (is.matrix(data) && !is.object(data)) {
    columns <- matrix_columns(data)
    # `cbind(x, 2 * z)` leaves a column without a name.
    names <- colnames(data)
    names(columns) <- if (!is.null(names)) ifelse(nzchar(names), names, seq_along(names))
    rows <- if (is.null(rownames(data))) .set_row_names(nrow(data)) else rownames(data)
    return(`attr<-`(columns, "row.names", rows))
  }
  converted <- if (is.object(data)) tryCatch(as.data.frame(data), error = function(error) NULL)
  if (is.null(converted)) {
    abort_argument(data, name, "a data frame", call)
  }
  unclass(converted)
}

matrix_columns <- function(x) {
  x <- unclass(x)
  dimnames(x) <- NULL
  lapply(seq_len(ncol(x)), function(j) x[, j])
}

# Convert the columns whose storage is not their value: `integer64` and `POSIXlt`.
decode_columns <- function(columns) {
  for (j in seq_along(columns)) {
    if (!is.object(columns[[j]])) {
      next
    }
    if (inherits(columns[[j]], "integer64")) {
      columns[[j]] <- integer64_to_double(columns[[j]])
    } else if (inherits(columns[[j]], "POSIXlt")) {
      columns[[j]] <- as.POSIXct(columns[[j]])
    }
  }
  columns
}

# Read the bits of an `integer64`, which has no methods unless bit64 is loaded.
integer64_to_double <- function(x) {
  x <- unclass(x)
  bytes <- writeBin(as.vector(x), raw(), endian = "little")
  words <- as.double(readBin(bytes, "integer", 2 * length(x), endian = "little"))
  words[is.na(words)] <- -2^31 # R reads this word as its missing integer.
  dim(words) <- c(2L, length(x))
  x[] <- words[2L, ] * 2^32 + words[1L, ] %% 2^32
  x[words[2L, ] == -2^31 & words[1L, ] == 0] <- NA
  x
}

# Which columns are numbers and nothing more, so that they need no further look.
are_bare_numbers <- function(columns) {
  # Here and elsewhere in this layer, a loop takes a fraction of the time that `vapply()` needs to
  # start, which is what a small fit or prediction spends its time on.
  is_bare <- rep.int(FALSE, length(columns))
  for (j in seq_along(columns)) {
    is_bare[j] <- is.null(attributes(columns[[j]])) && is.numeric(columns[[j]])
  }
  is_bare
}

check_column_type <- function(x, name, call) {
  if (!typeof(x) %in% c("double", "integer", "logical", "character") || length(dim(x)) > 2L) {
    kind <- if (is.array(x) && is.atomic(x)) "array" else mode(x)
    abort("data", "`", name, "` is of type ", kind, ". ",
      "A variable must hold numbers, logical values, text, dates or a factor.",
      call = call
    )
  }
}

# What one unit of a time column is.
# Gives string: "Date", "POSIXct" or the units of a `difftime`; `NA` for other columns.
time_unit <- function(x) {
  if (inherits(x, "Date")) {
    "Date"
  } else if (inherits(x, "POSIXct")) {
    "POSIXct"
  } else if (inherits(x, "difftime")) {
    units(x)
  } else {
    NA_character_
  }
}

text_to_factor <- function(x) {
  x <- as.vector(x)
  levels <- unique(x)
  # Collating is slow, and keys are often in the same order by their bytes.
  levels <- levels[order(enc2utf8(levels), method = "radix", na.last = NA)]
  if (is.unsorted(levels)) {
    levels <- levels[order(levels)]
  }
  new_factor(match(x, levels), levels)
}

check_row_limit <- function(n_rows, call) {
  if (n_rows > .Machine$integer.max) {
    abort("limit", "The data has ", format(n_rows, big.mark = ",", scientific = FALSE),
      " rows, and the limit is 2,147,483,647.",
      call = call
    )
  }
}

check_row_counts <- function(variables, n_rows, call) {
  check_row_limit(n_rows, call)
  for (j in seq_along(variables)) {
    if (length(variables[[j]]) != n_rows && NROW(variables[[j]]) != n_rows) {
      abort("data", "`", names(variables)[j], "` has ", NROW(variables[[j]]), " values for ",
        n_rows, " rows.",
        call = call
      )
    }
  }
}
