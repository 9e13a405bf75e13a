use serde::{Deserialize, Serialize};

/// A sum of squares with its degrees of freedom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variation {
    /// The degrees of freedom.
    pub df: usize,
    /// The sum of squares.
    pub sum_of_squares: f64,
}

impl Variation {
    /// Rounds `sum_of_squares` to zero if it is negligible relative to `total`, so that the F ratio
    /// of a perfect fit is infinite and its sign does not depend on rounding.
    pub fn from_rounded(df: usize, sum_of_squares: f64, total: f64) -> Self {
        let is_negligible = sum_of_squares.abs() < 1e-13 * total.abs();
        Self { df, sum_of_squares: if is_negligible { 0.0 } else { sum_of_squares } }
    }

    /// The sum of squares divided by the degrees of freedom.
    pub fn mean_square(self) -> f64 {
        self.sum_of_squares / self.df as f64
    }
}

/// Computes F from the degrees of freedom and sums of squares of a term and of the residual.
pub fn compute_f_ratio(term: (usize, f64), residual: (usize, f64), total: f64) -> f64 {
    let compute_mean_square = |(df, sum)| Variation::from_rounded(df, sum, total).mean_square();
    compute_mean_square(term) / compute_mean_square(residual)
}
