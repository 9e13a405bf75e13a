//! Kruskal's stress 1 on dissimilarities that are quantized to 16-bit codes.
//!
//! Pairs stay in matrix order, so no index arrays are needed: one SIMD pass yields the stress, its
//! gradient and the binned residuals that update the regression.

mod binned_stress;
mod bins;
mod dissimilarities;
mod kernel;
mod paths;
mod quantizer;
mod segment_table;
mod spline;
mod spline_stress;
mod strip;
#[cfg(test)]
mod tests;

pub use binned_stress::BinnedIsotonicStress;
pub use dissimilarities::QuantizedDissimilarities;
pub(crate) use dissimilarities::TILE_ROWS;
pub use paths::NeighbourGraph;
pub use quantizer::{MISSING_CODE, Quantizer};
pub(crate) use segment_table::SegmentTable;
pub use spline::MonotoneSpline;
pub use spline_stress::SplineStress;
pub(crate) use strip::DisparityFunction;
