//! Replacement of saturated dissimilarities by the lengths of paths through other samples.

mod method;
mod paths;

use fearless_simd::Level;
use ordinate_core::{Dissimilarities, Observer, Table, Triangle, allocate_zeroed, pair_count};
use rayon::prelude::*;

pub use self::method::PathMethod;
pub(crate) use self::paths::find_paths;
use crate::Error;
use crate::connectivity::{OccurrenceIndex, is_bit_set};
use crate::limits::MAX_STEP_ACROSS_SAMPLES;
use crate::validation::check_cancelled;

/// A dissimilarity within this relative tolerance of the threshold counts as reaching it.
const THRESHOLD_TOLERANCE: f64 = 1e-6;

/// The rows computed between checks for cancellation.
const BAND_ROW_COUNT: usize = 16;

/// The pairs to replace, in addition to the missing ones.
#[derive(Clone, Copy, Debug)]
pub enum StepAcrossCriterion<'a> {
    /// Pairs with at least this dissimilarity: vegan's `toolong`.
    Threshold(f64),
    /// Pairs that share no taxon in this table, which has the same samples: vegan's `noshare`.
    NoSharedTaxa(&'a Table<'a>),
}

/// The result of [`step_across`].
#[derive(Clone, Debug, PartialEq)]
pub struct StepAcrossOutput {
    /// The new dissimilarities. A pair without a path is NaN.
    pub triangle: Triangle,
    /// The number of pairs that met the criterion or were missing.
    pub replaced_count: usize,
    /// The number of those pairs without a path.
    pub unreachable_count: usize,
}

/// Replaces the pairs that meet `criterion` or are missing by paths through other samples.
pub fn step_across(
    source: &dyn Dissimilarities,
    criterion: StepAcrossCriterion<'_>,
    method: PathMethod,
    observer: &dyn Observer,
) -> Result<StepAcrossOutput, Error> {
    let sample_count = source.sample_count();
    if sample_count > MAX_STEP_ACROSS_SAMPLES {
        return Err(Error::TooManySamplesForStepAcross { sample_count });
    }
    let triangle = match criterion {
        StepAcrossCriterion::Threshold(threshold) => collect_masked(source, observer, |_, row| {
            let cutoff = threshold * (1.0 - THRESHOLD_TOLERANCE);
            row.iter_mut().filter(|d| **d >= cutoff).for_each(|d| *d = f64::NAN);
        }),
        StepAcrossCriterion::NoSharedTaxa(table) => {
            let index = OccurrenceIndex::new(table);
            collect_masked(source, observer, |i, row| {
                let mut neighbours = Vec::new();
                index.find_neighbours(i, &mut neighbours);
                for (j, d) in row.iter_mut().enumerate() {
                    *d = if is_bit_set(&neighbours, j) { *d } else { f64::NAN };
                }
            })
        }
    }?;
    let count_missing =
        |triangle: &Triangle| triangle.values().iter().filter(|d| d.is_nan()).count();
    let replaced_count = count_missing(&triangle);
    let triangle = find_paths(Level::new(), triangle, method, observer)?;
    Ok(StepAcrossOutput { replaced_count, unreachable_count: count_missing(&triangle), triangle })
}

/// Computes every pair of `source`, and calls `mask_row(i, row)` on each row of the triangle.
fn collect_masked(
    source: &dyn Dissimilarities,
    observer: &dyn Observer,
    mask_row: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Triangle, Error> {
    let sample_count = source.sample_count();
    let mut values = allocate_zeroed(pair_count(sample_count));
    let mut remaining = values.as_mut_slice();
    let split_band = |start: usize| {
        let rows = start..sample_count.min(start + BAND_ROW_COUNT);
        let band = remaining.split_off_mut(..pair_count(rows.end) - pair_count(start));
        (rows, band.expect("the bands partition the triangle"))
    };
    let bands: Vec<_> = (0..sample_count).step_by(BAND_ROW_COUNT).map(split_band).collect();
    bands.into_par_iter().with_max_len(1).try_for_each(|(rows, band)| {
        check_cancelled(observer)?;
        source.fill(rows.clone(), band);
        let offset = pair_count(rows.start);
        rows.for_each(|i| mask_row(i, &mut band[pair_count(i) - offset..][..i]));
        Ok::<_, Error>(())
    })?;
    Ok(Triangle::new(sample_count, values))
}
