# R and everything that the tests, vignettes, linter, package check and benchmarks need.
# tools/with-r installs it. Without a conda tool, it asks Debian for the same names.
name: ironbark
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base=4.5
  # The originals, and the peers in the benchmarks
  - r-randomforest
  - r-ranger
  - r-rpart
  - r-tree
  # Packages that work with our fits
  - r-base64enc
  - r-bit64
  - r-butcher
  - r-caret
  - r-catools
  - r-data.table
  - r-dials
  - r-e1071
  - r-ggdendro
  - r-ggplot2
  - r-htmltools
  - r-mirai
  - r-parsnip
  - r-partykit
  - r-rpart.plot
  - r-rsample
  - r-rsqlite
  - r-survival
  - r-tune
  - r-vip
  - r-workflows
  - r-yardstick
  # Data
  - r-mass
  - r-mlbench
  - r-modeldata
  - r-palmerpenguins
  # Development
  - make
  - pandoc
  - qpdf
  - r-bench
  - r-callr
  - r-devtools
  - r-jsonlite
  - r-knitr
  - r-lintr
  - r-ragg
  - r-remotes
  - r-rmarkdown
  - r-roxygen2
  - r-svglite
  - r-testthat
  - r-withr
