//! Searches over subsets, run for every permutation at once so that a subset is ranked only once.

use std::collections::BTreeMap;

use ordinate_core::Progress;
use rayon::prelude::*;

use super::analysis::VariableSubset;
use super::correlator::SubsetCorrelator;
use crate::error::Error;

/// The maximum number of subsets of an exhaustive search: all those of 16 variables.
pub const MAX_EXHAUSTIVE_SUBSETS: usize = (1 << 16) - 1;

/// A smaller increase of a correlation is rounding error.
const MIN_IMPROVEMENT: f64 = 1e-12;

pub(super) struct SearchResult {
    /// The best subset of each size under the first permutation.
    pub best_by_size: BTreeMap<usize, VariableSubset>,
    /// The highest correlation under each permutation.
    pub maxima: Vec<f64>,
}

impl SearchResult {
    fn new(permutation_count: usize) -> Self {
        Self { best_by_size: BTreeMap::new(), maxima: vec![f64::NEG_INFINITY; permutation_count] }
    }

    /// Records a correlation, and returns whether it is the permutation's new maximum. An undefined
    /// correlation is ignored.
    fn record_correlation(&mut self, subset: &[usize], index: usize, correlation: f64) -> bool {
        let exceeds = |previous: f64| correlation > previous + MIN_IMPROVEMENT;
        let previous = self.best_by_size.get(&subset.len()).map(|best| best.correlation);
        if index == 0 && exceeds(previous.unwrap_or(f64::NEG_INFINITY)) {
            let best = VariableSubset { variables: subset.to_vec(), correlation };
            self.best_by_size.insert(subset.len(), best);
        }
        let is_maximum = exceeds(self.maxima[index]);
        if is_maximum {
            self.maxima[index] = correlation;
        }
        is_maximum
    }
}

/// Lists the subsets of up to `max_size` variables by size and then lexicographically, unless there
/// are more than [`MAX_EXHAUSTIVE_SUBSETS`].
pub(super) fn list_subsets(variable_count: usize, max_size: usize) -> Option<Vec<Vec<usize>>> {
    let mut subsets = Vec::from_iter((0..variable_count).map(|variable| vec![variable]));
    let mut prefix_index = 0;
    while subsets.len() <= MAX_EXHAUSTIVE_SUBSETS {
        let Some(prefix) = subsets.get(prefix_index).filter(|s| s.len() < max_size).cloned() else {
            return Some(subsets);
        };
        let additions = prefix[prefix.len() - 1] + 1..variable_count;
        subsets.extend(additions.map(|variable| [&prefix[..], &[variable]].concat()));
        prefix_index += 1;
    }
    None
}

pub(super) fn search_exhaustively(
    correlator: &SubsetCorrelator,
    subsets: &[Vec<usize>],
    permutations: &[Vec<u32>],
) -> Result<SearchResult, Error> {
    let (mut result, batch_size) = (SearchResult::new(permutations.len()), correlator.batch_size());
    for (batch_index, batch) in subsets.chunks(batch_size).enumerate() {
        report_progress(correlator, (batch_index * batch_size) as f64 / subsets.len() as f64);
        let correlations = correlator.correlate_batch(batch, permutations)?;
        for ((index, subset_index), &correlation) in correlations.indexed_iter() {
            result.record_correlation(&batch[subset_index], index, correlation);
        }
    }
    Ok(result)
}

pub(super) fn search_stepwise(
    correlator: &SubsetCorrelator,
    max_size: usize,
    permutations: &[Vec<u32>],
) -> Result<SearchResult, Error> {
    let mut result = SearchResult::new(permutations.len());
    // The current subset of each permutation whose search has not ended.
    let mut active: BTreeMap<usize, Vec<usize>> =
        (0..permutations.len()).map(|index| (index, Vec::new())).collect();
    while !active.is_empty() {
        report_progress(correlator, 1.0 - active.len() as f64 / permutations.len() as f64);
        let mut candidates = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for (index, subset) in std::mem::take(&mut active) {
            for variable in 0..correlator.variable_count() {
                let mut neighbour = subset.clone();
                match neighbour.binary_search(&variable) {
                    Ok(position) => drop(neighbour.remove(position)),
                    Err(position) => neighbour.insert(position, variable),
                }
                if (1..=max_size).contains(&neighbour.len()) {
                    candidates.entry(neighbour).or_default().push(index);
                }
            }
        }
        for batch in Vec::from_iter(candidates).chunks(correlator.batch_size()) {
            let correlate = |(subset, indices): &(Vec<usize>, Vec<usize>)| {
                let selected = Vec::from_iter(indices.iter().map(|&index| &permutations[index]));
                correlator.correlate_subset(subset, &selected)
            };
            let correlations: Vec<_> = batch.par_iter().map(correlate).collect::<Result<_, _>>()?;
            for ((subset, indices), correlations) in batch.iter().zip(correlations) {
                for (&index, correlation) in indices.iter().zip(correlations) {
                    if result.record_correlation(subset, index, correlation) {
                        active.insert(index, subset.clone());
                    }
                }
            }
        }
    }
    Ok(result)
}

fn report_progress(correlator: &SubsetCorrelator, fraction: f64) {
    correlator.observer.progress(Progress { stage: "Searching subsets", fraction, stress: None });
}
