use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use ordinate_linalg::{centre_columns, compute_svd};

use crate::error::{ConstantInput, Error};

/// A configuration on orthonormal axes, on which regression is a matrix product.
pub(super) struct WhitenedPoints {
    /// The points, centred, with an orthonormal column for each direction in which they vary.
    pub scores: Array2<f64>,
    /// Converts coefficients on those columns to coefficients on the original axes.
    to_original_axes: Array2<f64>,
}

impl WhitenedPoints {
    pub fn new(points: ArrayView2<f64>) -> Result<Self, Error> {
        let svd = compute_svd(centre_columns(points).view())?;
        let rank = svd.values.iter().take_while(|&&value| value > 1e-9 * svd.values[0]).count();
        if rank == 0 {
            return Err(Error::NoVariation(ConstantInput::Points));
        }
        let to_original_axes =
            &svd.vt.slice(s![..rank, ..]).t() / &ndarray::aview1(&svd.values[..rank]);
        Ok(Self {
            scores: svd.u.slice(s![.., ..rank]).as_standard_layout().into_owned(),
            to_original_axes,
        })
    }

    /// Computes the unit gradient of the linear function with these coefficients; zero if it is
    /// constant.
    pub fn compute_direction(&self, coefficients: ArrayView1<f64>) -> Array1<f64> {
        let gradient = self.to_original_axes.dot(&coefficients);
        let norm = gradient.dot(&gradient).sqrt();
        if norm > 0.0 { gradient / norm } else { gradient }
    }
}
