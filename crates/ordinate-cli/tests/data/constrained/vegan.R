# Writes the inputs and the expected values of tests/cli/constrained.rs, with vegan 2.7-5.
# Run in this directory: Rscript vegan.R [DIRECTORY OF THE TEXTBOOK TABLES]
#
# Each line of an output file holds, between tabs: the arguments of `ordinate`, or else a file, the
# leading cells of a row, a column and a value. Each axis is reflected so that its first site score
# is positive.
suppressMessages(library(vegan))

set.seed(17)
env <- data.frame(
  depth = round(runif(24, 1, 9), 1), ph = round(rnorm(24, 7, 0.6), 2), shade = round(runif(24), 2),
  soil = sample(rep(c("clay", "peat", "sand"), c(7, 8, 9))), use = sample(rep(c("hay", "pasture"), 12)),
  row.names = sprintf("M%02d", 1:24)
)
env$feet <- env$depth / 0.3048
effects <- scale(model.matrix(~ depth + ph + soil, env)[, -1]) %*% matrix(rnorm(48, 0, 0.6), 4)
counts <- matrix(rpois(24 * 12, exp(1 + effects + rnorm(24 * 12, 0, 0.5))), 24)
dimnames(counts) <- list(rownames(env), paste0("sp", LETTERS[1:12]))
write.csv(data.frame(id = rownames(env), counts), "meadows.csv", row.names = FALSE, quote = FALSE)
write.csv(data.frame(id = rownames(env), env), "meadows_env.csv", row.names = FALSE, quote = FALSE)

load_data <- function(directory, table, variables, prefix = "") {
  read <- function(name) read.csv(file.path(directory, name), row.names = 1, stringsAsFactors = TRUE)
  x <- read(table)
  x <- x[rowSums(x) > 0, ]
  flags <- sprintf("%s%s --metadata %s%s --min-richness 1", prefix, table, prefix, variables)
  list(x = x, env = read(variables)[rownames(x), ], flags = flags)
}

emit <- function(file, rows, column, values) {
  cat(sprintf("%s\t%s\t%s\t%.12g\n", file, rows, column, values)[!is.na(values)], sep = "")
}

emit_ordination <- function(data, method, terms = NULL, condition = NULL, scaling = 2, k = 3, distance = "bray", scale = FALSE) {
  x <- data$x
  formula <- as.formula(paste("x ~", if (is.null(terms)) 1 else terms, if (!is.null(condition)) sprintf("+ Condition(%s)", condition)))
  model <- suppressMessages(switch(method,
    rda = rda(formula, data$env, scale = scale),
    cca = cca(formula, data$env),
    dbrda = dbrda(formula, data$env, distance = distance)
  ))
  if (method == "dbrda") sppscores(model) <- x
  cat(paste(c(
    method, data$flags, "--scaling", scaling, "-k", k, if (scale) "--scale",
    if (!is.null(terms)) c("--terms", terms), if (!is.null(condition)) c("--condition", condition),
    if (method == "dbrda") c("--distance", distance)
  ), collapse = " "), "\n", sep = "")
  values <- eigenvals(model)
  kept <- unique(c(seq_len(min(6, length(values))), grep("^idbRDA", names(values)), length(values)))
  emit("eigenvalues.csv", names(values)[kept], "eigenvalue", values[kept])
  all_scores <- scores(model, 1:k, c("sp", "wa", "lc", "bp", "cn"), scaling)
  signs <- sign(all_scores$sites[1, ])
  for (name in c("sites", "species", if (!is.null(terms)) c("constraints", "biplot", "centroids"))) {
    block <- all_scores[[name]]
    if (!is.matrix(block)) next
    rows <- unique(c(1, nrow(block)))
    for (axis in colnames(block)) {
      emit(paste0(name, ".csv"), rownames(block)[rows], axis, block[rows, axis] * signs[axis])
    }
  }
  if (is.null(terms)) return(invisible())
  r2 <- RsquareAdj(model)
  emit("result.json", "", "r2", r2$r.squared)
  # That of CCA depends on the permutations.
  if (method != "cca") emit("result.json", "", "adjusted_r2", r2$adj.r.squared)
  inflation <- vif.cca(model)
  emit("vif.csv", names(inflation), "vif", inflation)
  for (by in c("model", "terms", "margin", if (all(model$CCA$eig > 0)) "axis")) {
    table <- suppressMessages(anova(model, by = if (by != "model") by, permutations = 3))
    table <- head(table[rownames(table) != "Residual" & table$Df > 0, ], if (by == "axis") k else Inf)
    emit("tests.csv", paste0(by, rownames(table)), "sum_of_squares", table[[2]])
    # In CCA, vegan's F of a later axis is not that of the axis's eigenvalue.
    if (by == "axis" && method == "cca") table <- table[1, ]
    emit("tests.csv", paste0(by, rownames(table)), "f", table$F)
  }
}

emit_partition <- function(data, sets, distance = NULL) {
  cat(paste(c("varpart", data$flags, rbind("--set", sets), if (!is.null(distance)) c("--distance", distance)), collapse = " "), "\n", sep = "")
  response <- if (is.null(distance)) data$x else vegdist(data$x, distance)
  formulas <- lapply(paste("~", sets), as.formula)
  part <- suppressWarnings(do.call(varpart, c(list(response), formulas, list(data = data$env))))$part
  for (table in part[intersect(c("fract", "indfract", "contr1", "contr2"), names(part))]) {
    regions <- strsplit(gsub("[^a-z]", "", sub("].*", "", rownames(table))), "")
    names <- sprintf("[%s]", vapply(regions, function(letters) paste(sort(letters), collapse = "+"), ""))
    emit("fractions.csv", names, "adjusted_r2", table[[3]])
  }
  x <- response
  formula <- as.formula(sprintf("x ~ %s + Condition(%s)", sets[1], paste(sets[-1], collapse = "+")))
  model <- if (is.null(distance)) rda(formula, data$env) else dbrda(formula, data$env)
  emit("fractions.csv", "[a]", "f", anova(model, permutations = 3)$F[1])
}

emit_selection <- function(data, terms) {
  cat(paste("rda", data$flags, "--transform hellinger --forward --terms", terms), "\n", sep = "")
  x <<- decostand(data$x, "hellinger")
  variables <<- data$env
  scope <- rda(as.formula(paste("x ~", terms)), variables)
  steps <- ordiR2step(rda(x ~ 1, variables), scope, permutations = 999, trace = FALSE)$anova
  names <- sub("^[+] ", "", sub("<All variables>", "All candidates", rownames(steps)))
  emit("selection.csv", names, "adjusted_r2", steps$R2.adj)
  emit("selection.csv", names, "f", steps$F)
}

meadows <- load_data(".", "meadows.csv", "meadows_env.csv")
sink("meadows.tsv")
for (method in c("rda", "cca", "dbrda")) {
  emit_ordination(meadows, method, "depth+ph+soil")
  emit_ordination(meadows, method, "ph+use", "soil+depth", scaling = 1, k = 4)
  emit_ordination(meadows, method, "soil*use+depth+feet", scaling = 3)
}
emit_ordination(meadows, "cca")
emit_ordination(meadows, "rda", "depth*soil", scale = TRUE)
emit_ordination(meadows, "dbrda", "depth+soil", distance = "manhattan")
emit_ordination(meadows, "dbrda", "soil*use*depth+ph+shade")
emit_partition(meadows, c("depth+ph", "soil"))
emit_partition(meadows, c("depth", "soil+use", "ph"), "bray")
emit_partition(meadows, c("depth", "soil", "ph", "use+shade"))
emit_selection(meadows, "depth+ph+shade+soil+use")
sink()

directory <- commandArgs(trailingOnly = TRUE)
if (length(directory) == 1) {
  sink("textbook.tsv")
  for (study in list(
    c("dune.csv", "dune_env.csv", "A1+Management", "Use"),
    c("varespec.csv", "varechem.csv", "Al+P+K", "pH"),
    c("doubsspe.csv", "doubsenv.csv", "alt+oxy+dbo", "deb"),
    c("oak_species.csv", "oak_env.csv", "Elev.m+GrazCurr+TreeHt.m", "Landform")
  )) {
    data <- load_data(directory, study[1], study[2], "@data/textbook/")
    for (method in c("rda", "cca", "dbrda")) emit_ordination(data, method, study[3], study[4], k = 2)
    emit_partition(data, study[3:4])
  }
  sink()
}
