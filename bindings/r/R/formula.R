# Translation of model formulas to the arguments `terms`, `group` and `variables`.

# Returns the arguments that the right side of `formula` stands for, and the `metadata` extended
# by the variables that R has to evaluate, such as `log(depth)`. `parameter` receives the terms.
translate_formula <- function(formula, metadata, target, parameter) {
  scope <- if (is.data.frame(metadata)) metadata else list()
  known_names <- c(names(scope), target$variable_names, names(target$columns))
  computed <- list()
  translate_variable <- function(expression) {
    name <- if (is.name(expression)) as.character(expression) else deparse1(expression)
    # The variables of a file are unknown here, so their names pass through.
    if (!name %in% known_names && !is.character(metadata)) {
      is_optional <- is.null(metadata) && target$kind == "path" || is_derived_variable(expression)
      name <- gsub("`", "'", name, fixed = TRUE)
      computed[[name]] <<- evaluate_variable(expression, scope, environment(formula), is_optional)
    }
    if (parameter == "terms") sprintf("`%s`", name) else name
  }
  right_side <- expand_formula(formula[c(1L, length(formula))], scope)
  arguments <- translate_terms(right_side, parameter, translate_variable)
  if (parameter == "group" && length(arguments$group) != 1L) {
    stop_argument("formula", "expected one grouping variable on the right side")
  }
  list(arguments = arguments, metadata = add_columns(metadata, computed))
}

# Returns the vector that `expression` evaluates to, or NULL to leave it to the native code.
evaluate_variable <- function(expression, scope, enclosure, is_optional) {
  value <- tryCatch(eval(expression, scope, enclosure), error = identity)
  if (inherits(value, "error") && !is_optional) {
    stop_argument("formula", conditionMessage(value))
  }
  if (is.atomic(value) || inherits(value, "POSIXlt")) value
}

# Returns the value of `parameter` for `right_side`, and the `condition` if it has any.
translate_terms <- function(right_side, parameter, translate_variable) {
  conditions <- character()
  translate_term <- function(expression) {
    operator <- if (is.call(expression)) deparse1(expression[[1L]]) else ""
    if (operator == "Condition") {
      conditions <<- c(conditions, translate_term(expression[[2L]]))
      return(NULL)
    }
    if (!operator %in% c("+", "*", ":", "/", "(")) {
      return(translate_variable(expression))
    }
    operands <- unlist(lapply(as.list(expression)[-1L], translate_term))
    if (parameter != "terms") {
      if (!operator %in% c("+", "(")) {
        stop_argument("formula", sprintf("found %s; expected variables joined by +", operator))
      }
      operands
    } else if (length(operands) > 0L) {
      text <- paste(operands, collapse = sprintf(" %s ", operator))
      if (operator == "(") sprintf("(%s)", text) else text
    }
  }
  arguments <- list()
  arguments[[parameter]] <- translate_term(right_side)
  if (length(conditions) > 0L) {
    arguments$condition <- paste(conditions, collapse = " + ")
  }
  arguments
}

# The native code derives the year and month of a date itself.
is_derived_variable <- function(expression) {
  is.call(expression) && deparse1(expression[[1L]]) %in% c("year", "month")
}

# Returns the terms of a one-sided `formula`, with the syntax that only R knows expanded to a sum.
expand_formula <- function(formula, scope) {
  find_operators <- function(expression) {
    operator <- deparse1(if (is.call(expression)) expression[[1L]] else expression)
    if (is.call(expression) && operator %in% c("+", "*", ":", "/", "(", "-", "^", "%in%")) {
      c(operator, unlist(lapply(as.list(expression)[-1L], find_operators)))
    } else if (is.numeric(expression)) {
      "1"
    } else if (operator == ".") {
      operator
    }
  }
  operators <- find_operators(formula[[2L]])
  if (!any(operators %in% c(".", "-", "^", "%in%", "1"))) {
    return(formula[[2L]])
  }
  if ("/" %in% operators) {
    stop_argument("formula", "/ cannot be combined with ., -, ^, %in% or an intercept")
  }
  if ("." %in% operators && length(scope) == 0L) {
    stop_argument("formula", ". needs a data frame as `data`")
  }
  model <- stats::terms(formula, data = if (length(scope) > 0L) scope)
  labels <- attr(model, "term.labels")
  if (attr(model, "intercept") == 0L || length(labels) == 0L) {
    stop_argument("formula", "expected an intercept and at least one term")
  }
  str2lang(paste(labels, collapse = " + "))
}

add_columns <- function(frame, columns) {
  if (length(columns) == 0L) {
    return(frame)
  }
  if (is.null(frame)) {
    frame <- list2DF(nrow = NROW(columns[[1L]]))
  }
  for (name in names(columns)) {
    if (NROW(columns[[name]]) != nrow(frame)) {
      counts <- sprintf("%d values; expected %d", NROW(columns[[name]]), nrow(frame))
      stop_argument("formula", paste(name, "has", counts))
    }
    frame[[name]] <- columns[[name]]
  }
  frame
}
