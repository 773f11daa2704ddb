# Random data and settings for `rpart()`, of every method.

random_rows <- function(n, missing) {
  data <- data.frame(
    smooth = rnorm(n), tied = round(rnorm(n), 1), few = sample(5, n, TRUE), flag = runif(n) < 0.4,
    group = factor(sample(letters[1:6], n, TRUE)), text = sample(c("p", "q", "r"), n, TRUE),
    grade = factor(sample(4, n, TRUE), ordered = TRUE)
  )
  data$near <- data$smooth + rnorm(n, sd = 0.5)
  signal <- with(data, smooth + tied * flag + (group %in% c("a", "d")) + as.integer(grade) / 2)
  data[-3] <- lapply(data[-3], function(column) replace(column, runif(n) < missing, NA))
  list(data = data, signal = signal + rnorm(n))
}

random_response <- function(method, signal) {
  n <- length(signal)
  pick <- function(...) sample(list(...), 1)[[1]]
  rates <- pick(NULL, list(shrink = 0.5), list(method = "sqrt"), list(method = "sqrt", shrink = 2))
  switch(method,
    anova = list(y = pick(signal, round(signal))),
    two = list(y = factor(signal > 1.5), parms = pick(
      NULL, list(split = "information"), list(prior = c(0.25, 0.75)), list(loss = c(0, 1, 3, 0))
    )),
    many = list(y = cut(rank(signal), 4), parms = pick(
      NULL, list(split = "information"), list(prior = c(1, 2, 2, 3) / 8),
      list(loss = abs(outer(1:4, 1:4, "-")))
    )),
    poisson = list(y = cbind(runif(n, 1, 2), rpois(n, exp(signal / 3))), parms = rates),
    exp = list(y = survival::Surv(rexp(n, exp(signal / 2)), runif(n) < 0.8), parms = rates)
  )
}

random_case <- function(method) {
  n <- sample(80:250, 1)
  rows <- random_rows(n, missing = sample(c(0, 0.1), 1))
  response <- random_response(method, rows$signal)
  rows$data$y <- response$y
  weights <- list(NULL, sample(3, n, TRUE), runif(n, 0.5, 2), sample(0:4, n, TRUE))
  case <- list(
    y ~ ., rows$data,
    weights = sample(weights, 1)[[1]], parms = response$parms,
    cost = if (runif(1) < 0.3) runif(8, 0.5, 2),
    minsplit = sample(c(10, 20, 40), 1), minbucket = sample(c(3, 7), 1),
    cp = sample(c(0.003, 0.011, 0.03), 1), maxdepth = sample(c(2, 4, 30), 1),
    usesurrogate = sample(0:2, 1), surrogatestyle = sample(0:1, 1), xval = sample(c(0, 3, 4), 1),
    # rpart loses entries from a list of two: see test-rpart-right-answers.R.
    maxcompete = sample(c(0, 2:5), 1), maxsurrogate = sample(c(0:1, 3:5), 1)
  )
  Filter(Negate(is.null), case)
}
