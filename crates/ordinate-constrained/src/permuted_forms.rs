//! The sums of squares of any number of hypotheses under a batch of permutations.
//!
//! Let the rows of `W` be the basis of the model, `X` their permutation, `G` the Gram matrix,
//! `B = W Xᵀ`, `C = W G Xᵀ`, `H = W G Wᵀ` and `E = C − H B`. The residuals of `X` from the whole model
//! have the form `M = X G Xᵀ − Bᵀ C − Eᵀ B`, which all hypotheses share. Omitting the vectors with
//! coordinates `J` from the model adds `bᵀ d + dᵀ b`, where `b = J B` and `d = J E + J H Jᵀ b / 2`.

use ndarray::{Array2, Array3, ArrayView2, Axis, concatenate, s};
use ordinate_linalg::multiply_matrices;
use ordinate_stats::model_matrix::Basis;

use crate::gram::multiply_blocks;
use crate::projection::Projection;
use crate::subspace::{Subspaces, extend_basis};

/// A permuted vector with a smaller squared residual lies in the reduced model.
const MIN_SQUARED_NORM: f64 = 1e-10;

/// The span of several hypotheses, which is all that is permuted.
pub(crate) struct Span {
    /// Its orthonormal basis in the coordinates of the projection.
    coordinates: Array2<f64>,
    /// `W`, followed by `W G`.
    stacked: Array2<f64>,
    /// `H`.
    gram: Array2<f64>,
}

/// A hypothesis in the coordinates of a [`Span`].
pub(crate) struct Target<'a> {
    pub subspaces: &'a Subspaces,
    /// `J`: the tested vectors, followed by those that are not in the model of the hypothesis.
    omitted: Array2<f64>,
    /// `J H Jᵀ / 2`.
    half_gram: Array2<f64>,
}

/// What all hypotheses share. Each matrix has a square block of columns for each permutation.
pub(crate) struct BatchProducts {
    /// `M`.
    forms: Array2<f64>,
    /// `B`.
    coefficients: Array2<f64>,
    /// `E`.
    cross_forms: Array2<f64>,
    /// `X Xᵀ − Bᵀ B`, if the predictors are residualised.
    norms: Option<Array2<f64>>,
}

/// Concatenates square `blocks` horizontally.
fn concatenate_blocks(blocks: &Array3<f64>) -> Array2<f64> {
    let (block_count, width, _) = blocks.dim();
    let cells = blocks.view().permuted_axes([1, 0, 2]).as_standard_layout().into_owned();
    cells.into_shape_with_order((width, block_count * width)).expect("a value for each cell")
}

impl Span {
    pub fn new(projection: &Projection, hypotheses: &[&Subspaces]) -> Self {
        let mut basis = Basis::without_intercept(projection.rank());
        extend_basis(&mut basis, hypotheses.iter().flat_map(|h| h.vectors.outer_iter()));
        let coordinates = basis.vectors().to_owned();
        let [vectors, products] = [&projection.basis, &projection.products]
            .map(|rows| multiply_matrices(coordinates.view(), rows.view()));
        let gram = projection.project_gram(coordinates.view());
        Self { coordinates, stacked: concatenate![Axis(0), vectors, products], gram }
    }

    /// `W`.
    pub fn basis(&self) -> ArrayView2<'_, f64> {
        self.stacked.slice(s![..self.gram.nrows(), ..])
    }

    pub fn create_target<'a>(&self, subspaces: &'a Subspaces) -> Target<'a> {
        let (width, vectors) =
            (self.gram.nrows(), multiply_matrices(subspaces.vectors.view(), self.coordinates.t()));
        let mut omitted = vectors.slice(s![..subspaces.df, ..]).to_owned();
        if vectors.nrows() < width {
            let mut basis = Basis::without_intercept(width);
            let rank = extend_basis(&mut basis, vectors.outer_iter());
            extend_basis(&mut basis, Array2::eye(width).outer_iter());
            omitted
                .append(Axis(0), basis.vectors().slice(s![rank.., ..]))
                .expect("a coordinate for each vector");
        }
        let half_gram = multiply_matrices(
            multiply_matrices(omitted.view(), self.gram.view()).view(),
            omitted.t(),
        ) / 2.0;
        Target { subspaces, omitted, half_gram }
    }

    /// `permuted` holds `Xᵀ` for each permutation, and `forms` holds `X G Xᵀ`.
    pub fn multiply_batch(
        &self,
        permuted: ArrayView2<f64>,
        forms: Array3<f64>,
        has_norms: bool,
    ) -> BatchProducts {
        let (width, stacked) =
            (self.gram.nrows(), multiply_matrices(self.stacked.view(), permuted));
        let (b, c) = stacked.view().split_at(Axis(0), width);
        let e = &c - multiply_matrices(self.gram.view(), b);
        let forms = forms - multiply_blocks(b, c, width) - multiply_blocks(e.view(), b, width);
        let norms = has_norms
            .then(|| multiply_blocks(permuted, permuted, width) - multiply_blocks(b, b, width));
        BatchProducts {
            forms: concatenate_blocks(&forms),
            coefficients: b.to_owned(),
            cross_forms: e,
            norms: norms.as_ref().map(concatenate_blocks),
        }
    }
}

impl Target<'_> {
    /// For each permutation, calls `visit` with the form of the orthonormal tested vectors, in
    /// row-major order, and with the residual sum of squares. Unless the hypothesis concerns an
    /// axis, only the diagonal of the form is defined.
    pub fn visit_forms(&self, products: &BatchProducts, mut visit: impl FnMut(&mut [f64], f64)) {
        let Self { subspaces, omitted, half_gram } = self;
        let (df, (order, width)) = (subspaces.df, omitted.dim());
        let batch_size = products.forms.ncols() / width;
        let multiply_left = |matrix: &Array2<f64>| multiply_matrices(omitted.view(), matrix.view());
        // The elements of row `i` of permutation `index` start at `(i · batch_size + index) · order`.
        let multiply_right = |matrix: &Array2<f64>| {
            let rows = matrix.view().into_shape_with_order((order * batch_size, width));
            multiply_matrices(rows.expect("a product is contiguous"), omitted.t())
                .into_raw_vec_and_offset()
                .0
        };
        let b = multiply_left(&products.coefficients);
        let d =
            multiply_left(&products.cross_forms) + multiply_matrices(half_gram.view(), b.view());
        let added_diagonals = (&b * &d).sum_axis(Axis(0));
        let (forms, b, d) = (
            multiply_right(&multiply_left(&products.forms)),
            multiply_right(&b),
            multiply_right(&d),
        );
        let norms = products.norms.as_ref().map(|norms| multiply_right(&multiply_left(norms)));
        let (mut form, mut norm) = (vec![0.0; df * df], vec![0.0; df * df]);
        for index in 0..batch_size {
            let get_start = |row: usize| (row * batch_size + index) * order;
            let multiply_columns = |left: &[f64], i: usize, right: &[f64], j: usize| {
                (0..order)
                    .map(get_start)
                    .map(|start| left[start + i] * right[start + j])
                    .sum::<f64>()
            };
            let compute_form = |i: usize, j: usize| {
                forms[get_start(i) + j]
                    + multiply_columns(&b, i, &d, j)
                    + multiply_columns(&d, i, &b, j)
            };
            for i in 0..df {
                for j in if norms.is_some() || subspaces.is_axis { 0..=i } else { i..=i } {
                    form[i * df + j] = compute_form(i, j);
                    form[j * df + i] = form[i * df + j];
                    if let Some(norms) = &norms {
                        norm[i * df + j] = norms[get_start(i) + j] + multiply_columns(&b, i, &b, j);
                        norm[j * df + i] = norm[i * df + j];
                    }
                }
            }
            let fitted = if norms.is_some() {
                orthonormalize_form(&mut form, &mut norm, df);
                sum_diagonal(&form, df)
            } else {
                // Permuted residuals are fitted on the reduced model too.
                let columns = (index * width..).take(width).enumerate();
                let trace: f64 =
                    columns.map(|(i, j)| products.forms[(i, j)] + 2.0 * added_diagonals[j]).sum();
                trace - (df..order).map(|i| compute_form(i, i)).sum::<f64>()
            };
            // The residual sum of squares of the reduced model is invariant.
            visit(&mut form, subspaces.sum_of_squares + subspaces.residual - fitted);
        }
    }
}

pub(crate) fn sum_diagonal(matrix: &[f64], order: usize) -> f64 {
    matrix.iter().step_by(order + 1).sum()
}

/// Transforms `form` to an orthonormal basis of vectors whose inner products are `norm`, by
/// symmetric elimination. A linearly dependent vector gets a row and a column of zeros.
fn orthonormalize_form(form: &mut [f64], norm: &mut [f64], order: usize) {
    for j in 0..order {
        let pivot = norm[j * order + j];
        let scale = if pivot > MIN_SQUARED_NORM { pivot.sqrt().recip() } else { 0.0 };
        for i in j + 1..order {
            let factor = norm[i * order + j] * scale * scale;
            (j + 1..order).for_each(|k| norm[i * order + k] -= factor * norm[j * order + k]);
            (0..order).for_each(|k| form[i * order + k] -= factor * form[j * order + k]);
            (0..order).for_each(|k| form[k * order + i] -= factor * form[k * order + j]);
        }
        for k in 0..order {
            form[j * order + k] *= scale;
            form[k * order + j] *= scale;
        }
    }
}

/// Whether `form − threshold · I` is negative definite, by elimination, which overwrites `form`.
pub(crate) fn are_eigenvalues_below(form: &mut [f64], order: usize, threshold: f64) -> bool {
    (0..order).all(|j| {
        let pivot = form[j * order + j] - threshold;
        for i in j + 1..order {
            let factor = form[j * order + i] / pivot;
            (i..order).for_each(|k| form[i * order + k] -= factor * form[j * order + k]);
        }
        pivot < 0.0
    })
}
