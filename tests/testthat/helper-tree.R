# Evaluates an expression with the tree package's functions in place of ours.
by_original_tree <- function(expr, env = parent.frame()) {
  testthat::skip_if_not_installed("tree")
  original <- asNamespace("tree")
  eval(substitute(expr), list2env(mget(getNamespaceExports(original), original), parent = env))
}

# Real data sets, each with a model.
tree_models <- function() {
  testthat::skip_if_not_installed("MASS")
  testthat::skip_if_not_installed("mlbench")
  bench <- new.env()
  utils::data(list = c("HouseVotes84", "Soybean", "Vehicle"), package = "mlbench", envir = bench)
  soybean <- list2DF(lapply(bench$Soybean, factor, ordered = FALSE))
  list(
    iris = list(Species ~ ., datasets::iris),
    glass = list(type ~ ., MASS::fgl),
    biopsy = list(class ~ ., MASS::biopsy[-1]),
    shuttle = list(use ~ ., MASS::shuttle),
    pima = list(type ~ ., MASS::Pima.tr2),
    crabs = list(sp ~ ., MASS::crabs),
    car_types = list(Type ~ Price + Origin + DriveTrain + Cylinders + Luggage.room, MASS::Cars93),
    votes = list(Class ~ ., bench$HouseVotes84),
    soybean = list(Class ~ ., soybean),
    vehicle = list(Class ~ ., bench$Vehicle),
    cpus = list(log10(perf) ~ syct + mmin + mmax + cach + chmin + chmax, MASS::cpus),
    boston = list(medv ~ ., MASS::Boston),
    car_prices = list(Price ~ Type + Horsepower + Origin + Luggage.room + AirBags, MASS::Cars93),
    ozone = list(Ozone ~ ., subset(datasets::airquality, !is.na(datasets::airquality$Ozone))),
    births = list(bwt ~ ., MASS::birthwt[-1])
  )
}

# Calls `check(ours, theirs, data)` for each model. Where a node's classes tie, the original's
# choice is arbitrary, and is replaced by ours once it is known to be one of the tied.
for_tree_pairs <- function(check, ..., models = tree_models()) {
  for (model in models) {
    data <- model[[2]]
    call <- as.call(list(quote(tree), model[[1]], quote(data), ...))
    # A fit keeps only the local variables that it uses, so the formula's environment has no others.
    call[[2]] <- `environment<-`(model[[1]], list2env(list(data = data), parent = globalenv()))
    ours <- eval(call)
    theirs <- by_original_tree(eval(call))
    shares <- theirs$frame$yprob
    if (!is.null(shares) && nrow(shares) == nrow(ours$frame)) {
      chosen <- shares[cbind(seq_len(nrow(shares)), ours$frame$yval)]
      testthat::expect_equal(chosen, apply(shares, 1, max))
      theirs$frame$yval <- ours$frame$yval
    }
    check(ours, theirs, data)
  }
}

tree_output <- function(x, ...) utils::capture.output(print(x, ...))

local_null_device <- function(env = parent.frame()) withr::local_pdf(NULL, .local_envir = env)

# The strings that some drawing code writes on a page.
drawn_strings <- function(code) {
  path <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(path, code, compress = FALSE, useKerning = FALSE)
  lines <- grep("\\) Tj$", readLines(path, warn = FALSE), value = TRUE, useBytes = TRUE)
  sub("^[^(]*\\((.*)\\) Tj$", "\\1", lines)
}
