# Simulates counts along two gradients, in plots of three samples that lie in three habitats.
simulate_survey <- function(sample_count = 36L, taxon_count = 25L) {
  set.seed(7L)
  ids <- sprintf("s%02d", seq_len(sample_count))
  depth <- sort(runif(sample_count))
  light <- runif(sample_count)
  means <- 60 * exp(
    -outer(depth, runif(taxon_count), "-")^2 / 0.15 - outer(light, runif(taxon_count), "-")^2 / 0.6
  )
  counts <- matrix(
    as.double(rpois(length(means), means)), sample_count,
    dimnames = list(ids, paste0("taxon_", seq_len(taxon_count)))
  )
  metadata <- data.frame(
    habitat = cut(seq_len(sample_count), 3L, c("shore", "bank", "deep")),
    site = paste0("p", (seq_len(sample_count) - 1L) %/% 3L),
    season = rep_len(c("spring", "summer", "autumn"), sample_count),
    depth = round(depth, 4L), light = round(light, 4L), row.names = ids
  )
  list(counts = counts, metadata = metadata)
}

comm <- simulate_survey()$counts
meta <- simulate_survey()$metadata

write_csv <- function(value) {
  path <- tempfile(fileext = ".csv")
  write.csv(data.frame(sample = rownames(value), value), path, row.names = FALSE)
  path
}

fit_quietly <- function(data = comm, ...) {
  withCallingHandlers(
    ordinate::metaMDS(data, trace = 0, seed = 1, ...),
    ordinate_warning = function(warning) invokeRestart("muffleWarning")
  )
}

run_pcoa <- function(...) {
  ordinate::pcoa(..., distance = "chord")
}

get_anova <- function(...) {
  suppressWarnings(ordinate::permanova(..., permutations = 99), "ordinate_warning")$table
}

expect_argument_error <- function(expression, argument) {
  error <- testthat::expect_error(expression, class = "ordinate_error")
  testthat::expect_identical(error$argument, argument)
  testthat::expect_match(conditionMessage(error), argument, fixed = TRUE)
}

# Returns the path of a file in the repository, or skips the test outside a checkout.
find_in_repository <- function(path) {
  path <- testthat::test_path("../../../..", path)
  testthat::skip_if_not(file.exists(path), "not in a checkout")
  normalizePath(path)
}

# Runs R code in a new process that has the same libraries, and returns its output.
run_script <- function(...) {
  path <- tempfile(fileext = ".R")
  writeLines(c(sprintf(".libPaths(%s)", deparse1(.libPaths())), ...), path)
  rscript <- file.path(R.home("bin"), "Rscript")
  system2(rscript, shQuote(path), stdout = TRUE, stderr = TRUE, env = "R_TESTS=", timeout = 600)
}
