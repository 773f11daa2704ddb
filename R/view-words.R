# Names, numbers and conditions as a reader would say them, for pictures and reports.

# The mark between thousands, which must differ from the user's decimal mark.
big_mark <- function() {
  if (getOption("OutDec") == ",") "." else ","
}

# Write numbers with the fewest significant digits that keep different ones apart.
format_apart <- function(x, digits, big = "") {
  distinct <- unique(x)
  while (digits < 17 && anyDuplicated(signif(distinct, digits))) {
    digits <- digits + 1
  }
  plain <- which(abs(x) >= 1e-4 & abs(x) < 1e15)
  text <- sub(".", getOption("OutDec"), sprintf("%.*g", digits, x), fixed = TRUE)
  text[plain] <- formatC(x[plain], digits = digits, format = "fg", width = 1, big.mark = big)
  text
}

format_amounts <- function(x, digits = 3) {
  vapply(x, format_apart, "", digits, big_mark(), USE.NAMES = FALSE)
}

# A count with its noun.
count_of <- function(n, one, several = paste0(one, "s")) {
  paste(format_amounts(n), ifelse(n == 1, one, several))
}

# Write predictions with common decimals, to about a hundredth of their range.
format_values <- function(x) {
  largest <- max(abs(x))
  spread <- if (max(x) > min(x)) min(diff(range(x)), largest) else largest
  decimals <- if (spread > 0) max(0, 2 - floor(log10(spread))) else 0
  if (largest < 1e13 && decimals <= 6) {
    formatC(x, format = "f", digits = decimals, big.mark = big_mark())
  } else {
    format_apart(x, 3)
  }
}

# Shares as percentages, of which only an exact one reads as 0% or 100%.
format_percent <- function(x, decimals = as.numeric(any(x > 0 & x < 0.02, na.rm = TRUE))) {
  write <- function(x) paste0(formatC(100 * x, format = "f", digits = decimals), "%")
  step <- 10^(-2 - decimals)
  text <- write(x)
  text[which(x > 0 & x <= step / 2)] <- paste0("<", write(step))
  text[which(x < 1 & x >= 1 - step / 2)] <- paste0(">", write(1 - step))
  replace(text, is.na(x), "")
}

# Levels as text that is always visible.
show_levels <- function(levels) {
  levels[is.na(levels)] <- "<NA>"
  levels[levels == ""] <- "\"\""
  gsub("[[:cntrl:]]", " ", levels)
}

# The names of variables, without the R code that only sets their type.
show_names <- function(names) {
  bare <- sub("^(I|(as[.])?(factor|ordered))[(]([^,]*)[)]$", "\\4", names)
  clashes <- bare %in% bare[duplicated(bare)]
  show_levels(ifelse(clashes, names, gsub("`", "", bare, fixed = TRUE)))
}

known_unit <- function(predictor) {
  if (!predictor$unit %in% c(NA, "unknown")) predictor$unit
}

time_zone <- function(predictor) {
  known_unit(predictor) %||% "UTC"
}

# The cuts of one predictor in its own terms. For a date or a time, that is the first day or second
# on the upper side.
format_cuts <- function(cut, predictor) {
  if (predictor$kind == "date") {
    return(format(.Date(ceiling(cut))))
  }
  if (predictor$kind == "time") {
    return(format(.POSIXct(ceiling(cut), time_zone(predictor)), "%Y-%m-%d %H:%M:%S %Z"))
  }
  # A cut between recorded values is short, and rounding it would move some of them across.
  cut <- signif(cut, 14)
  text <- format_apart(cut, 4)
  is_short <- which(signif(cut, 10) == cut)
  text[is_short] <- format_apart(cut[is_short], 10)
  large <- which(abs(cut) >= 1e4 & abs(cut) < 1e15)
  text[large] <- prettyNum(text[large], big.mark = big_mark(), preserve.width = "none")
  if (is.null(known_unit(predictor))) text else paste(text, predictor$unit)
}

# For each node, the condition on its branch and on earlier ones of that predictor, as a sentence.
condition_words <- function(predictors, reach) {
  words <- character(length(reach$column))
  names <- show_names(predictors$name)
  for (at in split(seq_along(words), reach$column)) {
    predictor <- predictors[reach$column[at[1]], ]
    said <- switch(predictor$kind,
      factor = vapply(reach$levels[at], level_words, "", predictor),
      logical = ifelse(reach$below[at], "false", "true"),
      range_words(reach$lower[at], reach$upper[at], predictor)
    )
    words[at] <- paste(names[reach$column[at[1]]], "is", said)
  }
  words
}

level_words <- function(codes, predictor) {
  levels <- predictor$levels[[1]]
  named <- replace(show_levels(levels), missing_code(predictor), "missing")[codes]
  if (any(grepl(",| or | to ", levels))) named <- paste0("\u201c", named, "\u201d")
  n <- length(named)
  if (predictor$ordered && n > 3 && all(diff(codes) == 1)) {
    return(paste("from", named[1], "to", named[n]))
  }
  paste(c(if (n > 1) paste(named[-n], collapse = ", "), named[n]), collapse = " or ")
}

range_words <- function(lower, upper, predictor) {
  cuts <- unique(c(lower, upper))
  cuts <- cuts[!is.na(cuts)]
  text <- format_cuts(cuts, predictor)
  is_time <- predictor$kind %in% c("date", "time")
  from <- paste(if (is_time) "on or after" else "at least", text[match(lower, cuts)])
  to <- paste(if (is_time) "before" else "below", text[match(upper, cuts)])
  ifelse(is.na(lower), to, ifelse(is.na(upper), from, paste(from, "but", to)))
}

# What a reader must know to square the shares and classes of a fit with its counts of rows.
reweighting_notes <- function(fit) {
  if (!is.null(fit[["ensemble"]][["class_weights"]])) {
    return("Probabilities are reweighted to the priors that the forest was given.")
  }
  if (!identical(fit$method, "class")) {
    return(character())
  }
  totals <- class_columns(fit$frame$yval2, "weights")[1, ]
  prior <- as.vector(fit$parms$prior)
  loss <- fit$parms$loss
  c(
    if (any(abs(prior - totals / sum(totals)) > 1e-8)) {
      priors <- paste(show_levels(attr(fit, "ylevels")), format_percent(prior))
      paste0("Probabilities are reweighted to the priors (", enumerate(priors, ""), ").")
    },
    if (length(unique(loss[row(loss) != col(loss)])) > 1) {
      "Errors have unequal costs, so the predicted class may not be the most probable."
    }
  )
}

# With two classes, the position of the one whose probability is shown. Otherwise `NULL`.
positive_class <- function(positive, classes, call) {
  if (length(classes) == 2) {
    if (is.null(positive)) 2L else match_class(positive, "positive", classes, call)
  } else if (!is.null(positive)) {
    abort("argument", "`positive` needs a fit with two classes.", call = call)
  }
}

# The position of the class that an argument names.
match_class <- function(x, name, classes, call) {
  if (!is.atomic(x) || length(x) != 1 || !as.character(x) %in% classes) {
    listed <- if (is.null(classes)) "it has none" else enumerate(classes, "\"")
    abort_argument(x, name, paste0("one of the fit's classes (", listed, ")"), call)
  }
  match(as.character(x), classes)
}

probability_name <- function(classes, positive) {
  paste(c("Probability", if (!is.null(positive)) c("of", show_levels(classes[positive]))),
    collapse = " "
  )
}

# For each leaf, its `number`, `prediction`, `probability` and `size`, as text. The picture and the
# table of rules both show these.
leaf_text <- function(tree, positive) {
  leaves <- leaf_predictions(tree, positive)
  text <- list(number = as.character(leaves$node), size = format_amounts(leaves$n))
  if (is.null(tree$classes)) {
    return(c(text, list(prediction = format_values(leaves$prediction))))
  }
  c(text, list(
    prediction = show_levels(as.character(leaves$prediction)),
    probability = format_percent(leaves$probability)
  ))
}
