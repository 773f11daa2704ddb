# method = "class": priors, losses and class probabilities.

# The method for classification. Unless `parms` gives a prior, the method has none until
# `with_default_prior()`.
class_method <- function(training, parms, call) {
  if (!is.null(training$offset)) abort("data", "Classification cannot use an offset.", call = call)
  y <- as_classes(training$response)
  classes <- levels(y)
  check_class_limit(classes, call)
  codes <- as.integer(y)
  given <- name_parms(parms, c("prior", "loss", "split"), call)
  split <- rule_number(given$split, "split", c("gini", "information"), call)
  list(
    method = "class", y = codes,
    parms = list(
      prior = if (!is.null(given$prior)) check_prior(given$prior, classes, max(codes), call),
      loss = check_loss(given$loss, classes, max(codes), call),
      split = if (is.null(parms)) 1 else split
    ),
    numresp = length(classes) + 2L,
    functions = list(
      summary = summarise_class_node, print = print_class_node, text = label_class_node
    ),
    ylevels = classes
  )
}

# A response as a factor, without turning every number into text.
as_classes <- function(y) {
  if (is.factor(y)) return(y)
  distinct <- unique(y)
  factor(distinct)[match(y, distinct)]
}

check_prior <- function(prior, classes, last_used, call) {
  n_classes <- length(classes)
  if (!is.numeric(prior) || !length(prior) %in% last_used:n_classes ||
        !all(is.finite(prior) & prior >= 0)) {
    expected <- paste("a probability for each of the", n_classes, "classes")
    abort_argument(prior, "prior", expected, call)
  }
  if (abs(sum(prior) - 1) > sqrt(.Machine$double.eps)) {
    refuse_argument("prior", "must sum to 1, not ", sum(prior), ".", call = call)
  }
  prior <- prior[match_classes(names(prior), classes[seq_along(prior)], "prior", call)]
  if (length(prior) == n_classes) prior else c(unname(prior), numeric(n_classes - length(prior)))
}

check_loss <- function(loss, classes, last_used, call) {
  n_classes <- length(classes)
  if (is.null(loss)) return(1 - diag(n_classes))
  size <- sqrt(length(loss))
  if (!is.numeric(loss) || !size %in% last_used:n_classes || !all(is.finite(loss) & loss >= 0)) {
    expected <- paste("a", n_classes, "by", n_classes, "matrix of numbers of at least 0")
    abort_argument(loss, "loss", expected, call)
  }
  loss <- match_loss(loss, classes[seq_len(size)], call)
  if (any(diag(loss) != 0) || (size > 1 && any(rowSums(loss) == 0))) {
    refuse_argument("loss", "must have zeros on its diagonal, and no row of zeros.", call = call)
  }
  if (size == n_classes) loss else pad_loss(loss, n_classes)
}

# Extend a loss matrix to unused classes, which are then never worth predicting.
pad_loss <- function(loss, n_classes) {
  padded <- matrix(max(loss, 1), n_classes, n_classes)
  diag(padded) <- 0
  padded[seq_len(nrow(loss)), seq_len(nrow(loss))] <- loss
  padded
}

class_response <- function(method) {
  parms <- method$parms
  storage.mode(parms$loss) <- "double"
  list(
    criterion = c("gini", "entropy")[parms$split], y = method$y, n_classes = nrow(parms$loss),
    prior = if (!is.null(parms$prior)) as.double(parms$prior),
    loss = parms$loss, risk = "loss", class_ties = "first"
  )
}

# Give a method that has no prior the classes' shares of the weight.
with_default_prior <- function(method, totals) {
  if (is.null(method$parms$prior)) {
    # rpart names them by code. Where that would read as other classes, use the classes' names.
    codes <- as.character(seq_along(totals))
    labels <- if (all(codes %in% method$ylevels)) method$ylevels else codes
    prior <- array(totals / sum(totals), length(totals), list(labels))
    # rpart's is a table only if there were no `parms`, which leaves `split` a double.
    method$parms$prior <- if (is.double(method$parms$split)) prior else c(prior)
  }
  method
}

# The `yval2` matrix: class, weight per class, probability per class, and the node's probability.
class_values <- function(value, prior) {
  weights <- value[, -1L, drop = FALSE]
  joint <- weights * rep(prior_per_weight(prior, weights[1L, ]), each = nrow(value))
  node <- .rowSums(joint, nrow(joint), ncol(joint))
  probabilities <- joint / node
  # A node whose classes all have prior 0 can only go by its own rows.
  impossible <- node == 0
  if (any(impossible)) {
    probabilities[impossible, ] <- (weights / rowSums(weights))[impossible, ]
  }
  cbind(value, probabilities, nodeprob = pmin.int(node, 1), deparse.level = 0L)
}

# The probability that a unit of weight stands for, in each class.
prior_per_weight <- function(prior, totals) {
  per_weight <- as.double(prior) / totals
  per_weight[totals == 0] <- 0
  per_weight
}

class_columns <- function(yval2, part) {
  n_classes <- (ncol(yval2) - 1L) %/% 2L
  yval2[, 1L + (part == "probabilities") * n_classes + seq_len(n_classes), drop = FALSE]
}
