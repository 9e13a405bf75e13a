# The object that vegan's functions read, and methods for its generics.

create_vegan_result <- function(output, data, has_species, call, seed) {
  state <- create_state(output)
  nmds <- read_part(output$pointer, "nmds")
  axes <- paste0("MDS", seq_along(output$axes))
  points <- structure(
    matrix(nmds$points, ncol = length(axes), dimnames = list(output$ids, axes)),
    centre = TRUE, pc = nmds$has_principal_axes, halfchange = nmds$is_half_change
  )
  transformations <- nmds$transformations
  method <- c(data$method, output$method, "user supplied")[[1L]]
  shepard <- list2DF(nmds$shepard)
  fit <- list(
    points = points,
    species = if (has_species) create_species_scores(nmds, points, data$taxa, data$table) else NA,
    stress = nmds$stress, nobj = nrow(points), ndim = ncol(points), model = nmds$model,
    isform = as.integer(nmds$stress_formula), ities = if (nmds$has_weak_ties) 1L else 2L,
    converged = nmds$repeat_count, tries = nmds$tries, bestry = nmds$best_try,
    engine = "monoMDS", call = call,
    data = Reduce(function(text, step) sprintf("%s(%s)", step, text), transformations, data$name),
    distance = method, distmethod = method, seed = seed, goodness = nmds$goodness,
    linear_r2 = nmds$linear_r2, shepard = shepard,
    warnings = c(character(), unlist(output$warnings)), .state = state
  )
  # Above a limit, the result holds only a sample of the pairs, which must not pass for all.
  if (nmds$model == "global" && nrow(shepard) == choose(nrow(points), 2L)) {
    fit[c("diss", "dist", "dhat", "iidx", "jidx")] <- shepard
    fit[c("ndis", "ngrp", "istart", "iregn")] <- list(nrow(shepard), 1L, 1L, 1L)
  }
  state$points <- points
  structure(fit, class = c("ordinate_metaMDS", "metaMDS", "monoMDS", "ordinate_result"))
}

# As in vegan, a taxon without occurrences has NaN scores, and two attributes undo the expansion.
create_species_scores <- function(nmds, points, taxa, table) {
  if (is.null(nmds$species)) {
    return(NA)
  }
  species <- matrix(nmds$species, ncol = ncol(points), dimnames = list(nmds$taxa, colnames(points)))
  if (!is.null(table)) {
    nmds$sample_totals <- rowSums(table)
    nmds$averages <- (crossprod(table, points) / colSums(table))[nmds$taxa, , drop = FALSE]
  }
  compute_variances <- function(scores) apply(scores, 2L, stats::var, na.rm = TRUE)
  expansion <- if (nmds$is_expanded && !is.null(nmds$averages)) {
    averages <- matrix(nmds$averages, ncol = ncol(points), dimnames = dimnames(species))
    list(
      shrinkage = compute_variances(averages) / compute_variances(species),
      centre = apply(points, 2L, stats::weighted.mean, nmds$sample_totals)
    )
  }
  if (!is.null(taxa) && !anyDuplicated(taxa) && all(nmds$taxa %in% taxa)) {
    species <- species[match(taxa, nmds$taxa), , drop = FALSE]
    rownames(species) <- taxa
  }
  species[is.na(species)] <- NaN
  attributes(species)[names(expansion)] <- expansion
  species
}

# nolint start: object_name_linter. The generics and their arguments are vegan's.
goodness.ordinate_metaMDS <- function(object, ...) {
  object$goodness
}

stressplot.ordinate_metaMDS <- function(object, pch, p.col = "blue", l.col = "red", lwd = 2, ...) {
  pairs <- object$shepard
  defaults <- list(
    x = quote(pairs$dissimilarity), y = quote(pairs$distance), col = p.col,
    pch = if (!missing(pch)) pch else if (nrow(pairs) > 5000L) "." else 1L,
    xlab = "Observed Dissimilarity", ylab = "Ordination Distance"
  )
  do.call(graphics::plot.default, utils::modifyList(defaults, list(...)))
  line_type <- switch(object$model, global = "S", linear = "l", "p")
  graphics::points(
    pairs$dissimilarity, pairs$disparity,
    type = line_type, col = l.col, lwd = lwd, pch = "."
  )
  labels <- c(
    sprintf("Non-metric fit, R\u00b2 = %.3f", 1 - object$stress^2),
    sprintf("Linear fit, R\u00b2 = %.3f", object$linear_r2)
  )
  graphics::legend("topleft", legend = labels, bty = "n")
  invisible(list(x = pairs$dissimilarity, y = pairs$distance, yf = pairs$disparity))
}

plot.ordinate_metaMDS <- function(x, ...) {
  # Loading vegan registers its method, which then precedes that of `ordinate_result`.
  requireNamespace("vegan", quietly = TRUE)
  NextMethod()
}

print.ordinate_metaMDS <- function(x, ...) {
  cat("Call:", deparse(x$call), "", sep = "\n")
  print.ordinate_result(x, ...)
}

scores.ordinate_result <- function(x, choices, display = "sites", ...) {
  tables <- c(
    sites = "sites", species = "species", wa = "sites", lc = "constraints", bp = "biplot",
    cn = "centroids"
  )
  display <- tables[[match.arg(display, names(tables))]]
  axes <- get_state(x)$axes
  if (is.null(axes) || is.null(x[[display]])) {
    stop_argument("display", sprintf("the result has no scores of %s", display))
  }
  scores <- as.matrix(x[[display]][axes])
  if (missing(choices)) scores else scores[, choices[choices <= ncol(scores)], drop = FALSE]
}
# nolint end
