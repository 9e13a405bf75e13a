//! The interface and the outputs that all stress functions share.

use ndarray::ArrayView2;
use ordinate_core::Cancelled;

/// A stress function to minimize.
///
/// Its parameters are the configuration in row-major order, followed by any auxiliary parameters.
pub trait Objective {
    /// Prepares `parameters`, which hold `points` on entry: appends the auxiliary parameters, or
    /// rescales the configuration.
    fn initialize_parameters(
        &mut self,
        _points: ArrayView2<f64>,
        _parameters: &mut Vec<f64>,
    ) -> Result<(), Cancelled> {
        Ok(())
    }

    /// Projects `parameters` onto the feasible set and returns stress² there. Writes the gradient
    /// and an estimate of the diagonal of the inverse Hessian.
    fn evaluate(
        &mut self,
        parameters: &mut [f64],
        gradient: &mut [f64],
        inverse_hessian_diagonal: &mut [f64],
    ) -> Result<f64, Cancelled>;

    /// Receives the final parameters of a minimization.
    fn finalize(&mut self, _parameters: &[f64]) {}

    /// The smallest relative change in stress² that exceeds rounding error.
    fn relative_precision(&self) -> f64;
}

/// Views the start of `parameters` as a configuration of the given `(sample_count, k)`.
pub(crate) fn view_configuration(parameters: &[f64], shape: (usize, usize)) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape(shape, &parameters[..shape.0 * shape.1])
        .expect("the slice length matches the shape")
}

/// The stress of a configuration over all pairs, and each sample's contribution.
#[derive(Clone, Debug, PartialEq)]
pub struct StressDecomposition {
    /// The stress.
    pub stress: f64,
    /// The goodness of fit of each sample. The squares sum to stress².
    pub goodness: Vec<f64>,
    /// The squared correlation of distances and disparities.
    pub linear_r2: f64,
}

/// One point of a Shepard diagram.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShepardPair {
    /// The two samples.
    pub sample_indices: [usize; 2],
    /// δ.
    pub dissimilarity: f64,
    /// d, in the units of the configuration.
    pub distance: f64,
    /// d̂, in the same units.
    pub disparity: f64,
}
