//! Selects and reads one sheet of an Excel or OpenDocument workbook.

use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, Xls, XlsOptions};

use super::ods::{self, SheetOutline};
use super::panic_guard::catch_panic;
use super::sheet_csv::{CsvBuilder, FORMAT_NAME};
use super::zip_reader::ZipReader;
use crate::error::{Ambiguity, MemoryDimension, NoData, Problem, Result};
use crate::limits;
use crate::number::{UNCACHED_FORMULA, is_numeric};
use crate::resources::Resources;

fn create_error(detail: impl std::fmt::Display) -> Problem {
    Problem::damaged(FORMAT_NAME, detail)
}

/// What is known of a workbook before calamine opens it.
pub enum Parts {
    Xls,
    /// `.xlsx` or `.xlsb`. Listing merged cells takes a second pass, which most files do not need.
    OpenXml {
        may_have_merged_cells: bool,
    },
    Ods(Vec<SheetOutline>),
}

impl Parts {
    /// Checks the unpacked size of a zipped workbook. Returns `None` for another archive.
    pub fn inspect(zip: &mut ZipReader, resources: &Resources) -> Result<Option<Self>> {
        let is_ods = zip.names.iter().any(|name| name == "content.xml");
        if !is_ods && !zip.names.iter().any(|name| name.starts_with("xl/workbook.")) {
            return Ok(None);
        }
        let mut may_have_merged_cells = false;
        for name in zip.names.clone().iter().filter(|name| *name != "content.xml") {
            let (size, is_found) = zip.scan_member(name, "mergeCell", resources)?;
            may_have_merged_cells |= is_found || name == "xl/workbook.bin";
            if name.contains("sharedStrings") {
                resources.reserve(3 * size, MemoryDimension::UnpackedBytes(size as u64))?;
            }
        }
        if !is_ods {
            return Ok(Some(Self::OpenXml { may_have_merged_cells }));
        }
        let xml = zip.read_member("content.xml", resources)?;
        let sheets = ods::scan_sheets(&String::from_utf8_lossy(&xml))?;
        // calamine stores a value and a formula for each cell, and copies the selected sheet.
        let cell_count: usize = sheets.iter().map(|sheet| sheet.spanned_count).sum();
        resources.release(xml.len());
        resources
            .reserve(cell_count * 5 * size_of::<Data>(), MemoryDimension::Cells(cell_count))?;
        Ok(Some(Self::Ods(sheets)))
    }
}

/// Returns the name and CSV of the sheet `selector`, or else of the only sheet with a table.
pub fn convert_sheet(
    bytes: &[u8],
    parts: &Parts,
    selector: Option<&str>,
    resources: &Resources,
) -> Result<(String, String)> {
    catch_panic(FORMAT_NAME, || {
        let mut workbook = Workbook::open(bytes, parts, resources)?;
        let name = match selector {
            Some(selector) => find_sheet(workbook.sheets.sheet_names(), selector.trim())?,
            None => workbook.find_only_table()?,
        };
        let mut csv = CsvBuilder::new(&workbook.list_merged_ranges(&name)?, resources);
        workbook
            .visit_cells(&name, |position, cell| csv.push_cell(position, cell).map(|()| true))?;
        Ok((name, csv.finish()?))
    })
}

fn find_sheet(names: Vec<String>, selector: &str) -> Result<String> {
    let by_name = names.iter().find(|name| name.trim().eq_ignore_ascii_case(selector));
    let by_number = || names.get(selector.parse::<usize>().ok()?.checked_sub(1)?);
    let name = by_name.or_else(by_number).cloned();
    name.ok_or_else(|| Problem::not_found("sheet", "sheet", selector, names))
}

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    parts: &'a Parts,
    resources: &'a Resources<'a>,
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8], parts: &'a Parts, resources: &'a Resources<'a>) -> Result<Self> {
        let sheets = if let Parts::Xls = parts {
            // Opening an .xls file allocates every sheet in full, up to any stray cell.
            resources.reserve(bytes.len() * 20, MemoryDimension::FileBytes(bytes.len() as u64))?;
            let mut options = XlsOptions::default();
            options.max_cells = (limits::UNCHECKED_CELLS / 10).max(bytes.len() * 10);
            Sheets::Xls(Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| {
                create_error(format!("{error}; it may also have a password, or stray cells"))
            })?)
        } else {
            calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
                .map_err(|_| create_error("its parts cannot be parsed"))?
        };
        Ok(Self { sheets, parts, resources })
    }

    /// Returns the only visible sheet with cells, or else the only one with numbers.
    fn find_only_table(&mut self) -> Result<String> {
        const MIN_NUMBER_COUNT: usize = 4;
        let (mut filled, mut numeric) = (Vec::new(), Vec::new());
        for sheet in self.sheets.sheets_metadata().to_vec() {
            if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
                let (mut cell_count, mut number_count) = (0, 0);
                self.visit_cells(&sheet.name, |_, cell| {
                    let text = cell.to_string();
                    cell_count += 1;
                    number_count += usize::from(is_numeric(&text) || text == UNCACHED_FORMULA);
                    Ok(number_count < MIN_NUMBER_COUNT)
                })?;
                numeric.extend((number_count == MIN_NUMBER_COUNT).then(|| sheet.name.clone()));
                filled.extend((cell_count > 0).then_some(sheet.name));
            }
        }
        match (&filled[..], &numeric[..]) {
            ([name], _) | (_, [name]) => Ok(name.clone()),
            ([], _) => Err(NoData::EmptyWorkbook.into()),
            _ => Err(Ambiguity::Sheet(filled).into()),
        }
    }

    fn get_outline(&self, name: &str) -> Option<&'a SheetOutline> {
        let Parts::Ods(outlines) = self.parts else { return None };
        outlines.get(self.sheets.sheet_names().iter().position(|other| other == name)?)
    }

    fn list_merged_ranges(&mut self, name: &str) -> Result<Vec<Dimensions>> {
        let outline = self.get_outline(name);
        match (&mut self.sheets, self.parts) {
            (_, Parts::OpenXml { may_have_merged_cells: false }) => Ok(Vec::new()),
            (Sheets::Xlsx(book), _) => book.merge_cells_by_sheet_name(name).map_err(create_error),
            (Sheets::Xlsb(book), _) => book.merge_cells_by_sheet_name(name).map_err(create_error),
            (Sheets::Xls(book), _) => book.merge_cells_by_sheet_name(name).map_err(create_error),
            (Sheets::Ods(_), _) => Ok(outline.map(|o| o.merged_ranges.clone()).unwrap_or_default()),
        }
    }

    /// Calls `visit` with each non-empty cell, in row-major order, while it returns true.
    fn visit_cells(
        &mut self,
        name: &str,
        mut visit: impl FnMut((u32, u32), Data) -> Result<bool>,
    ) -> Result<()> {
        const CANCELLATION_INTERVAL_CELLS: u64 = 1 << 12;
        let (resources, outline, mut cell_count) = (self.resources, self.get_outline(name), 0);
        let mut visit = |position, cell: Data| {
            cell_count += 1;
            if cell_count % CANCELLATION_INTERVAL_CELLS == 0 {
                resources.check_cancelled()?;
            }
            if cell == Data::Empty { Ok(true) } else { visit(position, cell) }
        };
        // Cells are streamed where possible, since a range allocates the space up to a stray cell.
        match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(name).map_err(create_error)?;
                while let Some(cell) =
                    cells.next_cell_with_formula_metadata().map_err(create_error)?
                {
                    let value = match cell.value.into() {
                        Data::Empty if cell.formula.is_some() => UNCACHED_FORMULA.into(),
                        value => value,
                    };
                    if !visit(cell.pos, value)? {
                        break;
                    }
                }
            }
            Sheets::Xlsb(book) => {
                let mut cells = book.worksheet_cells_reader(name).map_err(create_error)?;
                while let Some(cell) = cells.next_cell().map_err(create_error)?
                    && visit(cell.get_position(), cell.get_value().clone().into())?
                {
                }
            }
            sheets => {
                let range = sheets.worksheet_range(name).map_err(create_error)?;
                let (top, left) = range.start().unwrap_or_default();
                let mut cells: Vec<((u32, u32), Data)> = (outline.iter())
                    .flat_map(|outline| &outline.failed_formulas)
                    .map(|(position, text)| (*position, text.as_str().into()))
                    .collect();
                cells.extend(range.used_cells().map(|(row, column, cell)| {
                    ((top + row as u32, left + column as u32), cell.clone())
                }));
                // The sort is stable, so a formula's failure takes precedence over its value.
                cells.sort_by_key(|cell| cell.0);
                cells.dedup_by_key(|cell| cell.0);
                for (position, cell) in cells {
                    if !visit(position, cell)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
