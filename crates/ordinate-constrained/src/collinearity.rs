//! Aliased columns and variance inflation factors.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use ordinate_stats::model_matrix::Basis;

/// Computes the variance inflation factor of each of the centred `columns`, which have
/// `dimension` coordinates. A column that depends linearly on the earlier ones has none.
pub(crate) fn compute_variance_inflation(
    columns: &[ArrayView1<f64>],
    dimension: usize,
) -> Vec<Option<f64>> {
    let mut basis = Basis::without_intercept(dimension);
    // Row `k` holds the coefficients that give basis vector `k` from the independent columns.
    let mut inverse = Array2::<f64>::zeros((dimension, dimension));
    let mut indices = Vec::new();
    for column in columns {
        let rank = basis.rank();
        indices.push((rank < dimension && basis.add_column(column.to_owned())).then_some(rank));
        if basis.rank() > rank {
            let coefficients = basis.vectors().dot(column);
            let mut row = Array1::zeros(dimension);
            row[rank] = 1.0;
            for (earlier, &coefficient) in
                inverse.slice(s![..rank, ..]).outer_iter().zip(&coefficients)
            {
                row.scaled_add(-coefficient, &earlier);
            }
            inverse.row_mut(rank).assign(&(row / coefficients[rank]));
        }
    }
    let precisions = inverse.pow2().sum_axis(Axis(0));
    let compute_factor = |(column, index): (&ArrayView1<f64>, Option<usize>)| {
        Some(column.dot(column) * precisions[index?])
    };
    columns.iter().zip(indices).map(compute_factor).collect()
}
