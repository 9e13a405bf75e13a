//! Splits text into rows.

use std::borrow::Cow;

use super::cells::{Cells, Delimiter, find_closing_quote};
use super::swar;
use crate::error::{Problem, Result};

/// A row that is not blank.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub text: &'a str,
    /// The line on which it begins, from 1.
    pub line: u32,
    pub follows_blank: bool,
    pub delimiter: Delimiter,
}

impl<'a> Row<'a> {
    pub fn cells(&self) -> Cells<'a> {
        Cells::new(self.text, self.delimiter)
    }

    /// The cell in a column, which is empty if the row is too short.
    pub fn cell(&self, column: usize) -> Cow<'a, str> {
        self.cells().nth(column).unwrap_or_default()
    }

    /// The cells that are not empty.
    pub fn filled_cells(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The first cell that is not empty.
    pub fn label(&self) -> Cow<'a, str> {
        self.filled_cells().next().unwrap_or_default()
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        let mut cells = self.cells();
        cells
            .next()
            .map_or(0, |_| 1 + cells.skip_unquoted(usize::MAX, self.text.len()) + cells.count())
    }

    /// The number of cells, up to the last that is not empty.
    pub fn filled_width(&self) -> usize {
        // Cells before the last letter or digit need not be inspected.
        let mut cells = self.cells();
        cells.next();
        let last = self.text.bytes().rposition(|b| b.is_ascii_alphanumeric()).unwrap_or(0);
        let skipped = 1 + cells.skip_unquoted(usize::MAX, last);
        let last_filled = cells.zip(skipped + 1..).filter(|(cell, _)| !cell.is_empty()).last();
        last_filled.map_or_else(|| usize::from(!self.cell(0).is_empty()), |(_, count)| count)
    }

    pub fn starts_with_hash(&self) -> bool {
        self.text.starts_with('#')
    }
}

/// Finds each row's end: a line break outside quotation marks.
pub struct Rows<'a> {
    rest: &'a str,
    line: u32,
    delimiter: Delimiter,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: Delimiter) -> Self {
        Self { rest: text, line: 1, delimiter }
    }

    /// A quotation mark inside a cell, as in `5" core`, is an ordinary character.
    fn opens_cell(&self, before: &[u8]) -> bool {
        let is_padding = |byte: &&u8| **byte == b' ' && self.delimiter != Delimiter::Spaces;
        before.iter().rev().find(|b| !is_padding(b)).is_none_or(|&b| self.delimiter.matches(b))
    }

    #[inline]
    fn find_row_end(&mut self) -> Result<usize> {
        let bytes = self.rest.as_bytes();
        let mut offset = 0;
        while let Some(found) = swar::find_any(bytes, offset, [b'\n', b'\r', b'"']) {
            offset = found;
            if bytes[offset] != b'"' {
                return Ok(offset);
            }
            if bytes[0] != b'#' && self.opens_cell(&bytes[..offset]) {
                offset = self.skip_quoted(offset)?;
            }
            offset += 1;
        }
        Ok(bytes.len())
    }

    fn skip_quoted(&mut self, open: usize) -> Result<usize> {
        let bytes = self.rest.as_bytes();
        if let Some(close) = find_closing_quote(bytes, open) {
            let line_break_count = bytes[open..close].iter().filter(|&&b| b == b'\n').count();
            let ends_cell = |&b: &u8| self.delimiter.matches(b) || b.is_ascii_whitespace();
            // Otherwise a stray quote would consume all rows up to the next quoted cell.
            if line_break_count == 0 || bytes.get(close + 1).is_none_or(ends_cell) {
                self.line = self.line.saturating_add(line_break_count as u32);
                return Ok(close);
            }
        }
        self.rest = "";
        Err(Problem::UnclosedQuote { line: self.line })
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Result<Row<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (delimiter, mut follows_blank) = (self.delimiter, false);
        while !self.rest.is_empty() {
            let line = self.line;
            let (text, rest) = match self.find_row_end() {
                Ok(length) => self.rest.split_at(length),
                Err(problem) => return Some(Err(problem)),
            };
            // Text written twice through Windows' line ending conversion ends in CR CR LF.
            let terminator_length = match rest.as_bytes() {
                [b'\r', b'\r', b'\n', ..] => 3,
                [b'\r', b'\n', ..] => 2,
                other => other.len().min(1),
            };
            self.rest = &rest[terminator_length..];
            self.line = self.line.saturating_add(1);
            // Rules such as `|---|---|` count as blank rows.
            let is_blank =
                |c: char| c == delimiter as u8 as char || "\"-=:`".contains(c) || c.is_whitespace();
            if text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
                || !text.chars().all(is_blank)
            {
                return Some(Ok(Row { text, line, follows_blank, delimiter }));
            }
            let blank_count = self.rest.bytes().take_while(|&b| b == b'\n').count();
            (self.rest, self.line) =
                (&self.rest[blank_count..], self.line.saturating_add(blank_count as u32));
            follows_blank = true;
        }
        None
    }
}
