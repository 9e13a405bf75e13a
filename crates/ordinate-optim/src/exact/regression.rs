//! The disparities of one group of pairs.

use std::ops::Range;

use ndarray::aview1;
use ordinate_core::{Cancelled, Observer};

use super::ranking::Regression;
use crate::cancellation::sort_by_key;
use crate::isotonic::{self, Block};
use crate::{DisparityBounds, Ties, check_cancelled};

/// The longest slice that is processed without parallelism.
const MAX_SERIAL_LENGTH: usize = 1 << 14;

/// The data and the constraints of one regression of d on δ.
pub(super) struct RegressionInput<'a> {
    /// In ascending order.
    pub dissimilarities: &'a [f64],
    pub distances: &'a [f64],
    pub ties: Ties,
    pub bounds: Option<DisparityBounds>,
    pub observer: &'a dyn Observer,
}

impl RegressionInput<'_> {
    /// Writes `disparities`. `blocks` is scratch space.
    pub fn fit_disparities(
        &self,
        regression: &Regression,
        disparities: &mut [f64],
        blocks: &mut Vec<Block>,
    ) -> Result<(), Cancelled> {
        match regression {
            Regression::Isotonic { tie_runs } => {
                self.fit_isotonic(tie_runs, disparities, blocks)?
            }
            Regression::Linear => self.fit_linear(disparities),
            Regression::Identity => disparities.copy_from_slice(self.dissimilarities),
        }
        Ok(())
    }

    fn fit_isotonic(
        &self,
        tie_runs: &[Range<u32>],
        disparities: &mut [f64],
        blocks: &mut Vec<Block>,
    ) -> Result<(), Cancelled> {
        let Self { dissimilarities, distances, ties, bounds, observer } = *self;
        disparities.copy_from_slice(distances);
        self.visit_runs(tie_runs, 0, disparities, &|_, run| {
            // Distances are non-negative, so their bit patterns have the same order.
            let get_key = |d: &f64| d.to_bits();
            match (ties, run) {
                (Ties::Strong, run) => run.fill(compute_mean(run)),
                (Ties::Weak, [a, b]) => (*a, *b) = (a.min(*b), a.max(*b)),
                (Ties::Weak, run) if run.len() > MAX_SERIAL_LENGTH => {
                    sort_by_key(run, &get_key, observer)?
                }
                (Ties::Weak, run) => run.sort_unstable_by_key(get_key),
            }
            Ok(())
        })?;
        if let Some(bounds) = bounds {
            let max = dissimilarities[disparities.len() - 1];
            let get_interval = |index: usize| bounds.get_interval(dissimilarities[index] / max);
            let initial_scale = compute_mean(distances) / 2.0;
            isotonic::fit_bounded(
                disparities,
                |_| 1.0,
                get_interval,
                initial_scale,
                blocks,
                observer,
            )?;
        } else {
            isotonic::fit_unweighted(disparities, blocks);
        }
        if ties == Ties::Weak {
            // Within a run, d̂ is d clamped to the run's fitted range, so the pairs keep their order.
            self.visit_runs(tie_runs, 0, disparities, &|start, run| {
                let (lower, upper) = (run[0], run[run.len() - 1]);
                for (disparity, d) in run.iter_mut().zip(&distances[start..]) {
                    *disparity = d.max(lower).min(upper);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn fit_linear(&self, disparities: &mut [f64]) {
        let mean = compute_mean(self.dissimilarities);
        disparities.iter_mut().zip(self.dissimilarities).for_each(|(x, value)| *x = value - mean);
        let centred = aview1(disparities);
        let sum_of_squares = centred.dot(&centred);
        let is_constant = sum_of_squares <= 1e-24 * mean * mean * disparities.len() as f64;
        let slope =
            if is_constant { 0.0 } else { centred.dot(&aview1(self.distances)) / sum_of_squares };
        let intercept = compute_mean(self.distances);
        disparities.iter_mut().for_each(|x| *x = intercept + slope * *x);
    }

    /// Calls `visit(start_index, values)` for each of `runs`, in parallel. `values` starts at index
    /// `offset` of the group.
    fn visit_runs(
        &self,
        runs: &[Range<u32>],
        offset: usize,
        values: &mut [f64],
        visit: &(impl Fn(usize, &mut [f64]) -> Result<(), Cancelled> + Sync),
    ) -> Result<(), Cancelled> {
        if runs.len() > 1 && values.len() > MAX_SERIAL_LENGTH {
            check_cancelled(self.observer)?;
            let (left_runs, right_runs) = runs.split_at(runs.len() / 2);
            let middle = right_runs[0].start as usize;
            let (left_values, right_values) = values.split_at_mut(middle - offset);
            let (left, right) = rayon::join(
                || self.visit_runs(left_runs, offset, left_values, visit),
                || self.visit_runs(right_runs, middle, right_values, visit),
            );
            return left.and(right);
        }
        for run in runs {
            visit(run.start as usize, &mut values[run.start as usize - offset..][..run.len()])?;
        }
        Ok(())
    }
}

pub(super) fn compute_mean(values: &[f64]) -> f64 {
    aview1(values).sum() / values.len() as f64
}
