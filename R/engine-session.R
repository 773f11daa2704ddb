# How R waits on the engine: threads, interrupts, progress and failures.

# The seconds that a job runs before it shows progress.
progress_delay <- 3

max_threads <- 1024

# Variables by which OpenMP, Slurm, PBS, Torque, Grid Engine and LSF allot cores.
allotment_variables <- c(
  "OMP_THREAD_LIMIT", "OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS",
  "PBS_NUM_PPN", "NSLOTS", "LSB_DJOB_NUMPROC"
)

# Run one engine routine, and give its value or signal its failure. Only a job that is large enough
# for threads calls the session's functions.
with_engine <- function(routine, call) {
  threads <- getOption("ironbark.threads")
  if (!is.null(threads)) check_count(threads, "options(ironbark.threads)", 1, max_threads, call)
  progress <- NULL
  on.exit(if (!is.null(progress$bar)) close(progress$bar))
  outcome <- routine(list(
    threads = function(cores) if (is.null(threads)) default_threads(cores, call) else threads,
    watch = function(done) {
      progress <<- show_progress(progress, done)
      Sys.sleep(0) # Lets R notice a pending interrupt.
    }
  ))
  engine_value(outcome, call)
}

# The value of a routine, or its failure. One that takes no session needs no more than this.
engine_value <- function(outcome, call) {
  # Rust has held up an error, an interrupt or a restart while it freed its memory.
  if (is.null(outcome)) .External(c_resume_jump)
  if (!is.null(outcome$failure)) abort(outcome$failure, sentence(outcome$message), call = call)
  outcome$value
}

default_threads <- function(cores, call) {
  values <- Sys.getenv(c("IRONBARK_THREADS", "_R_CHECK_PACKAGE_NAME_", allotment_variables))
  if (!any(nzchar(values))) return(cores)
  if (nzchar(values[[1L]])) {
    threads <- utils::type.convert(values[[1L]], as.is = TRUE)
    return(check_count(threads, "IRONBARK_THREADS", 1, max_threads, call))
  }
  allotted <- values[-(1:2)][nzchar(values[-(1:2)])]
  # OpenMP allows a list, whose first number is for the outermost level.
  allotted <- if (length(allotted) > 0L) strtoi(trimws(sub(",.*", "", allotted)), 10L)
  min(cores, allotted[which(allotted > 0L)], if (nzchar(values[[2L]])) 2L)
}

# `progress` is `NULL` at first, and then what the last call gave.
show_progress <- function(progress, done) {
  now <- proc.time()[["elapsed"]]
  if (is.null(progress)) progress <- list(started = now)
  if (interactive() && now - progress$started > progress_delay) {
    if (is.null(progress$bar)) progress$bar <- utils::txtProgressBar(style = 3, file = stderr())
    utils::setTxtProgressBar(progress$bar, done)
  }
  progress
}

sentence <- function(text) {
  paste0(toupper(substr(text, 1L, 1L)), substring(text, 2L), ".")
}

# The engine's threads sleep between jobs, and must end before their code is unloaded.
.onUnload <- function(libpath) {
  rust_end_threads()
}

# Refuse work whose results could not be allocated.
engine_require_memory <- function(bytes, call) {
  engine_value(rust_require_memory(as.double(bytes)), call)
}
