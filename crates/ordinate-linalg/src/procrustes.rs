use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::{compute_svd, multiply_matrices};

/// Whether Procrustes analysis scales the configurations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// Rotation, reflection and translation only (vegan's `scale = FALSE`).
    None,
    /// Also scale the moving points (vegan's default).
    Fit,
    /// First scale both to unit sum of squares, so that the statistic is symmetric (vegan's
    /// `symmetric = TRUE`).
    Symmetric,
}

/// One configuration fitted to another.
#[derive(Clone, Debug)]
pub struct Procrustes {
    /// The moving points after the fit, about the origin: compare them with the centred target,
    /// which under [`Scaling::Symmetric`] has unit sum of squares.
    pub rotated: Array2<f64>,
    /// Each point's distance from its target.
    pub residuals: Vec<f64>,
    /// The sum of the squared residuals.
    pub sum_of_squares: f64,
    /// The root mean square of the residuals.
    pub rmse: f64,
    /// The factor applied to the moving points.
    pub scale: f64,
    /// The orthogonal matrix that multiplies the moving points from the right.
    pub rotation: Array2<f64>,
    /// The vector that maps `scale · moving · rotation` to the uncentred target; zero under
    /// [`Scaling::Symmetric`].
    pub translation: Vec<f64>,
}

/// Fits `moving` to `target` by least squares. The one with fewer axes is padded with zeros.
///
/// # Panics
/// If the two differ in their number of points.
pub fn fit_procrustes(
    target: ArrayView2<f64>,
    moving: ArrayView2<f64>,
    scaling: Scaling,
) -> Procrustes {
    assert_eq!(target.nrows(), moving.nrows(), "expected equal numbers of points");
    let k = target.ncols().max(moving.ncols());
    let (target, target_mean) = normalize_points(target, k, scaling);
    let (moving, moving_mean) = normalize_points(moving, k, scaling);
    let (rotation, singular_value_sum) =
        match compute_svd(multiply_matrices(moving.t(), target.view()).view()) {
            Ok(svd) => (multiply_matrices(svd.u.view(), svd.vt.view()), svd.values.iter().sum()),
            Err(_) => (Array2::eye(k), f64::NAN),
        };
    let moving_sum_of_squares = compute_sum_of_squares(&moving);
    let scale = if scaling == Scaling::None || moving_sum_of_squares == 0.0 {
        1.0
    } else {
        singular_value_sum / moving_sum_of_squares
    };
    let rotated = multiply_matrices(moving.view(), rotation.view()) * scale;
    let errors = target - &rotated;
    let residuals = errors.rows().into_iter().map(|error| error.dot(&error).sqrt()).collect();
    let sum_of_squares = compute_sum_of_squares(&errors);
    let rmse = (sum_of_squares / errors.nrows().max(1) as f64).sqrt();
    let translation = (target_mean - moving_mean.dot(&rotation) * scale).to_vec();
    Procrustes { rotated, residuals, sum_of_squares, rmse, scale, rotation, translation }
}

/// Returns the points padded to `k` axes and centred, and the mean that the translation restores.
fn normalize_points(
    points: ArrayView2<f64>,
    k: usize,
    scaling: Scaling,
) -> (Array2<f64>, Array1<f64>) {
    let mut padded = Array2::zeros((points.nrows(), k));
    padded.slice_mut(s![.., ..points.ncols()]).assign(&points);
    let mut mean = padded.mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(k));
    padded -= &mean;
    if scaling == Scaling::Symmetric {
        padded /= compute_sum_of_squares(&padded).sqrt().max(f64::MIN_POSITIVE);
        mean.fill(0.0);
    }
    (padded, mean)
}

fn compute_sum_of_squares(points: &Array2<f64>) -> f64 {
    points.fold(0.0, |sum, value| sum + value * value)
}
