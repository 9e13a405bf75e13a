library(testthat)

test_check("ordinate")
