# A response that falls in places where it is asked to rise, with a factor whose level "e" is absent
# from some nodes.
wavy_rows <- function(n, missing = 0) {
  data <- data.frame(
    up = round(runif(n), 2), down = runif(n), grade = ordered(sample(4, n, TRUE)), free = runif(n)
  )
  data$group <- factor(ifelse(runif(n) < data$up / 2, "a", sample(letters[2:4], n, TRUE)))
  levels(data$group)[5] <- "e"
  data$group[data$free > 0.9] <- "e"
  data$number <- with(data, {
    2 * up + sin(9 * up) - down * (1 + cos(7 * down)) + (grade == 2) + 2 * (group == "a") +
      2 * up * (free > 0.5) + as.integer(group) / 3 + rnorm(n, sd = 0.5)
  })
  data$class <- factor(data$number > median(data$number))
  data[1:5] <- lapply(data[1:5], function(x) replace(x, runif(n) < missing, NA))
  data
}

trends <- c(up = 1, down = -1, grade = 1)
wavy_formula <- function(response) reformulate(c(names(trends), "free", "group"), response)

# The worst step against a trend, between complete rows that differ in one predictor.
worst_step <- function(fit) {
  rows <- wavy_rows(150)
  rows$group <- sample(rows$group)
  grids <- list(up = 0:40 / 40, down = 0:40 / 40, grade = ordered(1:4))
  min(vapply(names(trends), function(name) {
    moved <- rows[rep(seq_len(nrow(rows)), each = length(grids[[name]])), ]
    moved[[name]] <- rep(grids[[name]], nrow(rows))
    predicted <- if (fit$method == "class") predict(fit, moved)[, 2] else predict(fit, moved)
    min(trends[[name]] * diff(matrix(predicted, ncol = nrow(rows))))
  }, 1))
}

test_that("every pruning is monotone", {
  for (seed in 1:12) {
    withr::local_seed(seed)
    data <- wavy_rows(pick(200, 500, 4000), missing = pick(0, 0.2))
    response <- pick("number", "class")
    arguments <- list(
      wavy_formula(response), data, pick(NULL, sample(0:3, nrow(data), TRUE), runif(nrow(data))),
      cp = -1, xval = 0, maxdepth = 7, usesurrogate = pick(0, 1, 2, 2),
      parms = if (response == "class") {
        pick(list(prior = c(0.2, 0.8)), list(loss = c(0, 1, 3, 0), split = "information"))
      },
      maxleaves = if (seed %% 3 == 0) 12, lookahead = seed %% 3 == 0
    )
    expect_lt(worst_step(do.call(rpart, arguments)), -0.01)
    fit <- do.call(rpart, c(arguments, list(monotone = trends)))
    expect_gt(nrow(fit$frame), 7)
    cp <- fit$cptable[unique(round(seq(1, nrow(fit$cptable), length.out = 6))), "CP"]
    snipped <- snip.rpart(fit, sample(inner_nodes(fit), 1))
    expect_gte(min(vapply(c(lapply(cp, prune, tree = fit), list(snipped)), worst_step, 1)), -1e-14)
  }
})

# The greatest fall in the sum of squares by any allowed split of some rows.
best_allowed_gain <- function(data, y, w, range, minbucket) {
  of_column <- function(name) {
    x <- data[[name]]
    values <- sort(unique(x))
    sets <- if (name == "group") {
      lapply(seq_len(2^length(values) - 1), function(set) values[intToBits(set)[1:5] > 0])
    } else {
      lapply(seq_along(values), head, x = values)
    }
    vapply(sets, function(set) {
      low <- x %in% set
      means <- c(weighted.mean(y[low], w[low]), weighted.mean(y[!low], w[!low]))
      is_allowed <- min(sum(low), sum(!low)) >= minbucket &&
        !is.unsorted(append(range, sort(means), 1)) && !isTRUE(trends[name] * diff(means) < 0)
      if (is_allowed) diff(means)^2 / (1 / sum(w[low]) + 1 / sum(w[!low])) else 0
    }, 1)
  }
  max(unlist(lapply(c(names(trends), "free", "group"), of_column)))
}

test_that("each split is the best allowed one, by brute force", {
  for (seed in 1:4) {
    withr::local_seed(seed)
    n <- if (seed > 2) 2500 else 150
    data <- wavy_rows(n)
    data[c("down", "free")] <- round(data[c("down", "free")] * 40)
    response <- c("number", "class")[seed %% 2 + 1]
    y <- as.numeric(data[[response]])
    w <- runif(n, 0.5, 2)
    fit <- rpart(wavy_formula(response), data, w,
      monotone = trends, cp = -1, xval = 0, maxdepth = 4, minbucket = 4, minsplit = 8
    )
    visit <- function(node, range) {
      rows <- rows_at_node(fit, node)
      best <- best_allowed_gain(data[rows, ], y[rows], w[rows], range, 4)
      if (!node %in% inner_nodes(fit)) {
        return(expect_lt(best, 1e-9))
      }
      sides <- lapply(2 * node + 0:1, rows_at_node, fit = fit)
      means <- vapply(sides, function(side) weighted.mean(y[side], w[side]), 1)
      expect_equal(diff(means)^2 / sum(1 / vapply(sides, function(side) sum(w[side]), 1)), best)
      middle <- if (fit$frame[as.character(node), "var"] %in% names(trends)) mean(means)
      if (node < 8) {
        visit(2 * node, c(range[1], min(middle, range[2])))
        visit(2 * node + 1, c(max(middle, range[1]), range[2]))
      }
    }
    visit(1, c(-Inf, Inf))
  }
})

test_that("folds are constrained too", {
  withr::local_seed(1)
  data <- wavy_rows(300, missing = 0.05)
  folds <- rep_len(1:3, 300)
  grow <- function(rows, ...) rpart(wavy_formula("number"), data[rows, ], monotone = trends, ...)
  by_hand <- numeric(300)
  for (fold in 1:3) {
    by_hand[folds == fold] <- predict(grow(folds != fold, cp = 0, xval = 0), data[folds == fold, ])
  }
  for (fit in list(grow(TRUE, cp = 0, x = TRUE), grow(TRUE, cp = 0, xval = folds, model = TRUE))) {
    expect_equal(c(xpred.rpart(fit, folds, 0)), by_hand)
  }
  squares <- (data$number - by_hand)^2
  expect_equal(tail(fit$cptable[, "xerror"], 1)[[1]] * fit$frame$dev[1], sum(squares))
  tuned <- tune_cp(wavy_formula("number"), data, 0, folds, monotone = trends)
  expect_equal(tuned$resamples$RMSE, sqrt(as.vector(tapply(squares, folds, mean))))
})

test_that("responses that have no order are refused", {
  expect_refused(rpart(Species ~ ., iris, monotone = c(Petal.Width = 1)), "argument", "two classes")
  expect_refused(rpart(cbind(1, carb) ~ wt, mtcars, monotone = c(wt = 1)), "argument", "numbers")
})
