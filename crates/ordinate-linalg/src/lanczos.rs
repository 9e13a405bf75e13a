//! The eigenpairs at the ends of a spectrum, by block Lanczos iteration with thick restarts.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use ordinate_core::{SeededRng, create_rng};
use rand::RngExt;

use crate::product::VECTOR_BATCH_SIZE;
use crate::{Eigen, Error, compute_eigenpairs, multiply_matrices};

/// The number of basis blocks that triggers a restart.
const MAX_BASIS_BLOCKS: usize = 30;
/// The blocks added between tests of convergence.
const BLOCKS_PER_ITERATION: usize = 5;
const MAX_ITERATIONS: usize = 400;
/// From this order a product recomputes the matrix, and so costs about as much for any block of up
/// to [`LARGE_BLOCK_SIZE`] vectors. Larger blocks need fewer products.
const MIN_LARGE_ORDER: usize = 20_000;
const LARGE_BLOCK_SIZE: usize = 16;
/// From this order a test of convergence costs much less than a product, and follows each.
const MIN_ORDER_FOR_FREQUENT_TESTS: usize = 6000;

/// The number and accuracy of the eigenpairs to compute.
#[derive(Clone, Copy, Debug)]
pub struct EigenSolverOptions {
    /// The number of largest eigenpairs.
    pub leading_count: usize,
    /// Their largest residual, relative to the norm of the matrix.
    pub tolerance: f64,
    /// The tolerance for the lowest eigenpair; infinite if it is not needed. The error of an
    /// eigenvalue is of the order of the squared residual.
    pub lowest_tolerance: f64,
}

/// The largest eigenpairs and the lowest eigenpair of a symmetric matrix.
#[derive(Clone, Debug)]
pub struct ExtremeEigenpairs {
    /// The `leading_count` largest eigenpairs, or all if the matrix has fewer.
    pub leading: Eigen,
    /// The lowest eigenvalue.
    pub lowest: f64,
    /// Its unit eigenvector.
    pub lowest_vector: Array1<f64>,
}

impl ExtremeEigenpairs {
    /// Extracts the extreme eigenpairs from a full decomposition.
    ///
    /// # Panics
    /// If the spectrum is empty.
    pub fn from_spectrum(eigen: &Eigen, leading_count: usize) -> Self {
        let (k, last) = (leading_count.min(eigen.values.len()), eigen.values.len() - 1);
        let vectors = eigen.vectors.slice(s![.., ..k]).to_owned();
        Self {
            leading: Eigen { values: eigen.values[..k].to_vec(), vectors },
            lowest: eigen.values[last],
            lowest_vector: eigen.vectors.column(last).to_owned(),
        }
    }
}

/// Computes the extreme eigenpairs of a symmetric matrix of order `n` ≥ 1. `apply` multiplies each
/// row of its argument by the matrix, and cancels the iteration by returning an error.
///
/// The block size is at least `leading_count`, so that repeated eigenvalues are all found.
pub fn compute_extreme_eigenpairs<E: From<Error>>(
    n: usize,
    options: EigenSolverOptions,
    mut apply: impl FnMut(ArrayView2<f64>) -> Result<Array2<f64>, E>,
) -> Result<ExtremeEigenpairs, E> {
    let min_block_size = if n < MIN_LARGE_ORDER { 1 } else { LARGE_BLOCK_SIZE };
    let block_size =
        options.leading_count.clamp(min_block_size, n).next_multiple_of(VECTOR_BATCH_SIZE);
    if n <= 3 * BLOCKS_PER_ITERATION * block_size {
        let matrix = apply(Array2::eye(n).view())?;
        return Ok(ExtremeEigenpairs::from_spectrum(
            &compute_eigenpairs(matrix.view())?,
            options.leading_count,
        ));
    }
    let mut subspace = KrylovSubspace::new(n, block_size);
    let blocks_per_test = if n < MIN_ORDER_FOR_FREQUENT_TESTS { BLOCKS_PER_ITERATION } else { 1 };
    for _ in 0..MAX_ITERATIONS * BLOCKS_PER_ITERATION / blocks_per_test {
        for _ in 0..blocks_per_test {
            let image = apply(subspace.next_block.view())?;
            subspace.extend_basis(image);
        }
        let ritz = compute_eigenpairs(subspace.projected.view())?;
        if subspace.has_converged(&ritz, options) {
            let mut extremes = ExtremeEigenpairs::from_spectrum(&ritz, options.leading_count);
            extremes.leading.vectors =
                multiply_matrices(subspace.basis.t(), extremes.leading.vectors.view());
            extremes.lowest_vector = subspace.basis.t().dot(&extremes.lowest_vector);
            return Ok(extremes);
        }
        if subspace.basis.nrows() + (BLOCKS_PER_ITERATION + 1) * block_size
            > n.min(MAX_BASIS_BLOCKS * block_size)
        {
            subspace.restart_basis(&ritz);
        }
    }
    Err(Error::NoConvergence.into())
}

/// A block Krylov subspace. Every matrix holds vectors as rows.
struct KrylovSubspace {
    /// Orthonormal vectors.
    basis: Array2<f64>,
    /// Their products with the matrix.
    images: Array2<f64>,
    /// The Rayleigh quotient: the matrix projected onto the basis.
    projected: Array2<f64>,
    /// The block to add next, orthogonal to the basis.
    next_block: Array2<f64>,
    rng: SeededRng,
}

impl KrylovSubspace {
    fn new(n: usize, block_size: usize) -> Self {
        let (basis, images) = (Array2::zeros((0, n)), Array2::zeros((0, n)));
        let (projected, next_block) = (Array2::zeros((0, 0)), Array2::zeros((0, n)));
        let mut subspace = Self { basis, images, projected, next_block, rng: create_rng(0, 0) };
        subspace.set_next_block(Array2::zeros((block_size, n)));
        subspace
    }

    /// Moves the next block into the basis, given its image.
    fn extend_basis(&mut self, image: Array2<f64>) {
        self.basis.append(Axis(0), self.next_block.view()).expect("vectors have equal lengths");
        self.images.append(Axis(0), image.view()).expect("vectors have equal lengths");
        let (old_size, size) = (self.projected.nrows(), self.basis.nrows());
        let new_rows = multiply_matrices(image.view(), self.basis.t());
        let mut projected = Array2::zeros((size, size));
        projected.slice_mut(s![..old_size, ..old_size]).assign(&self.projected);
        projected.slice_mut(s![old_size.., ..]).assign(&new_rows);
        projected.slice_mut(s![.., old_size..]).assign(&new_rows.t());
        self.projected = projected;
        self.set_next_block(image);
    }

    /// Orthonormalizes `block` against the basis and itself. A linearly dependent vector, which a
    /// rank-deficient matrix produces, is replaced by a random one.
    fn set_next_block(&mut self, mut block: Array2<f64>) {
        // An image lies mostly in the span of the last two blocks. After their removal, one pass
        // over the whole basis usually suffices.
        let recent =
            self.basis.slice(s![self.basis.nrows().saturating_sub(2 * block.nrows()).., ..]);
        block -= &multiply_matrices(multiply_matrices(block.view(), recent.t()).view(), recent);
        let mut is_orthogonal = false;
        while !is_orthogonal {
            let initial_norm = block.map_axis(Axis(1), |vector| vector.dot(&vector).sqrt());
            block -= &multiply_matrices(
                multiply_matrices(block.view(), self.basis.t()).view(),
                self.basis.view(),
            );
            is_orthogonal = true;
            for (i, initial_norm) in initial_norm.into_iter().enumerate() {
                let (previous, mut remaining) = block.view_mut().split_at(Axis(0), i);
                let mut vector = remaining.row_mut(0);
                for other in previous.rows() {
                    let projection = vector.dot(&other);
                    vector.scaled_add(-projection, &other);
                }
                let norm = vector.dot(&vector).sqrt();
                // Severe cancellation loses orthogonality and requires another pass.
                is_orthogonal &= norm > 0.5 * initial_norm;
                if norm > 1e-14 * initial_norm {
                    vector /= norm;
                } else {
                    vector.mapv_inplace(|_| self.rng.random_range(-1.0..1.0));
                    vector /= vector.dot(&vector).sqrt();
                }
            }
        }
        self.next_block = block;
    }

    fn has_converged(&self, ritz: &Eigen, options: EigenSolverOptions) -> bool {
        let last = ritz.values.len() - 1;
        let norm = ritz.values[0].abs().max(ritz.values[last].abs());
        let ritz_indices: Vec<usize> = (0..options.leading_count).chain([last]).collect();
        let coefficients = ritz.vectors.select(Axis(1), &ritz_indices);
        let vectors = multiply_matrices(coefficients.t(), self.basis.view());
        let images = multiply_matrices(coefficients.t(), self.images.view());
        ritz_indices.iter().enumerate().all(|(row, &ritz_index)| {
            let residual = &images.row(row) - &vectors.row(row) * ritz.values[ritz_index];
            let tolerance =
                if ritz_index == last { options.lowest_tolerance } else { options.tolerance };
            residual.dot(&residual).sqrt() <= tolerance * norm.max(f64::MIN_POSITIVE)
        })
    }

    /// Keeps the Ritz vectors at both ends. The next block stays orthogonal to them.
    fn restart_basis(&mut self, ritz: &Eigen) {
        let (size, retained_count) = (ritz.values.len(), 2 * self.next_block.nrows());
        let ritz_indices: Vec<usize> =
            (0..retained_count).chain(size - retained_count..size).collect();
        let coefficients = ritz.vectors.select(Axis(1), &ritz_indices);
        self.basis = multiply_matrices(coefficients.t(), self.basis.view());
        self.images = multiply_matrices(coefficients.t(), self.images.view());
        self.projected = multiply_matrices(self.basis.view(), self.images.t());
    }
}
