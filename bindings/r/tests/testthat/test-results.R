test_that("results survive saveRDS, and saving as a directory", {
  result <- suppressWarnings(nmds(comm, metadata = meta))
  expect_identical(rownames(result$sites), rownames(comm))
  expect_identical(rownames(result$species), colnames(comm))
  expect_match(describe_methods(result), "Bray")
  file <- tempfile()
  saveRDS(result, file)
  for (restored in list(readRDS(file), load_result(save_result(result, tempfile())))) {
    expect_identical(restored$sites, result$sites)
    expect_identical(capture.output(restored), capture.output(result))
    expect_identical(get_anova(restored ~ habitat), get_anova(result ~ habitat))
  }
})

test_that("a result that was saved with saveRDS is usable in another session", {
  file <- tempfile()
  fit <- fit_quietly()
  saveRDS(fit, file)
  output <- run_script(
    sprintf("fit <- readRDS(%s)", deparse(file)),
    "cat(isNamespaceLoaded('ordinate'), attr(ordinate::dist(fit), 'Size'))"
  )
  expect_identical(output, "FALSE 36")
})

test_that("saving replaces the result of another command only with force", {
  directory <- save_result(run_pcoa(comm), tempfile())
  expect_error(save_result(cluster(comm), directory), "force", class = "ordinate_error")
  save_result(cluster(comm), directory, force = TRUE)
  expect_s3_class(load_result(directory), "ordinate_cluster")
})

test_that("figures and reports are drawn and written", {
  result <- run_pcoa(comm, metadata = meta)
  figure <- ordinate::plot(result, group = "habitat", hulls = TRUE, axes = c(2, 1))
  svg <- readLines(save_result(figure, tempfile(fileext = ".svg")), warn = FALSE)
  expect_match(svg, "shore", all = FALSE)
  page <- save_result(report(result, cluster(comm)), tempfile(fileext = ".html"))
  expect_match(readLines(page, warn = FALSE), "<html", all = FALSE)
  pdf(NULL)
  on.exit(dev.off())
  expect_s3_class(base::plot(result, group = "habitat"), "ordinate_figure")
  expect_match(grid::getNames(), "rastergrob")
  expect_argument_error(print(unserialize(serialize(figure, NULL))), "x")
})

test_that("vegan's scores reads other ordinations", {
  skip_if_not_installed("vegan")
  result <- run_pcoa(comm, k = 3)
  expect_identical(vegan::scores(result, choices = 2:3), as.matrix(result$sites[2:3]))
})

test_that("warnings are conditions with a code", {
  set.seed(1)
  noise <- matrix(runif(1200), 40L)
  warning <- expect_warning(result <- nmds(noise, trymax = 0), class = "ordinate_warning")
  expect_identical(warning$code, "high_stress")
  expect_identical(result$warnings[["high_stress"]], conditionMessage(warning))
})
