//! The causes of a failure to read.

use std::fmt::Display;

use ordinate_core::text::format_count;
use ordinate_core::{Cancelled, MemoryShortage, SourceFormat};

use super::detail::*;

/// What is wrong with a file. Each message gives the cause and the location.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message documents it and its fields")]
pub enum Problem {
    #[error("cannot be read: {0}")]
    Io(std::io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("reading {dimension} {shortage}")]
    Memory { dimension: MemoryDimension, shortage: MemoryShortage },
    #[error(transparent)]
    Limit(#[from] ExceededLimit),
    /// The file does not follow its own format.
    #[error("this {format} is damaged or truncated ({detail}). Copy or export it again")]
    Damaged { format: &'static str, detail: String },
    #[error(transparent)]
    Unsupported(#[from] UnsupportedContent),
    #[error(transparent)]
    NoData(#[from] NoData),
    #[error(transparent)]
    Ambiguous(#[from] Ambiguity),
    #[error("{fault}")]
    InvalidParameter { parameter: &'static str, fault: ParameterFault },
    #[error(transparent)]
    InvalidMatrix(#[from] MatrixFault),
    #[error("{location}: {} {fault}", if .text.is_empty() { "the cell".into() } else { quote(.text) })]
    InvalidCell { location: Box<CellLocation>, text: String, fault: CellFault },
    #[error("a quotation mark on line {line} is never closed")]
    UnclosedQuote { line: u32 },
    #[error(
        "line {line} ({}) has {}, but the table has {}. {}",
        quote(.label), format_count(*.cell_count, "cell"), format_count(*.column_count, "column"),
        if .cell_count < .column_count {
            "Complete the row, or check that the file is not truncated"
        } else {
            "Name every column, and quote cells that hold the delimiter"
        }
    )]
    RaggedRow { line: u32, label: String, cell_count: usize, column_count: usize },
    #[error("the {axis} in {position} has no name")]
    MissingName { axis: Axis, position: Position },
    #[error("the {axis} {} is in {} and again in {}", quote(.name), .positions[0], .positions[1])]
    DuplicateName { axis: Axis, name: String, positions: [Position; 2] },
    #[error("two different keys both give the {axis} name {}. Rename one", quote(.name))]
    KeyCollision { axis: Axis, name: String },
    /// Two rows describe one sample or record differently.
    #[error(
        "{} is on lines {} and {}, which disagree on {}. Keep one row",
        quote(.id), .lines[0], .lines[1], quote(.column)
    )]
    ConflictingRows { id: String, lines: [u32; 2], column: String },
    #[error("has a value or a sum that is infinite")]
    InfiniteValue,
    #[error(
        "has no positive {} for {}: {}",
        quote(.variable), format_count(.sample_ids.len(), "sample"), format_names(.sample_ids)
    )]
    MissingEffort { variable: &'static str, sample_ids: Vec<String> },
    /// A metadata file lacks samples. `unused_ids` are its ids that match no sample.
    #[error(
        "its column {} has no row for {}: {}. Its ids that match no sample: {}{}",
        quote(.key), format_count(.sample_ids.len(), "sample"), format_names(.sample_ids),
        format_names(.unused_ids),
        if .sample_ids.iter().any(|id| id.starts_with('0')) {
            ". A spreadsheet may have dropped leading zeros"
        } else {
            ""
        }
    )]
    UnmatchedSamples { key: String, sample_ids: Vec<String>, unused_ids: Vec<String> },
    #[error(
        "has no coordinates for {}: {}. Its ids are {}",
        format_count(.sample_ids.len(), "sample"), format_names(.sample_ids), format_names(.file_ids)
    )]
    MissingCoordinates { sample_ids: Vec<String>, file_ids: Vec<String> },
    #[error(
        "cannot be joined, because the table's samples have no ids and the files share no key \
         column"
    )]
    JoinWithoutIds,
}

impl Problem {
    pub(crate) fn damaged(format: &'static str, detail: impl Display) -> Self {
        Self::Damaged { format, detail: detail.to_string() }
    }

    pub(crate) fn invalid_cell(location: CellLocation, text: &str, fault: CellFault) -> Self {
        let text = if fault == CellFault::UncachedFormula { "" } else { text };
        Self::InvalidCell { location: location.into(), text: text.to_owned(), fault }
    }

    pub(crate) fn inapplicable(parameter: &'static str, format: SourceFormat) -> Self {
        Self::InvalidParameter { parameter, fault: ParameterFault::Inapplicable(format) }
    }

    /// The error for a parameter whose value is none of `available`.
    pub(crate) fn not_found(
        parameter: &'static str,
        item: &'static str,
        value: &str,
        available: Vec<String>,
    ) -> Self {
        let fault = ParameterFault::NotFound { item, value: value.to_owned(), available };
        Self::InvalidParameter { parameter, fault }
    }
}
