//! Safe wrappers of LAPACK's stages of the symmetric eigenproblem.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};

use ordinate_core::Observer;
use rayon::prelude::*;

use crate::error::{Error, check_cancelled};
use crate::gemm::to_blas_int;
use crate::lapack::Real;
use crate::session::Session;

/// A symmetric matrix reduced to tridiagonal form. Back-transforming only the selected eigenvectors
/// is much faster than the `dsyev` that `ndarray-linalg` calls.
pub(crate) struct Tridiagonal<T> {
    /// The Householder reflectors in LAPACK's packing: reflector `i` is in column `i + 1`.
    reflectors: Vec<T>,
    tau: Vec<T>,
    diagonal: Vec<T>,
    off_diagonal: Vec<T>,
}

/// The lower triangle of a row-major matrix is the upper triangle in LAPACK's column-major order.
const UPPER: c_char = b'U' as c_char;
const NO_TRANSPOSE: c_char = b'N' as c_char;
/// The block size of `?sytrd` in reference LAPACK.
const REDUCTION_BLOCK_SIZE: usize = 32;
/// The largest LAPACK block size for which workspace is provided.
const MAX_BLOCK_SIZE: usize = 64;
/// The eigenvectors back-transformed by one task.
const BATCH_SIZE: usize = 256;
/// The reflectors applied by one call; a multiple of LAPACK's block size.
const PANEL_WIDTH: usize = 2 * MAX_BLOCK_SIZE;

impl<T: Real> Tridiagonal<T> {
    /// Reduces the matrix of `order` ≥ 1 whose lower triangle is in the row-major `elements`.
    ///
    /// This is the blocked algorithm of `?sytrd`, with a check for cancellation between blocks.
    pub fn new(mut elements: Vec<T>, order: usize, observer: &dyn Observer) -> Result<Self, Error> {
        assert!(order > 0 && elements.len() == order * order, "expected a square matrix");
        let [mut tau, mut diagonal, mut off_diagonal] = [(); 3].map(|()| vec![T::default(); order]);
        let mut work = vec![T::default(); REDUCTION_BLOCK_SIZE * order];
        let [stride, block_size, work_length] =
            [order, REDUCTION_BLOCK_SIZE, work.len()].map(to_blas_int);
        let mut end = order;
        while end > REDUCTION_BLOCK_SIZE {
            check_cancelled(observer)?;
            let start = end - REDUCTION_BLOCK_SIZE;
            let (a, e, w) = (elements.as_mut_ptr(), off_diagonal.as_mut_ptr(), work.as_mut_ptr());
            let _session = Session::begin()?;
            // SAFETY: `a` is `order` × `order`, `w` is `order` × `block_size`, and `e` and `tau`
            // have `order` ≥ `end` elements. The update reads columns `start..end` and writes
            // `..start`.
            unsafe {
                T::LATRD(
                    &UPPER,
                    &to_blas_int(end),
                    &block_size,
                    a,
                    &stride,
                    e,
                    tau.as_mut_ptr(),
                    w,
                    &stride,
                );
                let (n, panel) = (to_blas_int(start), a.add(start * order));
                let (alpha, beta) = (T::from(-1), T::from(1));
                T::SYR2K(
                    &UPPER,
                    &NO_TRANSPOSE,
                    &n,
                    &block_size,
                    &alpha,
                    panel,
                    &stride,
                    w,
                    &stride,
                    &beta,
                    a,
                    &stride,
                );
            }
            for j in start..end {
                elements[j * order + j - 1] = off_diagonal[j - 1];
                diagonal[j] = elements[j * order + j];
            }
            end = start;
        }
        let (a, d, e) = (elements.as_mut_ptr(), diagonal.as_mut_ptr(), off_diagonal.as_mut_ptr());
        let (n, t, w) = (to_blas_int(end), tau.as_mut_ptr(), work.as_mut_ptr());
        let _session = Session::begin()?;
        // SAFETY: each array has at least the length that LAPACK documents for order `n`.
        unsafe { T::SYTRD(&UPPER, &n, a, &stride, d, e, t, w, &work_length, &mut 0) };
        Ok(Self { reflectors: elements, tau, diagonal, off_diagonal })
    }

    /// Returns the ascending eigenvalues and, if `with_vectors`, the concatenated eigenvectors of
    /// the tridiagonal matrix.
    pub fn solve_eigenproblem(&self, with_vectors: bool) -> Result<(Vec<T>, Vec<T>), Error> {
        let order = self.diagonal.len();
        let element_count = if with_vectors { order * order } else { 1 };
        let work_length =
            c_int::try_from(1 + 4 * order + element_count).map_err(|_| Error::NoConvergence)?;
        let (mut values, mut off_diagonal) = (self.diagonal.clone(), self.off_diagonal.clone());
        let mut vectors = vec![T::default(); element_count];
        let mut work = vec![T::default(); work_length as usize];
        let mut integer_work = vec![0; 3 + 5 * order];
        let (n, mut info) = (to_blas_int(order), 0);
        let _session = Session::begin()?;
        // SAFETY: each array has its documented length; with the flag `N`, LAPACK does not access
        // `vectors`.
        unsafe {
            T::STEDC(
                &(if with_vectors { b'I' } else { b'N' } as c_char),
                &n,
                values.as_mut_ptr(),
                off_diagonal.as_mut_ptr(),
                vectors.as_mut_ptr(),
                &n,
                work.as_mut_ptr(),
                &work_length,
                integer_work.as_mut_ptr(),
                &to_blas_int(integer_work.len()),
                &mut info,
            );
        }
        if info == 0 { Ok((values, vectors)) } else { Err(Error::NoConvergence) }
    }

    /// Converts eigenvectors of the tridiagonal matrix to eigenvectors of the original matrix.
    pub fn back_transform(&self, vectors: &mut [T], observer: &dyn Observer) -> Result<(), Error> {
        let batches = vectors.par_chunks_mut(BATCH_SIZE * self.diagonal.len());
        batches.with_max_len(1).try_for_each(|batch| self.apply_reflectors(batch, observer))
    }

    /// LAPACK may modify the reflectors temporarily, so each task passes it a private copy, one
    /// panel at a time.
    fn apply_reflectors(&self, vectors: &mut [T], observer: &dyn Observer) -> Result<(), Error> {
        let order = self.diagonal.len();
        let (reflector_count, vector_count) = (order - 1, vectors.len() / order);
        let mut work = vec![T::default(); MAX_BLOCK_SIZE * (vector_count + MAX_BLOCK_SIZE + 1)];
        let (mut panel, mut start) = (Vec::new(), 0);
        while start < reflector_count {
            check_cancelled(observer)?;
            // The last panel includes the remainder, for which LAPACK would use unblocked code.
            let is_last = reflector_count - start < 2 * PANEL_WIDTH;
            let end = if is_last { reflector_count } else { start + PANEL_WIDTH };
            panel.clear();
            for column in start + 1..=end {
                panel.extend_from_slice(&self.reflectors[column * order..][..end]);
            }
            let row_count = to_blas_int(end);
            let _session = Session::begin()?;
            // SAFETY: `panel` is an exclusively owned `end` × (`end` − `start`) matrix with a `tau`
            // for each column, and `vectors` holds `vector_count` columns of `order` > `end` rows.
            unsafe {
                T::ORMQL(
                    &(b'L' as c_char),
                    &NO_TRANSPOSE,
                    &row_count,
                    &to_blas_int(vector_count),
                    &to_blas_int(end - start),
                    panel.as_mut_ptr(),
                    &row_count,
                    self.tau[start..end].as_ptr(),
                    vectors.as_mut_ptr(),
                    &to_blas_int(order),
                    work.as_mut_ptr(),
                    &to_blas_int(work.len()),
                    &mut 0,
                );
            }
            start = end;
        }
        Ok(())
    }
}
