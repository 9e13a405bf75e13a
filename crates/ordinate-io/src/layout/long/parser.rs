//! Parses the rows of a long table as records, in parallel.

use std::borrow::Cow;

use ordinate_core::{DropReason, ReadNote};
use rayon::prelude::*;

use super::roles::Roles;
use crate::codes::{self, Amount};
use crate::error::{Axis, CellFault, MemoryDimension, NoData, Problem, Result};
use crate::grid::Row;
use crate::interner::Interner;
use crate::number::{is_formula_error, is_missing, is_numeric, is_vacant};
use crate::options::Decimal;
use crate::records::{Record, allocate_records};
use crate::resources::NAME_OVERHEAD_BYTES;
use crate::sheet::{Sheet, describe_dropped_count};
use crate::{headings, limits, names};

/// The taxon of a row that only adds its sample, or the sample of a row that adds nothing.
const NO_INDEX: u32 = u32::MAX;
/// Separates the parts of a key until it is displayed, so that `a_b`, `c` differs from `a`, `b_c`.
const KEY_SEPARATOR: &str = "\0";

pub struct ParsedRows {
    /// In order of first appearance, as are the taxa.
    pub sample_ids: Vec<String>,
    pub taxa: Vec<String>,
    /// One for each row that remains in the sheet.
    pub records: Vec<Record>,
    pub has_presence_codes: bool,
}

/// The keys and counts of some rows.
#[derive(Default)]
struct Chunk<'a> {
    samples: Interner<'a>,
    taxa: Interner<'a>,
    missing_taxon_count: usize,
    filler_count: usize,
    has_presence_codes: bool,
}

/// Removes a first row of units, final rows of totals and filler rows from the sheet.
pub fn parse_rows(
    sheet: &mut Sheet,
    roles: &Roles,
    notes: &mut Vec<ReadNote>,
) -> Result<ParsedRows> {
    let mut total_count = 0;
    while sheet.body.len() > 1
        && sheet.body.pop_if(|row| headings::is_total(&row.label())).is_some()
    {
        total_count += 1;
    }
    let is_unit_row = |row: &Row| {
        row.cell(roles.sample[0]).is_empty() && !row.cells().any(|cell| is_numeric(&cell))
    };
    if sheet.body.len() > 1 && is_unit_row(&sheet.body[0]) {
        sheet.body.remove(0);
    }
    let row_count = sheet.body.len();
    sheet.resources.reserve(row_count * size_of::<Record>(), MemoryDimension::Rows(row_count))?;
    let parser = RowParser::new(sheet, roles)?;
    let mut records = allocate_records(row_count);
    // Each chunk interns the taxa again, so chunks are few.
    let chunk_size = row_count.div_ceil(rayon::current_num_threads()).max(sheet.rows_per_task());
    let tasks = sheet.body.par_chunks(chunk_size).zip(records.par_chunks_mut(chunk_size));
    let chunks: Vec<_> = tasks.map(|(rows, records)| parser.parse_chunk(rows, records)).collect();
    let mut all = Chunk::default();
    for (chunk, records) in chunks.into_iter().zip(records.chunks_mut(chunk_size)) {
        let chunk = chunk?;
        sheet.resources.check_cancelled()?;
        all.missing_taxon_count += chunk.missing_taxon_count;
        all.filler_count += chunk.filler_count;
        all.has_presence_codes |= chunk.has_presence_codes;
        let is_normalized = |id: &Cow<str>| names::normalize_spacing(id) == *id;
        let sample_indices: Vec<u32> =
            if all.samples.names.is_empty() && chunk.samples.names.iter().all(is_normalized) {
                all.samples = chunk.samples;
                (0..all.samples.names.len() as u32).collect()
            } else {
                chunk
                    .samples
                    .names
                    .into_iter()
                    .map(|id| all.samples.intern(normalize_key(id)))
                    .collect()
            };
        let intern_taxon = |name: Cow<'_, str>| match headings::is_total_of_taxa(&name) {
            true => NO_INDEX,
            false => all.taxa.intern(normalize_key(name).into_owned().into()),
        };
        let taxon_indices: Vec<u32> = chunk.taxa.names.into_iter().map(intern_taxon).collect();
        limits::check_shape(all.samples.names.len(), all.taxa.names.len())?;
        let renumber_records = |records: &mut [Record]| {
            let mut total_count = 0;
            for record in records {
                record.sample =
                    sample_indices.get(record.sample as usize).copied().unwrap_or(NO_INDEX);
                if let Some(&taxon) = taxon_indices.get(record.taxon as usize) {
                    record.taxon = taxon;
                    total_count += usize::from(taxon == NO_INDEX);
                }
            }
            total_count
        };
        total_count +=
            records.par_chunks_mut(sheet.rows_per_task()).map(renumber_records).sum::<usize>();
    }
    if all.filler_count == row_count {
        return Err(NoData::AllZero.into());
    } else if all.filler_count > 0 {
        sheet.extract_rows(|index, _| records[index].sample == NO_INDEX);
        records.retain(|record| record.sample != NO_INDEX);
    }
    notes.extend(describe_dropped_count(all.filler_count, DropReason::Filler));
    notes.extend(describe_dropped_count(all.missing_taxon_count, DropReason::MissingTaxon));
    notes.extend(describe_dropped_count(total_count, DropReason::Summary));
    let (sample_ids, taxa) =
        (format_keys(&all.samples, Axis::Sample)?, format_keys(&all.taxa, Axis::Taxon)?);
    Ok(ParsedRows { sample_ids, taxa, records, has_presence_codes: all.has_presence_codes })
}

fn normalize_key(key: Cow<str>) -> Cow<str> {
    match key {
        Cow::Borrowed(key) => names::normalize_spacing(key),
        Cow::Owned(key) => names::normalize_spacing(&key).into_owned().into(),
    }
}

fn format_keys(keys: &Interner, axis: Axis) -> Result<Vec<String>> {
    let (mut names, mut is_changed) = (Vec::with_capacity(keys.names.len()), false);
    for key in &keys.names {
        let mut name = names::parse_name(key)?;
        if name.contains('\0') {
            name = name.replace(KEY_SEPARATOR, "_");
        }
        is_changed |= name != *key;
        names.push(name);
    }
    if is_changed && let Some([_, index]) = names::find_duplicate(&names) {
        return Err(Problem::KeyCollision { axis, name: names.swap_remove(index) });
    }
    Ok(names)
}

/// Whether a part of a sample key is missing. `na` and `null` may be names.
#[inline]
fn is_missing_key(part: &str) -> bool {
    matches!(part, "" | "NA" | "<NA>" | "#N/A" | "NaN")
}

struct RowParser<'s, 'a> {
    sheet: &'s Sheet<'a>,
    roles: &'s Roles,
    decimal: Decimal,
    has_codes: bool,
    /// The columns to read, in ascending order, each with its index among the parts of the keys,
    /// or `None` for the amount.
    columns: Vec<(usize, Option<usize>)>,
}

impl<'s, 'a> RowParser<'s, 'a> {
    fn new(sheet: &'s Sheet<'a>, roles: &'s Roles) -> Result<Self> {
        let keys =
            roles.sample.iter().chain(&roles.taxon).enumerate().map(|(part, &j)| (j, Some(part)));
        let mut columns: Vec<_> = keys.chain(roles.value.map(|j| (j, None))).collect();
        columns.sort_unstable();
        let decimal = sheet.detect_decimal(roles.value.as_slice())?;
        Ok(Self { sheet, roles, decimal, has_codes: codes::has_codes(sheet.options), columns })
    }

    fn parse_chunk(&self, rows: &[Row<'a>], records: &mut [Record]) -> Result<Chunk<'a>> {
        const BATCH_ROW_COUNT: usize = 1 << 12;
        let mut chunk = Chunk::default();
        let mut parts = vec![Cow::Borrowed(""); self.roles.sample.len() + self.roles.taxon.len()];
        let (mut sample, mut reserved_count) = (0, 0);
        for (rows, records) in rows.chunks(BATCH_ROW_COUNT).zip(records.chunks_mut(BATCH_ROW_COUNT))
        {
            for (row, record) in rows.iter().zip(records) {
                if let Err(problem) = self
                    .parse_row(row, &mut parts, &mut sample, &mut chunk)
                    .map(|parsed| *record = parsed)
                {
                    if !self.is_filler(row) {
                        return Err(*problem);
                    }
                    *record = Record { sample: NO_INDEX, taxon: NO_INDEX, value: 0.0 };
                    chunk.filler_count += 1;
                }
            }
            // Each name is interned for its chunk and for the table, and then copied.
            let name_count = chunk.samples.names.len() + chunk.taxa.names.len();
            let bytes = (name_count - reserved_count) * 2 * NAME_OVERHEAD_BYTES;
            self.sheet.resources.reserve(bytes, MemoryDimension::Rows(self.sheet.body.len()))?;
            reserved_count = name_count;
        }
        Ok(chunk)
    }

    /// `sample` is the index of the previous row's sample, which most rows share.
    #[inline(always)]
    fn parse_row(
        &self,
        row: &Row<'a>,
        parts: &mut [Cow<'a, str>],
        sample: &mut u32,
        chunk: &mut Chunk<'a>,
    ) -> Result<Record, Box<Problem>> {
        let value = self.split_row(row, parts, &mut chunk.has_presence_codes)?;
        let roles = self.roles;
        let create_error =
            |column, fault| Box::new(self.sheet.create_cell_error(row, column, fault));
        for (index, part) in
            parts.iter().enumerate().filter(|(_, part)| part.len() <= 4 || part.starts_with('#'))
        {
            if is_formula_error(part) {
                let column = roles.sample.iter().chain(&roles.taxon).nth(index);
                return Err(create_error(
                    *column.unwrap_or(&0),
                    codes::classify_formula_error(part),
                ));
            } else if index < roles.sample.len()
                && is_missing_key(part)
                && !(index == 0 && roles.allows_missing_event)
            {
                return Err(create_error(roles.sample[index], CellFault::MissingKey(Axis::Sample)));
            }
        }
        let (id, name) = parts.split_at_mut(roles.sample.len());
        let mut taxon = NO_INDEX;
        if name.iter().any(|part| !part.is_empty() && !is_missing(part)) {
            taxon = chunk.taxa.intern(join_key(name));
        } else if value.abs() > 0.0 {
            if name[0].is_empty() && !roles.allows_missing_taxon && roles.value.is_some() {
                return Err(create_error(roles.taxon[0], CellFault::MissingKey(Axis::Taxon)));
            }
            chunk.missing_taxon_count += 1;
        }
        let id = join_key(id);
        if chunk.samples.names.get(*sample as usize) != Some(&id) {
            *sample = chunk.samples.intern(id);
        }
        Ok(Record { sample: *sample, taxon, value })
    }

    /// Stores the parts of a row's keys in `parts`, and returns its amount.
    #[inline(always)]
    fn split_row(
        &self,
        row: &Row<'a>,
        parts: &mut [Cow<'a, str>],
        has_presence_codes: &mut bool,
    ) -> Result<f64, Box<Problem>> {
        let (mut cells, mut next, mut value) = (row.cells(), 0, 1.0);
        let create_ragged_error = || Box::new(self.sheet.create_ragged_error(row));
        for &(column, part) in &self.columns {
            cells.skip_cells(column - next);
            next = column + 1;
            if let Some(part) = part {
                parts[part] = cells.next().ok_or_else(create_ragged_error)?;
            } else if !self.has_codes
                && let Some(number) = cells.parse_bare_number(self.decimal)
            {
                value = number;
            } else {
                let amount = self
                    .sheet
                    .parse_amount(&mut cells, self.decimal)
                    .ok_or_else(create_ragged_error)?;
                value = match amount
                    .map_err(|fault| self.sheet.create_cell_error(row, column, fault))?
                {
                    Amount::Value(value) => value,
                    Amount::Blank => f64::NAN,
                    Amount::Presence => {
                        *has_presence_codes = true;
                        1.0
                    }
                };
            }
        }
        cells.skip_cells(self.sheet.names.len() - next);
        if cells.any(|cell| !cell.is_empty()) {
            return Err(create_ragged_error());
        }
        Ok(value)
    }

    /// Whether a row has no sample, taxon or amount, as where formulas extend below the data.
    #[cold]
    fn is_filler(&self, row: &Row) -> bool {
        self.columns.iter().map(|&(column, _)| row.cell(column)).all(|cell| is_vacant(&cell))
    }
}

#[inline]
fn join_key<'a>(parts: &mut [Cow<'a, str>]) -> Cow<'a, str> {
    match parts {
        [only] => std::mem::take(only),
        _ => parts.join(KEY_SEPARATOR).into(),
    }
}
