# Writes analyses.json, the expected analyses of the invented pond survey. Run it in this folder.
library(vegan)
x <- read.csv("ponds.csv", row.names = 1)
env <- read.csv("ponds_env.csv", row.names = 1, stringsAsFactors = TRUE)[rownames(x), ]
env$zone <- factor(1 + env$depth %/% 3.5)
d <- vegdist(x)
set.seed(1)
many <- 19999
rows <- function(table) unname(as.matrix(as.data.frame(table)))
model <- function(formula, by, ...) rows(adonis2(formula, env, permutations = many, by = by, ...))
pair <- function(levels) {
  keep <- env$zone %in% levels
  rows(adonis2(vegdist(x[keep, ]) ~ zone, env[keep, ], permutations = many))[1, -1]
}
spread <- function(...) {
  fit <- betadisper(d, env$zone, ...)
  list(test = rows(permutest(fit, permutations = many)$tab)[1, -5], distances = matrix(fit$distances))
}
tested <- function(test, statistic = test$statistic) c(statistic, test$signif, test$Pvalue)
coordinates <- cmdscale(d, 2, eig = TRUE)
components <- rda(decostand(x, "hellinger"))
correlations <- rda(x, scale = TRUE)
tree <- hclust(d, "ward.D2")
fitted <- envfit(coordinates$points, env[c("depth", "shade")], permutations = many)
overlay <- procrustes(coordinates$points, scores(components, display = "sites"))
agreement <- mrpp(d, env$zone, many, weight.type = 2)
parts <- summary(simper(x, env$shade, permutations = many))[[1]]
# Rounding keeps equal differences tied.
depth <- round(dist(env$depth), 10)
jsonlite::write_json(digits = 10, na = "null", auto_unbox = TRUE, path = "analyses.json", list(
  permanova = list(
    "--terms depth*shade" = model(d ~ depth * shade, "terms"),
    "--terms zone+shade --factor zone --by margin" = model(d ~ zone + shade, "margin"),
    "--terms zone+shade --factor zone --by model" = model(d ~ zone + shade, NULL),
    "--terms depth --strata zone" = model(d ~ depth, "terms", strata = env$zone)
  ),
  pairwise = t(combn(3, 2, pair)),
  dispersion = list("--type median" = spread(), "--type centroid --bias-adjust" = spread("centroid", TRUE)),
  anosim = tested(anosim(d, env$shade, many)),
  mrpp = tested(agreement, c(agreement$A, agreement$delta, agreement$E.delta)),
  simper = list(taxa = rownames(parts), table = rows(parts)),
  mantel = tested(mantel(d, depth, "spearman", many)),
  partial = tested(mantel.partial(d, depth, dist(as.integer(env$zone)), permutations = many)),
  pcoa = list(points = coordinates$points, eigenvalues = coordinates$eig, fit = coordinates$GOF),
  constants = sapply(c("lingoes", "cailliez"), function(add) wcmdscale(d, eig = TRUE, add = add)$ac),
  pca = list(
    "--transform hellinger" = c(scores(components), list(eigenvalues = c(eigenvals(components)))),
    "--scale --scaling 1" = c(scores(correlations, scaling = 1), list(eigenvalues = c(eigenvals(correlations))))
  ),
  cluster = list(
    merges = cbind(tree$merge, tree$height), groups = cutree(tree, 3), cophenetic = cor(d, cophenetic(tree)),
    widths = sapply(2:10, function(k) mean(cluster::silhouette(cutree(tree, k), d)[, 3]))
  ),
  envfit = with(fitted, list(
    arrow = c(abs(vectors$arrows), vectors$r, vectors$pvals), factor = c(factors$r, factors$pvals),
    centroids = factors$centroids, taxa = envfit(coordinates$points, x, permutations = 0)$vectors$r
  )),
  procrustes = list(
    ss = overlay$ss, residuals = matrix(residuals(overlay)),
    test = with(protest(overlay$X, overlay$Yrot, permutations = many), c(ss, t0, signif))
  )
))
