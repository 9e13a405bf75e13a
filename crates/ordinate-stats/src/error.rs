use ordinate_core::text::format_list;
use ordinate_core::{Diagnostic, Observer, Remedy, Setting};
use rayon::prelude::*;

/// Why an analysis gave no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The observer requested cancellation.
    #[error("{}", ordinate_core::Cancelled)]
    Cancelled,
    /// There are too few samples.
    #[error("this analysis needs at least {minimum} samples, found {actual}")]
    TooFewSamples {
        /// The minimum sample count.
        minimum: usize,
        /// The sample count.
        actual: usize,
    },
    /// Two inputs have different sample counts.
    #[error("the inputs have different sample counts: expected {expected}, found {actual}")]
    SampleCountMismatch {
        /// The sample count of the first input.
        expected: usize,
        /// That of the other.
        actual: usize,
    },
    /// A dissimilarity, cell or value of a variable is NaN or infinite.
    #[error("this analysis cannot use missing values")]
    MissingValues,
    /// A value is negative or a sample is empty.
    #[error("this analysis needs abundances, but a value is negative or a sample is empty")]
    NotAbundances,
    /// An input is constant.
    #[error("{0} do not vary")]
    NoVariation(ConstantInput),
    /// All samples are in one group.
    #[error("all samples are in one group; a comparison needs at least two")]
    SingleGroup,
    /// The groups or terms leave no residual degrees of freedom.
    #[error("no replication: the groups or terms leave no residual degrees of freedom")]
    NoReplication,
    /// A plot has samples in more than one stratum.
    #[error("a plot lies in more than one stratum; plots in different strata need different names")]
    PlotAcrossStrata {
        /// A sample of that plot.
        sample_index: usize,
    },
    /// A supplied row is not a permutation of the samples.
    #[error("`supplied_permutations[{row_index}]` is not a permutation of the samples")]
    InvalidPermutation {
        /// The index of the row.
        row_index: usize,
    },
    /// A location is out of range.
    #[error(
        "latitude {latitude}, longitude {longitude}: expected degrees from -90 to 90 and from \
         -180 to 360"
    )]
    InvalidCoordinates {
        /// The index of the sample.
        sample_index: usize,
        /// Its latitude.
        latitude: f64,
        /// Its longitude.
        longitude: f64,
    },
    /// A configuration cannot be rotated to these variables.
    #[error("cannot rotate the ordination: {0}")]
    Rotation(#[from] RotationError),
    /// A formula cannot be parsed.
    #[error(
        "expected {expected} {}; write terms as in 'a + b * c', with `backticks` around a name \
         that contains an operator",
        if remainder.is_empty() { "at the end".into() } else { format!("before '{remainder}'") }
    )]
    FormulaSyntax {
        /// The expected token.
        expected: &'static str,
        /// The text that was not parsed.
        remainder: String,
    },
    /// A formula expands to too many terms.
    #[error("the model has more than {limit} terms")]
    TooManyTerms {
        /// The maximum term count.
        limit: usize,
    },
    /// A model matrix has too many columns.
    #[error(
        "the terms have at least {column_count} levels in all, and at most {limit} can be fitted; \
         test a factor with so many levels on its own"
    )]
    TooManyColumns {
        /// The column count at which fitting stopped.
        column_count: usize,
        /// The maximum column count.
        limit: usize,
    },
    /// Every term has zero degrees of freedom.
    #[error("no term can be tested: each is constant, or aliased with the others")]
    NoEstimableTerm,
    /// There is not one predictor for each variable of a formula.
    #[error("`predictors`: expected {expected} variables, found {actual}")]
    PredictorCountMismatch {
        /// The variable count of the formula.
        expected: usize,
        /// The predictor count.
        actual: usize,
    },
    /// The factor of a pairwise comparison is not a factor of the model, or is ambiguous.
    #[error("{}", format_invalid_factor(name.as_deref(), candidates))]
    InvalidComparedFactor {
        /// The requested name, if there was one.
        name: Option<String>,
        /// The factors of the model.
        candidates: Vec<String>,
    },
    /// Pairwise comparisons were requested for too many groups.
    #[error("at most {limit} groups can be compared pairwise, found {group_count}")]
    TooManyGroups {
        /// The group count.
        group_count: usize,
        /// The maximum group count.
        limit: usize,
    },
    /// Indicator values were requested for too many combinations of groups.
    #[error("{group_count} groups have more than {limit} combinations of up to {max_order} groups")]
    TooManyCombinations {
        /// The group count.
        group_count: usize,
        /// The maximum number of groups in a combination.
        max_order: usize,
        /// The maximum combination count.
        limit: usize,
    },
    /// A search for the best subset was given no variable.
    #[error("expected at least one variable, and a maximum subset size of at least 1")]
    NoVariables,
    /// A variable has the same value in every sample.
    #[error("`variables[{variable_index}]` has the same value in every sample; remove it")]
    ConstantVariable {
        /// The index of the variable.
        variable_index: usize,
    },
    /// A matrix could not be decomposed.
    #[error(transparent)]
    Linalg(ordinate_linalg::Error),
}

impl From<ordinate_linalg::Error> for Error {
    fn from(error: ordinate_linalg::Error) -> Self {
        match error {
            ordinate_linalg::Error::Cancelled => Self::Cancelled,
            ordinate_linalg::Error::NotFinite => Self::MissingValues,
            _ => Self::Linalg(error),
        }
    }
}

impl From<ordinate_core::Cancelled> for Error {
    fn from(_: ordinate_core::Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<ordinate_core::PassError> for Error {
    fn from(error: ordinate_core::PassError) -> Self {
        ordinate_linalg::Error::from(error).into()
    }
}

/// The input that does not vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConstantInput {
    /// All samples are identical.
    #[error("the samples")]
    Samples,
    /// All dissimilarities are equal.
    #[error("the dissimilarities")]
    Dissimilarities,
    /// The control matrix is perfectly correlated with one of the others.
    #[error("given the control matrix, the dissimilarities")]
    PartialDissimilarities,
    /// All points of a configuration coincide.
    #[error("the points of the configuration")]
    Points,
}

/// Why a configuration cannot be rotated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RotationError {
    /// There are not more axes than variables.
    #[error("there must be more axes ({axis_count}) than variables ({variable_count})")]
    TooManyVariables {
        /// The axis count.
        axis_count: usize,
        /// The variable count.
        variable_count: usize,
    },
    /// A variable's direction is zero or in the span of the earlier ones.
    #[error("a variable has no direction independent of the earlier variables")]
    DependentDirection,
    /// A variable is constant.
    #[error("a variable has the same value in every sample")]
    ConstantVariable,
    /// The centroids of a factor coincide.
    #[error("the groups all have the same centroid")]
    CoincidentCentroids,
}

fn format_invalid_factor(name: Option<&str>, candidates: &[String]) -> String {
    match (name, format_list(candidates)) {
        _ if candidates.is_empty() => "the model has no factor to compare".into(),
        (Some(name), list) => format!("'{name}' is not a factor of the model; expected {list}"),
        (None, list) => format!("name the factor to compare; the model has {list}"),
    }
}

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        match self {
            Self::PlotAcrossStrata { .. } => Some("plots"),
            Self::FormulaSyntax { .. } | Self::TooManyTerms { .. } | Self::NoEstimableTerm => {
                Some("terms")
            }
            Self::InvalidComparedFactor { .. } | Self::TooManyGroups { .. } => Some("pairwise"),
            _ => None,
        }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let (purpose, setting) = match self {
            Self::InvalidComparedFactor { .. } => {
                ("To treat numeric codes as groups", Setting::placeholder("factor", "COLUMN"))
            }
            Self::TooManyGroups { .. } => {
                ("To select some groups", Setting::placeholder("where", "COLUMN=A,B"))
            }
            Self::TooManyCombinations { .. } => {
                ("To combine fewer groups", Setting::placeholder("max_order", "N"))
            }
            _ => return Vec::new(),
        };
        vec![Remedy::new(purpose, setting)]
    }
}

/// Fails if `observer` has requested cancellation.
pub fn check_cancelled(observer: &dyn Observer) -> Result<(), Error> {
    if observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

/// Fails if there are fewer than `minimum` samples.
pub fn check_min_samples(actual: usize, minimum: usize) -> Result<(), Error> {
    if actual < minimum { Err(Error::TooFewSamples { minimum, actual }) } else { Ok(()) }
}

/// Fails if a value is NaN or infinite.
pub fn check_finite(values: &[f64]) -> Result<(), Error> {
    // No early exit within a chunk, so that the loop is vectorized.
    let is_finite = |chunk: &[f64]| chunk.iter().fold(true, |all, value| all & value.is_finite());
    if values.par_chunks(1 << 16).all(is_finite) { Ok(()) } else { Err(Error::MissingValues) }
}

/// Fails if two sample counts differ.
pub fn check_sample_count(expected: usize, actual: usize) -> Result<(), Error> {
    if expected == actual { Ok(()) } else { Err(Error::SampleCountMismatch { expected, actual }) }
}
