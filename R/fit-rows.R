# The one way back to the rows that a fit was grown on.

# The training data of an open fit, as `formula_data()` gave them. They come from `data`, or the
# fit's `model`, or else from wherever its call's data can still be seen; and they count only if
# they match the fit's fingerprint. Leave `data` out if the user has no such argument.
fitted_rows <- function(fit, call, data, given_as = if (is_xy_fit(fit)) "predictors" else "data") {
  takes_data <- !missing(data)
  places <- if (takes_data && !is.null(data)) {
    list(list(expr = data))
  } else {
    c(if (!is.null(fit[["model"]])) list(list(frame = fit[["model"]])), data_places(fit))
  }
  restore_seed <- seed_restorer()
  on.exit(restore_seed())
  faults <- character()
  for (place in places) {
    # As written, `poly(x, 2)` has the very bits that it had. As in `predvars`, `k` has its value.
    for (which in c("variables", "predvars")) {
      found <- tryCatch(suppressWarnings(verified_rows(fit, place, which, call)), error = identity)
      if (!inherits(found, "error")) return(found)
      is_change <- inherits(found, "ironbark_error_changed")
      faults <- append(faults, conditionMessage(found), if (is_change) 0L else length(faults))
      if (identical(attr(fit$terms, "variables"), attr(fit$terms, "predvars"))) break
    }
  }
  remedies <- c(
    if (takes_data) paste0("give the training data as `", given_as, "`"),
    if (!inherits(fit, "randomForest")) "fit with `model = TRUE` to keep them"
  )
  abort("data", "The rows that were fitted can't be found. ", sub("[.]?$", ".", faults[1L]),
    if (length(remedies) > 0L) paste("", sentence(paste(remedies, collapse = ", or "))),
    call = call
  )
}

growing_arguments <- function(fit) {
  source <- fit$ironbark$source
  arguments <- as.list(source[["call"]] %||% fit[["call"]])
  if (!is.null(source$implied)) arguments$data <- arguments[["model"]] %||% arguments[["formula"]]
  arguments[names(source$implied)] <- source$implied
  arguments$na.action <- source$na_action
  arguments
}

is_xy_fit <- function(fit) {
  inherits(fit, "randomForest") && !"formula" %in% names(fit[["call"]])
}

# Where the data may be: each `expr` that stood for them, in each `env` that might know it. Those
# are the fit's own, and the frames of the functions that are running.
data_places <- function(fit) {
  own <- c(topenv(), baseenv(), .BaseNamespaceEnv)
  is_users <- function(frame) !any(vapply(own, identical, NA, parent.env(frame)))
  frames <- Filter(is_users, unlist(lapply(rev(sys.frames()), local_frames)))
  first <- growing_arguments(fit)[[if (is_xy_fit(fit)) "x" else "data"]]
  exprs <- unique(c(list(first), fit$ironbark$source$aliases))
  unlist(recursive = FALSE, lapply(exprs, function(expr) {
    knows <- function(frame) any(free_names(expr) %in% names(frame))
    envs <- unique(c(terms_scope(fit$terms), Filter(knows, frames), globalenv()))
    lapply(envs, function(env) list(expr = expr, env = env))
  }))
}

verified_rows <- function(fit, place, which, call) {
  training <- if (!is.null(place$frame)) {
    frame_data(place$frame, call)
  } else if (is_xy_fit(fit)) {
    x <- as_column_list(evaluate(place$expr, NULL, place$env, "the fit's `x`", call), "x", call)
    xy_data(x, response_of_all_rows(fit), fit$ironbark$rows$weights, call)
  } else {
    frame_data(refound_frame(fit, place, which, call), call)
  }
  if (identical(fit[["type"]], "unsupervised")) training["response"] <- list(NULL)
  changed <- changed_columns(fit, training)
  if (length(changed) > 0L) {
    abort("changed", "The training data have changed, in ", enumerate(changed, ""), call = call)
  }
  training$terms <- fit$terms
  training$reading <- fit$ironbark[c("predictors", "response", "inputs", "batch_bound")]
  training$source <- fit$ironbark$source[names(fit$ironbark$source) != "fingerprint"]
  training$rows <- fit$ironbark$rows[names(fit$ironbark$rows) %in% c("weights", "subset")]
  training$na_action <- fit[["na.action"]] %||% training$na_action
  training
}

# The model frame of a fit's call on some data, with `changes` to its arguments.
refound_frame <- function(fit, place, which, call, changes = NULL) {
  arguments <- growing_arguments(fit)
  scope <- terms_scope(fit$terms)
  data <- data_argument(place$expr, place$env, call)
  # The weights and the subset may have been drawn at random, so their values are used.
  kept <- Filter(Negate(is.null), fit$ironbark$rows[c("weights", "subset")])
  if (is.null(changes) && is.null(fit$ironbark$source$fingerprint) && !is.null(arguments$subset)) {
    kept$subset <- subset_by_name(fit, arguments, data, scope, call)
  }
  for (name in names(kept)) {
    if (!"data" %in% names(changes) || is.null(arguments[[name]])) arguments[[name]] <- kept[[name]]
  }
  arguments[names(changes)] <- changes
  rows <- row_choices(arguments, data, place$env %||% scope, scope, NULL, call)
  new_model_frame(fit$terms, evaluate_variables(fit$terms, data, call, which), rows, data, call)
}

# A forest's response, with a gap for each row that was dropped for the lack of one.
response_of_all_rows <- function(fit) {
  rows <- seq_len(length(fit$oob.times) + length(fit$na.action))
  y <- fit[["y"]] %||% integer(length(rows))
  name_rows(y[match(rows, setdiff(rows, fit$na.action))], NULL)
}

# What differs between some training data and those of a fit.
changed_columns <- function(fit, training) {
  n_rows <- length(fit[["where"]] %||% fit[["oob.times"]])
  if (n_rows > 0L && training$predictors$n_rows != n_rows) {
    return(paste0("their usable rows (", n_rows, " then, ", training$predictors$n_rows, " now)"))
  }
  levels <- fit_levels(fit)
  if (!identical(names(levels), names(training$predictors$levels))) return("their columns")
  differs <- c(!mapply(identical, levels, training$predictors$levels), FALSE, FALSE, FALSE)
  fingerprint <- fit$ironbark$source$fingerprint
  differs <- as.logical(differs) | if (is.null(fingerprint)) {
    c(logical(length(levels)), !has_old_response(fit, training), FALSE, FALSE)
  } else {
    fingerprint != training_fingerprint(training)
  }
  classes <- attr(fit, "ylevels") %||% fit[["classes"]]
  if (is.factor(training$response) && !is.null(classes)) {
    differs[length(levels) + 1L] <- differs[length(levels) + 1L] ||
      !identical(fit[["method"]], "user") && !identical(levels(training$response), classes)
  }
  c(
    c(sprintf("`%s`", names(levels)), "the response", "the weights", "the offset")[differs],
    if (is.null(fingerprint) && !has_old_leaves(fit, training)) "their predictors"
  )
}

#' The data that a tree or forest was grown on
#'
#' Gives the frame kept by `model = TRUE`, or else builds it again from the data that the fit's call
#' names. If those have changed since, or are out of sight, give them as `data`.
#'
#' @param formula A fit from [rpart()] or [tree()], or from [randomForest()] with a formula.
#' @param ... `data`, `subset`, `weights` or `na.action`, to replace those in the call. The frame
#'   then need not be that of the training rows.
#' @return A model frame.
#' @examples
#' head(model.frame(rpart(mpg ~ wt + log(hp), mtcars)))
#' @importFrom stats model.frame
#' @export
model.frame.ironbark_rpart <- function(formula, ...) {
  call <- method_call()
  fit <- open_fit(formula, call, name = "formula")
  if (is_xy_fit(fit)) {
    abort("fit", "Only a forest fitted by formula has a model frame.", call = call)
  }
  changes <- list(...)
  changes <- changes[names(changes) %in% c("data", "subset", "weights", "na.action")]
  if (length(changes) == 0L) return(fitted_rows(fit, call, NULL)$frame)
  if (identical(names(changes), "data")) {
    found <- tryCatch(fitted_rows(fit, call, changes$data), ironbark_error = function(error) NULL)
    if (!is.null(found)) return(found$frame)
  }
  place <- if (is.null(changes[["data"]])) data_places(fit)[[1L]] else list(expr = changes$data)
  refound_frame(fit, place, "predvars", call, changes)
}

#' @rdname model.frame.ironbark_rpart
#' @export
model.frame.ironbark_tree <- model.frame.ironbark_rpart

#' @rdname model.frame.ironbark_rpart
#' @export
model.frame.ironbark_forest <- model.frame.ironbark_rpart
