//! Isotonic regression over quantization codes, which gives the stress of a large configuration.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use ndarray::{ArrayView2, s};
use ordinate_core::{Cancelled, Observer};

use super::dissimilarities::QuantizedDissimilarities;
use super::kernel::{RELATIVE_PRECISION, StressKernel};
use super::quantizer::{MISSING_CODE, OFFSET_BITS, Quantizer};
use super::spline::{MonotoneSpline, UNBOUNDED};
use super::strip::{DisparityFunction, SampleTerms};
use crate::criterion::compute_tie_tolerance;
use crate::objective::view_configuration;
use crate::simd::{LANES, widen_codes};
use crate::{Objective, StressDecomposition, Ties, isotonic};

const CODE_COUNT: usize = 1 << 16;

/// The decrease in stress from an update of the regression is predicted exactly, except at the ends
/// of ties. The prediction is final when those lower the stress by less than this.
const TIE_TOLERANCE: f64 = 3e-6;

/// The update must also lower the stress by less than this fraction, since each sample's
/// contribution is from before it.
const RELATIVE_TOLERANCE: f64 = 1e-3;

const MAX_REGRESSION_PASSES: usize = 30;

/// Kruskal's stress 1, with the isotonic regression over codes instead of individual pairs.
///
/// A block of weak ties needs no sorting: its d̂ is d clamped to an interval, whose ends take one
/// Newton step per pass. As an [`Objective`], it holds the regression fixed.
pub struct BinnedIsotonicStress<'a> {
    kernel: StressKernel<'a>,
    intervals: IntervalTable,
    /// Whether each code is a block of weak ties.
    is_tied: Vec<bool>,
    /// Whether each code is known to occur.
    is_observed: Vec<bool>,
}

/// The disparity interval of each code.
struct IntervalTable(Box<[[f32; 2]; CODE_COUNT]>);

impl<'a> BinnedIsotonicStress<'a> {
    /// Initializes the regression from `spline`, which was fitted to the stored samples, and detects
    /// ties in `sampled_values`, a sample of the dissimilarities.
    pub fn new(
        dissimilarities: &'a QuantizedDissimilarities,
        spline: &MonotoneSpline,
        sampled_values: &[f64],
        ties: Ties,
    ) -> Self {
        let quantizer = dissimilarities.quantizer();
        let segments = spline.build_segment_table(quantizer);
        let mut intervals = Vec::with_capacity(CODE_COUNT);
        dispatch!(Level::new(), simd => {
            for first_code in (0..=u16::MAX).step_by(LANES) {
                let codes = std::array::from_fn(|lane| first_code + lane as u16);
                let [lower, upper] = segments.get_intervals(simd, widen_codes(simd, &codes));
                intervals.extend((0..LANES).map(|lane| [lower[lane], upper[lane]]));
            }
        });
        let intervals = IntervalTable(intervals.try_into().expect("one interval per code"));
        let mut is_tied = match ties {
            Ties::Weak => find_tied_codes(quantizer, sampled_values),
            Ties::Strong => vec![false; CODE_COUNT],
        };
        let segment_count = quantizer.knot_count() - 1;
        let mut is_observed = vec![false; segment_count << OFFSET_BITS];
        for segment in (0..segment_count).filter(|&segment| quantizer.is_tie_block(segment)) {
            is_tied[segment << OFFSET_BITS] = true;
            is_observed[segment << OFFSET_BITS] = true;
        }
        let kernel = StressKernel::new(dissimilarities, dissimilarities.stored_count());
        Self { kernel, intervals, is_tied, is_observed }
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

    /// Fits the regression to `points`, and returns the stress with each sample's contribution.
    pub fn decompose_stress(
        &mut self,
        points: ArrayView2<f64>,
    ) -> Result<StressDecomposition, Cancelled> {
        let mut stress = self.fit_regression(points.slice(s![..self.kernel.sample_count, ..]))?;
        if points.nrows() > self.kernel.sample_count {
            // The regression of the stored samples is so close that one streamed pass suffices.
            let StressKernel { dissimilarities, simd_level, observer, .. } = self.kernel;
            let previous_unit = self.kernel.configuration.rms_distance;
            self.kernel = StressKernel::new(dissimilarities, points.nrows());
            (self.kernel.simd_level, self.kernel.observer) = (simd_level, observer);
            self.kernel.load_points(points);
            let factor = (previous_unit / self.kernel.configuration.rms_distance) as f32;
            self.intervals.0.as_flattened_mut().iter_mut().for_each(|end| *end *= factor);
            stress = self.fit_regression(points)?;
        }
        let kernel = &self.kernel;
        let sum_of_squares = 2.0 * kernel.pair_weight() * kernel.squared_stress();
        let compute_goodness = |i| {
            stress
                * (kernel.get_sample_sum_of_squares(i) / sum_of_squares.max(f64::MIN_POSITIVE))
                    .sqrt()
        };
        // The residuals are orthogonal to d̂ and sum to zero, so R² = 1 − stress² / var(d).
        let distance_variance = 1.0 - kernel.mean_distance().powi(2);
        Ok(StressDecomposition {
            stress,
            goodness: (0..kernel.sample_count).map(compute_goodness).collect(),
            linear_r2: (1.0 - stress * stress / distance_variance.max(f64::EPSILON)).max(0.0),
        })
    }

    /// Returns the stress of `points` under the fitted regression.
    fn fit_regression(&mut self, points: ArrayView2<f64>) -> Result<f64, Cancelled> {
        self.kernel.load_points(points);
        let mut stress = 0.0;
        for _ in 0..MAX_REGRESSION_PASSES {
            self.kernel.run_pass(&self.intervals, SampleTerms::Squares, 1)?;
            let (initial, pair_count) = (self.kernel.squared_stress(), self.kernel.pair_weight());
            let [decrease, tie_decrease] = self.update_regression().map(|sum| sum / pair_count);
            stress = (initial - decrease).max(0.0).sqrt();
            if (stress * stress + tie_decrease).sqrt() - stress < TIE_TOLERANCE
                && initial.sqrt() - stress < (RELATIVE_TOLERANCE * stress).max(TIE_TOLERANCE)
            {
                break;
            }
        }
        Ok(stress)
    }

    /// Returns d̂ for `dissimilarity` and a `distance` in the last evaluated configuration.
    pub fn get_disparity(&self, dissimilarity: f64, distance: f64) -> f64 {
        let mut code = [0];
        self.kernel.dissimilarities.quantizer().encode(&[dissimilarity], &mut code);
        let [lower, upper] = self.intervals.0[usize::from(code[0])]
            .map(|end| f64::from(end) * self.kernel.configuration.rms_distance);
        distance.max(lower).min(upper)
    }

    /// Runs PAVA on the last pass's bins, and returns the predicted decrease in Σ(d − d̂)², and the
    /// part of it that is due to the ends of ties.
    fn update_regression(&mut self) -> [f64; 2] {
        let bins = self.kernel.residual_bins();
        let (mut previous, mut targets, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let mut tie_indices = Vec::new();
        for (code, is_observed) in self.is_observed.iter_mut().enumerate() {
            let bins_by_sign = [bins[2 * code], bins[2 * code + 1]];
            *is_observed |= bins_by_sign[0].count() + bins_by_sign[1].count() > 0.0;
            if *is_observed {
                // For weak ties, negative residuals update the lower end and positive ones the upper.
                let groups = bins_by_sign.chunks(if self.is_tied[code] { 1 } else { 2 });
                for (group, end) in groups.zip(self.intervals.0[code]) {
                    let weight = group.iter().map(|bin| bin.count()).sum::<f64>().max(1e-3);
                    let residual_sum: f64 = group.iter().map(|bin| bin.residual_sum()).sum();
                    if self.is_tied[code] && end < UNBOUNDED / 2.0 {
                        tie_indices.push(previous.len());
                    }
                    previous.push(f64::from(end));
                    targets.push(f64::from(end) + residual_sum / weight);
                    weights.push(weight);
                }
            }
        }
        let mut fitted = targets.clone();
        isotonic::fit_weighted(&mut fitted, &weights, &mut Vec::new());
        let compute_loss = |i: usize, value: f64| weights[i] * (targets[i] - value).powi(2);
        let finite = (0..previous.len()).filter(|&i| previous[i] < f64::from(UNBOUNDED) / 2.0);
        let decrease =
            finite.map(|i| compute_loss(i, previous[i]) - compute_loss(i, fitted[i])).sum();
        let tie_terms =
            tie_indices.into_iter().map(|i| weights[i] * (fitted[i] - previous[i]).powi(2));
        let tie_decrease = tie_terms.sum();

        let mut ends = fitted.iter().map(|&end| end as f32);
        let mut upper = 0.0;
        for (code, &is_observed) in self.is_observed.iter().enumerate() {
            let lower = is_observed.then(|| ends.next()).flatten().unwrap_or(upper);
            upper =
                (is_observed && self.is_tied[code]).then(|| ends.next()).flatten().unwrap_or(lower);
            self.intervals.0[code] = [lower, upper];
        }
        [decrease, tie_decrease]
    }
}

/// Returns whether one value dominates each code in `sampled_values` (Boyer-Moore majority vote).
fn find_tied_codes(quantizer: &Quantizer, sampled_values: &[f64]) -> Vec<bool> {
    let mut codes = vec![MISSING_CODE; sampled_values.len()];
    quantizer.encode(sampled_values, &mut codes);
    let tolerance = compute_tie_tolerance(sampled_values);
    let mut votes = vec![(0.0, 0u32, 0u32); CODE_COUNT];
    for (&value, code) in sampled_values.iter().zip(codes) {
        let (candidate, margin, count) = &mut votes[usize::from(code)];
        *candidate = if *margin == 0 { value } else { *candidate };
        *margin = if (value - *candidate).abs() <= tolerance { *margin + 1 } else { *margin - 1 };
        *count += 1;
    }
    votes.iter().map(|&(_, margin, count)| margin > 1 && 4 * margin > count).collect()
}

impl Objective for BinnedIsotonicStress<'_> {
    fn evaluate(
        &mut self,
        parameters: &mut [f64],
        gradient: &mut [f64],
        inverse_hessian_diagonal: &mut [f64],
    ) -> Result<f64, Cancelled> {
        let n = self.kernel.sample_count;
        self.kernel.load_points(view_configuration(parameters, (n, parameters.len() / n)));
        self.kernel.run_pass(&self.intervals, SampleTerms::Gradient, 64)?;
        self.kernel.write_gradient(gradient, inverse_hessian_diagonal);
        // d̂ scales with the configuration, so the gradient's radial component is projected out.
        let configuration = &self.kernel.configuration;
        let get_coordinate = |i: usize| {
            f64::from(configuration.get_coordinate(i / configuration.k, i % configuration.k))
        };
        let product: f64 = gradient.iter().enumerate().map(|(i, g)| g * get_coordinate(i)).sum();
        let radial_component = product * 2.0 / (self.kernel.total_weight - 1.0);
        for (i, g) in gradient.iter_mut().enumerate() {
            *g -=
                radial_component * self.kernel.get_weight(i / configuration.k) * get_coordinate(i);
        }
        Ok(self.kernel.squared_stress())
    }

    fn relative_precision(&self) -> f64 {
        RELATIVE_PRECISION
    }
}

impl DisparityFunction for IntervalTable {
    const BIN_COUNT: usize = 2 * CODE_COUNT;

    #[inline(always)]
    fn get_intervals<S: Simd>(&self, simd: S, codes: u32x16<S>) -> [f32x16<S>; 2] {
        let mut intervals = [[0.0; 2]; LANES];
        for (interval, code) in intervals.iter_mut().zip(codes.to_array()) {
            *interval = self.0[code as usize % CODE_COUNT];
        }
        let (first, second) = intervals.as_flattened().split_at(LANES);
        f32x16::from_slice(simd, first).deinterleave(f32x16::from_slice(simd, second)).into()
    }

    #[inline(always)]
    fn get_bin_indices<S: Simd>(_: S, codes: u32x16<S>, residuals: f32x16<S>) -> u32x16<S> {
        residuals.simd_gt(0.0).select((codes << 1) + 1, codes << 1)
    }
}
