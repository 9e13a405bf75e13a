\name{metaMDS}
\alias{metaMDS}
\title{Non-Metric Multidimensional Scaling with the Interface of vegan}
\description{
Runs \code{\link{nmds}} with the arguments of vegan's \code{metaMDS}, and returns a result that
vegan's functions accept. The seed is drawn from R's generator, so \code{set.seed} applies. An
argument that cannot be honoured is an error.
}
\usage{
metaMDS(comm, distance = "bray", k = 2, try = 20, trymax = 20,
  engine = c("monoMDS", "isoMDS"), autotransform = TRUE, noshare = FALSE,
  wascores = TRUE, expand = TRUE, trace = 1, plot = FALSE, previous.best, ...)
}
\arguments{
\item{comm}{A community table or dissimilarities: any input of \link{ordinate-package}.}
\item{distance}{The dissimilarity index.}
\item{k}{The number of dimensions.}
\item{try, trymax}{The minimum and maximum numbers of random starts.}
\item{engine}{Only \code{"monoMDS"}, whose models are the ones fitted.}
\item{autotransform}{Whether large counts get the square root and Wisconsin standardization.}
\item{noshare}{Whether to use step-across dissimilarities, or the proportion of pairs without a
  shared species above which to use them.}
\item{wascores, expand}{Whether to return species scores, and whether to expand them.}
\item{trace}{Above 0, shows progress and one line about the result.}
\item{plot}{Only \code{FALSE}.}
\item{previous.best}{An earlier result or a matrix of coordinates to start from.}
\item{...}{vegan's \code{binary}, \code{na.rm}, \code{pseudocount}, \code{distfun},
  \code{zerodist}, \code{commname}, \code{model}, \code{threshold}, \code{maxit}, \code{weakties},
  \code{stress}, \code{smin}, \code{sfgrmin}, \code{sratmax}, \code{pc}, \code{halfchange} and
  \code{parallel} (a number of threads), and further arguments of \code{\link{nmds}}, such as
  \code{seed}.}
}
\value{
An object of the classes \code{metaMDS} and \code{monoMDS} that every function of this package
also accepts. It has vegan's \code{points}, \code{species}, \code{stress}, \code{converged} and
\code{tries}, and also \code{seed}, \code{goodness}, \code{warnings} and \code{shepard}: the
Shepard diagram, of at most 10,000 pairs. \code{diss}, \code{dist} and \code{dhat} are present only
for the global model, and only if those are all the pairs.
}
\examples{
set.seed(1)
comm <- matrix(rpois(360, 40 * dnorm(outer(1:30, 1:12 * 2.5, "-") / 8)), 30)
fit <- metaMDS(comm)
head(fit$points)
}
