//! The eigenvectors of the fitted values and of the residuals.

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use ordinate_linalg::{
    DenseSolver, Eigen, EigenSolverOptions, compute_eigenpairs, compute_extreme_eigenpairs,
    multiply_matrices,
};
use ordinate_stats::Error;

use crate::gram::Gram;
use crate::hypothesis::Hypothesis;
use crate::subspace::Subspaces;
use crate::{FittedModel, TermSelection};

/// Up to this order, every residual eigenvalue is computed. That takes cubic time.
const MAX_DENSE_ORDER: usize = 1000;

/// Eigenvalues below this fraction of the total are rounding error.
const ZERO_TOLERANCE: f64 = 1e-12;

/// Eigenvalues as sums of squares, and the eigenvectors of the leading positive ones.
pub(crate) struct Axes {
    /// The eigenvalues that are not zero, largest first.
    pub eigenvalues: Vec<f64>,
    /// One weighted unit vector over the samples in each row.
    pub vectors: Array2<f64>,
    /// Whether `eigenvalues` has all of them.
    pub is_complete: bool,
}

impl FittedModel<'_> {
    /// Keeps the eigenvalues that are not zero, and the `vectors` of the positive ones.
    fn create_axes(
        &self,
        mut eigenvalues: Vec<f64>,
        vectors: ArrayView2<f64>,
        is_complete: bool,
    ) -> Axes {
        eigenvalues.retain(|value| value.abs() > ZERO_TOLERANCE * self.response.total);
        let axis_count = eigenvalues.partition_point(|&value| value > 0.0).min(vectors.nrows());
        Axes { eigenvalues, vectors: vectors.slice(s![..axis_count, ..]).to_owned(), is_complete }
    }

    pub(crate) fn compute_constrained_axes(
        &self,
        selection: &TermSelection,
    ) -> Result<Axes, Error> {
        let fit = Subspaces::new(&self.projection, &Hypothesis::from_selection(selection))?;
        let eigen = compute_eigenpairs(self.projection.project_gram(fit.tested()).view())?;
        let coordinates = multiply_matrices(eigen.vectors.t(), fit.tested());
        let vectors = multiply_matrices(coordinates.view(), self.projection.basis.view());
        Ok(self.create_axes(eigen.values, vectors.view(), true))
    }

    /// Removes from each of `rows` the weighted mean and the vectors with the given `coordinates`.
    pub(crate) fn compute_residuals(
        &self,
        rows: ArrayView2<f64>,
        coordinates: ArrayView2<f64>,
    ) -> Array2<f64> {
        let weights = &self.response.sqrt_weights;
        let intercept = (weights / weights.dot(weights).sqrt()).insert_axis(Axis(0));
        let basis = concatenate![
            Axis(0),
            intercept,
            multiply_matrices(coordinates, self.projection.basis.view())
        ];
        &rows - multiply_matrices(multiply_matrices(rows, basis.t()).view(), basis.view())
    }

    /// Computes `axis_count` axes of the residuals from the vectors with the given `coordinates`.
    pub(crate) fn compute_residual_axes(
        &self,
        coordinates: ArrayView2<f64>,
        axis_count: usize,
    ) -> Result<Axes, Error> {
        let (sample_count, solver) =
            (self.response.sample_count(), DenseSolver::new(self.observer));
        let decompose = |matrix: Array2<f64>| match axis_count {
            0 => Ok(Eigen {
                vectors: Array2::zeros((matrix.nrows(), 0)),
                values: solver.compute_eigenvalues(matrix)?,
            }),
            _ => {
                solver.compute_selected_eigenpairs(matrix, |values| 0..axis_count.min(values.len()))
            }
        };
        let project = |rows: ArrayView2<f64>| self.compute_residuals(rows, coordinates);
        match &self.response.gram {
            Gram::Points(points) if points.ncols() <= sample_count.min(MAX_DENSE_ORDER) => {
                let residuals = project(points.t());
                let eigen = decompose(solver.compute_cross_product(residuals.t())?)?;
                let mut vectors = multiply_matrices(eigen.vectors.t(), residuals.view());
                vectors
                    .outer_iter_mut()
                    .for_each(|mut vector| vector /= vector.dot(&vector).sqrt());
                Ok(self.create_axes(eigen.values, vectors.view(), true))
            }
            _ if sample_count <= MAX_DENSE_ORDER => {
                let gram = self
                    .get_permutation_gram()?
                    .multiply_rows(Array2::eye(sample_count).view(), self.observer)?;
                let eigen = decompose(project(project(gram.view()).t()))?;
                Ok(self.create_axes(eigen.values, eigen.vectors.t(), true))
            }
            _ if axis_count == 0 => {
                Ok(self.create_axes(Vec::new(), Array2::zeros((0, sample_count)).view(), false))
            }
            gram => {
                let options = EigenSolverOptions {
                    leading_count: axis_count,
                    tolerance: 1e-11,
                    lowest_tolerance: f64::INFINITY,
                };
                let eigenpairs = compute_extreme_eigenpairs(sample_count, options, |rows| {
                    Ok::<_, Error>(project(
                        gram.multiply_rows(project(rows).view(), self.observer)?.view(),
                    ))
                })?;
                Ok(self.create_axes(
                    eigenpairs.leading.values,
                    eigenpairs.leading.vectors.t(),
                    false,
                ))
            }
        }
    }
}
