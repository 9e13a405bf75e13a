use std::fmt;

use ordinate_core::{Cancelled, Diagnostic, Remedy, Setting};

use crate::limits::{
    IMPUTATION_RANK, MAX_DENSE_CELLS, MAX_MAGNITUDE, MAX_RAREFIED_TOTAL, MAX_STEP_ACROSS_SAMPLES,
};
use crate::{Distance, Index, Step, ZeroHandling};

/// The first cell of a table that fails a check.
#[derive(Clone, Debug, PartialEq)]
pub struct CellLocation {
    /// The sample id.
    pub sample: String,
    /// The taxon name.
    pub taxon: String,
    /// The value of the cell.
    pub value: f64,
    /// The number of cells that fail the check, including this one.
    pub count: usize,
}

impl fmt::Display for CellLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sample {}, taxon {}", self.sample, self.taxon)?;
        if self.count > 1 {
            write!(formatter, " (the first of {})", self.count)?;
        }
        Ok(())
    }
}

/// The operation that rejected its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// A dissimilarity index.
    Distance(Distance),
    /// A transformation step.
    Transform(Step),
    /// The comparison of each pair on the taxa that are not missing in either sample.
    PairwiseDeletion,
    /// Subsampling without replacement.
    Rarefaction,
    /// The indices of alpha diversity.
    Diversity,
}

impl From<Index> for Operation {
    fn from(index: Index) -> Self {
        Self::Distance(Distance::new(index))
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Distance(distance) => formatter.write_str(&distance.title()),
            Self::Transform(step) => write!(formatter, "the transformation {step}"),
            Self::PairwiseDeletion => formatter.write_str("pairwise deletion"),
            Self::Rarefaction => formatter.write_str("rarefaction"),
            Self::Diversity => formatter.write_str("alpha diversity"),
        }
    }
}

/// The cause of a failed transformation or dissimilarity computation.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{operation} requires values ≥ 0; found the negative value {} at {cell}", cell.value)]
    NegativeValue { operation: Operation, cell: CellLocation },
    #[error("{operation} requires integer counts; found {} at {cell}", cell.value)]
    NonIntegerValue { operation: Operation, cell: CellLocation },
    #[error("{operation} takes logarithms and requires values > 0; found zero at {cell}")]
    ZeroValue { operation: Operation, cell: CellLocation },
    #[error("missing value at {cell}")]
    MissingValue { cell: CellLocation },
    #[error("{operation} requires a complete table; found a missing value at {cell}")]
    MissingValueUnsupported { operation: Operation, cell: CellLocation },
    #[error(
        "the value {:e} at {cell} is out of range; expected a largest magnitude between {:e} and \
         {MAX_MAGNITUDE:e}. Change the unit of measurement",
        cell.value, MAX_MAGNITUDE.recip()
    )]
    OutOfRange { cell: CellLocation },
    #[error("{operation} is undefined for sample {sample}, whose values are all zero")]
    EmptySample { operation: Operation, sample: String },
    #[error("{operation} requires abundances and is undefined for presence/absence data")]
    AbundancesRequired { operation: Operation },
    #[error(
        "Morisita dissimilarity is undefined for sample {sample}, which has a single individual"
    )]
    SingleIndividual { sample: String },
    #[error(
        "Mahalanobis distance requires at least two more samples than non-constant columns; found \
         {sample_count} samples and {column_count} columns"
    )]
    TooFewSamples { sample_count: usize, column_count: usize },
    #[error("{operation} requires a column whose values differ between samples; all are constant")]
    NoVariation { operation: Operation },
    #[error("the reference of alr is {reference}; expected a position from 1 to {max_reference}")]
    ReferenceOutOfRange { reference: usize, max_reference: usize },
    #[error("{operation} would store {cell_count} cells; the limit is {MAX_DENSE_CELLS}")]
    TooManyDenseCells { operation: Operation, cell_count: usize },
    #[error("the transformation was fitted to {expected} taxa, but the new samples have {actual}")]
    TaxonCountMismatch { expected: usize, actual: usize },
    #[error(
        "{operation} imputes zeros from a matrix of rank {IMPUTATION_RANK}, which requires at \
         least that many samples and taxa; found {sample_count} and {taxon_count}"
    )]
    TooSmallForImputation { operation: Operation, sample_count: usize, taxon_count: usize },
    #[error(
        "{operation} imputes zeros from all samples jointly, so new samples cannot be added to an \
         existing result"
    )]
    ProjectionUnsupported { operation: Operation },
    #[error("step-across supports at most {MAX_STEP_ACROSS_SAMPLES} samples; found {sample_count}")]
    TooManySamplesForStepAcross { sample_count: usize },
    #[error("unknown variable `{name}`; expected one of {}", choices.join(", "))]
    UnknownVariable { parameter: &'static str, name: String, choices: Vec<String> },
    #[error("the weight of {variable} is {weight}; expected a finite value ≥ 0")]
    InvalidWeight { variable: String, weight: f64 },
    #[error("the order of {variable} omits its level {level}")]
    UnlistedLevel { variable: String, level: String },
    #[error("{operation} requires a phylogenetic tree")]
    TreeRequired { operation: Operation },
    #[error(
        "sample {sample} has a total of {total}; rarefaction supports at most {MAX_RAREFIED_TOTAL:e}"
    )]
    TotalTooLarge { sample: String, total: f64 },
    #[error(transparent)]
    Linalg(ordinate_linalg::Error),
    #[error("{Cancelled}")]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<ordinate_linalg::Error> for Error {
    fn from(error: ordinate_linalg::Error) -> Self {
        if error == ordinate_linalg::Error::Cancelled {
            Self::Cancelled
        } else {
            Self::Linalg(error)
        }
    }
}

impl Operation {
    /// The setting that adds a pseudocount of 1 to a log-ratio operation.
    fn with_pseudocount(self) -> Setting {
        let step = match self {
            Self::Transform(Step::Clr { margin, .. }) => Step::Clr { margin, pseudocount: 1.0 },
            Self::Transform(Step::Alr { margin, reference, .. }) => {
                Step::Alr { margin, reference, pseudocount: 1.0 }
            }
            _ => return Setting::literal("distance", Index::Aitchison { pseudocount: 1.0 }),
        };
        Setting::literal("transform", step)
    }

    /// The setting that disables imputation in a robust log-ratio operation.
    fn without_imputation(self) -> Setting {
        match self {
            Self::Transform(Step::Rclr { margin, .. }) => {
                Setting::literal("transform", Step::Rclr { margin, zeros: ZeroHandling::Keep })
            }
            _ => Setting::literal("distance", Index::RobustAitchison { impute: false }),
        }
    }
}

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        match self {
            Self::ReferenceOutOfRange { .. } => Some("transform"),
            Self::UnknownVariable { parameter, .. } => Some(parameter),
            Self::InvalidWeight { .. } => Some("weight"),
            Self::UnlistedLevel { .. } => Some("ordered"),
            _ => None,
        }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let set_distance = |purpose, name| Remedy::new(purpose, Setting::literal("distance", name));
        let set_missing = |purpose, mode| Remedy::new(purpose, Setting::literal("missing", mode));
        let exclude_sample =
            |sample| Remedy::new("To exclude the sample", Setting::literal("exclude", sample));
        let drop_missing = set_missing("To drop samples with missing values", "drop");
        let zero_missing = set_missing("To treat missing values as zero", "zero");
        match self {
            Self::NonIntegerValue { operation: Operation::Rarefaction, .. } => {
                vec![Remedy::new("To analyse the amounts as they are", Setting::absent("rarefy"))]
            }
            Self::NegativeValue {
                operation: Operation::Rarefaction | Operation::Diversity,
                ..
            } => Vec::new(),
            Self::TreeRequired { .. } => {
                vec![Remedy::new("To supply one", Setting::placeholder("tree", "FILE"))]
            }
            Self::NegativeValue { cell, .. } => vec![
                Remedy::new(
                    "If it is a code for a missing value",
                    Setting::literal("recode", format!("{}=NA", cell.value)),
                ),
                set_distance("For measurements or log ratios", "euclidean")
                    .and(Setting::literal("transform", "none")),
                Remedy::new(
                    "To shift each column to a minimum of 0",
                    Setting::literal("transform", "shift"),
                ),
            ],
            Self::NonIntegerValue { .. } => vec![
                Remedy::new("If the input holds counts", Setting::literal("transform", "none")),
                set_distance("For non-integer abundances", "horn"),
            ],
            Self::ZeroValue { operation, .. } => {
                vec![Remedy::new("To add a pseudocount", operation.with_pseudocount())]
            }
            Self::MissingValue { .. } => vec![
                drop_missing,
                zero_missing,
                set_missing("To compare each pair on its non-missing taxa", "pairwise"),
            ],
            Self::MissingValueUnsupported { .. } => vec![drop_missing, zero_missing],
            Self::EmptySample { sample, .. } => {
                vec![exclude_sample(sample), set_distance("To allow empty samples", "bray0")]
            }
            Self::AbundancesRequired { .. } => {
                vec![set_distance("For presence/absence data", "jaccard")]
            }
            Self::SingleIndividual { sample } => {
                vec![exclude_sample(sample), set_distance("To use the Horn-Morisita index", "horn")]
            }
            Self::TooFewSamples { .. } => vec![
                set_distance("To ignore correlations between columns", "euclidean")
                    .and(Setting::literal("transform", "standardize")),
            ],
            Self::TooManyDenseCells { .. } => {
                vec![Remedy::new("To drop rare taxa", Setting::placeholder("min_occurrence", "N"))]
            }
            Self::TooSmallForImputation { operation, .. } => {
                vec![Remedy::new("To disable imputation", operation.without_imputation())]
            }
            Self::ProjectionUnsupported { operation } => vec![Remedy::new(
                "To allow projection, repeat the original analysis without imputation",
                operation.without_imputation(),
            )],
            Self::TooManySamplesForStepAcross { .. } => vec![
                Remedy::new("To pool samples", Setting::placeholder("aggregate", "COLUMN")),
                Remedy::new("To select samples", Setting::placeholder("where", "CONDITION")),
            ],
            _ => Vec::new(),
        }
    }
}
