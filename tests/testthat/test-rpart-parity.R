# Whole fits against the original's. helper-rpart-parity.R says what may differ.

real_data <- function(name, package) {
  skip_if_not_installed(package)
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

real_cases <- list(
  list("iris", "datasets", Species ~ .),
  list("mtcars", "datasets", mpg ~ .),
  list("airquality", "datasets", Ozone ~ .),
  list("esoph", "datasets", cbind(ncases + ncontrols, ncases) ~ agegp + alcgp + tobgp),
  list("infert", "datasets", factor(case) ~ age + parity + education + spontaneous + induced),
  list("quakes", "datasets", mag ~ .),
  list("swiss", "datasets", Fertility ~ .),
  list("ChickWeight", "datasets", weight ~ Time + Diet + Chick),
  list("kyphosis", "rpart", Kyphosis ~ .),
  list("cu.summary", "rpart", Reliability ~ .),
  list("car90", "rpart", Price ~ Country + Disp + HP + Rim + Tires + Type + Weight + Mileage),
  list("solder", "rpart", cbind(1, skips) ~ .),
  list("stagec", "rpart", survival::Surv(pgtime, pgstat) ~ .),
  list("Boston", "MASS", medv ~ .),
  list("birthwt", "MASS", factor(low) ~ . - bwt),
  list("fgl", "MASS", type ~ .),
  list("Pima.tr2", "MASS", type ~ .),
  list("survey", "MASS", Sex ~ .),
  list("Insurance", "MASS", cbind(Holders, Claims) ~ .),
  list("Melanoma", "MASS", survival::Surv(time, status == 1) ~ .),
  list("HouseVotes84", "mlbench", Class ~ .),
  list("Sonar", "mlbench", Class ~ .),
  list("Vehicle", "mlbench", Class ~ .),
  list("Servo", "mlbench", Class ~ .),
  list("Ionosphere", "mlbench", Class ~ .),
  list("penguins", "palmerpenguins", species ~ .),
  list("credit_data", "modeldata", Status ~ .)
)

# Every other real fit must equal the original's in full.
real_reasons <- list(
  ChickWeight = "tied split", Boston = "tied competitor", Vehicle = "tied competitor",
  stagec = c(
    "factor surrogate", "factor surrogate in a fold", "factor surrogate moves rows",
    "factor surrogate moves rows in a fold"
  )
)

for (case in real_cases) {
  test_that(paste("the fit of", case[[1]], "is the original's"), {
    skip_if_not_installed("survival")
    data <- real_data(case[[1]], case[[2]])
    expect_identical(expect_rpart_parity(case[[3]], data), as.character(real_reasons[[case[[1]]]]))
  })
}

for (method in c("anova", "two", "many", "poisson", "exp")) {
  for (seed in seq_len(as.integer(Sys.getenv("IRONBARK_PARITY_SEEDS", 10)))) {
    test_that(paste("random fit", seed, "of kind", method, "is the original's"), {
      skip_if_not_installed("survival")
      do.call(expect_rpart_parity, withr::with_seed(seed, random_case(method)))
    })
  }
}

test_that("large fits are the original's, on any number of threads", {
  withr::local_seed(1)
  rows <- random_rows(25000, missing = 0.02)
  weights <- runif(25000, 0.5, 2)
  for (method in c("anova", "two", "many", "poisson")) {
    data <- rows$data
    data$y <- random_response(method, rows$signal)$y
    fits <- lapply(1:3, function(threads) {
      withr::local_options(ironbark.threads = threads)
      fit <- withr::with_seed(1, rpart(y ~ ., data, weights, cp = 0.001))
      held_out <- withr::with_seed(1, xpred.rpart(fit, 3, 0.01))
      list(comparable_parts(fit), predict(fit, data), held_out)
    })
    expect_identical(fits[[2]], fits[[1]])
    expect_identical(fits[[3]], fits[[1]])
    expect_rpart_parity(y ~ ., data, cp = 0.005, xval = 3)
  }
})

test_that("a held-out row that nothing places follows the heavier child, unlike the original's", {
  withr::local_seed(39)
  rows <- random_rows(300, missing = 0.1)
  data <- with(rows$data, data.frame(
    grade, band = cut(smooth, 8, ordered_result = TRUE), y = rows$signal
  ))
  both <- fit_with_both(y ~ ., data, x = TRUE)
  expect_contains(verify_parity(both), "unplaced in a fold")
})

# One pair of each kind: equal, tied off the path, parted at a tie, and parted by a surrogate.
checked_pairs <- function() {
  skip_if_not_installed("MASS")
  skip_if_not_installed("survival")
  list(
    fit_with_both(Kyphosis ~ ., kyphosis, x = TRUE, xval = 2),
    fit_with_both(medv ~ ., MASS::Boston, x = TRUE, xval = 2),
    fit_with_both(weight ~ Time + Diet + Chick, ChickWeight, x = TRUE, xval = 2),
    fit_with_both(survival::Surv(pgtime, pgstat) ~ ., stagec, x = TRUE, xval = 2)
  )
}

test_that("the comparison fails when any part of a fit is wrong, whatever else it excuses", {
  # The last entries lie below the nodes at which the trees part.
  damages <- alist(
    fit$frame$n[last] <- fit$frame$n[last] + 1L, fit$frame$wt[last] <- fit$frame$wt[last] + 1,
    fit$frame$dev[last] <- fit$frame$dev[last] + 0.01 * fit$frame$dev[1],
    fit$frame$yval[last] <- 3 - fit$frame$yval[last], fit$frame$complexity[last] <- 0.00123,
    fit$frame$complexity[1] <- 0.99, fit$frame$var[1] <- "other",
    fit$where[1] <- setdiff(fit$where, fit$where[1])[1], names(fit$where) <- NULL,
    fit$cptable[2, "CP"] <- fit$cptable[2, "CP"] * 1.01, fit$cptable[2, "nsplit"] <- 9,
    fit$cptable[, "rel error"] <- 99, fit$cptable[2, "xerror"] <- fit$cptable[2, "xerror"] + 0.001,
    fit$cptable[2, "xstd"] <- 0, fit$cptable <- fit$cptable[-2, ],
    fit$splits[nrow(fit$splits), "count"] <- 999, fit$splits[nrow(fit$splits), "improve"] <- 0.001,
    fit$splits[nrow(fit$splits), "adj"] <- 0.001, fit$splits[1, "ncat"] <- -fit$splits[1, "ncat"],
    fit$variable.importance[] <- -1, fit$variable.importance <- fit$variable.importance[-1],
    fit$variable.importance <- rev(fit$variable.importance),
    fit <- snip.rpart(fit, max(inner_nodes(fit))), fit$ordered[1] <- !fit$ordered[1],
    fit[c("frame", "where", "splits")] <- prune(fit, leaves = 4)[c("frame", "where", "splits")]
  )
  for (both in checked_pairs()) {
    expect_no_error(verify_parity(both))
    extra <- alist(fit$frame$yval2[last, 2] <- 99, fit$csplit[1, ] <- 4L - fit$csplit[1, ])
    has_part <- c(!is.null(both$ours$frame$yval2), !is.null(both$ours$csplit))
    for (damage in c(damages, extra[has_part])) {
      case <- list2env(list(fit = both$ours, last = nrow(both$ours$frame)))
      eval(damage, case)
      expect_error(verify_parity(replace(both, "ours", list(case$fit))), label = deparse1(damage))
    }
  }
})

test_that("the comparison notices a split that is sound but not the best", {
  both <- fit_with_both(mpg ~ wt + hp, mtcars, x = TRUE, xval = 0)
  both$ours <- rpart(mpg ~ wt + hp, mtcars, x = TRUE, xval = 0, minbucket = 12, minsplit = 20)
  expect_error(verify_parity(both), "competitor 1")
  both$ours$control$minbucket <- 7
  expect_error(verify_best_splits(both$ours, 1, NULL), "the original has better candidates")
})
