//! Single-sample moves: insertion into a configuration, and relocation to a better basin.

use ndarray::{Array1, Array2, s};
use ordinate_core::{Cancelled, SeededRng};
use ordinate_optim::{DisparityTargets, Locator, check_cancelled};
use rayon::prelude::*;

use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::policy::SearchPolicy;
use crate::relocator::Relocator;

/// The anchor count is rounded up to whole SIMD vectors.
const ANCHOR_ALIGNMENT: usize = 16;

const SAMPLES_PER_TASK: usize = 64;

/// A move of one sample to the minimum of another basin.
pub(crate) struct Relocation {
    sample_index: usize,
    point: Array1<f64>,
    /// The predicted relative decrease in stress². It may be negative.
    gain: f64,
}

impl Relocation {
    pub fn apply_to(&self, configuration: &mut Configuration) {
        configuration.points.row_mut(self.sample_index).assign(&self.point);
    }
}

impl Optimizer<'_> {
    pub fn create_locator(&self, configuration: &Configuration, anchor_count: usize) -> Locator {
        let Configuration { points, spline, stress, .. } = configuration;
        let (quantizer, multiplicities) =
            (self.quantized.quantizer(), self.quantized.multiplicities());
        Locator::with_multiplicities(
            points.view(),
            anchor_count,
            quantizer,
            spline,
            *stress,
            multiplicities,
        )
    }

    /// Returns the number of anchors that locate a sample approximately. Saturated dissimilarities
    /// carry little information, so sparse tables need more.
    fn compute_anchor_count(&self, sample_count: usize) -> usize {
        let survey = &self.problem.survey;
        let informative_count = survey
            .partition_point(|&value| value < self.problem.max_dissimilarity())
            .max(survey.len().div_ceil(SearchPolicy::MAX_ANCHOR_MULTIPLIER));
        (SearchPolicy::INFORMATIVE_ANCHORS * survey.len() / informative_count)
            .max(sample_count / SearchPolicy::MAX_SAMPLES_PER_ANCHOR)
            .next_multiple_of(ANCHOR_ALIGNMENT)
            .min(sample_count)
    }

    fn candidate_position_count(&self) -> usize {
        (SearchPolicy::CANDIDATE_POSITION_FACTOR * self.options.k.pow(2))
            .clamp(SearchPolicy::MIN_CANDIDATE_POSITIONS, SearchPolicy::MAX_CANDIDATE_POSITIONS)
    }

    /// Extends `configuration` to `sample_count` samples, locating each new one independently. A
    /// streamed sample may not be moved again, so it is located precisely, among all others.
    pub fn insert_samples(
        &self,
        configuration: &mut Configuration,
        sample_count: usize,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let (previous_count, k) = configuration.points.dim();
        let mut column_count = self.compute_anchor_count(previous_count);
        let locator = self
            .create_locator(configuration, column_count)
            .with_candidates(self.candidate_position_count() / 2, rng);
        let relocator = (sample_count > self.quantized.stored_count()).then(|| {
            column_count = previous_count;
            self.create_relocator(configuration, rng)
        });
        let mut points = Array2::zeros((sample_count, k));
        points.slice_mut(s![..previous_count, ..]).assign(&configuration.points);
        let values = points.as_slice_mut().expect("a new array is contiguous");
        let tasks = values[previous_count * k..].par_chunks_mut(SAMPLES_PER_TASK * k).enumerate();
        let create_buffers = <[DisparityTargets; 2]>::default;
        tasks.try_for_each_init(create_buffers, |targets, (task, output)| {
            let first_row = previous_count + task * SAMPLES_PER_TASK;
            let rows = first_row..first_row + output.len() / k;
            self.quantized.visit_rows(rows, column_count, |i, codes| {
                let copy_codes =
                    |output: &mut [u16]| output.copy_from_slice(&codes[..output.len()]);
                locator.load_targets(&mut targets[0], copy_codes);
                let mut point = locator.find_initial_position(&mut targets[0]).point;
                if let Some(relocator) = &relocator {
                    point = relocator.locate_precisely(targets, point, copy_codes);
                }
                output[(i - first_row) * k..]
                    .iter_mut()
                    .zip(point)
                    .for_each(|(output, x)| *output = x);
            });
            check_cancelled(self.problem.abort_signal)
        })?;
        configuration.points = points;
        Ok(())
    }

    fn create_relocator(&self, configuration: &Configuration, rng: &mut SeededRng) -> Relocator {
        let sample_count = configuration.sample_count();
        let anchor_count = self.compute_anchor_count(sample_count);
        let mut coarse = self
            .create_locator(configuration, anchor_count)
            .with_candidates(self.candidate_position_count(), rng);
        if !configuration.is_small() {
            coarse = coarse.with_min_relative_residual(SearchPolicy::MIN_RELATIVE_RESIDUAL);
        }
        Relocator {
            coarse,
            full: (anchor_count < sample_count)
                .then(|| self.create_locator(configuration, sample_count)),
            // The lower limit prevents division by zero for a perfect fit.
            squared_stress: configuration.stress.powi(2).max(1e-12),
            sample_count,
        }
    }

    /// Returns the best relocation of each of `sample_indices` that has one, by descending gain.
    /// After cancellation, the remaining samples are skipped.
    pub fn find_relocations(
        &self,
        configuration: &Configuration,
        sample_indices: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        rng: &mut SeededRng,
    ) -> Vec<Relocation> {
        let (n, relocator) =
            (configuration.sample_count(), self.create_relocator(configuration, rng));
        let find_relocation = |targets: &mut [DisparityTargets; 2], sample_index: usize| {
            check_cancelled(self.observer).ok()?;
            let copy_codes = |codes: &mut [u16]| self.quantized.copy_row(sample_index, codes);
            relocator.coarse.load_targets(&mut targets[0], copy_codes);
            let current = configuration.points.row(sample_index);
            let (point, gain) = relocator.find_alternative(targets, current, copy_codes)?;
            Some(Relocation { sample_index, point, gain })
        };
        // At the base level, the starts already run in parallel.
        let task_length =
            if n > SearchPolicy::SINGLE_LEVEL_MAX_SAMPLES { SAMPLES_PER_TASK } else { n };
        let tasks = sample_indices.into_par_iter().with_min_len(task_length);
        let mut relocations: Vec<Relocation> =
            tasks.map_init(Default::default, find_relocation).flatten_iter().collect();
        relocations.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        relocations
    }

    /// Alternates minimization of spline stress with relocation, while the stress decreases.
    pub fn optimize_with_relocation(
        &self,
        configuration: &mut Configuration,
        tolerance: Tolerance,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        if self.is_streamed(configuration) {
            return self.minimize_spline_stress(configuration, tolerance);
        }
        let sample_count = configuration.sample_count();
        let min_gain = (2.0 * self.resolve_tolerance(sample_count, tolerance))
            .max(SearchPolicy::MIN_RELOCATION_GAIN);
        let mut reached_tolerance = Tolerance::Coarse;
        self.minimize_spline_stress(configuration, reached_tolerance)?;
        let mut active_samples: Vec<usize> = (0..sample_count).collect();
        for _ in 0..SearchPolicy::MAX_RELOCATION_ROUNDS {
            if configuration.is_terminal() {
                return Ok(());
            }
            let relocations = self.find_relocations(configuration, active_samples, rng);
            let improving = relocations.iter().filter(|relocation| relocation.gain > 0.0);
            let gain: f64 = improving.clone().map(|relocation| relocation.gain).sum();
            tracing::trace!(
                sample_count,
                configuration.stress,
                gain,
                relocation_count = improving.clone().count(),
                iteration_count = configuration.trace.len(),
                "relocation round"
            );
            if reached_tolerance == tolerance && gain < min_gain {
                return Ok(());
            }
            let mut trial = configuration.clone();
            improving.for_each(|relocation| relocation.apply_to(&mut trial));
            let trial_tolerance = if gain > SearchPolicy::COARSE_RELOCATION_GAIN {
                Tolerance::Coarse
            } else {
                tolerance
            };
            self.minimize_spline_stress(&mut trial, trial_tolerance)?;
            // Gains are predicted independently, so simultaneous relocations can increase stress.
            if trial.stress > configuration.stress {
                break;
            }
            // A small change of the configuration gives no further sample a second basin.
            let decrease = configuration.stress - trial.stress;
            active_samples =
                if decrease > SearchPolicy::RESCAN_STRESS_DECREASE * configuration.stress {
                    (0..sample_count).collect()
                } else {
                    relocations.iter().map(|relocation| relocation.sample_index).collect()
                };
            active_samples.sort_unstable();
            (*configuration, reached_tolerance) = (trial, trial_tolerance);
        }
        if reached_tolerance != tolerance {
            self.minimize_spline_stress(configuration, tolerance)?;
        }
        Ok(())
    }
}
