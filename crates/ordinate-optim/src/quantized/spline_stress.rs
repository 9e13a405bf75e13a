//! The fast objective: joint minimization over the configuration and the spline.

use fearless_simd::Level;
use ndarray::ArrayView2;
use ordinate_core::{Cancelled, Observer, pair_count};

use super::dissimilarities::QuantizedDissimilarities;
use super::kernel::{RELATIVE_PRECISION, StressKernel};
use super::spline::MonotoneSpline;
use super::strip::SampleTerms;
use crate::Objective;
use crate::isotonic::Block;
use crate::objective::view_configuration;

const DEFAULT_MIN_BINNED_PAIRS: usize = 1 << 18;

/// Kruskal's stress 1 with d̂ restricted to a [`MonotoneSpline`]. It is slightly above the exact
/// stress and has nearly the same minimizers.
///
/// The knot values are auxiliary parameters, so one pass over the pairs updates both them and the
/// configuration.
pub struct SplineStress<'a> {
    kernel: StressKernel<'a>,
    /// The regression after the last minimization or refit.
    pub spline: MonotoneSpline,
    /// The residuals of one tile in `stride` are binned to update the spline.
    stride: usize,
    blocks: Vec<Block>,
}

impl<'a> SplineStress<'a> {
    /// Creates the objective for the first `sample_count` samples, with an initial `spline`.
    ///
    /// # Panics
    /// Unless `sample_count` is the total or a multiple of
    /// [`QuantizedDissimilarities::PREFIX_ALIGNMENT`].
    pub fn new(
        dissimilarities: &'a QuantizedDissimilarities,
        sample_count: usize,
        spline: MonotoneSpline,
    ) -> Self {
        let kernel = StressKernel::new(dissimilarities, sample_count);
        let mut objective = Self { kernel, spline, stride: 1, blocks: Vec::new() };
        objective.set_min_binned_pairs(DEFAULT_MIN_BINNED_PAIRS);
        objective
    }

    /// Fits the spline on a systematic sample of at least `min_pair_count` pairs. Binning a residual
    /// costs more than the rest of the pair's evaluation, and a few thousand determine a knot.
    pub fn set_min_binned_pairs(&mut self, min_pair_count: usize) {
        let sample_count = self.kernel.sample_count;
        // Caps `stride` at `sample_count / 32`, so that every sample contributes: one sample's pairs
        // may be the only ones in a segment.
        let max_stride = (pair_count(sample_count) / min_pair_count).min(sample_count / 32);
        self.stride = 1 << max_stride.clamp(1, 64).ilog2();
    }

    /// Overrides the detected instruction set.
    pub fn with_simd_level(mut self, simd_level: Level) -> Self {
        self.kernel.simd_level = simd_level;
        self
    }

    /// Makes evaluations fail once `observer` requests cancellation.
    pub fn with_observer(mut self, observer: &'a dyn Observer) -> Self {
        self.kernel.observer = observer;
        self
    }

    /// Updates the spline once for fixed `points`, and returns the stress before the update.
    pub fn refit_spline(&mut self, points: ArrayView2<f64>) -> Result<f64, Cancelled> {
        self.kernel.load_points(points);
        self.run_pass()?;
        Ok(self.kernel.squared_stress().sqrt())
    }

    fn run_pass(&mut self) -> Result<(), Cancelled> {
        let quantizer = self.kernel.dissimilarities.quantizer();
        let segments = self.spline.build_segment_table(quantizer);
        self.kernel.run_pass(&segments, SampleTerms::Gradient, self.stride)?;
        self.spline.update_knot_values(quantizer, self.kernel.residual_bins(), &mut self.blocks);
        Ok(())
    }

    /// Loads the configuration in `parameters`, and returns the index of the first knot value.
    fn load_configuration(&mut self, parameters: &[f64]) -> usize {
        let sample_count = self.kernel.sample_count;
        let knot_offset = parameters.len() - self.spline.knot_values.len();
        self.kernel.load_points(view_configuration(
            parameters,
            (sample_count, knot_offset / sample_count),
        ));
        knot_offset
    }

    fn set_knot_values(&mut self, parameters: &[f64]) {
        for (value, parameter) in self.spline.knot_values.iter_mut().zip(parameters) {
            *value = parameter / self.kernel.configuration.rms_distance;
        }
    }
}

impl Objective for SplineStress<'_> {
    fn initialize_parameters(
        &mut self,
        points: ArrayView2<f64>,
        parameters: &mut Vec<f64>,
    ) -> Result<(), Cancelled> {
        self.kernel.load_points(points);
        let rms_distance = self.kernel.configuration.rms_distance;
        parameters.extend(self.spline.knot_values.iter().map(|value| value * rms_distance));
        Ok(())
    }

    fn evaluate(
        &mut self,
        parameters: &mut [f64],
        gradient: &mut [f64],
        inverse_hessian_diagonal: &mut [f64],
    ) -> Result<f64, Cancelled> {
        let knot_offset = self.load_configuration(parameters);
        let quantizer = self.kernel.dissimilarities.quantizer();
        self.spline.project_knot_values(
            quantizer,
            &mut parameters[knot_offset..],
            &mut self.blocks,
        );
        self.set_knot_values(&parameters[knot_offset..]);
        self.run_pass()?;
        self.kernel.write_gradient(gradient, inverse_hessian_diagonal);

        // The knots use the projected gradient, from the step to the updated spline.
        let rms_distance = self.kernel.configuration.rms_distance;
        let curvature_per_pair = 2.0 * self.kernel.bin_scale()
            / (self.kernel.pair_weight() * rms_distance * rms_distance);
        let knots = self.spline.knot_values.iter().zip(&self.spline.knot_weights);
        for (index, (value, weight)) in (knot_offset..).zip(knots) {
            let curvature = curvature_per_pair * weight;
            gradient[index] = curvature * (parameters[index] - value * rms_distance);
            inverse_hessian_diagonal[index] = 1.0 / curvature;
        }
        Ok(self.kernel.squared_stress())
    }

    fn finalize(&mut self, parameters: &[f64]) {
        let knot_offset = self.load_configuration(parameters);
        self.set_knot_values(&parameters[knot_offset..]);
    }

    fn relative_precision(&self) -> f64 {
        RELATIVE_PRECISION
    }
}
