# Other R processes, for what could stop or crash the one that runs the tests.

# Code that attaches this copy of the package, be it installed or loaded from its sources.
attaching_call <- function() {
  path <- getNamespaceInfo("ironbark", "path")
  if (dir.exists(file.path(path, "Meta"))) {
    bquote(is.character(library(ironbark, lib.loc = .(dirname(path)))))
  } else {
    bquote(is.list(pkgload::load_all(.(path), compile = FALSE, helpers = FALSE, quiet = TRUE)))
  }
}

# Long enough that only a hang reaches it.
hang_seconds <- 300

# A process with the package attached and two threads.
local_process <- function(env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_on_os("windows")
  testthat::skip_if_not_installed("callr")
  process <- callr::r_session$new(wait_timeout = 1000 * hang_seconds)
  withr::defer(process$kill(), env)
  run_in(process, attaching_call())
  run_in(process, quote(options(ironbark.threads = 2)))
  process
}

start_in <- function(process, code) {
  process$call(function(code) eval(code, globalenv()), list(code))
}

result_of <- function(process) {
  if (process$poll_process(1000 * hang_seconds) != "ready") stop("The process hangs.")
  reply <- process$read()
  if (reply$code != 200) stop("The process crashed: ", reply$message)
  if (!is.null(reply$error)) stop(reply$error)
  reply$result
}

run_in <- function(process, code) {
  start_in(process, code)
  result_of(process)
}

# What a new R prints as it runs some code. `shell` is a shell command that comes first.
printed_by_r <- function(code, flag = "--no-echo", shell = "true") {
  testthat::skip_on_cran()
  testthat::skip_on_os("windows")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  command <- paste(shell, "&& exec", shQuote(file.path(R.home("bin"), "R")), "--vanilla", flag)
  input <- c(deparse(call("invisible", attaching_call())), deparse(code), "quit()")
  system2("sh", c("-c", shQuote(command)), TRUE, TRUE, input = input, timeout = hang_seconds)
}

# Code that makes `d`, with 10 predictors and a response `y` that is noise.
noise_data_call <- function(n_rows) {
  bquote({
    set.seed(1)
    d <- data.frame(matrix(runif(10 * .(n_rows)), ncol = 10), y = rnorm(.(n_rows)))
    NULL
  })
}
