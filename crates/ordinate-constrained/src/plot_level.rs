//! Tests of the terms that are constant within plots, on the plot centroids.
//!
//! As in the error strata of R's `aov`, a term that varies within plots enters by its plot means.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ordinate_stats::model_matrix::{ModelPermutations, PlotModel, TermColumns};
use ordinate_stats::{Error, Groups, Unit};

use crate::FittedModel;
use crate::fitted_model::get_or_try_init;
use crate::gram::Gram;
use crate::hypothesis::{Hypothesis, StratumData, StratumTest};
use crate::permutation::Method;
use crate::projection::{Centring, Projection};
use crate::subspace::Subspaces;

/// The response and the model with one observation for each plot.
pub(crate) struct PlotLevel {
    /// The Gram matrix of the unweighted centroids.
    centroid_gram: Array2<f64>,
    weighted_gram: Gram<'static>,
    /// For each term, the plot means of one column in each row.
    term_means: Vec<Array2<f64>>,
    /// The projection after the strata, with each plot weighted by the total of its samples.
    projection: Projection,
}

impl FittedModel<'_> {
    /// Computes the weighted means of `rows` in `plots`; zeros if they differ only by rounding.
    fn compute_plot_means(&self, rows: ArrayView2<f64>, plots: &Groups) -> Array2<f64> {
        let weights = self.response.sqrt_weights.pow2();
        let mean_weights = Array1::from(plots.compute_means(|i| weights[i]));
        let mut means = Array2::zeros((rows.nrows(), plots.group_count()));
        for (mut output, row) in means.outer_iter_mut().zip(rows.outer_iter()) {
            let deviations = &row - row[0];
            let values =
                Array1::from(plots.compute_means(|i| weights[i] * deviations[i])) / &mean_weights;
            let values = &values - values[0];
            let get_magnitude = |x: &Array1<f64>| x.fold(0.0, |max: f64, x| max.max(x.abs()));
            if get_magnitude(&values) > 1e-9 * get_magnitude(&deviations) {
                output.assign(&values);
            }
        }
        means
    }

    fn build_plot_level(&self, plots: &Groups, strata: &Groups) -> Result<PlotLevel, Error> {
        let sample_weights = &self.response.sqrt_weights;
        let centroid_gram =
            self.response.gram.compute_centroid_gram(plots, sample_weights, self.observer)?;
        let mean_weights = plots.compute_means(|i| sample_weights[i].powi(2));
        let weights =
            mean_weights.iter().zip(plots.sizes()).map(|(mean, &size)| mean * size as f64);
        let sqrt_weights = Array1::from_iter(weights).sqrt();
        let weighted_gram =
            Gram::Dense(&centroid_gram * &sqrt_weights * sqrt_weights.view().insert_axis(Axis(1)));
        let total = weighted_gram.sum_within_blocks(strata, &sqrt_weights, self.observer)?;
        let terms = self.matrix.terms.iter();
        let term_means =
            Vec::from_iter(terms.map(|term| self.compute_plot_means(term.columns.view(), plots)));
        let views = Vec::from_iter(term_means.iter().map(|means| means.view()));
        let centring = Centring::new(sqrt_weights, Some(strata));
        let projection = Projection::new((&weighted_gram, total), centring, &views, self.observer)?;
        Ok(PlotLevel { centroid_gram, weighted_gram, term_means, projection })
    }

    /// Restates `hypothesis` for the plots. Later factors that vary within plots are fitted first,
    /// so that missing visits cannot create an effect, unless that leaves no test.
    fn restate_hypothesis(
        &self,
        hypothesis: &Hypothesis,
        plots: &Groups,
        level: &PlotLevel,
    ) -> Result<Hypothesis, Error> {
        let terms = &self.matrix.terms;
        let (following, within_terms): (Vec<_>, Vec<_>) =
            hypothesis.following.iter().partition(|&&term| self.is_plot_term(term));
        let preceding_axes = hypothesis
            .preceding_axes
            .as_ref()
            .map(|axes| self.compute_plot_means(axes.view(), plots));
        let unadjusted = Hypothesis { following, preceding_axes, ..hypothesis.clone() };
        let is_separable_factor = |&term: &usize| {
            terms[term].cells.values().iter().all(|&value| value == 1.0)
                && !hypothesis
                    .tested
                    .iter()
                    .any(|&tested| terms[term].is_interaction_of(&terms[tested]))
        };
        let mut adjusted = unadjusted.clone();
        adjusted.preceding.extend(within_terms.into_iter().filter(is_separable_factor));
        let fit = Subspaces::new(&level.projection, &adjusted)?;
        let is_estimable =
            fit.residual_df > 0 && fit.df == Subspaces::new(&level.projection, &unadjusted)?.df;
        Ok(if is_estimable { adjusted } else { unadjusted })
    }

    pub(crate) fn test_between_plots(
        &self,
        hypotheses: &[Hypothesis],
    ) -> Result<Vec<StratumTest>, Error> {
        let (Some(plots), Some(permutations), [_, ..]) =
            (self.design.plots(), self.design.permute_plots(), hypotheses)
        else {
            return Ok(Vec::new());
        };
        let level = get_or_try_init(&self.plot_level, || {
            self.build_plot_level(plots, permutations.blocks())
        })?;
        let restated =
            hypotheses.iter().map(|hypothesis| self.restate_hypothesis(hypothesis, plots, level));
        let restated = restated.collect::<Result<Vec<_>, _>>()?;
        let has_equal_sizes = plots.sizes().iter().all(|&size| size == plots.sizes()[0]);
        let data = StratumData {
            gram: &level.weighted_gram,
            projection: &level.projection,
            method: if has_equal_sizes {
                self.permutation_method()
            } else {
                Method::PredictorResiduals
            },
            permutations,
            unit: Unit::Plots,
        };
        let mut tests = self.test_in_stratum(&data, &restated)?;
        if data.method == Method::ResponseResiduals {
            return Ok(tests);
        }
        // Plots of unequal weight are not exchangeable if the weight depends on the terms.
        for (test, hypothesis) in tests.iter_mut().zip(&restated) {
            if test.outcome.p.is_some() {
                let corrected = self.test_unequal_plots(hypothesis, level, &data.permutations)?;
                let is_replaced =
                    !self.response.is_weighted() && hypothesis.preceding_axes.is_none();
                if is_replaced || corrected.p > test.outcome.p {
                    test.outcome = corrected;
                }
            }
        }
        Ok(tests)
    }

    /// Runs PERMANOVA's test on centroids that are scaled to equal estimated variance.
    fn test_unequal_plots(
        &self,
        hypothesis: &Hypothesis,
        level: &PlotLevel,
        permutations: &ModelPermutations,
    ) -> Result<ordinate_stats::TestOutcome, Error> {
        let convert_rows = |rows: &Array2<f64>| {
            Vec::from_iter(rows.outer_iter().map(|row| TermColumns::from_values(row.to_vec())))
        };
        let collect_columns = |terms: &[usize]| {
            Vec::from_iter(terms.iter().flat_map(|&term| convert_rows(&level.term_means[term])))
        };
        let mut preceding = collect_columns(&hypothesis.preceding);
        preceding.extend(hypothesis.preceding_axes.iter().flat_map(convert_rows));
        let within = self.get_block_projection()?;
        let model_terms = [&hypothesis.preceding[..], &hypothesis.tested].concat();
        let fit =
            Subspaces::new(within, &Hypothesis { tested: model_terms, ..Hypothesis::default() })?;
        let within_variance = fit.residual.max(0.0) / fit.residual_df.max(1) as f64;
        let model = PlotModel {
            gram: level.centroid_gram.clone(),
            sampling_variances: within_variance / level.projection.centring.sqrt_weights.pow2(),
            preceding,
            tested: collect_columns(&hypothesis.tested),
            following: collect_columns(&hypothesis.following),
        };
        let arrangement_count =
            permutations.count_arrangements(&self.collect_cells(&hypothesis.tested));
        permutations.test_plot_model(model, arrangement_count, self.observer)
    }
}
