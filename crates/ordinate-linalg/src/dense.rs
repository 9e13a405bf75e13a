use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, s};
use ndarray_linalg::{JobSvd, SVDDCInto};
use ordinate_core::{Observer, Silent};
use rayon::prelude::*;

use crate::error::check_cancelled;
use crate::lapack::Real;
use crate::session::Session;
use crate::tridiagonal::Tridiagonal;
use crate::{Error, multiply_matrices};

/// Eigenvalues and eigenvectors of a symmetric matrix.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, largest first.
    pub values: Vec<f64>,
    /// A unit eigenvector in each column, of arbitrary sign.
    pub vectors: Array2<f64>,
}

/// A thin singular value decomposition, `u · diag(values) · vt`.
#[derive(Clone, Debug)]
pub struct Svd {
    /// A left singular vector in each column.
    pub u: Array2<f64>,
    /// The singular values in descending order, one for each index of the smaller dimension.
    pub values: Vec<f64>,
    /// A right singular vector in each row.
    pub vt: Array2<f64>,
}

/// The cubic-time operations on symmetric matrices, with cancellation. Each reads only the lower
/// triangle of its input.
///
/// One stage cannot be interrupted: LAPACK's divide-and-conquer solver for the eigenvectors.
#[derive(Clone, Copy)]
pub struct DenseSolver<'a> {
    observer: &'a dyn Observer,
}

impl<'a> DenseSolver<'a> {
    /// Creates a solver that fails with [`Error::Cancelled`] when `observer` requests it.
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { observer }
    }

    /// Computes the lower triangle of `aᵀ · a` in parallel, from all of `a`.
    pub fn compute_cross_product(self, a: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        const BAND_ROW_COUNT: usize = 128;
        let mut product = Array2::zeros((a.ncols(), a.ncols()));
        let bands: Vec<_> = product
            .axis_chunks_iter_mut(Axis(0), BAND_ROW_COUNT)
            .zip((0..).step_by(BAND_ROW_COUNT))
            .collect();
        bands.into_par_iter().with_max_len(1).try_for_each(|(mut band, start)| {
            check_cancelled(self.observer)?;
            let end = start + band.nrows();
            let elements =
                multiply_matrices(a.slice(s![.., start..end]).t(), a.slice(s![.., ..end]));
            band.slice_mut(s![.., ..end]).assign(&elements);
            Ok::<_, Error>(())
        })?;
        Ok(product)
    }

    /// Computes the descending eigenvalues of a matrix of order 1 or more.
    pub fn compute_eigenvalues(self, a: Array2<f64>) -> Result<Vec<f64>, Error> {
        let n = a.nrows();
        let (values, _) = Tridiagonal::new(into_finite_elements(a)?, n, self.observer)?
            .solve_eigenproblem(false)?;
        Ok(values.into_iter().rev().collect())
    }

    /// Computes all eigenvalues, and the eigenvectors at the indices that `select_range` returns
    /// for the descending eigenvalues.
    pub fn compute_selected_eigenpairs(
        self,
        a: Array2<f64>,
        select_range: impl FnOnce(&[f64]) -> Range<usize>,
    ) -> Result<Eigen, Error> {
        let n = a.nrows();
        self.decompose_symmetric(into_finite_elements(a)?, n, select_range)
    }

    /// Like [`Self::compute_selected_eigenpairs`] in single precision, in half the time. The error
    /// of an eigenvalue is about 1e-6 of the largest.
    pub fn compute_selected_eigenpairs_f32(
        self,
        a: Array2<f64>,
        select_range: impl FnOnce(&[f64]) -> Range<usize>,
    ) -> Result<Eigen, Error> {
        let (n, elements) = (a.nrows(), into_finite_elements(a)?);
        // Scaling keeps every element within the range of `f32`.
        let scale =
            elements.par_iter().map(|element| element.abs()).reduce(|| f64::MIN_POSITIVE, f64::max);
        let scaled_elements: Vec<f32> =
            elements.into_par_iter().map(|element| (element / scale) as f32).collect();
        let unscale = |values: &[f64]| values.iter().map(|value| value * scale).collect::<Vec<_>>();
        let eigen =
            self.decompose_symmetric(scaled_elements, n, |values| select_range(&unscale(values)))?;
        Ok(Eigen { values: unscale(&eigen.values), ..eigen })
    }

    fn decompose_symmetric<T: Real>(
        self,
        elements: Vec<T>,
        n: usize,
        select_range: impl FnOnce(&[f64]) -> Range<usize>,
    ) -> Result<Eigen, Error> {
        if n == 0 {
            return Ok(Eigen { values: Vec::new(), vectors: Array2::zeros((0, 0)) });
        }
        let tridiagonal = Tridiagonal::new(elements, n, self.observer)?;
        let (values, mut rows) = tridiagonal.solve_eigenproblem(true)?;
        let values: Vec<f64> = values.into_iter().rev().map(Into::into).collect();
        let selected_range = select_range(&values);
        let rows = &mut rows[(n - selected_range.end) * n..(n - selected_range.start) * n];
        tridiagonal.back_transform(rows, self.observer)?;
        let last = selected_range.len().saturating_sub(1);
        let vectors = Array2::from_shape_fn((n, selected_range.len()), |(i, j)| {
            rows[(last - j) * n + i].into()
        });
        Ok(Eigen { values, vectors })
    }
}

/// Computes all eigenpairs of a small symmetric matrix from its lower triangle.
pub fn compute_eigenpairs(a: ArrayView2<f64>) -> Result<Eigen, Error> {
    compute_selected_eigenpairs(a.to_owned(), |values| 0..values.len())
}

/// [`DenseSolver::compute_cross_product`] without cancellation.
pub fn compute_cross_product(a: ArrayView2<f64>) -> Array2<f64> {
    DenseSolver::new(&Silent).compute_cross_product(a).expect("`Silent` never cancels")
}

/// [`DenseSolver::compute_eigenvalues`] without cancellation.
pub fn compute_eigenvalues(a: Array2<f64>) -> Result<Vec<f64>, Error> {
    DenseSolver::new(&Silent).compute_eigenvalues(a)
}

/// [`DenseSolver::compute_selected_eigenpairs`] without cancellation.
pub fn compute_selected_eigenpairs(
    a: Array2<f64>,
    select_range: impl FnOnce(&[f64]) -> Range<usize>,
) -> Result<Eigen, Error> {
    DenseSolver::new(&Silent).compute_selected_eigenpairs(a, select_range)
}

/// [`DenseSolver::compute_selected_eigenpairs_f32`] without cancellation.
pub fn compute_selected_eigenpairs_f32(
    a: Array2<f64>,
    select_range: impl FnOnce(&[f64]) -> Range<usize>,
) -> Result<Eigen, Error> {
    DenseSolver::new(&Silent).compute_selected_eigenpairs_f32(a, select_range)
}

/// Returns the elements in row-major order, without a copy if `a` has that layout.
fn into_finite_elements(a: Array2<f64>) -> Result<Vec<f64>, Error> {
    check_finite(a.view())?;
    let count = a.len();
    let a = if a.is_standard_layout() { a } else { a.as_standard_layout().into_owned() };
    let (mut elements, offset) = a.into_raw_vec_and_offset();
    elements.drain(..offset.unwrap_or(0));
    elements.truncate(count);
    Ok(elements)
}

/// Computes the thin singular value decomposition.
pub fn compute_svd(a: ArrayView2<f64>) -> Result<Svd, Error> {
    check_finite(a)?;
    if a.is_empty() {
        let (u, vt) = (Array2::zeros((a.nrows(), 0)), Array2::zeros((0, a.ncols())));
        return Ok(Svd { u, values: Vec::new(), vt });
    }
    let _session = Session::begin()?;
    // Copies `a`, since LAPACK rejects the strides of some single-row and single-column views.
    match Array2::from_shape_fn(a.dim(), |element| a[element]).svddc_into(JobSvd::Some) {
        Ok((Some(u), values, Some(vt))) => Ok(Svd { u, values: values.to_vec(), vt }),
        _ => Err(Error::NoConvergence),
    }
}

/// LAPACK may not terminate on NaN.
fn check_finite(a: ArrayView2<f64>) -> Result<(), Error> {
    if a.fold(true, |all, value| all & value.is_finite()) { Ok(()) } else { Err(Error::NotFinite) }
}
