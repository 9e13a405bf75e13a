//! The tokenizer of one row.

use std::borrow::Cow;

use super::swar;
use crate::options::Decimal;

/// The number of bytes scanned in one step.
const STRIDE: usize = 32;

/// The separator of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Delimiter {
    Tab = b'\t',
    Semicolon = b';',
    Comma = b',',
    Bar = b'|',
    /// Any run of spaces and tabs.
    Spaces = b' ',
}

impl Delimiter {
    #[inline]
    pub fn matches(self, byte: u8) -> bool {
        byte == self as u8 || (self == Self::Spaces && byte == b'\t')
    }
}

/// Returns the offset of the quotation mark that closes the one at `open`.
#[inline]
pub fn find_closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut offset = open + 1;
    loop {
        offset = swar::find_any(bytes, offset, *b"\"")?;
        if bytes.get(offset + 1) != Some(&b'"') {
            return Some(offset);
        }
        offset += 2;
    }
}

/// A row's cells, trimmed and unquoted. They borrow from the text unless they hold a quote.
#[derive(Clone)]
pub struct Cells<'a> {
    text: &'a str,
    /// The start of the next cell; past the end after the last cell.
    offset: usize,
    delimiter: Delimiter,
}

impl<'a> Cells<'a> {
    pub fn new(text: &'a str, delimiter: Delimiter) -> Self {
        Self { text, offset: 0, delimiter }
    }

    /// The number of bytes consumed.
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    fn remaining(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.offset..).unwrap_or_default()
    }

    /// Skips up to `max_count` cells of `0` or `0.0` and returns their count. Most of a community table
    /// consists of such runs.
    #[inline(always)]
    pub fn skip_zeros(&mut self, max_count: usize) -> usize {
        let delimiter = self.delimiter as u8;
        match *self.remaining() {
            [b'0', b'.', b'0', end, ..] if end == delimiter => {
                self.skip_repeats([b'0', b'.', b'0', delimiter], 4, max_count)
            }
            [a, b, c, d, ..]
                if u32::from_ne_bytes([a, b, c, d])
                    == u32::from_ne_bytes([b'0', delimiter, b'0', delimiter]) =>
            {
                self.skip_repeats([b'0', delimiter, b'0', delimiter], 2, max_count)
            }
            _ => 0,
        }
    }

    /// Skips up to `max_count` empty cells and returns their count.
    #[inline]
    pub fn skip_blanks(&mut self, max_count: usize) -> usize {
        match self.delimiter {
            Delimiter::Spaces => 0,
            delimiter => self.skip_repeats([delimiter as u8; 4], 1, max_count),
        }
    }

    #[inline(always)]
    fn skip_repeats(&mut self, pattern: [u8; 4], cell_bytes: usize, max_count: usize) -> usize {
        let pattern = u128::from(u32::from_le_bytes(pattern)) * (u128::MAX / u128::from(u32::MAX));
        let mut skipped = 0;
        while let Some(&window) = self.remaining().first_chunk() {
            let equal_bytes = (u128::from_le_bytes(window) ^ pattern).trailing_zeros() as usize / 8;
            let cells = (equal_bytes / cell_bytes).min(max_count - skipped);
            skipped += cells;
            self.offset += cells * cell_bytes;
            if cells * cell_bytes < window.len() {
                break;
            }
        }
        skipped
    }

    /// Skips `count` cells.
    #[inline(always)]
    pub fn skip_cells(&mut self, count: usize) {
        if count > 0 {
            self.skip_cells_slow(count);
        }
    }

    fn skip_cells_slow(&mut self, mut count: usize) {
        if count > STRIDE {
            self.next();
            count -= 1 + self.skip_unquoted(count - 1, self.text.len());
        }
        for _ in 0..count {
            match self.remaining() {
                [b'#'..=u8::MAX, ..] => self.offset = self.find_cell_end(self.offset) + 1,
                _ if self.next().is_none() => break,
                _ => {}
            }
        }
    }

    /// Skips up to `max_count` cells before the offset `end` by counting delimiters in whole strides
    /// that hold no quotation mark. Returns the number skipped.
    pub fn skip_unquoted(&mut self, max_count: usize, end: usize) -> usize {
        let delimiter = self.delimiter as u8;
        let unscanned = self
            .text
            .as_bytes()
            .get(self.offset..end)
            .filter(|_| delimiter != b' ')
            .unwrap_or_default();
        let (mut skipped, mut length) = (0, 0);
        for stride in unscanned.as_chunks::<STRIDE>().0 {
            let count = |byte: u8| stride.iter().map(|&b| u8::from(b == byte)).sum::<u8>();
            let cells = usize::from(count(delimiter));
            if count(b'"') > 0 || skipped + cells > max_count {
                break;
            }
            (skipped, length) = (skipped + cells, length + STRIDE);
        }
        self.offset +=
            unscanned[..length].iter().rposition(|&b| b == delimiter).map_or(0, |last| last + 1);
        skipped
    }

    /// Parses up to `max_count` short numbers from the next 64 bytes, and calls `emit` with the index
    /// and value of each non-zero one. Returns the counts of parsed and of non-zero cells.
    /// Locating the delimiters first removes the data dependency between cells.
    #[inline(always)]
    pub fn parse_short_numbers(
        &mut self,
        max_count: usize,
        decimal: Decimal,
        emit: impl FnMut(usize, f64),
    ) -> (usize, usize) {
        let Some(window) = self.remaining().first_chunk::<{ 64 + 8 }>() else { return (0, 0) };
        let mark = decimal.to_byte();
        if window[..64].iter().fold(false, |has_mark, &byte| has_mark | (byte == mark)) {
            let parse = |word, length| swar::parse_number(word, length, mark);
            self.parse_window(window, max_count, parse, emit)
        } else {
            self.parse_window(window, max_count, swar::parse_integer, emit)
        }
    }

    /// Implements [`Self::parse_short_numbers`]; `parse` takes a cell's bytes and length.
    #[inline(always)]
    fn parse_window(
        &mut self,
        window: &[u8; 64 + 8],
        max_count: usize,
        parse: impl Fn(u64, usize) -> Option<f64>,
        mut emit: impl FnMut(usize, f64),
    ) -> (usize, usize) {
        let mut ends = swar::match_bytes(window, self.delimiter as u8);
        let (mut indices, mut values) = ([0u8; 32], [0.0; 32]);
        let (mut start, mut parsed_count, mut nonzero_count) = (0, 0, 0);
        while ends != 0 && parsed_count < max_count {
            let end = ends.trailing_zeros() as usize;
            let cell = swar::load_word(window, start % 64);
            let Some(value) = parse(cell, end - start) else {
                break;
            };
            (indices[nonzero_count % 32], values[nonzero_count % 32]) = (parsed_count as u8, value);
            nonzero_count += usize::from(value.to_bits() != 0);
            (start, parsed_count, ends) = (end + 1, parsed_count + 1, ends & (ends - 1));
        }
        self.offset += start;
        indices
            .iter()
            .zip(values)
            .take(nonzero_count)
            .for_each(|(&index, value)| emit(index.into(), value));
        (parsed_count, nonzero_count)
    }

    /// Consumes the next cell if it is an unquoted, unpadded number.
    #[inline(always)]
    pub fn parse_bare_number(&mut self, decimal: Decimal) -> Option<f64> {
        const POWERS_OF_TEN: [u64; 9] =
            [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
        let (bytes, delimiter) = (self.text.as_bytes(), self.delimiter as u8);
        let (integer, length, next) = swar::parse_digits(swar::load_word(bytes, self.offset));
        let end = self.offset + length;
        if length > 0 && (next == delimiter || end == bytes.len()) {
            self.offset = end + 1;
            return Some(integer as i64 as f64);
        }
        if length > 0 && next == decimal.to_byte() {
            let (fraction, digit_count, next) = swar::parse_digits(swar::load_word(bytes, end + 1));
            // Up to 15 digits are exact as `f64`, so one division rounds correctly.
            if next == delimiter || end + 1 + digit_count == bytes.len() {
                self.offset = end + digit_count + 2;
                return Some(
                    (integer * POWERS_OF_TEN[digit_count] + fraction) as i64 as f64
                        / POWERS_OF_TEN[digit_count] as f64,
                );
            }
        }
        self.parse_long_number(decimal)
    }

    fn parse_long_number(&mut self, decimal: Decimal) -> Option<f64> {
        let (rest, delimiter) = (self.remaining(), self.delimiter as u8);
        let mut swapped = [0; STRIDE];
        let digits = match decimal {
            Decimal::Point => rest,
            Decimal::Comma if delimiter == b',' => return None,
            Decimal::Comma => {
                let swap = |b| {
                    if b == b',' {
                        b'.'
                    } else if b == b'.' {
                        b','
                    } else {
                        b
                    }
                };
                swapped.iter_mut().zip(rest).for_each(|(to, &from)| *to = swap(from));
                &swapped
            }
        };
        let (value, length): (f64, _) = fast_float2::parse_partial(digits).ok()?;
        if rest.get(length).is_some_and(|&b| b != delimiter) || !value.is_finite() {
            return None;
        }
        self.offset += length + 1;
        Some(value)
    }

    #[inline(always)]
    fn find_cell_end(&self, from: usize) -> usize {
        let bytes = self.text.as_bytes();
        let end = match self.delimiter {
            Delimiter::Spaces => swar::find_any(bytes, from, *b" \t"),
            delimiter => swar::find_any(bytes, from, [delimiter as u8]),
        };
        end.unwrap_or(bytes.len())
    }

    /// Consumes a cell that may be empty, padded or quoted.
    fn next_padded(&mut self) -> Option<Cow<'a, str>> {
        let spaces = self.delimiter == Delimiter::Spaces;
        let padding = self.remaining().iter().take_while(|&&b| b == b' ' || (spaces && b == b'\t'));
        let start = self.offset + padding.count();
        if start + usize::from(spaces) > self.text.len() {
            return None;
        }
        if self.text.as_bytes().get(start) == Some(&b'"')
            && let Some(cell) = self.next_quoted(start)
        {
            return Some(cell);
        }
        let end = self.find_cell_end(start);
        self.offset = end + 1;
        Some(trim_cell(&self.text[start..end]).into())
    }

    /// Consumes the cell whose quote opens at `open`, unless more text follows the closing quote.
    fn next_quoted(&mut self, open: usize) -> Option<Cow<'a, str>> {
        let bytes = self.text.as_bytes();
        let close = find_closing_quote(bytes, open)?;
        let is_terminated = bytes.get(close + 1).is_none_or(|&b| self.delimiter.matches(b));
        let end = if is_terminated { close + 1 } else { self.find_cell_end(close + 1) };
        if !trim_cell(&self.text[close + 1..end]).is_empty() {
            return None;
        }
        self.offset = end + 1;
        let inner = trim_cell(&self.text[open + 1..close]);
        let has_quote = swar::find_any(bytes, open + 1, *b"\"") != Some(close);
        Some(if has_quote { inner.replace("\"\"", "\"").into() } else { inner.into() })
    }
}

#[inline]
fn trim_cell(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')),
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, str>;

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.skip_cells(n);
        self.next()
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // Most cells begin with neither padding nor a quote.
        if let [b'#'..=u8::MAX, ..] = self.remaining() {
            let (start, end) = (self.offset, self.find_cell_end(self.offset));
            self.offset = end + 1;
            return Some(trim_cell(&self.text[start..end]).into());
        }
        if self.offset > self.text.len() {
            return None;
        }
        self.next_padded()
    }
}
