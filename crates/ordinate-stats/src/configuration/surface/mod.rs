//! A smooth surface of a variable over two axes: a thin-plate regression spline (Wood 2003), with
//! its smoothness chosen by REML (Wood 2011).

mod basis;
mod knots;
mod reml;

use ndarray::{Array1, Array2, ArrayViewMut2, Axis, aview1, s};
use ordinate_linalg::{compute_cross_product, multiply_matrices};
use rayon::prelude::*;

use self::basis::{PLANE_TERM_COUNT, ThinPlateBasis};
use self::reml::PenalizedRegression;
use crate::error::{Error, check_finite, check_sample_count};

/// The points in one parallel task.
const CHUNK_SIZE: usize = 256;
/// Points whose relative spread across a line is below this are collinear.
const MIN_RELATIVE_SPREAD: f64 = 1e-10;

/// Why a surface cannot be fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SurfaceError {
    /// The basis size is out of range.
    #[error(
        "the basis size is {basis_size}; expected {} to {}",
        SurfaceFit::MIN_BASIS_SIZE,
        SurfaceFit::MAX_BASIS_SIZE
    )]
    InvalidBasisSize {
        /// The requested size.
        basis_size: usize,
    },
    /// There are fewer distinct points than basis functions.
    #[error("expected at least {minimum} samples at distinct positions, found {actual}")]
    TooFewPositions {
        /// The basis size.
        minimum: usize,
        /// The number of distinct points.
        actual: usize,
    },
    /// The points do not span a plane.
    #[error("the samples lie on one line; expected positions that vary on both axes")]
    CollinearPositions,
    /// The response is constant.
    #[error("the value is the same in every sample")]
    ConstantValues,
    /// The input is invalid, or a decomposition failed.
    #[error(transparent)]
    Other(#[from] Error),
}

/// A function of two coordinates: a plane plus radial functions around knots.
#[derive(Clone, Debug, PartialEq)]
pub struct ThinPlateSpline {
    kernel: basis::Kernel,
    knot_coefficients: Vec<f64>,
    /// The slopes along the two normalized coordinates.
    slopes: [f64; 2],
    intercept: f64,
}

impl ThinPlateSpline {
    /// Returns the value at `point`.
    pub fn evaluate(&self, point: [f64; 2]) -> f64 {
        let [x, y] = self.kernel.normalize(point);
        let radial = self.kernel.iter_values([x, y]).zip(&self.knot_coefficients);
        let radial: f64 = radial.map(|(value, coefficient)| value * coefficient).sum();
        self.intercept + self.slopes[0] * x + self.slopes[1] * y + radial
    }
}

/// The result of [`compute_surface`].
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceFit {
    /// The surface.
    pub spline: ThinPlateSpline,
    /// Its value at each point.
    pub fitted_values: Vec<f64>,
    /// 1 − the residual sum of squares over the total.
    pub deviance_explained: f64,
    /// The effective degrees of freedom without the intercept: 0 if flat, 2 for a plane.
    pub effective_df: f64,
}

impl SurfaceFit {
    /// The smallest basis: a plane and one curved function.
    pub const MIN_BASIS_SIZE: usize = PLANE_TERM_COUNT + 1;
    /// The largest basis.
    pub const MAX_BASIS_SIZE: usize = 100;
}

/// Fits `values` over `points` with `basis_size` functions, the intercept included.
///
/// Curvature and slope have a penalty each (Marra and Wood 2011), so the surface of a variable
/// that is unrelated to the points shrinks towards a constant.
pub fn compute_surface(
    points: &[[f64; 2]],
    values: &[f64],
    basis_size: usize,
) -> Result<SurfaceFit, SurfaceError> {
    check_sample_count(points.len(), values.len())?;
    check_finite(points.as_flattened())?;
    check_finite(values)?;
    if !(SurfaceFit::MIN_BASIS_SIZE..=SurfaceFit::MAX_BASIS_SIZE).contains(&basis_size) {
        return Err(SurfaceError::InvalidBasisSize { basis_size });
    }
    let basis = ThinPlateBasis::new(points, basis_size)?;
    if values.iter().all(|&value| value == values[0]) {
        return Err(SurfaceError::ConstantValues);
    }

    // The rows are the curved functions, the two coordinates and the response.
    let curve_count = basis.transform.ncols();
    let value_scale = values.iter().fold(0.0, |max: f64, value| max.max(value.abs()));
    let mut rows = Array2::zeros((curve_count + 3, points.len()));
    rows.row_mut(curve_count + 2).assign(&(&aview1(values) / value_scale));
    fill_predictors(rows.slice_mut(s![..-1, ..]), &basis, points);
    let means = Array1::from_iter(rows.rows_mut().into_iter().map(|mut row| {
        let mean = row.sum() / points.len() as f64;
        row -= mean;
        mean
    }));
    // One penalty applies to both slopes, so the coordinates are standardized.
    let deviations = [0, 1].map(|axis| {
        let mut row = rows.row_mut(curve_count + axis);
        let deviation = (row.dot(&row) / points.len() as f64).sqrt();
        row /= deviation;
        deviation
    });
    let correlation = rows.row(curve_count).dot(&rows.row(curve_count + 1)) / points.len() as f64;
    let min_deviation = deviations[0].min(deviations[1]);
    if min_deviation < MIN_RELATIVE_SPREAD || 1.0 - correlation.abs() < MIN_RELATIVE_SPREAD {
        return Err(SurfaceError::CollinearPositions);
    }

    let regression = PenalizedRegression::new(compute_cross_product(rows.t()), points.len())?;
    let (mut coefficients, effective_df) = regression.fit_by_reml();
    let mut centred_fit = Array1::zeros(points.len());
    rows.outer_iter()
        .zip(&coefficients)
        .for_each(|(row, &weight)| centred_fit.scaled_add(weight, &row));
    let (response, mean) = (rows.row(curve_count + 2), means[curve_count + 2]);
    let residuals = &response - &centred_fit;
    coefficients *= value_scale;
    (0..2).for_each(|axis| coefficients[curve_count + axis] /= deviations[axis]);
    Ok(SurfaceFit {
        fitted_values: centred_fit.iter().map(|value| (value + mean) * value_scale).collect(),
        deviance_explained: (1.0 - residuals.dot(&residuals) / response.dot(&response)).max(0.0),
        effective_df,
        spline: ThinPlateSpline {
            knot_coefficients: basis.transform.dot(&coefficients.slice(s![..curve_count])).to_vec(),
            slopes: [0, 1].map(|axis| coefficients[curve_count + axis]),
            intercept: mean * value_scale - means.slice(s![..-1]).dot(&coefficients),
            kernel: basis.kernel,
        },
    })
}

/// Fills a row for each curved function and each normalized coordinate, with a column for each point.
fn fill_predictors(mut rows: ArrayViewMut2<f64>, basis: &ThinPlateBasis, points: &[[f64; 2]]) {
    let blocks = Vec::from_iter(rows.axis_chunks_iter_mut(Axis(1), CHUNK_SIZE));
    blocks.into_par_iter().zip(points.par_chunks(CHUNK_SIZE)).for_each(|(mut block, points)| {
        let coordinates = [0, 1].map(|axis| {
            Vec::from_iter(points.iter().map(|&point| basis.kernel.normalize(point)[axis]))
        });
        let values = basis.kernel.compute_matrix(&coordinates);
        block
            .slice_mut(s![..-2, ..])
            .assign(&multiply_matrices(basis.transform.t(), values.view()));
        for (mut row, values) in block.slice_mut(s![-2.., ..]).outer_iter_mut().zip(&coordinates) {
            row.assign(&aview1(values));
        }
    });
}
