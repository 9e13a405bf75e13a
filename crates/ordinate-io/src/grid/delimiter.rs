//! Detects the delimiter from a text's first rows.

use std::borrow::Cow;

use super::cells::Delimiter;
use super::rows::{Row, Rows};
use crate::number::is_numeric;

const MAX_SAMPLED_ROWS: usize = 40;
const MAX_SAMPLED_CELLS: usize = 64;

/// The first rows as split by one delimiter.
struct Candidate<'a> {
    delimiter: Delimiter,
    number_count: usize,
    /// Whether it splits quoted cells.
    splits_quotes: bool,
    /// The first row that is about as wide as the last, which should be the header.
    header: Row<'a>,
}

impl<'a> Candidate<'a> {
    /// `None` unless the delimiter splits most rows.
    fn new(text: &'a str, delimiter: Delimiter) -> Option<Self> {
        let rows = Rows::new(text, delimiter)
            .map_while(Result::ok)
            .take(MAX_SAMPLED_ROWS * MAX_SAMPLED_ROWS);
        let rows: Vec<Row> =
            rows.filter(|row| !row.text.starts_with("# ")).take(MAX_SAMPLED_ROWS).collect();
        let widths: Vec<usize> =
            rows.iter().map(|row| row.cells().take(MAX_SAMPLED_CELLS).count()).collect();
        let mut sorted = widths.clone();
        sorted.sort_unstable();
        let median = *sorted.get(sorted.len() / 2).filter(|&&width| width > 1)?;
        let header = rows[widths.iter().position(|&width| width > 1 && width + 1 >= median)?];
        let cells = rows.iter().flat_map(|row| row.cells().take(MAX_SAMPLED_CELLS));
        let splits_quotes =
            cells.clone().any(|cell| matches!(cell, Cow::Borrowed(text) if text.contains('"')));
        Some(Self {
            delimiter,
            number_count: cells.filter(|c| is_numeric(c)).count(),
            splits_quotes,
            header,
        })
    }

    /// Semicolons occur in lineages and commas in numbers, but then they do not split the header.
    fn is_better_than(&self, earlier: &Self) -> bool {
        let under_earlier = Row { delimiter: earlier.delimiter, ..self.header };
        (under_earlier.cells().nth(1).is_none() || (earlier.splits_quotes && !self.splits_quotes))
            && self.number_count
                >= earlier.number_count + usize::from(self.delimiter == Delimiter::Spaces)
    }
}

/// Returns the first delimiter that splits most rows, trying those that are rarest in cells first.
pub fn detect_delimiter(text: &str) -> Delimiter {
    use Delimiter::*;
    [Tab, Semicolon, Comma, Bar, Spaces]
        .into_iter()
        .filter_map(|delimiter| Candidate::new(text, delimiter))
        .reduce(|best, candidate| if candidate.is_better_than(&best) { candidate } else { best })
        .map_or(Comma, |candidate| candidate.delimiter)
}
