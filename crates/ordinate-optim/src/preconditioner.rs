//! An approximate inverse Hessian of stress, with one block for each sample.

use ndarray::ArrayView2;

use crate::simd::{specialize_dimensions, with_dimensions};

/// The share of a sample's curvature that is equal in all directions, however far out it lies.
const MIN_ISOTROPIC_SHARE: f64 = 0.02;

/// A pair resists only a move along the line between its samples. For a sample at x from the
/// centroid, in a configuration of variance v, those lines average to the curvature
/// (v·I + k·xxᵀ) / (v + |x|²), so an outlying sample moves sideways far more easily than outwards.
pub(crate) struct Preconditioner<'a> {
    diagonal: &'a [f64],
    k: usize,
    /// The centred coordinates.
    offsets: Vec<f64>,
    /// For each sample, a and b of the inverse block a·I − b·xxᵀ.
    coefficients: Vec<[f64; 2]>,
}

impl<'a> Preconditioner<'a> {
    /// `diagonal` is the objective's isotropic estimate, for `points` and any other parameters.
    pub fn new(points: ArrayView2<f64>, diagonal: &'a [f64]) -> Self {
        let (n, k) = points.dim();
        let mut offsets = points.as_standard_layout().as_slice().expect("standard layout").to_vec();
        for (axis, column) in points.columns().into_iter().enumerate() {
            let mean = column.sum() / n as f64;
            offsets.chunks_exact_mut(k).for_each(|point| point[axis] -= mean);
        }
        let sum_squares = |values: &[f64]| ndarray::aview1(values).dot(&ndarray::aview1(values));
        let variance = (sum_squares(&offsets) / n as f64).max(f64::MIN_POSITIVE);
        let invert_block = |point: &[f64]| {
            let radial = (1.0 - MIN_ISOTROPIC_SHARE) * point.iter().map(|x| x * x).sum::<f64>();
            let total = radial / (1.0 - MIN_ISOTROPIC_SHARE) + variance;
            // The Sherman-Morrison formula.
            let (isotropic, rank_one) =
                (total / (total - radial), k as f64 * (1.0 - MIN_ISOTROPIC_SHARE));
            [isotropic, isotropic * rank_one / (total + (k - 1) as f64 * radial)]
        };
        let coefficients = offsets.chunks_exact(k).map(invert_block).collect();
        Self { diagonal, k, offsets, coefficients }
    }

    /// Multiplies `vector` by `factor` and the inverse Hessian.
    pub fn apply_to(&self, vector: &mut [f64], factor: f64) {
        vector.iter_mut().zip(self.diagonal).for_each(|(x, inverse)| *x *= factor * inverse);
        with_dimensions!(self.k, K => {
            let k = specialize_dimensions::<K>(self.k);
            let blocks = self.offsets.chunks_exact(k).zip(&self.coefficients);
            for (values, (point, [a, b])) in vector.chunks_exact_mut(k).zip(blocks) {
                let product: f64 = values.iter().zip(point).map(|(value, x)| value * x).sum();
                values.iter_mut().zip(point).for_each(|(value, x)| *value = a * *value - b * product * x);
            }
        }; 2, 3);
    }
}
