# The one implementation of every generated function in commands.R.

package_cache <- new.env(parent = emptyenv())

# Returns the definitions of the commands by name, each with its parameters by name.
get_commands <- function() {
  name_items <- function(items) stats::setNames(items, vapply(items, `[[`, "", "name"))
  if (is.null(package_cache$commands)) {
    package_cache$commands <- lapply(name_items(.Call(C_list_commands)), function(command) {
      command$parameters <- name_items(command$parameters)
      command
    })
  }
  package_cache$commands
}

# Returns the parameter that receives the right side of a formula, or NA if there is none.
find_formula_parameter <- function(command) {
  parameter_names <- names(command$parameters)
  has_formula <- "metadata" %in% parameter_names && command$name != "plot"
  if (has_formula) intersect(c("terms", "group", "variables"), parameter_names)[1L] else NA
}

# Runs the command `name` with the arguments that the calling function was given. In R the input
# is `x`, since `data` holds the variables of a formula.
call_command <- function(name, frame = parent.frame()) {
  force(frame)
  is_given <- function(argument) !eval(call("missing", as.name(argument)), frame)
  arguments <- mget(Filter(is_given, ls(frame, sorted = FALSE)), frame)
  aliases <- c(data = "x")
  if (!is.null(arguments[["data"]])) {
    if (!is.null(arguments[["metadata"]])) {
      stop_argument("data", "cannot be combined with `metadata`")
    }
    arguments$metadata <- arguments$data
    aliases[["metadata"]] <- "data"
  }
  arguments$data <- arguments[["x"]]
  arguments$x <- NULL
  if (name == "report") {
    arguments$results <- unname(eval(quote(list(...)), frame))
  }
  with_argument_aliases(aliases, convert_output(run_command(name, arguments)))
}

# Runs a command, and returns the native description of its output. `arguments` has the names of
# the parameters, and `quiet`.
run_command <- function(name, arguments) {
  command <- get_commands()[[name]]
  quiet <- !is.null(arguments[["quiet"]]) && check_flag(arguments$quiet, "quiet")
  arguments <- Filter(Negate(is.null), arguments[setdiff(names(arguments), c("quiet", "..."))])
  arguments <- convert_main_input(command, arguments)
  directory <- tempfile()
  on.exit(unlink(directory, recursive = TRUE))
  for (parameter in intersect(c("tree", "taxonomy"), names(arguments))) {
    if (!is_path(arguments[[parameter]])) {
      arguments[[parameter]] <- write_taxon_file(arguments[[parameter]], parameter, directory)
    }
  }
  for (parameter in setdiff(names(arguments), "metadata")) {
    definition <- command$parameters[[parameter]]
    value <- arguments[[parameter]]
    arguments[[parameter]] <- if (!identical(definition$kind, "input")) {
      convert_value(value, parameter)
    } else if (definition$is_list) {
      items <- if (is.object(value) || is.matrix(value)) list(value) else unname(as.list(value))
      lapply(items, convert_command_input, parameter, name)
    } else {
      convert_command_input(value, parameter, name)
    }
  }
  unwrap <- function(value) {
    if (!is.list(value)) {
      value
    } else if (!inherits(value, "ordinate_input")) {
      lapply(value, unwrap)
    } else if (is.null(value[["reference"]])) {
      value
    } else {
      value$reference
    }
  }
  job <- function(on_poll) .Call(C_run_command, name, lapply(arguments, unwrap), on_poll)
  output <- check_native(with_progress(job, quiet))
  input <- arguments[[names(command$parameters)[[1L]]]]
  output$id_origin <- if (is.null(input[["id_origin"]])) "names" else input$id_origin
  output$is_sparse <- identical(input[["kind"]], "sparse")
  signal_warnings(output$warnings)
  output
}

# Converts the input that the metadata describe, with its formula and those metadata.
convert_main_input <- function(command, arguments) {
  main <- intersect(c("data", names(command$parameters)[[1L]]), names(arguments))[1L]
  if (is.na(main) || command$parameters[[main]]$is_list) {
    return(arguments)
  }
  value <- arguments[[main]]
  formula <- if (inherits(value, "formula")) value
  parameter <- find_formula_parameter(command)
  if (!is.null(formula)) {
    if (is.na(parameter) || length(formula) != 3L) {
      expected <- if (is.na(parameter)) "data, not a formula" else "a formula with a left side"
      stop_argument(main, paste("expected", expected))
    }
    if (parameter %in% names(arguments)) {
      stop_argument(parameter, "cannot be combined with a formula")
    }
    value <- eval(formula[[2L]], environment(formula))
  } else if (!is.na(parameter) && inherits(arguments[[parameter]], "formula")) {
    formula <- arguments[[parameter]]
  }
  target <- arguments[[main]] <- convert_command_input(value, main, command$name)
  # These options decide what the samples are, which only the native code then knows.
  if (any(c("id", "long") %in% names(arguments)) || isTRUE(arguments[["taxa_in_rows"]])) {
    arguments[[main]][c("ids", "id_origin")] <- target[c("ids", "id_origin")] <- list(NULL)
  }
  if (!is.null(target[["phyloseq"]])) {
    arguments <- add_phyloseq_components(arguments, target$phyloseq, command)
  }
  metadata <- extract_variables(arguments[["metadata"]])
  if (!is.null(formula)) {
    translation <- translate_formula(formula, metadata, target, parameter)
    arguments[names(translation$arguments)] <- translation$arguments
    metadata <- translation$metadata
  }
  arguments$metadata <- if (!is.null(metadata)) convert_metadata(metadata, target)
  arguments
}

# The native copy of a `metaMDS` result does not follow a change of its points, as by MDSrotate.
convert_command_input <- function(value, parameter, command_name) {
  if (has_modified_points(value)) {
    if (parameter %in% c("target", "rotated", "start") || command_name == "envfit") {
      return(convert_coordinates(value$points, value$.state$id_origin))
    }
    if (parameter %in% c("result", "results")) {
      stop_modified_points(parameter)
    }
  }
  convert_input(value, parameter)
}

convert_coordinates <- function(points, id_origin) {
  input <- convert_matrix(points, "points")
  input$id_origin <- id_origin
  if (id_origin == "none") {
    input$row_names <- NULL
  }
  input
}

# Converts an argument that is not an input. A named vector or list becomes `name=value` items.
convert_value <- function(value, argument) {
  if (inherits(value, "formula") && length(value) == 2L) {
    return(encode_text(deparse1(value[[2L]])))
  }
  if (is.list(value) && !is.object(value)) {
    join_fields <- function(item) paste(convert_value(item, argument), collapse = ",")
    value <- vapply(value, join_fields, "")
  }
  if (!is.atomic(value) || is.complex(value) || is.raw(value)) {
    stop_argument(argument, paste("expected a vector, found", class(value)[[1L]]))
  }
  if (argument %in% c("recode", "weight", "ordered", "where", "set") && !is.null(names(value))) {
    value <- ifelse(nzchar(names(value)), paste0(names(value), "=", value), value)
  }
  if (anyNA(value)) {
    stop_argument(argument, "expected no missing value")
  }
  if (is.numeric(value) || is.logical(value)) as.vector(value) else encode_text(value)
}

check_flag <- function(value, argument) {
  if (length(value) != 1L || is.character(value) || !value %in% c(TRUE, FALSE)) {
    stop_argument(argument, "expected TRUE or FALSE")
  }
  as.logical(value)
}

# A command does not mask a function that is already attached, such as vegan's `envfit` or
# `stats::dist`, whose arguments differ. `ordinate::` still reaches it.
.onAttach <- function(libname, pkgname) { # nolint: object_name_linter.
  attached <- as.environment(paste0("package:", pkgname))
  is_taken <- function(name) exists(name, parent.env(attached), mode = "function")
  rm(list = Filter(is_taken, intersect(names(get_commands()), ls(attached))), envir = attached)
}
