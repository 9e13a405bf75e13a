//! Rows and columns that are the sum or the mean of the others, whatever their names.

use std::ops::Range;

use ordinate_core::{DropReason, ReadNote, Table};

use crate::error::Result;
use crate::headings;
use crate::number::count_decimals;
use crate::sheet::Sheet;
use crate::state::ReadState;

/// The number of final rows or columns that may be margins.
const MAX_MARGINS: usize = 4;
/// The number of other lines below which a match may be chance.
const MIN_BASE_LINES: usize = 4;

/// The rows or the columns of a table.
struct Lines<'t> {
    table: &'t Table<'static>,
    is_columns: bool,
}

impl Lines<'_> {
    fn names(&self) -> &[String] {
        if self.is_columns { self.table.taxa() } else { self.table.sample_ids() }
    }

    fn cell_count(&self) -> usize {
        if self.is_columns { self.table.sample_count() } else { self.table.taxa().len() }
    }

    fn get_cell(&self, line: usize, index: usize) -> f64 {
        if self.is_columns { self.table.get(index, line) } else { self.table.get(line, index) }
    }

    fn iterate_cells(&self, line: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.cell_count()).map(move |index| self.get_cell(line, index))
    }

    /// Returns the cell-wise sums of the lines in `base` other than `line`.
    fn sum_others(&self, line: usize, base: &Range<usize>) -> Vec<f64> {
        let mut sums = vec![0.0; self.cell_count()];
        for (i, row) in self.table.rows().enumerate() {
            for (j, value) in row.iter() {
                let (other, index) = if self.is_columns { (j, i) } else { (i, j) };
                if other != line && base.contains(&other) && !value.is_nan() {
                    sums[index] += value;
                }
            }
        }
        sums
    }

    /// Whether `line` is the sum or the mean of the lines in `base`, up to rounding.
    fn is_margin(&self, line: usize, base: Range<usize>) -> bool {
        let nonzero = self.iterate_cells(line).enumerate().filter(|cell| cell.1 != 0.0);
        let Some((index, first)) = nonzero.clone().next().filter(|_| base.len() >= MIN_BASE_LINES)
        else {
            return false;
        };
        // One cell rules out nearly every line, and saves a pass over the table.
        let first_sum: f64 =
            base.clone().map(|other| self.get_cell(other, index)).filter(|v| !v.is_nan()).sum();
        let decimals =
            nonzero.clone().take(100).map(|cell| count_decimals(cell.1)).max().unwrap_or(0);
        let rounding = 0.5 / 10f64.powi(decimals);
        [(1.0, 0.0), (base.len() as f64, rounding)].into_iter().any(|(divisor, rounding)| {
            let is_close = |value: f64, sum: f64| {
                (value - sum / divisor).abs() <= rounding + 1e-4 * value.abs()
            };
            let min_evidence = if rounding == 0.5 { 6 } else { 4 };
            is_close(first, first_sum)
                && nonzero
                    .clone()
                    .filter(|cell| cell.1.abs() > 10.0 * rounding)
                    .nth(min_evidence - 1)
                    .is_some()
                && {
                    let sums = self.sum_others(line, &base);
                    let matches = |line| {
                        self.iterate_cells(line)
                            .zip(&sums)
                            .all(|(value, &sum)| is_close(value, sum))
                    };
                    // A copy of the only other line, or of identical lines, is not a margin.
                    matches(line)
                        && !matches(base.start)
                        && self.table.values().len() > 2 * nonzero.clone().count()
                }
        })
    }

    /// Whether `line` is close to the sum of all others, as a total is after small corrections.
    fn is_approximate_total(&self, line: usize) -> bool {
        let sums = self.sum_others(line, &(0..self.names().len()));
        let error: f64 =
            self.iterate_cells(line).zip(&sums).map(|(value, sum)| (value - sum).abs()).sum();
        self.names().len() > 2 && error < 0.1 * sums.iter().sum::<f64>()
    }

    /// Returns the margins, in ascending order.
    fn find_margins(&self) -> Vec<usize> {
        let count = self.names().len();
        let end = (count.saturating_sub(MAX_MARGINS)..count)
            .find(|&line| self.is_margin(line, 0..line))
            .unwrap_or(count);
        let is_named = |line: usize| headings::is_possible_summary(&self.names()[line]);
        let mut margins: Vec<usize> = (end..count)
            .filter(|&line| line == end || is_named(line) || self.is_margin(line, 0..end))
            .collect();
        if self.is_margin(0, 1..end) {
            margins.insert(0, 0);
        }
        if margins.is_empty() && self.is_columns {
            margins.extend(
                (0..count)
                    .filter(|&line| is_named(line))
                    .take(MAX_MARGINS)
                    .find(|&line| self.is_approximate_total(line)),
            );
        }
        margins
    }
}

/// Removes the margins from `table`, which is in the file's orientation, and from the sheet's rows
/// and `data_columns`.
pub fn drop_margins(
    table: &mut Table<'static>,
    sheet: &mut Sheet,
    data_columns: &mut Vec<usize>,
    state: &mut ReadState,
) -> Result<()> {
    let reason = DropReason::Summary;
    let rows = Lines { table, is_columns: false }.find_margins();
    if !rows.is_empty() {
        let labels = rows.iter().map(|&i| table.sample_ids()[i].clone()).collect();
        state.notes.push(ReadNote::RowsDropped { reason, row_count: rows.len(), labels });
        let retained: Vec<usize> =
            (0..table.sample_count()).filter(|i| !rows.contains(i)).collect();
        state.resources.convert_table(table, |table| table.select_samples(&retained))?;
        sheet.extract_rows(|index, _| rows.contains(&index));
    }
    if state.options.columns.is_some() {
        return Ok(());
    }
    let columns = Lines { table, is_columns: true }.find_margins();
    if !columns.is_empty() {
        let names = columns.iter().map(|&j| table.taxa()[j].clone()).collect();
        state.notes.push(ReadNote::ColumnsDropped { reason, names });
        let is_retained: Vec<bool> =
            (0..data_columns.len()).map(|j| !columns.contains(&j)).collect();
        state.resources.convert_table(table, |table| table.retain_taxa(&is_retained))?;
        columns.iter().rev().for_each(|&j| _ = data_columns.remove(j));
    }
    Ok(())
}
