\name{read_data}
\alias{read_data}
\title{Read a Community Table or Dissimilarities}
\description{Reads a file in any format that the commands accept.}
\usage{read_data(path, ..., sparse = FALSE)}
\arguments{
\item{path}{A file or a result directory.}
\item{...}{The reading and selection arguments of \code{\link{describe}}.}
\item{sparse}{Whether a table is returned as a sparse matrix.}
}
\value{
A list of \code{data}, which is a matrix with samples in rows, a \code{dist} or a data frame of
mixed variables, and \code{metadata}, a data frame.
}
