use ndarray::{Array2, ArrayView2, Axis};

use crate::{compute_eigenpairs, multiply_matrices};

/// Subtracts the mean of each column.
pub fn centre_columns(points: ArrayView2<f64>) -> Array2<f64> {
    let mut points = points.as_standard_layout().into_owned();
    if let Some(mean) = points.mean_axis(Axis(0)) {
        points -= &mean;
    }
    points
}

/// Reflects each axis so that its coordinate of largest magnitude is positive. Ties, up to
/// rounding, go to the first point.
pub fn fix_signs(points: &mut Array2<f64>) {
    for mut axis in points.columns_mut() {
        let max_magnitude =
            axis.fold(0.0, |max_magnitude: f64, value| max_magnitude.max(value.abs()));
        let extreme = axis.iter().find(|value| value.abs() >= max_magnitude * (1.0 - 1e-6));
        if extreme.is_some_and(|&value| value < 0.0) {
            // Subtraction avoids the negative zero that negation would produce.
            axis.mapv_inplace(|value| 0.0 - value);
        }
    }
}

/// Centres the points and rotates them to their principal components, with signs as by
/// [`fix_signs`].
pub fn rotate_to_principal_axes(points: ArrayView2<f64>) -> Array2<f64> {
    let mut points = centre_columns(points);
    if let Ok(eigen) = compute_eigenpairs(multiply_matrices(points.t(), points.view()).view()) {
        points = multiply_matrices(points.view(), eigen.vectors.view());
    }
    fix_signs(&mut points);
    points
}
