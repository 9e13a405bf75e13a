//! Selection of the best starts, and their refinement on all samples.

use ndarray::Array2;
use ordinate_core::{Cancelled, Progress, SeededRng};
use ordinate_optim::{QuantizedDissimilarities, TerminationReason};
use rayon::prelude::*;

use crate::multistart::{ProcrustesComparison, StartResult, find_best_start, is_best_repeated};
use crate::optimizer::{Configuration, Optimizer, ProgressStage, Tolerance};
use crate::policy::{SearchPolicy, look_up_by_size};
use crate::problem::create_rngs;

/// A start that is selected for refinement.
pub(crate) struct Candidate {
    pub start_index: usize,
    pub configuration: Configuration,
}

impl Optimizer<'_> {
    /// Minimizes exact stress for the best `starts` of a single-level problem, and updates them.
    pub fn refine_candidates(
        &self,
        starts: &mut [StartResult],
        rng: &mut SeededRng,
    ) -> Result<Vec<Candidate>, Cancelled> {
        let is_repeated = is_best_repeated(starts);
        let max_count = SearchPolicy::SINGLE_LEVEL_MAX_CANDIDATES;
        let mut candidates =
            select_candidates(starts, max_count, SearchPolicy::SINGLE_LEVEL_STRESS_MARGIN, 0.0);
        if !candidates[0].configuration.is_small() {
            let max_stress =
                candidates[0].configuration.stress + SearchPolicy::SINGLE_LEVEL_MAX_STRESS_EXCESS;
            candidates
                .retain(|candidate| candidate.configuration.stress.total_cmp(&max_stress).is_le());
        }
        for (rank, Candidate { start_index, configuration }) in candidates.iter_mut().enumerate() {
            if configuration.is_small() {
                self.try_single_relocations(
                    configuration,
                    SearchPolicy::RELOCATION_TRIALS_PER_CANDIDATE,
                    rng,
                )?;
                self.run_basin_hopping(configuration, rng)?;
            } else if rank == 0 && !is_repeated && !configuration.is_terminal() {
                self.minimize_exact_stress(configuration, Tolerance::Medium)?;
                self.run_basin_hopping(configuration, rng)?;
            }
            if !configuration.is_degenerating
                && configuration.termination != TerminationReason::Cancelled
            {
                self.minimize_exact_stress(configuration, Tolerance::Final)?;
            }
            starts[*start_index].configuration = configuration.clone();
        }
        Ok(candidates)
    }

    /// Selects the `starts` that enter a multilevel refinement.
    pub fn select_multilevel_candidates(&self, starts: &[StartResult]) -> Vec<Candidate> {
        let (total_size, base_size) =
            (self.quantized.stored_count(), self.problem.base_sample_count());
        select_candidates(
            starts,
            compute_candidate_limit(SearchPolicy::LEVEL_GROWTH_FACTOR * base_size, total_size),
            look_up_by_size(&SearchPolicy::STRESS_MARGIN_BY_PROBLEM_SIZE, total_size),
            SearchPolicy::MIN_CANDIDATE_DISTANCE,
        )
    }

    /// Extends `candidates` level by level to all samples, discarding the worst at each level.
    /// `given_points` compete as start 0 at the full size. A degenerating candidate is returned at
    /// its current level.
    pub fn refine_multilevel(
        &self,
        mut candidates: Vec<Candidate>,
        given_points: Option<Array2<f64>>,
        rng: &mut SeededRng,
    ) -> Result<Vec<Candidate>, Cancelled> {
        let (total_size, mut level_size) =
            (self.quantized.stored_count(), candidates[0].configuration.sample_count());
        let is_surrogate = !self.problem.supports_quantized_stress();
        if level_size == total_size {
            self.minimize_spline_stress(&mut candidates[0].configuration, Tolerance::Final)?;
        }
        while level_size < total_size {
            if candidates[0].configuration.is_degenerating {
                candidates.truncate(1);
                return Ok(candidates);
            }
            let is_cancelled = self.observer.cancelled();
            let is_last_level =
                is_cancelled || level_size * SearchPolicy::MAX_FINAL_GROWTH_FACTOR > total_size;
            level_size = match is_last_level {
                true => total_size,
                false => (SearchPolicy::LEVEL_GROWTH_FACTOR * level_size)
                    .next_multiple_of(QuantizedDissimilarities::PREFIX_ALIGNMENT),
            };
            candidates.truncate(if is_cancelled {
                1
            } else {
                compute_candidate_limit(level_size, total_size)
            });
            let tolerance =
                if is_last_level && !is_surrogate { Tolerance::Final } else { Tolerance::Medium };
            self.optimize_level(&mut candidates, level_size, tolerance, rng)?;
        }
        candidates.truncate(1);
        let stage = ProgressStage::new(format!("Refining {} samples", self.problem.sample_count()));
        let optimizer = Optimizer { stage: Some(&stage), ..*self };
        if total_size < self.problem.sample_count() && !candidates[0].configuration.is_degenerating
        {
            let configuration = &mut candidates[0].configuration;
            optimizer.extend_to_streamed_samples(configuration, given_points.is_some(), rng)?;
        }
        if let Some(points) = given_points {
            let mut configuration = self.initialize_from_coordinates(points)?;
            if !is_surrogate {
                optimizer.optimize_with_relocation(&mut configuration, Tolerance::Final, rng)?;
            }
            candidates.insert(0, Candidate { start_index: 0, configuration });
        }
        if is_surrogate {
            for candidate in &mut candidates {
                optimizer.minimize_exact_stress(&mut candidate.configuration, Tolerance::Final)?;
            }
        }
        Ok(candidates)
    }

    /// Inserts the samples whose pairs are not stored. A pass over all pairs is then expensive, so
    /// a minimization follows only if it could gain more than the tolerance, or if `is_compared`.
    pub fn extend_to_streamed_samples(
        &self,
        configuration: &mut Configuration,
        is_compared: bool,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let (stored_count, n) = (configuration.sample_count() as f64, self.problem.sample_count());
        let stress = Some(configuration.stress);
        self.observer.progress(Progress { stage: "Inserting samples", fraction: 0.0, stress });
        self.insert_samples(configuration, n, rng)?;
        // k coordinates that are fitted to m pairs raise stress² on the other pairs by k / m.
        let informative_count = stored_count * (1.0 - self.problem.compute_saturated_fraction());
        let relative_excess =
            self.options.k as f64 / (2.0 * informative_count) * (1.0 - stored_count / n as f64);
        let max_excess =
            SearchPolicy::MAX_EXCESS_OVER_TOLERANCE * self.resolve_tolerance(n, Tolerance::Final);
        tracing::debug!(relative_excess, max_excess, "streamed samples inserted");
        if (is_compared || relative_excess > max_excess) && !configuration.is_terminal() {
            self.minimize_spline_stress(configuration, Tolerance::Final)?;
        }
        Ok(())
    }

    /// Extends `candidates` to `sample_count` samples, optimizes them, sorts them by stress and
    /// removes duplicates.
    fn optimize_level(
        &self,
        candidates: &mut Vec<Candidate>,
        sample_count: usize,
        tolerance: Tolerance,
        rng: &mut SeededRng,
    ) -> Result<(), Cancelled> {
        let stage = ProgressStage::new(format!("Optimizing {sample_count} samples"));
        let optimizer = Optimizer { stage: Some(&stage), ..*self };
        let rngs = create_rngs(candidates.len(), rng);
        candidates.par_iter_mut().zip(rngs).with_max_len(1).try_for_each(
            |(candidate, mut rng)| {
                let configuration = &mut candidate.configuration;
                configuration.termination = TerminationReason::Converged;
                let is_first_level =
                    configuration.sample_count() == self.problem.base_sample_count();
                self.insert_samples(configuration, sample_count, &mut rng)?;
                optimizer.optimize_with_relocation(configuration, tolerance, &mut rng)?;
                if is_first_level && self.bounds.is_some() {
                    optimizer.try_component_placement(configuration, tolerance, &mut rng)?;
                }
                let iteration_count = configuration.trace.len();
                tracing::debug!(
                    sample_count,
                    configuration.stress,
                    iteration_count,
                    "level optimized"
                );
                Ok(())
            },
        )?;
        sort_candidates(candidates);
        let duplicate_ratio = 1.0 + SearchPolicy::DUPLICATE_STRESS_TOLERANCE;
        candidates.dedup_by(|next, kept| {
            next.configuration.stress < kept.configuration.stress * duplicate_ratio
        });
        Ok(())
    }
}

fn sort_candidates(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| a.configuration.stress.total_cmp(&b.configuration.stress));
}

/// Returns the maximum number of candidates at a level of `level_size` samples.
fn compute_candidate_limit(level_size: usize, total_size: usize) -> usize {
    let min_limit = look_up_by_size(&SearchPolicy::MIN_CANDIDATES_BY_LEVEL_SIZE, level_size);
    (total_size.pow(2) / (level_size.pow(2) * SearchPolicy::LEVEL_COST_DIVISOR))
        .clamp(min_limit, SearchPolicy::MAX_CANDIDATES_PER_LEVEL)
}

/// Selects the best start and up to `max_count - 1` others within the relative `stress_margin`, by
/// ascending stress. No two are repeats, or closer than the Procrustes distance `min_distance`.
fn select_candidates(
    starts: &[StartResult],
    max_count: usize,
    stress_margin: f64,
    min_distance: f64,
) -> Vec<Candidate> {
    let max_stress = find_best_start(starts).1.stress * (1.0 + stress_margin);
    let mut sorted: Vec<_> = starts.iter().map(|start| &start.configuration).enumerate().collect();
    sorted.sort_by(|a, b| a.1.stress.total_cmp(&b.1.stress));
    let mut candidates: Vec<Candidate> = Vec::new();
    for (start_index, configuration) in sorted {
        let is_distinct = |other: &Candidate| {
            let comparison = ProcrustesComparison::new(&other.configuration, configuration);
            !comparison.is_repeat && comparison.fit.sum_of_squares >= min_distance * min_distance
        };
        let is_eligible = candidates.len() < max_count && configuration.stress <= max_stress;
        if candidates.is_empty() || (is_eligible && candidates.iter().all(is_distinct)) {
            candidates.push(Candidate { start_index, configuration: configuration.clone() });
        }
    }
    candidates
}
