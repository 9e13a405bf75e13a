//! Low-rank factors of the Cauchy matrix 1 / (s + t) over the sample totals, and of its square.
//!
//! Cholesky's method with pivots p₁, p₂, … has the closed form uₖ(t) = √(2pₖ) Bₖ(t) / (t + pₖ), where
//! Bₖ is the product of (t − p) / (t + p) over the earlier pivots. It leaves the relative error
//! B(s) B(t), so about 30 factors reach double precision for totals that span a factor of 1,000.

/// The number of factors that are stored together.
pub(super) const LANES: usize = 8;

/// For each sample, a vector of factors that is padded with zeros.
pub(super) struct Factors {
    values: Vec<[f64; LANES]>,
    /// The length of a vector, in groups of [`LANES`].
    pub length: usize,
}

impl Factors {
    fn from_columns(columns: &[Vec<f64>]) -> Self {
        let length = columns.len().div_ceil(LANES);
        let mut values = vec![[0.0; LANES]; columns[0].len() * length];
        for (k, column) in columns.iter().enumerate() {
            for (vector, &value) in values.chunks_mut(length).zip(column) {
                vector[k / LANES][k % LANES] = value;
            }
        }
        Self { values, length }
    }

    #[inline]
    pub fn get(&self, sample_index: usize) -> &[[f64; LANES]] {
        &self.values[sample_index * self.length..][..self.length]
    }
}

/// Returns left and right factors whose dot product for two samples is 1 / (s + t), or its square.
/// `totals` are positive, and there is at least one.
pub(super) fn factorize_reciprocal_sums(totals: &[f64], is_squared: bool) -> [Factors; 2] {
    // The square is minus the derivative in s, whose error is B′(s) B(t).
    let tolerance = if is_squared { 1e-16 } else { 1e-8 };
    let (mut columns, mut derivatives) = (Vec::new(), Vec::new());
    // B and B′ at each total.
    let mut residuals = vec![(1.0_f64, 0.0); totals.len()];
    while let Some(((residual, _), &pivot)) =
        residuals.iter().zip(totals).max_by(|a, b| a.0.0.abs().total_cmp(&b.0.0.abs()))
        && residual.abs() > tolerance
    {
        let advance = |((value, slope), total): (&mut (f64, f64), &f64)| {
            let (reciprocal, root) = (1.0 / (total + pivot), (2.0 * pivot).sqrt());
            let factor = root * reciprocal * *value;
            let negative_derivative = (factor - root * *slope) * reciprocal;
            let ratio = (total - pivot) * reciprocal;
            *slope = *slope * ratio + factor * root * reciprocal;
            *value *= ratio;
            (factor, negative_derivative)
        };
        let (column, derivative): (Vec<f64>, Vec<f64>) =
            residuals.iter_mut().zip(totals).map(advance).unzip();
        columns.push(column);
        derivatives.push(derivative);
    }
    [if is_squared { &derivatives } else { &columns }, &columns].map(|x| Factors::from_columns(x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_of_factors_are_accurate_over_twelve_orders_of_magnitude() {
        let totals = Vec::from_iter((0..300).map(|i| 1.1_f64.powi(i - 100)));
        for power in [1, 2] {
            let [left, right] = factorize_reciprocal_sums(&totals, power == 2);
            for (i, j) in (0..300).flat_map(|i| (0..300).map(move |j| (i, j))) {
                let factors = left.get(i).as_flattened().iter().zip(right.get(j).as_flattened());
                let sum = totals[i] + totals[j];
                let error = factors.map(|(a, b)| a * b).sum::<f64>() - sum.powi(-power);
                assert!((error * sum * totals[i].powi(power - 1)).abs() < 1e-13, "{i}, {j}");
            }
        }
    }
}
