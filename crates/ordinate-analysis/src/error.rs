//! Why an analysis gave no result.

use std::fmt;

use ordinate_core::text::{format_count, format_list};
use ordinate_core::{Cancelled, Diagnostic, LayoutError, Remedy, Setting};

use crate::provenance::DropReason;
use crate::resources::{InsufficientMemory, ProblemSize};

/// The result of an analysis.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an analysis gave no result. [`Diagnostic`] gives the parameters that resolve it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}", Cancelled)]
    Cancelled,
    #[error(transparent)]
    Memory(#[from] InsufficientMemory),
    #[error("found {value}; expected {expected}")]
    InvalidParameter { name: &'static str, value: String, expected: String },
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error("the data set has no samples")]
    NoSamples,
    #[error("the {kind} name {name} occurs twice; expected distinct names")]
    DuplicateName { kind: &'static str, name: String },
    #[error("the value of sample {sample}, taxon {taxon} is infinite; expected a finite value")]
    InfiniteCell { sample: String, taxon: String },
    #[error("the dissimilarity of {} and {} is {value}; expected a finite value ≥ 0", pair[0], pair[1])]
    InvalidDissimilarity { pair: [String; 2], value: f64 },
    #[error("variable {name}: expected {expected} values, found {actual}")]
    VariableLength { name: String, expected: usize, actual: usize },
    #[error("there is no sample variable '{name}'{}", match (is_data_column, available.is_empty()) {
        (true, _) => ": that column was read as data".into(),
        (_, true) => ": the samples have no variables".into(),
        _ => format!(". The variables are {}", format_list(available)),
    })]
    UnknownVariable { name: String, available: Vec<String>, is_data_column: bool },
    #[error("no sample has '{value}' for {variable}. Its values are {}", format_list(levels))]
    UnknownLevel { variable: String, value: String, levels: Vec<String> },
    #[error("there is no sample {}. The ids are {}", format_list(ids), format_list(available))]
    UnknownExcludedSamples { ids: Vec<String>, available: Vec<String> },
    #[error(
        "{dataset} lacks {}: {}. Samples are matched by id, and its ids are {}",
        format_count(ids.len(), "sample"), format_list(ids), format_list(available)
    )]
    UnmatchedSamples { dataset: String, ids: Vec<String>, available: Vec<String>, can_drop: bool },
    #[error("{operation} needs a table of numbers, but {dataset} holds {content}")]
    TableRequired { operation: &'static str, dataset: String, content: &'static str },
    #[error("no {kind} is left after dropping those {reason}")]
    NothingLeft { kind: &'static str, reason: DropReason },
    #[error(
        "{dataset}: the cell of sample {sample}, column {column} is missing (NA or blank){}",
        if *cell_count > 1 { format!(", the first of {cell_count}") } else { String::new() }
    )]
    MissingCell { dataset: String, sample: String, column: String, cell_count: usize },
    #[error("{operation} needs every cell, but sample {sample} has a missing one")]
    IncompleteSample { operation: &'static str, sample: String },
    #[error("{operation} needs every dissimilarity, but there is none between {} and {}", pair[0], pair[1])]
    MissingDissimilarity { operation: &'static str, pair: [String; 2] },
    #[error(
        "found {} with no value for {variable}: {}",
        format_count(ids.len(), "sample"), format_list(ids)
    )]
    MissingVariable { variable: String, ids: Vec<String>, can_drop: bool },
    #[error("{variable} is missing for {}", format_list(ids))]
    MissingAggregationKey { variable: String, ids: Vec<String> },
    #[error(
        "{variable} holds numbers, but sample {sample} has '{value}'. Correct that cell or leave \
         it blank"
    )]
    NonNumericCell { variable: String, sample: String, value: String, can_declare_factor: bool },
    #[error("{variable} is not numeric, so it gives no distances. PERMANOVA tests groups")]
    NonNumericVariable { variable: String },
    #[error("{variable} is {value} for sample {sample}; expected degrees from -{limit} to {limit}")]
    InvalidCoordinate { variable: String, sample: String, value: f64, limit: f64 },
    #[error("the transformation gives negative values, as at {cell}, which {index} cannot take")]
    NegativeAfterTransform { index: String, cell: String },
    #[error(
        "{dataset} has negative values, which cannot weight species scores; expected abundances"
    )]
    NegativeSpeciesWeights { dataset: String },
    #[error(
        "all dissimilarities are equal to 0 within rounding error: the samples have the same \
         composition. Check the data columns and the transformation"
    )]
    IdenticalSamples,
    #[error(
        "step-across found no path for {pair_count} pairs, because the samples form disconnected \
         groups. Describe the data to list them, and ordinate each alone"
    )]
    DisconnectedGroups { pair_count: usize },
    #[error(
        "every dissimilarity between {} and the rest is missing, so they cannot be in one \
         ordination: {}",
        format_count(ids.len(), "sample"), format_list(ids)
    )]
    UnlinkedSamples { ids: Vec<String> },
    #[error("every sample has '{level}' for {variable}, and a comparison needs two groups or more")]
    SingleGroup { variable: String, level: String },
    #[error("every sample has its own value of {variable}, so there are no groups to compare")]
    SingletonGroups { variable: String },
    #[error("{variable} looks like a quantity, not groups. envfit and PERMANOVA test quantities")]
    ContinuousGrouping { variable: String },
    #[error("{operation} takes at most {limit} groups, but {variable} has {group_count}")]
    TooManyGroups { operation: &'static str, variable: String, group_count: usize, limit: usize },
    #[error(
        "the plot of sample {sample} lies in more than one stratum. Give plots in different \
         strata different names"
    )]
    PlotAcrossStrata { sample: String },
    #[error("{cause}")]
    InvalidFormula { parameter: &'static str, cause: ordinate_stats::Error },
    #[error("Condition() cannot be a term; the terms to remove first are a parameter of their own")]
    InlineCondition,
    #[error(
        "/ makes {variable} a random factor, which a constrained ordination takes as its plots. To \
         keep it fixed, write a + a:b for a/b"
    )]
    NestedTerm { parameter: &'static str, variable: String },
    #[error(
        "the model has {column_count} columns (one for each quantity, and for each level of a \
         factor but the first) and {sample_count} samples, so it fits any data perfectly; expected \
         at most {} independent columns. Use fewer terms, or merge levels",
        sample_count - 2
    )]
    SaturatedModel { column_count: usize, sample_count: usize },
    #[error(
        "the model has at least {column_count} columns; expected at most {limit}. Merge levels, or \
         declare a factor of many levels as the strata or the plots"
    )]
    TooManyModelColumns { column_count: usize, limit: usize },
    #[error(
        "{} cannot explain any variation: each term is constant, or determined by the conditions",
        format_list(terms)
    )]
    NoEstimableConstraint { terms: Vec<String> },
    #[error("SIMPER can partition only the plain Bray-Curtis dissimilarity among taxa")]
    SimperIndex,
    #[error("there is no variable to fit{}", match skipped.is_empty() {
        true => String::new(),
        false => format!(": {} cannot be fitted, being constant, empty, a label of each sample, or numbers mixed with text", format_list(skipped)),
    })]
    NothingToFit { skipped: Vec<String> },
    #[error("{dataset} does not suit the ordination: expected {expected}")]
    IncompatibleNewSamples { dataset: String, expected: String },
    #[error("{dataset} lacks these columns of the ordination: {}", format_list(names))]
    AbsentColumns { dataset: String, names: Vec<String> },
    #[error(
        "{variable} has the value '{value}'; expected dates that start with the year, as in 2018-06-30"
    )]
    InvalidDate { variable: String, value: String },
    #[error(
        "{variable} has the value '{value}', which cannot be compared with {bound}; expected \
         numbers, or dates that start with the year"
    )]
    IncomparableValue { variable: String, value: String, bound: String },
    #[error("{variable} is {value} for sample {sample}; expected a finite number above 0")]
    InvalidDivisor { variable: String, sample: String, value: String },
    #[error("{}, and the taxa have no lineages", match is_rank {
        true => format!("the rank {name} was requested"),
        false => format!("there is no taxon '{name}'"),
    })]
    TaxonomyRequired { name: String, is_rank: bool },
    #[error(
        "the taxonomy lacks {}: {}. Its taxa are {available}",
        format_count(names.len(), "taxon"), format_list(names)
    )]
    MissingLineages { names: Vec<String>, available: String },
    #[error("UniFrac needs the tips of the tree, but the taxa were collapsed to a higher rank")]
    CollapsedTaxaInTree,
    #[error(transparent)]
    Phylogeny(ordinate_phylogeny::Error),
    #[error(transparent)]
    Distance(ordinate_distance::Error),
    #[error("{_0}{}", match _0 {
        ordinate_search::SearchError::TooFewSamples { .. } => ". PCoA (pcoa) can ordinate so few samples",
        _ => "",
    })]
    Search(ordinate_search::SearchError),
    #[error(transparent)]
    Linalg(ordinate_linalg::Error),
    #[error(transparent)]
    Stats(ordinate_stats::Error),
}

impl Error {
    pub(crate) fn invalid_parameter(
        name: &'static str,
        value: impl fmt::Display,
        expected: impl Into<String>,
    ) -> Self {
        Self::InvalidParameter { name, value: value.to_string(), expected: expected.into() }
    }

    fn source_diagnostic(&self) -> Option<&dyn Diagnostic> {
        match self {
            Self::Distance(error) => Some(error),
            Self::Phylogeny(error) => Some(error),
            Self::Search(error) => Some(error),
            Self::Stats(error) => Some(error),
            _ => None,
        }
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Wraps the errors of a kernel crate, so that every cancellation is [`Error::Cancelled`].
macro_rules! wrap_kernel_error {
    ($kernel:ident :: $error:ident => $variant:ident) => {
        impl From<$kernel::$error> for Error {
            fn from(error: $kernel::$error) -> Self {
                match error {
                    $kernel::$error::Cancelled => Self::Cancelled,
                    error => Self::$variant(error),
                }
            }
        }
    };
}
wrap_kernel_error!(ordinate_distance::Error => Distance);
wrap_kernel_error!(ordinate_linalg::Error => Linalg);
wrap_kernel_error!(ordinate_phylogeny::Error => Phylogeny);
wrap_kernel_error!(ordinate_search::SearchError => Search);
wrap_kernel_error!(ordinate_stats::Error => Stats);

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        match self {
            Self::InvalidParameter { name, .. } => Some(name),
            Self::InvalidFormula { parameter, .. } | Self::NestedTerm { parameter, .. } => {
                Some(parameter)
            }
            Self::UnknownLevel { .. } => Some("where"),
            Self::UnknownExcludedSamples { .. } => Some("exclude"),
            Self::MissingAggregationKey { .. } => Some("aggregate"),
            Self::IncomparableValue { .. } => Some("where"),
            Self::InvalidDivisor { .. } => Some("divide_by"),
            Self::PlotAcrossStrata { .. } => Some("plots"),
            _ => self.source_diagnostic()?.parameter(),
        }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let set = |purpose, name, value: &str| Remedy::new(purpose, Setting::literal(name, value));
        let choose = |purpose, name, form| Remedy::new(purpose, Setting::placeholder(name, form));
        let drop_samples = set("To leave out such samples", "missing", "drop");
        let count_as_zero = set("If it is an absence", "missing", "zero");
        match self {
            Self::Memory(InsufficientMemory { size: ProblemSize::SamplePairs(_), .. }) => vec![
                choose(
                    "Memory grows with the square of the samples. To keep fewer",
                    "where",
                    "COL=V",
                ),
                choose("To pool them", "aggregate", "COL"),
            ],
            Self::Memory(_) => vec![choose("To drop rare taxa", "min_occurrence", "N")],
            Self::UnknownVariable { is_data_column: true, .. } => {
                vec![choose("To name the data columns without it", "columns", "LIST")]
            }
            Self::UnknownVariable { available, .. } if available.is_empty() => {
                vec![choose("To join variables", "metadata", "FILE")]
            }
            Self::UnmatchedSamples { can_drop: true, .. }
            | Self::MissingVariable { can_drop: true, .. } => vec![drop_samples],
            Self::MissingCell { .. } => vec![
                drop_samples,
                count_as_zero,
                set("To compare samples on the columns that both have", "missing", "pairwise"),
            ],
            Self::IncompleteSample { .. } => vec![drop_samples, count_as_zero],
            Self::MissingDissimilarity { pair, .. } => {
                vec![set("To leave out one of them", "exclude", &pair[1]), drop_samples]
            }
            Self::MissingAggregationKey { variable, .. } => {
                vec![set("To leave out such samples", "where", &format!("{variable}!=NA"))]
            }
            Self::NonNumericCell { variable, can_declare_factor: true, .. } => {
                vec![set("If the values are codes of groups", "factor", variable)]
            }
            Self::InvalidCoordinate { .. } => {
                vec![set("If the coordinates are projected", "distance2", "euclidean")]
            }
            Self::NegativeAfterTransform { .. } => vec![
                set("To use an index for any values", "distance", "euclidean"),
                choose("To shift the values to a minimum of 0", "transform", "…,shift"),
            ],
            Self::DisconnectedGroups { .. } => {
                vec![Remedy::new("To do without step-across", Setting::absent("noshare"))]
            }
            Self::UnlinkedSamples { .. } => vec![choose("To leave them out", "exclude", "ID,…")],
            Self::TooManyGroups { variable, .. } => {
                vec![set("To choose some", "where", &format!("{variable}=A,B"))]
            }
            Self::InlineCondition => {
                vec![choose("For a partial ordination", "condition", "FORMULA")]
            }
            Self::NestedTerm { variable, .. } => {
                vec![set(
                    "To test the other terms over its levels, omit it and set",
                    "plots",
                    variable,
                )]
            }
            Self::SimperIndex => vec![
                set("For abundances, without step-across", "distance", "bray"),
                set("For presence and absence", "distance", "bray")
                    .and(Setting::literal("transform", "pa")),
            ],
            Self::NothingToFit { .. } => vec![
                choose("To join variables", "metadata", "FILE"),
                Remedy::new("To fit the taxa", Setting::present("taxa")),
            ],
            Self::InvalidDivisor { variable, .. } => {
                vec![set("To leave out such samples", "where", &format!("{variable}>0"))]
            }
            Self::TaxonomyRequired { .. } => vec![choose("To join lineages", "taxonomy", "FILE")],
            Self::CollapsedTaxaInTree => {
                vec![Remedy::new("To keep the tips", Setting::absent("rank"))]
            }
            Self::AbsentColumns { .. } => vec![set("If they are absences", "missing", "zero")],
            _ => self.source_diagnostic().map(Diagnostic::remedies).unwrap_or_default(),
        }
    }
}
