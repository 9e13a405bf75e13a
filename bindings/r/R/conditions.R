# Errors, warnings and progress messages.

stop_ordinate <- function(kind, message, argument = NULL) {
  classes <- c(sprintf("ordinate_%s_error", kind), "ordinate_error")
  stop(errorCondition(message, argument = argument, class = classes))
}

stop_argument <- function(argument, message) {
  stop_ordinate("argument", sprintf("`%s`: %s", argument, message), argument)
}

# Returns the `value` of a native function, or signals the failure that it holds.
check_native <- function(value) {
  failure <- if (is.list(value)) value[["ordinate_failure"]]
  if (!is.null(failure)) {
    stop_ordinate(failure$kind, failure$message, failure$argument)
  }
  value
}

# Evaluates `expression`. Errors about the parameters `names(aliases)` name the `aliases` instead.
with_argument_aliases <- function(aliases, expression) {
  withCallingHandlers(expression, ordinate_error = function(error) {
    parameter <- error$argument
    if (isTRUE(parameter %in% names(aliases))) {
      error$argument <- aliases[[parameter]]
      quoted <- sprintf("`%s`", c(parameter, error$argument))
      error$message <- sub(quoted[[1L]], quoted[[2L]], error$message, fixed = TRUE)
      stop(error)
    }
  })
}

signal_warnings <- function(messages) {
  for (index in seq_along(messages)) {
    code <- names(messages)[[index]]
    warning(warningCondition(messages[[index]], code = code, class = "ordinate_warning"))
  }
}

# Calls `job` with a function that shows progress: one line that is rewritten in an interactive
# session, and an occasional line elsewhere.
with_progress <- function(job, quiet = FALSE) {
  is_interactive <- interactive()
  interval <- getOption("ordinate.progress_interval", if (is_interactive) 0.5 else 10)
  get_time <- function() proc.time()[["elapsed"]]
  next_time <- get_time() + interval
  line_width <- 0L
  on.exit(if (line_width > 0L) message("\r", strrep(" ", line_width), "\r", appendLF = FALSE))
  job(function(stage, fraction, stress) {
    if (quiet || get_time() < next_time) {
      return()
    }
    next_time <<- get_time() + interval
    line <- sprintf("%s: %.0f%%", stage, 100 * fraction)
    if (!is.na(stress)) {
      line <- sprintf("%s, stress %.4f", line, stress)
    }
    if (is_interactive) {
      line_width <<- max(line_width, nchar(line))
      line <- paste0("\r", formatC(line, width = -line_width))
    }
    message(line, appendLF = !is_interactive)
  })
}
