//! The multi-response permutation procedure: vegan's `mrpp`.

use ordinate_core::ExecutionContext;
use ordinate_stats::{TestOutcome, Weighting};
use serde::{Deserialize, Serialize};

use super::{PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{PreparedDataset, Result};

/// The options of [`mrpp`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MrppOptions {
    /// The variable that holds the groups.
    pub group: String,
    /// The weight of a group.
    pub weighting: Weighting,
    /// The design.
    pub permutations: PermutationOptions,
}

/// The statistics of [`mrpp`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MrppStatistics {
    /// The weight of a group.
    #[serde(rename = "weight")]
    pub weighting: Weighting,
    /// The test.
    #[serde(rename = "mrpp")]
    pub test: [MrppRow; 1],
    /// Each group.
    pub groups: Vec<MrppGroup>,
}

/// The test of all groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MrppRow {
    /// The variable that holds the groups.
    pub variable: String,
    /// The chance-corrected within-group agreement A.
    #[serde(rename = "a")]
    pub agreement: f64,
    /// The weighted mean within-group dissimilarity.
    pub delta: f64,
    /// The mean of all dissimilarities.
    pub expected_delta: f64,
    /// The p value of `delta`.
    #[serde(flatten)]
    pub outcome: TestOutcome,
}

/// The mean dissimilarity within one group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MrppGroup {
    /// The level.
    pub group: String,
    /// Its number of samples.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// The mean, if the group has a pair.
    pub delta: Option<f64>,
}

impl TestStatistics for MrppStatistics {
    const NAME: &'static str = "mrpp";
    const TABLES: &'static [TableSchema] = &[
        TableSchema::new("mrpp", &["variable", "a", "delta", "expected_delta", "p"]),
        TableSchema::new("groups", &["group", "samples", "delta"]),
    ];
}

/// Tests whether samples are closer within groups than by chance.
pub fn mrpp<'a>(
    data: &PreparedDataset<'a>,
    options: &MrppOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, MrppStatistics>> {
    let MrppOptions { group, weighting, permutations } = options;
    run_with_linalg(context, || {
        let mut test = TestContext::with_groups(data, group, permutations, context)?;
        let (tiles, groups) = (test.create_tiles("MRPP")?, test.groups());
        let ordinate_stats::Mrpp { delta, expected_delta, agreement, group_deltas, outcome } = test
            .run(|design| {
                ordinate_stats::compute_mrpp(
                    &tiles,
                    &groups,
                    *weighting,
                    design,
                    context.observer(),
                )
            })?;
        let variable = test.group_name().to_string();
        test.check_outcome(&variable, &outcome);
        let groups = test.levels().iter().zip(groups.sizes()).zip(group_deltas);
        let groups = groups.map(|((level, &sample_count), delta)| MrppGroup {
            group: level.clone(),
            sample_count,
            delta,
        });
        let row = MrppRow { variable, agreement, delta, expected_delta, outcome };
        let groups = groups.collect();
        Ok(test.finish(MrppStatistics { weighting: *weighting, test: [row], groups }))
    })
}
