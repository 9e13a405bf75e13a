test_that("set.seed determines the result, and each call advances the generator", {
  fit <- function() suppressWarnings(metaMDS(comm, trace = 0))
  set.seed(3)
  first <- fit()
  second <- fit()
  set.seed(3)
  expect_identical(fit()$points, first$points)
  expect_false(second$seed == first$seed)
  sites <- suppressWarnings(nmds(comm, seed = first$seed))$sites
  expect_identical(sites$NMDS1, unname(first$points[, 1L]))
})

test_that("stress, scores and their attributes agree with vegan", {
  skip_if_not_installed("vegan")
  set.seed(1)
  expected <- vegan::metaMDS(comm, trace = 0)
  fit <- fit_quietly(commname = "comm")
  expect_equal(fit$stress, expected$stress, tolerance = 1e-3)
  fields <- c("data", "distance", "ndim", "nobj", "ndis", "isform", "ities", "model", "diss")
  expect_equal(fit[fields], expected[fields])
  expect_equal(abs(c(fit$points)), abs(c(expected$points)), tolerance = 0.01)
  species <- vegan::wascores(fit$points, vegan::wisconsin(sqrt(comm)), expand = TRUE)
  expect_equal(fit$species, species)
  expect_equal(vegan::goodness(fit), vegan::goodness(expected), tolerance = 0.01)
  expect_equal(as.matrix(stats::dist(fit$points))[cbind(fit$iidx, fit$jidx)], fit$dist)
})

test_that("vegan's functions accept the result, also after saveRDS", {
  skip_if_not_installed("vegan")
  pdf(NULL)
  on.exit(dev.off())
  path <- tempfile()
  saveRDS(fit_quietly(), path)
  for (fit in list(fit_quietly(), readRDS(path))) {
    expect_identical(rownames(vegan::scores(fit, display = "sites")), rownames(comm))
    expect_equal(
      c(vegan::scores(fit, display = "species", shrink = TRUE)),
      c(fit_quietly(expand = FALSE)$species)
    )
    expect_s3_class(base::plot(fit, type = "t"), "ordiplot")
    expect_s3_class(vegan::ordiplot(fit), "ordiplot")
    expect_named(vegan::ordihull(fit, meta$habitat), levels(meta$habitat))
    expect_named(vegan::ordiellipse(fit, meta$habitat), levels(meta$habitat))
    expect_gt(vegan::envfit(fit, meta["depth"], permutations = 0)$vectors$r, 0.8)
    expect_s3_class(vegan::ordisurf(fit, meta$depth), "ordisurf")
    pairs <- vegan::stressplot(fit, main = "Shepard diagram")
    expect_equal(sqrt(sum((pairs$y - pairs$yf)^2) / sum(pairs$y^2)), fit$stress)
    expect_equal(sum(vegan::goodness(fit)^2), fit$stress^2)
    rotated <- vegan::MDSrotate(fit, meta$light)
    expect_equal(coef(lm(meta$light ~ rotated$points))[[3L]], 0)
    expect_equal(vegan::procrustes(fit, rotated)$ss, 0)
    expect_output(print(fit), "[Ss]tress")
  }
})

test_that("points that were changed in R are never replaced by the stored ones", {
  fit <- fit_quietly()
  original <- ordinate::envfit(fit ~ depth, meta)$vectors
  fit$points[, 1L] <- -fit$points[, 1L]
  reflected <- ordinate::envfit(fit ~ depth, meta)$vectors
  expect_equal(reflected[[1L]], -original[[1L]])
  expect_argument_error(ordinate::plot(fit), "result")
  expect_argument_error(save_result(fit, tempfile()), "x")
  expect_identical(get_anova(fit ~ habitat, meta), get_anova(fit_quietly() ~ habitat, meta))
})

test_that("each of vegan's arguments has the effect of the corresponding parameter", {
  expect_same_fit <- function(vegan_arguments, own_arguments = vegan_arguments) {
    fit <- do.call(fit_quietly, vegan_arguments)
    expected <- suppressWarnings(do.call(nmds, c(list(comm), own_arguments)))
    expect_identical(c(fit$points), c(vegan_points(expected)))
    expect_false(identical(c(fit$points), c(fit_quietly()$points)), label = deparse1(own_arguments))
  }
  vegan_points <- function(result) as.matrix(result$sites[startsWith(names(result$sites), "NMDS")])
  expect_same_fit(list(k = 3))
  expect_same_fit(list(distance = "jac", binary = TRUE), list(distance = "jaccard", binary = TRUE))
  expect_same_fit(list(autotransform = FALSE), list(transform = "none"))
  expect_same_fit(list(model = "loc", stress = 2), list(model = "local", stress = 2))
  expect_same_fit(list(weakties = FALSE, binary = TRUE), list(ties = "strong", binary = TRUE))
  expect_identical(fit_quietly(weakties = FALSE)$ities, 2L)
  expect_same_fit(list(halfchange = FALSE), list(scaling = "range"))
  expect_same_fit(list(pc = FALSE), list(no_pc = TRUE))
  expect_same_fit(list(maxit = 3, sratmax = 0.99))
  expect_same_fit(
    list(model = "hybrid", threshold = 0.5, halfchange = FALSE),
    list(model = "hybrid", threshold = 0.5, scaling = "range")
  )
  expect_identical(fit_quietly(wascores = FALSE)$species, NA)
  expect_identical(fit_quietly(trymax = 5)$tries, 5L)
  expect_identical(fit_quietly(parallel = 1)$points, fit_quietly(parallel = 3)$points)
  expect_output(suppressWarnings(metaMDS(comm)), "wisconsin(sqrt(comm))", fixed = TRUE)
})

test_that("noshare is a switch or a proportion of pairs", {
  gradient <- comm * (comm > 25)
  gradient <- gradient[rowSums(gradient) > 0, ]
  proportion <- mean(tcrossprod(gradient)[lower.tri(diag(nrow(gradient)))] == 0)
  expect_identical(fit_quietly(gradient, noshare = proportion / 2)$distance, "bray shortest")
  expect_identical(fit_quietly(gradient, noshare = proportion + 0.01)$distance, "bray")
})

test_that("an argument that cannot be honoured is an error that names it", {
  unsupported <- list(
    engine = "isoMDS", plot = TRUE, center = FALSE, nthreshold = 5, threshold = 0.5,
    scaling = FALSE, parallel = list(), unknown = 1, distance = "unknown", k = 1.5, expand = "no"
  )
  for (name in names(unsupported)) {
    expect_argument_error(do.call(fit_quietly, unsupported[name]), name)
  }
  distances <- ordinate::dist(comm)
  expect_argument_error(fit_quietly(distances, distance = "jaccard"), "distance")
  expect_argument_error(fit_quietly(distances, noshare = TRUE), "noshare")
  expect_argument_error(fit_quietly(letters), "comm")
})

test_that("dissimilarities may be given, or computed by distfun", {
  expected <- fit_quietly(autotransform = FALSE)
  distances <- ordinate::dist(comm)
  fit <- fit_quietly(distances, distance = "bray")
  expect_equal(fit$points, expected$points, tolerance = 1e-5)
  expect_identical(fit$species, NA)
  expect_equal(fit_quietly(as.matrix(distances))$stress, expected$stress, tolerance = 1e-5)
  fit <- fit_quietly(distfun = function(x, method) ordinate::dist(x, distance = method))
  expect_equal(fit$species, fit_quietly()$species, tolerance = 1e-5)
})

test_that("zerodist and na.rm are applied", {
  repeated <- rbind(comm, copy = comm[1L, ])
  expect_identical(fit_quietly(repeated)$diss[[1L]], 0)
  diss <- fit_quietly(repeated, zerodist = "add")$diss
  expect_equal(diss[[1L]], diss[[2L]] / 2)
  expect_argument_error(fit_quietly(repeated, zerodist = "fail"), "zerodist")
  incomplete <- replace(comm, 1L, NA)
  expect_error(fit_quietly(incomplete), class = "ordinate_error")
  expect_identical(fit_quietly(incomplete, na.rm = TRUE, autotransform = FALSE)$nobj, nrow(comm))
})

test_that("previous.best continues a search, or starts from coordinates", {
  first <- fit_quietly(trymax = 3)
  expect_identical(fit_quietly(trymax = 3, previous.best = first)$tries, 6L)
  for (start in list(unname(first$points), structure(first["points"], class = "monoMDS"))) {
    fit <- fit_quietly(trymax = 0, previous.best = start)
    expect_equal(fit$stress, first$stress, tolerance = 1e-4)
  }
})

test_that("an absent taxon has a row of NaN, and a sample of pairs is not reported as all", {
  species <- fit_quietly(cbind(absent = 0, comm))$species
  expect_identical(rownames(species), c("absent", colnames(comm)))
  expect_identical(unname(species[1L, ]), c(NaN, NaN))
  fit <- fit_quietly(simulate_survey(150L)$counts, trymax = 1)
  expect_null(fit[["diss"]])
  expect_length(fit$goodness, 150L)
})
