# Writes selection.json: indicator values from indicspecies and best subsets from vegan.
# Run in this directory: Rscript selection.R
library(vegan); library(indicspecies)
i <- 0:23
g <- rep(1:4, c(4, 6, 9, 5))
x <- outer(i, 0:11, function(i, j) pmax(0, (i * i * (j + 1) + 3 * j + i * j * j) %% 29 - 2 * j + 9 * (g == j %% 4 + 1)))
colnames(x) <- paste0("t", 0:11)
env <- outer(i, 0:4, function(i, j) (i * i * (j + 1) + 5 * i * j + j) %% c(29, 7, 101, 53, 6)[j + 1] / 10 + (j == 3) * g)
set.seed(1)
P <- t(replicate(49, sample(24)))
indval <- lapply(c(1, 2, 4), function(order) {
  fit <- multipatt(x, g, max.order = order, control = NULL, permutations = P)
  best <- cbind(1:12, fit$sign$index)
  list(max_order = order, groups = unname(as.matrix(fit$sign[1:4])), specificity = fit$A[best], fidelity = fit$B[best],
       statistic = fit$sign$stat, p = fit$sign$p.value, p_adjusted = p.adjust(fit$sign$p.value, "BH", n = 12))
})
d <- as.matrix(vegdist(x))
subsets <- lapply(c(pearson = "pearson", spearman = "spearman", kendall = "kendall"), function(method) {
  search <- function(p) suppressMessages(bioenv(as.dist(d[p, p]), as.data.frame(env), method = method))$models
  get_correlations <- function(models) sapply(models, `[[`, "est")
  models <- search(1:24)
  list(variables = lapply(models, function(model) model$best - 1), correlations = get_correlations(models),
       maxima = apply(P, 1, function(p) max(get_correlations(search(p)))))
})
tied <- sapply(1:5, function(j) cor(as.dist(d), signif(dist(env[, j]), 9), method = "spearman"))
jsonlite::write_json(list(permutations = P - 1, indval = indval, bioenv = subsets, tied = tied), "selection.json", digits = 13, na = "null")
