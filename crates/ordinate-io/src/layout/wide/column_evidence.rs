//! Scores the evidence that a column is a variable and not a taxon, by comparing it with its
//! neighbors.

use ordinate_core::Table;

use crate::name_patterns::{exceeds_fraction, get_series_stem, is_latin, is_taxon_name};
use crate::number::{count_decimals, is_whole};

const MAX_SAMPLED_ROWS: usize = 200;
/// With fewer rows, a contrast may be chance.
const MIN_ROWS: usize = 6;
/// The score from which a column is suspect.
pub const SUSPECT_SCORE: u32 = 2;

/// Summary statistics of one column, over a sample of rows.
pub struct Profile<'t> {
    name: &'t str,
    /// The non-zero values, in ascending order.
    values: Vec<f64>,
    row_count: usize,
    decimals: i32,
    fractional_count: usize,
    /// Whether each cell is at least the sum of the rest of its row, as a sequencing depth is.
    bounds_row_totals: bool,
    /// Whether each cell is the number of other non-zero cells in its row.
    is_richness: bool,
}

/// The rows on which profiles are computed, with their totals.
pub struct RowSample(Vec<(usize, f64)>);

impl RowSample {
    pub fn new(table: &Table) -> Self {
        let rows =
            (0..table.sample_count()).step_by(table.sample_count().div_ceil(MAX_SAMPLED_ROWS));
        Self(rows.map(|i| (i, table.row(i).values.iter().sum())).collect())
    }
}

impl<'t> Profile<'t> {
    pub fn new(table: &'t Table, rows: &RowSample, column: usize) -> Self {
        let cells = rows.0.iter().map(|&(i, total)| (i, total, table.get(i, column)));
        let cells: Vec<_> = cells.filter(|cell| !cell.2.is_nan()).collect();
        let mut values: Vec<f64> =
            cells.iter().map(|cell| cell.2).filter(|&value| value != 0.0).collect();
        values.sort_unstable_by(f64::total_cmp);
        Self {
            name: &table.taxa()[column],
            row_count: cells.len(),
            decimals: values.iter().map(|&value| count_decimals(value)).max().unwrap_or(0),
            fractional_count: values.iter().filter(|&&value| !is_whole(value)).count(),
            bounds_row_totals: cells.iter().all(|&(_, total, value)| 2.0 * value >= total),
            is_richness: cells
                .iter()
                .all(|&(i, _, value)| value + 1.0 == table.row(i).values.len() as f64),
            values,
        }
    }

    pub fn zero_fraction(&self) -> f64 {
        1.0 - self.values.len() as f64 / self.row_count.max(1) as f64
    }

    fn maximum(&self) -> f64 {
        self.values.last().copied().unwrap_or(0.0)
    }

    /// The coefficient of variation of the non-zero values.
    fn relative_spread(&self) -> f64 {
        let count = self.values.len() as f64;
        let mean = self.values.iter().sum::<f64>() / count;
        (self.values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
            / mean.abs()
    }

    /// Whether most cells are fractional, while all of `neighbors` hold whole numbers.
    pub fn is_fractional_among_counts(&self, neighbors: &[Self]) -> bool {
        self.row_count >= MIN_ROWS
            && self.fractional_count * 2 > self.row_count
            && neighbors.iter().all(|neighbor| neighbor.fractional_count == 0)
    }

    /// Adds up independent contrasts with `neighbors`, which are in order of distance.
    pub fn score_against(&self, neighbors: &[Self]) -> u32 {
        let names: Vec<&str> = neighbors.iter().map(|neighbor| neighbor.name).collect();
        if self.row_count < MIN_ROWS
            || self.values.is_empty()
            || is_named_like_taxa(self.name, &names)
        {
            return 0;
        }
        let sum = |get_count: fn(&Self) -> usize| neighbors.iter().map(get_count).sum::<usize>();
        let (value_count, fractional_count) =
            (sum(|n| n.values.len()), sum(|n| n.fractional_count));
        let maximum = neighbors.iter().map(Self::maximum).fold(0.0, f64::max);
        let is_majority = |predicate: &dyn Fn(&Self) -> bool| {
            neighbors.iter().filter(|n| predicate(n)).count() * 2 > neighbors.len()
        };
        let is_dense = self.values.len() == self.row_count;
        let median = self.values[self.values.len() / 2];
        let is_common = self.values.len() * 2 > self.row_count;

        let has_other_name = !is_latin(self.name)
            && exceeds_fraction(&names, 0.8, |name| is_named_like_taxa(name, &names[1..]));
        let has_other_sparsity = is_dense
            && self.row_count >= 8
            && neighbors.iter().all(|neighbor| neighbor.zero_fraction() > 0.0)
            && neighbors.iter().take(3).all(|neighbor| neighbor.zero_fraction() >= 0.2);
        let has_other_spread = is_dense
            && self.relative_spread() < 0.2
            && is_majority(&|neighbor| {
                neighbor.relative_spread() > 3.0 * self.relative_spread().max(0.1)
            });
        let has_other_precision = is_common
            && value_count >= 20
            && ((self.fractional_count == 0 && fractional_count * 5 > value_count * 3)
                || is_majority(&|neighbor| neighbor.decimals >= self.decimals + 2)
                || neighbors.iter().all(|neighbor| neighbor.decimals < self.decimals));
        let has_other_sign = self.values[self.values.len() / 4] < 0.0
            && neighbors
                .iter()
                .all(|neighbor| neighbor.values.first().is_none_or(|&value| value > 0.0));
        let exceeds_proportions = is_common && maximum <= 1.0 && median > 1.0 && value_count >= 20;
        let weak = [
            has_other_name,
            has_other_sparsity,
            has_other_spread,
            has_other_precision,
            is_common && median > 3.0 * maximum,
            self.bounds_row_totals && neighbors.len() >= 4,
        ];
        let strong = [
            has_other_sign,
            exceeds_proportions,
            self.is_fractional_among_counts(neighbors),
            self.is_richness && self.relative_spread() > 0.0,
        ];
        weak.into_iter().map(u32::from).sum::<u32>()
            + SUSPECT_SCORE * strong.into_iter().map(u32::from).sum::<u32>()
    }
}

/// Whether `name` is that of a taxon, or continues the numbered series of most `neighbors`.
pub fn is_named_like_taxa(name: &str, neighbors: &[&str]) -> bool {
    let stem = get_series_stem(name);
    is_taxon_name(name)
        || (stem.is_some()
            && exceeds_fraction(neighbors, 0.5, |other| get_series_stem(other) == stem))
}
