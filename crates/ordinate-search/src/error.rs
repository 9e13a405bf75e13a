//! The errors of the search.

use ordinate_core::text::format_count;
use ordinate_core::{Cancelled, Diagnostic, Remedy, Setting};

/// The reason that a search, a scree analysis, a scoring or a projection has no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SearchError {
    /// An option is out of range.
    #[error("invalid value {value}; expected {expected}")]
    InvalidParameter {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The valid values.
        expected: ValueRange,
    },
    /// Stress formula 2 was requested for Sammon's mapping.
    #[error("Sammon's mapping has its own normalization, so stress formula 2 does not apply")]
    SammonWithStress2,
    /// A threshold was given for a model that has none.
    #[error("only the hybrid model has a threshold")]
    ThresholdWithoutHybrid,
    /// The configuration is underdetermined.
    #[error(
        "{} {} too few for nMDS in {}: expected more than {}, or almost any data fit perfectly",
        format_count(*.sample_count, "sample"), if *.sample_count == 1 { "is" } else { "are" },
        format_count(*.k, "dimension"), 2 * .k
    )]
    TooFewSamples {
        /// The number of samples.
        sample_count: usize,
        /// The number of dimensions.
        k: usize,
    },
    /// The problem needs all pairs in exact rank order, and exceeds that representation's limit.
    #[error(
        "{sample_count} samples are too many: above {max_sample_count}, only the global model with \
         stress 1 and no missing dissimilarities is supported"
    )]
    TooManySamples {
        /// The number of samples.
        sample_count: usize,
        /// The limit.
        max_sample_count: usize,
        /// Whether the cause is missing dissimilarities, rather than the criterion.
        has_missing_pairs: bool,
    },
    /// The stored dissimilarities exceed the memory budget.
    #[error("nMDS of {sample_count} samples {shortage}")]
    Memory {
        /// The number of samples.
        sample_count: usize,
        /// The request and the limit.
        shortage: ordinate_core::MemoryShortage,
    },
    /// The dissimilarities are equal up to rounding error.
    #[error(
        "all dissimilarities are equal{}, so they have no rank order. The samples are either \
         identical or have nothing in common: check the data columns and the transformation",
        .value.map_or(" or missing".into(), |value| format!(" to {} up to rounding error", value as f32))
    )]
    AllEqual {
        /// Their common value; `None` if they are missing.
        value: Option<f64>,
    },
    /// The graph of non-missing dissimilarities is disconnected.
    #[error(
        "every dissimilarity between {} of the samples and the rest is missing, so their relative \
         positions are undefined. Exclude those samples or supply the dissimilarities",
        .sample_indices.len()
    )]
    Disconnected {
        /// The samples outside the largest connected component.
        sample_indices: Vec<usize>,
    },
    /// The given coordinates do not have one row per sample.
    #[error("expected {expected} rows of coordinates, one for each sample; found {actual}")]
    CoordinateRowCount {
        /// The number of samples.
        expected: usize,
        /// The number of rows.
        actual: usize,
    },
    /// A given coordinate is not finite, or its square overflows.
    #[error(
        "the coordinate in row {}, column {} is {value:e}; expected a finite value of magnitude \
         below {MAX_COORDINATE:e}",
        .row + 1, .column + 1
    )]
    InvalidCoordinate {
        /// The zero-based row.
        row: usize,
        /// The zero-based column.
        column: usize,
        /// The coordinate.
        value: f64,
    },
    /// The given coordinates are the same for all samples.
    #[error("all samples have the same coordinates; expected at least two distinct points")]
    CoincidentCoordinates,
    /// The observer requested cancellation before there was a result.
    #[error("{}", Cancelled)]
    Cancelled,
}

/// The exclusive upper limit on the magnitude of a given coordinate.
pub(crate) const MAX_COORDINATE: f64 = 1e150;

/// The valid values of a numeric option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum ValueRange {
    /// An inclusive range of integers.
    #[strum(to_string = "an integer from {min} to {max}")]
    Integer {
        /// The minimum.
        min: usize,
        /// The maximum.
        max: usize,
    },
    /// The closed interval from 0 to 1.
    #[strum(to_string = "a number from 0 to 1")]
    UnitInterval,
    /// The finite positive numbers.
    #[strum(to_string = "a finite number above 0")]
    Positive,
}

impl ValueRange {
    /// Fails if `value` of the parameter `name` is outside this range.
    pub(crate) fn check_value(self, name: &'static str, value: f64) -> Result<(), SearchError> {
        let is_valid = match self {
            Self::Integer { min, max } => (min as f64..=max as f64).contains(&value),
            Self::UnitInterval => (0.0..=1.0).contains(&value),
            Self::Positive => value.is_finite() && value > 0.0,
        };
        if is_valid {
            Ok(())
        } else {
            Err(SearchError::InvalidParameter { name, value, expected: self })
        }
    }
}

impl SearchError {
    /// Whether the options are invalid for any data.
    pub fn is_invalid_option(&self) -> bool {
        matches!(
            self,
            Self::InvalidParameter { .. } | Self::SammonWithStress2 | Self::ThresholdWithoutHybrid
        )
    }
}

impl From<Cancelled> for SearchError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl Diagnostic for SearchError {
    fn parameter(&self) -> Option<&'static str> {
        match self {
            Self::InvalidParameter { name, .. } => Some(name),
            Self::SammonWithStress2 => Some("stress"),
            Self::ThresholdWithoutHybrid => Some("threshold"),
            _ => None,
        }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let remedy = match *self {
            Self::SammonWithStress2 => {
                Remedy::new("To minimize Sammon's error", Setting::absent("stress"))
            }
            Self::ThresholdWithoutHybrid => {
                Remedy::new("To use the threshold", Setting::literal("model", "hybrid"))
            }
            Self::TooFewSamples { sample_count: sample_count @ 3.., .. } => Remedy::new(
                "To fit fewer dimensions",
                Setting::literal("k", (sample_count - 1) / 2),
            ),
            Self::TooManySamples { has_missing_pairs: false, .. } => {
                Remedy::new("To fit all samples", Setting::literal("model", "global"))
                    .and(Setting::literal("stress", 1))
            }
            _ => return Vec::new(),
        };
        vec![remedy]
    }
}
