//! Permutation tests of the terms of a linear model, on samples or on the centroids of units.

mod gram;
mod residuals;
mod units;

pub(crate) use gram::Gram;
pub(crate) use residuals::{ResidualTest, TestedTerm};
pub(crate) use units::{PlotCentroids, UnitCentroids, UnitModel};
