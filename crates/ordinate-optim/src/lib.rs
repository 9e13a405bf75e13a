//! Stress functions, their gradients and their minimization from one initial configuration.
//!
//! For a pair of samples, δ is the dissimilarity, d the distance in the configuration, and d̂ the
//! disparity: the regression of d on δ. [`minimize`] runs L-BFGS on one of three [`Objective`]s:
//!
//! - [`ExactStress`] evaluates any [`StressCriterion`] in `f64`, on [`RankedDissimilarities`].
//! - [`SplineStress`] approximates Kruskal's stress 1 with a [`MonotoneSpline`] for d̂. It runs a
//!   SIMD kernel over [`QuantizedDissimilarities`], which take two bytes per pair.
//! - [`BinnedIsotonicStress`] runs the same kernel with one disparity per quantization code.
//!
//! [`Locator`] minimizes stress over the position of one sample, with all others fixed.

mod cancellation;
mod convergence;
mod criterion;
mod exact;
mod isotonic;
mod lbfgs;
mod locator;
mod objective;
mod preconditioner;
mod quantized;
mod simd;
#[cfg(test)]
mod test_support;
mod weights;

pub use cancellation::check_cancelled;
pub use convergence::{ConvergenceCriteria, TerminationReason};
pub use criterion::{Model, StressCriterion, StressFormula, Ties, UnknownVariant};
pub use exact::{ExactStress, RankedDissimilarities};
pub use isotonic::DisparityBounds;
pub use lbfgs::{MinimizationResult, minimize};
pub use locator::{CandidatePosition, DisparityTargets, Locator};
pub use objective::{Objective, ShepardPair, StressDecomposition};
pub use quantized::{
    BinnedIsotonicStress, MISSING_CODE, MonotoneSpline, NeighbourGraph, QuantizedDissimilarities,
    Quantizer, SplineStress,
};
pub use simd::{MAX_DIMENSIONS, detect_simd_levels};
pub use strum::VariantNames;
pub use weights::Multiplicities;
