//! Converts a stream of workbook cells to CSV, with numbers bare, text quoted and merged cells
//! filled.

use std::collections::BTreeMap;
use std::fmt::Write;

use calamine::{Data, Dimensions, ExcelDateTime};
use foldhash::HashMap;

use crate::error::{MemoryDimension, Problem, Result};
use crate::limits;
use crate::resources::Resources;

pub const FORMAT_NAME: &str = "workbook";

pub struct CsvBuilder<'a> {
    text: String,
    /// The row that `row_cells` belong to.
    row: u32,
    row_cells: Vec<(u32, Data)>,
    /// The last cell of each merged range, by its first cell.
    merged_ranges: HashMap<(u32, u32), (u32, u32)>,
    /// The last row and the value of each column that a merged range covers.
    merged_values: BTreeMap<u32, (u32, Data)>,
    /// The last column of any row so far. Shorter rows are padded, as a spreadsheet pads CSV.
    last_column: u32,
    cell_count: usize,
    implied_count: usize,
    resources: &'a Resources<'a>,
}

impl<'a> CsvBuilder<'a> {
    pub fn new(merged_ranges: &[Dimensions], resources: &'a Resources<'a>) -> Self {
        Self {
            text: String::new(),
            row: 0,
            row_cells: Vec::new(),
            merged_ranges: merged_ranges.iter().map(|range| (range.start, range.end)).collect(),
            merged_values: BTreeMap::new(),
            last_column: 0,
            cell_count: 0,
            implied_count: 0,
            resources,
        }
    }

    /// Adds a non-empty cell. Cells must come in row-major order.
    pub fn push_cell(&mut self, (row, column): (u32, u32), cell: Data) -> Result<()> {
        if self.row_cells.last().is_some_and(|last| (row, column) <= (self.row, last.0)) {
            return Err(Problem::damaged(FORMAT_NAME, "its cells are out of order"));
        }
        if row > self.row {
            self.write_row()?;
            self.write_padding('\n', row - self.row)?;
            self.row = row;
        }
        self.cell_count += 1;
        self.row_cells.push((column, cell));
        Ok(())
    }

    pub fn finish(mut self) -> Result<String> {
        self.write_row()?;
        Ok(self.text)
    }

    fn fill_merged_cells(&mut self) -> Result<()> {
        self.merged_values.retain(|_, (last_row, _)| *last_row >= self.row);
        // A row's only cell is a title or a footnote, which stays one cell.
        let is_title = self.row_cells.len() == 1 && self.merged_values.is_empty();
        for (column, cell) in &self.row_cells {
            match self.merged_ranges.get(&(self.row, *column)) {
                Some(&(last_row, last_column)) if !is_title || last_column == *column => {
                    self.implied_count += last_column.saturating_sub(*column) as usize * 10;
                    limits::check_implied_cells(self.implied_count / 10, self.cell_count)?;
                    let copies = (*column..=last_column).map(|c| (c, (last_row, cell.clone())));
                    self.merged_values.extend(copies);
                }
                _ => {}
            }
        }
        if !self.merged_values.is_empty() {
            self.implied_count += self.merged_values.len();
            let copies = self.merged_values.iter().map(|(&c, (_, cell))| (c, cell.clone()));
            self.row_cells.extend(copies);
            // The sort is stable, so a cell's own value takes precedence.
            self.row_cells.sort_by_key(|cell| cell.0);
            self.row_cells.dedup_by_key(|cell| cell.0);
        }
        Ok(())
    }

    fn write_row(&mut self) -> Result<()> {
        if !self.merged_ranges.is_empty() {
            self.fill_merged_cells()?;
        }
        let (start, mut cells) = (self.text.len(), std::mem::take(&mut self.row_cells));
        let mut previous_column = 0;
        for (column, cell) in cells.drain(..) {
            self.write_padding(',', column - std::mem::replace(&mut previous_column, column))?;
            write_cell(&mut self.text, &cell)?;
            // One shared string can fill any number of cells.
            limits::check_implied_cells(self.text.len() / 100, self.cell_count)?;
        }
        (self.row_cells, self.last_column) = (cells, self.last_column.max(previous_column));
        self.write_padding(',', self.last_column - previous_column)?;
        self.resources.reserve(self.text.len() - start + 1, MemoryDimension::Cells(self.cell_count))
    }

    fn write_padding(&mut self, character: char, count: u32) -> Result<()> {
        self.implied_count += count as usize;
        limits::check_implied_cells(self.implied_count / 10, self.cell_count)?;
        self.text.extend(std::iter::repeat_n(character, count as usize));
        Ok(())
    }
}

fn write_cell(text: &mut String, cell: &Data) -> Result<()> {
    // Writing to a string cannot fail.
    let _ = match cell {
        Data::Int(_) | Data::Float(_) => write!(text, "{cell}"),
        Data::Bool(value) => write!(text, "{}", if *value { "TRUE" } else { "FALSE" }),
        Data::DateTime(date) => write!(text, "{}", format_date(date)),
        other => {
            let cell = other.to_string().replace('"', "\"\"").replace(['\r', '\n'], " ");
            limits::check_cell_length(&cell)?;
            write!(text, "\"{cell}\"")
        }
    };
    Ok(())
}

/// Formats a date or a time in ISO 8601.
fn format_date(date: &ExcelDateTime) -> String {
    /// Excel's serial number of the year 10000.
    const MAX_SERIAL_DAY: f64 = 2_958_466.0;
    if date.is_duration() || !(0.0..MAX_SERIAL_DAY).contains(&date.as_f64()) {
        return date.as_f64().to_string();
    }
    let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
    let (day, time) =
        (format!("{year}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
    match (date.as_f64() < 1.0, time == "00:00:00") {
        (true, _) => time,
        (false, true) => day,
        (false, false) => format!("{day} {time}"),
    }
}
