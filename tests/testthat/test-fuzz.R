# Whatever the frame, the settings or the damage, a call gives a value or a classed error.
#
# Each case has its own seed. IRONBARK_FUZZ_CASES sets the number of cases, IRONBARK_FUZZ_FIRST the
# first seed, and IRONBARK_FUZZ_ROWS the most rows.

skip_if_not_installed("DBI")

fuzz_setting <- function(name, default) {
  as.numeric(Sys.getenv(paste0("IRONBARK_FUZZ_", name), default))
}
seeds <- seq(fuzz_setting("FIRST", 1), length.out = fuzz_setting("CASES", 48))

# What went wrong in each of some calls, which are evaluated in turn.
faults_of <- function(calls, env, seed, is_damaged = FALSE, judge = misbehaviour) {
  faults <- lapply(calls, function(call) judge(eval(call, env), is_damaged))
  sprintf("seed %d, %s: %s", seed, calls[lengths(faults) > 0L], unlist(faults))
}

any_error <- function(code, ...) {
  tryCatch(if (is.null(suppressWarnings(code))) NULL, error = conditionMessage)
}

# What must hold of any fit, with no error of any kind. Rows without weight take no part in growing.
invariants <- list(
  rpart = alist(
    stopifnot(all((predict(fit, kept, "node") == predict(fit, type = "node"))[has_weight])),
    stopifnot(!anyNA(predict(fit, d)), nrow(prune(fit, cp = Inf)$frame) == 1L)
  ),
  tree = alist(
    stopifnot(identical(predict(fit, kept, "where"), fit$where), !anyNA(predict(fit, d)))
  ),
  randomForest = alist(
    stopifnot(is.na(predict(fit, d)) == (ncol(d) > 1L & rowSums(!is.na(d[names(d) != "y"])) == 0)),
    stopifnot(identical(predict(fit, d)[1], predict(fit, d[1, , FALSE])))
  )
)

test_that("random frames and settings give a sound fit or a clear error", {
  faults <- character()
  n_fitted <- 0
  for (seed in seeds) {
    withr::local_seed(seed)
    model <- names(invariants)[seed %% 3 + 1]
    case <- new.env()
    d <- case$d <- random_frame(fuzz_setting("ROWS", Inf))
    settings <- random_settings(model, d)
    formula <- stats::as.formula("y ~ .", case)
    case$fitting <- as.call(c(as.name(model), formula, quote(d), settings))
    faults <- c(faults, faults_of(alist(fit <- eval(fitting)), case, seed))
    if (is.null(case$fit)) next
    n_fitted <- n_fitted + 1
    rows <- match(names(case$fit[["where"]]), row.names(d))
    case$kept <- d[rows, , drop = FALSE]
    case$has_weight <- if (is.null(settings$weights)) TRUE else settings$weights[rows] > 0
    uses <- c(fit_uses[[model]], if (model == "rpart") quote(tune_cp(y ~ ., d, folds = 2)))
    faults <- c(
      faults, faults_of(invariants[[model]], case, seed, judge = any_error),
      faults_of(uses, case, seed)
    )
  }
  expect_identical(faults, character())
  expect_gte(n_fitted, length(seeds) %/% 3)
})

test_that("an invariant is broken by a refusal, however clear", {
  case <- list2env(list(fit = rpart(mpg ~ wt, mtcars), d = mtcars["hp"]))
  expect_length(faults_of(invariants$rpart[2], case, 1, judge = any_error), 1)
})

test_that("a damaged fit gives a value or a clear error", {
  d <- damage_data()
  fits <- damage_fits(d)
  paths <- lapply(fits, part_paths)
  faults <- character()
  for (seed in seeds) {
    withr::local_seed(seed)
    which <- seed %% length(fits) + 1
    fit <- fits[[which]]
    for (path in sample(paths[[which]], pick(1, 1, 2))) {
      fit <- damaged(fit, path, sample(damages, 1)[[1]])
    }
    faults <- c(faults, faults_of(fit_uses[[names(fits)[which]]], environment(), seed, TRUE))
  }
  expect_identical(faults, character())
})
