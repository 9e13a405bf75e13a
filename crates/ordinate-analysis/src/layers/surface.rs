//! A smooth surface of a variable over an ordination: vegan's `ordisurf`.

use ordinate_core::text::format_count;
use ordinate_core::{ExecutionContext, LayoutError, Variable};
use ordinate_stats::{SurfaceError, SurfaceFit, ThinPlateSpline};

use super::select_plane;
use crate::resources::run_with_linalg;
use crate::{Error, Ordination, Result};

/// The options of [`fit_surface`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SurfaceOptions {
    /// The indices of the two axes.
    pub axes: [usize; 2],
    /// The number of basis functions, which limits the complexity of the surface.
    pub knots: usize,
}

impl Default for SurfaceOptions {
    fn default() -> Self {
        Self { axes: [0, 1], knots: 10 }
    }
}

/// The result of [`fit_surface`].
#[derive(Clone, Debug, PartialEq)]
pub struct FittedSurface {
    /// The name of the variable.
    pub variable: String,
    /// The options.
    pub options: SurfaceOptions,
    /// The indices of the samples that have a value, to which the surface was fitted.
    pub sample_indices: Vec<usize>,
    /// The lowest and the highest value of the variable.
    pub observed_range: [f64; 2],
    /// The value of the surface at each of those samples.
    pub fitted_values: Vec<f64>,
    /// The share of the variable's sum of squares that the surface explains.
    pub deviance_explained: f64,
    /// The effective degrees of freedom without the intercept: 0 if flat, 2 for a plane.
    pub effective_df: f64,
    /// The surface, which can be evaluated at any scores on the two axes.
    pub spline: ThinPlateSpline,
}

impl FittedSurface {
    /// Whether the penalties reduced the surface to a constant, so that it shows no trend.
    pub fn is_flat(&self) -> bool {
        self.effective_df < 0.01
    }
}

/// Fits a penalised thin-plate regression spline of `variable` over two axes of `map`, with its
/// smoothness chosen by REML. Samples without a value are left out.
pub fn fit_surface(
    map: &Ordination,
    variable: &Variable,
    options: &SurfaceOptions,
    context: &ExecutionContext,
) -> Result<FittedSurface> {
    let (plane, name) = (select_plane(map, options.axes)?, &variable.name);
    LayoutError::check_length("variable", plane.len(), variable.sample_count())?;
    let reject =
        |value: String, expected: &str| Error::invalid_parameter("surface", value, expected);
    let numbers = variable.numbers().ok_or_else(|| reject(format!("text in {name}"), "numbers"))?;
    let sample_indices = Vec::from_iter((0..plane.len()).filter(|&index| !numbers[index].is_nan()));
    let (points, values): (Vec<_>, Vec<_>) =
        sample_indices.iter().map(|&index| (plane[index], numbers[index])).unzip();
    if values.iter().any(|value| value.is_infinite()) {
        return Err(reject(format!("an infinite value of {name}"), "finite numbers"));
    }
    let (min_size, max_size) = (SurfaceFit::MIN_BASIS_SIZE, SurfaceFit::MAX_BASIS_SIZE);
    let convert_error = |error| match error {
        SurfaceError::InvalidBasisSize { basis_size } => {
            Error::invalid_parameter("knots", basis_size, format!("{min_size} to {max_size}"))
        }
        SurfaceError::TooFewPositions { actual, .. } if actual < min_size => reject(
            format!("values of {name} at {}", format_count(actual, "distinct position")),
            &format!("at least {min_size}"),
        ),
        SurfaceError::TooFewPositions { minimum, actual } => {
            let expected = format!(
                "at most {actual}, the number of distinct positions of the samples with a value of {name}"
            );
            Error::invalid_parameter("knots", minimum, expected)
        }
        SurfaceError::CollinearPositions => reject(
            format!("the samples with a value of {name} on one line"),
            "samples that vary on both axes",
        ),
        SurfaceError::ConstantValues => {
            reject(format!("{name} = {} in every sample", values[0]), "a variable that varies")
        }
        SurfaceError::Other(error) => error.into(),
    };
    let SurfaceFit { spline, fitted_values, deviance_explained, effective_df } =
        run_with_linalg(context, || {
            ordinate_stats::compute_surface(&points, &values, options.knots).map_err(convert_error)
        })?;
    Ok(FittedSurface {
        variable: name.clone(),
        options: *options,
        sample_indices,
        observed_range: [f64::min, f64::max]
            .map(|select| values.iter().copied().fold(values[0], select)),
        fitted_values,
        deviance_explained,
        effective_df,
        spline,
    })
}
