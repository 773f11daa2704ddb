# How each database is made to read a column, a name or a text as R does.

# The templates take a column, and give:
# * `number`, `logical`, `date`, `time`: the double that R holds for its value. Without a cast,
#   decimals would be compared exactly and integers would overflow.
# * `text`: its text, to be compared byte by byte.
# `result` makes a double of a choice among literals, and `unless` is true where a condition is
# false or `NULL`. `has_nan` says that a column may hold NaN, which sorts above all numbers.
# `sum` adds some expressions in order, and `pick` gives the literal at a position from 0.
standard_sql <- list(
  quote = "\"", number = "CAST(%s AS DOUBLE PRECISION)", logical = "CAST(%s AS INTEGER)",
  date = "CAST(EXTRACT(EPOCH FROM %s) AS DOUBLE PRECISION) / 86400",
  time = "CAST(EXTRACT(EPOCH FROM %s) AS DOUBLE PRECISION)", text = "%s",
  result = "CAST(%s AS DOUBLE PRECISION)", infinity = "CAST('Infinity' AS DOUBLE PRECISION)",
  unless = "(%s) IS NOT TRUE", greatest = "GREATEST", has_nan = TRUE, longest_list = Inf,
  integer = "CAST(%s AS BIGINT)",
  sum = function(x) {
    # SQLite nests expressions at most 1,000 deep.
    blocks <- vapply(split(x, (seq_along(x) - 1) %/% 800), paste, "", collapse = " + ")
    sprintf("((%s))", paste(blocks, collapse = ") + ("))
  },
  pick = function(position, x) {
    paste("CASE", position, paste("WHEN", seq_along(x) - 1L, "THEN", x, collapse = " "), "END")
  }
)

sql_dialects <- lapply(FUN = utils::modifyList, x = standard_sql, list(
  sqlite = list(
    classes = "SQLiteConnection",
    # A name in double quotes that is no column would be taken for a text.
    quote = "`", number = "CAST(%s AS REAL)", logical = "%s", text = "%s COLLATE BINARY",
    date = "CASE TYPEOF(%1$s) WHEN 'text' THEN JULIANDAY(%1$s) - 2440587.5 ELSE %1$s END",
    time = paste(
      "CASE TYPEOF(%1$s) WHEN 'text' THEN ROUND((JULIANDAY(%1$s) - 2440587.5) * 86400, 3)",
      "ELSE %1$s END"
    ),
    result = "%s", infinity = "9e999", greatest = "MAX", has_nan = FALSE
  ),
  duckdb = list(
    classes = "duckdb_connection",
    number = "%s::DOUBLE", logical = "%s::DOUBLE", date = "EPOCH(%s) / 86400",
    # `EPOCH()` of a time with a zone needs an extension.
    time = "EPOCH_US(%s) / 1e6",
    text = "%s::TEXT COLLATE C", result = "%s",
    # A longer list is planned as a join, and hundreds of joins take minutes to plan.
    longest_list = 4,
    # Planning takes the square of the length of a chain of `+`, and copies what follows `CASE`.
    sum = function(x) sprintf("LIST_SUM([%s])", toString(x)),
    pick = function(position, x) sprintf("LIST_EXTRACT([%s], %s + 1)", toString(x), position)
  ),
  postgres = list(
    classes = c("PqConnection", "PostgreSQLConnection", "PostgreSQL"),
    # R is sent a REAL as text, and so reads 0.3 where a direct cast gives 0.30000001.
    number = "%s::TEXT::FLOAT8", logical = "%s::INTEGER::FLOAT8", text = "%s::TEXT COLLATE \"C\"",
    escape = function(x) paste0("E", quote_with(gsub("\\", "\\\\", x, fixed = TRUE), "'"))
  ),
  mysql = list(
    classes = c("MariaDBConnection", "MySQLConnection", "MySQL", "MariaDB"),
    quote = "`", number = "(%s + 0e0)", logical = "(%s + 0e0)", date = "DATEDIFF(%s, '1970-01-01')",
    time = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', %s) / 1e6",
    text = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)", result = "%s", has_nan = FALSE,
    integer = "CAST(%s AS SIGNED)",
    infinity = "1.7976931348623157e308", # No column holds more.
    escape = function(x) paste0("_utf8mb4 X'", paste(charToRaw(x), collapse = ""), "'")
  ),
  ansi = list(classes = "AnsiConnection"),
  # What nearly every database reads.
  other = list(number = "%s", result = "%s", unless = "CASE WHEN %s THEN 0 ELSE 1 END = 1")
))

# The dialect of a connection, or the one with a name.
sql_dialect <- function(con, call) {
  named <- setdiff(names(sql_dialects), c("ansi", "other"))
  if (is.character(con) && length(con) == 1 && con %in% named) {
    return(sql_dialects[[con]])
  }
  if (!inherits(con, "DBIConnection")) {
    expected <- paste("a connection from `DBI::dbConnect()`, or one of", enumerate(named, "\""))
    abort_argument(con, "con", expected, call)
  }
  known <- Find(function(dialect) inherits(con, c(dialect$classes, "")), sql_dialects)
  if (is.null(known)) c(sql_dialects$other, driver = con) else known
}

quote_with <- function(x, mark) {
  paste0(mark, gsub(mark, strrep(mark, 2), x, fixed = TRUE), mark)
}

sql_name <- function(name, dialect) {
  name <- enc2utf8(as.character(name))
  if (is.null(dialect$driver)) {
    return(quote_with(name, dialect$quote))
  }
  as.character(DBI::dbQuoteIdentifier(dialect$driver, name))
}

sql_text <- function(x, dialect) {
  x <- enc2utf8(x)
  if (!is.null(dialect$driver)) {
    return(as.character(DBI::dbQuoteString(dialect$driver, x)))
  }
  text <- quote_with(x, "'")
  # Where a setting of the server decides what a backslash means, use a form that it cannot change.
  if (!is.null(dialect$escape)) {
    unsafe <- grep("\\", x, fixed = TRUE)
    text[unsafe] <- vapply(x[unsafe], dialect$escape, "")
  }
  replace(text, is.na(x), "NULL")
}

# Numbers as literals that read back exactly. The exponent marks them as doubles, not decimals.
sql_number <- function(x, dialect) {
  distinct <- unique(as.double(x))
  text <- sprintf("%.17g", distinct)
  text <- paste0(text, ifelse(grepl("e", text, fixed = TRUE), "", "e0"))
  infinite <- is.infinite(distinct)
  text[infinite] <- paste0(ifelse(distinct[infinite] < 0, "-", ""), dialect$infinity)
  replace(text, is.na(distinct), "NULL")[match(x, distinct)]
}

# The condition that a value is among some literals.
sql_in <- function(value, literals, dialect) {
  lists <- if (length(literals) > dialect$longest_list) {
    vapply(split(literals, (seq_along(literals) - 1) %/% dialect$longest_list), toString, "")
  } else {
    paste(literals, collapse = ", ")
  }
  paste0(value, " IN (", lists, ")", collapse = " OR ")
}
