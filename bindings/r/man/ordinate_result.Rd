\name{ordinate_result}
\alias{ordinate_result}
\alias{save_result}
\alias{load_result}
\alias{describe_methods}
\title{Results, and Their Files}
\description{
A result is a list of the tables of its result directory as data frames, the fields of
\file{result.json}, and \code{warnings}. \code{table} is its main table.
Printing shows the summary, and \code{plot} draws the figure with the arguments of
\code{\link{plot}}. A result survives \code{saveRDS}.
}
\usage{
save_result(x, path, force = FALSE, no_report = FALSE, dpi = NULL)
load_result(path)
describe_methods(x)
}
\arguments{
\item{x}{A result. \code{save_result} also takes a figure or a report.}
\item{path}{A result directory; for a figure, a file ending in .svg, .png or .pdf; for a report,
  one ending in .html.}
\item{force}{Replace the result of another command too, unless \code{x} was computed from it.}
\item{no_report}{Do not write \file{report.html}.}
\item{dpi}{The resolution of a PNG.}
}
\value{
\code{save_result} returns the path, \code{load_result} the result, and \code{describe_methods} a
methods paragraph with references.
}
