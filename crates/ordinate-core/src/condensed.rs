//! Dissimilarities in the layout of R's `dist` and SciPy's `pdist`, read without a copy.

use std::ops::Range;

use crate::dissimilarities::PairSelection;
use crate::{Dissimilarities, LayoutError, pair_count};

/// Borrowed dissimilarities in the order (0,1), (0,2), …, (1,2), …
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CondensedMatrix<'a> {
    sample_count: usize,
    values: &'a [f64],
}

impl<'a> CondensedMatrix<'a> {
    /// Borrows `values`, which must hold one value for each pair of `sample_count` samples.
    pub fn new(sample_count: usize, values: &'a [f64]) -> Result<Self, LayoutError> {
        LayoutError::check_length("values", pair_count(sample_count), values.len())?;
        Ok(Self { sample_count, values })
    }

    /// The dissimilarity of two samples, in either order; 0 for a sample and itself.
    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        if i == j { 0.0 } else { self.column(i.min(j))[i.abs_diff(j) - 1] }
    }

    /// All values, in condensed order.
    pub fn values(&self) -> &'a [f64] {
        self.values
    }

    /// The dissimilarities of sample `j` to the samples after it.
    #[inline]
    fn column(&self, j: usize) -> &'a [f64] {
        &self.values[j * self.sample_count - pair_count(j + 1)..][..self.sample_count - j - 1]
    }
}

impl Dissimilarities for CondensedMatrix<'_> {
    fn sample_count(&self) -> usize {
        self.sample_count
    }

    fn is_stored(&self) -> bool {
        true
    }

    // Both methods iterate by column, in which the source is contiguous.
    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        let output_start = pair_count(rows.start);
        for j in 0..rows.end.saturating_sub(1) {
            let column = self.column(j);
            for i in rows.start.max(j + 1)..rows.end {
                output[pair_count(i) - output_start + j] = column[i - j - 1];
            }
        }
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        for j in 0..column_count {
            let column = self.column(j);
            for i in rows.clone() {
                output[(i - rows.start) * column_count + j] = column[i - j - 1];
            }
        }
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        Box::new(PairSelection::new(|i, j| self.get(i, j), sample_indices))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Triangle;

    #[test]
    fn every_access_path_agrees_with_the_triangle() {
        let triangle = Triangle::from_fn(70, |i, j| (100 * i + j) as f64);
        let values = triangle.to_condensed();
        let matrix = CondensedMatrix::new(70, &values).unwrap();
        assert_eq!(Triangle::collect(&matrix), triangle);
        assert_eq!(Triangle::collect(&*matrix.select(&[9, 3, 50])).values(), [903., 5009., 5003.]);
        let mut block = [0.0; 4];
        matrix.fill_block(5..7, 2, &mut block);
        assert_eq!(block, [500.0, 501.0, 600.0, 601.0]);
        assert!(CondensedMatrix::new(69, &values).is_err());
    }
}
