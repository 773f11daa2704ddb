# Public tables as they come, with their holes and their columns of names. Each is given by its
# name, package and response, and then any columns that give the response away.

accuracy_tables <- list(
  c("Auto", "ISLR2", "mpg"), c("Cars93", "MASS", "Price", "Min.Price", "Max.Price"),
  c("Boston", "MASS", "medv"), c("Hitters", "ISLR2", "Salary"), c("College", "ISLR2", "Outstate"),
  c("Wage", "ISLR2", "wage", "logwage"), c("Carseats", "ISLR2", "Sales"),
  c("Credit", "ISLR2", "Balance"), c("airquality", "datasets", "Ozone"),
  c("quakes", "datasets", "mag"), c("ames", "modeldata", "Sale_Price"),
  c("concrete", "modeldata", "compressive_strength"), c("Sacramento", "modeldata", "price"),
  c("biomass", "modeldata", "HHV"), c("car_prices", "modeldata", "Price"),
  c("Servo", "mlbench", "Class"), c("Ozone", "mlbench", "V4"), c("mpg", "ggplot2", "hwy", "cty"),
  c("txhousing", "ggplot2", "median", "volume"), c("cpus", "MASS", "perf", "estperf"),
  c("Bikeshare", "ISLR2", "bikers", "casual", "registered"), c("Orthodont", "nlme", "distance"),
  c("penguins", "palmerpenguins", "sex"), c("credit_data", "modeldata", "Status"),
  c("attrition", "modeldata", "Attrition"), c("mlc_churn", "modeldata", "churn"),
  c("hpc_data", "modeldata", "class"), c("stackoverflow", "modeldata", "Remote"),
  c("scat", "modeldata", "Species"), c("OJ", "ISLR2", "Purchase"), c("Default", "ISLR2", "default"),
  c("PimaIndiansDiabetes2", "mlbench", "diabetes"), c("BreastCancer", "mlbench", "Class"),
  c("HouseVotes84", "mlbench", "Class"), c("Soybean", "mlbench", "Class"),
  c("Glass", "mlbench", "Type"), c("Vehicle", "mlbench", "Class"), c("Sonar", "mlbench", "Class"),
  c("Vowel", "mlbench", "Class"), c("survey", "MASS", "Sex"), c("Aids2", "MASS", "status", "death"),
  c("income", "kernlab", "INCOME"), c("kyphosis", "rpart", "Kyphosis"),
  c("iris", "datasets", "Species")
)

#' One of those tables, without the rows that lack the response or every predictor
#' @param table Character.
#' @param most_rows Number: a larger table is sampled.
read_table <- function(table, most_rows = 4000) {
  data <- public_data(table[1L], table[2L], table[3L], table[-(1:3)])
  data <- data[!is.na(data$y) & rowSums(!is.na(data)) > 1L, ]
  data[] <- lapply(data, function(x) if (is.character(x)) factor(x) else x)
  if (is.factor(data$y)) data$y <- factor(data$y, ordered = FALSE)
  data[withr::with_seed(1, utils::head(sample(nrow(data)), most_rows)), ]
}
