//! Distances within a configuration.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, aview1};
use ordinate_core::{Cancelled, Observer};
use ordinate_linalg::{Eigen, compute_eigenpairs};
use ordinate_optim::check_cancelled;

pub(crate) fn compute_distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

pub(crate) fn compute_centroid(points: ArrayView2<f64>) -> Array1<f64> {
    points.sum_axis(Axis(0)) / points.nrows() as f64
}

pub(crate) fn compute_weighted_centroid(points: ArrayView2<f64>, weights: &[f64]) -> Array1<f64> {
    aview1(weights).dot(&points) / aview1(weights).sum()
}

/// The principal axes of weighted points.
pub(crate) struct PrincipalFrame {
    pub centroid: Array1<f64>,
    /// A unit vector in each column.
    pub axes: Array2<f64>,
    /// The weighted sum of squares on each axis, descending.
    pub sums_of_squares: Vec<f64>,
}

/// Falls back to the coordinate axes if the eigensolver fails.
pub(crate) fn compute_principal_frame(points: ArrayView2<f64>, weights: &[f64]) -> PrincipalFrame {
    let centroid = compute_weighted_centroid(points, weights);
    let centred = &points - &centroid;
    let scatter = (&centred.t() * &aview1(weights)).dot(&centred);
    let Eigen { values, vectors } = compute_eigenpairs(scatter.view()).unwrap_or_else(|_| Eigen {
        values: scatter.diag().to_vec(),
        vectors: Array2::eye(points.ncols()),
    });
    PrincipalFrame { centroid, axes: vectors, sums_of_squares: values }
}

/// Returns the maximum distance. The sum of two points' radii bounds their distance, which prunes
/// most pairs in few dimensions.
pub(crate) fn compute_diameter(
    points: ArrayView2<f64>,
    observer: &dyn Observer,
) -> Result<f64, Cancelled> {
    let centroid = compute_centroid(points);
    let add_radius = |point| (compute_distance(point, centroid.view()), point);
    let mut candidates: Vec<_> = points.rows().into_iter().map(add_radius).collect();
    let Some(&(max_radius, outermost)) = candidates.iter().max_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return Ok(0.0);
    };
    let mut diameter =
        candidates.iter().map(|&(_, point)| compute_distance(point, outermost)).fold(0.0, f64::max);
    candidates.retain(|(radius, _)| radius + max_radius > diameter);
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (index, &(radius, point)) in candidates.iter().enumerate() {
        check_cancelled(observer)?;
        for &(other_radius, other) in &candidates[index + 1..] {
            if radius + other_radius <= diameter {
                break;
            }
            diameter = diameter.max(compute_distance(point, other));
        }
    }
    Ok(diameter)
}
