test_that("the generated files are up to date", {
  package_directory <- find_in_repository("bindings/r")
  generator <- new.env()
  sys.source(file.path(package_directory, "tools/generate.R"), generator)
  files <- generator$generate_files()
  for (path in names(files)) {
    lines <- readLines(file.path(package_directory, path), encoding = "UTF-8")
    expect_identical(lines, files[[path]], label = paste(path, "(run tools/generate.R)"))
  }
})

test_that("the examples of the manual run", {
  skip_if_not_installed("vegan")
  lines <- readLines(find_in_repository("docs/r.md"), encoding = "UTF-8")
  fences <- matrix(grep("^```", lines), 2L)
  fences <- fences[, lines[fences[1L, ]] == "```r"]
  code <- parse(text = lines[unlist(Map(seq, fences[1L, ] + 1L, fences[2L, ] - 1L))])
  expect_gt(length(code), 15L)
  directory <- tempfile()
  dir.create(directory)
  file.copy(find_in_repository("examples"), directory, recursive = TRUE)
  output <- run_script(sprintf("setwd(%s)", deparse(directory)), as.character(code))
  expect_null(attr(output, "status"), label = paste(tail(output), collapse = "\n"))
})

test_that("results equal those of the CLI for a seed", {
  executable <- Sys.getenv("ORDINATE_CLI")
  skip_if(executable == "", "ORDINATE_CLI does not name the executable")
  run_cli <- function(command, ...) {
    directory <- tempfile()
    arguments <- c(command, write_csv(comm), "--metadata", write_csv(meta), ...)
    system2(executable, shQuote(c(arguments, "--seed=5", "-q", "-o", directory)), stdout = FALSE)
    directory
  }
  expect_same_table <- function(table, directory, name) {
    expected <- read.csv(file.path(directory, name), row.names = 1L)
    expect_equal(as.matrix(Filter(is.numeric, table)), as.matrix(Filter(is.numeric, expected)))
  }
  directory <- run_cli("nmds")
  result <- suppressWarnings(nmds(comm, metadata = meta, seed = 5))
  expect_same_table(result$sites, directory, "sites.csv")
  expect_same_table(result$species, directory, "species.csv")
  expect_equal(load_result(directory)$starts, result$starts)
  expect_identical(get_anova(directory ~ habitat)$p, get_anova(result ~ habitat)$p)

  directory <- run_cli("permanova", "--terms=habitat*season", "--plots=site")
  result <- suppressWarnings(permanova(comm ~ habitat * season, meta, plots = "site", seed = 5))
  expect_same_table(result$table, directory, "permanova.csv")
})
