//! CSV that round-trips and that spreadsheets do not evaluate.

use std::io::{self, Write};

/// Writes CSV cell by cell, through a buffer.
///
/// ```
/// let mut csv = ordinate_io::CsvWriter::new(Vec::new());
/// csv.write_texts(["sample", "NMDS1"]).end_row()?;
/// csv.write_text("=A1").write_number(0.1).end_row()?;
/// assert_eq!(csv.finish()?, b"sample,NMDS1\n'=A1,0.1\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "rows are buffered until `finish` is called"]
pub struct CsvWriter<W: Write> {
    output: W,
    buffer: Vec<u8>,
    is_row_open: bool,
}

impl<W: Write> CsvWriter<W> {
    /// Starts a file. `output` needs no buffer of its own.
    pub fn new(output: W) -> Self {
        Self { output, buffer: Vec::new(), is_row_open: false }
    }

    fn start_cell(&mut self) -> &mut Vec<u8> {
        if std::mem::replace(&mut self.is_row_open, true) {
            self.buffer.push(b',');
        }
        &mut self.buffer
    }

    /// Adds text. If a spreadsheet would evaluate it as a formula, it is escaped with an
    /// apostrophe, which this crate's readers remove.
    pub fn write_text(&mut self, text: &str) -> &mut Self {
        push_text(self.start_cell(), text);
        self
    }

    /// Adds a cell for each text.
    pub fn write_texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        texts.into_iter().for_each(|text| push_text(self.start_cell(), text.as_ref()));
        self
    }

    /// Adds a metadata cell: its text, or `NA` if it is missing.
    pub fn write_optional(&mut self, text: Option<&str>) -> &mut Self {
        self.write_text(text.unwrap_or("NA"))
    }

    /// Adds the shortest digits that read back as `value`; `NA` for NaN.
    pub fn write_number(&mut self, value: f64) -> &mut Self {
        push_number(self.start_cell(), value);
        self
    }

    /// Adds a cell for each value.
    pub fn write_numbers(&mut self, values: impl IntoIterator<Item = f64>) -> &mut Self {
        values.into_iter().for_each(|value| push_number(self.start_cell(), value));
        self
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.buffer.push(b'\n');
        self.is_row_open = false;
        if self.buffer.len() >= 1 << 16 {
            self.output.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    /// Flushes the buffer and returns the destination.
    pub fn finish(mut self) -> io::Result<W> {
        self.output.write_all(&self.buffer)?;
        self.output.flush()?;
        Ok(self.output)
    }
}

/// Apostrophes before a formula count as part of it, so that escaping is reversible.
fn needs_escape(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    start.starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite)
}

/// Removes the apostrophe that [`CsvWriter::write_text`] puts before a formula.
pub fn unescape_formula(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_escape(rest)).unwrap_or(text)
}

pub(super) fn push_text(output: &mut Vec<u8>, text: &str) {
    let escape = if needs_escape(text) { "'" } else { "" };
    if text.starts_with('#') || text.contains([',', ';', '\t', '"', '\n', '\r']) {
        output.extend(format!("\"{escape}{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        output.extend_from_slice(escape.as_bytes());
        output.extend_from_slice(text.as_bytes());
    }
}

#[inline]
pub(super) fn push_number(output: &mut Vec<u8>, value: f64) {
    if value == 0.0 {
        output.push(b'0');
    } else if value.is_nan() {
        output.extend_from_slice(b"NA");
    } else {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        output.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    }
}
