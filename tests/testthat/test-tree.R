expect_same_tree <- function(ours, theirs, data) {
  testthat::expect_equal(ours$frame, theirs$frame)
  testthat::expect_identical(ours$where, theirs$where)
  testthat::expect_equal(ours$call, theirs$call, ignore_formula_env = TRUE)
  parts <- c("y", "weights")
  testthat::expect_equal(ours[parts], theirs[parts])
  testthat::expect_identical(setdiff(names(ours), "model"), c(names(theirs), "ironbark"))
  shape <- c("xlevels", "ylevels")
  testthat::expect_identical(attributes(ours)[shape], attributes(theirs)[shape])
}

root_cut <- function(fit) unname(tree_routing(fit)$splits[1, "index"])

test_that("fits equal the original's on real data", {
  for_tree_pairs(expect_same_tree)
  for_tree_pairs(expect_same_tree, na.action = quote(na.pass))
  for_tree_pairs(expect_same_tree, mincut = 12, mindev = 0.002)
  for_tree_pairs(expect_same_tree, subset = quote(-(1:10)), models = tree_models()[1:4])
})

test_that("full-depth classification trees settle ties as the original does", {
  for_tree_pairs(expect_same_tree, mindev = 0, minsize = 2, models = tree_models()[1:10])
})

test_that("equal weights give the original's fits", {
  for_tree_pairs(expect_same_tree, weights = quote(rep(2, nrow(data))), models = tree_models()[1:6])
})

test_that("na.tree.replace gives the original's fit to data that have the extra level", {
  votes <- tree_models()$votes[[2]]
  expect_equal(
    tree(Class ~ ., votes, na.action = na.tree.replace)$frame,
    by_original_tree(tree(Class ~ ., na.tree.replace(votes)))$frame
  )
})

test_that("the optional parts are kept on request", {
  fit <- tree(len ~ ., ToothGrowth, model = TRUE, x = TRUE, y = FALSE, wts = FALSE)
  expect_named(fit, c("frame", "where", "terms", "call", "model", "x", "ironbark"))
  expect_s3_class(fit, c("ironbark_tree", "tree"), exact = TRUE)
  expect_equal(fit$x, by_original_tree(tree(len ~ ., ToothGrowth, x = TRUE))$x)
  expect_equal(tree(len ~ ., ToothGrowth, method = "model.frame"), fit$model)
  expect_equal(tree(len ~ ., ToothGrowth, method = "anova")$frame, fit$frame)
  expect_equal(tree(model = model.frame(len ~ ., ToothGrowth))$frame, fit$frame)
})

test_that("a factor is ordered by its own status, not its neighbour's", {
  d <- data.frame(f = gl(3, 10), y = rep(c(0, 10, 1), each = 10))
  d$before <- ordered(rep(1:2, 15))
  expect_equal(unname(tree(y ~ before + f, d)$frame$splits[1, ]), c(":ac", ":b"))
  expect_equal(unname(tree(y ~ ordered(f), d)$frame$splits[1, ]), c(":a", ":bc"))
})

test_that("a tie between classes goes to the rarest, then to the earliest", {
  d <- data.frame(x = rep(1:2, each = 10), y = rep(c("b", "a"), c(5, 15)))
  fit <- tree(y ~ x, d)
  expect_equal(as.character(fit$frame$yval), c("a", "b", "a"))
  expect_equal(as.character(predict(fit, d[1, ], type = "class")), "b")
  expect_equal(as.character(tree(y ~ x, d[1:10, ])$frame$yval), "a")
})

test_that("weights act as repeated rows", {
  w <- rep(1:3, 50)
  weighted <- tree(Sepal.Length ~ ., iris, weights = w, mincut = 1, minsize = 20)
  repeated <- tree(Sepal.Length ~ ., iris[rep(1:150, w), ], mincut = 1, minsize = 20)
  expect_equal(weighted$frame, repeated$frame)
  w <- rep(0:1, 75)
  expect_equal(tree(Species ~ ., iris, weights = w)$frame, tree(Species ~ ., iris[w > 0, ])$frame)
})

test_that("Gini splits have the least Gini index", {
  impurity <- function(y) length(y) * (1 - sum(prop.table(table(y))^2))
  for (name in names(iris)[1:4]) {
    x <- iris[[name]]
    values <- sort(unique(x))
    cuts <- (values[-1] + values[-length(values)]) / 2
    scores <- vapply(cuts, function(cut) sum(tapply(iris$Species, x < cut, impurity)), 0)
    expect_equal(root_cut(tree(iris$Species ~ x, split = "gini")), cuts[which.min(scores)])
  }
  expect_refused(tree(mpg ~ wt, mtcars, split = "gini"), "argument", "classes")
})

test_that("text, dates and odd names are fitted as the values they stand for", {
  d <- data.frame(as.Date("2024-01-01") + 1:40, rep(c("u", "v"), 20), rep(0:1, each = 20) * 5)
  names(d) <- c("a day", "<leaf>", "% y")
  d$`% y` <- d$`% y` + (d$`<leaf>` == "v")
  fit <- tree(`% y` ~ ., d)
  expect_equal(unname(predict(fit, d)), d$`% y`)
  expect_equal(summary(fit)$size, 4)
  expect_equal(nrow(prune.tree(fit, best = 2)$frame), 3)
})

test_that("a factor can have any number of levels", {
  d <- data.frame(f = gl(60, 5), y = rep(1:60 %% 2, each = 5))
  fit <- tree(y ~ f, d)
  expect_equal(unname(predict(fit, d)), d$y)
  expect_match(labels(fit, pretty = 0)[2], "^f: 2,4,.*,58,60$")
  expect_equal(ncol(tree(f ~ y, d)$frame$yprob), 60)
})

test_that("rows without a response are dropped under na.pass", {
  d <- iris
  d$Species[1:3] <- NA
  fit <- tree(Species ~ ., d, na.action = na.pass)
  expect_equal(fit$frame, tree(Species ~ ., iris[-(1:3), ])$frame)
})

test_that("nmax and infinite predictors stop nothing, and the depth limit only warns", {
  d <- data.frame(x = c(rep(-Inf, 10), 1:10, rep(Inf, 10)), y = rep(c(0, 5, 9), each = 10))
  expect_equal(unname(predict(tree(y ~ x, d, control = tree.control(1)), d)), d$y)
  chain <- data.frame(x = 1:200, y = gl(2, 1, 200))
  expect_warning(fit <- tree(y ~ x, chain, mindev = 0, minsize = 2), "depth 30")
  expect_gte(max(as.numeric(row.names(fit$frame))), 2^30)
  expect_length(tree_output(fit), nrow(fit$frame) + 3)
  expect_equal(predict(fit, chain, type = "where"), fit$where)
})

test_that("shifting or scaling the response changes no split", {
  fit <- tree(mpg ~ ., mtcars)
  for (y in list(mtcars$mpg + 1e8, mtcars$mpg * 1e160, mtcars$mpg * 1e-160)) {
    expect_equal(at_any_scale(tree(mpg ~ ., transform(mtcars, mpg = y)))$where, fit$where)
  }
})

test_that("data with nothing to split give a root that prints and predicts", {
  d <- data.frame(x = 1:20, same = 0.1, class = "a")
  for (fit in list(tree(same ~ x, d), tree(class ~ x, d), tree(x ~ 1, d), tree(x ~ ., d[1, ]))) {
    expect_s3_class(fit, c("ironbark_tree", "singlenode", "tree"), exact = TRUE)
    expect_output(print(fit), "1) root", fixed = TRUE)
    expect_output(print(summary(fit)), "terminal nodes:  1")
    expect_equal(NROW(predict(fit, d)), 20)
  }
})

test_that("a fit made in a function still finds its data after pruning and saving", {
  grow <- function(rows) {
    local_data <- iris[rows, ]
    prune.tree(tree(Species ~ ., local_data, y = FALSE), best = 3)
  }
  fit <- unserialize(serialize(grow(11:150), NULL))
  expect_equal(model.frame(fit)$Species, iris$Species[11:150])
  expect_equal(sum(residuals(fit)), misclass.tree(fit))
  expect_equal(dim(predict(fit)), c(140, 3))
  expect_equal(cv.tree(fit, rep(1:2, 70))$size, 3:1)
})

test_that("responses that a tree cannot fit are refused", {
  expect_refused(tree(cbind(mpg, hp) ~ wt, mtcars), "data", "one column")
  expect_refused(tree(Species ~ Petal.Width + offset(Sepal.Width), iris), "data", "offset")
  expect_refused(tree(Species ~ ., iris, split = "entropy"), "argument", "deviance")
})

test_that("the examples of the original's help pages run on our functions alone", {
  skip_if_not_installed("tree")
  skip_if_not_installed("MASS")
  expect_true(all(getNamespaceExports("tree") %in% getNamespaceExports("ironbark")))
  local_null_device()
  path <- withr::local_tempfile()
  # R CMD check cannot read a call to data() that passes dots.
  load_data <- utils::data
  for (page in tools::Rd_db("tree")) {
    writeLines("", path)
    tools::Rd2ex(page, path)
    env <- new.env()
    env$data <- function(...) load_data(..., envir = env)
    expect_no_warning(capture.output(source(path, local = env, print.eval = TRUE)))
    fits <- Filter(function(x) inherits(x, "tree"), as.list(env))
    expect_true(all(vapply(fits, inherits, NA, "ironbark_tree")))
  }
})
