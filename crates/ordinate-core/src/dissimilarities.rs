//! The interface through which every consumer reads dissimilarities.

use std::ops::Range;

use crate::{Triangle, pair_count};

/// Dissimilarities between samples, stored or computed on demand.
///
/// A large table has too many pairs to hold as `f64`, so consumers read a few rows at a time, from
/// many threads. NaN marks a missing pair.
pub trait Dissimilarities: Sync {
    /// The number of samples.
    fn sample_count(&self) -> usize;

    /// Writes `rows` of the strict lower triangle consecutively: for each `i`, its dissimilarities
    /// to samples `0..i`. `output` has exactly that length.
    ///
    /// This runs on the calling thread, and a value does not depend on how rows are grouped.
    fn fill(&self, rows: Range<usize>, output: &mut [f64]);

    /// Writes the dissimilarities of each of `rows` to samples `0..column_count`, row by row.
    /// Requires `rows.start >= column_count`.
    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]);

    /// Returns the same dissimilarities for the listed samples, in that order. Statistics that an
    /// index takes from the whole table, such as column ranges, are not recomputed.
    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_>;

    /// The values, if they are stored in triangle order and so can be read in place.
    fn as_triangle(&self) -> Option<&Triangle> {
        None
    }

    /// Whether the values are stored in any order, so that a cache would be a second copy.
    fn is_stored(&self) -> bool {
        self.as_triangle().is_some()
    }

    /// Like [`Self::fill`], but calls `visit(i, first_column, values)` with segments of the rows in
    /// any order, while they are in the cache. Each `first_column` is a multiple of 16.
    fn visit_row_segments(&self, rows: Range<usize>, visit: &mut dyn FnMut(usize, usize, &[f64])) {
        let offset = pair_count(rows.start);
        let mut values = vec![0.0; pair_count(rows.end) - offset];
        self.fill(rows.clone(), &mut values);
        rows.for_each(|i| visit(i, 0, &values[pair_count(i) - offset..][..i]));
    }

    /// Returns, for each sample, the index of the first one that is identical to it: at 0 from it,
    /// and equally far from all others. `None` if that is not known without reading all pairs.
    fn find_identical_samples(&self) -> Option<Vec<usize>> {
        None
    }
}

/// A subset of the samples of a stored matrix, read in place through `get_pair`.
pub(crate) struct PairSelection<F> {
    get_pair: F,
    sample_indices: Vec<usize>,
}

impl<F: Fn(usize, usize) -> f64> PairSelection<F> {
    pub(crate) fn new(get_pair: F, sample_indices: &[usize]) -> Self {
        Self { get_pair, sample_indices: sample_indices.to_vec() }
    }

    fn fill_row(&self, row: usize, output: &mut [f64]) {
        for (value, &j) in output.iter_mut().zip(&self.sample_indices) {
            *value = (self.get_pair)(self.sample_indices[row], j);
        }
    }
}

impl<F: Fn(usize, usize) -> f64 + Copy + Sync> Dissimilarities for PairSelection<F> {
    fn sample_count(&self) -> usize {
        self.sample_indices.len()
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        let output_start = pair_count(rows.start);
        for row in rows {
            self.fill_row(row, &mut output[pair_count(row) - output_start..][..row]);
        }
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        for (row, output) in rows.zip(output.chunks_mut(column_count.max(1))) {
            self.fill_row(row, output);
        }
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        let sample_indices = sample_indices.iter().map(|&i| self.sample_indices[i]).collect();
        Box::new(Self { get_pair: self.get_pair, sample_indices })
    }
}
