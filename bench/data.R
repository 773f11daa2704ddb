# The benchmarks' data. Each set is a data frame whose response is `y`.

#' A number of rows under `--scale`
#' @param n Number: the rows at full size.
scaled <- function(n) max(round(n * getOption("bench.scale", 1)), 100)

#' Friedman's first function of five uniform columns, among columns of noise
#' @param n,p Numbers: the rows at full size, and the columns.
#' @param seed Number.
friedman <- function(n, p = 20, seed = 1) {
  set.seed(seed)
  n <- scaled(n)
  x <- lapply(stats::setNames(nm = paste0("x", seq_len(p))), function(name) stats::runif(n))
  x$y <- 10 * sin(pi * x$x1 * x$x2) + 20 * (x$x3 - 0.5)^2 + 10 * x$x4 + 5 * x$x5 + stats::rnorm(n)
  list2DF(x)
}

#' A data set of another package
#' @param name,package,response Strings.
#' @param dropped Character: columns that name the rows, or give the response away.
public_data <- function(name, package, response, dropped = NULL) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  data <- as.data.frame(found[[name]])
  names(data) <- make.names(replace(names(data), names(data) == "y", "y_given"))
  names(data)[names(data) == response] <- "y"
  data[setdiff(names(data), dropped)]
}

#' 100,000 flights from New York, with their delays on arrival
flights <- function() {
  data <- public_data("flights", "nycflights13", "arr_delay")
  set.seed(1)
  kept <- sort(sample(which(!is.na(data$y)), 1e5))
  factors <- c("carrier", "origin", "dest")
  numbers <- c("y", "month", "day", "dep_time", "dep_delay", "distance", "hour")
  with_changed(data[kept, c(numbers, factors)], factor, factors)
}

#' Days to death in a study of serum free light chains, without the column of its cause
flchain <- function() {
  data <- stats::setNames(survival::flchain, sub("futime", "y", names(survival::flchain)))
  data[union(c("y", "death"), setdiff(names(data), "chapter"))]
}

#' Days of follow-up in a study of fatty liver disease, without the columns that name patients
nafld1 <- function() {
  data <- survival::nafld1
  data.frame(y = data$futime, data[setdiff(names(data), c("id", "case.id", "futime"))])
}

#' Hourly visibility at New York's airports
weather <- function() {
  data <- public_data("weather", "nycflights13", "visib", c("year", "time_hour"))
  with_changed(data, factor, "origin")
}

#' Tables with factors and rounded values, as calls that read them
real_tables <- alist(
  diamonds = public_data("diamonds", "ggplot2", "price"),
  LetterRecognition = public_data("LetterRecognition", "mlbench", "lettr"),
  Shuttle = public_data("Shuttle", "mlbench", "Class"),
  flights = flights(),
  Satellite = public_data("Satellite", "mlbench", "classes"),
  hotel_rates = public_data("hotel_rates", "modeldata", "avg_price_per_room"),
  lending_club = public_data("lending_club", "modeldata", "Class"),
  mlc_churn = public_data("mlc_churn", "modeldata", "churn"),
  deliveries = public_data("deliveries", "modeldata", "time_to_delivery"),
  taxi = public_data("taxi", "modeldata", "distance"),
  txhousing = with_changed(public_data("txhousing", "ggplot2", "median"), factor, "city"),
  credit_data = public_data("credit_data", "modeldata", "Status"),
  DNA = public_data("DNA", "mlbench", "Class"),
  ames = public_data("ames", "modeldata", "Sale_Price"),
  wa_churn = public_data("wa_churn", "modeldata", "churn"),
  stackoverflow = public_data("stackoverflow", "modeldata", "Remote"),
  Chicago = public_data("Chicago", "modeldata", "ridership"),
  hpc_data = public_data("hpc_data", "modeldata", "class"),
  nafld1 = nafld1(),
  weather = weather(),
  Bikeshare = public_data("Bikeshare", "ISLR2", "bikers", c("casual", "registered")),
  Caravan = public_data("Caravan", "ISLR2", "Purchase"),
  Default = public_data("Default", "ISLR2", "default"),
  NYSE = public_data("NYSE", "ISLR2", "log_volume", "date"),
  income = public_data("income", "kernlab", "INCOME")
)

#' Apply a function to some columns
#' @param data Data frame.
#' @param change Function of a column.
#' @param columns Character. By default, every predictor.
with_changed <- function(data, change, columns = setdiff(names(data), "y")) {
  data[columns] <- lapply(data[columns], change)
  data
}

#' Drop the rows that lack the response
#' @param data Data frame.
with_response <- function(data) data[!is.na(data$y), ]

#' Cut the response into classes
#' @param data Data frame.
#' @param breaks Numeric: the quantiles between classes.
with_classes <- function(data, breaks = 0.5) {
  with_changed(data, function(y) factor(findInterval(y, stats::quantile(y, breaks))), "y")
}

#' Replace the response with Poisson counts
#' @param data Data frame.
with_counts <- function(data) {
  with_changed(data, function(y) stats::rpois(length(y), exp(y / 10)), "y")
}

#' Make each predictor log-normal
#' @param data Data frame.
with_skew <- function(data) with_changed(data, function(x) exp(3 * stats::qnorm(x)))

#' Make a tenth of each predictor missing
#' @param data Data frame.
with_holes <- function(data) {
  with_changed(data, function(x) replace(x, stats::runif(length(x)) < 0.1, NA))
}

#' Cut uniform columns into factors, whose levels are in no useful order
#' @param data Data frame.
#' @param n_levels Number.
#' @param columns Character.
with_factors <- function(data, n_levels, columns = c("x1", "x4", "x6", "x7", "x8")) {
  with_changed(data, function(x) factor(sample(n_levels)[ceiling(x * n_levels)]), columns)
}
