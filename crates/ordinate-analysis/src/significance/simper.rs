//! Similarity percentages: vegan's `simper`.

use ordinate_core::{ExecutionContext, pair_count};
use ordinate_distance::Index;
use ordinate_stats::{MAX_COMPARED_GROUPS, SimperTies, TestOutcome};
use serde::{Deserialize, Serialize};

use super::result::{to_optional, unbounded};
use super::{PairLabel, PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::{Error, PreparedDataset, ProblemSize, Result};

/// The share of a contrast that its leading taxa account for, as in vegan.
const LEADING_SHARE: f64 = 0.7;
/// The memory of one taxon in one contrast, including its serialised row.
const BYTES_PER_ROW: u64 = 600;

/// The options of [`simper`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SimperOptions {
    /// The variable that holds the groups.
    pub group: String,
    /// Whether a permutation that equals the observed value counts.
    pub ties: SimperTies,
    /// The design.
    pub permutations: PermutationOptions,
}

/// The statistics of [`simper`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimperStatistics {
    /// Every two groups.
    pub contrasts: Vec<SimperContrast>,
    /// For each contrast in turn, the taxa of either group in descending order of contribution.
    #[serde(rename = "simper", default)]
    pub rows: Vec<SimperRow>,
}

/// The dissimilarity of two groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimperContrast {
    /// The groups.
    #[serde(flatten)]
    pub label: PairLabel,
    /// The mean dissimilarity between them.
    pub overall: f64,
    /// The number of leading taxa that account for 70% of it.
    #[serde(rename = "taxa_to_70_percent")]
    pub leading_taxon_count: usize,
    /// The permutations behind the p values of its taxa. Its own `p` is `None`.
    #[serde(default)]
    pub outcome: TestOutcome,
}

/// The contribution of one taxon to one contrast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimperRow {
    /// The groups.
    #[serde(flatten)]
    pub label: PairLabel,
    /// The taxon.
    pub taxon: String,
    /// Its mean contribution over the pairs of samples.
    pub average: f64,
    /// The standard deviation of that contribution.
    pub sd: Option<f64>,
    /// `average / sd`.
    #[serde(with = "unbounded")]
    pub ratio: Option<f64>,
    /// Its mean abundance in the first group.
    pub mean1: f64,
    /// Its mean abundance in the second group.
    pub mean2: f64,
    /// The cumulative share of the contrast.
    pub cumulative: Option<f64>,
    /// The p value of `average`.
    pub p: Option<f64>,
}

impl TestStatistics for SimperStatistics {
    const NAME: &'static str = "simper";
    #[rustfmt::skip]
    const TABLES: &'static [TableSchema] = &[
        TableSchema::new("contrasts", &["group1", "group2", "overall", "taxa_to_70_percent"]),
        TableSchema::large("simper", &[
            "group1", "group2", "taxon", "average", "sd", "ratio", "mean1", "mean2", "cumulative", "p",
        ]),
    ];
}

/// Partitions the Bray-Curtis dissimilarity between every two groups among the taxa.
pub fn simper<'a>(
    data: &PreparedDataset<'a>,
    options: &SimperOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, SimperStatistics>> {
    context.install(|| {
        let mut test =
            TestContext::with_groups(data, &options.group, &options.permutations, context)?;
        let (table, method) = (data.require_table("SIMPER")?, data.preprocessing());
        if method.distance != Some(Index::Bray) || method.binary || method.step_across.is_some() {
            return Err(Error::SimperIndex);
        }
        let (groups, operation, limit) = (test.groups(), "SIMPER", MAX_COMPARED_GROUPS);
        let group_count = groups.group_count();
        if group_count > limit {
            let variable = test.group_name().into();
            return Err(Error::TooManyGroups { operation, variable, group_count, limit });
        }
        let (contrast_count, taxon_count) = (pair_count(group_count), table.taxa().len());
        let size = ProblemSize::Contrasts(contrast_count, taxon_count);
        size.check_memory(
            operation,
            BYTES_PER_ROW * (contrast_count * taxon_count) as u64,
            context,
        )?;
        let table = table.select_samples(&test.sample_indices);
        let contrasts = test.run(|design| {
            ordinate_stats::compute_simper(
                &table,
                &groups,
                options.ties,
                design,
                context.observer(),
            )
        })?;
        let mut statistics = SimperStatistics { contrasts: Vec::new(), rows: Vec::new() };
        for ordinate_stats::Contrast { groups: (a, b), overall, outcome, taxa } in contrasts {
            let label = PairLabel::new(&[vec![a], vec![b]], &[test.levels()]);
            test.check_outcome(&label.to_string(), &outcome);
            let present = taxa.iter().filter(|taxon| taxon.abundance != (0.0, 0.0));
            statistics.rows.extend(present.map(|taxon| SimperRow {
                label: label.clone(),
                taxon: table.taxa()[taxon.taxon_index].clone(),
                average: taxon.average,
                sd: to_optional(taxon.sd),
                ratio: to_optional(taxon.average / taxon.sd),
                mean1: taxon.abundance.0,
                mean2: taxon.abundance.1,
                cumulative: to_optional(taxon.cumulative),
                p: taxon.p,
            }));
            let leading_taxon_count =
                1 + taxa.iter().take_while(|taxon| taxon.cumulative < LEADING_SHARE).count();
            statistics.contrasts.push(SimperContrast {
                label,
                overall,
                leading_taxon_count,
                outcome,
            });
        }
        Ok(test.finish(statistics))
    })
}
