# The four databases that SQL is tested on. Each is a list of its `con` for `tree_sql()`, and a
# function to `run` a statement, which gives the rows as a data frame.
#
# PostgreSQL and MySQL are throwaway servers: they start on first use, listen on a socket in a
# temporary folder and on no port, and stop when the tests end.

engines <- c("sqlite", "duckdb", "postgres", "mysql")
open_databases <- new.env()

database <- function(engine) {
  if (is.null(open_databases[[engine]])) {
    open <- get(paste0("open_", engine))
    open_databases[[engine]] <- c(open(testthat::teardown_env()), engine = engine)
    withr::defer(rm(list = engine, envir = open_databases), testthat::teardown_env())
  }
  open_databases[[engine]]
}

# Run a test on each database.
test_on_engines <- function(description, test, on = engines) {
  for (engine in on) {
    testthat::test_that(paste0(description, " (", engine, ")"), {
      test(database(engine))
    })
  }
}

dbi_database <- function(driver, env) {
  con <- withr::local_db_connection(DBI::dbConnect(driver), .local_envir = env)
  run <- function(sql) {
    if (startsWith(sql, "SELECT")) DBI::dbGetQuery(con, sql) else DBI::dbExecute(con, sql)
  }
  list(con = con, run = run)
}

open_sqlite <- function(env) {
  testthat::skip_if_not_installed("RSQLite")
  dbi_database(RSQLite::SQLite(), env)
}

open_duckdb <- function(env) {
  testthat::skip_if_not_installed("duckdb")
  config <- list(threads = "2", autoinstall_known_extensions = "false")
  dbi_database(duckdb::duckdb(config = config), env)
}

# A folder with a short path, as a socket needs, outside R's own, which no other user may enter.
server_folder <- function(env) {
  testthat::skip_on_cran()
  testthat::skip_on_os("windows")
  folder <- withr::local_tempdir("ironbark", tmpdir = "/tmp", .local_envir = env)
  Sys.chmod(folder, "700")
  folder
}

# Start a server, and give a function that runs a statement through its command-line client.
serve <- function(server, client, stop_signal, folder, env) {
  log <- file.path(folder, "log")
  process <- processx::process$new(
    server[1], server[-1], wd = folder, stdout = log, stderr = "2>&1", supervise = TRUE
  )
  withr::defer(envir = env, {
    process$signal(stop_signal)
    process$wait(30000)
    process$kill()
  })
  ask <- function(sql) {
    input <- withr::local_tempfile()
    writeLines(enc2utf8(paste0(sql, ";")), input, useBytes = TRUE)
    # The user's own settings for these clients could name another server.
    processx::run(
      client[1], client[-1], stdin = input, error_on_status = FALSE, encoding = "UTF-8",
      env = c(HOME = folder, PGCLIENTENCODING = "UTF8")
    )
  }
  deadline <- Sys.time() + 120
  while (ask("SELECT 1")$status != 0) {
    if (!process$is_alive() || Sys.time() > deadline) stop(paste(readLines(log), collapse = "\n"))
    Sys.sleep(0.1)
  }
  function(sql) {
    answer <- ask(sql)
    if (answer$status != 0) stop(substr(answer$stderr, 1, 500))
    if (nzchar(answer$stdout)) {
      utils::read.delim(
        text = answer$stdout, quote = "", na.strings = "NULL", colClasses = "character",
        blank.lines.skip = FALSE, encoding = "UTF-8"
      )[seq_len(nchar(gsub("[^\n]", "", answer$stdout)) - 1), , drop = FALSE]
    }
  }
}

program <- function(name) {
  # Debian keeps PostgreSQL's server off the path.
  found <- c(Sys.which(name), Sys.glob(file.path("/usr/lib/postgresql/*/bin", name)))
  if (!any(nzchar(found))) stop("The tests need `", name, "`. Run them with tools/test.")
  normalizePath(found[nzchar(found)][[1]])
}

open_postgres <- function(env) {
  folder <- server_folder(env)
  bin <- dirname(program("postgres"))
  as_owner <- NULL
  if (Sys.info()[["effective_user"]] == "root") {
    # PostgreSQL does not run as root, and no other user can read an installation in root's home.
    as_owner <- c("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
    can_read <- system2(as_owner[1], c(as_owner[-1], "/usr/bin/test", "-x", shQuote(bin))) == 0
    if (!can_read) bin <- copy_postgres(dirname(bin), folder)
    processx::run("chown", c("-R", "nobody", folder))
  }
  data <- file.path(folder, "data")
  create <- c(
    as_owner, file.path(bin, "initdb"), "--no-sync", "--auth=trust", "--username=test",
    "--encoding=UTF8", "--locale=C", data
  )
  processx::run(create[1], create[-1], wd = folder, env = c("current", TZ = "UTC0"))
  # A zone far from UTC shows up any reliance on the session's.
  server <- c(
    as_owner, file.path(bin, "postgres"), "-D", data, "-k", folder, "-p", "5432", "-F",
    "--listen_addresses=", "--jit=off", "--timezone=<+09>-9"
  )
  client <- c(
    program("psql"), "--host", folder, "--port=5432", "--username=test", "--dbname=postgres",
    "--no-psqlrc", "--quiet", "--no-align", "--field-separator=\t", "--pset=null=NULL",
    "--pset=footer=off", "--set=ON_ERROR_STOP=1"
  )
  list(con = "postgres", run = serve(server, client, tools::SIGINT, folder, env))
}

# Copy the few files that the server needs out of a conda environment. Gives the new `bin`.
copy_postgres <- function(prefix, folder) {
  programs <- file.path(prefix, "bin", c("postgres", "initdb"))
  linked <- sub(".* => (.*) [(].*", "\\1", system2("ldd", shQuote(programs), stdout = TRUE))
  shared <- c(
    "postgres.bki", "*.sql", "*.conf.sample", "sql_features.txt", "extension", "timezonesets",
    "tsearch_data"
  )
  files <- list(
    bin = programs,
    lib = c(
      unique(linked[startsWith(linked, prefix) & !endsWith(linked, ":")]),
      file.path(prefix, "lib", c("plpgsql.so", "dict_snowball.so"))
    ),
    share = Sys.glob(file.path(prefix, "share", shared))
  )
  for (part in names(files)) {
    dir.create(file.path(folder, part))
    file.copy(files[[part]], file.path(folder, part), recursive = TRUE)
  }
  # conda writes its prefix into the programs. The copies get theirs, padded to the same length.
  padded <- charToRaw(paste0(strrep("/", nchar(prefix, "bytes") - nchar(folder)), folder))
  for (path in file.path(folder, "bin", basename(programs))) {
    bytes <- readBin(path, "raw", file.size(path))
    starts <- grepRaw(prefix, bytes, fixed = TRUE, all = TRUE)
    writeBin(replace(bytes, outer(seq_along(padded) - 1, starts, "+"), padded), path)
  }
  file.path(folder, "bin")
}

open_mysql <- function(env) {
  folder <- server_folder(env)
  socket <- paste0("--socket=", file.path(folder, "socket"))
  server <- c(
    program("mysqld"), "--no-defaults", paste0("--datadir=", file.path(folder, "data")), socket,
    paste0("--user=", Sys.info()[["effective_user"]]), "--skip-networking", "--mysqlx=OFF",
    "--skip-log-bin", "--performance-schema=OFF", "--innodb-flush-method=nosync",
    "--innodb-doublewrite=OFF", "--innodb-redo-log-capacity=8M"
  )
  setup <- file.path(folder, "setup.sql")
  writeLines("CREATE DATABASE test;", setup)
  processx::run(server[1], c(server[-1], "--initialize-insecure", paste0("--init-file=", setup)))
  client <- c(
    program("mysql"), "--no-defaults", "--protocol=SOCKET", socket, "--user=root", "--batch",
    "--raw", "--binary-mode", "--default-character-set=utf8mb4", "--max-allowed-packet=64M", "test"
  )
  list(con = "mysql", run = serve(server, client, tools::SIGTERM, folder, env))
}

# Write a data frame as the table `d`, with a column `id` for the order of its rows. The literals
# are written here, so that a fault in the package's quoting cannot cancel out.
write_table <- function(db, data, types = character()) {
  is_mysql <- db$engine == "mysql"
  text <- function(x) {
    if (is_mysql) x <- gsub("\\", "\\\\", x, fixed = TRUE)
    paste0("'", gsub("'", "''", x), "'")
  }
  columns <- lapply(c(list(id = seq_len(nrow(data))), data), function(x) {
    kind <- class(x)[1]
    if (db$engine == "sqlite" && kind %in% c("Date", "POSIXct")) kind <- "numeric"
    column <- switch(kind,
      numeric = list("DOUBLE PRECISION", sprintf("%.17e", as.numeric(x))),
      integer = list("INTEGER", as.character(x)),
      logical = list("BOOLEAN", as.character(x)),
      Date = list("DATE", text(format(x))),
      POSIXct = list(
        if (is_mysql) "DATETIME(6)" else "TIMESTAMP", text(format(x, "%F %H:%M:%OS6", tz = "UTC"))
      ),
      list("TEXT", text(as.character(x)))
    )
    if (kind == "numeric") {
      special <- !is.finite(x)
      column[[2]][special] <- if (db$engine == "sqlite") {
        sub("Inf", "9e999", sub("NaN", "NULL", x[special]))
      } else if (is_mysql) {
        "NULL"
      } else {
        sprintf("CAST('%s' AS FLOAT8)", x[special])
      }
    }
    column[[2]][is.na(x) & !(kind == "numeric" & x %in% NaN)] <- "NULL"
    column
  })
  declared <- replace(vapply(columns, `[[`, "", 1), names(types), types)
  mark <- if (is_mysql) "`" else "\""
  names <- paste0(mark, gsub(mark, strrep(mark, 2), names(columns)), mark)
  rows <- do.call(paste, c(unname(lapply(columns, `[[`, 2)), sep = ", "))
  statements <- c(
    "DROP TABLE IF EXISTS d", paste0("CREATE TABLE d (", toString(paste(names, declared)), ")"),
    paste("INSERT INTO d VALUES", toString(paste0("(", rows, ")")))
  )
  lapply(if (is.character(db$con)) paste(statements, collapse = ";") else statements, db$run)
  invisible(db)
}

select_values <- function(db, sql) {
  db$run(paste("SELECT", sql, "AS p FROM d ORDER BY id"))$p
}

# The doubles that an expression gives. Text is parsed by the C library, as R's own parser can be
# out by one bit.
select_numbers <- function(db, sql) {
  values <- select_values(db, sql)
  if (!is.character(values)) {
    return(as.numeric(values))
  }
  values[is.na(values) | values == "NaN"] <- "null"
  as.numeric(jsonlite::parse_json(paste0("[", toString(values), "]"), simplifyVector = TRUE))
}

# Expect the SQL to give for the table `d` what `predict()` gives for `data`.
expect_sql_predicts <- function(db, fit, data, ...) {
  sql <- tree_sql(fit, db$con, ...)
  if (is.null(c(attr(fit, "ylevels"), fit$classes))) {
    expected <- as.vector(suppressWarnings(predict(fit, data)))
    testthat::expect_identical(select_numbers(db, sql), expected)
  } else {
    expected <- as.character(suppressWarnings(predict(fit, data, type = "class")))
    testthat::expect_identical(as.character(select_values(db, sql)), expected)
  }
}
