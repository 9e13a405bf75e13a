test_that("every form of a table gives the same dissimilarities", {
  skip_if_not_installed("Matrix")
  expected <- ordinate::dist(comm)
  expect_s3_class(expected, "dist")
  expect_equal(
    as.matrix(expected)["s35", "s02"], sum(abs(comm[35L, ] - comm[2L, ])) / sum(comm[c(2L, 35L), ])
  )
  sparse <- Matrix::Matrix(comm, sparse = TRUE)
  tables <- list(
    as.data.frame(comm), data.frame(id = rownames(comm), comm, row.names = NULL),
    `storage.mode<-`(comm, "integer"), sparse, methods::as(sparse, "RsparseMatrix"),
    methods::as(sparse, "TsparseMatrix"), Matrix::Matrix(comm, sparse = FALSE), write_csv(comm)
  )
  for (table in tables) {
    expect_identical(ordinate::dist(table), expected)
  }
  expect_identical(ordinate::dist(Matrix::t(sparse), taxa_in_rows = TRUE), expected)
  expect_equal(c(ordinate::dist(comm, distance = "euclidean")), c(stats::dist(comm)))
  expect_equal(ordinate::transform(comm, transform = "sqrt"), sqrt(comm))
  expect_equal(ordinate::transform(sparse, transform = "sqrt"), sqrt(sparse))
})

test_that("an input is not modified", {
  table <- comm + 0
  ordinate::dist(table)
  expect_identical(table, simulate_survey()$counts)
})

test_that("metadata join by id if both sides have ids, and else by row", {
  expected <- get_anova(comm ~ habitat, meta)
  shuffled <- meta[sample(nrow(meta)), ]
  without_ids <- `rownames<-`(meta, NULL)
  expect_identical(get_anova(comm ~ habitat, shuffled), expected)
  for (order in list(1:6, 6:1)) {
    with_id_column <- data.frame(id = rownames(shuffled), shuffled, row.names = NULL)[order]
    expect_identical(get_anova(comm ~ habitat, with_id_column), expected)
  }
  expect_identical(get_anova(comm ~ habitat, without_ids), expected)
  expect_identical(get_anova(unname(comm) ~ habitat, meta)$f, expected$f)
  expect_identical(get_anova(write_csv(comm) ~ habitat, shuffled), expected)
  expect_equal(get_anova(comm ~ habitat, write_csv(shuffled))$f, expected$f)
  expect_identical(
    get_anova(comm[-1L, ] ~ habitat, without_ids[-1L, ]), get_anova(comm[-1L, ] ~ habitat, meta)
  )
  expect_error(get_anova(comm ~ habitat, shuffled[rownames(shuffled) != "s05", ]), "s05")
  expect_error(get_anova(comm ~ habitat, without_ids[-1L, ]), class = "ordinate_error")
})

test_that("the integer row names of subsets join by id where they match", {
  table <- `rownames<-`(as.data.frame(comm), NULL)
  variables <- `rownames<-`(meta, NULL)
  expect_identical(
    get_anova(table[5:30, ] ~ habitat, variables[30:5, ])$f,
    get_anova(comm[5:30, ] ~ habitat, meta)$f
  )
})

test_that("the order of factor levels is kept", {
  result <- suppressWarnings(ordinate::mrpp(comm ~ habitat, meta), "ordinate_warning")
  expect_identical(result$groups$group, levels(meta$habitat))
})

test_that("formulas agree with adonis2, and are evaluated as in R", {
  skip_if_not_installed("vegan")
  moisture <- meta$light^2
  formulas <- list(
    comm ~ habitat * season, comm ~ log(depth) + moisture, comm ~ (habitat + light + depth)^2,
    comm ~ habitat * season - season, stats::dist(comm) ~ factor(depth > 0.5)
  )
  for (formula in formulas) {
    table <- get_anova(formula, data = meta)
    expected <- vegan::adonis2(formula, cbind(meta, moisture), permutations = 0, by = "terms")
    expect_equal(table$f, expected$F)
  }
  expect_identical(get_anova(comm ~ meta$habitat)$f, get_anova(comm ~ habitat, meta)$f)
  expect_identical(get_anova(comm ~ ., meta[4:5]), get_anova(comm ~ depth + light, meta))
  expect_identical(get_anova(comm ~ moisture)$f, get_anova(comm ~ I(light^2), meta)$f)
  expect_identical(
    get_anova(comm ~ habitat * season, data = meta, plots = "site"),
    get_anova(comm, metadata = meta, terms = "habitat*season", plots = "site")
  )
})

test_that("invalid inputs are errors that name the argument", {
  expect_argument_error(permanova(comm ~ absent, meta), "formula")
  expect_argument_error(permanova(comm ~ habitat - 1, meta), "formula")
  expect_argument_error(ordinate::anosim(comm ~ habitat + season, meta), "formula")
  expect_argument_error(permanova(comm ~ habitat, meta, terms = "season"), "terms")
  expect_argument_error(permanova(comm, terms = "habitat", data = 1:3), "data")
  expect_argument_error(permanova(comm ~ habitat, meta, permutations = NA), "permutations")
  expect_argument_error(permanova(comm ~ habitat, meta, by = "unknown"), "by")
  expect_argument_error(pcoa(matrix(letters, 13L)), "x")
  expect_argument_error(pcoa(structure(1:5 / 5, Size = 9L, class = "dist")), "x")
  expect_argument_error(pcoa(), "x")
  expect_error(pcoa(comm[0L, ]), class = "ordinate_error")
  expect_error(pcoa(tempfile()), class = "ordinate_file_error")
  expect_error(pcoa(comm, max_memory = "1"), class = "ordinate_memory_error")
})

test_that("phyloseq objects go in, and plot_ordination accepts the result", {
  skip_if_not_installed("phyloseq")
  tables <- list(phyloseq::otu_table(comm, FALSE), phyloseq::otu_table(t(comm), TRUE))
  for (table in tables) {
    object <- phyloseq::phyloseq(table, phyloseq::sample_data(meta))
    expect_identical(
      get_anova(object ~ habitat, transform = "none"), get_anova(comm ~ habitat, meta)
    )
  }
  fit <- fit_quietly(object)
  frame <- phyloseq::plot_ordination(object, fit, color = "habitat")$data
  expect_equal(frame$NMDS1, unname(fit$points[, 1L]))
  expect_identical(nrow(phyloseq::plot_ordination(object, fit, type = "taxa")$data), ncol(comm))
})

test_that("the tree and the taxonomy of a phyloseq object are used where they are needed", {
  skip_if_not_installed("phyloseq")
  set.seed(1)
  tree <- ape::rtree(ncol(comm), tip.label = colnames(comm))
  lineages <- cbind(Phylum = "Annelida", Genus = rep_len(c("Nais", "Dero", "Tubifex"), ncol(comm)))
  rownames(lineages) <- colnames(comm)
  table <- phyloseq::otu_table(comm, FALSE)
  object <- phyloseq::phyloseq(table, phyloseq::tax_table(lineages), tree)
  expect_equal(c(ordinate::dist(object, distance = "unifrac")), c(phyloseq::UniFrac(object)))
  genera <- ordinate::transform(object, rank = "genus", transform = "none")
  expect_equal(sort(unname(colSums(genera))), sort(c(rowsum(colSums(comm), lineages[, 2L]))))
})

test_that("a borrowed vector outlives its variable, and is copied before R changes it", {
  distances <- structure(stats::dist(comm), note = "makes an ALTREP wrapper")
  result <- cluster(distances)
  expected <- c(stats::dist(comm))
  distances[1:10] <- 0
  rm(distances)
  gc()
  expect_identical(c(ordinate::dist(result)), expected)
})

test_that("read_data returns the table and the variables of a file", {
  data <- read_data(write_csv(comm), metadata = write_csv(meta))
  expect_identical(data$data, comm)
  expect_identical(data$metadata["depth"], meta["depth"])
  expect_identical(as.character(data$metadata$habitat), as.character(meta$habitat))
  distances <- as.matrix(stats::dist(comm))
  expect_equal(as.matrix(read_data(write_csv(distances))$data), distances)
})

test_that("named vectors and non-ASCII ids reach the library", {
  rownames(comm)[[1L]] <- iconv("\u00e9tang", "UTF-8", "latin1")
  expect_identical(rownames(run_pcoa(comm)$sites)[[1L]], "\u00e9tang")
  result <- run_pcoa(comm, metadata = `rownames<-`(meta, NULL), where = c(season = "spring"))
  expect_identical(nrow(result$sites), 12L)
})
