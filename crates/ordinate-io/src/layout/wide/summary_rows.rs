//! Rows that their names mark as totals or summaries.

use std::ops::Range;

use ordinate_core::{DropReason, ReadNote};

use crate::grid::Row;
use crate::headings;
use crate::number::{is_text, is_vacant, parse_with_either_mark};
use crate::sheet::{Sheet, describe_dropped_count, describe_dropped_rows};

/// Drops final rows without a name or an amount, as formulas that extend below the data give.
pub fn drop_filler_rows(sheet: &mut Sheet) -> Option<ReadNote> {
    let has_ids = sheet.body[0].cells().next().is_some_and(|cell| is_text(&cell));
    let is_filler =
        |row: &&Row| has_ids && row.cell(0) != "0" && row.cells().all(|cell| is_vacant(&cell));
    let row_count = sheet.body[1..].iter().rev().take_while(is_filler).count();
    sheet.body.truncate(sheet.body.len() - row_count);
    describe_dropped_count(row_count, DropReason::Filler)
}

/// Drops rows of totals and summaries. A name that a sample could have, in that position, is
/// dropped only if the row's values summarize other rows.
pub fn drop_named_rows(sheet: &mut Sheet) -> Option<ReadNote> {
    let body = &sheet.body;
    let is_candidate = |row: &Row| {
        let label = row.label();
        headings::is_possible_summary(&label) || headings::is_certain_total(&label)
    };
    let candidates: Vec<usize> = (0..body.len()).filter(|&i| is_candidate(&body[i])).collect();
    let footer_start =
        candidates.iter().rev().zip((0..body.len()).rev()).take_while(|(a, b)| *a == b).last();
    let footer_start = footer_start.map_or(body.len(), |(&index, _)| index);
    let (mut dropped, mut all_rows) = (Vec::new(), None);
    for (k, &index) in candidates.iter().enumerate() {
        sheet.resources.check_cancelled().ok()?;
        let (row, label) = (&body[index], body[index].label());
        let follows_summary = dropped.last().is_some_and(|&last| last >= footer_start);
        let is_certain = headings::is_certain_total(&label)
            || (index == 0 && headings::is_total(&label))
            || (index >= footer_start && (follows_summary || headings::is_summary(&label)));
        let mut summarizes_rows = || {
            let previous = k.checked_sub(1).map_or(0, |k| candidates[k] + 1)..index;
            let next = index + 1..candidates.get(k + 1).copied().unwrap_or(body.len());
            let summarize = |range: Range<usize>| {
                let rows = range.filter(|i| candidates.binary_search(i).is_err()).map(|i| &body[i]);
                BlockSummary::new(rows, sheet.names.len())
            };
            all_rows.get_or_insert_with(|| summarize(0..body.len())).matches(row)
                || summarize(previous).matches(row)
                || summarize(next).matches(row)
        };
        if is_certain || summarizes_rows() {
            dropped.push(index);
        }
    }
    let rows = sheet.extract_rows(|index, _| dropped.binary_search(&index).is_ok());
    describe_dropped_rows(&rows, DropReason::Summary)
}

/// The sum, minimum and maximum of each column over some rows.
struct BlockSummary {
    columns: Vec<[f64; 3]>,
    row_count: usize,
}

impl BlockSummary {
    fn new<'r, 'a: 'r>(rows: impl Iterator<Item = &'r Row<'a>>, column_count: usize) -> Self {
        let mut summary =
            Self { columns: vec![[0.0, f64::INFINITY, 0.0]; column_count], row_count: 0 };
        for row in rows {
            summary.row_count += 1;
            for ([sum, minimum, maximum], cell) in summary.columns.iter_mut().zip(row.cells()) {
                let value = parse_with_either_mark(&cell).unwrap_or(0.0);
                (*sum, *minimum, *maximum) = (*sum + value, minimum.min(value), maximum.max(value));
            }
        }
        summary
    }

    /// Whether the numbers of `row` are the sums, means, minima or maxima. A sum may be stale.
    fn matches(&self, row: &Row) -> bool {
        let is_close = |get_statistic: &dyn Fn(&[f64; 3]) -> f64, tolerance: f64| {
            let cells = row.cells().zip(&self.columns);
            let pairs = cells.filter_map(|(cell, column)| {
                Some((parse_with_either_mark(&cell)?, get_statistic(column)))
            });
            let (error, size) = pairs.fold((0.0, 0.0), |(error, size), (actual, expected)| {
                (error + (actual - expected).abs(), size + expected.abs())
            });
            size.is_finite() && error < tolerance * size
        };
        (self.row_count > 1 && is_close(&|column| column[0], 0.1))
            || is_close(&|column| column[0] / self.row_count as f64, 0.02)
            || is_close(&|column| column[1], 1e-9)
            || is_close(&|column| column[2], 1e-9)
    }
}
