//! R², and its adjustment by its mean under permutation (Peres-Neto et al. 2006).

use ndarray::{Array1, Axis};
use ordinate_stats::Error;

use crate::gram::Gram;
use crate::hypothesis::Hypothesis;
use crate::permutation::PermutationTest;
use crate::subspace::Subspaces;
use crate::{FittedModel, TermSelection};

/// The number of permutations behind the adjusted R² of CCA, as in vegan's `RsquareAdj`.
const ADJUSTMENT_PERMUTATION_COUNT: usize = 1000;

impl FittedModel<'_> {
    /// Computes R² and adjusted R² of the constraints. With conditions, both are semipartial: the
    /// differences between the models with and without the constraints.
    pub fn compute_r_squared(&self, selection: &TermSelection) -> Result<(f64, f64), Error> {
        Ok(self.compute_all_r_squared(std::slice::from_ref(selection))?[0])
    }

    /// Like [`Self::compute_r_squared`], for `selections` that have the same conditions.
    pub(crate) fn compute_all_r_squared(
        &self,
        selections: &[TermSelection],
    ) -> Result<Vec<(f64, f64)>, Error> {
        let fit =
            |selection| Subspaces::new(&self.projection, &Hypothesis::from_selection(selection));
        let fits = selections.iter().map(fit).collect::<Result<Vec<_>, _>>()?;
        let is_unconditional = |fit: &Subspaces| fit.df > 0 && fit.reduced().is_empty();
        if !self.response.is_weighted() || fits.is_empty() || !fits.iter().all(is_unconditional) {
            return Ok(fits.iter().map(|fit| self.compute_exact_r_squared(fit)).collect());
        }
        // The weights stay with the response, so the mean has no closed form.
        let (gram, method) = (self.get_permutation_gram()?, self.permutation_method());
        let test = PermutationTest::new(gram, &self.projection, method, &Vec::from_iter(&fits));
        let means =
            test.compute_mean_sums(ADJUSTMENT_PERMUTATION_COUNT, self.seed, self.observer)?;
        let compute_pair = |(fit, mean): (&Subspaces, f64)| {
            (
                fit.sum_of_squares / self.projection.total,
                self.adjust_r_squared(fit.sum_of_squares, mean),
            )
        };
        Ok(fits.iter().zip(means).map(compute_pair).collect())
    }

    /// Adjusts by the mean over all permutations of the weighted observations, which vegan's
    /// `varpart` samples. With equal weights this is Ezekiel's formula.
    pub(crate) fn compute_exact_r_squared(&self, fit: &Subspaces) -> (f64, f64) {
        let (projection, n) = (&self.projection, self.response.sample_count() as f64);
        let gram_sum = match &self.response.gram {
            Gram::Points(points) if self.response.is_weighted() => {
                points.sum_axis(Axis(0)).pow2().sum()
            }
            _ => 0.0,
        };
        let off_diagonal_mean = (gram_sum - projection.total) / (n * (n - 1.0));
        let vector_sums: Array1<f64> = projection.basis.sum_axis(Axis(1));
        let [full, reduced] = [fit.vectors.view(), fit.reduced()].map(|vectors| {
            let mean = vectors.nrows() as f64 * (projection.total / n - off_diagonal_mean)
                + off_diagonal_mean * vectors.dot(&vector_sums).pow2().sum();
            self.adjust_r_squared(projection.compute_sum_of_squares(vectors), mean)
        });
        (fit.sum_of_squares / projection.total, full - reduced)
    }

    fn adjust_r_squared(&self, sum_of_squares: f64, permuted_mean: f64) -> f64 {
        (sum_of_squares - permuted_mean) / (self.projection.total - permuted_mean)
    }
}
