//! The termination conditions of a minimization.

use serde::{Deserialize, Serialize};

/// The conditions under which a minimization terminates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConvergenceCriteria {
    /// The iteration limit of one minimization (vegan's `maxit`).
    pub max_iterations: usize,
    /// The stress below which the fit is perfect (`smin`).
    pub min_stress: f64,
    /// The tolerance on the gradient norm, scaled by the configuration's norm (`sfgrmin`).
    pub min_gradient: f64,
    /// The ratio of successive stresses above which, twice in a row, the minimization has converged
    /// (`sratmax`). A large search multiplies `1 - max_stress_ratio` in proportion to its size.
    #[serde(rename = "max_ratio")]
    pub max_stress_ratio: f64,
}

impl Default for ConvergenceCriteria {
    fn default() -> Self {
        Self {
            max_iterations: 500,
            min_stress: 1e-6,
            min_gradient: 1e-9,
            max_stress_ratio: 1.0 - 1e-7,
        }
    }
}

/// The condition that terminated a minimization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TerminationReason {
    /// Stress is below [`ConvergenceCriteria::min_stress`].
    PerfectFit,
    /// The scaled gradient norm is at most [`ConvergenceCriteria::min_gradient`].
    #[serde(rename = "flat_gradient")]
    SmallGradient,
    /// [`ConvergenceCriteria::max_stress_ratio`] was exceeded, or the line search failed.
    #[serde(rename = "settled")]
    Converged,
    /// [`ConvergenceCriteria::max_iterations`] was reached.
    IterationLimit,
    /// The iteration callback requested termination.
    Cancelled,
}
