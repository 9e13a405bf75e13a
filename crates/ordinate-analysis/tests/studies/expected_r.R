# Simulates a small study and writes it, with the values of vegan, GUniFrac and picante, to
# expected_r.json. Run it in this directory, and then expected_skbio.py.
suppressPackageStartupMessages({ library(vegan); library(GUniFrac); library(picante) })
set.seed(16)
tree <- read.tree(text = write.tree(rtree(48), digits = 4))
counts <- matrix(rnbinom(8 * 40, mu = rep(exp(rnorm(40, 1.5, 1.6)), each = 8), size = 0.4), 8,
                 dimnames = list(paste0("s", 1:8), paste0("t", 1:40)))
counts <- counts[, colSums(counts) > 0]
depth <- min(rowSums(counts))
unifrac <- suppressWarnings(GUniFrac(counts, tree, alpha = c(0, 0.25, 0.5, 1), verbose = FALSE))$unifracs
lower <- function(name) as.vector(as.dist(unifrac[, , name]))
shannon <- diversity(counts)
expected <- list(
  versions = sapply(c("vegan", "GUniFrac", "picante"), function(p) format(packageVersion(p))),
  newick = write.tree(tree), samples = rownames(counts), taxa = colnames(counts),
  counts = as.vector(t(counts)),
  distances = list(
    unifrac = lower("d_UW"), "normalized-unifrac" = lower("d_1"),
    "generalized-unifrac:0" = lower("d_0"), "generalized-unifrac:0.25" = lower("d_0.25"),
    "generalized-unifrac" = lower("d_0.5")),
  diversity = list(
    richness = specnumber(counts), shannon = shannon, simpson = diversity(counts, "simpson"),
    inverse_simpson = diversity(counts, "invsimpson"), pielou = shannon / log(specnumber(counts)),
    chao1 = estimateR(counts)["S.chao1", ], rarefied_richness = as.vector(rarefy(counts, depth)),
    faith_pd = pd(counts, tree)$PD),
  curve = sapply(seq_len(sum(counts[1, ])), function(n) as.vector(rarefy(counts[1, ], n))),
  avgdist = as.vector(avgdist(counts, 100, iterations = 4000)))
jsonlite::write_json(expected, "expected_r.json", digits = 12, auto_unbox = TRUE)
