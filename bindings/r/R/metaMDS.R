# vegan's interface to nMDS: its arguments, and a result that its functions accept.

# nolint start: object_name_linter. These names are vegan's.
metaMDS <- function(comm, distance = "bray", k = 2, try = 20, trymax = 20,
                    engine = c("monoMDS", "isoMDS"), autotransform = TRUE, noshare = FALSE,
                    wascores = TRUE, expand = TRUE, trace = 1, plot = FALSE, previous.best, ...) {
  # nolint end
  call <- match.call()
  options <- list(...)
  if (length(options) != sum(nzchar(names(options))) || anyDuplicated(names(options))) {
    stop_argument("...", "expected arguments with distinct names")
  }
  require_value(match.arg(engine), "engine", "monoMDS")
  require_value(plot, "plot", FALSE)
  check_flag(autotransform, "autotransform")
  check_flag(wascores, "wascores")
  check_flag(expand, "expand")
  check_flag(trace > 0, "trace")

  input <- convert_input(if (is_dissimilarity_matrix(comm)) stats::as.dist(comm) else comm, "comm")
  distance <- if (!missing(distance)) distance
  fit <- with_argument_aliases(c(data = "comm", start = "previous.best"), {
    data <- if (input$kind == "distances") {
      prepare_distances(input, distance, noshare, options)
    } else {
      prepare_table(input, distance, autotransform, noshare, options)
    }
    arguments <- c(data$arguments, list(
      k = k, try = try, trymax = trymax, no_expand = !expand, quiet = trace <= 0
    ))
    if (!missing(previous.best) && !is.null(previous.best)) {
      is_other_fit <- is.list(previous.best) && !is.object(previous.best)
      arguments$start <- if (is_other_fit) previous.best$points else previous.best
    }
    translated <- translate_options(options[setdiff(names(options), data$used_options)], data)
    arguments[names(translated)] <- translated
    if (is.null(arguments[["seed"]])) {
      arguments$seed <- sample.int(.Machine$integer.max, 1L)
    }
    data$name <- c(options[["commname"]], deparse(call$comm, 500L, nlines = 1L))[[1L]]
    data$taxa <- if (is.data.frame(comm)) names(Filter(is.numeric, comm)) else input$column_names
    create_vegan_result(run_command("nmds", arguments), data, wascores, call, arguments$seed)
  })
  if (trace > 0) {
    cat(sprintf(
      "Data: %s; stress %.7g; best solution repeated %d times in %d tries\n",
      fit$data, fit$stress, fit$converged, fit$tries
    ))
  }
  fit
}

# As in vegan, a symmetric matrix holds dissimilarities.
is_dissimilarity_matrix <- function(value) {
  is_square <- !isS4(value) && is.matrix(value) && is.numeric(value) && nrow(value) == ncol(value)
  is_square && isTRUE(all(diag(value) == 0)) && isSymmetric(unname(unclass(value)))
}

# Rejects an argument of vegan unless it is absent or has its one supported value.
require_value <- function(value, argument, supported) {
  if (!is.null(value) && !(is.atomic(value) && isTRUE(value == supported))) {
    stop_argument(argument, paste("only", deparse1(supported), "is supported"))
  }
}

# Returns the `arguments` of `nmds` for given dissimilarities, and the `used_options`.
prepare_distances <- function(input, distance, noshare, options) {
  method <- attr(input$values, "method")
  if (!is.null(distance) && !identical(pmatch(distance, method), 1L)) {
    stop_argument("distance", "`comm` already holds dissimilarities; omit this argument")
  }
  require_value(noshare, "noshare", FALSE)
  input$values <- handle_zero_distances(input$values, options[["zerodist"]])
  list(
    arguments = list(data = input), used_options = "zerodist",
    method = method, upper_bound = attr(input$values, "maxdist")
  )
}

handle_zero_distances <- function(values, zerodist) {
  zerodist <- match.arg(zerodist, c("ignore", "add", "fail"))
  zeros <- if (zerodist != "ignore") which(values == 0)
  if (length(zeros) > 0L) {
    if (zerodist == "fail") {
      stop_argument("zerodist", sprintf("%d dissimilarities are zero", length(zeros)))
    }
    values[zeros] <- min(values[-zeros], na.rm = TRUE) / 2
  }
  values
}

# Returns the arguments of `nmds` for a community table. The dissimilarities are computed first
# only if R has to supply or change them.
prepare_table <- function(input, distance, autotransform, noshare, options) {
  arguments <- list(data = input, transform = if (!autotransform) "none")
  distance_function <- options[["distfun"]]
  if (isNamespaceLoaded("vegan") && identical(distance_function, vegan::vegdist)) {
    distance_function <- NULL
  }
  used_options <- c("distfun", "zerodist")
  if (is.null(distance_function)) {
    used_options <- c(used_options, "binary", "na.rm", "pseudocount")
    arguments <- c(arguments, translate_index(input, distance, noshare, options))
    if (match.arg(options[["zerodist"]], c("ignore", "add", "fail")) == "ignore") {
      return(list(arguments = arguments, used_options = used_options))
    }
  }
  arguments$transform <- if (autotransform) "auto" else "none"
  table_names <- intersect(names(arguments), c("data", "transform", "distance", "missing"))
  table <- as.matrix(convert_output(run_command("transform", arguments[table_names])))
  if (is.null(distance_function)) {
    distances <- convert_output(run_command("dist", arguments))
  } else {
    require_value(noshare, "noshare", FALSE)
    distance_function <- match.fun(distance_function)
    extra_names <- intersect(names(options), names(formals(distance_function)))
    used_options <- c(used_options, extra_names)
    method <- if (is.null(distance)) formals(metaMDS)$distance else distance
    distances <- do.call(distance_function, c(list(table, method = method), options[extra_names]))
    distances <- if (inherits(distances, "dist")) distances else stats::as.dist(distances)
  }
  data <- prepare_distances(
    convert_distances(structure(distances, Labels = rownames(table))), NULL, FALSE, options
  )
  data$arguments$data$id_origin <- input$id_origin
  data$used_options <- used_options
  if (isTRUE(all(table >= 0))) {
    data$table <- data$arguments$table <- table
  }
  data
}

# Expands an abbreviation of one of `choices`, and returns any other value unchanged.
complete_name <- function(value, choices) {
  index <- if (is.character(value)) pmatch(value, choices)
  if (length(index) == 1L && !is.na(index)) choices[[index]] else value
}

translate_index <- function(input, distance, noshare, options) {
  distance <- complete_name(distance, .Call(C_list_indices))
  if (is.numeric(noshare) && isTRUE(noshare > 0 && noshare < 1)) {
    presence <- list(data = input, distance = "jaccard", binary = TRUE, transform = "none")
    noshare <- mean(convert_output(run_command("dist", presence)) == 1) > noshare
  } else if (is.numeric(noshare)) {
    # The proportion of pairs without a shared species always exceeds 0, and never 1.
    noshare <- noshare <= 0
  }
  pseudocount <- options[["pseudocount"]]
  list(
    distance = if (is.null(pseudocount)) distance else paste0(distance, ":", pseudocount),
    binary = options[["binary"]],
    missing = if (!is.null(options[["na.rm"]]) && check_flag(options$na.rm, "na.rm")) "pairwise",
    noshare = check_flag(noshare, "noshare")
  )
}

# Translates the arguments that vegan passes on to monoMDS and postMDS. Those that `nmds` has
# under the same name pass through, and any other is an error.
translate_options <- function(options, data) {
  get_flag <- function(name) if (!is.null(options[[name]])) check_flag(options[[name]], name)
  require_value(options[["center"]], "center", TRUE)
  require_value(options[["scaling"]], "scaling", TRUE)
  require_value(options[["nthreshold"]], "nthreshold", 10)
  options$model <- complete_name(options[["model"]], c("global", "local", "linear", "hybrid"))
  halfchange <- get_flag("halfchange")
  if (!identical(options[["model"]], "hybrid")) {
    require_value(options[["threshold"]], "threshold", 0.8)
    options$threshold <- NULL
  } else if (!isFALSE(halfchange) && !isTRUE(all(options[["threshold"]] == 0.8))) {
    stop_argument("threshold", "half-change scaling supports only 0.8; set `halfchange = FALSE`")
  }
  upper_bound <- c(stats::na.omit(data$upper_bound))
  if (isTRUE(halfchange) && any(upper_bound != 1)) {
    stop_argument("halfchange", "expected given dissimilarities to have the upper bound 1")
  }
  if (is.null(halfchange) && isTRUE(upper_bound == 1)) {
    halfchange <- TRUE
  }
  if (!is.null(options[["parallel"]]) && !is.numeric(options$parallel)) {
    stop_argument("parallel", "expected a number of threads; a cluster is not supported")
  }
  translated <- list(
    scaling = if (!is.null(halfchange)) c("range", "halfchange")[[halfchange + 1L]],
    ties = if (isFALSE(get_flag("weakties"))) "strong",
    no_pc = if (isFALSE(get_flag("pc"))) TRUE,
    threads = options[["parallel"]]
  )
  options[c(
    "center", "scaling", "nthreshold", "halfchange", "weakties", "pc", "parallel", "commname"
  )] <- NULL
  unknown_names <- setdiff(names(options), setdiff(names(formals(nmds)), c("x", "data")))
  if (length(unknown_names) > 0L) {
    stop_argument(unknown_names[[1L]], "not supported for this input")
  }
  Filter(Negate(is.null), c(options, translated))
}
