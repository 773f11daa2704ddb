# Names and labels: in any encoding, and told apart from numbers that a file turned into text.

# Text that R can print and compare. Bytes that declare no encoding are UTF-8 if they can be, and
# else Latin-1.
readable_text <- function(x) {
  odd <- !validEnc(x) | Encoding(x) == "bytes"
  if (any(odd)) Encoding(x[odd]) <- ifelse(validUTF8(x[odd]), "UTF-8", "latin1")
  x
}

# As `match()`, but the same characters match whatever encoding and locale each side came from.
match_text <- function(x, table) {
  at <- match(x, table)
  if (!anyNA(at) || length(table) == 0L) return(at)
  as_utf8 <- function(text) {
    unknown <- Encoding(text) == "unknown"
    if (any(unknown)) Encoding(text[unknown]) <- "bytes"
    readable_text(text)
  }
  # R spells the name of a symbol in the locale's characters, as in `c<U+00E9>`.
  for (spell in c(as_utf8, enc2native)) {
    lost <- which(is.na(at))
    at[lost] <- match(spell(x[lost]), spell(table))
  }
  at
}

text_to_factor <- function(x) {
  x <- as.vector(x)
  distinct <- unique(x)
  labels <- readable_text(distinct)
  # Collating is slow, and keys are often in the same order by their bytes.
  order <- order(enc2utf8(labels), method = "radix", na.last = NA)
  if (is.unsorted(labels[order])) order <- order[order(labels[order])]
  new_factor(match(x, distinct[order]), labels[order])
}

# Fewer labels than this are taken for categories.
many_labels <- 20L

# A column of text or a factor as a factor, unless its labels are numbers gone wrong.
training_factor <- function(x, name, call, is_response = FALSE) {
  is_text <- is.character(x)
  if (is_text) x <- text_to_factor(x)
  # A factor may be meant as one, so it is doubted only where its levels hardly repeat.
  n_levels <- length(attr(x, "levels"))
  hardly_repeat <- n_levels >= many_labels && 2 * n_levels > length(x)
  cell <- if (is_text || (hardly_repeat && !is.ordered(x))) {
    # Classes of one row each are of no use, so there it is enough that they look like numbers.
    spoiling_cell(attr(x, "levels"), length(x), is_text, is_text && is_response && hardly_repeat)
  }
  if (!is.null(cell)) {
    refuse_column(name, "holds numbers as text, such as ", describe_value(cell), " in row ",
      match(match(cell, levels(x)), unclass(x)), ". Read it with the right `dec` and ",
      "`na.strings`, or convert it.", if (is_text) " If these are labels, make it a factor.",
      call = call
    )
  }
  x
}

# A label that kept a column of measurements from being read as numbers, or `NULL` if the labels
# may be codes: those are few, or padded with zeros, or repeat and are of one width, or have letters
# joined to them. `whole`: whether whole numbers count as measurements. `strict`: whether all do.
spoiling_cell <- function(labels, n_rows, whole, strict) {
  is_like <- function(pattern, x) grepl(pattern, x, perl = TRUE, useBytes = TRUE)
  if (length(labels) < 3L || mean(is_like("^\\W*\\d", labels)) < 0.5) return(NULL)
  is_plain <- is_like("^ *[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)? *$", labels)
  is_number <- is_plain | is_like(printed_number, enc2utf8(labels))
  numbers <- labels[is_number]
  words <- labels[!is_number]
  are_measured <- if (any(is_like("[.,]", numbers))) {
    length(numbers) >= min(10, max(3, n_rows / 2))
  } else if (whole && length(numbers) >= many_labels) {
    widths <- range(nchar(numbers, "bytes"))
    widths[1L] < 4L || widths[1L] < widths[2L] || length(numbers) >= 0.9 * n_rows
  }
  are_codes <- length(words) > 5L ||
    any(is_like("^0\\d", numbers), is_like("^[A-Za-z]+\\d|^\\d+[A-Za-z]$", words))
  if (strict && mean(is_number) > 0.5 || isTRUE(are_measured) && !are_codes && !all(is_plain)) {
    spoilers <- c(labels[is_number & !is_plain], words)
    c(spoilers[order(!nzchar(spoilers))], labels)[1L]
  }
}

# A number as reports print it, in the bytes of UTF-8: with any bound, minus sign, currency, marks
# between thousands, decimal comma or percent sign.
printed_number <- local({
  currency <- "(\\$|\\xe2\\x82\\xac|\\xc2[\\xa3\\xa5])"
  paste0(
    "^ *([<>]=? ?)?([-+]|\\xe2\\x88\\x92)?(", currency, " ?)?(\\d+|\\d{1,3}([., ']\\d{3})+)",
    "([.,]\\d+)?([eE][-+]?\\d+)?( |\\xc2\\xa0)?(%|", currency, ")? *$"
  )
})

warn_if_identifier <- function(x, name, call) {
  n_values <- nlevels(x)
  if (n_values >= many_labels && n_values >= 0.9 * sum(!is.na(x))) {
    warn("identifier", "`", name, "` looks like an identifier: it has ", n_values,
      " different values in ", length(x), " rows. Splits on it will not carry over to new data.",
      column = name, call = call
    )
  }
}
