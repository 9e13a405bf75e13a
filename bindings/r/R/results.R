# The R values of outputs, and the functions that print, save and load them.

convert_output <- function(output) {
  switch(output$kind,
    analysis = create_result(output),
    table = create_table(read_part(output$pointer, "data")$table, output$ids, output$is_sparse),
    distances = create_distances(output),
    figure = create_figure(output),
    structure(list(.state = create_state(output)), class = paste0("ordinate_", output$kind))
  )
}

read_part <- function(pointer, part) {
  check_native(.Call(C_read_output, pointer, part))
}

# The state is an environment, so that `str` and `object.size` do not encode the handle.
create_state <- function(output) {
  fields <- output[c("ids", "id_origin", "variable_names", "axes")]
  state <- list2env(fields, parent = emptyenv())
  state$handle <- .Call(C_create_handle, output$pointer)
  state
}

get_state <- function(value, argument = "x") {
  state <- if (is.list(value)) value[[".state"]]
  if (!is.environment(state)) {
    stop_argument(argument, paste("expected a result of ordinate, found", class(value)[[1L]]))
  }
  state
}

# Returns the pointer to the native output, which is decoded first if it was read by `readRDS`.
get_pointer <- function(value, argument = "x") {
  state <- get_state(value, argument)
  pointer <- .Call(C_get_pointer, state$handle)
  if (is.null(pointer)) {
    if (length(state$handle) == 0L) {
      stop_argument(argument, "a figure or report cannot be restored; create it again")
    }
    pointer <- check_native(.Call(C_deserialize_output, state$handle))
    state$handle <- .Call(C_create_handle, pointer)
  }
  pointer
}

has_modified_points <- function(value) {
  inherits(value, "ordinate_metaMDS") && !identical(c(value$points), c(get_state(value)$points))
}

stop_modified_points <- function(argument) {
  stop_argument(argument, paste(
    "its points were changed in R, as by MDSrotate, and differ from the stored ordination;",
    "use the unchanged result or ordinate::rotate"
  ))
}

create_result <- function(output) {
  content <- read_part(output$pointer, "content")
  tables <- lapply(content$tables, create_frame)
  fields <- content$fields[setdiff(names(content$fields), c("files", "warnings"))]
  result <- c(tables, fields)
  main_names <- c(output$command, "vectors", "projected", "clusters", "sites", "samples")
  if (length(tables) > 0L) {
    result$table <- tables[[intersect(c(main_names, names(tables)), names(tables))[[1L]]]]
  }
  result$warnings <- c(character(), unlist(output$warnings))
  result$.state <- create_state(output)
  structure(result, class = c(paste0("ordinate_", output$command), "ordinate_result"))
}

# The values of its surfaces and regions are the elements `surface` and `regions`.
create_figure <- function(output) {
  tables <- lapply(read_part(output$pointer, "content")$tables, create_frame)
  structure(c(tables, list(.state = create_state(output))), class = "ordinate_figure")
}

# A first column of distinct sample ids, taxa, terms or variables becomes the row names.
create_frame <- function(columns) {
  frame <- list2DF(columns)
  is_labelled <- names(frame)[1L] %in% c("sample", "taxon", "species", "term", "variable")
  if (is_labelled && has_id_column(frame)) {
    frame <- structure(list2DF(columns[-1L]), row.names = columns[[1L]])
  }
  frame
}

create_table <- function(cells, ids, is_sparse) {
  rows <- rep.int(seq_along(ids), cells$row_lengths)
  labels <- list(ids, cells$taxa)
  if (is_sparse) {
    return(Matrix::sparseMatrix(
      rows, cells$columns,
      x = cells$values, dims = lengths(labels), dimnames = labels
    ))
  }
  table <- matrix(0, length(ids), length(cells$taxa), dimnames = labels)
  table[cbind(rows, cells$columns)] <- cells$values
  table
}

create_distances <- function(output) {
  distances <- .Call(C_read_distances, output$pointer)
  if (is.list(distances)) {
    check_native(distances)
  }
  attributes(distances) <- list(
    Size = length(output$ids), Diag = FALSE, Upper = FALSE, class = "dist",
    # Generated ids would make a later join of metadata one by id.
    Labels = if (!identical(output$id_origin, "none")) output$ids,
    method = output$method, maxdist = output$upper_bound
  )
  distances
}

read_data <- function(path, ..., sparse = FALSE) {
  arguments <- list(data = path, ...)
  output <- with_argument_aliases(c(data = "path"), run_command("describe", arguments))
  data <- read_part(output$pointer, "data")
  create_variables <- function(columns) {
    convert_column <- function(column) {
      if (is.list(column)) factor(column$levels[column$codes], column$levels) else column
    }
    structure(lapply(columns, convert_column), row.names = output$ids, class = "data.frame")
  }
  output[c("method", "upper_bound")] <- list(NULL)
  list(
    data = if (!is.null(data$table)) {
      create_table(data$table, output$ids, check_flag(sparse, "sparse"))
    } else if (!is.null(data$mixed)) {
      create_variables(data$mixed)
    } else {
      create_distances(output)
    },
    metadata = create_variables(data$metadata)
  )
}

encode_path <- function(path) {
  if (!is_path(path)) {
    stop_argument("path", "expected one file name")
  }
  encode_text(path.expand(path))
}

load_result <- function(path) {
  path <- encode_path(path)
  output <- check_native(with_progress(function(on_poll) .Call(C_load_output, path, on_poll)))
  create_result(c(output, id_origin = "names"))
}

save_result <- function(x, path, force = FALSE, no_report = FALSE, dpi = NULL) {
  if (has_modified_points(x)) {
    stop_modified_points("x")
  }
  if (!is.null(dpi) && !(is.numeric(dpi) && length(dpi) == 1L && !is.na(dpi))) {
    stop_argument("dpi", "expected a number")
  }
  job <- function(on_poll) {
    .Call(
      C_save_output, get_pointer(x), encode_path(path), check_flag(force, "force"),
      check_flag(no_report, "no_report"), on_poll, if (!is.null(dpi)) as.double(dpi)
    )
  }
  invisible(check_native(with_progress(job)))
}

describe_methods <- function(x) {
  read_part(get_pointer(x), "methods")
}

print.ordinate_result <- function(x, verbose = FALSE, ...) {
  cat(read_part(get_pointer(x), if (verbose) "verbose_summary" else "summary"))
  invisible(x)
}

plot.ordinate_result <- function(x, ...) {
  print(plot(x, ...))
}

print.ordinate_figure <- function(x, dpi = 200, ...) {
  image <- check_native(.Call(C_render_raster, get_pointer(x), as.double(dpi)))
  shape <- c(image$height, length(image$pixels) %/% image$height)
  grid::grid.newpage()
  grid::grid.raster(structure(image$pixels, dim = shape, class = "nativeRaster", channels = 4L))
  invisible(x)
}

print.ordinate_report <- function(x, ...) {
  cat("An HTML report. To write it: save_result(x, \"report.html\")\n")
  invisible(x)
}
