//! Variables as a CSV table.

use std::io::{self, Write};

use ordinate_core::{Metadata, Variable};
use ordinate_io::CsvWriter;

/// Writes variables of equal length as the columns of a CSV table, such as one of
/// [`LayerFits::tables`](crate::LayerFits::tables).
pub fn write_columns(Metadata { variables }: &Metadata, output: impl Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(output);
    csv.write_texts(variables.iter().map(|variable| &variable.name)).end_row()?;
    for index in 0..variables.iter().map(Variable::sample_count).min().unwrap_or_default() {
        for variable in variables {
            match (variable.numbers(), variable.label(index)) {
                (_, None) => csv.write_optional(None),
                (Some(numbers), _) => csv.write_number(numbers[index]),
                (None, Some(text)) => csv.write_text(&text),
            };
        }
        csv.end_row()?;
    }
    csv.finish().map(drop)
}
