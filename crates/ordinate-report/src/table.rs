//! Tables of results, rounded for reading.

use ordinate_stats::{TestOutcome, Untestable};

use crate::phrasing::{format_aligned, format_p_value};

/// A value before it is rounded with the rest of its column.
#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    /// A name, aligned left.
    Name(String),
    /// A number that is already formatted.
    Formatted(String),
    Number(f64),
}

impl Cell {
    /// Formats a p value that derives from `outcome`, which is `NA` if there is no test.
    pub fn from_p_value(p: Option<f64>, outcome: &TestOutcome) -> Self {
        match (p, &outcome.untestable) {
            (Some(p), _) => Self::Formatted(format_p_value(p)),
            (None, None | Some(Untestable::NotInFormula)) => Self::Empty,
            (None, Some(_)) => Self::Formatted("NA".into()),
        }
    }
}

impl From<&TestOutcome> for Cell {
    fn from(outcome: &TestOutcome) -> Self {
        Self::from_p_value(outcome.p, outcome)
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Formatted(count.to_string())
    }
}

impl From<&str> for Cell {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<&String> for Cell {
    fn from(name: &String) -> Self {
        Self::Name(name.clone())
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Creates a row from values of any types that convert to [`Cell`].
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::table::Cell::from($cell)),*] };
}
pub(crate) use row;

/// Formatted cells. Columns without any value are omitted.
#[derive(Clone, Debug)]
pub struct ResultTable {
    pub header: Vec<String>,
    /// Whether each column holds names rather than numbers.
    pub is_name: Vec<bool>,
    pub rows: Vec<Vec<String>>,
    /// The number of rows in a default summary.
    pub summary_row_count: usize,
    /// The number of rows in the result, and the file that holds them.
    source: Option<(usize, &'static str)>,
}

impl ResultTable {
    /// The most rows of a long table in a default summary, unless it sets another limit.
    pub const SUMMARY_ROW_COUNT: usize = 40;
    /// The most rows of a long table in a report or a verbose summary.
    const MAX_ROW_COUNT: usize = 200;

    /// Creates a table that is always shown in full. Short rows end in empty cells.
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let cells = Vec::from_iter(rows);
        let rows = vec![Vec::new(); cells.len()];
        let mut table = Self {
            header: Vec::new(),
            is_name: Vec::new(),
            rows,
            summary_row_count: usize::MAX,
            source: None,
        };
        for (index, &heading) in header.iter().enumerate() {
            let column = cells.iter().map(|row| row.get(index).unwrap_or(&Cell::Empty));
            if column.clone().all(|cell| matches!(cell, Cell::Empty)) {
                continue;
            }
            let get_size = |cell: &Cell| match *cell {
                Cell::Number(value) if value.is_finite() => value.abs(),
                _ => 0.0,
            };
            let max_value = column.clone().map(get_size).fold(0.0, f64::max);
            table.header.push(heading.into());
            table.is_name.push(column.clone().any(|cell| matches!(cell, Cell::Name(_))));
            for (row, cell) in table.rows.iter_mut().zip(column) {
                row.push(match cell {
                    Cell::Empty => String::new(),
                    Cell::Name(text) | Cell::Formatted(text) => text.clone(),
                    Cell::Number(value) => format_aligned(*value, max_value),
                });
            }
        }
        table
    }

    /// Creates a table of the first of `rows`, all of which the result directory has in `file_name`.
    pub fn from_long(
        header: &[&str],
        rows: impl ExactSizeIterator<Item = Vec<Cell>>,
        file_name: &'static str,
    ) -> Self {
        let (source, summary_row_count) = (Some((rows.len(), file_name)), Self::SUMMARY_ROW_COUNT);
        Self { source, summary_row_count, ..Self::new(header, rows.take(Self::MAX_ROW_COUNT)) }
    }

    /// Sets the number of rows in a default summary.
    pub fn with_summary_rows(self, summary_row_count: usize) -> Self {
        Self { summary_row_count, ..self }
    }

    /// Says where the remaining rows are, if there are more than `shown_count`.
    pub fn format_omission(&self, shown_count: usize) -> Option<String> {
        let (row_count, file_name) = self.source.filter(|source| source.0 > shown_count)?;
        Some(format!("{shown_count} of {row_count} rows; {file_name} has all."))
    }
}
