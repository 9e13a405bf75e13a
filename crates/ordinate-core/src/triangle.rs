//! Stored dissimilarities.

use std::ops::Range;

use rayon::prelude::*;

use crate::dissimilarities::PairSelection;
use crate::{Cancelled, Dissimilarities, Observer, Silent, allocate_zeroed};

/// The number of pairs among `sample_count` samples, which is also where row `sample_count` of a triangle begins.
#[inline]
pub const fn pair_count(sample_count: usize) -> usize {
    sample_count * sample_count.saturating_sub(1) / 2
}

/// Stored dissimilarities: the strict lower triangle by rows, (1,0), (2,0), (2,1), (3,0), …
///
/// In this order the first `m` samples form a triangle of their own.
#[derive(Clone, Debug, PartialEq)]
pub struct Triangle {
    sample_count: usize,
    values: Vec<f64>,
}

impl Triangle {
    /// Wraps values that are in triangle order.
    ///
    /// # Panics
    /// If there is not one value for each pair.
    pub fn new(sample_count: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), pair_count(sample_count), "expected one value for each pair");
        Self { sample_count, values }
    }

    /// Calls `value(i, j)` for each pair with `j < i`.
    pub fn from_fn(sample_count: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = allocate_zeroed(pair_count(sample_count));
        for i in 0..sample_count {
            let row = &mut values[pair_count(i)..][..i];
            row.iter_mut().enumerate().for_each(|(j, cell)| *cell = value(i, j));
        }
        Self { sample_count, values }
    }

    /// Takes values in the order of R's `dist`: (0,1), (0,2), …, (1,2), …
    pub fn from_condensed(sample_count: usize, values: &[f64]) -> Self {
        assert_eq!(values.len(), pair_count(sample_count), "expected one value for each pair");
        Self::from_fn(sample_count, |i, j| values[j * sample_count + i - pair_count(j + 2)])
    }

    /// Computes every pair of `source`, in parallel.
    pub fn collect(source: &dyn Dissimilarities) -> Self {
        Self::try_collect(source, &Silent).expect("`Silent` never cancels")
    }

    /// Computes every pair of `source`, in parallel, unless `observer` cancels.
    pub fn try_collect(
        source: &dyn Dissimilarities,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let sample_count = source.sample_count();
        let mut triangle = Self { sample_count, values: allocate_zeroed(pair_count(sample_count)) };
        triangle.try_update_bands(observer, |rows, band| source.fill(rows, band))?;
        Ok(triangle)
    }

    /// Calls `update` on each range of a few rows and its values, in parallel, unless `observer`
    /// cancels.
    pub fn try_update_bands(
        &mut self,
        observer: &dyn Observer,
        update: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) -> Result<(), Cancelled> {
        const BAND_ROW_COUNT: usize = 32;
        let (sample_count, mut rest) = (self.sample_count, self.values.as_mut_slice());
        let mut bands = Vec::new();
        for first in (0..sample_count).step_by(BAND_ROW_COUNT) {
            let rows = first..sample_count.min(first + BAND_ROW_COUNT);
            let (band, tail) = rest.split_at_mut(pair_count(rows.end) - pair_count(first));
            bands.push((rows, band));
            rest = tail;
        }
        // Later rows are longer, so let idle threads steal single bands.
        bands.into_par_iter().with_max_len(1).try_for_each(|(rows, band)| {
            (!observer.cancelled()).then(|| update(rows, band)).ok_or(Cancelled)
        })
    }

    /// The values in the order of R's `dist`.
    pub fn to_condensed(&self) -> Vec<f64> {
        let n = self.sample_count;
        (0..n).flat_map(|j| (j + 1..n).map(move |i| self.get(i, j))).collect()
    }

    /// The dissimilarity of two samples, in either order; 0 for a sample and itself.
    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        if i == j { 0.0 } else { self.values[pair_count(i.max(j)) + i.min(j)] }
    }

    /// The dissimilarities of sample `i` to samples `0..i`.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.values[pair_count(i)..pair_count(i + 1)]
    }

    /// All values, in triangle order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All values, in triangle order, to change in place.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Returns the values, in triangle order.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }
}

impl Dissimilarities for Triangle {
    fn sample_count(&self) -> usize {
        self.sample_count
    }

    fn as_triangle(&self) -> Option<&Triangle> {
        Some(self)
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        output.copy_from_slice(&self.values[pair_count(rows.start)..pair_count(rows.end)]);
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        for (i, output) in rows.zip(output.chunks_mut(column_count.max(1))) {
            output.copy_from_slice(&self.row(i)[..column_count]);
        }
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        Box::new(PairSelection::new(|i, j| self.get(i, j), sample_indices))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn condensed_order_is_that_of_r() {
        let triangle = Triangle::from_condensed(4, &[1.0, 2.0, 3.0, 12.0, 13.0, 23.0]);
        assert_eq!(triangle.values(), [1.0, 2.0, 12.0, 3.0, 13.0, 23.0]);
        assert_eq!(triangle.to_condensed(), [1.0, 2.0, 3.0, 12.0, 13.0, 23.0]);
    }

    #[test]
    fn a_selection_of_a_selection_reads_the_right_pairs() {
        let triangle = Triangle::from_fn(70, |i, j| (100 * i + j) as f64);
        assert_eq!(Triangle::collect(&triangle), triangle);
        let first = triangle.select(&[9, 3, 50, 7]);
        let second = first.select(&[2, 0, 1]);
        assert_eq!(Triangle::collect(&*second).values(), [5009.0, 5003.0, 903.0]);
        let mut block = [0.0; 4];
        first.fill_block(2..4, 2, &mut block);
        assert_eq!(block, [5009.0, 5003.0, 907.0, 703.0]);
    }
}
