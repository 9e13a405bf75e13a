# Writes vegan.json, the expected values for the invented pond survey. Run it in this folder.
library(vegan)
x <- read.csv("ponds.csv", row.names = 1)
env <- read.csv("ponds_env.csv", row.names = 1, stringsAsFactors = TRUE)[rownames(x), ]
set.seed(1)
tight <- list(maxit = 2000, smin = 1e-9, sfgrmin = 1e-10, sratmax = 1 - 1e-9)
d <- vegdist(wisconsin(sqrt(x)))
lowest <- function(d, ...) {
  once <- function(i) monoMDS(d, ..., maxit = 1000, sratmax = 1 - 1e-7, pc = FALSE)$stress
  min(sapply(1:200, once), na.rm = TRUE)
}
gaps <- x
gaps["P02", "spC"] <- NA
gaps["P11", "spA"] <- NA
best <- metaMDS(x, try = 200, trymax = 200, trace = 0)
polished <- do.call(monoMDS, c(list(d, best$points), tight))
map <- metaMDS(x, previous.best = polished, try = 0, trymax = 0, trace = 0)
start <- cbind(1:18, (1:18 * 7) %% 18)

expected <- list(
  stress = map$stress,
  sites = unname(map$points[, ]),
  species = unname(map$species[, ]),
  goodness = goodness(map),
  linear_r2 = cor(map$dist, map$dhat)^2,
  cumulative_r2 = c(cor(d, dist(map$points[, 1])), cor(d, dist(map$points)))^2,
  rotated = unname(MDSrotate(map, env$depth)$points[, ]),
  start_stress = monoMDS(d, start, maxit = 0)$stress,
  models = list(
    "-k 3" = lowest(d, k = 3),
    "--model local" = lowest(d, model = "local"),
    "--model linear" = lowest(d, model = "linear"),
    "--model hybrid" = lowest(d, model = "hybrid"),
    "--model hybrid --threshold 0.5" = lowest(d, model = "hybrid", threshold = 0.5),
    "--stress 2" = lowest(d, stress = 2),
    "--transform none" = lowest(vegdist(x)),
    "--binary --distance jaccard --ties strong" =
      lowest(vegdist(x, "jaccard", binary = TRUE), weakties = FALSE)
  ),
  hellinger = unname(as.matrix(decostand(x, "hellinger"))),
  dist = lapply(list(
    "ponds.csv" = vegdist(x),
    "ponds.csv --binary --distance jaccard" = vegdist(x, "jaccard", binary = TRUE),
    "ponds.csv --transform sqrt,wisconsin" = d,
    "ponds.csv --toolong 0.7" = stepacross(vegdist(x), toolong = 0.7, trace = FALSE),
    "ponds.csv --metadata ponds_env.csv --aggregate farm" = vegdist(rowsum(x, env$farm)),
    "gaps.csv --missing pairwise" = vegdist(gaps, na.rm = TRUE),
    "gaps.csv --missing drop" = vegdist(na.omit(gaps)),
    "gaps.csv --missing zero" = vegdist(replace(gaps, is.na(gaps), 0)),
    "ponds_env.csv --distance gower" =
      cluster::daisy(read.csv("ponds_env.csv", row.names = 1, stringsAsFactors = TRUE), "gower")
  ), function(d) unname(as.matrix(d)[1:6, ]))
)
jsonlite::write_json(expected, "vegan.json", auto_unbox = TRUE, digits = I(10))
