//! The top level of the search: multistart, refinement, degeneracy handling and scoring.

use std::time::Duration;

use ordinate_core::{Cancelled, Dissimilarities, ExecutionContext};
use ordinate_optim::Model;

use crate::animation::Animation;
use crate::diagnosis::diagnose_degeneracy;
use crate::error::SearchError;
use crate::geometry::compute_centroid;
use crate::grace_period::GracePeriod;
use crate::multistart::{FirstStart, StartResult, compare_starts, find_best_start};
use crate::optimizer::Optimizer;
use crate::options::{InitialConfiguration, SearchOptions};
use crate::policy::SearchPolicy;
use crate::problem::{Problem, RandomStream, check_coordinates, check_sample_count};
use crate::refinement::Candidate;
use crate::solution::{SearchRecord, Solution, StartKind};

/// Searches for the configuration of lowest stress.
///
/// If the observer cancels after the starts have begun, the result is the best configuration so far,
/// extended to all samples and scored, with [`SearchRecord::finished`] false. If that takes longer
/// than [`SearchPolicy::CANCELLATION_GRACE_PERIOD`], the result is [`SearchError::Cancelled`].
pub fn run_nmds(
    dissimilarities: &dyn Dissimilarities,
    options: &SearchOptions,
    initial: &InitialConfiguration,
    context: &ExecutionContext,
) -> Result<Solution, SearchError> {
    let is_large = dissimilarities.sample_count() > SearchPolicy::EXACT_SCORING_MAX_SAMPLES;
    let grace_period =
        if is_large { SearchPolicy::CANCELLATION_GRACE_PERIOD } else { Duration::MAX };
    run_nmds_with_grace_period(dissimilarities, options, initial, context, grace_period)
}

/// Like [`run_nmds`], with `grace_period` to complete the best configuration after cancellation.
/// That takes several passes over all pairs; with [`Duration::MAX`] it is never discarded.
pub fn run_nmds_with_grace_period(
    dissimilarities: &dyn Dissimilarities,
    options: &SearchOptions,
    initial: &InitialConfiguration,
    context: &ExecutionContext,
    grace_period: Duration,
) -> Result<Solution, SearchError> {
    options.validate()?;
    check_sample_count(dissimilarities.sample_count(), options.k)?;
    if let InitialConfiguration::Given { points, .. } = initial {
        check_coordinates(points.view(), dissimilarities.sample_count())?;
    }
    let observer = context.observer();
    context.install(|| {
        let abort_signal = GracePeriod::new(observer, grace_period);
        let mut problem = match options.convergence.max_iterations {
            0 => Problem::without_merging(dissimilarities, options, context)?,
            _ => Problem::new(dissimilarities, options, context)?,
        };
        problem.abort_signal = &abort_signal;
        Ok(Optimizer::new(&problem, options, observer).solve_problem(initial, true)?)
    })
}

/// The starts under one set of disparity bounds, and the best candidate after refinement.
pub(crate) struct SearchResult {
    pub starts: Vec<StartResult>,
    pub best: Candidate,
    /// See [`ChainResult::agreement`](crate::chains::ChainResult::agreement).
    pub chain_agreement: Option<f64>,
}

impl Optimizer<'_> {
    pub fn solve_problem(
        mut self,
        initial: &InitialConfiguration,
        estimates_stability: bool,
    ) -> Result<Solution, Cancelled> {
        let problem = self.problem;
        let (result, degenerate_points) = self.run_nondegenerate_search(initial)?;
        let stability = match estimates_stability && !self.observer.cancelled() {
            true => self.estimate_stability(&result, initial)?,
            false => None,
        };
        let SearchResult { starts, best: Candidate { start_index, mut configuration }, .. } =
            result;
        let finished = !self.observer.cancelled();
        let fit = self.polish_and_score(&mut configuration)?;
        tracing::debug!(fit.stress, "configuration scored");

        let bound_ratio = self.bounds.map(|bounds| bounds.ratio);
        let degeneracy = degenerate_points
            .map(|points| diagnose_degeneracy(problem, points.view(), fit.stress, bound_ratio))
            .transpose()?;
        let animation = Animation {
            sample_indices: problem.order.input_indices[..problem.base_sample_count()].to_vec(),
            frames: starts[start_index].configuration.frames.clone(),
        };
        let (mut starts, instability) = compare_starts(problem, &starts, start_index)?;
        if problem.criterion.model == Model::Sammon {
            // The objective's stress is the square root of Sammon's error.
            for start in &mut starts {
                start.stress *= start.stress;
                start.trace.iter_mut().for_each(|stress| *stress *= *stress);
            }
        }
        let search = SearchRecord {
            best_index: start_index,
            tries: starts.iter().filter(|start| start.kind == StartKind::Random).count(),
            repeat_count: starts.iter().filter(|start| start.is_repeat).count(),
            compared_sample_count: problem.base_sample_count(),
            termination: configuration.termination,
            finished,
            starts,
        };
        let centred = &configuration.points - compute_centroid(configuration.points.view());
        Ok(Solution {
            points: problem.unshuffle_rows(centred.view()),
            fit,
            search,
            instability,
            degeneracy,
            stability,
            animation,
        })
    }

    pub fn run_search(&self, initial: &InitialConfiguration) -> Result<SearchResult, Cancelled> {
        let mut rng = RandomStream::Refinement.create_rng(self.options.seed);
        let (given_points, previous_tries) = match initial {
            InitialConfiguration::Given { points, previous_tries } => {
                (Some(self.conform_coordinates(points.view(), &mut rng)), *previous_tries)
            }
            _ => (None, 0),
        };
        let first_start = match &given_points {
            Some(points) => Some(FirstStart::Given(points.view())),
            None => (*initial == InitialConfiguration::Pcoa).then_some(FirstStart::Pcoa),
        };
        let mut starts = self.run_starts(first_start, previous_tries)?;
        let sample_count = self.problem.base_sample_count();
        tracing::debug!(
            start_count = starts.len(),
            sample_count,
            stress = find_best_start(&starts).1.stress,
            "starts completed"
        );
        let mut chain_agreement = None;
        let candidates = if sample_count == self.problem.sample_count() {
            self.refine_candidates(&mut starts, &mut rng)?
        } else if self.bounds.is_some() && self.requires_chains(&starts)? {
            let chains = self.run_chains(&starts, &mut rng)?;
            chain_agreement = chains.agreement;
            self.refine_multilevel(vec![chains.best], given_points, &mut rng)?
        } else {
            self.refine_multilevel(
                self.select_multilevel_candidates(&starts),
                given_points,
                &mut rng,
            )?
        };
        let best = candidates
            .into_iter()
            .min_by(|a, b| a.configuration.stress.total_cmp(&b.configuration.stress))
            .expect("at least one candidate");
        Ok(SearchResult { starts, best, chain_agreement })
    }
}
