# Writes one small study as text and as R objects. Run it in this directory, and then generate.py.
suppressPackageStartupMessages(library(phyloseq))
set.seed(16)
counts <- matrix(rnbinom(8 * 10, mu = 25, size = 0.7), 8, dimnames = list(paste0("s", 1:8), paste0("ASV", 1:10)))
storage.mode(counts) <- "integer"
ranks <- cbind(
  Kingdom = "Bacteria",
  Phylum = rep(c("Firmicutes", "Proteobacteria"), c(6, 4)),
  Class = rep(c("Clostridia", "Alphaproteobacteria"), c(6, 4)),
  Order = rep(c("Clostridiales", "Rickettsiales"), c(6, 4)),
  Family = rep(c("Lachnospiraceae", "Clostridiaceae", "Mitochondria", "Rickettsiaceae"), c(4, 2, 1, 3)),
  Genus = c("Blautia", "Blautia", "Clostridium", NA, "Clostridium", NA, NA, "Rickettsia", "Rickettsia", NA))
rownames(ranks) <- colnames(counts)
samples <- data.frame(
  site = factor(rep(c("gut", "skin"), 4)), date = as.Date("2018-11-20") + 20 * (1:8), area = 1:8 / 2,
  row.names = rownames(counts))
tree <- ape::read.tree(text = ape::write.tree(ape::rtree(10), digits = 3))
# phyloseq puts the taxa in the order of the tips.
tree$tip.label <- colnames(counts)

write.csv(counts, "counts.csv")
write.csv(ranks, "ranks.csv")
write.csv(samples, "samples.csv")
ape::write.tree(tree, "tree.nwk")
saveRDS(counts, "matrix.rds")
saveRDS(ranks, "ranks.rds", compress = "xz")
saveRDS(dist(counts, "manhattan"), "dist.rds", compress = "bzip2")
frame <- as.data.frame(counts)
save(frame, samples, tree, file = "workspace.RData")
saveRDS(phyloseq(otu_table(t(counts), TRUE), tax_table(ranks), sample_data(samples), tree), "phyloseq.rds")
