# Checks of settings. Each returns the value, or stops with an error that names the argument.

abort_argument <- function(x, name, expected, call) {
  refuse_argument(name, "must be ", expected, ", not ", describe_value(x), ".", call = call)
}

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

# List the first few of some names in a message.
enumerate <- function(x, quote = "`", most = 5L) {
  shown <- paste0(quote, utils::head(x, most), quote, collapse = ", ")
  if (length(x) > most) paste(shown, "and", length(x) - most, "more") else shown
}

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

is_number <- function(x, min, max) {
  is.numeric(x) && length(x) == 1L && !is.na(x) && x >= min && x <= max
}

check_number <- function(x, name, min = -Inf, max = Inf, call) {
  if (!is_number(x, min, max)) abort_argument(x, name, describe_range("a number", min, max), call)
  x
}

check_finite_number <- function(x, name, min = -Inf, call) {
  check_number(x, name, min = min, call = call)
  if (is.infinite(x)) abort_argument(x, name, "finite", call)
  x
}

check_count <- function(x, name, min = 0, max = Inf, call) {
  if (!is_number(x, min, max) || !is.finite(x) || x != trunc(x)) {
    abort_argument(x, name, describe_range("a whole number", min, max), call)
  }
  x
}

check_flag <- function(x, name, call) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1L || !x %in% 0:1) {
    abort_argument(x, name, "TRUE or FALSE", call)
  }
  x[[1L]] == 1
}

check_choice <- function(x, name, choices, call) {
  if (identical(x, choices)) return(choices[1L])
  position <- if (is.character(x) && length(x) == 1L) pmatch(x, choices) else NA
  if (is.na(position)) {
    abort_argument(x, name, paste("one of", enumerate(choices, "\"", length(choices))), call)
  }
  choices[position]
}

suggest_name <- function(name, known) {
  distance <- utils::adist(name, known, ignore.case = TRUE)[1L, ]
  near <- distance <= max(1, nchar(name) %/% 3L) | startsWith(known, name)
  if (!any(near)) return("")
  paste0(" Did you mean `", known[near][which.min(distance[near])], "`?")
}

check_known <- function(names, known, call, others = NULL) {
  unknown <- names[!names %in% known]
  if (length(unknown) == 0L) return(names)
  if (unknown[1L] %in% c("", NA)) abort("argument", "Every setting must have a name.", call = call)
  refuse_argument(unknown[1L], "is not a known argument.",
    suggest_name(unknown[1L], c(known, others)),
    call = call
  )
}

# The settings that a call gives, under their full names: the `loose` ones, and then those in
# `control` that they do not override. `loose` is evaluated only once its `names` have passed, so
# that a misspelt `weights = w` is reported before `w` is looked for outside the data. `others` are
# more names to suggest.
merge_settings <- function(loose, control, known, call, names = base::names(loose), others = NULL) {
  if (is.null(names) && length(loose) + length(control) == 0L) return(list())
  full <- known[pmatch(names, known, duplicates.ok = TRUE)]
  check_known(names[is.na(full)], known, call, others)
  if (length(full) < length(loose)) check_known("", known, call)
  if (anyDuplicated.default(full) > 0L) {
    refuse_argument(full[anyDuplicated(full)], "is given more than once.", call = call)
  }
  settings <- `names<-`(loose, full)
  if (length(control) == 0L) return(settings)
  if (is.null(base::names(control))) abort_argument(control, "control", "a named list", call)
  control <- as.list(control)[!duplicated(base::names(control), fromLast = TRUE)]
  control <- merge_settings(control, NULL, known, call)
  c(settings, control[!base::names(control) %in% full])
}

# The position of each class among some values. Those go in order if they have no labels, or only
# the numbers that rpart gives them.
match_classes <- function(labels, classes, name, call) {
  position <- match_text(classes, as.character(labels))
  if (!anyNA(position)) return(position)
  if (any(nzchar(labels)) && !identical(labels, as.character(seq_along(classes)))) {
    abort("argument", "The names in `", name, "` must be the classes: ", enumerate(classes),
      ". It has ", enumerate(labels), ".",
      argument = name, levels = classes, call = call
    )
  }
  seq_along(classes)
}

# A loss matrix in the order of the classes. A side without names is in the order of the other.
match_loss <- function(loss, classes, call) {
  rows <- match_classes(rownames(loss) %||% colnames(loss), classes, "loss", call)
  columns <- match_classes(colnames(loss) %||% rownames(loss), classes, "loss", call)
  matrix(loss, length(classes))[rows, columns, drop = FALSE]
}

# Whether an argument was left out, perhaps by a caller that passed its own on.
is_missing_in <- function(name, frame) {
  eval(call("missing", as.name(name)), frame)
}
