\name{ordinate-package}
\alias{ordinate-package}
\docType{package}
\title{Ordination and Permutation Tests of Community Tables}
\description{
\code{\link{metaMDS}} replaces vegan's function of that name. Every command of the
\command{ordinate} program is a function with its flags as arguments, its defaults and, for a given
\code{seed}, its numbers. \code{NULL} stands for the default.

Attaching the package does not mask a function that has the name of a command, such as
\code{stats::dist} or vegan's \code{envfit}. Write \code{ordinate::envfit} for the command.
}
\section{Inputs}{
A data frame, matrix or sparse matrix with samples in rows, a \code{dist}, a phyloseq object, a
result, or the path of a file or result directory. Metadata join by id if both sides have ids, and
otherwise by row. Ids are row names, or a column of distinct labels.
}
\section{Formulas}{
The left side is the input. Variables on the right are found in \code{data}, then among those of
the input, then in the environment of the formula. In \code{a/b}, \code{b} is a random factor.
}
\section{Conditions}{
Errors have the class \code{ordinate_error}, and the field \code{argument} if one is at fault.
Warnings have the class \code{ordinate_warning} and the field \code{code}. Progress is a message
every \code{getOption("ordinate.progress_interval")} seconds.
}
\examples{
set.seed(1)
comm <- matrix(rpois(240, rep(c(2, 9, 9, 3), each = 10)), 20)
meta <- data.frame(habitat = rep(c("pool", "riffle"), each = 10))
permanova(comm ~ habitat, data = meta)
}
