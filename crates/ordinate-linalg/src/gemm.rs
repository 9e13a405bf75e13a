//! The matrix product, which `ndarray-linalg` does not provide.
#![allow(unsafe_code)]

use std::ffi::c_int;

use ndarray::{Array2, ArrayView2};
use openblas_src as _;

use crate::session::Session;

unsafe extern "C" {
    fn cblas_dgemm(
        layout: c_int,
        transpose_a: c_int,
        transpose_b: c_int,
        m: c_int,
        n: c_int,
        k: c_int,
        alpha: f64,
        a: *const f64,
        lda: c_int,
        b: *const f64,
        ldb: c_int,
        beta: f64,
        c: *mut f64,
        ldc: c_int,
    );
}

pub(crate) fn to_blas_int(dimension: usize) -> c_int {
    c_int::try_from(dimension).expect("a matrix dimension fits in 32 bits")
}

/// Returns the transposition flag and leading dimension with which BLAS can read `a` in place.
fn get_blas_layout(a: &ArrayView2<f64>) -> Option<(c_int, c_int)> {
    const NO_TRANSPOSE: c_int = 111;
    const TRANSPOSE: c_int = 112;
    let (row_count, column_count) = a.dim();
    let (flag, leading_dimension) = match *a.strides() {
        _ if a.is_standard_layout() => (NO_TRANSPOSE, column_count),
        [stride, 1] if stride >= column_count as isize => (NO_TRANSPOSE, stride as usize),
        [1, stride] if stride >= row_count as isize => (TRANSPOSE, stride as usize),
        _ => return None,
    };
    Some((flag, to_blas_int(leading_dimension)))
}

/// Computes `a · b` on the calling thread. Transposed views are not copied.
///
/// If [`crate::reserve_workspace`] would fail, ndarray computes the product, with other rounding.
///
/// # Panics
/// If `a.ncols() != b.nrows()`.
pub fn multiply_matrices(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    const ROW_MAJOR: c_int = 101;
    assert_eq!(a.ncols(), b.nrows(), "expected equal inner dimensions");
    if a.is_empty() || b.is_empty() {
        return Array2::zeros((a.nrows(), b.ncols()));
    }
    let Some((flag_a, lda)) = get_blas_layout(&a) else {
        return multiply_matrices(a.as_standard_layout().view(), b);
    };
    let Some((flag_b, ldb)) = get_blas_layout(&b) else {
        return multiply_matrices(a, b.as_standard_layout().view());
    };
    let mut product = Array2::zeros((a.nrows(), b.ncols()));
    let Ok(_session) = Session::begin() else {
        ndarray::linalg::general_mat_mul(1.0, &a, &b, 0.0, &mut product);
        return product;
    };
    let [m, n, k] = [a.nrows(), b.ncols(), a.ncols()].map(to_blas_int);
    let (a, b, c) = (a.as_ptr(), b.as_ptr(), product.as_mut_ptr());
    // SAFETY: `get_blas_layout` describes each operand's own elements, and `c` is m × n, row-major.
    unsafe { cblas_dgemm(ROW_MAJOR, flag_a, flag_b, m, n, k, 1.0, a, lda, b, ldb, 0.0, c, n) };
    product
}
