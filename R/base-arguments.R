# Checks of settings. Each returns the value, or stops with an error that names the argument.

#' Stop because an argument is not what it must be
#'
#' @param x Any: the value given.
#' @param name String: the argument's name.
#' @param expected String: what it must be.
#' @param call Call: the user's.
#' @noRd
abort_argument <- function(x, name, expected, call) {
  abort("argument", "`", name, "` must be ", expected, ", not ", describe_value(x), ".",
    call = call
  )
}

#' Describe a value for an error message
#'
#' @param x Any.
#' @return String.
#' @noRd
describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (!is.atomic(x) || is.object(x)) {
    paste0("an object of class \"", class(x)[1L], "\"")
  } else if (length(x) != 1L) {
    paste("a", mode(x), if (is.matrix(x)) "matrix" else "vector", "of length", length(x))
  } else if (is.character(x)) {
    encodeString(x, quote = "\"")
  } else {
    format(x, digits = 15L)
  }
}

#' List the first few of some names in a message
#'
#' @param x Character vector.
#' @param quote String: the mark around each.
#' @param most Integer: how many to show.
#' @return String.
#' @noRd
enumerate <- function(x, quote = "`", most = 5L) {
  shown <- paste0(quote, utils::head(x, most), quote, collapse = ", ")
  if (length(x) > most) paste(shown, "and", length(x) - most, "more") else shown
}

#' Describe a range for an error message
#'
#' @param noun String: the kind of value.
#' @param min,max Numbers: the bounds, infinite where there is none.
#' @return String.
#' @noRd
describe_range <- function(noun, min, max) {
  if (min > -Inf && max < Inf) {
    paste(noun, "from", min, "to", max)
  } else if (min > -Inf) {
    paste(noun, "of at least", min)
  } else if (max < Inf) {
    paste(noun, "of at most", max)
  } else {
    noun
  }
}

#' Whether a value is one number within bounds
#'
#' @param x Any.
#' @param min,max Numbers: the bounds, both included.
#' @return Flag.
#' @noRd
is_number <- function(x, min, max) {
  is.numeric(x) && length(x) == 1L && !is.na(x) && x >= min && x <= max
}

#' Check for one number, which may be infinite where the bounds are
#'
#' @inheritParams abort_argument
#' @inheritParams is_number
#' @return `x`.
#' @noRd
check_number <- function(x, name, min = -Inf, max = Inf, call) {
  if (!is_number(x, min, max)) abort_argument(x, name, describe_range("a number", min, max), call)
  x
}

#' Check for one finite number
#'
#' @inheritParams check_number
#' @noRd
check_finite_number <- function(x, name, min = -Inf, call) {
  check_number(x, name, min = min, call = call)
  if (is.infinite(x)) abort_argument(x, name, "finite", call)
  x
}

#' Check for one finite whole number
#'
#' @inheritParams check_number
#' @return `x`, in the type it came in.
#' @noRd
check_count <- function(x, name, min = 0, max = Inf, call) {
  if (!is_number(x, min, max) || !is.finite(x) || x != trunc(x)) {
    abort_argument(x, name, describe_range("a whole number", min, max), call)
  }
  x
}

#' Check for `TRUE` or `FALSE`, which old scripts also write as 1 and 0
#'
#' @inheritParams abort_argument
#' @return Flag.
#' @noRd
check_flag <- function(x, name, call) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1L || !x %in% 0:1) {
    abort_argument(x, name, "TRUE or FALSE", call)
  }
  x[[1L]] == 1
}

#' Check for one of some strings, or the start of one
#'
#' @inheritParams abort_argument
#' @param choices Character vector. Given whole, as an argument's default is, it means the first.
#' @return String: the choice in full.
#' @noRd
check_choice <- function(x, name, choices, call) {
  if (identical(x, choices)) {
    return(choices[1L])
  }
  position <- if (is.character(x) && length(x) == 1L) pmatch(x, choices) else NA
  if (is.na(position)) {
    abort_argument(x, name, paste("one of", enumerate(choices, "\"", length(choices))), call)
  }
  choices[position]
}

#' Suggest the name that a misspelt one was meant to be
#'
#' @param name String.
#' @param known Character vector.
#' @return String: a sentence with a leading space, or "" if no name is near.
#' @noRd
suggest_name <- function(name, known) {
  distance <- utils::adist(name, known, ignore.case = TRUE)[1L, ]
  near <- distance <= max(1, nchar(name) %/% 3L) | startsWith(known, name)
  if (!any(near)) {
    return("")
  }
  paste0(" Did you mean `", known[near][which.min(distance[near])], "`?")
}

#' Check that every setting is one that exists
#'
#' @param names Character vector or `NULL`: the names given, "" for a setting without one.
#' @param known Character vector: the names that exist.
#' @param call Call: the user's.
#' @param others Character vector: names to suggest as well, such as the function's own arguments.
#' @return `names`.
#' @noRd
check_known <- function(names, known, call, others = NULL) {
  unknown <- names[!names %in% known]
  if (length(unknown) == 0L) {
    return(names)
  }
  if (unknown[1L] %in% c("", NA)) {
    abort("argument", "Every setting must have a name.", call = call)
  }
  abort("argument", "`", unknown[1L], "` is not a known argument.",
    suggest_name(unknown[1L], c(known, others)),
    call = call
  )
}

#' Spell out abbreviated names of settings, as R does for arguments
#'
#' @param settings List. It is evaluated only once its `names` have passed, so that a misspelt
#'   `weights = w` is reported before `w` is looked for outside the data.
#' @param names Character vector or `NULL`: the settings' names.
#' @inheritParams check_known
#' @return `settings`, under their full names.
#' @noRd
complete_names <- function(settings, known, call, names = base::names(settings), others = NULL) {
  full <- known[pmatch(names, known, duplicates.ok = TRUE)]
  check_known(names[is.na(full)], known, call, others)
  if (length(full) < length(settings)) check_known("", known, call)
  if (anyDuplicated(full) > 0L) {
    abort("argument", "`", full[anyDuplicated(full)], "` is given more than once.", call = call)
  }
  stats::setNames(settings, full)
}

#' The position of each class among some labelled values
#'
#' @param labels Character or `NULL`. Labels that name no class, or just count, are ignored.
#' @param classes Character: as many of the response's levels.
#' @param name String: the parameter's name.
#' @param call Call: the user's.
#' @noRd
match_classes <- function(labels, classes, name, call) {
  position <- match(classes, labels)
  if (!anyNA(position)) {
    return(position)
  }
  if (!all(is.na(position)) && !identical(labels, as.character(seq_along(classes)))) {
    abort("argument", "The names in `", name, "` must be the classes: ", enumerate(classes), ".",
      call = call
    )
  }
  seq_along(classes)
}

#' Whether an argument was left out, perhaps by a caller that passed its own on
#'
#' @param name String.
#' @param frame Environment of a function's call.
#' @noRd
is_missing_in <- function(name, frame) {
  eval(call("missing", as.name(name)), frame)
}
