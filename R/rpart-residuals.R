#' Residuals of an `rpart()` tree
#'
#' @param object A fit from [rpart()].
#' @param type String: `"usual"`, `"pearson"` or `"deviance"`.
#'   * In regression, and for a method of your own, all three are the response less the node's
#'     value.
#'   * In classification, with `p` the probability that the node gives to the row's class, they
#'     are the loss of the predicted class, `(1 - p) / p` and `-2 * log(p)`.
#'   * For rates and survival, with `o` events observed and `e` expected, they are `o - e`,
#'     `(o - e) / sqrt(e)` and the signed square root of `2 * (o * log(o / e) - (o - e))`.
#' @param ... Ignored.
#' @return A numeric vector, with an element for each training row.
#' @examples
#' fit <- rpart(breaks ~ wool + tension, warpbreaks, method = "poisson")
#' sum(residuals(fit, type = "deviance")^2)
#' @importFrom stats residuals
#' @export
residuals.ironbark_rpart <- function(object, type = c("usual", "pearson", "deviance"), ...) {
  call <- method_call()
  object <- open_fit(object, call, "rpart", "object")
  type <- check_choice(type, "type", c("usual", "pearson", "deviance"), call)
  y <- fit_method(object, fitted_rows(object, call), call)$y
  nodes <- training_nodes(object, call)
  fitted <- object$frame$yval[nodes]
  residuals <- switch(object$method,
    class = class_residuals(object, y, fitted, nodes, type),
    poisson = ,
    exp = poisson_residuals(as.double(y[, 2L]), as.double(y[, 1L]) * fitted, type),
    (if (is.object(y)) stats::setNames(as.double(y), names(y)) else y) - fitted
  )
  stats::naresid(dropped_rows(object, length(nodes), call), residuals)
}

class_residuals <- function(fit, observed, predicted, nodes, type) {
  if (type == "usual") return(fit$parms$loss[cbind(observed, predicted)])
  p <- class_columns(fit$frame$yval2, "probabilities")[cbind(nodes, observed)]
  probability_residuals(p, type)
}

probability_residuals <- function(p, type) {
  if (type == "pearson") (1 - p) / p else -2 * log(p)
}

poisson_residuals <- function(observed, expected, type) {
  excess <- observed - expected
  switch(type,
    usual = excess,
    pearson = ifelse(excess == 0, 0, excess / sqrt(expected)),
    deviance = {
      # The ratio of large counts would lose their difference.
      log_ratio <- ifelse(observed > -excess, log1p(excess / expected), log(observed / expected))
      surprise <- ifelse(observed == 0, 0, observed * log_ratio)
      sign(excess) * sqrt(2 * pmax(surprise - excess, 0))
    }
  )
}
