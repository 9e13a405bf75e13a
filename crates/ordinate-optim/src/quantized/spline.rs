//! A monotone linear spline for d̂, small enough to evaluate from SIMD registers.

use ordinate_core::Silent;

use super::bins::ResidualBin;
use super::quantizer::{CODES_PER_SEGMENT, MAX_KNOTS, Quantizer};
use super::segment_table::{BINS_PER_SEGMENT, SegmentTable};
use crate::DisparityBounds;
use crate::isotonic::{self, Block};

/// Represents an infinite upper bound, but stays finite in products.
pub(super) const UNBOUNDED: f32 = 1e20;

/// d̂ at each knot of a [`Quantizer`], in units of the configuration's root mean square distance.
#[derive(Clone, Debug, PartialEq)]
pub struct MonotoneSpline {
    pub(super) knot_values: Vec<f64>,
    /// The sum over pairs of each knot's basis function.
    pub(super) knot_weights: Vec<f64>,
    bounds: Option<DisparityBounds>,
}

impl MonotoneSpline {
    /// Creates the initial spline, with d̂ proportional to δ.
    pub fn linear(quantizer: &Quantizer, bounds: Option<DisparityBounds>) -> Self {
        let mut knot_values: Vec<f64> = (0..quantizer.knot_count())
            .map(|knot| quantizer.get_scaled_dissimilarity(knot))
            .collect();
        let median = knot_values[knot_values.len() / 2].max(1e-6);
        knot_values.iter_mut().for_each(|value| *value *= 0.8 / median);
        Self { knot_weights: vec![1.0; knot_values.len()], knot_values, bounds }
    }

    /// Removes the disparity bounds from subsequent updates.
    pub fn remove_bounds(&mut self) {
        self.bounds = None;
    }

    /// Projects `knot_values` onto the non-decreasing sequences that satisfy the bounds.
    pub(super) fn project_knot_values(
        &self,
        quantizer: &Quantizer,
        knot_values: &mut [f64],
        blocks: &mut Vec<Block>,
    ) {
        if let Some(bounds) = self.bounds {
            let mut intervals = [[0.0; 2]; MAX_KNOTS];
            for (knot, interval) in intervals[..knot_values.len()].iter_mut().enumerate() {
                *interval = bounds.get_interval(quantizer.get_scaled_dissimilarity(knot));
            }
            let last = knot_values.len() - 1;
            let scale = (knot_values[last] / intervals[last][1]).max(f64::MIN_POSITIVE);
            let get_weight = |knot: usize| self.knot_weights[knot];
            isotonic::fit_bounded(
                knot_values,
                get_weight,
                |knot| intervals[knot],
                scale,
                blocks,
                &Silent,
            )
            .expect("`Silent` never cancels");
        } else if !knot_values.is_sorted() {
            isotonic::fit_weighted(knot_values, &self.knot_weights, blocks);
        }
    }

    /// Adds to each knot value the weighted mean residual over its support. This is a majorization
    /// step towards the least-squares spline, and a Newton step at the ends of a tie block.
    pub(super) fn update_knot_values(
        &mut self,
        quantizer: &Quantizer,
        bins: &[ResidualBin],
        blocks: &mut Vec<Block>,
    ) {
        let mut residual_sums = [0.0; MAX_KNOTS];
        // The prior weight keeps a knot without pairs at its value, up to the projection.
        self.knot_weights.fill(0.1);
        let segments = bins.chunks(BINS_PER_SEGMENT).take(quantizer.knot_count() - 1);
        for (segment, bins) in segments.enumerate() {
            for (bin_index, bin) in bins.iter().enumerate() {
                let t = (bin_index as f64 + 0.5) / BINS_PER_SEGMENT as f64;
                let t = if quantizer.is_tie_block(segment) { f64::from(t > 0.5) } else { t };
                for (knot, basis_value) in [(segment, 1.0 - t), (segment + 1, t)] {
                    self.knot_weights[knot] += basis_value * bin.count();
                    residual_sums[knot] += basis_value * bin.residual_sum();
                }
            }
        }
        let mut knot_values = std::mem::take(&mut self.knot_values);
        for ((value, sum), weight) in
            knot_values.iter_mut().zip(residual_sums).zip(&self.knot_weights)
        {
            *value += sum / weight;
        }
        self.project_knot_values(quantizer, &mut knot_values, blocks);
        self.knot_values = knot_values;
    }

    pub(crate) fn build_segment_table(&self, quantizer: &Quantizer) -> SegmentTable {
        let (mut intercepts, mut slopes) = ([0.0; MAX_KNOTS], [UNBOUNDED; MAX_KNOTS]);
        let last_segment = self.knot_values.len() - 2;
        for (segment, &[start, end]) in self.knot_values.array_windows().enumerate() {
            // Without bounds, the interval of a tie block at either extreme is one-sided.
            let is_one_sided = quantizer.is_tie_block(segment) && self.bounds.is_none();
            let intercept = if is_one_sided && segment == 0 { 0.0 } else { start };
            intercepts[segment] = intercept as f32;
            if !(is_one_sided && segment == last_segment) {
                slopes[segment] = (end - intercept) as f32 / CODES_PER_SEGMENT as f32;
            }
        }
        SegmentTable::new(intercepts, slopes)
    }
}
