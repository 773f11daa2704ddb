# Lints all the R code. Run from the package's root, after a build: Rscript tools/lint.R

# Shows lintr the functions of the other files, of testthat and of the tests' helpers.
pkgload::load_all(compile = FALSE, quiet = TRUE)
lints <- lintr::lint_dir(exclusions = list("src", "target", "tests/testthat/_problems"))
print(lints)
quit(status = as.integer(length(lints) > 0))
