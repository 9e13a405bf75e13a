//! Delimited text as rows. A row is tokenized lazily by the thread that uses it, so a table's
//! cells are never all stored as strings.

mod cells;
mod delimiter;
mod rows;
mod swar;

pub use cells::{Cells, Delimiter};
pub use rows::Row;

use crate::error::{MemoryDimension, NoData, Result};
use crate::limits;
use crate::resources::Resources;

/// The rows of a text.
pub struct Grid<'a> {
    pub text: &'a str,
    /// At least one row.
    pub rows: Vec<Row<'a>>,
    /// Whether the text is a workbook's sheet: numeric cells are bare and text cells quoted.
    pub is_workbook: bool,
}

impl<'a> Grid<'a> {
    pub fn new(text: &'a str, is_workbook: bool, resources: &Resources) -> Result<Self> {
        const BATCH_ROW_COUNT: usize = 1 << 12;
        const LONG_ROW_BYTES: usize = 1 << 12;
        let delimiter =
            if is_workbook { Delimiter::Comma } else { delimiter::detect_delimiter(text) };
        // An estimate: lines may be blank, or end in a carriage return.
        let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count().min(text.len() / 8);
        let mut rows = Vec::new();
        let grow = |rows: &mut Vec<Row>, count: usize| -> Result<()> {
            let dimension = MemoryDimension::Rows(rows.len() + count);
            resources.reserve(count * size_of::<Row>(), dimension)?;
            rows.reserve_exact(count);
            Ok(())
        };
        grow(&mut rows, line_count + 1)?;
        ordinate_core::advise_huge_pages(&mut rows);
        for row in rows::Rows::new(text, delimiter) {
            let (row, row_count) = (row?, rows.len());
            if row_count == rows.capacity() {
                grow(&mut rows, row_count)?;
            }
            if row_count % BATCH_ROW_COUNT == 0 || row.text.len() > LONG_ROW_BYTES {
                resources.check_cancelled()?;
                limits::check_count(row_count, limits::MAX_ROWS, "rows")?;
            }
            rows.push(row);
        }
        if rows.is_empty() {
            return Err(NoData::EmptyFile.into());
        }
        Ok(Self { text, rows, is_workbook })
    }
}
