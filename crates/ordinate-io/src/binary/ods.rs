//! What calamine does not report of an OpenDocument spreadsheet: its size before it is allocated,
//! merged cells, and formulas without a value.

use calamine::Dimensions;

use crate::error::Result;
use crate::limits;
use crate::number::{UNCACHED_FORMULA, is_formula_error};

#[derive(Default)]
pub struct SheetOutline {
    /// The number of cells in the bounding box of the filled cells.
    pub spanned_count: usize,
    pub merged_ranges: Vec<Dimensions>,
    /// The position and text of each formula that has an error or no value.
    pub failed_formulas: Vec<((u32, u32), String)>,
}

/// Scans `content.xml`. One tag can repeat a cell a million times, so this fails if the filled
/// cells span far more than the file lists.
pub fn scan_sheets(xml: &str) -> Result<Vec<SheetOutline>> {
    let (mut sheets, mut entry_count) = (Vec::new(), 0);
    for sheet_xml in xml.split("</table:table>") {
        let mut sheet = SheetOutline::default();
        let (mut row_end, mut height, mut width) = (0u32, 0, 0);
        for row_xml in sheet_xml.split("<table:table-row").skip(1).filter(|xml| is_tag_end(xml)) {
            let row = row_end;
            row_end = row.saturating_add(parse_count(row_xml, "number-rows-repeated="));
            let mut column_end = 0u32;
            for cell in row_xml.split("<table:").filter(|xml| is_cell(xml)) {
                let column = column_end;
                column_end = column.saturating_add(parse_count(cell, "number-columns-repeated="));
                let failure = find_formula_failure(cell);
                if failure.is_some() || cell.contains("office:value") || cell.contains("<text:p") {
                    (height, width) = (row_end, width.max(column_end));
                    entry_count += 1;
                }
                sheet.failed_formulas.extend(failure.map(|text| ((row, column), text.to_owned())));
                if cell.contains("-spanned=") {
                    let get_end =
                        |start: u32, name| start.saturating_add(parse_count(cell, name) - 1);
                    let end = (get_end(row, "rows-spanned="), get_end(column, "columns-spanned="));
                    sheet.merged_ranges.push(Dimensions::new((row, column), end));
                }
            }
        }
        sheet.spanned_count = height as usize * width as usize;
        sheets.push(sheet);
    }
    let spanned_count =
        sheets.iter().map(|sheet| sheet.spanned_count).fold(0, usize::saturating_add);
    limits::check_implied_cells(spanned_count, entry_count)?;
    Ok(sheets)
}

fn is_tag_end(xml: &str) -> bool {
    !xml.starts_with(['s', '-'])
}

fn is_cell(xml: &str) -> bool {
    xml.starts_with("table-cell") || xml.starts_with("covered-table-cell")
}

fn find_formula_failure(cell: &str) -> Option<&str> {
    let (tag, content) = cell.split_once('>')?;
    tag.find("table:formula=")?;
    let text = content.split_once("<text:p>").and_then(|(_, text)| text.split('<').next());
    match text {
        Some(text) if is_formula_error(text) || text == "#N/A" => Some(text),
        None if !tag.contains("office:value") && !content.contains("<text:p") => {
            Some(UNCACHED_FORMULA)
        }
        _ => None,
    }
}

/// Returns the count in an attribute of the tag in which `xml` begins, or 1.
fn parse_count(xml: &str, attribute: &str) -> u32 {
    let tag = xml.split('>').next().unwrap_or_default();
    let value = tag.split_once(attribute).and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let count = value.and_then(|value| value.parse::<u64>().ok()).unwrap_or(1);
    count.clamp(1, u32::MAX.into()) as u32
}
