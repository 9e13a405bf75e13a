//! The search for a better basin of one sample.

use ndarray::{Array1, ArrayView1};
use ordinate_optim::{DisparityTargets, Locator};

use crate::geometry::compute_distance;
use crate::policy::SearchPolicy;

/// Screens positions on a few anchors, and verifies them on all samples. Its methods take the
/// targets of both locators, of which the first must be loaded; `copy_codes` writes the sample's
/// codes to a prefix of the samples.
pub(crate) struct Relocator {
    pub coarse: Locator,
    /// `None` if the anchors of `coarse` are all samples.
    pub full: Option<Locator>,
    pub squared_stress: f64,
    pub sample_count: usize,
}

impl Relocator {
    /// Returns the minimum of the best basin other than that of `current`, and the predicted
    /// relative decrease in stress² from moving there.
    pub fn find_alternative(
        &self,
        targets: &mut [DisparityTargets; 2],
        current: ArrayView1<f64>,
        copy_codes: impl Fn(&mut [u16]),
    ) -> Option<(Array1<f64>, f64)> {
        let coarse = self.coarse.find_alternative_minimum(&mut targets[0], current)?;
        if self.full.is_some() {
            let loss_increase =
                coarse.loss - self.coarse.refine_position(&targets[0], current, 0).loss;
            if loss_increase > SearchPolicy::MAX_RELATIVE_LOSS_INCREASE * self.squared_stress {
                return None;
            }
        }
        let (locator, targets) = self.load_all_anchors(targets, copy_codes);
        let step_count = SearchPolicy::RELOCATION_REFINEMENT_STEPS;
        let refined = locator.refine_position(targets, coarse.point.view(), step_count);
        let min_displacement = SearchPolicy::MIN_RETAINED_DISPLACEMENT
            * compute_distance(coarse.point.view(), current);
        if compute_distance(refined.point.view(), current) < min_displacement {
            return None;
        }
        let n = self.sample_count as f64;
        let relaxation =
            SearchPolicy::RELAXATION_FACTOR * current.len() as f64 * refined.mean_squared_residual
                / n;
        let loss_decrease =
            locator.refine_position(targets, current, 0).loss - refined.loss + relaxation;
        Some((refined.point, 2.0 * loss_decrease / (self.squared_stress * n)))
    }

    /// Returns the best position of a new sample, from the approximate one `initial`.
    pub fn locate_precisely(
        &self,
        targets: &mut [DisparityTargets; 2],
        initial: Array1<f64>,
        copy_codes: impl Fn(&mut [u16]),
    ) -> Array1<f64> {
        let (locator, all_targets) = self.load_all_anchors(targets, &copy_codes);
        let step_count = SearchPolicy::RELOCATION_REFINEMENT_STEPS;
        let point = locator.refine_position(all_targets, initial.view(), step_count).point;
        match self.find_alternative(targets, point.view(), copy_codes) {
            Some((alternative, gain)) if gain > 0.0 => alternative,
            _ => point,
        }
    }

    fn load_all_anchors<'t>(
        &self,
        [coarse_targets, full_targets]: &'t mut [DisparityTargets; 2],
        copy_codes: impl Fn(&mut [u16]),
    ) -> (&Locator, &'t DisparityTargets) {
        let Some(full) = &self.full else { return (&self.coarse, coarse_targets) };
        full.load_targets(full_targets, copy_codes);
        (full, full_targets)
    }
}
