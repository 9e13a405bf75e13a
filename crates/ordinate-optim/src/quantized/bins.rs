//! Sums of residuals by dissimilarity, from which the regression is updated.

use fearless_simd::{f32x16, prelude::*, u32x16};

use super::dissimilarities::TILE_ROWS;
use crate::simd::LANES;

/// The count and the sum of the nonzero residuals in one bin. Fixed-point addition is associative,
/// so the totals do not depend on the thread count.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(super) struct ResidualBin {
    count: i64,
    fixed_point_sum: i64,
}

impl ResidualBin {
    /// A residual saturates `i32` from a normalized distance of 512, which only a degenerate
    /// configuration of over 500,000 samples reaches.
    const FIXED_POINT_SCALE: f32 = (1 << 22) as f32;

    pub fn count(self) -> f64 {
        self.count as f64
    }

    /// Σ(d − d̂).
    pub fn residual_sum(self) -> f64 {
        self.fixed_point_sum as f64 / f64::from(Self::FIXED_POINT_SCALE)
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.fixed_point_sum += other.fixed_point_sum;
    }
}

/// Buffers the nonzero residuals for the scatter-add into bins, which cannot be vectorized.
pub(super) struct ScatterBuffer {
    bin_indices: [u32; Self::CAPACITY],
    residuals: [i32; Self::CAPACITY],
    weights: [f32; Self::CAPACITY],
    length: usize,
}

impl ScatterBuffer {
    const CAPACITY: usize = 512;

    pub fn new() -> Self {
        Self { bin_indices: [0; _], residuals: [0; _], weights: [0.0; _], length: 0 }
    }

    /// Appends the nonzero `residuals`. `weights` are whole numbers, and are read if `WEIGHTED`.
    #[inline(always)]
    pub fn push<S: Simd, const WEIGHTED: bool>(
        &mut self,
        simd: S,
        bin_indices: u32x16<S>,
        residuals: f32x16<S>,
        weights: f32x16<S>,
    ) {
        // Compression across several registers is slow, so each is compressed separately.
        let (width, mut length) = (S::f32s::LEN, self.length);
        for first_lane in (0..LANES).step_by(width) {
            let lanes = first_lane..first_lane + width;
            let residuals = S::f32s::from_slice(simd, &residuals.as_slice()[lanes.clone()]);
            let is_nonzero = residuals.simd_ne(0.0);
            let fixed_point: S::i32s = (residuals * ResidualBin::FIXED_POINT_SCALE).to_int();
            fixed_point.compress(is_nonzero).store_slice(&mut self.residuals[length..][..width]);
            S::u32s::from_slice(simd, &bin_indices.as_slice()[lanes.clone()])
                .compress(is_nonzero)
                .store_slice(&mut self.bin_indices[length..][..width]);
            if WEIGHTED {
                S::f32s::from_slice(simd, &weights.as_slice()[lanes])
                    .compress(is_nonzero)
                    .store_slice(&mut self.weights[length..][..width]);
            }
            length += is_nonzero.to_bitmask().count_ones() as usize;
        }
        self.length = length;
    }

    /// Whether another tile might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.length > Self::CAPACITY - TILE_ROWS * LANES
    }

    /// Moves the entries to `bins`, whose length is a power of two.
    #[inline(always)]
    pub fn flush<const WEIGHTED: bool>(&mut self, bins: &mut [ResidualBin]) {
        let entries = self.bin_indices[..self.length].iter().zip(&self.residuals);
        for ((&index, &residual), &weight) in entries.zip(&self.weights) {
            let count = if WEIGHTED { weight as i64 } else { 1 };
            bins[index as usize & (bins.len() - 1)]
                .merge(ResidualBin { count, fixed_point_sum: count * i64::from(residual) });
        }
        self.length = 0;
    }
}
