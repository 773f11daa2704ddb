# rpart()'s methods. Each checks the response and `parms`, and gives a "method": a list of
# `method` (its name), `y`, `parms`, `numresp`, `functions` and, for classes, `ylevels`, all as a
# fit holds them.

rpart_method_names <- c("anova", "poisson", "class", "exp")

rpart_method <- function(method, training, parms, call) {
  if (is.list(method)) return(user_method(method, training, parms, call))
  method <- if (is.null(method)) {
    default_rpart_method(training$response)
  } else {
    check_choice(method, "method", rpart_method_names, call)
  }
  if (is.matrix(training$response) && method %in% c("anova", "class")) {
    abort("data", "Method \"", method, "\" needs a response of one column, not ",
      ncol(training$response), ".",
      call = call
    )
  }
  switch(method,
    anova = anova_method(training, parms, call),
    class = class_method(training, parms, call),
    poisson = poisson_method(training, parms, call),
    exp = survival_method(training, parms, call)
  )
}

default_rpart_method <- function(y) {
  if (is.factor(y)) {
    "class"
  } else if (inherits(y, "Surv")) {
    "exp"
  } else if (is.matrix(y)) {
    "poisson"
  } else {
    "anova"
  }
}

anova_method <- function(training, parms, call) {
  if (!is.null(parms) && any(c("prior", "loss") %in% names(parms))) {
    warn("argument", "`parms` is ignored in regression. For classes, give `method = \"class\"`.",
      argument = "parms", call = call
    )
  }
  if (attr(training$terms, "dataClasses")[[1L]] == "character") {
    abort("data", "Method \"anova\" needs a numeric response, not text.", call = call)
  }
  y <- training$response
  if (!is.null(training$offset)) y <- as.double(y) - training$offset
  functions <- list(summary = summarise_mean_node, text = label_mean_node)
  list(method = "anova", y = y, parms = NULL, numresp = 1L, functions = functions)
}

# The method of an open fit. `training` is read only if the fit has not kept its response.
fit_method <- function(fit, training, call) {
  fit <- unclass(fit)
  y <- fit[["y"]]
  if (length(y) == 0L) {
    name <- if (fit$method == "user") fit$functions else fit$method
    method <- rpart_method(name, training, fit$parms, call)
    method$y <- kept_response(method, training)
    return(method)
  }
  is_response <- switch(fit$method,
    class = are_positions(y, nrow(fit$parms$loss)),
    user = is.atomic(y),
    typeof(y) %in% c("logical", "integer", "double") && NCOL(y) == 1L + (fit$method != "anova")
  )
  require_part(is_response && NROW(y) == length(fit$where), "y", call)
  fit[c("method", "y", "parms", "numresp", "functions")]
}

rpart_response <- function(method, weights) {
  response <- switch(method$method,
    anova = list(criterion = "squared_error", y = as.double(bare(method$y))),
    class = class_response(method),
    poisson = ,
    exp = poisson_response(method),
    user = user_response(method, weights)
  )
  c(response, list(weights = weights))
}

name_parms <- function(parms, known, call) {
  if (length(parms) == 0L) return(list())
  if (is.null(names(parms))) {
    abort_argument(parms, "parms", paste("a list with names among", enumerate(known)), call)
  }
  merge_settings(as.list(parms), NULL, known, call)
}

rule_number <- function(rule, name, rules, call) {
  if (is.null(rule)) {
    1L
  } else if (is.numeric(rule) && length(rule) == 1L && rule %in% seq_along(rules)) {
    as.integer(rule)
  } else {
    match(check_choice(rule, name, rules, call), rules)
  }
}
