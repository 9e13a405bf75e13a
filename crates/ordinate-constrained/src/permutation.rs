//! The tests of any number of hypotheses from one pass over the permutations.

use std::ops::Range;

use ndarray::{Array2, Array3, ArrayView2, Axis};
use ordinate_core::{Observer, create_rng};
use ordinate_stats::design::TIE_TOLERANCE;
use ordinate_stats::model_matrix::ModelPermutations;
use ordinate_stats::{Error, PermutedData, TestOutcome, check_cancelled};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::gram::Gram;
use crate::permuted_forms::{Span, Target, are_eigenvalues_below, sum_diagonal};
use crate::projection::Projection;
use crate::subspace::Subspaces;

/// The number of permuted vectors in one product with the Gram matrix.
const BATCH_VECTOR_COUNT: usize = 192;

/// What is permuted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    /// The residuals of the response from the reduced model (Freedman and Lane 1983). The weights
    /// must be equal.
    ResponseResiduals,
    /// The residuals of the tested predictors, while the weights stay with the response (ter Braak
    /// and te Beest 2022).
    PredictorResiduals,
}

/// The permutation test of several hypotheses about one projection.
pub(crate) struct PermutationTest<'a> {
    gram: &'a Gram<'a>,
    projection: &'a Projection,
    method: Method,
    span: Span,
    /// The basis of `span`, observations × vectors; unweighted if the predictors are permuted.
    columns: Array2<f64>,
    targets: Vec<Target<'a>>,
}

impl<'a> PermutationTest<'a> {
    /// Every element of `hypotheses` must have at least one degree of freedom.
    pub fn new(
        gram: &'a Gram<'a>,
        projection: &'a Projection,
        method: Method,
        hypotheses: &[&'a Subspaces],
    ) -> Self {
        let span = Span::new(projection, hypotheses);
        let mut columns = span.basis().t().as_standard_layout().into_owned();
        if method == Method::PredictorResiduals {
            columns /= &projection.centring.sqrt_weights.view().insert_axis(Axis(1));
        }
        let targets = hypotheses.iter().map(|subspaces| span.create_target(subspaces)).collect();
        Self { gram, projection, method, span, columns, targets }
    }

    fn batch_size(&self) -> usize {
        (BATCH_VECTOR_COUNT / self.columns.ncols()).max(1)
    }

    /// Tests each hypothesis, given the number of its distinct arrangements.
    pub fn run(
        &self,
        permutations: &ModelPermutations,
        arrangement_counts: &[f64],
        observer: &dyn Observer,
    ) -> Result<Vec<TestOutcome>, Error> {
        let describe_test = |(Target { subspaces, .. }, &arrangement_count): (&Target, &f64)| {
            let data = match self.method {
                _ if subspaces.reduced().is_empty() => PermutedData::Raw,
                Method::ResponseResiduals => PermutedData::ReducedModelResiduals,
                Method::PredictorResiduals => PermutedData::PredictorResiduals,
            };
            (subspaces.compute_f(), arrangement_count, data)
        };
        let tests = Vec::from_iter(self.targets.iter().zip(arrangement_counts).map(describe_test));
        let batch_count = match self.gram {
            Gram::Dissimilarities(tiles) => {
                tiles.batch_bytes() / (8 * self.columns.len() * self.batch_size())
            }
            _ => 16 * rayon::current_num_threads(),
        };
        let sizes = (batch_count * self.batch_size(), self.batch_size());
        permutations.test_statistics(&tests, sizes, observer, |indices, observer| {
            let generate_permutation = |index| permutations.generate_permutation(index);
            self.evaluate_permutations(
                indices,
                generate_permutation,
                observer,
                |subspaces, form, residual| self.compute_permuted_f(subspaces, form, residual),
            )
        })
    }

    /// Computes the mean sum of squares of each hypothesis under free permutation.
    pub fn compute_mean_sums(
        &self,
        permutation_count: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let generate_permutation = |index: usize| {
            let mut permutation = Vec::from_iter(0..self.columns.nrows() as u32);
            permutation.shuffle(&mut create_rng(seed, index as u64));
            permutation
        };
        let sums = self.evaluate_permutations(
            0..permutation_count,
            generate_permutation,
            observer,
            |subspaces, form, _| sum_diagonal(form, subspaces.df),
        )?;
        let compute_mean = |index| {
            sums.iter().skip(index).step_by(self.targets.len()).sum::<f64>()
                / permutation_count as f64
        };
        Ok((0..self.targets.len()).map(compute_mean).collect())
    }

    /// Returns F, or for an axis an infinity whose sign tells whether it reaches the observed F.
    fn compute_permuted_f(&self, subspaces: &Subspaces, form: &mut [f64], residual: f64) -> f64 {
        let mean_square = self.projection.round_negligible(residual) / subspaces.residual_df as f64;
        if !subspaces.is_axis {
            let sum_of_squares = self.projection.round_negligible(sum_diagonal(form, subspaces.df));
            return sum_of_squares / subspaces.df as f64 / mean_square;
        }
        let threshold = subspaces.compute_f() * (1.0 - TIE_TOLERANCE) * mean_square;
        if are_eigenvalues_below(form, subspaces.df, threshold) {
            f64::NEG_INFINITY
        } else {
            f64::INFINITY
        }
    }

    /// Applies `evaluate` to the arguments of [`Target::visit_forms`], and returns the values of all
    /// hypotheses for one permutation after another. Dissimilarities are read once.
    fn evaluate_permutations(
        &self,
        indices: Range<usize>,
        generate_permutation: impl Fn(usize) -> Vec<u32> + Sync,
        observer: &dyn Observer,
        evaluate: impl Fn(&Subspaces, &mut [f64], f64) -> f64 + Sync,
    ) -> Result<Vec<f64>, Error> {
        let (width, is_residualised) =
            (self.columns.ncols(), self.method == Method::PredictorResiduals);
        let permute_batch = |indices: Vec<usize>| {
            let permuted = permute_rows(&self.columns, &indices, &generate_permutation);
            if is_residualised {
                self.projection.centring.centre_columns(permuted)
            } else {
                permuted
            }
        };
        let evaluate_batch = |permuted: ArrayView2<f64>, forms: Array3<f64>| {
            let mut values = vec![0.0; forms.dim().0 * self.targets.len()];
            let products = self.span.multiply_batch(permuted, forms, is_residualised);
            for (index, target) in self.targets.iter().enumerate() {
                check_cancelled(observer)?;
                let mut outputs = values.iter_mut().skip(index).step_by(self.targets.len());
                target.visit_forms(&products, |form, residual| {
                    *outputs.next().expect("a value for each permutation") =
                        evaluate(target.subspaces, form, residual);
                });
            }
            Ok(values)
        };
        let batches =
            indices.into_par_iter().chunks(self.batch_size()).with_max_len(1).map(permute_batch);
        let values: Result<Vec<_>, Error> = if let Gram::Dissimilarities(_) = self.gram {
            let batches: Vec<_> = batches.collect();
            let views = Vec::from_iter(batches.iter().map(|batch| batch.view()));
            let forms = self.gram.project_batches(&views, width, observer)?;
            views
                .into_par_iter()
                .zip(forms)
                .map(|(permuted, forms)| evaluate_batch(permuted, forms))
                .collect()
        } else {
            let project = |permuted: Array2<f64>| {
                let forms =
                    self.gram.project_batches(&[permuted.view()], width, observer)?.remove(0);
                evaluate_batch(permuted.view(), forms)
            };
            batches.map(project).collect()
        };
        Ok(values?.concat())
    }
}

/// Concatenates `columns` under the inverse of each permutation, which is equivalent to permuting
/// the observations.
fn permute_rows(
    columns: &Array2<f64>,
    indices: &[usize],
    generate_permutation: impl Fn(usize) -> Vec<u32>,
) -> Array2<f64> {
    let (row_count, width) = columns.dim();
    let source = columns.as_slice().expect("`columns` is in row-major order");
    let mut sources = vec![0; row_count * indices.len()];
    for (offset, &index) in indices.iter().enumerate() {
        for (target, source) in generate_permutation(index).into_iter().zip(0_u32..) {
            sources[target as usize * indices.len() + offset] = source;
        }
    }
    let mut cells = Vec::with_capacity(sources.len() * width);
    for row in sources {
        cells.extend_from_slice(&source[row as usize * width..][..width]);
    }
    Array2::from_shape_vec((row_count, width * indices.len()), cells)
        .expect("a value for each cell")
}
