# A logical matrix of rows by rules.
meets <- function(rules, data) {
  vapply(rules$rule, function(rule) {
    rep_len(eval(str2lang(rule), data) %in% TRUE, nrow(data))
  }, logical(nrow(data)), USE.NAMES = FALSE)
}

test_that("each training row meets the rule of its leaf and no other", {
  withr::local_seed(1)
  train <- awkward_data(400)
  for (data in list(train, with_classes(train))) {
    fits <- list(rpart(y ~ ., data, cp = 0, minsplit = 4), tree(y ~ ., data, mindev = 0))
    for (fit in fits) {
      rules <- tree_rules(fit)
      node <- as.integer(row.names(fit$frame))[fit$where]
      expect_identical(meets(rules, data), outer(node, rules$node, "=="))
      expect_equal(rules$n, colSums(meets(rules, data)))
      predicted <- predict(fit, data, type = if (is.factor(data$y)) "class" else "vector")
      expect_identical(rules$prediction[match(node, rules$node)], unname(predicted))
    }
  }
})

test_that("a new row that meets a rule gets its prediction", {
  withr::local_seed(2)
  fit <- rpart(y ~ ., awkward_data(300, missing = 0.2), cp = 0, minsplit = 6)
  new <- awkward_data(500, missing = 0.1)
  rules <- tree_rules(fit)
  met <- which(meets(rules, new), arr.ind = TRUE)
  expect_gt(nrow(met), 250)
  expect_identical(rules$prediction[met[, "col"]], unname(predict(fit, new)[met[, "row"]]))
})

test_that("conditions on one predictor are merged", {
  data <- data.frame(x = 1:4, y = c(1, 10, 100, 1000), f = ordered(c("a", "b", "c", "d")))
  rules <- function(formula) tree_rules(rpart(formula, data, cp = 0, minsplit = 2))$rule
  expect_identical(
    rules(y ~ x), c("x < 1.5", "x >= 1.5 & x < 2.5", "x >= 2.5 & x < 3.5", "x >= 3.5")
  )
  expect_identical(rules(y ~ f), sprintf("f %%in%% \"%s\"", data$f))
  expect_identical(rules(y ~ 1), "TRUE")
  expect_lte(max(nchar(tree_rules(deepest_fit())$rule)), 20)
})

test_that("rules are exact for close values, transformations and matrix columns", {
  steps <- c(0, 1, 2, 3)
  data <- data.frame(
    close = 0.1 + steps * 2^-56, huge = c(-Inf, 0, 1e308, Inf), day = .Date(steps / 7),
    time = .POSIXct(1e9 + steps / 7), wait = as.difftime(steps, units = "days"), y = 10^steps
  )
  data$m <- cbind(a = 0, b = steps)
  for (term in c("close", "huge", "day", "time", "wait", "m", "log(y + 1)", "I(close > 0.1)")) {
    fit <- rpart(reformulate(term, "y"), data, cp = 0, minsplit = 2)
    rules <- tree_rules(fit)
    expect_equal(c(meets(rules, data) %*% rules$prediction), unname(predict(fit)), label = term)
  }
})

test_that("durations are compared in their training units", {
  data <- data.frame(wait = as.difftime(1:2, units = "days"), y = 1:2)
  rules <- tree_rules(rpart(y ~ wait, data, minsplit = 2))
  units(data$wait) <- "hours"
  expect_identical(meets(rules, data), diag(2) == 1)
})

test_that("cuts are rounded only on request", {
  fit <- rpart(y ~ x, data.frame(x = c(0.1, 0.2), y = 1:2), minsplit = 2)
  expect_identical(tree_rules(fit)$rule[1], "x < 0.15000000000000002")
  expect_identical(tree_rules(fit, digits = 3)$rule[1], "x < 0.15")
  expect_error(tree_rules(fit, digits = 0), "`digits`", class = "ironbark_error_argument")
})

test_that("if_missing tells where a missing value goes", {
  data <- data.frame(x = 1:5, z = 1:5, f = addNA(c("a", "a", "a", NA, NA)), y = c(0, 0, 0, 1, 1))
  outcome <- function(...) tree_rules(rpart(data = data, minsplit = 2, ...))$if_missing
  expect_identical(outcome(y ~ x), c("x: passes", "x: fails"))
  expect_identical(outcome(y ~ x, usesurrogate = 1), c("x: fails", "x: fails"))
  expect_identical(outcome(y ~ x + z), c("x: surrogates", "x: surrogates"))
  expect_identical(outcome(y ~ f + z), c("f: fails", "f: passes"))
})

test_that("class rules give the probability of their class", {
  rules <- tree_rules(rpart(Species ~ ., iris))
  expect_named(rules, c("node", "rule", "n", "prediction", "probability", "if_missing"))
  expect_equal(rules$probability, c(1, 49 / 54, 45 / 46))
})

test_that("operators stay whole, and constants keep their training values", {
  withr::local_seed(1)
  data <- data.frame(a = runif(80) < 0.4, b = runif(80) < 0.4, z = runif(80), k = runif(80))
  data$y <- 5 * (data$a | data$b) + 2 * data$z + data$k
  shift <- -2
  settings <- list(k = 3, secret = "unused")
  formulas <- c(
    y ~ (a | b) + z, y ~ (!a) + (z > k), y ~ (a & !b) + z %/% 0.2, y ~ I(shift^round(4 * z)),
    y ~ I(k / settings$k) + I(z - shift), y ~ sapply(z, function(shift) shift * settings[["k"]])
  )
  fits <- lapply(formulas, rpart, data, cp = 0, xval = 0)
  rm(shift, settings)
  for (fit in fits) {
    rules <- tree_rules(fit)
    node <- unname(predict(fit, type = "node"))
    expect_identical(meets(rules, data), outer(node, rules$node, "=="))
    expect_no_match(rules$rule, "unused")
  }
})

test_that("times keep their zone, through the hour that comes twice", {
  start <- as.POSIXct("2023-11-05 00:30", "America/New_York")
  data <- data.frame(time = start + 0:5 * 1800, y = 1:6)
  fit <- full_fit(y ~ time, data)
  rules <- tree_rules(fit)
  expect_identical(expect_silent(meets(rules, data)), diag(6) == 1)
  expect_match(rules$rule[1], "00:45:00 -0400\", \"America/New_York\"", fixed = TRUE)
  labels <- branch_labels(read_tree(fit, NULL))
  expect_true(all(paste("time < 2023-11-05 01:15:00", c("EDT", "EST")) %in% labels))
})

test_that("rules follow a level made for missing values, and convert quantities", {
  data <- data.frame(f = factor(c("a", "b", NA, NA)), y = c(1, 2, 9, 9))
  rules <- tree_rules(tree(y ~ f, data, minsize = 2, mindev = 0, na.action = na.tree.replace))
  expect_equal(c(meets(rules, data) %*% rules$prediction), data$y)
  expect_identical(rules$if_missing[rules$prediction == 9], "f: passes")

  skip_if_not_installed("units")
  data <- data.frame(length = units::set_units(1:2, "km"), y = 1:2)
  fit <- full_fit(y ~ length, data)
  units(data$length) <- "m"
  expect_identical(meets(tree_rules(fit), data), diag(2) == 1)
  expect_identical(branch_labels(read_tree(fit, NULL))[2], "length < 1.5 km")
})
