#' Make missing values a level of their own
#'
#' An `na.action` for [tree()]. Each factor or text predictor with missing values gains the level
#' `"NA"`. A missing number is an error, and rows without a response are dropped with a warning.
#'
#' @param frame Data frame, usually a model frame.
#' @return The data frame, without missing values.
#' @examples
#' chicks <- chickwts
#' chicks$feed[chicks$feed == "casein"] <- NA
#' tree(weight ~ feed, chicks, na.action = na.tree.replace)
#' @export
na.tree.replace <- function(frame) { # nolint: object_name.
  call <- sys.call()
  if (!is.data.frame(frame)) abort_argument(frame, "frame", "a data frame", call)
  if (isTRUE(attr(attr(frame, "terms"), "response") == 1L)) {
    unknown <- rows_without_response(frame, call)
    if (length(unknown) > 0L) {
      warn("missing", "Rows without a response are dropped: ", length(unknown), ".", call = call)
    }
    frame <- omit_rows(frame, unknown, "omit")
  }
  with_level <- function(j) {
    values <- .subset2(frame, j)
    if (is.character(values)) values <- text_to_factor(values)
    if (!is.factor(values)) {
      refuse_column(names(frame)[j], "has missing values, and is not a factor.", call = call)
    }
    levels <- unique.default(c(levels(values), "NA"))
    codes <- replace(unclass(values), is.na(values), match("NA", levels))
    structure(codes, levels = levels, class = class(values))
  }
  gappy <- which(vapply(frame, has_missing, NA))
  replace_columns(frame, gappy, lapply(gappy, with_level))
}
