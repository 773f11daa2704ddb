# Which rows a fit leaves out because values are missing.

# A function, or "keep_partial" for rpart's default rule.
as_na_action <- function(action, env, call) {
  if (identical(action, "keep_partial")) return(action)
  found <- action %||% stats::na.pass
  if (is.character(action) && length(action) == 1L && nzchar(action)) {
    found <- get0(action, env, mode = "function") %||% known_na_actions()[[action]]
  }
  if (!is.function(found)) {
    abort_argument(action, "na.action", "a function such as `na.omit`, or its name", call)
  }
  if (identical(found, rpart::na.rpart)) "keep_partial" else found
}

known_na_actions <- function() {
  list(
    na.omit = stats::na.omit, na.exclude = stats::na.exclude, na.fail = stats::na.fail,
    na.pass = stats::na.pass, na.roughfix = na.roughfix, na.tree.replace = na.tree.replace
  )
}

# The name of an action, or `NULL` for one of the user's own.
na_action_name <- function(action) {
  if (is.character(action)) return(action)
  known <- known_na_actions()
  for (name in names(known)) {
    if (identical(action, known[[name]])) return(name)
  }
}

# Apply an `na.action`. Whatever it is, no row without a response remains.
drop_missing_rows <- function(frame, action, call) {
  if (is.function(action)) {
    frame <- apply_na_action(frame, action, call)
    return(omit_rows(frame, rows_without_response(frame, call), "omit"))
  }
  rows <- c(rows_without_response(frame, call), rows_without_predictors(frame, call))
  omit_rows(frame, rows, c("na.rpart", "omit"))
}

# The rows that lack the response, a part of it, or an offset.
rows_without_response <- function(frame, call) {
  columns <- .subset(frame, c(1L, attr(attr(frame, "terms"), "offset")))
  engine_incomplete_rows(columns, .row_names_info(frame, 2L), call)
}

# The rows that have nothing but a response. As in rpart, a weight or an offset is something.
rows_without_predictors <- function(frame, call) {
  rows <- NULL
  for (values in .subset(frame, -c(1L, unused_positions(attr(frame, "terms"))))) {
    if (!is.null(rows)) {
      values <- if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows]
    }
    absent <- engine_incomplete_rows(list(values), NROW(values), call)
    if (is.matrix(values)) {
      absent <- absent[rowSums(!is.na(unclass(values)[absent, , drop = FALSE])) == 0]
    }
    if (length(absent) == 0L) return(NULL)
    rows <- if (is.null(rows)) absent else rows[absent]
  }
  rows
}

# Whether any value is missing. `anyNA()` on a classed vector would build the whole of `is.na()`.
has_missing <- function(values) {
  anyNA(unclass(values))
}

omit_rows <- function(frame, rows, class) {
  if (length(rows) == 0L) return(frame)
  is_kept <- tabulate(rows, nrow(frame)) == 0L
  rows <- which(!is_kept)
  omitted <- stats::setNames(rows, attr(frame, "row.names")[rows])
  earlier <- attr(frame, "na.action")
  if (!is.null(earlier)) {
    omitted[] <- seq_len(nrow(frame) + length(earlier))[-earlier][rows]
    omitted <- sort(c(unclass(earlier), omitted))
    class <- class(earlier)
  }
  `attr<-`(distinct_rows(frame, which(is_kept)), "na.action", `class<-`(omitted, class))
}

# `frame[rows, ]`, without its checks, for positions that are known to be distinct.
distinct_rows <- function(frame, rows) {
  traits <- attributes(frame)
  traits$row.names <- traits$row.names[rows]
  columns <- unclass(frame)
  is_plain <- !is.na(plain_classes(columns))
  for (j in seq_along(columns)) {
    x <- columns[[j]]
    columns[[j]] <- if (is_plain[j]) {
      `attributes<-`(engine_take_rows(x, rows, call = NULL), attributes(x))
    } else if (length(dim(x)) == 2L) {
      x[rows, , drop = FALSE]
    } else {
      x[rows]
    }
  }
  `attributes<-`(columns, traits)
}

apply_na_action <- function(frame, action, call) {
  name <- na_action_name(action) %||% ""
  if (name == "na.pass") return(frame)
  terms <- attr(frame, "terms")
  # A missing weight is an error, and no reason to drop a row.
  hidden <- c(unused_positions(terms), which(names(frame) == "(weights)"))
  # R's own actions would copy every column, and take longer than the fit.
  if (name %in% c("na.omit", "na.exclude", "na.fail")) {
    used <- .subset(frame, !seq_along(frame) %in% hidden)
    rows <- engine_incomplete_rows(used, .row_names_info(frame, 2L), call)
    if (name == "na.fail" && length(rows) > 0L) {
      gappy <- names(Filter(has_missing, used))
      abort("data", "`na.action` is `na.fail`, and there are missing values in ", enumerate(gappy),
        ".",
        column = gappy, call = call
      )
    }
    return(omit_rows(frame, rows, substring(name, 4L)))
  }
  # Row numbers stand in for the hidden variables, and tell afterwards which rows are left.
  result <- action(replace_columns(frame, hidden, list(seq_len(nrow(frame)))))
  if (!is.data.frame(result) || !identical(names(result), names(frame))) {
    refuse_argument("na.action", "must return a data frame with the same columns.", call = call)
  }
  attr(result, "terms") <- terms
  if (length(hidden) == 0L) return(result)
  replace_columns(result, hidden, frame[result[[hidden[1L]]], hidden, drop = FALSE])
}
