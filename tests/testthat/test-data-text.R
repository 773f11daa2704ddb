test_that("numbers that a file turned into text are refused, with the cell that did it", {
  withr::local_seed(1)
  x <- runif(200, 30, 3000)
  spoilt <- list(
    `12,50` = replace(chartr(".", ",", sprintf("%.2f", x + 100)), 3, "12,50"),
    `n/a` = replace(sprintf("%.2f", x), 7, "n/a"),
    `?` = replace(sprintf("%d", as.integer(x / 10)), 7, "?"),
    `<0.5` = replace(sprintf("%.1f", x), 9, "<0.5"),
    `1,234.5` = replace(sprintf("%.1f", x), 2, "1,234.5"),
    `NULL` = replace(sprintf("%d", 50000L + 7L * 1:200), 7, "NULL"),
    `#DIV/0!` = factor(replace(sprintf("%.2f", x), 7, "#DIV/0!"))
  )
  for (cell in names(spoilt)) {
    d <- data.frame(x, text = spoilt[[cell]])
    for (fitter in fitters) {
      for (formula in c(x ~ text, text ~ x)) {
        error <- expect_refused(fitter(formula, d), "data", "`text` holds numbers as text")
        row <- as.integer(sub(".* in row ([0-9]+).*", "\\1", conditionMessage(error)))
        expect_match(conditionMessage(error), paste0("\"", d$text[row], "\""), fixed = TRUE)
        if (cell != "12,50") expect_identical(as.character(d$text[row]), cell)
      }
    }
  }
})

test_that("prices, bounds and typeset signs are numbers as text too", {
  x <- sprintf("%.2f", 1:40 * 1.5)
  printed <- list(
    paste(chartr(".", ",", x), "\u20ac"), paste0("\u00a3", x), paste0(c("", "\u2212"), x),
    c(paste0("<0.", 1:9), x)
  )
  for (text in printed) {
    d <- data.frame(y = 1:200, text = rep_len(text, 200))
    expect_refused(rpart(y ~ text, d), "data", "`text` holds numbers as text")
  }
})

test_that("numbers as text never become a class for each row", {
  d <- data.frame(x = c(NA, 2:60), price = c("n/a", sprintf("%.2f", 2:60 * 1.5)))
  for (fitter in fitters) {
    expect_refused(fitter(price ~ x, d[-1, ]), "data", "`price` holds numbers as text")
  }
  d$price <- rep(c("1.5", "2.5"), each = 30)
  expect_identical(attr(rpart(price ~ x, d), "ylevels"), c("1.5", "2.5"))
})

test_that("codes remain labels", {
  codes <- list(
    postcodes = c(sprintf("%d", 90001:90060), "unknown"), padded = c(sprintf("%03d", 1:60), "n/a"),
    diagnoses = c(sprintf("%d.%d", 250:279, 1), "V45.81"), versions = paste0("1.", 1:30, ".2"),
    rooms = c(1:4, "5+"), doses = c("0,5", "1,5", "2,5"), digits = as.character(1:60),
    departments = c(1:30, "2A", "2B"), floors = paste0(1:30, "\u697c"),
    ranges = paste0(1:30, "-", 2:31), days = format(as.Date("2020-01-01") + 0:40, "%d.%m.%Y")
  )
  for (labels in codes) {
    d <- data.frame(y = 1:300, code = rep_len(labels, 300))
    expect_setequal(read_training(y ~ code, d)$predictors$levels$code, labels)
  }
})

test_that("names and labels match in any encoding", {
  skip_if_not(l10n_info()[["UTF-8"]])
  utf8 <- "H\u00f6he"
  latin1 <- iconv(utf8, "UTF-8", "latin1")
  spellings <- list(utf8, latin1, rawToChar(charToRaw(latin1)), rawToChar(charToRaw(utf8)))
  data_in <- function(word) {
    stats::setNames(data.frame(rep(c("a", word), each = 20), halves), c(word, "y"))
  }
  for (locale in c(Sys.getlocale("LC_CTYPE"), "C")) {
    withr::local_locale(c(LC_CTYPE = locale))
    for (fitter in fitters) {
      for (trained in spellings) {
        fit <- expect_no_warning(fitter(y ~ ., data_in(trained)))
        for (new in spellings) expect_equal(unname(predict(fit, data_in(new))), halves)
      }
    }
  }
})

test_that("a fit from one locale predicts in another", {
  d <- stats::setNames(data.frame(halves + 1, halves), c("c\u00e9", "y"))
  in_c <- function(code) withr::with_locale(c(LC_CTYPE = "C"), code)
  for (fitter in fitters) {
    expect_equal(unname(predict(in_c(fitter(y ~ ., d)), d)), halves)
    fit <- fitter(y ~ ., d)
    expect_equal(unname(in_c(predict(fit, d))), halves)
  }
})
