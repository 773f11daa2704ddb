# Lints all the R code. Run from the package's root, with the package installed, so that lintr
# knows the functions of the other files: Rscript tools/lint.R

lints <- lintr::lint_dir(exclusions = list("src", "target"))
print(lints)
quit(status = as.integer(length(lints) > 0))
