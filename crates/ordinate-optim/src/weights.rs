//! Weights of points that each represent several identical samples.

use crate::simd::{AlignedVector, LANES};

/// The number of identical samples at each point, with the points in the order of a priority sample
/// (Duffield, Lund and Thorup 2007): by descending multiplicity / u, for uniform random u.
#[derive(Clone, Debug)]
pub struct Multiplicities {
    /// The multiplicity of each point.
    pub counts: Vec<u32>,
    /// The priority of each point, descending.
    pub priorities: Vec<f64>,
}

impl Multiplicities {
    /// Returns integer weights with which the first `point_count` points estimate sums over all
    /// samples. For all points, they are the multiplicities.
    pub fn compute_weights(&self, point_count: usize) -> Vec<f64> {
        let threshold = self.priorities.get(point_count).map_or(0.0, |priority| priority.round());
        self.counts[..point_count].iter().map(|&count| f64::from(count).max(threshold)).collect()
    }
}

/// Packs `weights` into vectors, padded with zeros.
pub(crate) fn pack_weights(weights: &[f64]) -> Vec<AlignedVector> {
    let pack_chunk = |chunk: &[f64]| {
        AlignedVector(std::array::from_fn(|lane| chunk.get(lane).map_or(0.0, |&x| x as f32)))
    };
    weights.chunks(LANES).map(pack_chunk).collect()
}
