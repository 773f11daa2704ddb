test_that("the font shrinks until the widest label fits, and no further", {
  withr::local_pdf(NULL, width = 4, height = 4)
  size <- function(width) {
    fitted_text_grob(text_rows(c("a", "a much longer label"), 0, 0.5, width, 0.5))$gp$fontsize
  }
  inches <- function(size) {
    graphics::strwidth("a much longer label", "inches", cex = size / 12)
  }
  expect_identical(size(1), 11)
  expect_equal(inches(size(0.2)), 0.8, tolerance = 0.1)
})
