# Time and memory of a default rpart() against rows, each size and side in a fresh process.

#' Time and peak memory of one package's `rpart()`
#' @param package String.
#' @param n Number: the rows at full size.
#' @return A list as from `measure()`, with `frame` and `peak`: the bytes of the data, and the
#'   most that the first run needed beyond them.
measure_afresh <- function(package, n) {
  settings <- options()[startsWith(names(options()), "bench.")]
  callr::r(args = list(package, n, settings), function(package, n, settings) {
    options(c(settings, ironbark.threads = 2))
    for (file in c("data.R", "measure.R")) source(file.path(settings$bench.home, file))
    fit <- getExportedValue(package, "rpart")
    data <- friedman(n)
    call <- quote(fit(y ~ ., data)$cptable)
    gc()
    before <- resident_bytes("VmRSS")
    timing <- measure(call, environment(), least = 1, budget = 0)
    peak <- resident_bytes("VmHWM") - before
    if (timing$seconds < 20) {
      timing <- measure(call, environment(), least = 3, budget = 0.5)
    }
    c(timing, frame = as.double(utils::object.size(data)), peak = peak)
  })
}

plot_scaling <- function(times) {
  mapping <- do.call(ggplot2::aes, alist(x = rows, y = seconds, colour = package))
  plain <- function(x) vapply(x, format, "", big.mark = ",", scientific = FALSE)
  plot <- ggplot2::ggplot(times, mapping) +
    ggplot2::geom_line() +
    ggplot2::geom_point() +
    ggplot2::scale_x_log10(breaks = unique(times$rows), labels = plain) +
    ggplot2::scale_y_log10(labels = plain) +
    ggplot2::scale_colour_manual(values = c(ironbark = "#B4452A", rpart = "grey40")) +
    ggplot2::labs(
      title = "rpart() with its defaults, on 20 columns", x = "Rows", y = "Seconds", colour = NULL
    ) +
    ggplot2::theme_minimal()
  ggplot2::ggsave(result_path("scaling.png"), plot, width = 7, height = 4, dpi = 120, bg = "white")
}

sizes <- chosen("scaling", lapply(10^(3:7), function(n) list(name = format_number(n), n = n)))
if (length(sizes) > 0L) {
  start_table(
    "Time against rows", "Rows", "rpart", "ironbark", "Ratio", "Ten times the rows cost",
    "At most 13×", "Agree"
  )
  results <- list()
  times <- NULL
  for (size in sizes) {
    peer <- if (size$n <= 1e6) measure_afresh("rpart", size$n)
    ours <- measure_afresh("ironbark", size$n)
    growth <- time_ratio(ours, results[[format_number(size$n / 10)]]$ours)
    table_row(
      size$name, format_time(peer), format_time(ours), format_ratio(time_ratio(peer, ours)),
      format_ratio(growth), format_verdict(growth <= 13),
      format_verdict(if (is.null(peer)) NA else same_values(peer$value, ours$value), disagreement)
    )
    results[[size$name]] <- list(peer = peer, ours = ours)
    seconds <- c(rpart = peer$seconds, ironbark = ours$seconds)
    times <- rbind(times, data.frame(rows = scaled(size$n), package = names(seconds), seconds))
  }
  plot_scaling(times)

  million <- results[["1,000,000"]]
  if (!is.null(million)) {
    start_table(
      "Peak memory beyond the data at 1,000,000 rows, in MB", "Data frame", "rpart", "ironbark",
      "At most the data frame", "At most a third of rpart's"
    )
    bytes <- c(million$ours$frame, million$peer$peak, million$ours$peak)
    table_row(
      vapply(bytes / 1e6, format_number, ""),
      format_verdict(bytes[3L] <= bytes[1L]), format_verdict(bytes[3L] <= bytes[2L] / 3)
    )
  }
}

# Other ways to grow. Each case is a call at `step` 1 and 2, and the most that the ratio of their
# times may be.
sized <- function(name, data, call, most = 13, given = list()) {
  list(name = name, data = substitute(data), call = substitute(call), most = most, given = given)
}
equal_classes <- function(data, k) with_classes(data, seq_len(k - 1) / k)
growths <- chosen("scaling", list(
  sized("rpart(): 10 and 100 classes", equal_classes(friedman(1e5), 10^step), rpart(y ~ ., rows)),
  sized("rpart(): 100 and 1,000 classes", equal_classes(friedman(1e5), 10^(step + 1)),
    call = rpart(y ~ ., rows)
  ),
  sized("rpart(): 100 and 1,000 levels", with_factors(friedman(1e5), 10^(step + 1)),
    call = rpart(y ~ ., rows)
  ),
  sized("rpart(): 1,000 and 10,000 levels", with_factors(friedman(1e5), 10^(step + 2)),
    call = rpart(y ~ ., rows)
  ),
  sized("rpart(): 65,000 and 66,000 rows of 1,000 classes",
    equal_classes(friedman(64000 + 1000 * step), 1000), rpart(y ~ ., rows),
    most = 1.5
  ),
  sized("forest: 10,000 and 100,000 rows", friedman(10^(step + 3)),
    call = randomForest(y ~ ., rows, ntree = 20)
  ),
  sized("forest: 50 and 500 trees", friedman(5000), randomForest(y ~ ., rows, ntree = 5 * 10^step)),
  sized("forest: 10 and 100 classes", equal_classes(friedman(1e4), 10^step),
    call = randomForest(y ~ ., rows, ntree = 20)
  ),
  sized("forest: 100 and 1,000 levels", with_factors(friedman(1e4), 10^(step + 1)),
    call = randomForest(y ~ ., rows, ntree = 20)
  ),
  sized("combine(): 10 and 100 forests", friedman(2000), do.call(combine, forests),
    given = alist(forests = replicate(10^step, randomForest(y ~ ., rows, ntree = 5), FALSE))
  ),
  sized("getTree(): one of 50 and of 500 trees", friedman(5000), getTree(forest, labelVar = TRUE),
    most = 2, given = alist(forest = randomForest(y ~ ., rows, ntree = 5 * 10^step))
  ),
  sized("k_fold(): 10 and 100 folds", friedman(1e5), k_fold(rows, y ~ ., 10^step), most = 3)
))
if (length(growths) > 0L) {
  start_table("Other ways to grow", "Sizes", "Smaller", "Larger", "Ratio", "At most", "Met")
}
for (each in growths) {
  times <- lapply(1:2, function(step) {
    env <- new_sides(eval(each$data, list(step = step)), each$given)$ours
    env$step <- step
    measure_on(2, each$call, env, least = 3, budget = 0.5)
  })
  ratio <- time_ratio(times[[2L]], times[[1L]])
  table_row(
    each$name, vapply(times, format_time, ""), format_ratio(ratio), format_ratio(each$most),
    format_verdict(ratio <= each$most)
  )
}
