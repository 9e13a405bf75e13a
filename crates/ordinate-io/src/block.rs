//! Parses the numeric columns of a sheet, in parallel.

use std::ops::Range;

use ordinate_core::{Table, TableBuilder};
use rayon::prelude::*;

use crate::codes::{self, Amount};
use crate::error::{MemoryDimension, Result};
use crate::grid::{Cells, Row};
use crate::limits;
use crate::options::Decimal;
use crate::resources::TABLE_CELL_BYTES;
use crate::sheet::Sheet;

/// Some columns of a sheet, to be parsed as numbers.
pub struct Block<'s, 'a> {
    sheet: &'s Sheet<'a>,
    /// The columns, as contiguous ranges.
    runs: Vec<Range<usize>>,
    decimal: Decimal,
    /// Whether the cells are short numbers without long runs of zeros, which parse best in batches.
    is_batched: bool,
    /// Whether numbers may be codes, which rules out the fast paths.
    has_codes: bool,
}

/// What some rows hold besides their non-zero numbers.
#[derive(Clone, Copy, Default)]
pub struct CellStatistics {
    has_zeros: bool,
    pub has_presence_codes: bool,
    /// The blank cells that were read as zero.
    pub blank_count: usize,
    /// The line of the first row that ends early.
    first_short_line: Option<u32>,
    /// The blanks that such rows omit.
    omitted_count: usize,
}

/// The non-zero cells of some rows, in CSR form.
#[derive(Clone, Default)]
struct Chunk {
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    statistics: CellStatistics,
}

impl<'s, 'a> Block<'s, 'a> {
    /// `columns` are in ascending order.
    pub fn new(sheet: &'s Sheet<'a>, columns: &[usize]) -> Result<Self> {
        let runs = columns.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
        let (mut short_count, mut nonzero_count, mut cell_count) = (0, 0, 0);
        for row in sheet.body.iter().step_by(sheet.body.len().div_ceil(4)) {
            for cell in row.cells().skip(columns.first().copied().unwrap_or(0)).take(64) {
                cell_count += 1;
                short_count += usize::from((1..=8).contains(&cell.len()) && !cell.starts_with('-'));
                nonzero_count += usize::from(!matches!(&*cell, "0" | "0.0"));
            }
        }
        let has_codes = codes::has_codes(sheet.options);
        let is_batched =
            !has_codes && short_count * 10 > cell_count * 9 && nonzero_count * 6 > cell_count;
        let decimal = sheet.detect_decimal(columns)?;
        Ok(Self { sheet, runs: runs.collect(), decimal, is_batched, has_codes })
    }

    /// Parses a table with the given row names. Blanks are missing, unless `allows_absences` and
    /// no cell is zero.
    pub fn parse_table(
        &self,
        row_names: Vec<String>,
        allows_absences: bool,
    ) -> Result<(Table<'static>, CellStatistics)> {
        let (table, statistics) = self.parse_sparse(row_names, 0.0)?;
        let CellStatistics { blank_count, omitted_count, .. } = statistics;
        let blanks_are_absences = allows_absences && !statistics.has_zeros;
        // A row may end early only in a table that has other blanks for its absences.
        let allows_short_rows = blanks_are_absences && blank_count > omitted_count;
        if let Some(line) = statistics.first_short_line.filter(|_| !allows_short_rows) {
            let index = self.sheet.body.partition_point(|row| row.line < line);
            return Err(self.sheet.create_ragged_error(&self.sheet.body[index]));
        }
        if blanks_are_absences || blank_count == 0 {
            return Ok((table, statistics));
        }
        limits::check_implied_cells(blank_count, table.values().len())?;
        let row_names = table.sample_ids().to_vec();
        self.sheet.resources.release(table.values().len() * TABLE_CELL_BYTES);
        drop(table);
        self.parse_sparse(row_names, f64::NAN)
    }

    /// Parses every cell, in row-major order. Blanks, and cells that a short row omits, are NaN.
    pub fn parse_dense(&self, dimension: MemoryDimension) -> Result<Vec<f64>> {
        let column_count: usize = self.runs.iter().map(Range::len).sum();
        let (sheet, cell_count) = (self.sheet, column_count * self.sheet.body.len());
        sheet.resources.reserve(cell_count * size_of::<f64>(), dimension)?;
        let mut values = vec![0.0; cell_count];
        let rows_per_task = sheet.rows_per_task();
        let outputs = values.par_chunks_mut(column_count.max(1) * rows_per_task);
        let parse_rows = |(output, rows): (&mut [f64], &[Row])| {
            sheet.resources.check_cancelled()?;
            output.chunks_mut(column_count).zip(rows).try_for_each(|(output, row)| {
                let emit = |index: usize, value| output[index] = value;
                self.parse_row(row, f64::NAN, &mut CellStatistics::default(), emit)
            })
        };
        let tasks = outputs.zip(sheet.body.par_chunks(rows_per_task));
        tasks.find_map_first(|task| parse_rows(task).err()).map_or(Ok(values), Err)
    }

    /// Parses a few chunks at a time, so that their buffers stay in cache and are reused.
    fn parse_sparse(
        &self,
        row_names: Vec<String>,
        blank_value: f64,
    ) -> Result<(Table<'static>, CellStatistics)> {
        let column_names = self.runs.iter().flat_map(|run| &self.sheet.names[run.clone()]);
        let mut builder = TableBuilder::new(column_names.cloned().collect());
        let (mut row_names, mut total) = (row_names.into_iter(), CellStatistics::default());
        let (rows_per_task, resources) = (self.sheet.rows_per_task(), self.sheet.resources);
        let mut chunks = vec![Chunk::default(); 4 * rayon::current_num_threads()];
        let (mut cell_count, mut checked_count) = (0, 1 << 20);
        let batch_size = rows_per_task * chunks.len();
        for (batch_index, rows) in self.sheet.body.chunks(batch_size).enumerate() {
            if batch_index == 1 {
                // One allocation, extrapolated from the first batch, can use huge pages.
                let row_count = self.sheet.body.len();
                let estimate = (cell_count / batch_size + 1) * row_count / 8 * 9;
                let estimate = estimate.min(self.sheet.text.len() / 2);
                let (bytes, dimension) =
                    (3 * estimate * TABLE_CELL_BYTES, MemoryDimension::Cells(estimate));
                if resources.check_capacity(bytes, dimension).is_ok() {
                    builder.reserve(estimate.saturating_sub(cell_count));
                }
            }
            let tasks = rows.par_chunks(rows_per_task).zip(&mut chunks);
            let outcomes: Vec<_> =
                tasks.map(|(rows, chunk)| self.fill_chunk(chunk, rows, blank_value)).collect();
            for (outcome, chunk) in outcomes.into_iter().zip(&chunks) {
                outcome?;
                let Chunk { offsets, columns, values, statistics } = chunk;
                cell_count += values.len();
                let dimension = MemoryDimension::Cells(cell_count);
                resources.reserve(values.len() * TABLE_CELL_BYTES, dimension)?;
                // The builder grows by doubling.
                if cell_count > checked_count {
                    resources.check_capacity(cell_count * 2 * TABLE_CELL_BYTES, dimension)?;
                    checked_count = cell_count * 3 / 2;
                }
                for (&[start, end], name) in offsets.array_windows().zip(row_names.by_ref()) {
                    let (columns, values) = (&columns[start..end], &values[start..end]);
                    builder.push_row(name, ordinate_core::Row { columns, values });
                }
                total.has_zeros |= statistics.has_zeros;
                total.has_presence_codes |= statistics.has_presence_codes;
                total.blank_count += statistics.blank_count;
                total.omitted_count += statistics.omitted_count;
                total.first_short_line = total.first_short_line.or(statistics.first_short_line);
            }
        }
        Ok((builder.finish(), total))
    }

    fn fill_chunk(&self, chunk: &mut Chunk, rows: &[Row], blank_value: f64) -> Result<()> {
        // Local buffers avoid false sharing between threads.
        let Chunk { mut offsets, mut columns, mut values, .. } = std::mem::take(chunk);
        let mut statistics = CellStatistics::default();
        offsets.splice(.., [0]);
        columns.clear();
        values.clear();
        for row in rows {
            self.parse_row(row, blank_value, &mut statistics, |index, value| {
                columns.push(index as u32);
                values.push(value);
            })?;
            offsets.push(values.len());
        }
        *chunk = Chunk { offsets, columns, values, statistics };
        Ok(())
    }

    /// Calls `emit` with the index in the block and the value of each non-zero cell.
    #[inline]
    fn parse_row(
        &self,
        row: &Row,
        blank_value: f64,
        statistics: &mut CellStatistics,
        mut emit: impl FnMut(usize, f64),
    ) -> Result<()> {
        let mut cells = row.cells();
        let (mut column, mut run_offset) = (0, 0);
        for run in &self.runs {
            cells.skip_cells(run.start - column);
            column = run.start;
            while column < run.end {
                let index = run_offset + column - run.start;
                if self.is_batched {
                    let emit = |offset, value| emit(index + offset, value);
                    let (parsed_count, nonzero_count) =
                        cells.parse_short_numbers(run.end - column, self.decimal, emit);
                    statistics.has_zeros |= nonzero_count < parsed_count;
                    column += parsed_count;
                    if parsed_count > 0 {
                        continue;
                    }
                }
                let (value, count) =
                    self.parse_next(&mut cells, row, column..run.end, statistics)?;
                match value {
                    Some(0.0) => statistics.has_zeros = true,
                    Some(value) => emit(index, value),
                    None if blank_value == 0.0 => statistics.blank_count += count,
                    None => (index..index + count).for_each(|index| emit(index, blank_value)),
                }
                column += count;
            }
            run_offset += run.len();
        }
        cells.skip_cells(self.sheet.names.len() - column);
        if cells.any(|cell| !cell.is_empty()) {
            return Err(self.sheet.create_ragged_error(row));
        }
        Ok(())
    }

    /// Returns the next value, or `None` for a blank, and how many of `columns` hold it.
    #[inline(always)]
    fn parse_next(
        &self,
        cells: &mut Cells,
        row: &Row,
        columns: Range<usize>,
        statistics: &mut CellStatistics,
    ) -> Result<(Option<f64>, usize)> {
        if !self.has_codes {
            if let zero_count @ 1.. = cells.skip_zeros(columns.len()) {
                return Ok((Some(0.0), zero_count));
            }
            if let Some(value) = cells.parse_bare_number(self.decimal) {
                return Ok((Some(value), 1));
            }
            if let blank_count @ 1.. = cells.skip_blanks(columns.len()) {
                return Ok((None, blank_count));
            }
        }
        match self.sheet.parse_amount(cells, self.decimal) {
            Some(Ok(Amount::Value(value))) => Ok((Some(value), 1)),
            Some(Ok(Amount::Blank)) => Ok((None, 1)),
            Some(Ok(Amount::Presence)) => {
                statistics.has_presence_codes = true;
                Ok((Some(1.0), 1))
            }
            Some(Err(fault)) => Err(self.sheet.create_cell_error(row, columns.start, fault)),
            None => {
                statistics.first_short_line.get_or_insert(row.line);
                statistics.omitted_count += columns.len();
                Ok((None, columns.len()))
            }
        }
    }
}
