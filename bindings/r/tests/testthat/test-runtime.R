test_that("commands work in forked processes, and their results return", {
  expected <- fit_quietly()
  fits <- parallel::mclapply(1:2, function(index) fit_quietly(), mc.cores = 2L)
  for (fit in fits) {
    expect_identical(fit$points, expected$points)
    expect_identical(ordinate::dist(fit), ordinate::dist(expected))
  }
})

test_that("a long job shows progress, and an interrupt cancels it", {
  previous <- options(ordinate.progress_interval = 0)
  on.exit(options(previous))
  progress <- character()
  interrupt_once <- function(message) {
    if (length(progress) == 0L) {
      # R may handle the signal before the next statement, so the message is recorded first.
      progress <<- conditionMessage(message)
      tools::pskill(Sys.getpid(), tools::SIGINT)
    }
    invokeRestart("muffleMessage")
  }
  # The job would take hours to finish.
  outcome <- tryCatch(
    withCallingHandlers(nmds(comm, try = 1e6), message = interrupt_once),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  expect_match(progress, "%")
  expect_error(
    withCallingHandlers(nmds(comm, try = 1e6), message = function(message) stop("from a handler")),
    "from a handler"
  )
  expect_silent(fit_quietly(try = 50, trymax = 50))
})

test_that("attaching the package masks only metaMDS, in either order", {
  skip_if_not_installed("vegan")
  report_owners <- paste(
    "cat(sapply(c('metaMDS', 'envfit', 'procrustes', 'dist', 'plot', 'transform', 'permanova'),",
    "function(name) environmentName(environment(get(name)))))"
  )
  attach_packages <- function(names) sprintf("suppressMessages(library(%s))", names)
  expect_identical(
    run_script(attach_packages(c("vegan", "ordinate")), report_owners),
    "ordinate vegan vegan stats base base ordinate"
  )
  expect_identical(
    run_script(attach_packages(c("ordinate", "vegan")), report_owners),
    "vegan vegan vegan stats base base ordinate"
  )
  expect_identical(
    run_script(attach_packages("ordinate"), report_owners),
    "ordinate ordinate ordinate stats base base ordinate"
  )
})
