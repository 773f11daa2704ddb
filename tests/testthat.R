library(testthat)
library(ironbark)

test_check("ironbark")
