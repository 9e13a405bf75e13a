//! Local minimization of one configuration, from which every phase of the search is built.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array2, ArrayView2, s};
use ordinate_core::{Cancelled, Observer, Progress};
use ordinate_optim::{
    ConvergenceCriteria, DisparityBounds, ExactStress, Model, MonotoneSpline, Objective,
    QuantizedDissimilarities, SplineStress, TerminationReason, minimize,
};

use crate::animation::Frame;
use crate::degeneracy::{DegeneracyCheck, has_diverging_samples, is_degenerate};
use crate::options::{DegeneracyHandling, SearchOptions};
use crate::policy::{SearchPolicy, look_up_by_size};
use crate::problem::Problem;

/// The coordinates of a prefix of the samples, with the state of their optimization.
#[derive(Clone, Debug)]
pub(crate) struct Configuration {
    pub points: Array2<f64>,
    pub spline: MonotoneSpline,
    /// The stress of the objective that was last minimized.
    pub stress: f64,
    pub termination: TerminationReason,
    pub trace: Vec<f32>,
    /// Snapshots on the base level.
    pub frames: Vec<Frame>,
    /// Whether the last minimization was terminated by a degeneracy check.
    pub is_degenerating: bool,
}

impl Configuration {
    pub fn sample_count(&self) -> usize {
        self.points.nrows()
    }

    pub fn is_small(&self) -> bool {
        self.sample_count() <= SearchPolicy::SMALL_PROBLEM_MAX_SAMPLES
    }

    /// Whether no further optimization should be applied.
    pub fn is_terminal(&self) -> bool {
        match self.termination {
            TerminationReason::PerfectFit | TerminationReason::Cancelled => true,
            // `max_iterations = 0` requests the stress of the unchanged configuration.
            TerminationReason::IterationLimit if self.trace.is_empty() => true,
            _ => self.is_degenerating,
        }
    }
}

/// The convergence tolerance of a minimization.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tolerance {
    /// At least [`SearchPolicy::COARSE_TOLERANCE`].
    Coarse,
    /// At least [`SearchPolicy::MEDIUM_TOLERANCE`].
    Medium,
    /// As the options request.
    Final,
}

/// Minimizations that are reported to the observer as one stage.
pub(crate) struct ProgressStage {
    name: String,
    iteration_count: AtomicUsize,
}

impl ProgressStage {
    pub fn new(name: String) -> Self {
        Self { name, iteration_count: AtomicUsize::new(0) }
    }

    fn record_iteration(&self, stress: f64) -> Progress<'_> {
        // The total is unknown. This estimate suits the typical 10 to 20 iterations.
        let fraction = 1.0 - 0.9f64.powf(1.0 + self.iteration_count.fetch_add(1, Relaxed) as f64);
        Progress { stage: &self.name, fraction, stress: Some(stress) }
    }
}

/// A problem with the options and the constraints under which it is optimized.
#[derive(Clone, Copy)]
pub(crate) struct Optimizer<'a> {
    pub problem: &'a Problem<'a>,
    /// The problem's dissimilarities, or those among a start's landmarks.
    pub quantized: &'a QuantizedDissimilarities<'a>,
    pub options: &'a SearchOptions,
    pub bounds: Option<DisparityBounds>,
    /// Its cancellation ends the optimization but, unlike [`Problem::abort_signal`], keeps the result.
    pub observer: &'a dyn Observer,
    /// The stage under which iterations are reported, if any.
    pub stage: Option<&'a ProgressStage>,
}

impl<'a> Optimizer<'a> {
    pub fn new(
        problem: &'a Problem,
        options: &'a SearchOptions,
        observer: &'a dyn Observer,
    ) -> Self {
        Self {
            problem,
            quantized: &problem.quantized,
            options,
            bounds: None,
            observer,
            stage: None,
        }
    }

    /// Whether a pass over the pairs of `configuration` computes dissimilarities again.
    pub fn is_streamed(&self, configuration: &Configuration) -> bool {
        configuration.sample_count() > self.quantized.stored_count()
    }

    /// Only an isotonic regression admits degenerate solutions.
    fn can_degenerate(&self) -> bool {
        !matches!(self.problem.criterion.model, Model::Linear | Model::Sammon)
    }

    /// Whether a degenerate solution would be replaced by a search with bounded disparities.
    pub fn rejects_degeneracy(&self) -> bool {
        self.bounds.is_none()
            && self.options.on_degeneracy == DegeneracyHandling::Constrain
            && self.can_degenerate()
    }

    pub fn detect_degeneracy(&self, configuration: &Configuration) -> Result<bool, Cancelled> {
        let points = configuration.points.view();
        Ok(self.can_degenerate()
            && (configuration.is_degenerating
                || has_diverging_samples(self.problem, configuration.stress)?
                || is_degenerate(self.problem, points, DegeneracyCheck::Final)?))
    }

    /// Pairs `points` with a linear spline.
    pub fn create_configuration(&self, points: Array2<f64>) -> Configuration {
        // A surrogate objective is always bounded, so that it yields a non-degenerate start.
        let surrogate_bounds = (!self.problem.supports_quantized_stress())
            .then_some(DisparityBounds { ratio: SearchPolicy::SURROGATE_BOUND_RATIO });
        Configuration {
            points,
            spline: MonotoneSpline::linear(
                self.quantized.quantizer(),
                self.bounds.or(surrogate_bounds),
            ),
            stress: 1.0,
            termination: TerminationReason::Converged,
            trace: Vec::new(),
            frames: Vec::new(),
            is_degenerating: false,
        }
    }

    /// Fits the spline to `points`, which a minimization from the linear spline would distort.
    pub fn initialize_from_coordinates(
        &self,
        points: Array2<f64>,
    ) -> Result<Configuration, Cancelled> {
        let mut configuration = self.create_configuration(points);
        self.refit_spline(&mut configuration, SearchPolicy::INITIAL_SPLINE_PASSES)?;
        Ok(configuration)
    }

    /// Updates the spline `pass_count` times on the stored samples, with the points fixed.
    pub fn refit_spline(
        &self,
        configuration: &mut Configuration,
        pass_count: usize,
    ) -> Result<(), Cancelled> {
        let sample_count = configuration.sample_count().min(self.quantized.stored_count());
        let mut objective =
            SplineStress::new(self.quantized, sample_count, configuration.spline.clone())
                .with_observer(self.problem.abort_signal);
        for _ in 0..pass_count {
            configuration.stress =
                objective.refit_spline(configuration.points.slice(s![..sample_count, ..]))?;
        }
        configuration.spline = objective.spline;
        Ok(())
    }

    pub fn create_spline_objective(&self, configuration: &Configuration) -> SplineStress<'a> {
        SplineStress::new(
            self.quantized,
            configuration.sample_count(),
            configuration.spline.clone(),
        )
        .with_observer(self.problem.abort_signal)
    }

    /// Requires `sample_count` to be that of the base level or of the whole problem.
    pub fn create_exact_objective(
        &self,
        sample_count: usize,
    ) -> Result<ExactStress<'a>, Cancelled> {
        let ranked = self.problem.get_ranked_pairs(sample_count)?;
        Ok(ExactStress::new(ranked, self.bounds).with_observer(self.problem.abort_signal))
    }

    pub fn minimize_spline_stress(
        &self,
        configuration: &mut Configuration,
        tolerance: Tolerance,
    ) -> Result<(), Cancelled> {
        let mut objective = self.create_spline_objective(configuration);
        match tolerance {
            Tolerance::Coarse => objective.set_min_binned_pairs(SearchPolicy::COARSE_BINNED_PAIRS),
            Tolerance::Medium => objective.set_min_binned_pairs(
                (SearchPolicy::MEDIUM_BINNED_PAIRS_PER_SAMPLE * configuration.sample_count())
                    .max(SearchPolicy::MEDIUM_MIN_BINNED_PAIRS),
            ),
            Tolerance::Final => {}
        }
        self.minimize_objective(&mut objective, configuration, tolerance)?;
        configuration.spline = objective.spline;
        Ok(())
    }

    pub fn minimize_exact_stress(
        &self,
        configuration: &mut Configuration,
        tolerance: Tolerance,
    ) -> Result<(), Cancelled> {
        let mut objective = self.create_exact_objective(configuration.sample_count())?;
        self.minimize_objective(&mut objective, configuration, tolerance)
    }

    /// Returns the relative decrease in stress per iteration below which a minimization ends.
    pub fn resolve_tolerance(&self, sample_count: usize, tolerance: Tolerance) -> f64 {
        let mut requested = 1.0 - self.options.convergence.max_stress_ratio;
        if sample_count > SearchPolicy::FIXED_TOLERANCE_MAX_SAMPLES {
            requested *= sample_count as f64 / SearchPolicy::TOLERANCE_SAMPLE_DIVISOR;
        }
        match tolerance {
            Tolerance::Coarse => requested.max(SearchPolicy::COARSE_TOLERANCE),
            Tolerance::Medium => requested.max(SearchPolicy::MEDIUM_TOLERANCE),
            Tolerance::Final => requested,
        }
    }

    pub fn minimize_objective(
        &self,
        objective: &mut dyn Objective,
        configuration: &mut Configuration,
        tolerance: Tolerance,
    ) -> Result<(), Cancelled> {
        let sample_count = configuration.sample_count();
        let max_stress_ratio = 1.0 - self.resolve_tolerance(sample_count, tolerance);
        let criteria = ConvergenceCriteria { max_stress_ratio, ..self.options.convergence };
        // Landmarks are not a prefix of the samples, so the check does not apply to them.
        let checks_degeneracy =
            self.rejects_degeneracy() && std::ptr::eq(self.quantized, &self.problem.quantized);
        let check_interval = look_up_by_size(&SearchPolicy::CHECK_INTERVAL_BY_SIZE, sample_count);
        let Configuration { points, trace, frames, is_degenerating, .. } = configuration;
        let base_shape = (self.problem.base_sample_count(), self.options.k);
        let mut iteration_count = 0usize;
        let mut on_iteration = |stress: f64, points: ArrayView2<f64>| {
            trace.push(stress as f32);
            if points.dim() == base_shape {
                frames.extend(Frame::capture(trace.len(), stress, points));
            }
            iteration_count += 1;
            if let Some(stage) = self.stage {
                self.observer.progress(stage.record_iteration(stress));
            }
            // If the check is aborted, so is the next evaluation.
            *is_degenerating = checks_degeneracy
                && iteration_count.is_multiple_of(check_interval)
                && is_degenerate(self.problem, points, DegeneracyCheck::Iteration) == Ok(true);
            if *is_degenerating || self.observer.cancelled() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let result = minimize(objective, points, &criteria, &mut on_iteration)?;
        (configuration.stress, configuration.termination) = (result.stress, result.termination);
        Ok(())
    }
}
