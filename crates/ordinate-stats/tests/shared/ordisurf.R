# Writes ordisurf.json: vegan's surface of each numeric variable over the nMDS of a textbook table.
library(vegan)

read_table <- function(name) {
  read.csv(file.path("../../../../../shared/data/textbook", paste0(name, ".csv")), row.names = 1)
}

fit_surfaces <- function(species, variables) {
  table <- read_table(species)
  rows <- which(rowSums(table) > 0)
  set.seed(1)
  points <- round(metaMDS(table[rows, ], trace = 0)$points, 4)
  fit_surface <- function(value) {
    fit <- ordisurf(points, value, plot = FALSE)
    # A surface that is shrunk to a constant has no defined correlation.
    if (sum(fit$edf) - 1 >= 0.01) round(c(scale(fitted(fit))), 2) else NA
  }
  fitted <- lapply(Filter(is.numeric, read_table(variables)[rows, ]), fit_surface)
  list(variables = variables, rows = unname(rows) - 1, points = unname(points), fitted = fitted)
}

cases <- Map(
  fit_surfaces, c("dune", "varespec", "doubsspe", "oak_species"),
  c("dune_env", "varechem", "doubsenv", "oak_env")
)
jsonlite::write_json(unname(cases), "ordisurf.json", auto_unbox = TRUE)
