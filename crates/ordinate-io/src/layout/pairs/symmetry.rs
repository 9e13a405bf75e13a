//! Compares the two triangles of a square.

use ordinate_core::pair_count;
use rayon::prelude::*;

/// The relative difference attributable to single-precision rounding.
pub const TOLERANCE: f64 = 2e-7;
/// The number of rows compared together, so that their transposed cells share cache lines.
const BAND_ROW_COUNT: usize = 16;

/// Which triangles hold values. The other may be blank or filled with zeros.
#[derive(Clone, Copy, PartialEq)]
pub enum FilledHalf {
    Lower,
    Upper,
    Both,
}

/// Counts of pairs, by how their two cells compare.
#[derive(Clone, Copy, Default)]
pub struct Symmetry {
    /// Those with a value other than zero below the diagonal, and above it.
    lower_count: usize,
    upper_count: usize,
    /// Those whose two values are not zero, and within a tenth of each other.
    close_count: usize,
    /// Those whose two values differ.
    pub different_count: usize,
    pub first_difference: Option<(usize, usize)>,
}

impl Symmetry {
    pub fn new(sample_count: usize, get_cell: &(impl Fn(usize, usize) -> f64 + Sync)) -> Self {
        let compare_band = |band: usize| {
            let rows = band * BAND_ROW_COUNT..sample_count.min((band + 1) * BAND_ROW_COUNT);
            let mut symmetry = Self::default();
            for j in 0..rows.end {
                (rows.start.max(j + 1)..rows.end)
                    .for_each(|i| symmetry.add_pair((i, j), get_cell(i, j), get_cell(j, i)));
            }
            symmetry
        };
        let bands = (0..sample_count.div_ceil(BAND_ROW_COUNT)).into_par_iter().with_min_len(8);
        bands.map(compare_band).reduce(Self::default, Self::merge)
    }

    #[inline]
    fn add_pair(&mut self, pair: (usize, usize), lower: f64, upper: f64) {
        let (difference, magnitude) = ((lower - upper).abs(), lower.abs());
        self.lower_count += usize::from(magnitude > 0.0);
        self.upper_count += usize::from(upper.abs() > 0.0);
        self.close_count += usize::from(difference < 0.1 * magnitude);
        if difference > TOLERANCE * magnitude {
            self.different_count += 1;
            self.first_difference =
                Some(self.first_difference.map_or(pair, |first| first.min(pair)));
        }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            lower_count: self.lower_count + other.lower_count,
            upper_count: self.upper_count + other.upper_count,
            close_count: self.close_count + other.close_count,
            different_count: self.different_count + other.different_count,
            first_difference: self.first_difference.or(other.first_difference),
        }
    }

    pub fn filled_half(&self) -> FilledHalf {
        match (self.lower_count, self.upper_count) {
            (1.., 0) => FilledHalf::Lower,
            (0, 1..) => FilledHalf::Upper,
            _ => FilledHalf::Both,
        }
    }

    /// Whether the values alone show a matrix of pairs, even a faulty one, and not a table of taxa.
    pub fn indicates_matrix(
        &self,
        sample_count: usize,
        get_cell: impl Fn(usize, usize) -> f64,
    ) -> bool {
        let (max_count, min_count) =
            (self.lower_count.max(self.upper_count), self.lower_count.min(self.upper_count));
        let diagonal = || (0..sample_count).map(|i| get_cell(i, i));
        let has_zero_diagonal =
            diagonal().filter(|value| value.abs() > 1e-6).count() * 5 <= sample_count;
        let has_constant_diagonal = diagonal().all(|value| value == get_cell(0, 0));
        let is_dense = max_count * 2 > pair_count(sample_count);
        let is_nearly_symmetric = self.close_count * 3 >= max_count * 2;
        let is_symmetric = self.different_count == 0 && self.close_count > sample_count;
        let is_triangular =
            min_count * 10 < max_count && max_count * 4 >= pair_count(sample_count) * 3;
        // A dense table of presences is symmetric by chance.
        let has_varied_values = || {
            (1..sample_count)
                .any(|i| (0..i).any(|j| ![0.0, get_cell(0, 0)].contains(&get_cell(i, j))))
        };
        let is_nested =
            || (1..sample_count).all(|i| get_cell(i, 0) == 1.0 || get_cell(0, i) == 1.0);
        sample_count >= 3
            && (has_zero_diagonal
                && (is_symmetric
                    || is_dense && is_nearly_symmetric
                    || is_triangular && !is_nested())
                || has_constant_diagonal
                    && (is_symmetric || is_dense && is_nearly_symmetric)
                    && has_varied_values())
    }
}
