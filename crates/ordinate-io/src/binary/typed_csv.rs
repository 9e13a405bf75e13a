//! Converts typed cells to the CSV of a workbook's sheet, so that every layout can read them.

use std::fmt::Write;

use crate::error::{MemoryDimension, Result};
use crate::limits;
use crate::resources::Resources;

/// One cell of a data frame.
pub enum TypedCell<'a> {
    Missing,
    Number(f64),
    Text(std::borrow::Cow<'a, str>),
}

impl TypedCell<'_> {
    /// Converts seconds since 1970 in UTC to ISO 8601, without the time at midnight.
    pub fn from_timestamp(seconds: f64) -> Self {
        let timestamp = jiff::Timestamp::from_second(seconds.floor() as i64).ok();
        match timestamp.filter(|_| seconds.is_finite()) {
            Some(timestamp) => Self::Text(timestamp.to_string().replace("T00:00:00Z", "").into()),
            None => Self::Missing,
        }
    }

    pub fn from_bool(value: bool) -> Self {
        Self::Text(if value { "TRUE" } else { "FALSE" }.into())
    }

    /// Returns the cell's text, which is empty if it is missing.
    pub fn into_text(self) -> String {
        match self {
            Self::Number(number) if !number.is_nan() => number.to_string(),
            Self::Text(text) => text.into(),
            _ => String::new(),
        }
    }
}

/// CSV with numbers bare and text quoted.
pub struct TypedCsv<'a> {
    pub text: String,
    packed_bytes: u64,
    resources: &'a Resources<'a>,
}

impl<'a> TypedCsv<'a> {
    /// `packed_bytes` is the size of the file, which limits that of the text.
    pub fn new(packed_bytes: u64, resources: &'a Resources<'a>) -> Self {
        Self { text: String::new(), packed_bytes, resources }
    }

    pub fn push_row<'c>(&mut self, cells: impl IntoIterator<Item = TypedCell<'c>>) -> Result<()> {
        let start = self.text.len();
        for cell in cells {
            match cell {
                TypedCell::Number(0.0) => self.text.push('0'),
                TypedCell::Number(number) if !number.is_nan() => _ = write!(self.text, "{number}"),
                TypedCell::Text(text) => {
                    limits::check_cell_length(&text)?;
                    _ = write!(
                        self.text,
                        "\"{}\"",
                        text.replace('"', "\"\"").replace(['\r', '\n'], " ")
                    );
                    limits::check_unpacked_size(self.text.len() as u64, self.packed_bytes)?;
                }
                _ => self.text.push_str("NA"),
            }
            self.text.push(',');
        }
        self.text.pop();
        self.text.push('\n');
        let size = self.text.len() as u64;
        limits::check_unpacked_size(size, self.packed_bytes)?;
        self.resources
            .reserve(self.text.len().saturating_sub(start), MemoryDimension::UnpackedBytes(size))
    }
}
