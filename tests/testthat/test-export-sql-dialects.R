skip_if_not_installed("DBI")

test_on_engines("a number counts as what R reads, whatever its column's type", function(db) {
  withr::local_seed(1)
  # Every other tenth is left out of training, so that new values lie on the cuts.
  tenths <- full_fit(y ~ x, data.frame(x = seq(-100, 100, 2) / 10, y = rnorm(101)))
  for (type in c("DOUBLE PRECISION", "FLOAT4", "DECIMAL(10,1)", "DECIMAL(30,12)", "SMALLINT")) {
    x <- if (type == "SMALLINT") -10:10 else -100:100 / 10
    write_table(db, data.frame(x), c(x = type))
    # MySQL's client prints a float with six digits, and its driver for R is sent all the bits.
    read <- data.frame(x = select_numbers(db, if (db$engine == "mysql") "x + 0e0" else "x"))
    expect_equal(read$x, x, tolerance = 1e-6)
    expect_sql_predicts(db, tenths, read)
  }
})

test_on_engines("dates and times are read in UTC, to a fraction of a second", function(db) {
  steps <- -8:8
  data <- data.frame(day = .Date(steps), time = .POSIXct(1e9 + steps / 8, "Asia/Tokyo"), y = steps)
  write_table(db, data)
  fits <- lapply(c(y ~ day, y ~ time), full_fit, data[c(TRUE, FALSE), ])
  for (fit in fits) expect_sql_predicts(db, fit, data)

  as_text <- data.frame(day = format(data$day), time = format(data$time, "%F %H:%M:%OS3+09:00"))
  if (db$engine != "mysql") {
    types <- if (db$engine != "sqlite") c(day = "DATE", time = "TIMESTAMPTZ") else character()
    write_table(db, as_text, types)
    for (fit in fits) expect_sql_predicts(db, fit, data)
  }
})

test_on_engines("levels are matched exactly, in any collation and as an enum", function(db) {
  levels <- c("a", "A", "a ", "\u00e1", "b\\", "\\' OR 1 = 1 -- ", "%s", "\U0001f333")
  data <- data.frame(f = levels, y = seq_along(levels))
  blind <- switch(db$engine, postgres = "TEXT", mysql = "VARCHAR(20)", "TEXT COLLATE NOCASE")
  write_table(db, data, c(f = blind))
  expect_sql_predicts(db, full_fit(y ~ f, data), data)
  expect_sql_predicts(db, full_fit(f ~ y, data), data)

  if (db$engine == "postgres") db$run("CREATE TYPE letter AS ENUM ('a', 'z')")
  enum <- switch(db$engine, sqlite = "TEXT", postgres = "letter", "ENUM ('a', 'z')")
  new <- data.frame(f = c("a", "z"))
  expect_sql_predicts(write_table(db, new, c(f = enum)), full_fit(y ~ f, data), new)
})

test_that("DuckDB plans no join for a long list of levels", {
  withr::local_seed(1)
  data <- data.frame(f = paste0("level", sample(60, 600, TRUE)), x = runif(600), y = rnorm(600))
  fit <- rpart(y ~ ., data, cp = 0, xval = 0)
  db <- write_table(database("duckdb"), data)
  plan <- DBI::dbGetQuery(db$con, paste("EXPLAIN SELECT", tree_sql(fit, db$con), "FROM d"))
  expect_no_match(plan[[2]], "JOIN")
  expect_sql_predicts(db, fit, data)
})

test_on_engines("SQL for ANSI() and unknown drivers runs too", on = "postgres", function(db) {
  withr::local_seed(1)
  data <- awkward_data(200, missing = 0.2)
  data[[1]][1:20] <- NaN
  write_table(db, data)
  unknown <- methods::setClass("Unknown", contains = "DBIConnection", where = environment())
  for (con in list(DBI::ANSI(), unknown())) {
    db$con <- con
    expect_sql_predicts(db, rpart(y ~ ., data, cp = 0), data)
    expect_sql_predicts(db, rpart(y ~ ., data, cp = 0, maxsurrogate = 0), data)
  }
})

test_that("a driver's class picks its dialect", {
  fit <- rpart(Species ~ ., iris)
  classes <- c(postgres = "PqConnection", mysql = "MariaDBConnection")
  for (name in names(classes)) {
    con <- structure(list(), class = c(classes[[name]], "DBIConnection"))
    expect_identical(tree_sql(fit, con), tree_sql(fit, name))
  }
})
