//! Cancellation points for long loops and sorts.

use ordinate_core::{Cancelled, Observer};
use rayon::prelude::*;

/// The longest slice that is sorted without a cancellation check: about 0.2 s on one thread.
const MAX_UNCHECKED_SORT_LENGTH: usize = if cfg!(test) { 1 << 8 } else { 1 << 21 };

/// Fails if `observer` has requested cancellation.
#[inline]
pub fn check_cancelled(observer: &dyn Observer) -> Result<(), Cancelled> {
    if observer.cancelled() { Err(Cancelled) } else { Ok(()) }
}

/// A cancellable parallel unstable sort: quicksort down to slices that rayon sorts quickly.
pub(crate) fn sort_by_key<T: Send, K: Ord + Copy>(
    values: &mut [T],
    get_key: &(impl Fn(&T) -> K + Sync),
    observer: &dyn Observer,
) -> Result<(), Cancelled> {
    check_cancelled(observer)?;
    if values.len() <= MAX_UNCHECKED_SORT_LENGTH {
        values.par_sort_unstable_by_key(get_key);
        return Ok(());
    }
    let mut sampled_keys: Vec<K> = values.iter().step_by(values.len() / 127).map(get_key).collect();
    let median_index = sampled_keys.len() / 2;
    let pivot = *sampled_keys.select_nth_unstable(median_index).1;
    let lower_count = partition(values, |value| get_key(value) < pivot, observer)?;
    if lower_count == 0 {
        // The pivot is the minimum, so its duplicates are sorted once they are at the front.
        let equal_count = partition(values, |value| get_key(value) == pivot, observer)?;
        return sort_by_key(&mut values[equal_count..], get_key, observer);
    }
    let (lower, upper) = values.split_at_mut(lower_count);
    [lower, upper].into_par_iter().try_for_each(|part| sort_by_key(part, get_key, observer))
}

/// Moves the values that satisfy `predicate` to the front (branchless Lomuto); returns their count.
fn partition<T>(
    values: &mut [T],
    predicate: impl Fn(&T) -> bool,
    observer: &dyn Observer,
) -> Result<usize, Cancelled> {
    let mut boundary = 0;
    for start in (0..values.len()).step_by(MAX_UNCHECKED_SORT_LENGTH) {
        check_cancelled(observer)?;
        for index in start..values.len().min(start + MAX_UNCHECKED_SORT_LENGTH) {
            let is_match = predicate(&values[index]);
            values.swap(index, boundary);
            boundary += usize::from(is_match);
        }
    }
    Ok(boundary)
}

#[cfg(test)]
mod tests {
    use ordinate_core::{Silent, create_rng};
    use rand::RngExt;

    use super::*;

    #[test]
    fn sort_matches_the_standard_library_for_any_number_of_duplicates() {
        for distinct_count in [1, 2, 7, 100, u64::MAX] {
            let mut rng = create_rng(1, distinct_count);
            let mut values: Vec<u64> =
                (0..5000).map(|_| rng.random_range(0..distinct_count)).collect();
            let mut expected = values.clone();
            expected.sort_unstable();
            sort_by_key(&mut values, &|&value| value, &Silent).unwrap();
            assert_eq!(values, expected);
        }
    }
}
