//! A hypothesis as two orthogonal subspaces of a projection.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, concatenate, s};
use ordinate_linalg::compute_eigenvalues;
use ordinate_stats::Error;
use ordinate_stats::model_matrix::Basis;

use crate::hypothesis::Hypothesis;
use crate::projection::Projection;

/// Adds `columns` to `basis`, and returns the new vector count.
pub(crate) fn extend_basis<'a>(
    basis: &mut Basis,
    columns: impl IntoIterator<Item = ArrayView1<'a, f64>>,
) -> usize {
    for column in columns {
        if basis.rank() < column.len() {
            basis.add_column(column.to_owned());
        }
    }
    basis.rank()
}

/// The tested vectors of a hypothesis and those of its reduced model, as orthonormal coordinates.
pub(crate) struct Subspaces {
    /// The tested vectors, followed by those of the reduced model.
    pub vectors: Array2<f64>,
    pub df: usize,
    pub sum_of_squares: f64,
    pub residual_df: usize,
    pub residual: f64,
    /// The numerator of F: the mean square, or the first eigenvalue in a test of an axis.
    numerator: f64,
    pub is_axis: bool,
}

impl Subspaces {
    pub fn new(projection: &Projection, hypothesis: &Hypothesis) -> Result<Self, Error> {
        let mut basis = Basis::without_intercept(projection.rank());
        let mut start = extend_basis(&mut basis, projection.iter_columns(&hypothesis.preceding));
        if let Some(axes) = &hypothesis.preceding_axes {
            start =
                extend_basis(&mut basis, projection.compute_coordinates(axes.view()).outer_iter());
        }
        let end = extend_basis(&mut basis, projection.iter_columns(&hypothesis.tested));
        let rank = extend_basis(&mut basis, projection.iter_columns(&hypothesis.following));
        let (df, is_axis, all) =
            (end - start, hypothesis.preceding_axes.is_some(), basis.vectors());
        let tested = all.slice(s![start..end, ..]);
        let sum_of_squares = projection.round_negligible(projection.compute_sum_of_squares(tested));
        let numerator = match df {
            1.. if is_axis => compute_eigenvalues(projection.project_gram(tested))?[0],
            _ => sum_of_squares / df as f64,
        };
        let vectors =
            concatenate![Axis(0), tested, all.slice(s![..start, ..]), all.slice(s![end.., ..])];
        Ok(Self {
            vectors,
            df,
            sum_of_squares,
            residual_df: projection.total_df().saturating_sub(rank),
            residual: projection
                .round_negligible(projection.total - projection.compute_sum_of_squares(all)),
            numerator,
            is_axis,
        })
    }

    pub fn tested(&self) -> ArrayView2<'_, f64> {
        self.vectors.slice(s![..self.df, ..])
    }

    pub fn reduced(&self) -> ArrayView2<'_, f64> {
        self.vectors.slice(s![self.df.., ..])
    }

    /// Computes the pseudo-F ratio, which is NaN without degrees of freedom or variation.
    pub fn compute_f(&self) -> f64 {
        self.numerator / (self.residual / self.residual_df as f64)
    }
}
