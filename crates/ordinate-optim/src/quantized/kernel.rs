//! One parallel pass over the quantized pairs.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use ndarray::ArrayView2;
use ordinate_core::{Cancelled, Observer, Progress, Silent};
use rayon::prelude::*;

use super::bins::ResidualBin;
use super::dissimilarities::{QuantizedDissimilarities, TILE_ROWS};
use super::strip::{DisparityFunction, PartialSums, PassInput, SampleTerms, Workspace};
use crate::check_cancelled;
use crate::simd::{AlignedVector, LANES, PackedConfiguration};
use crate::weights::pack_weights;

/// The relative rounding error of the kernel's stress².
pub(super) const RELATIVE_PRECISION: f64 = 5e-7;

/// Up to this size a pass is one task, since the starts already run in parallel.
const SINGLE_TASK_MAX_SAMPLES: usize = 640;

/// A task has its own sums for all samples, so it must have many pairs for each.
const SAMPLES_PER_TASK: usize = 128;
const MAX_TASKS: usize = 256;

/// The buffers and results of passes over the first `sample_count` samples. Results are in the
/// normalized units of `configuration`.
pub(super) struct StressKernel<'a> {
    pub dissimilarities: &'a QuantizedDissimilarities<'a>,
    pub sample_count: usize,
    pub simd_level: Level,
    pub observer: &'a dyn Observer,
    pub configuration: PackedConfiguration,
    /// The weight of each sample, if there are multiplicities. A pair has the product of two.
    weights: Option<Vec<f64>>,
    packed_weights: Vec<AlignedVector>,
    /// The number of samples that are represented.
    pub total_weight: f64,
    totals: PartialSums,
    /// The last pass binned one tile in `stride`.
    stride: usize,
    /// The rows and the sums of each task. They depend only on `sample_count`, so the totals do not
    /// depend on the thread count.
    tasks: Vec<(Range<usize>, PartialSums)>,
    /// One for each thread that has run a task of this kernel.
    workspaces: Vec<Mutex<Option<Box<Workspace>>>>,
    bins: Vec<ResidualBin>,
}

impl<'a> StressKernel<'a> {
    pub fn new(dissimilarities: &'a QuantizedDissimilarities, sample_count: usize) -> Self {
        assert!(
            sample_count == dissimilarities.sample_count()
                || sample_count.is_multiple_of(TILE_ROWS)
        );
        let task_count = match sample_count {
            ..=SINGLE_TASK_MAX_SAMPLES => 1,
            _ => (sample_count / SAMPLES_PER_TASK).min(MAX_TASKS).next_multiple_of(4),
        };
        let band_count = sample_count.div_ceil(LANES) as f64;
        // Square-root spacing gives the tasks equal areas of the triangle.
        let get_boundary = |index: usize| {
            let band_index = (band_count * (index as f64 / task_count as f64).sqrt()).round();
            sample_count.min(LANES * band_index as usize)
        };
        let tasks = (0..task_count)
            .map(|index| (get_boundary(index)..get_boundary(index + 1), PartialSums::default()));
        let thread_count = if task_count == 1 { 1 } else { rayon::current_num_threads() };
        let weights = dissimilarities.multiplicities().map(|m| m.compute_weights(sample_count));
        Self {
            dissimilarities,
            sample_count,
            packed_weights: weights.as_deref().map(pack_weights).unwrap_or_default(),
            total_weight: weights.as_ref().map_or(sample_count as f64, |w| w.iter().sum()),
            weights,
            simd_level: Level::new(),
            observer: &Silent,
            configuration: PackedConfiguration::default(),
            totals: PartialSums::default(),
            stride: 1,
            tasks: tasks.collect(),
            workspaces: (0..thread_count).map(|_| Mutex::default()).collect(),
            bins: Vec::new(),
        }
    }

    pub fn load_points(&mut self, points: ArrayView2<f64>) {
        assert_eq!(points.nrows(), self.sample_count);
        self.configuration.load_points(points, self.weights.as_deref());
    }

    /// The number of pairs that are represented.
    pub fn pair_weight(&self) -> f64 {
        self.total_weight * (self.total_weight - 1.0) / 2.0
    }

    pub fn get_weight(&self, sample: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[sample])
    }

    /// The factor from the bins of the last gradient pass to totals over all pairs. A weighted pass
    /// has already applied it.
    pub fn bin_scale(&self) -> f64 {
        if self.weights.is_some() { 1.0 } else { self.stride as f64 }
    }

    /// Stress² of the last pass. In normalized units, Σd² equals the number of pairs.
    pub fn squared_stress(&self) -> f64 {
        self.totals.residual_sum_of_squares / self.pair_weight()
    }

    /// The mean distance, after a pass for [`SampleTerms::Squares`].
    pub fn mean_distance(&self) -> f64 {
        self.totals.distance_sum / self.pair_weight()
    }

    /// Runs a pass that bins one tile in `stride`, a power of two.
    pub fn run_pass<F: DisparityFunction>(
        &mut self,
        disparities: &F,
        terms: SampleTerms,
        stride: usize,
    ) -> Result<(), Cancelled> {
        self.stride = stride;
        let Self { dissimilarities, ref configuration, simd_level, observer, .. } = *self;
        let weights = &self.packed_weights;
        let input = PassInput { configuration, weights, terms, stride, simd_level };
        let (task_count, completed_count) = (self.tasks.len(), Mutex::new(0));
        let is_streamed = self.sample_count > dissimilarities.stored_count();
        let run_task = |(rows, sums): &mut (Range<usize>, PartialSums)| {
            let thread = rayon::current_thread_index().unwrap_or(0) % self.workspaces.len();
            let mut guard = self.workspaces[thread].lock().unwrap_or_else(PoisonError::into_inner);
            let workspace = guard.get_or_insert_with(|| Box::new(Workspace::new()));
            workspace.bins.resize(F::BIN_COUNT, ResidualBin::default());
            sums.reset(rows.end.div_ceil(LANES) * (configuration.k + 1));
            dissimilarities.visit_strips(rows.clone(), observer, |strip_index, tiles| {
                input.accumulate_strip(disparities, strip_index, tiles, sums, workspace);
            })?;
            input.flush_bins(workspace);
            if is_streamed && let Ok(count) = completed_count.lock().as_deref_mut() {
                *count += 1;
                let fraction = f64::from(*count) / task_count as f64;
                observer.progress(Progress {
                    stage: "Pass over all pairs",
                    fraction,
                    stress: None,
                });
            }
            check_cancelled(observer)
        };
        let result = match self.tasks.as_mut_slice() {
            [task] => run_task(task),
            tasks => tasks.par_iter_mut().with_max_len(1).try_for_each(run_task),
        };
        self.merge_bins(F::BIN_COUNT);
        result.map(|()| self.merge_sums())
    }

    /// Moves the bins of all threads to `self.bins`.
    fn merge_bins(&mut self, bin_count: usize) {
        const BINS_PER_TASK: usize = 4096;
        let workspaces = self.workspaces.iter_mut().filter_map(|workspace| {
            workspace.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut()
        });
        let mut parts = Vec::from_iter(workspaces.map(|w| w.bins.chunks_mut(BINS_PER_TASK)));
        self.bins.resize(bin_count, ResidualBin::default());
        let tasks = self
            .bins
            .chunks_mut(BINS_PER_TASK)
            .map(|totals| (totals, Vec::from_iter(parts.iter_mut().filter_map(Iterator::next))));
        Vec::from_iter(tasks).into_par_iter().for_each(|(totals, parts)| {
            totals.fill(ResidualBin::default());
            for part in parts {
                totals
                    .iter_mut()
                    .zip(part)
                    .for_each(|(total, bin)| total.merge(std::mem::take(bin)));
            }
        });
    }

    fn merge_sums(&mut self) {
        const VECTORS_PER_TASK: usize = 128;
        if let [(_, sums)] = self.tasks.as_mut_slice() {
            return std::mem::swap(&mut self.totals, sums);
        }
        let (totals, simd_level) = (&mut self.totals, self.simd_level);
        let partials = || self.tasks.iter().map(|task| &task.1);
        totals.reset(self.sample_count.div_ceil(LANES) * (self.configuration.k + 1));
        totals.residual_sum_of_squares = partials().map(|sums| sums.residual_sum_of_squares).sum();
        totals.distance_sum = partials().map(|sums| sums.distance_sum).sum();
        totals.by_sample.par_chunks_mut(VECTORS_PER_TASK).enumerate().for_each(|(task, sums)| {
            dispatch!(simd_level, simd => {
                for partials in partials().filter_map(|p| p.by_sample.get(task * VECTORS_PER_TASK..)) {
                    for (sum, partial) in sums.iter_mut().zip(partials) {
                        sum.0 = (sum.load(simd) + partial.load(simd)).into();
                    }
                }
            });
        });
    }

    /// The bins of the last pass.
    pub fn residual_bins(&self) -> &[ResidualBin] {
        &self.bins
    }

    /// Returns Σ(d − d̂)² over the pairs of `sample`, after a pass for [`SampleTerms::Squares`].
    pub fn get_sample_sum_of_squares(&self, sample: usize) -> f64 {
        self.totals.by_sample[sample / LANES * (self.configuration.k + 1)].0[sample % LANES].into()
    }

    /// Writes the gradient of stress² and the preconditioner, in the units of the loaded points,
    /// after a pass for [`SampleTerms::Gradient`].
    pub fn write_gradient(&self, gradient: &mut [f64], inverse_hessian_diagonal: &mut [f64]) {
        let PackedConfiguration { k, rms_distance, ref vectors, .. } = self.configuration;
        let (n, bin_scale) = (self.total_weight as f32, self.bin_scale() as f32);
        let prior_count = 2.0 * self.stride as f32 * (n / self.sample_count as f32) + 0.02 * n;
        let factor = 2.0 / (self.pair_weight() * rms_distance);
        // Σd² = n·Σ|x − x̄|², so the gradient of the denominator needs no pass over the pairs.
        let denominator_factor = self.squared_stress() as f32 * n;
        let inverse_pair_curvature = rms_distance / factor * (1 + k) as f64 / 2.0;
        let gradients = gradient[..self.sample_count * k].chunks_mut(LANES * k);
        let outputs = gradients.zip(inverse_hessian_diagonal.chunks_mut(LANES * k));
        let inputs = self.totals.by_sample.chunks_exact(k + 1).zip(vectors.chunks_exact(k));
        dispatch!(self.simd_level, simd => {
            for (group, ((gradient, diagonal), (sums, points))) in outputs.zip(inputs).enumerate() {
                let weights = self.packed_weights.get(group).unwrap_or(&AlignedVector([1.0; LANES]));
                let weights = weights.load(simd);
                // A sample's curvature is proportional to its estimated number of active pairs.
                let active_counts = sums[k].load(simd) * bin_scale + weights * prior_count;
                let reciprocals = 1.0 / fearless_simd::SimdBase::min(active_counts, weights * n);
                for (axis, (sums, points)) in sums.iter().zip(points).enumerate() {
                    let terms = (sums.load(simd) - points.load(simd) * denominator_factor) * weights;
                    let outputs = gradient.chunks_exact_mut(k).zip(diagonal.chunks_exact_mut(k));
                    for (lane, (gradient, diagonal)) in (0..LANES).zip(outputs) {
                        gradient[axis] = factor * f64::from(terms[lane]);
                        diagonal[axis] = inverse_pair_curvature * f64::from(reciprocals[lane]);
                    }
                }
            }
        });
    }
}
