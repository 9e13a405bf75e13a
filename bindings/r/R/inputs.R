# Conversion of R objects to the inputs that the native code reads.
#
# An input is a list with a `kind`. That of data in memory has a `shape`, and any `row_names` and
# `column_names`. For the join of metadata, `ids` holds the sample ids if they are known here, and
# `id_origin` is "names" for ids that the user chose, "indices" for the integer row names that
# subsetting leaves, and "none" for data without ids.

create_input <- function(kind, shape, row_names, ..., ids = row_names) {
  input <- list(
    kind = kind, shape = as.integer(shape), row_names = encode_text(row_names),
    ids = encode_text(ids), ...,
    id_origin = switch(typeof(ids), "NULL" = "none", character = "names", "indices")
  )
  structure(input, class = "ordinate_input")
}

encode_text <- function(values) {
  if (is.null(values)) {
    return(NULL)
  }
  text <- enc2utf8(as.character(values))
  is_invalid <- !validUTF8(text)
  text[is_invalid] <- iconv(text[is_invalid], "UTF-8", "UTF-8", sub = "byte")
  text
}

get_row_names <- function(frame) {
  if (.row_names_info(frame) > 0L) attr(frame, "row.names")
}

is_phyloseq <- function(value) {
  isS4(value) && inherits(value, "phyloseq")
}

is_path <- function(value) {
  is.character(value) && length(value) == 1L && !is.matrix(value) && !is.na(value)
}

is_id_column <- function(column) {
  (is.character(column) || is.factor(column)) && !anyNA(column) && !anyDuplicated(column)
}

has_id_column <- function(frame) {
  length(frame) > 1L && is_id_column(frame[[1L]])
}

# Converts `value`, the argument called `argument`, to an input.
convert_input <- function(value, argument) {
  if (inherits(value, "ordinate_input")) {
    value
  } else if (inherits(value, "ordinate_result")) {
    convert_result(value, argument)
  } else if (is_path(value)) {
    create_reference("path", encode_text(path.expand(value)))
  } else if (inherits(value, "dist")) {
    convert_distances(value)
  } else if (is_phyloseq(value)) {
    input <- convert_input(value@otu_table, argument)
    input$phyloseq <- value
    input
  } else if (inherits(value, "otu_table")) {
    input <- convert_matrix(value, argument, taxa_in_rows = value@taxa_are_rows)
    input$is_sequence_counts <- TRUE
    input
  } else if (is.data.frame(value)) {
    convert_frame(value, argument)
  } else if (inherits(value, "monoMDS")) {
    convert_matrix(value$points, argument)
  } else {
    convert_matrix(value, argument)
  }
}

# An input whose `reference` is a path or the pointer to a result.
create_reference <- function(kind, reference, ...) {
  structure(list(kind = kind, reference = reference, ...), class = "ordinate_input")
}

convert_result <- function(result, argument) {
  state <- get_state(result, argument)
  create_reference(
    "result", get_pointer(result, argument),
    ids = state$ids, id_origin = state$id_origin, variable_names = state$variable_names
  )
}

convert_distances <- function(value) {
  sample_count <- attr(value, "Size")
  create_input(
    "distances", c(sample_count, 0L), encode_text(attr(value, "Labels")),
    values = if (is.double(value)) value else as.double(value)
  )
}

convert_matrix <- function(value, argument, taxa_in_rows = FALSE) {
  is_sparse <- isS4(value) && methods::is(value, "sparseMatrix")
  if (!is_sparse && isS4(value) && methods::is(value, "Matrix")) {
    value <- methods::as(value, "matrix")
  }
  if (!is_sparse && !(is.matrix(value) && (is.numeric(value) || is.logical(value)))) {
    expected <- "a data frame, numeric matrix, dist, phyloseq object, result or path"
    found <- if (is.matrix(value)) paste("a", typeof(value), "matrix") else class(value)[[1L]]
    stop_argument(argument, sprintf("expected %s, found %s", expected, found))
  }
  margins <- if (taxa_in_rows) 2:1 else 1:2
  labels <- dimnames(value)[margins]
  is_by_row <- is_sparse && methods::is(value, "RsparseMatrix")
  input <- create_input(
    if (is_sparse) "sparse" else "dense", dim(value)[margins], labels[[1L]],
    column_names = encode_text(labels[[2L]]), is_column_major = !xor(is_by_row, taxa_in_rows)
  )
  if (is_sparse) {
    layout <- if (is_by_row) "RsparseMatrix" else "CsparseMatrix"
    value <- Reduce(methods::as, c(layout, "generalMatrix", "dMatrix"), value)
    input[c("offsets", "indices")] <- list(value@p, if (is_by_row) value@j else value@i)
    value <- value@x
  }
  input$values <- if (is.double(value)) value else as.double(value)
  input
}

# The native code takes the ids of a frame without row names from a first column of distinct text.
convert_frame <- function(frame, argument) {
  row_names <- ids <- get_row_names(frame)
  if (!is.character(row_names) && has_id_column(frame)) {
    row_names <- NULL
    ids <- as.character(frame[[1L]])
  }
  columns <- convert_columns(frame, argument)
  create_input("frame", dim(frame), row_names, columns = columns, ids = ids)
}

# Each column becomes a double vector, a character vector or a factor.
convert_columns <- function(frame, argument) {
  convert_column <- function(column, name) {
    if (is.list(column) && !inherits(column, "POSIXlt") || NCOL(column) > 1L) {
      stop_argument(argument, sprintf("column %s is a list or matrix; expected a vector", name))
    }
    if (is.numeric(column) || inherits(column, "difftime")) {
      as.double(column)
    } else if (is.factor(column)) {
      structure(as.integer(column), levels = encode_text(levels(column)))
    } else {
      encode_text(column)
    }
  }
  columns <- as.list(frame)
  # A table of presence and absence is numeric, but a logical variable is a factor.
  if (argument != "metadata") {
    is_logical <- vapply(columns, is.logical, NA)
    columns[is_logical] <- lapply(columns[is_logical], as.double)
  }
  stats::setNames(Map(convert_column, columns, names(columns)), encode_text(names(columns)))
}

# Adds the components of a phyloseq `object` that the `arguments` of `command` use and lack.
add_phyloseq_components <- function(arguments, object, command) {
  is_unifrac <- any(grepl("unifrac", unlist(arguments["distance"]), ignore.case = TRUE))
  uses_lineages <- any(c("rank", "include_taxa", "exclude_taxa") %in% names(arguments))
  components <- list(
    metadata = object@sam_data,
    tree = if (is_unifrac || command$name == "diversity") object@phy_tree,
    taxonomy = if (uses_lineages) object@tax_table
  )
  absent_names <- setdiff(names(command$parameters), names(arguments))
  c(arguments, Filter(Negate(is.null), components[names(components) %in% absent_names]))
}

# Writes a tree or a taxonomy in memory to `directory` for the native reader, and returns the path.
write_taxon_file <- function(value, argument, directory) {
  dir.create(directory, showWarnings = FALSE)
  if (argument == "tree" && inherits(value, "phylo")) {
    path <- file.path(directory, "tree.rds")
    saveRDS(value, path, compress = FALSE)
  } else if (argument == "taxonomy" && length(dim(value)) == 2L) {
    path <- file.path(directory, "taxonomy.csv")
    lineages <- if (is.data.frame(value)) value else matrix(c(value), nrow(value))
    dimnames(lineages) <- dimnames(value)
    has_row_names <- !is.data.frame(value) || !is.null(get_row_names(value))
    utils::write.csv(lineages, path, na = "", row.names = has_row_names, fileEncoding = "UTF-8")
  } else {
    expected <- if (argument == "tree") "a phylo object" else "a matrix, a data frame"
    stop_argument(argument, paste("expected", expected, "or a path, found", class(value)[[1L]]))
  }
  path
}

# Returns phyloseq's sample data as a base data frame, and any other value unchanged.
extract_variables <- function(value) {
  if (isS4(value) && inherits(value, "sample_data")) {
    columns <- stats::setNames(value@.Data, value@names)
    value <- structure(columns, row.names = value@row.names, class = "data.frame")
  }
  if (is.matrix(value)) as.data.frame(value) else value
}

# Converts sample variables for a join to `target`: by id if both have ids, else by row index.
convert_metadata <- function(value, target) {
  if (is_path(value)) {
    return(convert_input(value, "metadata"))
  }
  if (!is.data.frame(value)) {
    stop_argument("metadata", paste("expected a data frame or a path, found", class(value)[[1L]]))
  }
  ids <- find_join_ids(value, target)
  if (has_id_column(value) && identical(ids, as.character(value[[1L]]))) {
    value <- as.list(value)[-1L] |> list2DF()
  }
  create_input("frame", dim(value), ids, columns = convert_columns(value, "metadata"))
}

# Returns the ids by which the rows of `frame` join `target`, or NULL to leave the choice between
# its first column and the row index to the native code.
find_join_ids <- function(frame, target) {
  row_names <- get_row_names(frame)
  own_ids <- if (is.character(row_names)) row_names
  if (is.null(target$ids) || target$id_origin == "none") {
    return(own_ids)
  }
  columns <- as.list(frame)
  is_candidate <- vapply(columns, is_id_column, NA)
  # Distinct numbers may be ranks or measurements, so only the first column counts as numeric ids.
  if (target$id_origin == "names" && length(columns) > 1L && is.numeric(columns[[1L]])) {
    is_candidate[[1L]] <- !anyDuplicated(columns[[1L]])
  }
  candidates <- lapply(c(list(row_names), columns[is_candidate]), encode_text)
  match_counts <- vapply(candidates, function(ids) sum(target$ids %in% ids), 0L)
  best <- which.max(match_counts)
  if (match_counts[[best]] == length(target$ids)) {
    candidates[[best]]
  } else if (target$id_origin == "names") {
    # The join then fails, and names the ids that do not match.
    if (is.null(own_ids) && match_counts[[best]] > 0L) candidates[[best]] else own_ids
  }
}
