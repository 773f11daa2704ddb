# How R waits on the engine: threads, interrupts, progress and failures.

# The seconds that a job runs before it shows progress.
progress_delay <- 3

# Run one engine routine, and give its value or signal its failure. Nothing may jump out of R code
# that Rust has called, so conditions there are caught, and signalled again once Rust has returned
# and freed its memory.
with_engine <- function(routine, call) {
  state <- new.env(parent = emptyenv())
  outcome <- routine(new_session(state, call))
  if (!is.null(state$bar)) {
    close(state$bar)
  }
  for (condition in state$deferred) {
    if (inherits(condition, "warning")) warning(condition) else message(condition)
  }
  if (is.null(outcome$failure)) {
    return(outcome$value)
  }
  if (outcome$failure == "stopped") {
    resignal(state$stopped_by)
  }
  abort(outcome$failure, sentence(outcome$message), call = call)
}

# What the engine needs from R while it runs.
# Gives a list of `threads` (`NULL` for all cores), `watch` (a function of the share of work done,
#   which gives `TRUE` to carry on) and `shield` (which makes a function safe for Rust to call).
new_session <- function(state, call) {
  watch <- function(done) {
    show_progress(state, done)
    Sys.sleep(0) # Lets R notice a pending interrupt.
    TRUE
  }
  list(
    threads = engine_threads(call),
    watch = shielded(watch, state),
    shield = function(callback) shielded(callback, state)
  )
}

engine_threads <- function(call) {
  threads <- getOption("ironbark.threads")
  if (!is.null(threads)) {
    check_count(threads, "options(ironbark.threads)", min = 1, max = 1024, call = call)
    return(threads)
  }
  if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L
}

# A function that gives `NULL` where `callback` would not have returned.
shielded <- function(callback, state) {
  force(callback)
  stop_by <- function(condition) {
    state$stopped_by <- condition
    NULL
  }
  defer <- function(condition) {
    state$deferred[[length(state$deferred) + 1L]] <- condition
    tryInvokeRestart("muffleWarning")
    tryInvokeRestart("muffleMessage")
  }
  function(...) {
    tryCatch(
      withCallingHandlers(callback(...), warning = defer, message = defer),
      error = stop_by,
      interrupt = stop_by
    )
  }
}

# Signal again the error or interrupt that stopped a job.
resignal <- function(condition) {
  if (inherits(condition, "error")) {
    stop(condition)
  }
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

show_progress <- function(state, done) {
  now <- proc.time()[["elapsed"]]
  if (is.null(state$started)) {
    state$started <- now
  }
  if (interactive() && now - state$started > progress_delay) {
    if (is.null(state$bar)) {
      state$bar <- utils::txtProgressBar(style = 3, file = stderr())
    }
    utils::setTxtProgressBar(state$bar, done)
  }
}

sentence <- function(text) {
  paste0(toupper(substr(text, 1L, 1L)), substring(text, 2L), ".")
}

# Refuse work whose results could not be allocated.
engine_require_memory <- function(bytes, call) {
  with_engine(function(session) rust_require_memory(as.double(bytes)), call)
}
