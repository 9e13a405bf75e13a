//! Long tables: one row for each amount of a taxon in a sample.

pub mod inference;
mod neon;
mod parser;
mod roles;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ordinate_core::{ColumnRole, DropReason, NameSet, ReadNote};
use rayon::prelude::*;

use self::parser::ParsedRows;
use self::roles::Roles;
use crate::draft::{Draft, assign_roles};
use crate::error::{Ambiguity, Result};
use crate::input::Data;
use crate::number::{is_missing, is_numeric};
use crate::records::{Record, sum_records};
use crate::sheet::{Sheet, describe_dropped_count};
use crate::spelling;
use crate::state::ReadState;

pub fn read_table<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    let Some(roles) = Roles::detect(sheet)? else { return Ok(None) };
    state.check_table_parameters(roles.format, &["long", "cover_scale", "recode"])?;
    let (sample, taxon) = (sheet.get_names(&roles.sample), sheet.get_names(&roles.taxon));
    let value = roles.value.map(|j| sheet.names[j].clone());
    if state.options.long.is_none() && (sample != ["sample"] || taxon != ["taxon"]) {
        state.notes.push(ReadNote::LongColumns { sample, taxon, value });
    }
    if roles.neon_product.is_some() {
        neon::drop_invalid_rows(sheet, &roles, &mut state.notes)?;
    }
    let ParsedRows { sample_ids, taxa, records, has_presence_codes } =
        parser::parse_rows(sheet, &roles, &mut state.notes)?;
    let other_columns: Vec<usize> = (0..sheet.names.len())
        .filter(|j| !sheet.names[*j].is_empty() && !roles.taxon.contains(j))
        .filter(|&j| roles.value != Some(j) && roles.sample != [j])
        .collect();
    let first_rows = select_first_rows(sheet, &records);
    let (varying, mut constant) = partition_varying(sheet, &first_rows, &records, &other_columns)?;
    let summed = sum_records(sample_ids, taxa, &records, state.resources)?;
    // Pooling visits, or reading one of several numeric columns, needs the caller's declaration.
    let is_numeric_column = |&j: &usize| is_numeric(&sheet.body[0].cell(j));
    if roles.is_guessed
        && !varying.is_empty()
        && (summed.duplicate_count > 0 || varying.iter().any(is_numeric_column))
    {
        let candidates = inference::list_key_candidates(sheet, &roles, &varying);
        return Err(Ambiguity::LongKey { varying: sheet.get_names(&varying), candidates }.into());
    }
    let notes = &mut state.notes;
    notes.extend(spelling::find_similar_names(summed.table.sample_ids(), NameSet::Samples));
    let row_count = summed.duplicate_count;
    notes.extend((row_count > 0).then_some(ReadNote::RowsSummed { row_count }));
    notes.extend(describe_dropped_count(summed.missing_count, DropReason::MissingAmount));
    let mut variables = first_rows.collect_variables(&constant)?;
    let is_filled: Vec<bool> =
        variables.iter().map(|v| v.cells.iter().any(|c| !c.is_empty() && !is_missing(c))).collect();
    let mut flags = is_filled.iter().chain(&is_filled).copied();
    variables.retain(|_| flags.next() == Some(true));
    constant.retain(|_| flags.next() == Some(true));
    let column_roles = [
        (&constant[..], ColumnRole::Metadata),
        (&roles.sample, ColumnRole::LongSample),
        (&roles.taxon, ColumnRole::LongTaxon),
        (roles.value.as_slice(), ColumnRole::LongValue),
    ];
    Ok(Some(Draft {
        variables,
        columns: assign_roles(std::mem::take(&mut sheet.names), &column_roles),
        has_presence_codes,
        effort_variable: roles.neon_product.and_then(|product| product.effort),
        ..Draft::new(roles.format, Data::Table(summed.table))
    }))
}

/// Returns the first row of each sample. `records` has one entry for each row.
fn select_first_rows<'a>(sheet: &Sheet<'a>, records: &[Record]) -> Sheet<'a> {
    let mut first_rows = Vec::new();
    for (index, record) in records.iter().enumerate() {
        if record.sample as usize == first_rows.len() {
            first_rows.push(sheet.body[index]);
        }
    }
    sheet.with_rows(first_rows)
}

/// Splits `columns` into those that vary within a sample and those that do not.
fn partition_varying(
    sheet: &Sheet,
    first_rows: &Sheet,
    records: &[Record],
    columns: &[usize],
) -> Result<(Vec<usize>, Vec<usize>)> {
    if columns.is_empty() {
        return Ok(Default::default());
    }
    let expected = first_rows.collect_columns(columns)?;
    let is_varying: Vec<AtomicBool> = columns.iter().map(|_| AtomicBool::new(false)).collect();
    let rows_per_task = sheet.rows_per_task();
    let tasks = sheet.body.par_chunks(rows_per_task).zip(records.par_chunks(rows_per_task));
    tasks.try_for_each(|(rows, records)| {
        for (row, record) in rows.iter().zip(records) {
            let (mut cells, mut next) = (row.cells(), 0);
            for ((&column, expected), is_varying) in columns.iter().zip(&expected).zip(&is_varying)
            {
                if !is_varying.load(Relaxed) {
                    let cell = cells.nth(column - next).unwrap_or_default();
                    if cell != expected[record.sample as usize] {
                        is_varying.store(true, Relaxed);
                    }
                    next = column + 1;
                }
            }
        }
        sheet.resources.check_cancelled()
    })?;
    let mut flags = is_varying.into_iter().map(AtomicBool::into_inner);
    Ok(columns.iter().partition(|_| flags.next() == Some(true)))
}
