//! Dense linear algebra on OpenBLAS, and the geometry built on it.
//!
//! Each call into OpenBLAS runs on one thread, and parallel work is partitioned by problem size
//! alone, so no result depends on the thread count. The thread count of a host's OpenBLAS is
//! restored after each call. An executable should invoke [`install_openblas_startup_hook!`], and
//! every job should begin with [`reserve_workspace`].

mod axes;
mod buffers;
mod dense;
mod error;
mod gemm;
mod gower;
mod lanczos;
mod lapack;
mod procrustes;
mod product;
mod session;
mod startup;
mod threading;
mod tridiagonal;
mod wide_product;

pub use axes::{centre_columns, fix_signs, rotate_to_principal_axes};
pub use dense::{
    DenseSolver, Eigen, Svd, compute_cross_product, compute_eigenpairs, compute_eigenvalues,
    compute_selected_eigenpairs, compute_selected_eigenpairs_f32, compute_svd,
};
pub use error::Error;
pub use gemm::multiply_matrices;
pub use gower::{Gower, compute_principal_coordinates, try_compute_principal_coordinates};
pub use lanczos::{EigenSolverOptions, ExtremeEigenpairs, compute_extreme_eigenpairs};
pub use procrustes::{Procrustes, Scaling, fit_procrustes};
pub use product::{Quadratic, fold_lower_products, multiply_triangle};
pub use session::reserve_workspace;
#[cfg(target_os = "linux")]
pub use startup::configure_openblas_at_startup;
