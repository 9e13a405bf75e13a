//! Rows under a header, without the surrounding titles, comments and footnotes.

use std::borrow::Cow;
use std::sync::Arc;

use ordinate_core::{DropReason, ReadNote};
use rayon::prelude::*;

use crate::codes::{self, Amount};
use crate::decimal_detection::detect_decimal;
use crate::error::*;
use crate::grid::{Cells, Delimiter, Grid, Row};
use crate::header::{self, Header};
use crate::number::{is_formula_error, is_word};
use crate::options::{Decimal, ReadOptions};
use crate::resources::{NAME_OVERHEAD_BYTES, Resources};
use crate::variables::*;
use crate::{limits, names};

/// The amount of text that one parallel task processes.
const TASK_BYTES: usize = 1 << 17;

/// A grid whose header is known.
#[derive(Clone)]
pub struct Sheet<'a> {
    /// The whole file.
    pub text: &'a str,
    /// The rows above the header.
    pub preamble: Vec<Row<'a>>,
    /// Each column's name, which is empty where the header has none.
    pub names: Vec<String>,
    pub has_header: bool,
    /// At least one row.
    pub body: Vec<Row<'a>>,
    /// The type that the file declares for each column; empty if it declares none.
    pub declared_types: Vec<Option<DeclaredType>>,
    /// Each column's scheme in a file with QIIME 2 directives; otherwise empty.
    missing_schemes: Vec<MissingScheme>,
    pub is_workbook: bool,
    pub options: &'a ReadOptions,
    pub resources: &'a Resources<'a>,
}

/// Creates the note on rows that were dropped, if there are any.
pub fn describe_dropped_rows(rows: &[Row], reason: DropReason) -> Option<ReadNote> {
    const MAX_LABELS: usize = 100;
    let labels = rows.iter().take(MAX_LABELS).map(|row| row.label().chars().take(60).collect());
    let note = ReadNote::RowsDropped { reason, row_count: rows.len(), labels: labels.collect() };
    (!rows.is_empty()).then_some(note)
}

/// Creates the note on `row_count` unnamed rows that were dropped, if there are any.
pub fn describe_dropped_count(row_count: usize, reason: DropReason) -> Option<ReadNote> {
    (row_count > 0).then_some(ReadNote::RowsDropped { reason, row_count, labels: Vec::new() })
}

impl<'a> Sheet<'a> {
    /// Detects the header.
    pub fn new(
        grid: Grid<'a>,
        options: &'a ReadOptions,
        resources: &'a Resources<'a>,
        notes: &mut Vec<ReadNote>,
    ) -> Result<Self> {
        let header = header::find_header(&grid.rows, options.header)?;
        let sheet = Self::with_header(grid, header, options, resources, notes)?;
        notes.extend((!header.has_names).then_some(ReadNote::HeaderGenerated {}));
        let titles: Vec<Row> =
            sheet.preamble.iter().filter(|row| !row.starts_with_hash()).copied().collect();
        notes.extend(describe_dropped_rows(&titles, DropReason::Title));
        Ok(sheet)
    }

    pub fn with_header(
        grid: Grid<'a>,
        Header { row_index, has_names }: Header,
        options: &'a ReadOptions,
        resources: &'a Resources<'a>,
        notes: &mut Vec<ReadNote>,
    ) -> Result<Self> {
        let mut body = grid.rows;
        let top = body[row_index];
        let mut preamble: Vec<Row> = body.drain(..row_index + usize::from(has_names)).collect();
        preamble.truncate(row_index);
        let index_row = (body.len() > 1 && header::is_index_name(&body[0])).then(|| body.remove(0));
        let column_count = top.cell_count();
        limits::check_count(column_count, limits::MAX_TAXA, "columns")?;
        // The names are stored in the sheet and in the table.
        let name_bytes = 2 * (top.text.len() + column_count * NAME_OVERHEAD_BYTES);
        resources.reserve(name_bytes, MemoryDimension::Columns(column_count))?;
        let mut names = match has_names {
            true => header::parse_column_names(&top, &body)?,
            false => header::generate_column_names(&body)?,
        };
        if let Some(row) = index_row {
            names[0] = names::parse_name(&row.label())?;
        }
        limits::check_implied_cells(body.len().saturating_mul(names.len()), grid.text.len())?;
        let mut sheet = Self {
            text: grid.text,
            preamble,
            names,
            has_header: has_names,
            body,
            declared_types: Vec::new(),
            missing_schemes: Vec::new(),
            is_workbook: grid.is_workbook,
            options,
            resources,
        };
        if let Some(column) = sheet.names.iter().position(|name| is_formula_error(name)) {
            let fault = codes::classify_formula_error(&sheet.names[column]);
            return Err(sheet.create_cell_error(&top, column, fault));
        }
        let has_directives = sheet.parse_directives();
        // Concatenated files repeat their header.
        let is_skipped =
            |row: &Row| is_comment(row, has_directives) || has_names && row.text == top.text;
        if sheet.body.par_chunks(1 << 14).any(|rows| rows.iter().any(is_skipped)) {
            sheet.body.retain(|row| !is_skipped(row));
        }
        sheet.drop_footnotes(notes);
        if sheet.body.is_empty() {
            return Err(NoData::NoRows { header_line: top.line }.into());
        }
        Ok(sheet)
    }

    /// Applies QIIME 2's `#q2:types` and `#q2:missing` rows, and returns whether there are any.
    fn parse_directives(&mut self) -> bool {
        let directives = self.body.iter().take_while(|row| header::is_directive(row));
        for row in directives {
            self.missing_schemes.resize(self.names.len(), MissingScheme::Blank);
            self.declared_types.resize(self.names.len(), None);
            for (j, cell) in row.cells().enumerate().take(self.names.len()) {
                match cell.to_lowercase().as_str() {
                    "numeric" => self.declared_types[j] = Some(DeclaredType::Numeric),
                    "categorical" => self.declared_types[j] = Some(DeclaredType::Categorical),
                    "insdc:missing" => self.missing_schemes[j] = MissingScheme::Insdc,
                    "no-missing" | "q2:error" => self.missing_schemes[j] = MissingScheme::NoMissing,
                    _ => {}
                }
            }
        }
        !self.missing_schemes.is_empty()
    }

    /// Drops final rows that hold one cell and are set off from the table.
    fn drop_footnotes(&mut self, notes: &mut Vec<ReadNote>) {
        let has_one_cell = |row: &&Row| row.filled_cells().nth(1).is_none();
        let start = self.body.len() - self.body.iter().rev().take_while(has_one_cell).count();
        let is_set_off = |row: &Row| {
            row.follows_blank || (row.cells().nth(1).is_none() && row.label().contains(' '))
        };
        let first = (start..self.body.len()).find(|&i| is_set_off(&self.body[i]));
        if let Some(first) = first.filter(|&first| first > 0 && self.names.len() > 1) {
            notes.extend(describe_dropped_rows(&self.body.split_off(first), DropReason::Footnote));
        }
    }

    /// Returns the same columns over other rows, of which there is at least one.
    pub fn with_rows(&self, body: Vec<Row<'a>>) -> Self {
        Self {
            preamble: self.preamble.clone(),
            names: self.names.clone(),
            body,
            declared_types: self.declared_types.clone(),
            missing_schemes: self.missing_schemes.clone(),
            ..*self
        }
    }

    /// Removes and returns the rows that satisfy `predicate`, unless all do.
    pub fn extract_rows(
        &mut self,
        mut predicate: impl FnMut(usize, &Row<'a>) -> bool,
    ) -> Vec<Row<'a>> {
        let mut indices = 0..;
        let is_extracted = |row: &mut Row<'a>| indices.next().is_some_and(|i| predicate(i, row));
        let mut extracted: Vec<Row> = self.body.extract_if(.., is_extracted).collect();
        if self.body.is_empty() {
            std::mem::swap(&mut self.body, &mut extracted);
        }
        extracted
    }

    /// The number of rows that one parallel task processes.
    pub fn rows_per_task(&self) -> usize {
        TASK_BYTES.div_ceil(self.body[self.body.len() / 2].text.len())
    }

    pub fn is_categorical(&self, column: usize) -> bool {
        self.declared_types.get(column) == Some(&Some(DeclaredType::Categorical))
    }

    /// Whether a cell is text that is neither a code for an amount nor recoded by the caller.
    pub fn is_word(&self, cell: &str) -> bool {
        is_word(cell) && codes::find_recoded(self.options, |code| code == cell).is_none()
    }

    /// Returns the first column that has a name or a cell, since a table may be indented.
    pub fn find_first_column(&self) -> usize {
        let named = self.names.iter().position(|name| !name.is_empty() && self.has_header);
        let filled =
            self.body.iter().take(100).filter_map(|row| row.cells().position(|c| !c.is_empty()));
        filled.chain(named).fold(self.names.len() - 1, usize::min)
    }

    /// Returns the columns that have neither a name nor a cell, in ascending order.
    pub fn find_empty_columns(&self) -> Vec<usize> {
        let mut empty: Vec<usize> =
            (0..self.names.len()).filter(|&j| self.names[j].is_empty()).collect();
        for row in &self.body {
            let (mut cells, mut next) = (row.cells(), 0);
            empty.retain(|&column| {
                let skipped = column - std::mem::replace(&mut next, column + 1);
                cells.nth(skipped).is_none_or(|cell| cell.is_empty())
            });
        }
        empty
    }

    /// Returns the column of exactly this name.
    pub fn find_exact_column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|candidate| candidate == name)
    }

    /// Returns the column that a format calls `name`, ignoring case and punctuation.
    pub fn find_column(&self, name: &str) -> Option<usize> {
        let key = names::to_key(name);
        let is_match =
            |other: &String| other.len().abs_diff(name.len()) < 4 && names::to_key(other) == key;
        self.find_exact_column(name).or_else(|| self.names.iter().position(is_match))
    }

    /// Returns the column that `parameter` selects by 1-based index or by name.
    pub fn resolve_column(&self, selector: &str, parameter: &'static str) -> Result<usize> {
        let selector = selector.trim();
        let number = selector.parse().ok().filter(|n| (1..=self.names.len()).contains(n));
        let by_name = || ordinate_core::find_name(&self.names, selector);
        (number.map(|number: usize| number - 1).or_else(by_name))
            .ok_or_else(|| Problem::not_found(parameter, "column", selector, self.names.clone()))
    }

    /// Returns the columns that the `columns` option lists, in ascending order.
    pub fn resolve_data_columns(&self) -> Result<Option<Vec<usize>>> {
        let Some(list) = &self.options.columns else { return Ok(None) };
        let resolve = |selector: &str| self.resolve_column(selector, "columns");
        let mut is_selected = vec![false; self.names.len()];
        for item in list.split(',').map(str::trim) {
            // A name may itself hold a colon or a hyphen, so every split is tried.
            let ranges = item.match_indices([':', '-']).map(|(offset, _)| {
                let end = match item[offset + 1..].trim() {
                    "" => self.names.len() - 1,
                    end => resolve(end)?,
                };
                Ok(resolve(&item[..offset])?..=end)
            });
            let range = ranges.fold(resolve(item).map(|j| j..=j), Result::or)?;
            if range.is_empty() {
                let fault = ParameterFault::ReversedRange(item.to_owned());
                return Err(Problem::InvalidParameter { parameter: "columns", fault });
            }
            is_selected[range].fill(true);
        }
        Ok(Some((0..is_selected.len()).filter(|&j| is_selected[j]).collect()))
    }

    pub fn get_names(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&j| self.names[j].clone()).collect()
    }

    /// Returns the cells of one column.
    pub fn collect_column(&self, column: usize) -> Vec<Cow<'a, str>> {
        self.body.iter().map(|row| row.cell(column)).collect()
    }

    /// Returns the cells of `columns`, which are in ascending order, column by column.
    pub fn collect_columns(&self, columns: &[usize]) -> Result<Vec<Vec<Cow<'a, str>>>> {
        let cell_count = columns.len() * self.body.len();
        let bytes = cell_count * size_of::<Cow<str>>();
        self.resources.reserve(bytes, MemoryDimension::Cells(cell_count))?;
        self.resources.release(bytes);
        let mut output: Vec<_> =
            columns.iter().map(|_| Vec::with_capacity(self.body.len())).collect();
        for rows in self.body.chunks(self.rows_per_task()) {
            self.resources.check_cancelled()?;
            for row in rows {
                let (mut cells, mut next) = (row.cells(), 0);
                for (&column, output) in columns.iter().zip(&mut output) {
                    output.push(cells.nth(column - next).unwrap_or_default());
                    next = column + 1;
                }
            }
        }
        Ok(output)
    }

    pub fn locate_column(&self, index: usize) -> ColumnLocation {
        ColumnLocation { index, name: self.names[index].clone() }
    }

    /// Returns the decimal mark of the unquoted numbers in `columns`.
    pub fn detect_decimal(&self, columns: &[usize]) -> Result<Decimal> {
        let is_plain_csv = || {
            self.body[0].delimiter == Delimiter::Comma
                && memchr::memchr(b'"', self.text.as_bytes()).is_none()
        };
        match self.options.decimal {
            _ if self.is_workbook => Ok(Decimal::Point),
            Some(decimal) => Ok(decimal),
            None if is_plain_csv() => Ok(Decimal::Point),
            None => detect_decimal(&self.body, columns, self.rows_per_task()),
        }
    }

    /// Consumes the next cell as an amount. Returns `None` at the end of the row.
    pub fn parse_amount(
        &self,
        cells: &mut Cells,
        decimal: Decimal,
    ) -> Option<Result<Amount, CellFault>> {
        if self.is_workbook
            && let Some(value) = cells.parse_bare_number(decimal)
        {
            return Some(codes::convert_number(value, self.options).map(Amount::Value));
        }
        Some(codes::convert_text(&cells.next()?, decimal, self.is_workbook, self.options))
    }

    #[cold]
    pub fn create_cell_error(&self, row: &Row, column: usize, fault: CellFault) -> Problem {
        if row.filled_width() > self.names.len() {
            return self.create_ragged_error(row);
        }
        let cell = row.cell(column);
        limits::check_cell_length(&cell).err().unwrap_or_else(|| {
            let (row_label, column) = (row.label().into(), self.locate_column(column));
            let location = CellLocation {
                line: row.line,
                row_label,
                column,
                is_in_workbook: self.is_workbook,
            };
            Problem::invalid_cell(location, &cell, fault)
        })
    }

    #[cold]
    pub fn create_ragged_error(&self, row: &Row) -> Problem {
        let (cell_count, column_count) = (row.cell_count(), self.names.len());
        let cell_count = if cell_count < column_count { cell_count } else { row.filled_width() };
        Problem::RaggedRow { line: row.line, label: row.label().into(), cell_count, column_count }
    }

    /// Fails if a row has more cells than there are columns.
    pub fn check_row_widths(&self) -> Result<()> {
        let rows = self.body.par_iter().with_min_len(self.rows_per_task());
        let wide_row = rows.find_first(|row| row.filled_width() > self.names.len());
        wide_row.map_or(Ok(()), |row| Err(self.create_ragged_error(row)))
    }

    fn create_type_rules(&self) -> TypeRules {
        TypeRules {
            decimal: self.options.decimal,
            prefers_comma: self.body[0].delimiter == Delimiter::Semicolon,
            is_workbook: self.is_workbook,
            ..TypeRules::default()
        }
    }

    /// Returns `columns`, which are in ascending order, as variables. Those that have neither a
    /// name nor a cell are omitted.
    pub fn collect_variables(&self, columns: &[usize]) -> Result<Vec<RawVariable<'a>>> {
        if columns.is_empty() {
            return Ok(Vec::new());
        }
        let cell_count = columns.len() * self.body.len();
        self.resources
            .reserve(cell_count * VARIABLE_CELL_BYTES, MemoryDimension::Cells(cell_count))?;
        let lines: Arc<[u32]> = self.body.iter().map(|row| row.line).collect();
        let create_variable = |(&index, cells): (&usize, Vec<Cow<'a, str>>)| {
            let name = match self.names[index].as_str() {
                "" if cells.iter().all(|cell| cell.is_empty()) => return None,
                "" => format!("column{}", index + 1),
                name => name.to_owned(),
            };
            let rules = TypeRules {
                declared_type: self.declared_types.get(index).copied().flatten(),
                missing_scheme: self.missing_schemes.get(index).copied(),
                ..self.create_type_rules()
            };
            let origin = Some(Origin::Column { index, lines: lines.clone() });
            Some(RawVariable { name, cells, rules, origin })
        };
        Ok(columns.iter().zip(self.collect_columns(columns)?).filter_map(create_variable).collect())
    }

    /// Returns `rows` as variables of the samples in `columns`, each named by its first cell.
    pub fn collect_row_variables(
        &self,
        rows: &[Row<'a>],
        columns: &[usize],
    ) -> Result<Vec<RawVariable<'a>>> {
        let column_indices: Arc<[usize]> = columns.into();
        let first_column = columns.iter().copied().min().unwrap_or(0);
        let create_variable = |row: &Row<'a>| {
            let all: Vec<_> = row.cells().collect();
            let cells = columns.iter().map(|&j| all.get(j).cloned().unwrap_or_default()).collect();
            let name = match all.iter().take(first_column).find(|cell| !cell.is_empty()) {
                Some(name) => names::parse_name(name)?,
                None => format!("line{}", row.line),
            };
            let origin =
                Some(Origin::Row { line: row.line, column_indices: column_indices.clone() });
            Ok(RawVariable { name, cells, rules: self.create_type_rules(), origin })
        };
        rows.iter().map(create_variable).collect()
    }
}

/// `#1` followed by cells is a sample, except under QIIME 2's rules; `# checked` is a comment.
#[inline]
fn is_comment(row: &Row, has_directives: bool) -> bool {
    let starts_with_hash =
        row.starts_with_hash() || (has_directives && row.text.starts_with("\"#"));
    starts_with_hash
        && (has_directives || row.text.starts_with("# ") || row.filled_cells().nth(1).is_none())
}
