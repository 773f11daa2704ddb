# The kinds of column that data can hold, and the values that each stands for.

# A data argument as a bare list that shares its columns and keeps its `row.names`.
as_column_list <- function(data, name, call) {
  if (is.environment(data)) return(as.list.environment(data))
  if (is.data.frame(data)) return(unclass(data))
  data <- dense(data, call)
  # As `data`, a table has a row for each cell, as it has for R's own models.
  if (is.matrix(data) && (!is.object(data) || (is.table(data) && name != "data"))) {
    columns <- matrix_columns(data)
    # `cbind(x, 2 * z)` leaves a column without a name.
    names <- colnames(data)
    names(columns) <- if (!is.null(names)) ifelse(nzchar(names), names, seq_along(names))
    return(`attr<-`(columns, "row.names", rownames(data) %||% .set_row_names(nrow(data))))
  }
  if (is.list(data) && !is.array(data)) return(unclass(data))
  converted <- if (is.object(data)) tryCatch(as.data.frame(data), error = function(error) NULL)
  unclass(converted %||% abort_argument(data, name, "a data frame", call))
}

dense <- function(x, call) {
  if (isS4(x)) loadNamespace(setdiff(c(attr(class(x), "package"), "methods"), ".GlobalEnv")[1L])
  if (!inherits(x, c("Matrix", "matrix.csr", "simple_triplet_matrix", "ftable"))) return(x)
  engine_require_memory(16 * prod(as.double(dim(x))), call) # The matrix, and then its columns.
  as.matrix(x)
}

as_plain_frame <- function(x, call) {
  x <- dense(x, call)
  as.data.frame(if (is.table(x)) unclass(x) else x)
}

matrix_columns <- function(x) {
  x <- unclass(x)
  dimnames(x) <- NULL
  lapply(seq_len(ncol(x)), function(j) x[, j])
}

# A column that is safe to compute with. These classes mislead arithmetic, or have no methods
# unless their package happens to be loaded.
decode_column <- function(x, call) {
  if (!is.object(x)) return(x)
  x <- dense(x, call)
  if (inherits(x, "integer64")) {
    integer64_to_double(x)
  } else if (inherits(x, "POSIXlt")) {
    as.POSIXct(x)
  } else if (inherits(x, "haven_labelled_spss")) {
    values <- unclass(x)
    range <- attr(x, "na_range")
    values[values %in% attr(x, "na_values")] <- NA
    if (!is.null(range)) values[which(values >= range[1L] & values <= range[2L])] <- NA
    `class<-`(values, class(x))
  } else {
    x
  }
}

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

# A variable whose storage is the values that it stands for.
read_column <- function(x, name, call) {
  x <- decode_column(x, call)
  if (!typeof(x) %in% c("double", "integer", "logical", "character") || length(dim(x)) > 2L) {
    kind <- if (is.array(x) && is.atomic(x)) "array" else mode(x)
    refuse_column(name, "is of type ", kind, ". ",
      "A variable must hold numbers, logical values, text, dates or a factor.",
      call = call
    )
  }
  if (!is.object(x) || inherits(x, c("factor", "Date", "POSIXct", "difftime", "Surv"))) return(x)
  # Without haven, vctrs would refuse to convert it.
  if (inherits(x, "haven_labelled")) return(bare(x))
  refuse <- function(condition) {
    abort("data", "Can't read `", name, "`, of class \"", class(x)[1L], "\": ",
      conditionMessage(condition),
      column = name, call = call
    )
  }
  tryCatch(class_values_of(x), error = refuse, warning = refuse)
}

# Ask a column's class for its values. The column itself is kept if it stores just those.
class_values_of <- function(x) {
  if (inherits(x, "units")) loadNamespace("units")
  values <- as.vector(if (is.character(x)) as.character(x) else as.double(x))
  absent <- is.na(x)
  stopifnot("it has not one value for each element." = length(values) == length(absent))
  values[absent] <- NA
  if (inherits(x, c("Period", "Duration", "Interval"))) return(.difftime(values, "secs"))
  stored <- as.vector(unclass(x), typeof(values))
  if (!isS4(x) && identical(values, stored)) x else `dim<-`(values, dim(x))
}

# "numeric", "factor" or "ordered" for a column that is that and nothing more, and so needs no
# further look. `NA` for any other.
plain_classes <- function(columns) {
  # Here and elsewhere in this layer, a loop of functions that look for no method takes a fraction
  # of the time that `vapply()` needs, which is what a small fit or prediction spends its time on.
  classes <- rep.int(NA_character_, length(columns))
  for (j in seq_along(columns)) {
    traits <- attributes(columns[[j]])
    if (is.null(traits)) {
      if (is.numeric(columns[[j]])) classes[j] <- "numeric"
    } else if (length(traits) == 2L && !is.null(traits$levels) && any(traits$class == "factor")) {
      classes[j] <- if (any(traits$class == "ordered")) "ordered" else "factor"
    }
  }
  classes
}

# The kinds of column, and what each holds in words.
column_kinds <- c(
  number = "numbers", logical = "numbers", factor = "text", ordered = "text", date = "dates",
  time = "date-times", duration = "time differences", quantity = "numbers with units"
)

# The `kind` of a column, and its `unit`, which for a date-time is its zone.
describe_column <- function(x) {
  if (is.factor(x) || is.character(x)) {
    c(kind = if (is.ordered(x)) "ordered" else "factor", unit = NA)
  } else if (inherits(x, "Date")) {
    c(kind = "date", unit = NA)
  } else if (inherits(x, "POSIXct")) {
    c(kind = "time", unit = c(attr(x, "tzone"), "")[[1L]])
  } else if (inherits(x, "difftime")) {
    c(kind = "duration", unit = units(x))
  } else if (inherits(x, "units")) {
    c(kind = "quantity", unit = as.character(units(x)))
  } else {
    c(kind = if (is.logical(x)) "logical" else "number", unit = NA)
  }
}

check_row_counts <- function(variables, n_rows, call) {
  if (n_rows > .Machine$integer.max) {
    abort("limit", "The data has ", format(n_rows, big.mark = ",", scientific = FALSE),
      " rows, and the limit is 2,147,483,647.",
      call = call
    )
  }
  for (j in seq_along(variables)[lengths(variables, use.names = FALSE) != n_rows]) {
    if (NROW(variables[[j]]) != n_rows) {
      refuse_column(names(variables)[j], "has ", NROW(variables[[j]]), " values for ", n_rows,
        " rows.",
        call = call
      )
    }
  }
}
