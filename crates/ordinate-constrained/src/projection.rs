//! The projection of a response onto the columns of a model.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use ordinate_core::Observer;
use ordinate_linalg::multiply_matrices;
use ordinate_stats::model_matrix::Basis;
use ordinate_stats::{Error, Groups, check_cancelled};

use crate::gram::Gram;

/// The relative norm below which a column is constant within blocks, as in R's `qr`.
const RANK_TOLERANCE: f64 = 1e-7;

/// The weights of the observations, and the blocks whose means are fitted by centring.
#[derive(Clone)]
pub(crate) struct Centring {
    pub sqrt_weights: Array1<f64>,
    pub blocks: Groups,
    block_weights: Array1<f64>,
}

impl Centring {
    /// Without `blocks`, only the grand mean is fitted.
    pub fn new(sqrt_weights: Array1<f64>, blocks: Option<&Groups>) -> Self {
        let blocks = blocks.cloned().unwrap_or_else(|| Groups::from_fn(sqrt_weights.len(), |_| 0));
        let mut block_weights = Array1::zeros(blocks.group_count());
        blocks.codes().iter().zip(&sqrt_weights).for_each(|(&b, w)| block_weights[b] += w * w);
        Self { sqrt_weights, blocks, block_weights }
    }

    /// Subtracts the weighted block means from each of `columns`, then multiplies by the square
    /// roots of the weights.
    pub fn centre_columns(&self, mut columns: Array2<f64>) -> Array2<f64> {
        let mut means = Array2::zeros((self.blocks.group_count(), columns.ncols()));
        let observations = || self.blocks.codes().iter().zip(&self.sqrt_weights);
        for (row, (&block, weight)) in columns.outer_iter().zip(observations()) {
            means.row_mut(block).scaled_add(weight * weight / self.block_weights[block], &row);
        }
        for (mut row, (&block, weight)) in columns.outer_iter_mut().zip(observations()) {
            row.zip_mut_with(&means.row(block), |value, mean| *value = (*value - mean) * weight);
        }
        columns
    }

    /// Centres and weights each of `rows`. One that is constant within blocks becomes zero.
    pub fn centre_rows(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let compute_norms = |columns: &Array2<f64>| columns.pow2().sum_axis(Axis(0)).sqrt();
        let columns = rows.t().as_standard_layout().into_owned();
        // A shift by the first value keeps a large mean out of the tolerance, but values that
        // differ only by rounding error are constant.
        let weights = self.sqrt_weights.view().insert_axis(Axis(1));
        let shifted = &columns - &columns.row(0);
        let thresholds = RANK_TOLERANCE * compute_norms(&(&shifted * &weights))
            + 1e-14 * compute_norms(&(columns * weights));
        let mut centred = self.centre_columns(shifted);
        let is_varying =
            (compute_norms(&centred) - thresholds).mapv(|excess| f64::from(excess > 0.0));
        centred *= &is_varying;
        centred.t().as_standard_layout().into_owned()
    }
}

/// A response in the coordinates of an orthonormal basis `W` of a model.
pub(crate) struct Projection {
    pub centring: Centring,
    /// `W`, one vector in each row.
    pub basis: Array2<f64>,
    /// `W G`.
    pub products: Array2<f64>,
    /// `W G Wᵀ`.
    pub gram: Array2<f64>,
    /// For each term, the coordinates of one column in each row.
    pub term_coordinates: Vec<Array2<f64>>,
    /// The sum of squares within the blocks.
    pub total: f64,
}

impl Projection {
    /// Projects `gram`, whose sum of squares within blocks is `total`, onto the rows of `terms`.
    pub fn new(
        (gram, total): (&Gram, f64),
        centring: Centring,
        terms: &[ArrayView2<f64>],
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let centred_terms = Vec::from_iter(terms.iter().map(|&term| centring.centre_rows(term)));
        let mut basis = Basis::without_intercept(centring.sqrt_weights.len());
        for column in centred_terms.iter().flat_map(|term| term.outer_iter()) {
            check_cancelled(observer)?;
            basis.add_column(column.to_owned());
        }
        // Nearly collinear columns amplify the rounding error of their centring.
        let basis = centring.centre_rows((&basis.vectors() / &centring.sqrt_weights).view());
        let products = gram.multiply_rows(basis.view(), observer)?;
        let term_coordinates =
            centred_terms.iter().map(|term| multiply_matrices(term.view(), basis.t())).collect();
        let gram = multiply_matrices(products.view(), basis.t());
        Ok(Self { centring, basis, products, gram, term_coordinates, total })
    }

    /// The number of basis vectors.
    pub fn rank(&self) -> usize {
        self.basis.nrows()
    }

    /// The degrees of freedom of `total`.
    pub fn total_df(&self) -> usize {
        self.basis.ncols() - self.centring.blocks.group_count()
    }

    /// Computes the coordinates of unweighted `rows` that lie in the span of the model.
    pub fn compute_coordinates(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        multiply_matrices(self.centring.centre_rows(rows).view(), self.basis.t())
    }

    /// Iterates over the coordinates of the columns of `terms`.
    pub fn iter_columns<'a>(
        &'a self,
        terms: &'a [usize],
    ) -> impl Iterator<Item = ArrayView1<'a, f64>> {
        terms.iter().flat_map(|&term| self.term_coordinates[term].outer_iter())
    }

    /// Computes `V G Vᵀ` for vectors `V` with the given `coordinates`.
    pub fn project_gram(&self, coordinates: ArrayView2<f64>) -> Array2<f64> {
        multiply_matrices(multiply_matrices(coordinates, self.gram.view()).view(), coordinates.t())
    }

    /// Computes the sum of squares along orthonormal vectors with the given `coordinates`.
    pub fn compute_sum_of_squares(&self, coordinates: ArrayView2<f64>) -> f64 {
        (multiply_matrices(coordinates, self.gram.view()) * coordinates).sum()
    }

    /// Rounds a negligible sum of squares to zero, so that the F of a perfect fit is infinite.
    pub fn round_negligible(&self, sum_of_squares: f64) -> f64 {
        if sum_of_squares.abs() < 1e-12 * self.total.abs() { 0.0 } else { sum_of_squares }
    }
}
