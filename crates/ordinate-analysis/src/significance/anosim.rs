//! Analysis of similarities: vegan's `anosim`.

use ordinate_core::ExecutionContext;
use ordinate_stats::{Adjustment, TestOutcome};
use serde::{Deserialize, Serialize};

use super::result::to_optional;
use super::{PairLabel, PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{PreparedDataset, Result};

/// The options of [`anosim`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AnosimOptions {
    /// The variable that holds the groups.
    pub group: String,
    /// Also compares every two groups, with p values adjusted by this method.
    pub pairwise: Option<Adjustment>,
    /// The design.
    pub permutations: PermutationOptions,
}

/// The statistics of [`anosim`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnosimStatistics {
    /// The test of all groups.
    #[serde(rename = "anosim")]
    pub test: [AnosimRow; 1],
    /// The mean rank between groups, then that within each group.
    pub groups: Vec<RankGroup>,
    /// The pairwise comparisons.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pairwise: Vec<AnosimPair>,
    /// The adjustment of their p values.
    #[serde(default)]
    pub adjustment: Option<Adjustment>,
}

/// The test of all groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnosimRow {
    /// The variable that holds the groups.
    pub variable: String,
    /// Clarke's R.
    pub r: f64,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
}

/// The mean rank of a class of dissimilarities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankGroup {
    /// The level, or `(between groups)`.
    pub group: String,
    /// Its number of samples.
    #[serde(rename = "samples")]
    pub sample_count: Option<usize>,
    /// The mean rank, if the class has a pair.
    pub mean_rank: Option<f64>,
}

/// The comparison of two groups, whose dissimilarities are ranked on their own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnosimPair {
    /// The groups.
    #[serde(flatten)]
    pub label: PairLabel,
    /// Their number of samples.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// Clarke's R.
    pub r: Option<f64>,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// The adjusted p value.
    pub p_adjusted: Option<f64>,
}

impl TestStatistics for AnosimStatistics {
    const NAME: &'static str = "anosim";
    const TABLES: &'static [TableSchema] = &[
        TableSchema::new("anosim", &["variable", "r", "p"]),
        TableSchema::new("groups", &["group", "samples", "mean_rank"]),
        TableSchema::new("pairwise", &["group1", "group2", "samples", "r", "p", "p_adjusted"]),
    ];
}

/// Tests whether dissimilarities between groups rank higher than those within them.
pub fn anosim<'a>(
    data: &PreparedDataset<'a>,
    options: &AnosimOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, AnosimStatistics>> {
    run_with_linalg(context, || {
        let mut test =
            TestContext::with_groups(data, &options.group, &options.permutations, context)?;
        let (groups, variable, observer) =
            (test.groups(), test.group_name().to_string(), context.observer());
        let tiles = test.create_tiles("ANOSIM")?;
        let comparisons = test.run(|design| {
            options.pairwise.map_or(Ok(Vec::new()), |adjustment| {
                ordinate_stats::compute_pairwise_anosim(
                    &tiles, &groups, adjustment, design, observer,
                )
            })
        })?;
        let anosim =
            test.run(|design| ordinate_stats::compute_anosim(&tiles, &groups, design, observer))?;
        let labels =
            Vec::from_iter(comparisons.iter().map(|c| PairLabel::new(&c.levels, &[test.levels()])));
        test.check_outcome(&variable, &anosim.r.outcome);
        test.check_comparisons(&comparisons, &labels);

        let to_group = |group: &str, sample_count, mean_rank| RankGroup {
            group: group.into(),
            sample_count,
            mean_rank,
        };
        let within = test.levels().iter().zip(groups.sizes()).zip(anosim.mean_rank_within);
        let groups = [to_group("(between groups)", None, to_optional(anosim.mean_rank_between))]
            .into_iter()
            .chain(within.map(|((level, &size), rank)| to_group(level, Some(size), rank)))
            .collect();
        let pairwise = comparisons.into_iter().zip(labels).map(|(comparison, label)| AnosimPair {
            label,
            sample_count: comparison.sample_count,
            r: comparison.result.and_then(to_optional),
            outcome: comparison.outcome,
            p_adjusted: comparison.p_adjusted,
        });
        Ok(test.finish(AnosimStatistics {
            test: [AnosimRow { variable, r: anosim.r.statistic, outcome: anosim.r.outcome }],
            groups,
            pairwise: pairwise.collect(),
            adjustment: options.pairwise,
        }))
    })
}
