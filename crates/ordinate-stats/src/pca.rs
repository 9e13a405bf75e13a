//! Principal components analysis.

use ndarray::{Array1, Array2, Axis, s};
use ordinate_core::{Observer, Table};
use ordinate_linalg::{DenseSolver, fix_signs, multiply_matrices};
use serde::{Deserialize, Serialize};

use crate::error::{ConstantInput, Error, check_finite, check_min_samples};

/// Which of the two sets of scores carries the eigenvalues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum PcaScaling {
    /// Scaling 1: distances between samples approximate their Euclidean distances.
    Sites,
    /// Scaling 2: angles between variables reflect their correlations.
    #[default]
    Species,
}

impl From<PcaScaling> for u8 {
    fn from(scaling: PcaScaling) -> Self {
        match scaling {
            PcaScaling::Sites => 1,
            PcaScaling::Species => 2,
        }
    }
}

impl TryFrom<u8> for PcaScaling {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        let mut scalings = [Self::Sites, Self::Species].into_iter();
        let scaling = scalings.find(|&scaling| u8::from(scaling) == number);
        scaling.ok_or_else(|| format!("`scaling` is {number}; expected 1 or 2"))
    }
}

/// Principal components, as vegan's `rda` without constraints.
#[derive(Clone, Debug)]
pub struct Pca {
    /// Every positive eigenvalue, largest first: the variances along the components.
    pub eigenvalues: Vec<f64>,
    /// The total variance, or inertia.
    pub total: f64,
    /// The general scaling constant of the scores, ((n − 1) · total)^¼.
    pub constant: f64,
    /// Unit vectors, samples × axes.
    sites: Array2<f64>,
    /// Unit vectors, variables × axes.
    species: Array2<f64>,
}

impl Pca {
    /// Computes the scores of the samples and of the variables.
    pub fn compute_scores(&self, scaling: PcaScaling) -> (Array2<f64>, Array2<f64>) {
        let retained = &self.eigenvalues[..self.sites.ncols()];
        let weights: Array1<f64> =
            retained.iter().map(|value| (value / self.total).sqrt()).collect();
        let (sites, species) = (&self.sites * self.constant, &self.species * self.constant);
        match scaling {
            PcaScaling::Sites => (sites * weights, species),
            PcaScaling::Species => (sites, species * weights),
        }
    }
}

/// Computes the components of the covariance matrix or, with `standardise`, of the correlation
/// matrix. Scores are kept for `axis_count` axes, or as many as there are.
pub fn compute_pca(
    table: &Table,
    axis_count: usize,
    standardise: bool,
    observer: &dyn Observer,
) -> Result<Pca, Error> {
    check_min_samples(table.sample_count(), 2)?;
    check_finite(table.values())?;
    let x = centre_columns(table, standardise);
    let total = x.fold(0.0, |sum, value| sum + value * value);
    if total == 0.0 {
        return Err(Error::NoVariation(ConstantInput::Samples));
    }
    // XᵀX and XXᵀ have the same positive eigenvalues, so decompose the smaller.
    let is_tall = x.nrows() >= x.ncols();
    let oriented = if is_tall { x.view() } else { x.t() };
    let solver = DenseSolver::new(observer);
    let covariances = solver.compute_cross_product(oriented)?;
    let mut eigen = solver
        .compute_selected_eigenpairs(covariances, |values| 0..axis_count.min(values.len()))?;
    let tolerance = 1e-14 * eigen.values[0];
    eigen.values.retain(|&value| value > tolerance);
    eigen.values.truncate(x.nrows() - 1);
    let axis_count = axis_count.min(eigen.values.len());
    let singular_values = ndarray::aview1(&eigen.values[..axis_count]).mapv(f64::sqrt);
    let vectors = eigen.vectors.slice(s![.., ..axis_count]);
    let mut sites = if is_tall {
        multiply_matrices(x.view(), vectors) / &singular_values
    } else {
        vectors.to_owned()
    };
    fix_signs(&mut sites);
    let species = multiply_matrices(x.t(), sites.view()) / &singular_values;
    let constant = ((x.nrows() - 1) as f64 * total).powf(0.25);
    Ok(Pca { eigenvalues: eigen.values, total, constant, sites, species })
}

/// Centres and scales the table so that its cross-product is the matrix to decompose.
fn centre_columns(table: &Table, standardise: bool) -> Array2<f64> {
    let shape = (table.sample_count(), table.taxa().len());
    let mut x = Array2::from_shape_vec(shape, table.to_dense()).expect("a value for each cell");
    // Subtracting the first sample leaves a constant column exactly zero.
    x -= &x.row(0).to_owned();
    x -= &(x.sum_axis(Axis(0)) / shape.0 as f64);
    if standardise {
        let squares = x.fold_axis(Axis(0), 0.0, |sum, value| sum + value * value);
        x / squares.mapv(|sum: f64| if sum > 0.0 { sum.sqrt() } else { 1.0 })
    } else {
        x / ((shape.0 - 1) as f64).sqrt()
    }
}
