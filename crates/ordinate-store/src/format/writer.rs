//! The tables of a result, written cell by cell to a CSV file or to typed columns.

use std::io::{self, Write};

use ordinate_core::Variable;
use ordinate_io::CsvWriter;

/// A table of a result: the content of one of its CSV files.
#[derive(Clone, Debug, PartialEq)]
pub struct ResultTable {
    /// The name of the file without `.csv`.
    pub name: String,
    /// The columns, which have equal lengths.
    pub columns: Vec<ResultColumn>,
}

/// One column of a [`ResultTable`].
#[derive(Clone, Debug, PartialEq)]
pub struct ResultColumn {
    /// Its heading.
    pub name: String,
    /// Its cells.
    pub values: ColumnValues,
}

/// The cells of a [`ResultColumn`]. A column in which all are missing holds numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnValues {
    /// Text, without the escape of formulas.
    Text(Vec<Option<String>>),
    /// Real numbers; NaN where missing.
    Numbers(Vec<f64>),
    /// Counts and other integers.
    Counts(Vec<Option<i64>>),
}

impl ColumnValues {
    /// Appends `cell`, converting the column if it cannot hold that type.
    fn push_cell(&mut self, cell: Cell) {
        match (&mut *self, cell) {
            (Self::Text(texts), cell) => texts.push(cell.to_text()),
            (Self::Counts(counts), Cell::Missing) => counts.push(None),
            (Self::Counts(counts), Cell::Count(count)) => counts.push(Some(count)),
            (Self::Numbers(numbers), Cell::Missing) => numbers.push(f64::NAN),
            (Self::Numbers(numbers), Cell::Count(count)) => numbers.push(count as f64),
            (Self::Numbers(numbers), Cell::Number(number)) => numbers.push(number),
            (Self::Numbers(numbers), Cell::Text(_)) => {
                *self = Self::Text(
                    numbers.iter().map(|&number| Cell::Number(number).to_text()).collect(),
                );
                self.push_cell(cell);
            }
            (Self::Counts(counts), Cell::Number(_) | Cell::Text(_)) => {
                *self = Self::Numbers(
                    counts.iter().map(|count| count.map_or(f64::NAN, |x| x as f64)).collect(),
                );
                self.push_cell(cell);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Missing,
    Text(&'a str),
    Number(f64),
    Count(i64),
}

impl Cell<'_> {
    fn to_text(self) -> Option<String> {
        match self {
            Self::Missing => None,
            Self::Text(text) => Some(text.into()),
            Self::Number(number) => (!number.is_nan()).then(|| number.to_string()),
            Self::Count(count) => Some(count.to_string()),
        }
    }
}

type RenderRows<'a> = Box<dyn FnOnce(&mut TableWriter) -> io::Result<()> + Send + 'a>;

/// A table whose rows are not yet rendered.
pub(crate) struct PendingTable<'a> {
    pub(crate) name: String,
    pub(super) columns: Vec<String>,
    pub(super) render: RenderRows<'a>,
}

impl PendingTable<'_> {
    pub fn write_csv(self, output: &mut dyn Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(output);
        csv.write_texts(self.columns).end_row()?;
        let mut writer = TableWriter::Csv(csv);
        (self.render)(&mut writer)?;
        if let TableWriter::Csv(csv) = writer { csv.finish().map(drop) } else { Ok(()) }
    }

    pub fn collect_columns(self) -> ResultTable {
        let mut values = vec![ColumnValues::Counts(Vec::new()); self.columns.len()];
        (self.render)(&mut TableWriter::Columns { values: &mut values, index: 0 })
            .expect("only a file can fail");
        let to_column = |(name, values)| match values {
            ColumnValues::Counts(counts) if counts.iter().all(Option::is_none) => {
                ResultColumn { name, values: ColumnValues::Numbers(vec![f64::NAN; counts.len()]) }
            }
            values => ResultColumn { name, values },
        };
        ResultTable {
            name: self.name,
            columns: self.columns.into_iter().zip(values).map(to_column).collect(),
        }
    }
}

pub(crate) enum TableWriter<'a> {
    Csv(CsvWriter<&'a mut dyn Write>),
    Columns { values: &'a mut [ColumnValues], index: usize },
}

impl TableWriter<'_> {
    #[inline]
    pub(super) fn write_cell(&mut self, cell: Cell) -> &mut Self {
        match (&mut *self, cell) {
            (Self::Csv(csv), Cell::Missing) => _ = csv.write_optional(None),
            (Self::Csv(csv), Cell::Text(text)) => _ = csv.write_text(text),
            (Self::Csv(csv), Cell::Number(f64::INFINITY)) => _ = csv.write_text("Inf"),
            (Self::Csv(csv), Cell::Number(number)) => _ = csv.write_number(number),
            (Self::Csv(csv), Cell::Count(count)) => _ = csv.write_number(count as f64),
            (Self::Columns { values, index }, _) => {
                values[*index].push_cell(cell);
                *index += 1;
            }
        }
        self
    }

    pub fn write_text(&mut self, text: &str) -> &mut Self {
        self.write_cell(Cell::Text(text))
    }

    pub fn write_texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        texts.into_iter().fold(self, |writer, text| writer.write_text(text.as_ref()))
    }

    pub fn write_number(&mut self, number: f64) -> &mut Self {
        self.write_cell(Cell::Number(number))
    }

    pub fn write_numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> &mut Self {
        numbers.into_iter().fold(self, Self::write_number)
    }

    pub fn write_count(&mut self, count: impl Into<Option<usize>>) -> &mut Self {
        self.write_cell(count.into().map_or(Cell::Missing, |count| Cell::Count(count as i64)))
    }

    /// Writes the value of one sample. A file keeps the source text of a number.
    pub fn write_variable(&mut self, variable: &Variable, sample_index: usize) -> &mut Self {
        match (&*self, variable.numbers()) {
            (Self::Columns { .. }, Some(numbers)) => self.write_number(numbers[sample_index]),
            _ => self.write_cell(
                variable.label(sample_index).as_deref().map_or(Cell::Missing, Cell::Text),
            ),
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        match self {
            Self::Csv(csv) => csv.end_row()?,
            Self::Columns { index, .. } => *index = 0,
        }
        Ok(())
    }
}
