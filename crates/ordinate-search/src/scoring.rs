//! The stress of a final configuration over all pairs, and its Shepard diagram.

use std::ops::ControlFlow;

use ndarray::ArrayView2;
use ordinate_core::{Cancelled, Dissimilarities, ExecutionContext, Progress, Triangle, pair_count};
use ordinate_optim::{
    BinnedIsotonicStress, ConvergenceCriteria, Model, MonotoneSpline, ShepardPair, StressCriterion,
    StressDecomposition, TerminationReason, minimize,
};
use rand::seq::index;

use crate::error::SearchError;
use crate::geometry::{compute_diameter, compute_distance};
use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::options::SearchOptions;
use crate::policy::SearchPolicy;
use crate::problem::{Problem, RandomStream, check_coordinates, collect_prefix};
use crate::solution::Fit;

/// Returns the fit of fixed `points`, as vegan's `monoMDS(d, y, maxit = 0)` does.
pub fn score_configuration(
    dissimilarities: &dyn Dissimilarities,
    points: ArrayView2<f64>,
    criterion: &StressCriterion,
    context: &ExecutionContext,
) -> Result<Fit, SearchError> {
    let options = SearchOptions { k: points.ncols(), criterion: *criterion, ..Default::default() };
    options.validate()?;
    check_coordinates(points, dissimilarities.sample_count())?;
    context.install(|| {
        let problem = Problem::without_merging(dissimilarities, &options, context)?;
        let optimizer = Optimizer::new(&problem, &options, context.observer());
        let points = problem.shuffle_rows(points);
        if problem.is_scored_exactly() {
            return Ok(optimizer.score_exactly(points.view())?);
        }
        let Configuration { points, spline, .. } = optimizer.initialize_from_coordinates(points)?;
        let (mut objective, subsample) = optimizer.create_binned_objective(&spline)?;
        let decomposition = objective.decompose_stress(points.view())?;
        Ok(optimizer.build_binned_fit(points.view(), &objective, &subsample, decomposition)?)
    })
}

impl<'a> Optimizer<'a> {
    /// Scores the best configuration of a search, after a last minimization on the scoring objective
    /// where the spline was too coarse an approximation of it.
    pub fn polish_and_score(&self, configuration: &mut Configuration) -> Result<Fit, Cancelled> {
        let problem = self.problem;
        let stress = Some(configuration.stress);
        self.observer.progress(Progress { stage: "Computing stress", fraction: 0.0, stress });
        let may_polish = self.bounds.is_none()
            && configuration.termination != TerminationReason::Cancelled
            && self.options.convergence.max_iterations > 0
            && !self.is_streamed(configuration);
        if problem.is_scored_exactly() {
            let is_multilevel = problem.sample_count() > problem.base_sample_count();
            if may_polish && is_multilevel && problem.supports_quantized_stress() {
                self.minimize_exact_stress(configuration, Tolerance::Medium)?;
            }
            return self.score_exactly(configuration.points.view());
        }
        if self.bounds.is_some() {
            // Spline passes approach the unbounded regression far more cheaply than binned ones.
            configuration.spline.remove_bounds();
            self.refit_spline(configuration, SearchPolicy::UNBOUNDED_SPLINE_PASSES)?;
        }
        let Configuration { points, spline, stress: spline_stress, .. } = configuration;
        let (mut objective, subsample) = self.create_binned_objective(spline)?;
        let mut decomposition = objective.decompose_stress(points.view())?;
        let mut decrease = *spline_stress - decomposition.stress;
        let mut min_decrease = (SearchPolicy::POLISH_MIN_RELATIVE_GAP * *spline_stress)
            .max(SearchPolicy::POLISH_MIN_DECREASE);
        let criteria = ConvergenceCriteria {
            max_iterations: SearchPolicy::POLISH_ITERATIONS,
            ..self.options.convergence
        };
        for _ in 0..SearchPolicy::MAX_POLISH_ROUNDS {
            tracing::debug!(decomposition.stress, decrease, "binned regression fitted");
            if !may_polish || decrease < min_decrease || self.observer.cancelled() {
                break;
            }
            minimize(&mut objective, points, &criteria, &mut |_, _| ControlFlow::Continue(()))?;
            let previous_stress = decomposition.stress;
            decomposition = objective.decompose_stress(points.view())?;
            (decrease, min_decrease) =
                (previous_stress - decomposition.stress, SearchPolicy::POLISH_MIN_DECREASE);
        }
        self.build_binned_fit(points.view(), &objective, &subsample, decomposition)
    }

    fn score_exactly(&self, points: ArrayView2<f64>) -> Result<Fit, Cancelled> {
        let mut objective =
            Optimizer { bounds: None, ..*self }.create_exact_objective(points.nrows())?;
        let mut decomposition = objective.decompose_stress(points)?;
        if self.problem.criterion.model == Model::Sammon {
            decomposition.goodness.iter_mut().for_each(|value| *value *= decomposition.stress);
            decomposition.stress *= decomposition.stress;
        }
        let mut indices = self.sample_shepard_indices(objective.shepard_pair_count());
        indices.sort_unstable();
        let shepard = indices.into_iter().map(|index| objective.get_shepard_pair(index));
        self.build_fit(points, decomposition, shepard.collect())
    }

    /// Returns the scoring objective of a large problem, and the pairs in which it detected ties.
    fn create_binned_objective(
        &self,
        spline: &MonotoneSpline,
    ) -> Result<(BinnedIsotonicStress<'a>, Triangle), Cancelled> {
        let Problem { source, quantized, criterion, abort_signal, .. } = self.problem;
        let sample_count = (source.sample_count() / SearchPolicy::TIE_DETECTION_DIVISOR).clamp(
            SearchPolicy::TIE_DETECTION_MIN_SAMPLES,
            SearchPolicy::TIE_DETECTION_MAX_SAMPLES,
        );
        let subsample = collect_prefix(&**source, sample_count, *abort_signal)?;
        let objective =
            BinnedIsotonicStress::new(quantized, spline, subsample.values(), criterion.ties);
        Ok((objective.with_observer(*abort_signal), subsample))
    }

    /// Builds the fit, with a Shepard diagram of pairs from `subsample`.
    fn build_binned_fit(
        &self,
        points: ArrayView2<f64>,
        objective: &BinnedIsotonicStress,
        subsample: &Triangle,
        decomposition: StressDecomposition,
    ) -> Result<Fit, Cancelled> {
        let Problem { source_indices, order, .. } = self.problem;
        let create_pair = |index: usize| {
            let i = (8 * index + 1).isqrt().div_ceil(2);
            let j = index - pair_count(i);
            let [a, b] = [i, j].map(|i| order.point_indices[source_indices[i]]);
            let distance = compute_distance(points.row(a), points.row(b));
            let disparity = objective.get_disparity(subsample.get(i, j), distance);
            ShepardPair {
                sample_indices: [i, j],
                dissimilarity: subsample.get(i, j),
                distance,
                disparity,
            }
        };
        let indices = self.sample_shepard_indices(subsample.values().len());
        self.build_fit(points, decomposition, indices.into_iter().map(create_pair).collect())
    }

    fn sample_shepard_indices(&self, pair_count: usize) -> Vec<usize> {
        let mut rng = RandomStream::ShepardSample.create_rng(self.options.seed);
        index::sample(&mut rng, pair_count, pair_count.min(SearchPolicy::MAX_SHEPARD_PAIRS))
            .into_vec()
    }

    /// Converts the results from shuffled order to input order.
    fn build_fit(
        &self,
        points: ArrayView2<f64>,
        decomposition: StressDecomposition,
        mut shepard: Vec<ShepardPair>,
    ) -> Result<Fit, Cancelled> {
        for pair in &mut shepard {
            pair.sample_indices = pair.sample_indices.map(|i| self.problem.source_indices[i]);
        }
        shepard.sort_by(|a, b| {
            a.dissimilarity.total_cmp(&b.dissimilarity).then(a.disparity.total_cmp(&b.disparity))
        });
        let mut distances: Vec<f64> = shepard.iter().map(|pair| pair.distance).collect();
        let median = *distances.select_nth_unstable_by(shepard.len() / 2, f64::total_cmp).1;
        let diameter = compute_diameter(points, self.problem.abort_signal)?;
        let StressDecomposition { stress, goodness, linear_r2 } = decomposition;
        Ok(Fit {
            stress,
            goodness: self.problem.order.point_indices.iter().map(|&i| goodness[i]).collect(),
            linear_r2,
            spread: (diameter / median).min(SearchPolicy::MAX_REPORTED_SPREAD),
            shepard,
        })
    }
}
