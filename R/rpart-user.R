# A method written by the user as three R functions: init, eval and split.

user_method <- function(callbacks, training, parms, call) {
  for (name in c("init", "eval", "split")) {
    if (!is.function(callbacks[[name]])) {
      refuse_argument("method", "must hold a function called `", name, "`.", call = call)
    }
  }
  n_rows <- training$predictors$n_rows
  y <- name_rows(training$response, training$row_names)
  weights <- weights_or_ones(training$weights, n_rows)
  setup <- if (is.null(parms)) {
    callbacks$init(y, training$offset, , weights)
  } else {
    callbacks$init(y, training$offset, parms, weights)
  }
  check_user_setup(setup, n_rows, call)
  formats <- setup[intersect(c("summary", "print", "text"), names(setup))]
  list(
    method = "user", y = setup[["y"]], parms = setup[["parms"]], numresp = setup[["numresp"]],
    functions = c(Filter(Negate(is.null), formats), callbacks), ylevels = setup[["ylevels"]]
  )
}

check_user_setup <- function(setup, n_rows, call) {
  if (!is.list(setup)) abort("argument", "The `init` function must return a list.", call = call)
  check_count(setup[["numresp"]], "numresp", 1, .Machine$integer.max, call)
  numy <- check_count(setup[["numy"]], "numy", min = 1, call = call)
  y <- setup[["y"]]
  if (!is.atomic(y) || is.character(y) || length(unclass(y)) != n_rows * numy) {
    abort("argument", "The `init` function must return as `y` ", numy, " number(s) per row.",
      call = call
    )
  }
}

user_response <- function(method, weights) {
  y <- matrix(as.double(unclass(method$y)), NROW(method$y))
  weights <- weights_or_ones(weights, nrow(y))
  responses <- function(rows) y[rows, , drop = ncol(y) == 1L]
  functions <- method$functions
  list(
    criterion = "custom", n_values = method$numresp,
    evaluate = function(rows) {
      node <- functions$eval(responses(rows), weights[rows], method$parms)
      if (is.list(node) && length(node$deviance) == 1L) c(node$deviance, node$label) else NA
    },
    split = function(rows, x, continuous) {
      cuts <- functions$split(responses(rows), weights[rows], x, method$parms, continuous)
      if (is.list(cuts)) list(cuts$goodness, cuts$direction) else NA
    }
  )
}
