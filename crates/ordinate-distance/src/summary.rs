//! Whole-table operations shared by transformations and indices.

use ordinate_core::{Table, TableBuilder};

/// Statistics of the non-missing values of a row or column, including its implicit zeros.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// Cells that are not missing, zeros included.
    pub observed_count: usize,
    pub non_zero_count: usize,
    pub total: f64,
    pub min: f64,
    pub max: f64,
}

impl Summary {
    fn new(length: usize) -> Self {
        Self {
            observed_count: length,
            non_zero_count: 0,
            total: 0.0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        }
    }

    fn add(&mut self, value: f64) {
        if value.is_nan() {
            self.observed_count -= 1;
        } else {
            self.non_zero_count += 1;
            self.total += value;
            self.min = self.min.min(value);
            self.max = self.max.max(value);
        }
    }

    fn include_zeros(self) -> Self {
        if self.non_zero_count < self.observed_count || self.observed_count == 0 {
            return Self { min: self.min.min(0.0), max: self.max.max(0.0), ..self };
        }
        self
    }

    /// Summarises `length` cells, of which those not in `values` are zero.
    pub fn from_values(values: &[f64], length: usize) -> Self {
        let mut summary = Self::new(length);
        values.iter().for_each(|&value| summary.add(value));
        summary.include_zeros()
    }

    /// Summarises each column over the first `sample_count` rows.
    pub fn from_columns(table: &Table, sample_count: usize) -> Vec<Self> {
        let mut columns = vec![Self::new(sample_count); table.taxa().len()];
        for row in table.rows().take(sample_count) {
            row.iter().for_each(|(j, value)| columns[j].add(value));
        }
        columns.into_iter().map(Self::include_zeros).collect()
    }

    pub fn range(&self) -> f64 {
        self.max - self.min
    }
}

/// Applies `f(sample, taxon, value)` to the non-zero cells. Missing cells stay missing.
pub(crate) fn map_cells(table: &Table, f: impl Fn(usize, usize, f64) -> f64) -> Table<'static> {
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    for (i, row) in table.rows().enumerate() {
        let cells = row.iter().map(|(j, x)| (j, if x.is_nan() { x } else { f(i, j, x) }));
        builder.push(table.sample_ids()[i].clone(), cells);
    }
    builder.finish()
}

/// Like [`map_cells`], but also visits the zeros of the `dense_taxa` taxa, which ascend.
pub(crate) fn map_cells_and_zeros(
    table: &Table,
    dense_taxa: &[usize],
    f: impl Fn(usize, usize, f64) -> f64,
) -> Table<'static> {
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    for (i, row) in table.rows().enumerate() {
        let cells = merge_cells(row.iter(), dense_taxa.iter().map(|&j| (j, 0.0)));
        let cells = cells.map(|(j, x, _)| (j, if x.is_nan() { x } else { f(i, j, x) }));
        builder.push(table.sample_ids()[i].clone(), cells);
    }
    builder.finish()
}

/// The union of two ascending lists of cells, as (taxon, left, right), with zero for an absence.
pub(crate) fn merge_cells(
    left: impl Iterator<Item = (usize, f64)>,
    right: impl Iterator<Item = (usize, f64)>,
) -> impl Iterator<Item = (usize, f64, f64)> {
    let (mut left, mut right) = (left.peekable(), right.peekable());
    std::iter::from_fn(move || {
        let taxon = left.peek().into_iter().chain(right.peek()).map(|cell| cell.0).min()?;
        let is_current = |cell: &(usize, f64)| cell.0 == taxon;
        let value = |cell: Option<(usize, f64)>| cell.map_or(0.0, |cell| cell.1);
        Some((taxon, value(left.next_if(is_current)), value(right.next_if(is_current))))
    })
}

/// Returns the value of one individual in the first `sample_count` rows: 1 if all values are
/// integers, else the smallest positive value.
pub(crate) fn compute_count_unit(table: &Table, sample_count: usize) -> f64 {
    let values = || table.rows().take(sample_count).flat_map(|row| row.values).copied();
    if values().any(is_fractional) { values().fold(f64::INFINITY, f64::min) } else { 1.0 }
}

pub(crate) fn has_missing(table: &Table) -> bool {
    table.values().iter().fold(false, |found, value| found | value.is_nan())
}

pub(crate) fn has_zero_or_missing(table: &Table) -> bool {
    table.values().len() < table.sample_count() * table.taxa().len() || has_missing(table)
}

pub(crate) fn is_binary(table: &Table) -> bool {
    table.values().iter().all(|&value| value == 1.0 || value.is_nan())
}

pub(crate) fn is_fractional(value: f64) -> bool {
    value.fract().abs() > 0.0
}
