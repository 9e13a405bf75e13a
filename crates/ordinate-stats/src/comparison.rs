//! Pairwise comparisons with adjusted p values.

use ordinate_core::{Observer, Progress};

use crate::adjust::Adjustment;
use crate::design::{TestOutcome, Unit};
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;

/// The maximum number of groups that are compared pairwise.
pub const MAX_COMPARED_GROUPS: usize = 100;

/// The comparison of two groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison<T> {
    /// The level of the factor within which the groups are compared, if there is one.
    pub within_level: Option<usize>,
    /// For each of the two groups, its level of each compared factor.
    pub levels: [Vec<usize>; 2],
    /// The number of samples in both groups.
    pub sample_count: usize,
    /// The statistics, unless these samples leave them undefined.
    pub result: Option<T>,
    /// The test.
    pub outcome: TestOutcome,
    /// The p value adjusted for all comparisons that have one.
    pub p_adjusted: Option<f64>,
    /// The adjusted p value if every comparison had its smallest attainable p.
    pub min_p_adjusted: Option<f64>,
}

/// Two groups to compare.
pub(crate) struct GroupPair {
    pub within_level: Option<usize>,
    pub levels: [Vec<usize>; 2],
    pub sample_indices: Vec<usize>,
}

impl GroupPair {
    pub fn new(groups: &Groups, (a, b): (usize, usize)) -> Self {
        let sample_indices = groups.find_pair_members((a, b));
        Self { within_level: None, levels: [vec![a], vec![b]], sample_indices }
    }
}

pub(crate) fn check_group_count(group_count: usize) -> Result<(), Error> {
    match group_count {
        0 | 1 => Err(Error::SingleGroup),
        ..=MAX_COMPARED_GROUPS => Ok(()),
        _ => Err(Error::TooManyGroups { group_count, limit: MAX_COMPARED_GROUPS }),
    }
}

/// Forwards cancellation but not progress, for one of many short tests.
pub(crate) struct CancellationOnly<'a>(pub &'a dyn Observer);

impl Observer for CancellationOnly<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

/// Runs `test_pair` on each pair and adjusts the p values. An error that only means that a pair's
/// samples allow no test becomes that pair's outcome.
pub(crate) fn compare_pairs<T>(
    pairs: Vec<GroupPair>,
    adjustment: Adjustment,
    observer: &dyn Observer,
    mut test_pair: impl FnMut(&GroupPair, &dyn Observer) -> Result<(T, TestOutcome), Error>,
) -> Result<Vec<Comparison<T>>, Error> {
    let (pair_count, mut comparisons) = (pairs.len(), Vec::new());
    for pair in pairs {
        check_cancelled(observer)?;
        let fraction = comparisons.len() as f64 / pair_count as f64;
        observer.progress(Progress { stage: "Pairwise comparisons", fraction, stress: None });
        let (result, outcome) = match test_pair(&pair, &CancellationOnly(observer)) {
            Ok((result, outcome)) => (Some(result), outcome),
            Err(error) => (None, TestOutcome::from_error(error, Unit::Samples)?),
        };
        comparisons.push(Comparison {
            within_level: pair.within_level,
            levels: pair.levels,
            sample_count: pair.sample_indices.len(),
            result,
            outcome,
            p_adjusted: None,
            min_p_adjusted: None,
        });
    }
    let (p, min_p): (Vec<_>, Vec<_>) =
        comparisons.iter().map(|pair| (pair.outcome.p, pair.outcome.min_p)).unzip();
    let adjusted =
        adjustment.adjust_p_values(&p).into_iter().zip(adjustment.adjust_p_values(&min_p));
    for (comparison, values) in comparisons.iter_mut().zip(adjusted) {
        (comparison.p_adjusted, comparison.min_p_adjusted) = values;
    }
    Ok(comparisons)
}
