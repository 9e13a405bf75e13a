//! The definition of stress.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The regression that gives the disparities d̂.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[strum(parse_err_ty = UnknownVariant, parse_err_fn = UnknownVariant::new::<Self>)]
pub enum Model {
    /// One isotonic regression over all pairs (Kruskal 1964).
    #[default]
    Global,
    /// One isotonic regression per sample (Sibson 1972).
    Local,
    /// A linear regression with an intercept.
    Linear,
    /// An isotonic regression over all pairs and a linear one over the small dissimilarities
    /// (Faith, Minchin and Belbin 1987).
    Hybrid {
        /// The linear regression covers δ < `threshold`.
        #[strum(default_with = "get_default_threshold")]
        threshold: f64,
    },
    /// d̂ = δ, with weights 1/δ (Sammon 1969).
    Sammon,
}

impl Model {
    /// The threshold of a parsed `hybrid`, as in vegan.
    pub const DEFAULT_HYBRID_THRESHOLD: f64 = 0.8;
}

fn get_default_threshold() -> f64 {
    Model::DEFAULT_HYBRID_THRESHOLD
}

/// The treatment of equal dissimilarities in an isotonic regression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[strum(parse_err_ty = UnknownVariant, parse_err_fn = UnknownVariant::new::<Self>)]
pub enum Ties {
    /// Tied pairs may have different disparities (Kruskal's primary approach).
    #[default]
    Weak,
    /// Tied pairs have equal disparities (Kruskal's secondary approach).
    Strong,
}

/// The normalization of the residual sum of squares.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[strum(parse_err_ty = UnknownVariant, parse_err_fn = UnknownVariant::new::<Self>)]
pub enum StressFormula {
    /// Stress 1 divides by Σd².
    #[default]
    #[serde(rename = "1")]
    #[strum(serialize = "1")]
    One,
    /// Stress 2 divides by Σ(d − mean d)².
    #[serde(rename = "2")]
    #[strum(serialize = "2")]
    Two,
}

/// The definition of stress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StressCriterion {
    /// The regression.
    pub model: Model,
    /// The treatment of ties.
    pub ties: Ties,
    /// The normalization.
    pub formula: StressFormula,
}

impl StressCriterion {
    /// Whether this is the global model with stress 1, which the quantized objectives evaluate.
    pub fn is_kruskal(&self) -> bool {
        self.model == Model::Global && self.formula == StressFormula::One
    }
}

/// A string that names no variant of an option enum.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown value '{value}'; expected one of {}", .expected.join(", "))]
pub struct UnknownVariant {
    /// The string.
    pub value: String,
    /// The accepted strings.
    pub expected: &'static [&'static str],
}

impl UnknownVariant {
    /// Creates the error for a `value` that names no variant of `T`.
    pub fn new<T: VariantNames>(value: &str) -> Self {
        Self { value: value.to_owned(), expected: T::VARIANTS }
    }
}

impl ordinate_core::Diagnostic for UnknownVariant {}

/// Returns the largest difference at which two of `dissimilarities` are tied despite rounding error.
/// It scales with their unit, and equals vegan's fixed tolerance for an index that reaches 1.
pub(crate) fn compute_tie_tolerance(dissimilarities: &[f64]) -> f64 {
    let magnitudes =
        dissimilarities.iter().filter(|value| !value.is_nan()).map(|value| value.abs());
    let (count, sum, max) = magnitudes
        .fold((0.0, 0.0, 0.0f64), |(count, sum, max), x| (count + 1.0, sum + x, max.max(x)));
    // The cap at four times the mean keeps an outlier from determining the scale.
    f64::EPSILON.sqrt() * max.min(4.0 * sum / count)
}
