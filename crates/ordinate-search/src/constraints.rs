//! The choice between the unconstrained solution and one with bounded disparities.

use ndarray::{Array2, s};
use ordinate_core::Cancelled;

use crate::degeneracy::{has_diverging_samples, select_bounds};
use crate::nmds::SearchResult;
use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::options::InitialConfiguration;
use crate::problem::RandomStream;

impl Optimizer<'_> {
    /// Returns the solution and, if the unconstrained one is degenerate, that one's coordinates,
    /// which are empty if the dissimilarities alone show the cause. Sets `self.bounds` if the
    /// solution is constrained.
    pub fn run_nondegenerate_search(
        &mut self,
        initial: &InitialConfiguration,
    ) -> Result<(SearchResult, Option<Array2<f64>>), Cancelled> {
        let (problem, no_points) = (self.problem, Array2::zeros((0, self.options.k)));
        if !self.rejects_degeneracy() {
            let result = self.run_search(initial)?;
            let configuration = &result.best.configuration;
            let points =
                self.detect_degeneracy(configuration)?.then(|| configuration.points.clone());
            return Ok((result, points));
        }
        let (mut degenerate_points, mut fallback) = (no_points.clone(), None);
        if !has_diverging_samples(problem, 0.0)? {
            let result = self.run_search(initial)?;
            if self.detect_degeneracy(&result.best.configuration)? {
                degenerate_points = result.best.configuration.points;
            } else if self.requires_chains(&result.starts)? {
                // Chains need bounds, but may find a better arrangement for this solution too.
                fallback = Some(result);
            } else {
                return Ok((result, None));
            }
        }
        let bounded = Self { bounds: Some(select_bounds(problem)?), ..*self };
        let mut result = bounded.run_search(initial)?;
        let best = &mut result.best.configuration;
        if fallback.is_none() && has_diverging_samples(problem, 0.0)? {
            degenerate_points = no_points;
        } else if self.is_subsampled() && !self.observer.cancelled() {
            // A subsample can degenerate where all samples do not, so that decides nothing.
            let released = self.remove_bounds(best)?;
            if !self.detect_degeneracy(&released)? {
                *best = released;
                let is_better =
                    |other: &SearchResult| other.best.configuration.stress < best.stress;
                return Ok((fallback.filter(is_better).unwrap_or(result), None));
            }
            let is_explained = has_diverging_samples(problem, released.stress)?;
            degenerate_points = if is_explained { no_points } else { released.points };
        } else if let Some(fallback) = fallback {
            return Ok((fallback, None));
        }
        *self = bounded;
        Ok((result, Some(degenerate_points)))
    }

    /// Whether the starts run on a subsample, and the spline objective stands for the criterion.
    pub fn is_subsampled(&self) -> bool {
        self.problem.sample_count() > self.problem.base_sample_count()
            && self.problem.supports_quantized_stress()
            && self.options.convergence.max_iterations > 0
    }

    /// Minimizes from `bounded` without bounds, until it converges or is found to degenerate.
    fn remove_bounds(&self, bounded: &Configuration) -> Result<Configuration, Cancelled> {
        let mut configuration = bounded.clone();
        let stored_points = bounded.points.slice(s![..self.quantized.stored_count(), ..]);
        configuration.points = stored_points.to_owned();
        configuration.spline.remove_bounds();
        self.refit_spline(&mut configuration, 2)?;
        if !has_diverging_samples(self.problem, configuration.stress)? {
            let rng = &mut RandomStream::Refinement.create_rng(self.options.seed);
            self.optimize_with_relocation(&mut configuration, Tolerance::Final, rng)?;
            if self.is_streamed(bounded) && !configuration.is_degenerating {
                self.extend_to_streamed_samples(&mut configuration, false, rng)?;
            }
        }
        Ok(configuration)
    }
}
