//! The record of everything that was done to the data.
#![allow(missing_docs, reason = "the variants are documented, and their fields name their values")]

use std::fmt;

use ordinate_core::ReadNote;
use ordinate_core::text::format_count;
use ordinate_distance::{Index, PathMethod, Rarefaction, Step, TransformNote};
use serde::{Deserialize, Serialize};

/// One step between the source of the data and their dissimilarities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ProvenanceStep {
    /// A reader recognised or changed something in a file.
    Read { note: ReadNote },
    /// The data were given in memory. `taxon_count` is `None` for dissimilarities.
    Imported { sample_count: usize, taxon_count: Option<usize> },
    /// Only the samples that meet every condition were kept.
    Filtered { conditions: Vec<Condition>, kept_count: usize, sample_count: usize },
    /// Samples were dropped.
    DroppedSamples { reason: DropReason, ids: Vec<String> },
    /// Taxa were dropped.
    DroppedTaxa { reason: DropReason, names: Vec<String> },
    /// Pairs without a dissimilarity in the input are ignored.
    IgnoredMissingPairs { pair_count: usize },
    /// Missing cells count as absences.
    ZeroedMissingCells { cell_count: usize },
    /// Each pair of samples is compared on the columns that both have.
    IgnoredMissingCells { cell_count: usize },
    /// Samples that agree on `keys` were pooled. `omitted_variables` vary within a pool.
    Aggregated {
        keys: Vec<String>,
        function: AggregateFunction,
        sample_count: usize,
        pool_count: usize,
        omitted_variables: Vec<String>,
    },
    /// Each sample's values were divided by its value of `variable`.
    Divided { variable: String },
    /// The lineages of the taxa were taken from `source`.
    JoinedTaxonomy { source: String, ranks: Vec<String> },
    /// The tree of the taxa was taken from `source`. Branches without a length have length 0.
    JoinedTree {
        source: String,
        tip_count: usize,
        missing_length_count: usize,
        was_rooted: bool,
        rooting: TreeRooting,
    },
    /// The taxa that belong to one of `queries` were excluded, or else kept. No taxon belongs to
    /// the `unmatched` ones.
    FilteredTaxa { queries: Vec<String>, is_excluded: bool, unmatched: Vec<String> },
    /// The taxa whose lineages agree down to `rank` were summed.
    CollapsedTaxa { rank: String, taxon_count: usize, group_count: usize },
    /// Samples were subsampled without replacement.
    Rarefied { rarefaction: Rarefaction },
    /// New samples were appended to those of an ordination of the data set `source`.
    AppendedToOrdination { source: String, reference_count: usize },
    /// The new samples' taxa were matched by name to the ordination's `taxon_count` taxa.
    MatchedTaxa { matched_count: usize, taxon_count: usize },
    /// New samples whose id the ordination already had got the suffix `_new`.
    RenamedNewSamples { sample_count: usize },
    /// Sequence counts of unequal depth are analysed as proportions by default, where nMDS would
    /// apply `skipped_steps`.
    NormalizedDepth { min_total: f64, max_total: f64, skipped_steps: Vec<Step> },
    /// A transformation was applied or considered.
    Transformed { note: TransformNote },
    /// No transformation was applied.
    Untransformed,
    /// By default this analysis does not apply the `steps` that nMDS would.
    SkippedAutotransform { steps: Vec<Step> },
    /// Samples were compared by an index. `binary` also holds for a table of zeros and ones.
    Compared { index: Index, binary: bool },
    /// The dissimilarities of at least `threshold`, or else those of samples with no shared taxon,
    /// were replaced by path lengths.
    SteppedAcross {
        path: PathMethod,
        threshold: Option<f64>,
        pair_count: usize,
        unreachable_count: usize,
    },
    /// Steps of a stored result that recorded only text: `sentences` for the list of steps,
    /// `clauses` that follow "we" in a methods paragraph, and (kind, name, reason) of what was dropped.
    Recorded { sentences: Vec<String>, clauses: Vec<String>, dropped: Vec<[String; 3]> },
}

impl ProvenanceStep {
    /// Returns the step that drops those of `taxa` that are not kept, if there are any.
    pub(crate) fn from_dropped_taxa(
        taxa: &[String],
        is_kept: &[bool],
        reason: DropReason,
    ) -> Option<Self> {
        let dropped = taxa.iter().zip(is_kept).filter(|&(_, &is_kept)| !is_kept);
        let names = Vec::from_iter(dropped.map(|(name, _)| name.clone()));
        (!names.is_empty()).then_some(Self::DroppedTaxa { reason, names })
    }
}

/// Why samples or taxa were dropped. `Display` gives a phrase that follows the noun.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    /// The samples fail a condition.
    FailedCondition,
    /// The samples were excluded by id.
    Excluded,
    /// The samples have missing cells.
    MissingCells,
    /// The samples have missing dissimilarities.
    MissingDissimilarities,
    /// The samples have no taxon.
    EmptySample,
    /// The samples have fewer than this many taxa.
    LowRichness(usize),
    /// The new samples have no taxon of the ordination.
    NoMatchingTaxa,
    /// The taxa occur in no sample.
    EmptyTaxon,
    /// The taxa occur in fewer than this many samples.
    LowOccurrence(usize),
    /// The taxa of new samples are not in the ordination.
    NotInOrdination,
    /// The samples have a total below this.
    LowTotal(f64),
    /// The samples have a total below this rarefaction depth.
    BelowDepth(u64),
    /// The taxa occur in none of the samples that remain after a selection.
    AbsentFromSubset,
    /// The taxa fail a filter of names or lineages.
    TaxonFilter,
    /// The taxa occur in no rarefied sample.
    NotDrawn,
}

impl fmt::Display for DropReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&match *self {
            Self::FailedCondition => "that fail the conditions".into(),
            Self::Excluded => "excluded by id".into(),
            Self::MissingCells => "with missing cells".into(),
            Self::MissingDissimilarities => "with missing dissimilarities".into(),
            Self::EmptySample => "with no taxa (empty)".into(),
            Self::LowRichness(count) => format!("with fewer than {}", format_count(count, "taxon")),
            Self::NoMatchingTaxa => "with none of the ordination's taxa".into(),
            Self::EmptyTaxon => "found in no sample (empty)".into(),
            Self::LowOccurrence(count) => {
                format!("found in fewer than {}", format_count(count, "sample"))
            }
            Self::NotInOrdination => "absent from the ordination".into(),
            Self::LowTotal(total) => format!("with a total below {total}"),
            Self::BelowDepth(depth) => {
                format!("with a total below the rarefaction depth of {depth}")
            }
            Self::AbsentFromSubset => "absent from the selected samples".into(),
            Self::TaxonFilter => "excluded by name or lineage".into(),
            Self::NotDrawn => "absent after rarefaction".into(),
        })
    }
}

/// How the samples of a pool are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AggregateFunction {
    /// The mean, whose expectation does not depend on the size of the pool.
    Mean,
    /// The sum, which preserves whole counts.
    Sum,
}

/// A test of a sample variable, parsed from `habitat=lake,pond`, `habitat!=river` or `year>=2018`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// The variable's name.
    pub variable: String,
    /// How its values are compared with `values`.
    pub operator: ComparisonOperator,
    /// For an equality, values separated by commas, where `NA` stands for a missing one. Otherwise
    /// one number or date, with which a missing value fails.
    pub values: String,
}

/// The operator of a [`Condition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComparisonOperator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl ComparisonOperator {
    /// The operator as it is written in a condition.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }
}

/// Where a tree is rooted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TreeRooting {
    /// At the outermost node of its source.
    Keep,
    /// At the midpoint of the longest path between two tips.
    Midpoint,
}

impl std::str::FromStr for TreeRooting {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "keep" => Ok(Self::Keep),
            "midpoint" => Ok(Self::Midpoint),
            _ => Err("expected keep or midpoint"),
        }
    }
}
