//! Indicator species analysis: `multipatt` of indicspecies.

use ordinate_core::ExecutionContext;
use ordinate_stats::{Adjustment, Indicator, TestOutcome};
use serde::{Deserialize, Serialize};

use super::{PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{Error, PreparedDataset, Result};

/// The options of [`indval`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndvalOptions {
    /// The variable that holds the groups.
    pub group: String,
    /// The maximum number of groups that a taxon may indicate together.
    pub max_order: usize,
    /// The adjustment for the number of taxa.
    pub adjustment: Adjustment,
    /// The design.
    pub permutations: PermutationOptions,
}

impl Default for IndvalOptions {
    fn default() -> Self {
        let ordinate_stats::IndvalOptions { max_order, adjustment } = Default::default();
        Self { group: String::new(), max_order, adjustment, permutations: Default::default() }
    }
}

/// The statistics of [`indval`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndvalStatistics {
    /// The taxa by group or combination, each in descending order of `stat`.
    #[serde(rename = "indval")]
    pub rows: Vec<IndvalRow>,
    /// The maximum number of groups in a combination.
    pub max_order: usize,
    /// The adjustment of the p values.
    pub adjustment: Adjustment,
    /// The permutations behind the p values. Its own `p` is `None`.
    pub outcome: TestOutcome,
}

/// The group, or combination of groups, that one taxon indicates best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndvalRow {
    /// The taxon.
    pub taxon: String,
    /// The levels, joined by `+`.
    pub group: String,
    /// A: these groups' fraction of the sum of the taxon's group means.
    pub specificity: f64,
    /// B: the fraction of these groups' samples that have the taxon.
    pub fidelity: f64,
    /// The indicator value, √(A · B).
    pub stat: f64,
    /// The p value; `None` for the combination of all groups.
    pub p: Option<f64>,
    /// The p value adjusted for the number of taxa.
    pub p_adjusted: Option<f64>,
}

impl TestStatistics for IndvalStatistics {
    const NAME: &'static str = "indval";
    const TABLES: &'static [TableSchema] = &[TableSchema::new(
        "indval",
        &["taxon", "group", "specificity", "fidelity", "stat", "p", "p_adjusted"],
    )];
}

/// Computes and tests the group-equalised indicator value of each taxon.
pub fn indval<'a>(
    data: &PreparedDataset<'a>,
    options: &IndvalOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, IndvalStatistics>> {
    const OPERATION: &str = "indicator species analysis";
    if options.max_order == 0 {
        return Err(Error::invalid_parameter("max_order", 0, "at least 1"));
    }
    run_with_linalg(context, || {
        let mut test =
            TestContext::with_groups(data, &options.group, &options.permutations, context)?;
        let (table, groups) =
            (data.require_table(OPERATION)?.select_samples(&test.sample_indices), test.groups());
        if let Some(index) =
            table.rows().position(|row| row.values.iter().any(|value| value.is_nan()))
        {
            return Err(Error::IncompleteSample {
                operation: OPERATION,
                sample: table.sample_ids()[index].clone(),
            });
        }
        let (max_order, adjustment) =
            (options.max_order.min(groups.group_count()), options.adjustment);
        let ordinate_stats::Indval { mut taxa, outcome } = test.run(|design| {
            let options = ordinate_stats::IndvalOptions { max_order, adjustment };
            ordinate_stats::compute_indval(&table, &groups, options, design, context.observer())
        })?;
        if taxa.is_empty() {
            return Err(ordinate_stats::Error::NotAbundances.into());
        }
        test.check_outcome("the taxa", &outcome);
        taxa.sort_by(|a, b| {
            (a.groups.len(), &a.groups)
                .cmp(&(b.groups.len(), &b.groups))
                .then(b.statistic.total_cmp(&a.statistic))
        });
        let build_row = |taxon: Indicator| IndvalRow {
            taxon: table.taxa()[taxon.taxon_index].clone(),
            group: Vec::from_iter(taxon.groups.iter().map(|&group| &*test.levels()[group]))
                .join("+"),
            specificity: taxon.specificity,
            fidelity: taxon.fidelity,
            stat: taxon.statistic,
            p: taxon.p,
            p_adjusted: taxon.p_adjusted,
        };
        let rows = taxa.into_iter().map(build_row).collect();
        Ok(test.finish(IndvalStatistics { rows, max_order, adjustment, outcome }))
    })
}
