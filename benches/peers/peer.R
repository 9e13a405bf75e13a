# The R side of the benchmarks: peer.R PACKAGE TASK INPUT... [--flag VALUE]...
#
# Flags mean what they mean to ordinate, so both sides are given the same line. A task loads its
# data and returns the work to be timed; packages are loaded only when a task uses them. The last
# line printed is a report in JSON.

words <- commandArgs(trailingOnly = TRUE)
if (identical(words, "versions")) {
  stopifnot(packageVersion("vegan") >= "2.7.5")
  version <- function(package) paste(package, packageDescription(package)$Version)
  cat(paste("R", getRversion()), sapply(c("vegan", "parallelDist", "MASS", "indicspecies"), version), sep = ", ")
  quit()
}
package <- words[1]
input <- words[3]
has <- function(flag) flag %in% words
option <- function(flag, default = NULL) if (has(flag)) words[match(flag, words) + 1] else default
number <- function(flag, default) as.numeric(option(flag, default))
threads <- number("--threads", 1)
permutations <- number("--permutations", 999)
index <- option("--distance", "bray")
set.seed(1)

# Reading and writing ---------------------------------------------------------------------------

# A typed scan() is base R's fastest reader, and much faster than read.csv().
read_cells <- function(path) {
  header <- scan(path, "", nlines = 1, sep = ",", quiet = TRUE)
  cells <- function(types) scan(path, types, skip = 1, sep = ",", quiet = TRUE)
  if (identical(header, c("sample", "taxon", "value"))) {
    long <- cells(list("", "", 0))
    ids <- lapply(long[1:2], unique)
    x <- matrix(0, length(ids[[1]]), length(ids[[2]]), dimnames = ids)
    x[cbind(match(long[[1]], ids[[1]]), match(long[[2]], ids[[2]]))] <- long[[3]]
    return(x)
  }
  wide <- cells(c(list(""), rep(list(0), length(header) - 1)))
  matrix(unlist(wide[-1]), length(wide[[1]]), dimnames = list(wide[[1]], header[-1]))
}

read_columns <- function(path) {
  sheet <- read.csv(path)
  if (has("--where")) {
    where <- strsplit(option("--where"), "[=,]")[[1]]
    sheet <- sheet[sheet[[where[1]]] %in% where[-1], ]
  }
  ends <- as.integer(strsplit(option("--columns"), "-")[[1]])
  as.matrix(sheet[ends[1]:ends[2]])
}

read_table <- function(path = input) {
  x <- if (has("--columns")) read_columns(path) else read_cells(path)
  x <- x[, colSums(x != 0) >= number("--min-occurrence", 1)]
  for (step in strsplit(option("--transform", "none"), ",")[[1]]) {
    x <- switch(step,
      none = x,
      sqrt = sqrt(x),
      shift = sweep(x, 2, apply(x, 2, min)),
      wisconsin = vegan::wisconsin(x),
      vegan::decostand(x, step)
    )
  }
  x
}

read_metadata <- function(samples) {
  read.csv(option("--metadata"), row.names = 1, stringsAsFactors = TRUE)[samples, ]
}

read_map <- function(folder) {
  sites <- read.csv(file.path(folder, "sites.csv"), row.names = 1)
  as.matrix(sites[1:2])
}

# MDSrotate() and MDSaddpoints() want a fit, of which they use the settings and the points.
as_fit <- function(points) {
  fit <- vegan::monoMDS(dist(points[1:6, ]), maxit = 0)
  fit$points <- points
  fit$nobj <- nrow(points)
  fit
}

write_out <- function(x) {
  # R would not compute an argument that is never used.
  force(x)
  if (!has("--in-memory")) write.csv(as.matrix(x), nullfile())
}

dissimilarities <- function(x) {
  if (package == "parallelDist") {
    method <- if (index == "jaccard") "soergel" else index
    return(parallelDist::parDist(x, method, threads = threads))
  }
  vegan::vegdist(x, index, binary = has("--binary"))
}

# A task on dissimilarities: those of --ready, or else computed as part of the work.
on_dissimilarities <- function(work) function() {
  x <- read_table()
  sites <- if (has("--metadata")) read_metadata(rownames(x))
  groups <- if (has("--group")) sites[[option("--group")]]
  if (!has("--ready")) return(function() work(dissimilarities(x), sites, groups))
  values <- readBin(option("--ready"), "double", choose(nrow(x), 2))
  d <- structure(values, Size = nrow(x), Labels = rownames(x), class = "dist")
  function() work(d, sites, groups)
}

# nMDS ------------------------------------------------------------------------------------------

model <- option("--model", "global")
tries <- number("--try", 20)
criterion <- list(model = model, weakties = option("--ties", "weak") == "weak", stress = number("--stress", 1))
automatic <- !has("--transform") && index != "euclidean"

summarise <- function(fit, ...) {
  d <- dist(fit$points)
  spread <- max(d) / median(d[seq(1, length(d), length.out = min(length(d), 1e5))])
  structure(c(stress = fit$stress, spread = spread, ...), class = "report")
}

meta_mds <- function(x, k) {
  settings <- list(distance = index, k = k, try = tries, trymax = tries, autotransform = automatic)
  do.call(vegan::metaMDS, c(list(quote(x), trace = 0, parallel = threads), settings, criterion))
}

# The stages of metaMDS(), for Sammon's mapping or with one random start standing for all of them.
# The estimate favours the peer: a real batch of starts waits for its slowest one.
staged_mds <- function(x, k) {
  d <- vegan::metaMDSdist(x, index, automatic, noshare = FALSE, trace = 0, commname = "x")
  random <- function(i) matrix(runif(nrow(x) * k), ncol = k)
  starts <- c(list(cmdscale(d, k)), lapply(seq_len(if (has("--scaled")) 1 else tries), random))
  descend <- function(y) {
    seconds <- system.time(gcFirst = FALSE, fit <- if (model == "sammon") {
      MASS::sammon(d, y, k, trace = FALSE)
    } else {
      do.call(vegan::monoMDS, c(list(quote(d), y = y, k = k), criterion))
    })
    list(points = fit$points, stress = fit$stress, seconds = seconds[["elapsed"]])
  }
  spent <- system.time(fits <- parallel::mclapply(starts, descend, mc.cores = threads))
  best <- fits[[which.min(sapply(fits, `[[`, "stress"))]]
  best$points <- vegan::postMDS(best, d)$points
  vegan::wascores(best$points, x, expand = TRUE)
  whole <- fits[[1]]$seconds + ceiling(tries / threads) * fits[[2]]$seconds
  summarise(best, extra_seconds = if (has("--scaled")) whole - spent[["elapsed"]])
}

# Tasks -----------------------------------------------------------------------------------------

on_table <- function(work) function() {
  x <- read_table()
  function() work(x)
}

on_map <- function(work) function() {
  points <- read_map(input)
  sites <- if (has("--metadata")) read_metadata(rownames(points))
  function() work(points, sites)
}

# Times run(1) and run(2), whose amounts of work are `counts`, and extrapolates linearly to
# `total_count`. The intercept is the set-up time, which is counted once.
extrapolate_time <- function(run, counts, total_count) {
  seconds <- sapply(1:2, function(i) system.time(run(i))[["elapsed"]])
  total_seconds <- seconds[1] + max(diff(seconds), 0) / diff(counts) * (total_count - counts[1])
  structure(c(extra_seconds = total_seconds - sum(seconds)), class = "report")
}

extrapolate_permutations <- function(run_test) {
  counts <- c(1, 4) * number("--base-permutations", 2) * threads
  extrapolate_time(function(i) run_test(counts[i]), counts, permutations)
}

# UniFrac or averaged rarefactions of a long table. rbiom takes it sparse; avgdist needs it dense.
# With --scaled, a study of up to 100 samples is extrapolated from one and three repeats. A larger
# one is extrapolated from the distances alone of 50 and 100 samples, which favours the peer.
prepare_study <- function() {
  long <- scan(input, list(sample = "", taxon = "", value = 0), sep = ",", skip = 1, quiet = TRUE)
  sample_ids <- unique(long$sample)
  sample_count <- length(sample_ids)
  repeats <- number("--rarefy-repeats", 1)
  depth <- number("--rarefy", 1)
  tree <- if (has("--tree")) rbiom::read_tree(option("--tree"))
  load_samples <- function(count) {
    cells <- lapply(long, `[`, long$sample %in% sample_ids[seq_len(count)])
    taxa <- factor(cells$taxon)
    x <- slam::simple_triplet_matrix(
      as.integer(taxa), match(cells$sample, sample_ids), cells$value,
      dimnames = list(levels(taxa), sample_ids[seq_len(count)])
    )
    if (package == "vegan") t(as.matrix(x)) else rbiom::as_rbiom(x, tree = tree)
  }
  compute_distances <- function(x) {
    if (package == "vegan") return(vegan::vegdist(x))
    if (is.null(tree)) return(rbiom::bdiv_distmat(x, "bray", cpus = threads))
    weighted <- index != "unifrac"
    rbiom::bdiv_distmat(x, "UniFrac", weighted = weighted, normalized = index != "weighted-unifrac", cpus = threads)
  }
  run_repeats <- function(x, count) {
    if (!is.null(tree)) return(compute_distances(x))
    if (package == "vegan") return(vegan::avgdist(x, depth, iterations = count))
    total <- 0
    for (seed in seq_len(count)) {
      total <- total + compute_distances(rbiom::rarefy(x, depth, seed = seed, cpus = threads))
    }
    total / count
  }
  if (!has("--scaled") || sample_count <= 100) {
    x <- load_samples(sample_count)
    if (!has("--scaled")) return(function() run_repeats(x, repeats))
    run_repeats(x, 1) # Warms up, so that the slope excludes the loading of code.
    return(function() extrapolate_time(function(i) run_repeats(x, c(1, 3)[i]), c(1, 3), repeats))
  }
  subsets <- lapply(c(50, 100), load_samples)
  compute_distances(subsets[[1]])
  function() {
    pair_counts <- choose(c(50, 100, sample_count), 2)
    extrapolate_time(function(i) compute_distances(subsets[[i]]), pair_counts[1:2], repeats * pair_counts[3])
  }
}

# A task on a table and its metadata, whose `create_test` fits a model and returns its tests as a
# function of the permutation count.
create_model_task <- function(create_test) function() {
  x <- read_table()
  sites <- read_metadata(rownames(x))
  function() {
    run_test <- create_test(x, sites)
    if (has("--scaled")) extrapolate_permutations(run_test) else run_test(permutations)
  }
}

# ordinate also tests the axes, and for dbRDA the margins, for which vegan would refit the model.
create_ordination_task <- function(method) create_model_task(function(x, sites) {
  if (method == "dbrda") x <- dissimilarities(x)
  # anova() refits a model in the global environment.
  response <<- x
  model_sites <<- sites
  formula <- as.formula(paste("response ~", option("--terms")), globalenv())
  model <- eval(bquote(.(call("::", quote(vegan), as.name(method)))(.(formula), model_sites)))
  function(count) {
    vegan::RsquareAdj(model, permutations = count, parallel = threads)
    for (by in c(list(NULL, "terms"), if (method != "dbrda") "margin")) {
      anova(model, by = by, permutations = count, parallel = threads)
    }
  }
})

# The tests of every set and of all together, and of each set given the others.
create_partition_test <- function(x, sites) {
  sets <- words[which(words == "--set") + 1]
  do.call(vegan::varpart, c(list(quote(x)), lapply(paste("~", sets), as.formula), list(data = sites)))
  others <- vapply(seq_along(sets), function(index) paste(sets[-index], collapse = "+"), "")
  terms <- c(sets, paste(sets, collapse = "+"), sprintf("%s + Condition(%s)", sets, others))
  models <- lapply(terms, function(text) vegan::rda(as.formula(paste("x ~", text)), sites))
  function(count) lapply(models, anova, permutations = count, parallel = threads)
}

# vegan has no test of bioenv: one search stands for each permutation, shared among the threads.
prepare_bioenv <- on_dissimilarities(function(d, sites, groups) {
  loadNamespace("vegan")
  seconds <- system.time(vegan::bioenv(d, variables(sites)))[["elapsed"]]
  structure(c(extra_seconds = seconds * permutations / threads), class = "report")
})

variables <- function(sites) sites[strsplit(option("--variables"), ",")[[1]]]

tasks <- list(
  nmds = on_table(function(x) {
    k <- number("-k", 2)
    if (has("--scaled") || model == "sammon") staged_mds(x, k) else summarise(meta_mds(x, k))
  }),
  study = prepare_study,
  rda = create_ordination_task("rda"),
  cca = create_ordination_task("cca"),
  dbrda = create_ordination_task("dbrda"),
  varpart = create_model_task(create_partition_test),
  indval = create_model_task(function(x, sites) {
    loadNamespace("indicspecies")
    function(count) {
      design <- permute::how(nperm = count)
      indicspecies::multipatt(x, sites[[option("--group")]], duleg = TRUE, control = design)
    }
  }),
  bioenv = prepare_bioenv,
  surface = function() {
    totals <- rowSums(read_table())
    points <- as.matrix(read_metadata(names(totals))[c("gradient1", "gradient2")])
    loadNamespace("mgcv")
    function() vegan::ordisurf(points, totals, plot = FALSE)
  },
  scree = on_table(function(x) lapply(1:6, meta_mds, x = x)),
  transform = on_table(write_out),
  dist = on_table(function(x) write_out(dissimilarities(x))),
  pca = on_table(function(x) write_out(prcomp(x, rank. = 2)$x)),
  simper = function() {
    x <- read_table()
    groups <- read_metadata(rownames(x))[[option("--group")]]
    function() vegan::simper(x, groups, permutations)
  },
  pcoa = on_dissimilarities(function(d, ...) write_out(cmdscale(d, 2, eig = TRUE)$points)),
  cluster = on_dissimilarities(function(d, ...) {
    linkage <- sub("^ward$", "ward.D2", option("--method", "average"))
    write_out(hclust(d, linkage)$merge)
  }),
  permanova = on_dissimilarities(function(d, sites, groups) {
    formula <- as.formula(paste("d ~", option("--terms")))
    run_test <- function(count) {
      # adonis2 has one permutation scheme for all terms: within plots, if there are any.
      scheme <- if (has("--plots")) permute::how(nperm = count, blocks = sites[[option("--plots")]]) else count
      vegan::adonis2(formula, sites, permutations = scheme, by = "terms", parallel = threads)
    }
    if (has("--scaled")) extrapolate_permutations(run_test) else run_test(permutations)
  }),
  dispersion = on_dissimilarities(function(d, sites, groups) {
    vegan::permutest(vegan::betadisper(d, groups), permutations = permutations, parallel = threads)
  }),
  anosim = on_dissimilarities(function(d, sites, groups) {
    vegan::anosim(d, groups, permutations, parallel = threads)
  }),
  mrpp = on_dissimilarities(function(d, sites, groups) {
    vegan::mrpp(d, groups, permutations, parallel = threads)
  }),
  mantel = function() {
    load <- on_dissimilarities(function(d, ...) {
      if (is.null(other)) other <- dissimilarities(read_table(words[4]))
      vegan::mantel(d, other, option("--method", "pearson"), permutations, parallel = threads)
    })
    other <- if (has("--variables")) dist(variables(read_metadata(rownames(read_table()))))
    load()
  },
  envfit = on_map(function(points, sites) vegan::envfit(points, variables(sites), permutations)),
  rotate = on_map(function(points, sites) {
    write_out(vegan::MDSrotate(as_fit(points), sites[[option("--along")]])$points)
  }),
  procrustes = on_map(function(points, sites) {
    vegan::protest(points, read_map(words[4]), permutations = permutations)
  }),
  project = on_map(function(points, sites) {
    x <- rbind(read_cells(sub("new[.]csv$", "csv", words[4])), read_cells(words[4]))
    new <- seq_len(nrow(x)) > nrow(points)
    d <- vegan::dist2xy(vegan::vegdist(vegan::wisconsin(sqrt(x))), new, "xy")
    write_out(vegan::MDSaddpoints(as_fit(points), d)$points)
  }),
  plot = on_map(function(points, sites) {
    file <- option("-o")
    match.fun(sub(".*[.]", "", file))(file)
    plot(points, asp = 1, pch = 19, col = sites[[option("--group")]])
    dev.off()
  })
)

work <- tasks[[words[2]]]()
if (has("--in-memory")) {
  if (package != "R") loadNamespace(package)
  cat("ready\n")
  flush(stdout())
}
started <- Sys.time()
result <- work()
report <- c(
  if (inherits(result, "report")) unclass(result),
  timed_seconds = if (has("--in-memory")) as.numeric(Sys.time() - started, units = "secs")
)
report <- report[is.finite(report)]
cat("{", paste(sprintf('"%s": %.17g', names(report), report), collapse = ", "), "}\n", sep = "")
