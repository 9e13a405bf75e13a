//! Assigns each column of a wide table its role.

use ordinate_core::{DropReason, ReadNote};
use rayon::prelude::*;

use super::{factors, ids};
use crate::error::{ParameterFault, Problem, Result};
use crate::grid::Row;
use crate::headings;
use crate::number::{is_numeric, is_text};
use crate::options::{Decimal, Expect};
use crate::sheet::Sheet;

/// The columns that are used. The lists are in ascending order.
pub struct Columns {
    pub id: Option<usize>,
    pub data: Vec<usize>,
    /// The columns that describe the rows.
    pub descriptive: Vec<usize>,
}

impl Columns {
    pub fn assign(
        sheet: &Sheet,
        id: Option<usize>,
        ignored: &[usize],
        notes: &mut Vec<ReadNote>,
    ) -> Result<Self> {
        let first = sheet.find_first_column();
        let mut empty_columns = sheet.find_empty_columns();
        // Row numbers before the ids are neither data nor metadata.
        let has_index = id > Some(first)
            && headings::is_id_heading(&sheet.names[first])
            && ids::holds_row_numbers(sheet, first);
        let mut remaining: Vec<usize> = (0..sheet.names.len())
            .filter(|j| {
                ignored.binary_search(j).is_err() && empty_columns.binary_search(j).is_err()
            })
            .filter(|&j| Some(j) != id && !(has_index && j == first))
            .collect();
        if let Some(selected) = sheet.resolve_data_columns()? {
            if let Some(id) = id.filter(|id| selected.contains(id)) {
                let fault = ParameterFault::TwoRoles(sheet.locate_column(id));
                return Err(Problem::InvalidParameter { parameter: "columns", fault });
            }
            let (data, descriptive) =
                remaining.into_iter().partition(|j| selected.binary_search(j).is_ok());
            return Ok(Self { id, data, descriptive });
        }
        if sheet.options.expects_abundances() {
            let totals: Vec<usize> =
                remaining.extract_if(.., |j| headings::is_total(&sheet.names[*j])).collect();
            let (reason, names) = (DropReason::Summary, sheet.get_names(&totals));
            notes.extend((!names.is_empty()).then_some(ReadNote::ColumnsDropped { reason, names }));
        }
        if sheet.options.expect == Expect::Mixed {
            return Ok(Self { id, data: remaining, descriptive: Vec::new() });
        }
        empty_columns.retain(|&j| j > first);
        let text_columns = find_text_columns(sheet, &remaining)?;
        let separator =
            factors::find_separator_column(sheet, &empty_columns)?.unwrap_or(usize::MAX);
        let holds_groups =
            |j: usize| j == first && id.is_none() && headings::is_sample_heading(&sheet.names[j]);
        let (descriptive, data) = remaining.into_iter().partition(|&j| {
            j > separator || text_columns.binary_search(&j).is_ok() || holds_groups(j)
        });
        Ok(Self { id, data, descriptive })
    }
}

/// Returns those of `columns` that hold words. A few words among numbers are invalid cells instead,
/// as are codes such as `+` and `<1`: treating their column as metadata would lose a taxon.
pub fn find_text_columns(sheet: &Sheet, columns: &[usize]) -> Result<Vec<usize>> {
    /// More columns with text than this have invalid cells in any case.
    const MAX_TEXT_COLUMNS: usize = 1000;
    const FULLY_SCANNED_ROWS: usize = 3;
    let rows_per_task = sheet.rows_per_task();
    let tasks = sheet.body.par_chunks(rows_per_task).enumerate();
    let flags = tasks.try_fold(Vec::new, |mut has_text: Vec<bool>, (task, rows)| {
        has_text.resize(sheet.names.len(), false);
        for (row, index) in rows.iter().zip(task * rows_per_task..) {
            let end =
                if index < FULLY_SCANNED_ROWS { row.text.len() } else { find_text_end(row.text) };
            flag_text_cells(row, end, &mut has_text);
        }
        sheet.resources.check_cancelled().map(|()| has_text)
    });
    let merge = |a: Vec<bool>, b: Vec<bool>| Ok(a.iter().zip(b).map(|(a, b)| a | b).collect());
    let has_text = flags.try_reduce_with(merge).transpose()?.unwrap_or_default();
    let is_declared =
        |j: usize| sheet.is_categorical(j) || headings::is_remark_heading(&sheet.names[j]);
    let candidates = columns.iter().copied().filter(|&j| has_text[j] || is_declared(j));
    let candidates: Vec<usize> = candidates.take(MAX_TEXT_COLUMNS).collect();
    let mut text_columns = Vec::new();
    for (&j, cells) in candidates.iter().zip(sheet.collect_columns(&candidates)?) {
        sheet.resources.check_cancelled()?;
        let (name, word_count) =
            (&sheet.names[j], cells.iter().filter(|cell| sheet.is_word(cell)).count());
        let number_count = cells.iter().filter(|cell| is_numeric(cell)).count();
        let has_label_heading = || headings::is_descriptor(name) || headings::is_id_heading(name);
        if is_declared(j)
            || word_count > 4 * number_count
            || (word_count >= number_count && has_label_heading())
        {
            text_columns.push(j);
        }
    }
    Ok(text_columns)
}

/// Returns the end of the last 32-byte block of a row that has a byte that no number has.
fn find_text_end(text: &str) -> usize {
    let is_text_byte = |b: u8| (b > b';' && b | 0x20 != b'e') | (b == b'/') | (b == b':');
    let mut blocks = text.as_bytes().chunks(32).enumerate();
    let last = blocks.rfind(|(_, bytes)| bytes.iter().fold(false, |any, &b| any | is_text_byte(b)));
    last.map_or(0, |(index, bytes)| index * 32 + bytes.len())
}

fn flag_text_cells(row: &Row, end: usize, has_text: &mut [bool]) {
    let (mut cells, mut column) = (row.cells(), 0);
    while cells.offset() < end && column < has_text.len() {
        if let zero_count @ 1.. = cells.skip_zeros(usize::MAX) {
            column += zero_count;
            continue;
        }
        if has_text[column] {
            cells.skip_cells(1);
        } else if cells.parse_bare_number(Decimal::Point).is_none() {
            let Some(cell) = cells.next() else { break };
            has_text[column] = is_text(&cell);
        }
        column += 1;
    }
}
