//! Detects the decimal mark of some columns.

use std::borrow::Cow;

use memchr::{memchr, memchr2};
use rayon::prelude::*;

use crate::error::{Ambiguity, Result};
use crate::grid::{Delimiter, Row};
use crate::number::parse_number;
use crate::options::Decimal;

/// The decimal marks under which one cell is a number.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Only(Decimal),
    /// Both, with different values, as for `1,234`.
    Either,
}

fn classify_cell(cell: &str) -> Option<Evidence> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    match (parse_number(cell, Decimal::Point), parse_number(cell, Decimal::Comma)) {
        (Some(_), Some(_)) => Some(Evidence::Either),
        (Some(_), None) => Some(Evidence::Only(Decimal::Point)),
        (None, Some(_)) => Some(Evidence::Only(Decimal::Comma)),
        (None, None) => None,
    }
}

/// Iterates over the cells of `row` in `columns`, skipping most that cannot hold a mark.
fn iterate_marked_cells<'a>(
    row: &Row<'a>,
    mut columns: &[usize],
) -> impl Iterator<Item = Cow<'a, str>> {
    let (mut cells, mut column, mut mark_offset) = (row.cells(), 0, None);
    std::iter::from_fn(move || {
        if mark_offset.is_none_or(|offset| offset < cells.offset()) {
            let rest = row.text.as_bytes().get(cells.offset()..)?;
            let distance = match row.delimiter {
                // Between commas, a comma can only be in a quoted cell.
                Delimiter::Comma => memchr(b'"', rest)?,
                _ => memchr2(b'.', b',', rest)?,
            };
            mark_offset = Some(cells.offset() + distance);
            column += cells.skip_unquoted(usize::MAX, cells.offset() + distance);
            columns = &columns[columns.partition_point(|&j| j < column)..];
        }
        let next_column = *columns.split_off_first()?;
        cells.nth(next_column - std::mem::replace(&mut column, next_column + 1))
    })
}

/// Returns the mark of the first cell in `columns` (ascending) that allows only one.
pub fn detect_decimal(rows: &[Row], columns: &[usize], rows_per_task: usize) -> Result<Decimal> {
    let find_decisive = |row: &Row| {
        iterate_marked_cells(row, columns).find_map(|cell| match classify_cell(&cell)? {
            Evidence::Only(decimal) => Some(decimal),
            Evidence::Either => None,
        })
    };
    let find_marked = |row: &Row| {
        iterate_marked_cells(row, columns).find(|c| classify_cell(c).is_some()).map(Cow::into_owned)
    };
    let indexed_rows = rows.par_iter().enumerate().with_min_len(rows_per_task);
    let Some((first, text)) = indexed_rows.find_map_first(|(i, row)| Some((i, find_marked(row)?)))
    else {
        return Ok(Decimal::Point);
    };
    let rest = rows[first..].par_iter().with_min_len(rows_per_task);
    if let Some(decimal) = rest.find_map_first(find_decisive) {
        return Ok(decimal);
    }
    // Counts with thousands separators occur among smaller counts that have none.
    let is_small_count = |cell: &str| cell.parse::<u16>().is_ok_and(|n| (1..1000).contains(&n));
    let has_small_counts = rows.iter().any(|row| {
        let mut cells = row.cells().enumerate();
        cells.any(|(j, cell)| is_small_count(&cell) && columns.binary_search(&j).is_ok())
    });
    match (rows[0].delimiter, text.contains(','), has_small_counts) {
        (Delimiter::Comma, false, _) | (Delimiter::Comma, true, true) | (_, false, false) => {
            Ok(Decimal::Point)
        }
        (Delimiter::Semicolon, true, false) => Ok(Decimal::Comma),
        _ => Err(Ambiguity::DecimalMark { line: rows[first].line, text }.into()),
    }
}
