//! Findings that qualify a result. The report crate writes their text.

use ordinate_distance::Step;
use ordinate_stats::Untestable;
use serde::{Deserialize, Serialize};

/// A finding that qualifies a result, as a code with its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are documented, and their fields name their values")]
pub enum Warning {
    /// The job was interrupted, and this is the best result so far.
    Unfinished,
    /// The lowest stress belongs to a degenerate solution, which was constrained or else kept.
    DegenerateSolution { is_constrained: bool },
    /// The stress is so low that the data may be too few to determine the configuration.
    NearZeroStress { stress: f64 },
    /// The stress exceeds the conventional limit of 0.2.
    HighStress { stress: f64 },
    /// This share of the pairs is tied at the largest dissimilarity, which lowers the stress.
    TiedDissimilarities { share: f64 },
    /// The expected Procrustes correlation with the solution of another seed is below 0.95.
    UnstableSolution { procrustes_r: f64 },
    /// No other start reached the best solution.
    SolutionNotRepeated,
    /// The group tests of an nMDS failed with this error message.
    GroupTestsFailed { message: String },
    /// nMDS would transform this table by `steps`, and this analysis by default does not.
    DifferentDefaultTransform { steps: Vec<Step> },
    /// Samples without a value of `variable` were left out.
    ExcludedMissing { variable: String, ids: Vec<String> },
    /// Samples that the second data set lacks were left out.
    ExcludedUnmatched { dataset: String, ids: Vec<String> },
    /// Samples that only the second data set has were left out.
    UnusedSamples { dataset: String, ids: Vec<String> },
    /// A numeric variable has so few whole values that they may be codes of groups.
    PossibleFactor { variable: String, value_count: usize },
    /// The design cannot test these terms, variables or comparisons, which have no p value.
    Untestable { terms: Vec<String>, reason: Untestable },
    /// The p value of these terms cannot fall below `min_p`, which exceeds 0.05. If `is_complete`,
    /// the design has no more arrangements; otherwise more permutations lower it.
    UnreachableSignificance { terms: Vec<String>, min_p: f64, is_complete: bool },
    /// The same for the adjusted p values of `comparison_count` pairwise comparisons.
    UnreachableAdjustedSignificance { comparison_count: usize, min_p: f64, is_complete: bool },
    /// These terms are constant or determined by the others.
    AliasedTerms { terms: Vec<String> },
    /// These columns of the model matrix are constant or determined by those before them.
    AliasedColumns { columns: Vec<String> },
    /// These quantities have variance inflation factors above 10, up to `max_vif`.
    CollinearTerms { terms: Vec<String>, max_vif: f64 },
    /// The terms were selected on these data, so the p values of the final model are too small.
    SelectedTerms,
    /// The axes were not tested, because some terms are tested between plots and others within.
    UntestedAxes,
    /// These groups have one sample or one plot, and are left out of the dispersion test.
    UnreplicatedGroups { levels: Vec<String> },
    /// These groups have fewer than `min_sample_count` samples, too few for a valid test of
    /// distances to centroids, and are left out of it.
    SmallGroups { levels: Vec<String>, min_sample_count: usize },
    /// The squared distance of these samples to their centre is negative, and counts as 0.
    NegativeSquaredDistances { ids: Vec<String> },
    /// With more than `max_sample_count` samples, dispersion is measured from centroids.
    CentroidsForLargeData { max_sample_count: usize },
    /// Unequal dispersion may account for a significant PERMANOVA.
    UnequalDispersion { p: f64, is_unbalanced: bool },
    /// These variables were not fitted.
    SkippedVariables { reason: SkipReason, names: Vec<String> },
    /// The ordination was computed from these fitted columns, so their test is not independent.
    DependentVariables { names: Vec<String> },
    /// The dissimilarities are not Euclidean. `ratio` is the size of the lowest eigenvalue over
    /// that of the first.
    NegativeEigenvalues { min_eigenvalue: f64, ratio: f64 },
    /// Only `axis_count` of the requested axes have a positive eigenvalue.
    FewerAxes { requested_count: usize, axis_count: usize },
    /// The ordinations have these numbers of axes, and the smaller was padded with zeros.
    PaddedAxes { axis_counts: [usize; 2] },
    /// The result's own variable replaces an earlier one of this name.
    ReplacedVariable { name: String },
    /// New samples were projected under the global model, though the ordination used another.
    ProjectedByGlobalModel,
    /// Diversity was computed from sequence counts of unequal depth, on which richness depends.
    UnequalDepths { min_total: f64, max_total: f64 },
    /// No count is 1, so Chao1 cannot estimate unseen taxa.
    NoSingletons,
}

/// Why a variable was not fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    /// It is empty, or has different text in each sample.
    Identifier,
    /// It holds numbers mixed with text.
    MixedTypes,
    /// It does not vary.
    Constant,
}
