//! Independent starts on the base level, and their comparison.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ndarray::{ArrayView2, s};
use ordinate_core::{Cancelled, Progress, SeededRng, create_rng};
use ordinate_linalg::{Procrustes, Scaling, fit_procrustes};
use ordinate_optim::{TerminationReason, check_cancelled};
use rayon::prelude::*;

use crate::degeneracy::has_diverging_samples;
use crate::initialization::compute_pcoa_start;
use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::policy::SearchPolicy;
use crate::problem::Problem;
use crate::solution::{StartKind, StartRecord};

/// The initial configuration of start 0, which precedes the random starts.
#[derive(Clone, Copy)]
pub(crate) enum FirstStart<'a> {
    Pcoa,
    /// In shuffled order, with `k` columns.
    Given(ArrayView2<'a, f64>),
}

pub(crate) struct StartResult {
    pub kind: StartKind,
    /// Its stress is that of the criterion, under the disparity bounds if there are any.
    pub configuration: Configuration,
}

/// The symmetric Procrustes fit of one configuration to another.
pub(crate) struct ProcrustesComparison {
    pub fit: Procrustes,
    max_residual: f64,
    /// Whether they are the same solution by vegan's rule.
    pub is_repeat: bool,
}

impl ProcrustesComparison {
    pub fn new(target: &Configuration, other: &Configuration) -> Self {
        let fit = fit_procrustes(target.points.view(), other.points.view(), Scaling::Symmetric);
        let max_residual = fit.residuals.iter().copied().fold(0.0, f64::max);
        let is_repeat = (other.stress - target.stress).abs()
            < SearchPolicy::REPEAT_MAX_STRESS_DIFFERENCE
            && fit.rmse < SearchPolicy::REPEAT_MAX_RMSE
            && max_residual < SearchPolicy::REPEAT_MAX_RESIDUAL;
        Self { fit, max_residual, is_repeat }
    }
}

impl Optimizer<'_> {
    /// Runs at least one start. Each depends only on the seed and its index, and the stopping rule
    /// is applied in index order, so the result does not depend on the thread count.
    pub fn run_starts(
        &self,
        first_start: Option<FirstStart>,
        previous_tries: usize,
    ) -> Result<Vec<StartResult>, Cancelled> {
        // Ranks the pairs once, before the parallel starts need them.
        if self.quantized.multiplicities().is_none() {
            self.problem.get_ranked_pairs(self.problem.base_sample_count())?;
        }
        // Random starts are numbered from 1.
        let first_index = usize::from(first_start.is_none());
        let (min_tries, max_tries) = (self.options.tries.max(first_index), self.options.max_tries);
        let progress = Mutex::new((0, f64::INFINITY));
        let is_first_degenerate = AtomicBool::new(false);
        let run_indexed = |index: usize| {
            let stream_index = if index == 0 { 0 } else { index.wrapping_add(previous_tries) };
            let mut rng = create_rng(self.options.seed, stream_index as u64);
            let mut result =
                self.run_start(first_start.filter(|_| index == 0), stream_index, &mut rng)?;
            // If the first start degenerates, the search is repeated with bounds: skip the others.
            if index == first_index && !result.configuration.is_small() {
                self.check_next_level(&mut result.configuration, &mut rng)?;
                is_first_degenerate.store(result.configuration.is_degenerating, Relaxed);
            }
            if let Ok((completed_count, min_stress)) = progress.lock().as_deref_mut() {
                *completed_count += 1;
                *min_stress = result.configuration.stress.min(*min_stress);
                let total = 1 + if *completed_count > min_tries { max_tries } else { min_tries };
                let fraction = (*completed_count as f64 / total as f64).min(1.0);
                self.observer.progress(Progress {
                    stage: "Starts",
                    fraction,
                    stress: Some(*min_stress),
                });
            }
            Ok(result)
        };
        let is_required = |&index: &usize| {
            index == first_index
                || !(is_first_degenerate.load(Relaxed) || self.observer.cancelled())
        };
        let run_batch = |indices: Range<usize>| -> Result<Vec<StartResult>, Cancelled> {
            indices.into_par_iter().with_max_len(1).filter(is_required).map(run_indexed).collect()
        };
        let mut results = run_batch(first_index..min_tries + 1)?;
        if is_first_degenerate.load(Relaxed) {
            results.truncate(1);
            return Ok(results);
        }
        let (mut next_index, mut pending) = (min_tries + 1, Vec::new().into_iter());
        while results.len() + first_index <= max_tries
            && !self.observer.cancelled()
            && !is_best_repeated(&results)
        {
            if pending.len() == 0 {
                let end_index = (next_index + rayon::current_num_threads()).min(max_tries + 1);
                (pending, next_index) = (run_batch(next_index..end_index)?.into_iter(), end_index);
            }
            results.extend(pending.next());
        }
        Ok(results)
    }

    fn run_start(
        &self,
        first_start: Option<FirstStart>,
        stream_index: usize,
        rng: &mut SeededRng,
    ) -> Result<StartResult, Cancelled> {
        let sample_count = self.problem.base_sample_count();
        let is_small = sample_count <= SearchPolicy::SMALL_PROBLEM_MAX_SAMPLES;
        let is_surrogate = !self.problem.supports_quantized_stress();
        // For diversity, the even starts of a small problem skip the spline objective.
        let uses_spline = !is_small || stream_index % 2 == 1;
        let (kind, mut configuration) = match first_start {
            Some(FirstStart::Given(points)) => {
                let prefix = points.slice(s![..sample_count, ..]).to_owned();
                (StartKind::Given, self.initialize_from_coordinates(prefix)?)
            }
            Some(FirstStart::Pcoa) => {
                let points = compute_pcoa_start(&self.problem.base_level, self.options.k, rng);
                (StartKind::Pcoa, self.initialize_from_coordinates(points)?)
            }
            None if uses_spline => {
                (StartKind::Random, self.initialize_from_landmarks(sample_count, rng)?)
            }
            None => (StartKind::Random, self.initialize_uniformly(sample_count, rng)),
        };
        if uses_spline {
            // The starts of a sparse table need only show whether they agree.
            let tolerance = if is_surrogate || (self.bounds.is_some() && self.is_sparse()) {
                Tolerance::Coarse
            } else {
                Tolerance::Medium
            };
            self.optimize_with_relocation(&mut configuration, tolerance, rng)?;
        }
        let is_interrupted = configuration.is_degenerating
            || configuration.termination == TerminationReason::Cancelled;
        if (is_small || is_surrogate) && !is_interrupted {
            self.minimize_exact_stress(&mut configuration, Tolerance::Medium)?;
        } else if self.bounds.is_none() && self.quantized.multiplicities().is_none() {
            let mut objective = self.create_exact_objective(sample_count)?;
            configuration.stress = objective.compute_stress(configuration.points.view())?;
        }
        if is_small {
            self.try_single_relocations(
                &mut configuration,
                SearchPolicy::RELOCATION_TRIALS_PER_START,
                rng,
            )?;
        }
        Ok(StartResult { kind, configuration })
    }

    /// Replaces `configuration` with its extension to the next level, if that degenerates. The base
    /// level seldom contains the few samples that cause a degeneracy.
    fn check_next_level(
        &self,
        configuration: &mut Configuration,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let base_count = configuration.sample_count();
        let next_count =
            self.problem.sample_count().min(SearchPolicy::LEVEL_GROWTH_FACTOR * base_count);
        if next_count > base_count && self.rejects_degeneracy() && !configuration.is_terminal() {
            let min_stress = SearchPolicy::MIN_FINAL_STRESS_RATIO * configuration.stress;
            if has_diverging_samples(self.problem, min_stress)? {
                configuration.is_degenerating = true;
                return Ok(());
            }
            let mut extended = configuration.clone();
            self.insert_samples(&mut extended, next_count, rng)?;
            self.minimize_spline_stress(&mut extended, Tolerance::Coarse)?;
            if extended.is_degenerating {
                *configuration = extended;
            }
        }
        Ok(())
    }
}

/// Returns the index and the configuration of the first start with the lowest stress.
pub(crate) fn find_best_start(results: &[StartResult]) -> (usize, &Configuration) {
    let configurations = results.iter().map(|result| &result.configuration).enumerate();
    configurations.min_by(|a, b| a.1.stress.total_cmp(&b.1.stress)).expect("at least one start")
}

pub(crate) fn is_best_repeated(results: &[StartResult]) -> bool {
    let (best_index, best) = find_best_start(results);
    results.iter().map(|result| &result.configuration).enumerate().any(|(index, other)| {
        index != best_index
            && other.stress - best.stress < SearchPolicy::REPEAT_MAX_STRESS_DIFFERENCE
            && ProcrustesComparison::new(best, other).is_repeat
    })
}

/// Compares each start with start `best_index`. Returns their records and each sample's instability.
pub(crate) fn compare_starts(
    problem: &Problem,
    results: &[StartResult],
    best_index: usize,
) -> Result<(Vec<StartRecord>, Vec<Option<f64>>), Cancelled> {
    let best = &results[best_index].configuration;
    let compare_start = |result: &StartResult| {
        check_cancelled(problem.abort_signal)?;
        Ok(ProcrustesComparison::new(best, &result.configuration))
    };
    let comparisons: Vec<_> = results.par_iter().map(compare_start).collect::<Result<_, _>>()?;
    let max_stress = SearchPolicy::INSTABILITY_STRESS_RATIO * best.stress
        + SearchPolicy::INSTABILITY_STRESS_OFFSET;
    let (mut records, mut near_optimal) = (Vec::new(), Vec::new());
    for (index, (StartResult { kind, configuration }, comparison)) in
        results.iter().zip(&comparisons).enumerate()
    {
        records.push(StartRecord {
            kind: *kind,
            stress: configuration.stress,
            trace: configuration.trace.clone(),
            termination: configuration.termination,
            procrustes_rmse: comparison.fit.rmse,
            procrustes_max: comparison.max_residual,
            is_repeat: index != best_index && comparison.is_repeat,
        });
        if index != best_index && configuration.stress <= max_stress {
            near_optimal.push(&comparison.fit);
        }
    }
    let compared_count = best.sample_count();
    let compute_instability = |i: usize| {
        (i < compared_count && !near_optimal.is_empty()).then(|| {
            let sum_of_squares: f64 = near_optimal.iter().map(|fit| fit.residuals[i].powi(2)).sum();
            // A symmetric Procrustes fit scales a configuration to a total sum of squares of 1.
            (sum_of_squares * compared_count as f64 / near_optimal.len() as f64).sqrt()
        })
    };
    Ok((records, problem.order.point_indices.iter().copied().map(compute_instability).collect()))
}
