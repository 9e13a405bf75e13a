//! Tests of the rows whose exchangeable units are the cells of a random term.

use ndarray::{Array1, Array2, Axis};
use ordinate_linalg::multiply_matrices;

use super::sample_level::FittedModel;
use super::table::AnovaRow;
use crate::design::{Approximation, Permutations, Scheme, TestOutcome, Untestable};
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;
use crate::linear_test::{Gram, UnitCentroids, UnitModel};
use crate::model_matrix::{Basis, TermColumns};
use crate::pair_sums::compute_block_means;

/// The regression on terms that vary within units, estimated within units. The adjusted centroids
/// are the centroids minus `loadingsᵀ` times the projections of the samples on `vectors`.
struct WithinAdjustment {
    /// Orthonormal rows over the samples that sum to zero within each unit.
    vectors: Array2<f64>,
    /// A row over the units for each vector.
    loadings: Array2<f64>,
}

impl FittedModel<'_> {
    /// Tests `row` by permuting the cells of `unit_terms`. With several, p is the largest over them:
    /// the null distribution of a quasi-F is widest where one term has all the variance.
    pub fn test_unit_row(
        &self,
        row: &AnovaRow,
        unit_terms: &[usize],
    ) -> Result<TestOutcome, Error> {
        if let Some(&slope) = unit_terms.iter().find(|&&index| !self.terms[index].is_factor()) {
            return Ok(Untestable::RandomSlope { term: self.terms[slope].label.clone() }.into());
        }
        let quasi_f = row.f.filter(|_| unit_terms.len() > 1);
        let outcomes = unit_terms.iter().map(|&index| self.permute_cells(row, index, quasi_f));
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
        Ok(outcomes
            .into_iter()
            .reduce(TestOutcome::select_larger_p)
            .expect("`unit_terms` is not empty"))
    }

    fn permute_cells(
        &self,
        row: &AnovaRow,
        unit_term: usize,
        quasi_f: Option<f64>,
    ) -> Result<TestOutcome, Error> {
        let Self { terms, design, observer, .. } = *self;
        let (hypothesis, units) = (&row.hypothesis, terms[unit_term].cells());
        let first_members = units.find_first_members();
        let is_in_one_stratum = units.is_constant_in_groups(design.strata.codes());
        let block_term = hypothesis.find_block_term(terms, Some(units));
        let (blocks, block_units) = self.build_blocks(block_term, is_in_one_stratum);
        let blocks = blocks.select_samples(&first_members);

        // Each term is in the model of the units, or else varies within them and may be adjusted for.
        let conditioning = hypothesis.list_conditioning_terms(terms);
        let strata = TermColumns::from_factor(design.strata.clone());
        let mut required = Vec::from_iter((!is_in_one_stratum).then_some(&strata));
        let mut optional = Vec::new();
        let values = hypothesis.encode_values(terms).reduce_to_units(units);
        let mut model = UnitModel {
            preceding: Vec::new(),
            tested: Vec::new(),
            following: Vec::new(),
            arrangement_count: values.count_arrangements(&blocks),
            quasi_f,
        };
        for (index, term) in terms.iter().enumerate() {
            let is_conditioning = conditioning.contains(&index);
            if term.columns.is_constant_within(units) {
                let columns = term.columns.select_samples(&first_members);
                if hypothesis.tested.contains(&index) {
                    model.tested.push(columns);
                } else if is_conditioning {
                    model.preceding.push(columns);
                } else if !hypothesis.error_terms.contains(&index) {
                    model.following.push(columns);
                }
            } else if is_conditioning {
                required.push(&term.columns);
            } else if term.is_factor() && hypothesis.is_separable(index, terms) {
                optional.push(&term.columns);
            }
        }

        // Later factors are adjusted for too, so that missing visits cannot create an effect,
        // unless they are confounded with the tested term.
        let preceding_count = model.preceding.len();
        let all = [&required[..], &optional].concat();
        let mut adjustment = self.fit_within_units(&all, units, &mut model)?;
        let tested = model.extend_basis(&mut Basis::within_blocks(&blocks), observer)?;
        if tested.len() < row.variation.df && !optional.is_empty() {
            model.preceding.truncate(preceding_count);
            adjustment = self.fit_within_units(&required, units, &mut model)?;
        }
        let mut reduced = Basis::within_blocks(&blocks);
        reduced.add_terms(&model.preceding, observer)?;
        let centroids = self.compute_centroids(row, units, adjustment.remove_fitted(&reduced))?;
        let mut scheme = Scheme::exact(terms[unit_term].to_unit(), block_units);
        scheme.approximation = quasi_f.map(|_| Approximation::QuasiF);
        centroids.test_term(&model, Permutations::new(blocks, scheme, design.source), observer)
    }

    /// Fits `terms` within `units`. Their contrasts that vary only between units are appended to
    /// `model.preceding`.
    fn fit_within_units(
        &self,
        terms: &[&TermColumns],
        units: &Groups,
        model: &mut UnitModel,
    ) -> Result<WithinAdjustment, Error> {
        let mut basis = Basis::within_blocks(units);
        let mut loadings = Array2::zeros((0, units.group_count()));
        for term in terms {
            basis.reserve_columns(term)?;
            for column in term.iter_columns() {
                check_cancelled(self.observer)?;
                let means = Array1::from(units.compute_means(|i| column[i]));
                let is_independent = basis.add_column(column.clone());
                let coefficients = basis.vectors().dot(&column);
                let mut remainder = means.clone();
                for (loading, &coefficient) in loadings.rows().into_iter().zip(&coefficients) {
                    remainder.scaled_add(-coefficient, &loading);
                }
                if is_independent {
                    remainder /= coefficients[loadings.nrows()];
                    loadings.push_row(remainder.view()).expect("a value for each unit");
                } else if remainder.dot(&remainder) > 1e-14 * means.dot(&means) {
                    model.preceding.push(TermColumns::from_values(remainder.to_vec()));
                }
            }
        }
        Ok(WithinAdjustment { vectors: basis.vectors().to_owned(), loadings })
    }

    /// Computes the adjusted centroids of `units`, and their variance from the finer random terms.
    fn compute_centroids(
        &self,
        row: &AnovaRow,
        units: &Groups,
        WithinAdjustment { vectors, loadings }: WithinAdjustment,
    ) -> Result<UnitCentroids, Error> {
        let mut gram =
            compute_block_means(self.dissimilarities, |d| -0.5 * d * d, units, self.observer)?;
        if !vectors.is_empty() {
            let products = Gram::Dissimilarities(self.dissimilarities)
                .multiply_rows(vectors.view(), self.observer)?;
            let projected = multiply_matrices(products.view(), vectors.t());
            let cross = units.compute_centroids(products.t())
                - multiply_matrices(loadings.t(), projected.view()) / 2.0;
            let correction = multiply_matrices(cross.view(), loadings.view());
            gram -= &correction;
            gram -= &correction.t();
        }
        let residual_variance = self.table.residual.mean_square().max(0.0);
        let mut sampling_variances: Array1<f64> =
            units.sizes().iter().map(|&size| residual_variance / size as f64).collect();
        let mut coefficient_variances = Array1::from_elem(vectors.nrows(), residual_variance);
        for &index in &row.hypothesis.error_terms {
            let (cells, variance) = (self.terms[index].cells(), self.table.get_variance(index));
            let is_finer = cells.group_count() > units.group_count()
                && cells.is_constant_in_groups(units.codes());
            if is_finer && self.terms[index].is_factor() {
                for (i, &size) in cells.find_first_members().into_iter().zip(cells.sizes()) {
                    let unit = units.codes()[i];
                    sampling_variances[unit] +=
                        variance * (size as f64 / units.sizes()[unit] as f64).powi(2);
                }
                let squared_sizes: Array1<f64> =
                    cells.sizes().iter().map(|&n| (n * n) as f64).collect();
                let squared_means = cells.compute_centroids(vectors.t()).pow2();
                coefficient_variances.scaled_add(variance, &squared_sizes.dot(&squared_means));
            }
        }
        let shared_errors = loadings * coefficient_variances.sqrt().insert_axis(Axis(1));
        Ok(UnitCentroids { gram, sampling_variances, shared_errors })
    }
}

impl WithinAdjustment {
    /// Removes from the loadings what `reduced` fits anyway, which is all in a balanced design.
    fn remove_fitted(mut self, reduced: &Basis) -> Self {
        let mut retained = Vec::new();
        for (index, mut loading) in self.loadings.rows_mut().into_iter().enumerate() {
            let residual = reduced.compute_residual(loading.to_owned());
            // The vectors have unit norm, so the loadings are dimensionless.
            retained.extend(
                (residual.dot(&residual) > 1e-18 * loading.dot(&loading).max(1.0)).then_some(index),
            );
            loading.assign(&residual);
        }
        let select = |rows: &Array2<f64>| rows.select(Axis(0), &retained);
        Self { vectors: select(&self.vectors), loadings: select(&self.loadings) }
    }
}
