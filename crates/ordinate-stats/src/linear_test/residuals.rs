//! Permutation of reduced-model residuals (Freedman and Lane 1983) without a residual matrix.
//!
//! Let `V` span the model and `K` a term. The reduced model's residual projector maps a permuted
//! model vector `x` to `e + K Kᵀ x`, where `e = x − V Vᵀ x`. The quadratic form of that vector is
//! `xᵀ G x`, which all terms share, plus corrections that cost time linear in the sample count.

use std::collections::BTreeSet;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use ordinate_core::Observer;
use ordinate_linalg::multiply_matrices;

use super::gram::{Gram, PRODUCT_WIDTH, permute_columns};
use crate::comparison::CancellationOnly;
use crate::design::{Approximation, Batch, Permutations, PermutedData, TestOutcome};
use crate::error::Error;
use crate::grouping::Groups;
use crate::variation::{Variation, compute_f_ratio};

/// One hypothesis of a [`ResidualTest`].
pub(crate) struct TestedTerm {
    /// The indices of its vectors.
    pub vectors: Range<usize>,
    pub arrangement_count: f64,
    /// The observed F, if it is known or is not the ratio of this model.
    pub observed_f: Option<f64>,
}

/// A linear model whose terms are tested over its residual.
pub(crate) struct ResidualTest<'a> {
    pub gram: Gram<'a>,
    /// Unit vectors as rows. The first `model_df` are an orthonormal basis of the model, and the
    /// others lie in its span.
    pub vectors: ArrayView2<'a, f64>,
    pub model_df: usize,
    /// Groups of observations within which every vector is constant, if such are known.
    pub cells: Option<Groups>,
    /// The variation that the model partitions: that within the absorbed blocks.
    pub total: Variation,
    pub terms: Vec<TestedTerm>,
}

/// The products that do not depend on the permutation.
struct Products {
    /// The vectors, followed by their products with the Gram matrix.
    stacked_vectors: Array2<f64>,
    /// The Gram matrix in the coordinates of the vectors.
    projected_gram: Array2<f64>,
}

impl ResidualTest<'_> {
    /// Tests each term, with all other vectors of the model as the reduced model.
    pub fn test_terms(
        &self,
        mut permutations: Permutations,
        observer: &dyn Observer,
    ) -> Result<Vec<TestOutcome>, Error> {
        let width = self.vectors.nrows();
        let columns = self.vectors.t().as_standard_layout().into_owned();
        let mut products = None;
        if self.terms.iter().any(|term| term.vectors.len() < self.model_df) {
            permutations.scheme.data = PermutedData::ReducedModelResiduals;
            permutations.scheme.approximation.get_or_insert(Approximation::ResidualPermutation);
            let multiplied = self.gram.multiply_rows(self.vectors, observer)?;
            products = Some(Products {
                projected_gram: multiply_matrices(multiplied.view(), columns.view()),
                stacked_vectors: concatenate![Axis(0), self.vectors, multiplied],
            });
        }
        let observed_forms = match &products {
            Some(products) => products.projected_gram.diag().to_vec(),
            None if self.terms.iter().all(|term| term.observed_f.is_some()) => vec![0.0; width],
            None => self.gram.compute_forms(columns.view(), observer)?,
        };
        let residual = self.total.sum_of_squares - self.sum_model(&observed_forms);
        let term_sums =
            Vec::from_iter(self.terms.iter().map(|term| sum_term(term, &observed_forms)));
        let compute_observed = |(term, &sum): (&TestedTerm, &f64)| {
            term.observed_f.unwrap_or_else(|| self.compute_f(term, sum, residual))
        };
        let observed = Vec::from_iter(self.terms.iter().zip(&term_sums).map(compute_observed));
        let segments = self.list_segments();
        let segment_sums = self.gram.sum_permuted_forms(
            (&columns, &segments),
            self.cells.as_ref(),
            &permutations,
            observer,
        )?;
        let compute_ratios = |first_index: usize, batch: Batch| {
            // Only sums over whole segments are used, so the first vector of each holds its sum.
            let mut forms = vec![0.0; width * batch.len()];
            let sums = segment_sums.chunks(segments.len()).skip(first_index);
            for (forms, sums) in forms.chunks_mut(width).zip(sums) {
                segments.iter().zip(sums).for_each(|(segment, &sum)| forms[segment.start] = sum);
            }
            let term_forms = match &products {
                Some(products) => {
                    self.correct_forms(products, &permute_columns(&columns, batch), forms)
                }
                None => vec![forms; self.terms.len()],
            };
            let mut ratios = Vec::new();
            for start in (0..batch.len()).map(|index| index * width) {
                for ((term, sum), forms) in self.terms.iter().zip(&term_sums).zip(&term_forms) {
                    // The reduced model's residual sum of squares is invariant.
                    let permuted_residual = sum + residual - self.sum_model(&forms[start..]);
                    ratios.push(self.compute_f(
                        term,
                        sum_term(term, &forms[start..]),
                        permuted_residual,
                    ));
                }
            }
            Ok(ratios)
        };
        let batch_size = PRODUCT_WIDTH.div_ceil(width);
        let counts = permutations.count_indexed_exceedances(
            (&observed, 1.0),
            batch_size,
            &CancellationOnly(observer),
            compute_ratios,
        )?;
        let build_outcome = |(index, term): (usize, &TestedTerm)| {
            permutations.build_outcome(observed[index], counts[index], term.arrangement_count)
        };
        Ok(self.terms.iter().enumerate().map(build_outcome).collect())
    }

    /// Splits the vectors at the ends of the model and of each term.
    fn list_segments(&self) -> Vec<Range<usize>> {
        let term_bounds = self.terms.iter().flat_map(|term| [term.vectors.start, term.vectors.end]);
        let bounds =
            BTreeSet::from_iter(term_bounds.chain([0, self.model_df, self.vectors.nrows()]));
        Vec::from_iter(bounds).array_windows().map(|&[start, end]| start..end).collect()
    }

    fn sum_model(&self, forms: &[f64]) -> f64 {
        forms[..self.model_df].iter().sum()
    }

    fn compute_f(&self, term: &TestedTerm, explained: f64, residual: f64) -> f64 {
        let residual_df = self.total.df - self.model_df;
        compute_f_ratio(
            (term.vectors.len(), explained),
            (residual_df, residual),
            self.total.sum_of_squares,
        )
    }

    /// Converts the forms of the `permuted` columns to those of each term's reduced-model residuals.
    fn correct_forms(
        &self,
        Products { stacked_vectors, projected_gram }: &Products,
        permuted: &Array2<f64>,
        forms: Vec<f64>,
    ) -> Vec<Vec<f64>> {
        let stacked = multiply_matrices(stacked_vectors.view(), permuted.view());
        // For all vectors W: Wᵀ x, Wᵀ G x and Wᵀ G e.
        let (coefficients, products) = stacked.view().split_at(Axis(0), self.vectors.nrows());
        let model = s![..self.model_df, ..];
        let model_gram = projected_gram.slice(s![.., ..self.model_df]);
        let residual_products =
            &products - multiply_matrices(model_gram, coefficients.slice(model));
        let cross_terms = &products.slice(model) + &residual_products.slice(model);
        let residual_forms = ndarray::Array1::from(forms)
            - (cross_terms * coefficients.slice(model)).sum_axis(Axis(0));
        let add_term = |term: &TestedTerm| {
            let rows = s![term.vectors.clone(), ..];
            let term_gram = projected_gram.slice(s![term.vectors.clone(), term.vectors.clone()]);
            let mut factors = multiply_matrices(term_gram, coefficients.slice(rows));
            factors.scaled_add(2.0, &residual_products.slice(rows));
            ((factors * coefficients.slice(rows)).sum_axis(Axis(0)) + &residual_forms).to_vec()
        };
        self.terms.iter().map(add_term).collect()
    }
}

fn sum_term(term: &TestedTerm, forms: &[f64]) -> f64 {
    forms[term.vectors.clone()].iter().sum()
}
