//! PERMANOVA and the dispersion test of the groups of an nMDS, on its own dissimilarities.

use ordinate_core::{ExecutionContext, Variable};

use crate::significance::{
    TestContext, choose_centre, compute_dispersion, compute_one_way_permanova,
};
use crate::{
    DesignSummary, DispersionOptions, DispersionStatistics, Error, PermanovaStatistics,
    PermutationOptions, PreparedDataset, Result, SIGNIFICANCE_LEVEL, TestResult, Warning,
};

/// With more samples, spatial medians would take longer than the nMDS.
const MAX_MEDIAN_SAMPLES: usize = 2000;

/// The tests of the groups of an nMDS. Their failure does not discard the ordination.
#[derive(Clone, Debug, PartialEq)]
pub enum GroupTests {
    /// The tests ran.
    Completed(Box<GroupStatistics>),
    /// The tests could not be made.
    Failed {
        /// The error's message.
        message: String,
    },
    /// The job was cancelled before they ended.
    Interrupted,
}

/// PERMANOVA and the dispersion test of one grouping.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupStatistics {
    /// The samples, the grouping and the permutations.
    pub design: DesignSummary,
    /// The test of location.
    pub permanova: PermanovaStatistics,
    /// The test of dispersion, unless fewer than two groups are replicated.
    pub dispersion: Option<DispersionStatistics>,
    /// What qualifies them.
    pub warnings: Vec<Warning>,
}

impl GroupTests {
    pub(super) fn run(
        data: &PreparedDataset,
        group: &Variable,
        design: &PermutationOptions,
        context: &ExecutionContext,
    ) -> Self {
        match compute_statistics(data, group, design, context) {
            Ok(statistics) => Self::Completed(statistics.into()),
            Err(Error::Cancelled) => Self::Interrupted,
            Err(error) => Self::Failed { message: error.to_string() },
        }
    }
}

fn compute_statistics(
    data: &PreparedDataset,
    group: &Variable,
    design: &PermutationOptions,
    context: &ExecutionContext,
) -> Result<GroupStatistics> {
    if group.is_numeric() && 2 * group.to_factor().levels().len() > data.ids().len() {
        return Err(Error::ContinuousGrouping { variable: group.name.clone() });
    }
    let design = PermutationOptions { drop_incomplete: true, ..design.clone() };
    let mut test = TestContext::with_groups(data, &group.name, &design, context)?;
    let tiles = test.create_tiles("PERMANOVA")?;
    let permanova = compute_one_way_permanova(&mut test, &tiles)?;
    let centre = choose_centre(&mut test, MAX_MEDIAN_SAMPLES);
    let dispersion =
        match compute_dispersion(&mut test, &tiles, centre, &DispersionOptions::default()) {
            Err(Error::Stats(
                ordinate_stats::Error::SingleGroup | ordinate_stats::Error::NoReplication,
            )) => None,
            statistics => Some(statistics?),
        };
    let is_significant = |p: &f64| *p <= SIGNIFICANCE_LEVEL;
    let group_row = permanova.rows.iter().find(|row| row.term == group.name);
    let location_p = group_row.and_then(|row| row.outcome.p).filter(is_significant);
    let dispersion_p =
        dispersion.as_ref().and_then(|d| d.anova[0].outcome.p).filter(is_significant);
    if let Some(p) = location_p.and(dispersion_p) {
        let is_unbalanced = test.groups().sizes().array_windows().any(|[a, b]| a != b);
        test.warnings.push(Warning::UnequalDispersion { p, is_unbalanced });
    }
    let TestResult { design, warnings, .. } = test.finish(());
    Ok(GroupStatistics { design, permanova, dispersion, warnings })
}
