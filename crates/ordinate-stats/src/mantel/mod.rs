//! The Mantel test: the correlation of two sets of dissimilarities.

mod correlation;
mod kendall;
mod matrix;
mod pearson;
mod point_products;
mod single_precision;

pub use correlation::{Correlation, compute_mantel};
pub(crate) use kendall::Kendall;
pub use matrix::MantelMatrix;
pub(crate) use matrix::{compute_plot_means, find_identical_samples};
pub(crate) use pearson::standardise_values;
