//! Ranks of dissimilarities.

use ordinate_core::{Observer, Triangle};
use rayon::prelude::*;

use crate::error::{Error, check_cancelled};

/// Dissimilarities within this relative distance differ only by rounding.
pub(crate) const RANK_TIE_TOLERANCE: f64 = 1e-13;

/// The number of values that are processed between two checks for cancellation.
const CHUNK_LENGTH: usize = 1 << 20;

/// The number of values that are sorted without a check for cancellation, in under a second.
const MAX_UNINTERRUPTED_SORT_LENGTH: usize = 1 << 24;

/// A value with its index.
type Entry = (f64, usize);

/// Returns the values with their indices, ascending. The order within a tie is unspecified.
pub(crate) fn sort_with_indices(
    values: &[f64],
    observer: &dyn Observer,
) -> Result<Vec<Entry>, Error> {
    let mut entries: Vec<Entry> = values.par_iter().copied().zip(0..values.len()).collect();
    sort_entries(&mut entries, MAX_UNINTERRUPTED_SORT_LENGTH, usize::BITS, observer)?;
    Ok(entries)
}

/// A parallel quicksort that checks for cancellation while it partitions.
fn sort_entries(
    entries: &mut [Entry],
    max_leaf_length: usize,
    max_depth: u32,
    observer: &dyn Observer,
) -> Result<(), Error> {
    check_cancelled(observer)?;
    if entries.len() <= max_leaf_length || max_depth == 0 {
        entries.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        return Ok(());
    }
    let mut sample: Vec<f64> = entries.iter().step_by(entries.len() / 100).map(|e| e.0).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let pivot = sample[sample.len() / 2];
    let lower_count = partition_entries(entries, |value| value < pivot, observer)?;
    let (lower, mut upper) = entries.split_at_mut(lower_count);
    if sample[sample.len() / 2 + 1] == pivot {
        let tied_count = partition_entries(upper, |value| value == pivot, observer)?;
        upper = &mut upper[tied_count..];
    }
    let sort_part = |part| sort_entries(part, max_leaf_length, max_depth - 1, observer);
    let (lower, upper) = rayon::join(|| sort_part(lower), || sort_part(upper));
    lower.and(upper)
}

/// Moves the entries that satisfy `predicate` to the front without branching, and counts them.
fn partition_entries(
    entries: &mut [Entry],
    predicate: impl Fn(f64) -> bool,
    observer: &dyn Observer,
) -> Result<usize, Error> {
    let mut count = 0;
    for start in (0..entries.len()).step_by(CHUNK_LENGTH) {
        check_cancelled(observer)?;
        for index in start..entries.len().min(start + CHUNK_LENGTH) {
            let is_selected = predicate(entries[index].0);
            entries.swap(count, index);
            count += usize::from(is_selected);
        }
    }
    Ok(count)
}

/// Iterates over the runs of values within the relative distance `tolerance`.
pub(crate) fn iter_ties(sorted: &[Entry], tolerance: f64) -> impl Iterator<Item = &[Entry]> {
    sorted.chunk_by(move |a, b| b.0 - a.0 <= tolerance * b.0.abs())
}

/// Replaces each dissimilarity by its rank from 1. Ties share their mean rank.
pub(crate) fn convert_to_ranks(
    mut dissimilarities: Triangle,
    tie_tolerance: f64,
    observer: &dyn Observer,
) -> Result<Triangle, Error> {
    replace_with_ranks(dissimilarities.values_mut(), tie_tolerance, observer)?;
    Ok(dissimilarities)
}

/// Replaces each value by its rank from 1. Ties share their mean rank.
pub(crate) fn replace_with_ranks(
    values: &mut [f64],
    tie_tolerance: f64,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let (mut lower_count, mut next_check) = (0, 0);
    for tie in iter_ties(&sort_with_indices(values, observer)?, tie_tolerance) {
        if lower_count >= next_check {
            check_cancelled(observer)?;
            next_check = lower_count + CHUNK_LENGTH;
        }
        let rank = lower_count as f64 + (tie.len() + 1) as f64 / 2.0;
        tie.iter().for_each(|&(_, index)| values[index] = rank);
        lower_count += tie.len();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ordinate_core::Silent;

    use super::*;

    #[test]
    fn partitioned_sort_orders_tied_and_distinct_values() {
        let get_value = |i: usize| (i * 7919 % 10_007).min(4000) as f64;
        let values = Vec::from_iter((0..30_000).map(get_value));
        let mut sorted = Vec::from_iter(values.iter().copied().zip(0..));
        sort_entries(&mut sorted, 500, usize::BITS, &Silent).unwrap();
        assert!(sorted.is_sorted_by(|a, b| a.0 <= b.0));
        assert!(sorted.iter().all(|&(value, index)| values[index] == value));
        assert_eq!(sorted.iter().map(|entry| entry.1).sum::<usize>(), (0..values.len()).sum());
    }
}
