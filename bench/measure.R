# The time and memory that one call takes.

#' Run a call again and again, each time from the same seed
#'
#' @param call Call.
#' @param env Environment in which to evaluate it. The bindings that it names are forced first.
#' @param least Number: the fewest runs.
#' @param budget Number: the seconds after which no run starts, once there have been enough.
#' @return A list of `seconds`, the number of `runs` and the call's `value`.
measure <- function(call, env, least, budget) {
  mget(intersect(all.vars(call), names(env)), env)
  sink(nullfile())
  grDevices::pdf(NULL)
  on.exit({
    grDevices::dev.off()
    sink()
  })
  wall <- numeric()
  before <- proc.time()
  while (length(wall) < least || (sum(wall) < budget && length(wall) < 1000L)) {
    value <- NULL
    set.seed(1)
    start <- bench::hires_time()
    value <- eval(call, env)
    wall[length(wall) + 1L] <- bench::hires_time() - start
  }
  cpu <- sum((proc.time() - before)[c("user.self", "sys.self")]) / length(wall)
  seconds <- if (getOption("bench.cpu", FALSE)) cpu else stats::median(wall)
  list(seconds = seconds, runs = length(wall), value = value)
}

#' Time a call on a number of threads, ours or ranger's
#'
#' @inheritParams measure
#' @param threads Number.
measure_on <- function(threads, call, env, least, budget) {
  withr::local_options(ironbark.threads = threads, ranger.num.threads = threads)
  measure(call, env, least, budget)
}

#' The process's memory, by Linux's account. `getrusage()` would count the parent's peak, too.
#'
#' @param field String: `"VmRSS"` for the present, or `"VmHWM"` for the peak.
resident_bytes <- function(field) {
  1024 * as.double(sub(" kB", "", read.dcf("/proc/self/status", field), fixed = TRUE))
}
