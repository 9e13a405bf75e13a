//! Writers. The caller opens, buffers and replaces files.

mod csv;
mod matrix;
mod ordination;

pub use csv::CsvWriter;
pub(crate) use csv::unescape_formula;
pub use matrix::{MatrixFormat, write_matrix, write_table};
pub use ordination::{Ordination, Scores, write_ordination};
