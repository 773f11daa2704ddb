#' A tree as rules
#'
#' Gives the conditions that lead to each leaf, with at most one condition for each predictor.
#'
#' Each rule is R code: `with(data, eval(str2lang(rule)))` tells which rows meet it. Cuts are
#' written with as many digits as it takes to read them back exactly, and the formula's constants as
#' they were in training. No row meets two rules, and a row that meets one ends in that leaf.
#'
#' A row meets no rule if a split on its way cannot place it: the value is missing, or is a level
#' that the node did not see in training. [tree_sql()] and `predict()` follow such rows to the end.
#' Here `if_missing` says, for each predictor in a rule, what a missing value does to a row that
#' meets the rest of the rule:
#'
#' * `passes`: the row still comes this way, as this branch is the heavier.
#' * `fails`: the row takes another branch, or stops at an inner node.
#' * `surrogates`: it depends on the row's other values.
#'
#' @param fit A fit from [rpart()] or [tree()].
#' @param digits `NULL` for exact rules, or the significant digits to round numeric cuts to, for
#'   reading.
#' @return A data frame with a row for each leaf, in the order of `fit$frame`: the `node` number,
#'   the `rule`, the leaf's size `n`, its `prediction` (a class, a mean without any offset, or a
#'   rate), for classes the `probability` of that class, and `if_missing`.
#' @seealso [tree_sql()]
#' @examples
#' fit <- rpart(Species ~ ., iris)
#' rules <- tree_rules(fit)
#' rules
#'
#' nrow(subset(iris, eval(str2lang(rules$rule[2]))))
#' @export
tree_rules <- function(fit, digits = NULL) {
  call <- sys.call()
  tree <- read_tree(fit, call)
  if (!is.null(digits)) {
    check_count(digits, "digits", min = 1, max = 15, call = call)
    rounded <- tree$predictors$kind[tree$splits$column] %in% c("number", "duration")
    tree$splits$cut[rounded] <- signif(tree$splits$cut[rounded], digits)
  }
  reach <- node_conditions(tree)
  steps <- deciding_branches(tree$nodes, reach$earlier)
  join <- function(text, separator) {
    vapply(steps, function(at) paste(text[at], collapse = separator), "")
  }
  rule <- if (nrow(tree$nodes) > 1) join(condition_code(tree$predictors, reach), " & ") else "TRUE"
  leaves <- leaf_predictions(tree)
  rules <- cbind(leaves[1], rule, leaves[-1])
  outcome <- paste0(tree$predictors$name[reach$column], ": ", missing_outcome(tree, reach))
  rules$if_missing <- join(outcome, "; ")
  rules
}

# The `node`, size `n` and `prediction` of each leaf, and the `probability` of some class: by
# default the predicted one.
leaf_predictions <- function(tree, class = NULL) {
  leaf <- which(tree$nodes$is_leaf)
  value <- tree$nodes$value[leaf]
  leaves <- data.frame(node = tree$nodes$number, n = tree$nodes$size)[leaf, ]
  leaves <- data.frame(leaves, prediction = value, row.names = NULL)
  if (!is.null(tree$classes)) {
    leaves$prediction <- new_factor(as.integer(value), tree$classes)
    leaves$probability <- tree$shares[cbind(leaf, if (is.null(class)) value else class)]
  }
  leaves
}

# For each leaf, the last branch on each predictor, which sums up the earlier ones.
# Gives list of node positions, in the order in which the predictors are first split.
deciding_branches <- function(nodes, earlier) {
  steps <- vector("list", nrow(nodes))
  for (node in seq_along(steps)[-1]) {
    above <- steps[[nodes$parent[node]]]
    steps[[node]] <- replace(above, match(earlier[node], above, length(above) + 1), node)
  }
  steps[nodes$is_leaf]
}

# What a missing value does to each node's condition.
missing_outcome <- function(tree, reach) {
  nodes <- tree$nodes
  outcomes <- c("passes", "surrogates", "fails")
  outcome <- ifelse(seq_len(nrow(nodes)) %in% nodes$fallback, 1, 3)
  outcome[nodes$parent %in% tree$splits$node[duplicated(tree$splits$node)]] <- 2
  for (at in by_depth(nodes)) {
    outcome[at] <- pmax(outcome[at], outcome[reach$earlier[at]], na.rm = TRUE)
  }
  # Where NA is a level, the split places it like any other.
  na_code <- rep(NA, nrow(tree$predictors))
  for (j in which(tree$predictors$kind == "factor")) {
    na_code[j] <- missing_code(tree$predictors[j, ])[1]
  }
  na_code <- na_code[reach$column]
  for (node in which(!is.na(na_code))) {
    split <- match(nodes$parent[node], tree$splits$node)
    if (na_code[node] %in% unlist(tree$splits[split, c("left_levels", "right_levels")])) {
      outcome[node] <- if (na_code[node] %in% reach$levels[[node]]) 1 else 3
    }
  }
  outcomes[outcome]
}

condition_code <- function(predictors, reach) {
  exact <- c("keepNA", "niceNames", "showAttributes", "digits17")
  code <- character(length(reach$column))
  for (at in split(seq_along(code), reach$column)) {
    predictor <- predictors[reach$column[at[1]], ]
    term <- predictor$expression[[1]]
    unit <- known_unit(predictor)
    if (predictor$kind == "duration") {
      term <- bquote(as.numeric(.(term), units = .(unit)))
    } else if (predictor$kind == "number" && !is.null(unit)) {
      term <- bquote(as.numeric(units::set_units(.(term), .(unit), mode = "standard")))
    }
    name <- deparse1(as_operand(term), backtick = TRUE, control = exact)
    code[at] <- switch(predictor$kind,
      factor = level_code(name, predictor, reach$levels[at]),
      logical = ifelse(reach$below[at], paste0("!", name), name),
      range_code(name, predictor, reach$lower[at], reach$upper[at])
    )
  }
  code
}

# Bracket a term such as `a | b`, so that it stays whole beside the operators of a rule.
as_operand <- function(term) {
  name <- call_name(term)
  is_loose <- !name %in% c("", "(", "[", "[[", "$") && make.names(name) != name
  term <- bracket_bases(term)
  if (is_loose) call("(", term) else term
}

# `deparse()` writes the powers of a constant -2 as `-2^x`, which reads back as `-(2^x)`.
bracket_bases <- function(term) {
  if (!is.call(term) || !"^" %in% all.names(term)) {
    return(term)
  }
  if (call_name(term) == "^" && is.numeric(term[[2]])) term[[2]] <- call("(", term[[2]])
  as.call(lapply(term, bracket_bases))
}

level_code <- function(name, predictor, sets) {
  quoted <- encodeString(c(predictor$levels[[1]], NA), quote = "\"", na.encode = FALSE)
  if (predictor$missing_level) {
    sets <- lapply(sets, function(x) c(x, if (any(x %in% missing_code(predictor))) length(quoted)))
  }
  listed <- vapply(sets, function(codes) toString(quoted[codes]), "")
  paste(name, "%in%", ifelse(lengths(sets) == 1, listed, paste0("c(", listed, ")")))
}

range_code <- function(name, predictor, lower, upper) {
  bound <- function(operator, cut) {
    known <- !is.na(cut)
    replace(character(length(cut)), known, paste(name, operator, cut_code(cut[known], predictor)))
  }
  paste0(bound(">=", lower), ifelse(is.na(lower) | is.na(upper), "", " & "), bound("<", upper))
}

cut_code <- function(cut, predictor) {
  kind <- predictor$kind
  code <- number_code(cut)
  legible <- abs(cut) < switch(kind, date = 3e5, time = 3e10, 0) & 2 * cut == round(2 * cut)
  if (kind == "date") {
    code <- sprintf(".Date(%s)", code)
    code[legible] <- sprintf("as.Date(\"%s\")", format(.Date(ceiling(cut[legible]))))
  } else if (kind == "time") {
    zone <- time_zone(predictor)
    code <- sprintf(".POSIXct(%s, %s)", code, deparse(zone))
    code[legible] <- time_code(cut[legible], zone)
  }
  code
}

# Times on the clock of their zone. The offset from UTC is spelt out, as an hour comes twice when
# summer time ends, and the zone `""` differs between machines.
time_code <- function(seconds, zone) {
  write <- function(zone) {
    sub("[.,]0( |$)", "\\1", format(.POSIXct(seconds, zone), "%Y-%m-%d %H:%M:%OS1 %z"))
  }
  pattern <- "%Y-%m-%d %H:%M:%OS %z"
  local <- write(zone)
  code <- sprintf("as.POSIXct(\"%s\", %s, \"%s\")", local, deparse(zone), pattern)
  # Offsets before 1900 have seconds, which the pattern loses.
  is_exact <- (as.numeric(as.POSIXct(local, "UTC", pattern)) == seconds) %in% TRUE
  in_utc <- sprintf("as.POSIXct(\"%s\", \"UTC\")", sub(" [+]0000$", "", write("UTC")))
  ifelse(is_exact & zone != "UTC", code, in_utc)
}

# The shortest text that R reads back as the same number.
number_code <- function(x) {
  code <- sprintf("%.15g", x)
  for (format in c("%.16g", "%.17g", "%a")) {
    inexact <- as.numeric(code) != x
    code[inexact] <- sprintf(format, x[inexact])
  }
  code
}
