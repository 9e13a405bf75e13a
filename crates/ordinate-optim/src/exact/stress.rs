//! The exact objective.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayView2;
use ordinate_core::{Cancelled, Observer, Silent};
use rayon::prelude::*;

use super::ranking::{PairGroup, RankedDissimilarities};
use super::regression::{RegressionInput, compute_mean};
use crate::simd::{specialize_dimensions, with_dimensions};
use crate::{
    DisparityBounds, Model, Objective, ShepardPair, StressCriterion, StressDecomposition,
    StressFormula, check_cancelled,
};

/// Added to denominators, which prevents division by zero for coincident samples.
const DENOMINATOR_EPSILON: f64 = 1e-150;

/// The exact stress of [`RankedDissimilarities`]: the root mean square of the stresses of its
/// regression groups.
#[derive(Clone)]
pub struct ExactStress<'a> {
    ranked: &'a RankedDissimilarities,
    bounds: Option<DisparityBounds>,
    observer: &'a dyn Observer,
    distances: Vec<f64>,
    disparities: Vec<f64>,
    group_terms: Vec<StressTerms>,
    /// One gradient per chunk of pairs. They are summed in a fixed order.
    partial_gradients: Vec<f64>,
}

/// The stress² of one group is `residual_sum_of_squares / denominator`.
#[derive(Clone, Copy, Default)]
struct StressTerms {
    residual_sum_of_squares: f64,
    denominator: f64,
    /// Subtracted from d in the denominator: the mean distance for stress 2, else 0.
    distance_offset: f64,
}

impl<'a> ExactStress<'a> {
    /// Allocates the evaluation buffers. `bounds` constrain the isotonic regressions.
    pub fn new(ranked: &'a RankedDissimilarities, bounds: Option<DisparityBounds>) -> Self {
        Self {
            ranked,
            bounds,
            observer: &Silent,
            distances: vec![0.0; ranked.pairs.len()],
            disparities: vec![0.0; ranked.pairs.len()],
            group_terms: vec![StressTerms::default(); ranked.groups.len()],
            partial_gradients: Vec::new(),
        }
    }

    /// Makes evaluations fail once `observer` requests cancellation.
    pub fn with_observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Returns the stress of `points`; for [`Model::Sammon`], the square root of Sammon's error.
    pub fn compute_stress(&mut self, points: ArrayView2<f64>) -> Result<f64, Cancelled> {
        let points = points.as_standard_layout();
        Ok(self.fit_disparities(points.as_slice().expect("standard layout is contiguous"))?.sqrt())
    }

    /// Returns the stress of `points` with each sample's contribution.
    pub fn decompose_stress(
        &mut self,
        points: ArrayView2<f64>,
    ) -> Result<StressDecomposition, Cancelled> {
        let stress = self.compute_stress(points)?;
        let mut contributions = vec![0.0; self.ranked.sample_count];
        // In the local model, a residual is attributed only to the sample whose regression it is in.
        let samples_per_pair = if self.ranked.criterion.model == Model::Local { 1 } else { 2 };
        for (group, terms) in self.ranked.groups.iter().zip(&self.group_terms) {
            let factor =
                1.0 / (terms.denominator * (samples_per_pair * self.group_terms.len()) as f64);
            for batch in split_range(group.pairs.clone(), self.chunk_length()) {
                check_cancelled(self.observer)?;
                for index in batch {
                    let residual = self.distances[index] - self.disparities[index];
                    let weighted_square = self.get_pair_weight(index) * residual.powi(2);
                    for &sample in &self.ranked.pairs[index][..samples_per_pair] {
                        contributions[usize::from(sample)] += factor * weighted_square;
                    }
                }
            }
        }
        let count = self.shepard_pair_count();
        Ok(StressDecomposition {
            stress,
            goodness: contributions.into_iter().map(f64::sqrt).collect(),
            linear_r2: compute_squared_correlation(
                &self.distances[..count],
                &self.disparities[..count],
            ),
        })
    }

    /// The number of points in the Shepard diagram. The local model has two per pair.
    pub fn shepard_pair_count(&self) -> usize {
        match self.ranked.criterion.model {
            Model::Hybrid { .. } => self.ranked.groups[0].pairs.end,
            _ => self.distances.len(),
        }
    }

    /// Returns one point of the Shepard diagram of the last evaluated configuration.
    pub fn get_shepard_pair(&self, index: usize) -> ShepardPair {
        ShepardPair {
            sample_indices: self.ranked.pairs[index].map(usize::from),
            dissimilarity: self.ranked.dissimilarities[index],
            distance: self.distances[index],
            disparity: self.disparities[index],
        }
    }

    fn is_sammon(&self) -> bool {
        self.ranked.criterion.model == Model::Sammon
    }

    #[inline]
    fn get_pair_weight(&self, index: usize) -> f64 {
        if self.is_sammon() { 1.0 / self.ranked.dissimilarities[index] } else { 1.0 }
    }

    /// The number of pairs per task. It depends only on the number of pairs, so sums do not depend
    /// on the thread count.
    fn chunk_length(&self) -> usize {
        self.distances.len().div_ceil(64).max(1 << 13)
    }

    /// Computes d and d̂ for row-major `points`, and returns stress².
    fn fit_disparities(&mut self, points: &[f64]) -> Result<f64, Cancelled> {
        let Self { ranked, bounds, observer, .. } = *self;
        let (k, chunk_length) = (points.len() / ranked.sample_count, self.chunk_length());
        let chunks =
            self.distances.par_chunks_mut(chunk_length).zip(ranked.pairs.par_chunks(chunk_length));
        chunks.try_for_each(|(output, pairs)| {
            with_dimensions!(k, K => dispatch!(Level::new(), _ => compute_distances::<K>(points, k, pairs, output)));
            check_cancelled(observer)
        })?;

        let mut remaining = self.disparities.as_mut_slice();
        let split_group = |group: &PairGroup| remaining.split_off_mut(..group.pairs.len());
        let disparities: Vec<&mut [f64]> = ranked.groups.iter().filter_map(split_group).collect();
        let groups = (&ranked.groups, disparities, &mut self.group_terms).into_par_iter();
        let groups_per_task = chunk_length * ranked.groups.len() / ranked.pairs.len();
        groups.with_min_len(groups_per_task).try_for_each_init(
            Vec::new,
            |blocks, (group, disparities, terms)| {
                let input = RegressionInput {
                    dissimilarities: &ranked.dissimilarities[group.pairs.clone()],
                    distances: &self.distances[group.pairs.clone()],
                    ties: ranked.criterion.ties,
                    bounds,
                    observer,
                };
                input.fit_disparities(&group.regression, disparities, blocks)?;
                check_cancelled(observer)?;
                *terms = StressTerms::new(ranked.criterion, input.distances, disparities);
                Ok(())
            },
        )?;
        let squared_stresses = self.group_terms.iter().map(StressTerms::squared_stress);
        Ok(squared_stresses.sum::<f64>() / self.group_terms.len() as f64)
    }

    /// Adds the terms of `pair_range` to `gradient`. d̂ is a projection of d, so it is treated as
    /// constant (envelope theorem).
    #[inline(always)]
    fn accumulate_gradient<const K: usize>(
        &self,
        points: &[f64],
        pair_range: Range<usize>,
        gradient: &mut [f64],
    ) {
        const BATCH_SIZE: usize = 128;
        let k = specialize_dimensions::<K>(points.len() / self.ranked.sample_count);
        let (groups, is_sammon) = (&self.ranked.groups, self.is_sammon());
        let first_group = groups.partition_point(|group| group.pairs.end <= pair_range.start);
        for (group, terms) in groups.iter().zip(&self.group_terms).skip(first_group) {
            let factor = 2.0 / (terms.denominator * groups.len() as f64);
            // Sammon's denominator does not depend on d.
            let squared_stress = if is_sammon { 0.0 } else { terms.squared_stress() };
            let overlap =
                group.pairs.start.max(pair_range.start)..group.pairs.end.min(pair_range.end);
            for batch in split_range(overlap, BATCH_SIZE) {
                // A separate loop from the scatter-add, so that the divisions are vectorized.
                let mut coefficients = [0.0; BATCH_SIZE];
                let values =
                    self.distances[batch.clone()].iter().zip(&self.disparities[batch.clone()]);
                for (coefficient, (d, disparity)) in coefficients.iter_mut().zip(values) {
                    let derivative = (d - disparity) - squared_stress * (d - terms.distance_offset);
                    // Sammon's weight is 1/δ, and d̂ = δ.
                    let inverse_weight = if is_sammon { *disparity } else { 1.0 };
                    *coefficient =
                        factor * derivative / ((d + DENOMINATOR_EPSILON) * inverse_weight);
                }
                for (pair, coefficient) in self.ranked.pairs[batch].iter().zip(coefficients) {
                    let [i, j] = pair.map(|sample| usize::from(sample) * k);
                    let mut term = [0.0; K];
                    for ((term, a), b) in
                        term.iter_mut().zip(&points[i..][..k]).zip(&points[j..][..k])
                    {
                        *term = coefficient * (a - b);
                    }
                    gradient[i..][..k].iter_mut().zip(term).for_each(|(sum, term)| *sum += term);
                    gradient[j..][..k].iter_mut().zip(term).for_each(|(sum, term)| *sum -= term);
                }
            }
        }
    }
}

impl Objective for ExactStress<'_> {
    fn initialize_parameters(
        &mut self,
        points: ArrayView2<f64>,
        parameters: &mut Vec<f64>,
    ) -> Result<(), Cancelled> {
        // Only Sammon's error depends on the scale of the configuration: start at the optimal scale.
        if self.is_sammon() {
            self.compute_stress(points)?;
            let pairs = self.distances.iter().zip(&self.disparities);
            let weighted_squares: f64 = pairs.map(|(d, dissimilarity)| d * d / dissimilarity).sum();
            let scale =
                self.distances.iter().sum::<f64>() / weighted_squares.max(f64::MIN_POSITIVE);
            parameters.iter_mut().for_each(|x| *x *= scale);
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        parameters: &mut [f64],
        gradient: &mut [f64],
        inverse_hessian_diagonal: &mut [f64],
    ) -> Result<f64, Cancelled> {
        let squared_stress = self.fit_disparities(parameters)?;
        let (n, pair_count, chunk_length) =
            (self.ranked.sample_count, self.distances.len(), self.chunk_length());
        let mut partials = std::mem::take(&mut self.partial_gradients);
        partials.resize(pair_count.div_ceil(chunk_length) * parameters.len(), 0.0);
        partials.par_chunks_mut(parameters.len()).enumerate().try_for_each(
            |(chunk, partial)| {
                partial.fill(0.0);
                let pair_range = chunk * chunk_length..pair_count.min((chunk + 1) * chunk_length);
                with_dimensions!(parameters.len() / n, K => dispatch!(Level::new(), _ => {
                    self.accumulate_gradient::<K>(parameters, pair_range, partial)
                }));
                check_cancelled(self.observer)
            },
        )?;
        gradient.fill(0.0);
        for partial in partials.chunks(parameters.len()) {
            gradient.iter_mut().zip(partial).for_each(|(sum, partial)| *sum += partial);
        }
        self.partial_gradients = partials;
        let denominator: f64 = self.group_terms.iter().map(|terms| terms.denominator).sum();
        let squared_scale = if self.is_sammon() {
            denominator * denominator / pair_count as f64
        } else {
            denominator
        };
        inverse_hessian_diagonal.fill(squared_scale * n as f64 / (4.0 * pair_count as f64));
        Ok(squared_stress)
    }

    fn relative_precision(&self) -> f64 {
        1e-13
    }
}

impl StressTerms {
    fn new(criterion: StressCriterion, distances: &[f64], disparities: &[f64]) -> Self {
        if criterion.model == Model::Sammon {
            let pairs = distances.iter().zip(disparities);
            return Self {
                residual_sum_of_squares: pairs
                    .map(|(d, disparity)| (d - disparity).powi(2) / disparity)
                    .sum(),
                denominator: disparities.iter().sum(),
                distance_offset: 0.0,
            };
        }
        let distance_offset =
            if criterion.formula == StressFormula::Two { compute_mean(distances) } else { 0.0 };
        Self {
            residual_sum_of_squares: sum_squared_differences(distances, |index| disparities[index]),
            denominator: sum_squared_differences(distances, |_| distance_offset)
                + DENOMINATOR_EPSILON,
            distance_offset,
        }
    }

    fn squared_stress(&self) -> f64 {
        self.residual_sum_of_squares / self.denominator
    }
}

#[inline(always)]
fn split_range(range: Range<usize>, max_length: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(max_length).map(move |start| start..end.min(start + max_length))
}

/// Returns Σ(`values[i]` − `get_reference(i)`)², using eight independent accumulators.
fn sum_squared_differences(values: &[f64], get_reference: impl Fn(usize) -> f64) -> f64 {
    let mut sums = [0.0; 8];
    let (chunks, remainder) = values.as_chunks::<8>();
    for (i, chunk) in chunks.iter().enumerate() {
        (0..8).for_each(|lane| sums[lane] += (chunk[lane] - get_reference(8 * i + lane)).powi(2));
    }
    let remainder = (8 * chunks.len()..).zip(remainder);
    sums.iter().sum::<f64>()
        + remainder.map(|(i, value)| (value - get_reference(i)).powi(2)).sum::<f64>()
}

#[inline(always)]
fn compute_distances<const K: usize>(
    points: &[f64],
    k: usize,
    pairs: &[[u16; 2]],
    output: &mut [f64],
) {
    let k = specialize_dimensions::<K>(k);
    for (squared_distance, pair) in output.iter_mut().zip(pairs) {
        let [a, b] = pair.map(|i| &points[usize::from(i) * k..][..k]);
        *squared_distance = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
    }
    output.iter_mut().for_each(|value| *value = value.sqrt());
}

fn compute_squared_correlation(x: &[f64], y: &[f64]) -> f64 {
    let (x_mean, y_mean) = (compute_mean(x), compute_mean(y));
    let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
    for (x, y) in x.iter().zip(y).map(|(x, y)| (x - x_mean, y - y_mean)) {
        (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
    }
    xy * xy / (xx * yy).max(f64::MIN_POSITIVE)
}
