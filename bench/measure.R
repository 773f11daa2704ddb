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

#' Run a Python peer, which times itself
#'
#' @param script String: a file in this folder.
#' @param data Data frame. The script gets it as numbers, with the response first.
#' @param arguments Vector: what the script takes after the data and the clock.
#' @param threads Number.
#' @return The numbers that it prints.
run_python <- function(script, data, arguments, threads) {
  path <- withr::local_tempfile(fileext = ".csv")
  table <- data.matrix(data[order(names(data) != "y")])
  utils::write.table(table, path, sep = ",", row.names = FALSE, col.names = FALSE)
  clock <- if (getOption("bench.cpu")) "process_time" else "perf_counter"
  arguments <- shQuote(c(file.path(getOption("bench.home"), script), path, clock, arguments))
  output <- system2("python3", arguments, TRUE, env = paste0("OMP_NUM_THREADS=", threads))
  scan(text = output, quiet = TRUE)
}

#' The process's memory, by Linux's account. `getrusage()` would count the parent's peak, too.
#'
#' @param field String: `"VmRSS"` for the present, or `"VmHWM"` for the peak.
resident_bytes <- function(field) {
  1024 * as.double(sub(" kB", "", read.dcf("/proc/self/status", field), fixed = TRUE))
}
