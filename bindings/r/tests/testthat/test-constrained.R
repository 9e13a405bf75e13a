test_that("formulas with conditions give vegan's constrained ordinations", {
  skip_if_not_installed("vegan")
  formula <- comm ~ log(depth + 1) + light + Condition(season)
  for (name in c("rda", "cca")) {
    expected <- getExportedValue("vegan", name)(formula, meta)
    actual <- getExportedValue("ordinate", name)(formula, data = meta, permutations = 99)
    expect_equal(actual$r2, vegan::RsquareAdj(expected, permutations = 9)$r.squared)
    expect_equal(actual$anova$f[1:2], anova(expected, by = "terms", permutations = 9)$F[1:2])
    for (display in c("sites", "species", "lc", "bp")) {
      scores <- lapply(list(actual, expected), vegan::scores, choices = 1:2, display = display)
      expect_equal(c(abs(scores[[1L]])), c(abs(scores[[2L]])))
    }
  }
})

test_that("varpart takes a list of formulas", {
  sets <- list(water = ~ depth + light, ~season)
  partition <- ordinate::varpart(comm, metadata = meta, set = sets, permutations = 99)
  model <- ordinate::rda(comm ~ depth + light + Condition(season), data = meta, permutations = 99)
  expect_identical(partition$fractions$description[[1L]], "water | X2")
  expect_equal(partition$fractions$adjusted_r2[[1L]], model$adjusted_r2)
})

test_that("indval and bioenv take formulas", {
  indicators <- ordinate::indval(comm ~ habitat, data = meta, permutations = 99)$table
  expect_equal(indicators$stat, sqrt(indicators$specificity * indicators$fidelity))
  subsets <- ordinate::bioenv(comm ~ depth + light, data = meta, distance = "chord")$table
  expect_identical(subsets$variables, c("depth", "depth+light"))
})
