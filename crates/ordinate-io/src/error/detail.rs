//! The values that a [`Problem`](super::Problem) carries.

#![allow(missing_docs, reason = "each variant's message documents it and its fields")]

use std::fmt::{self, Display};

use ordinate_core::SourceFormat;
use ordinate_core::text::{format_count, format_truncated};

/// Formats text from a file for a message: quoted, truncated, and without control characters.
pub(crate) fn quote(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    let characters = text.chars().take(MAX_CHARACTERS);
    let prefix: String = characters.map(|c| if c.is_control() { ' ' } else { c }).collect();
    let ellipsis = if text.chars().nth(MAX_CHARACTERS).is_some() { "…" } else { "" };
    format!("'{prefix}{ellipsis}'")
}

/// Formats the first names, followed by the number omitted.
pub(crate) fn format_names(names: &[String]) -> String {
    if names.is_empty() { "none".into() } else { format_truncated(names, 8, |name| quote(name)) }
}

/// A column of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnLocation {
    /// The 0-based index.
    pub index: usize,
    /// The heading, which may be empty.
    pub name: String,
}

impl Display for ColumnLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "column {}", self.index + 1)?;
        if self.name.is_empty() { Ok(()) } else { write!(formatter, " ({})", quote(&self.name)) }
    }
}

/// A cell of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellLocation {
    /// The 1-based line, or row of a workbook.
    pub line: u32,
    /// The row's first non-empty cell.
    pub row_label: String,
    pub column: ColumnLocation,
    pub is_in_workbook: bool,
}

impl Display for CellLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, row_label, column, is_in_workbook } = self;
        if !is_in_workbook {
            return write!(formatter, "line {line} ({}), {column}", quote(row_label));
        }
        let quotients = std::iter::successors(Some(column.index), |n| (n / 26).checked_sub(1));
        let mut letters: Vec<char> = quotients.map(|n| (b'A' + (n % 26) as u8).into()).collect();
        letters.reverse();
        let (letters, row) = (String::from_iter(letters), quote(row_label));
        write!(formatter, "cell {letters}{line} (row {row}, column {})", quote(&column.name))
    }
}

/// The position of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Position {
    #[error("line {0}")]
    Line(u32),
    /// A 0-based column index.
    #[error("column {}", .0 + 1)]
    Column(usize),
    /// A 0-based index in a list of names.
    #[error("entry {}", .0 + 1)]
    Entry(usize),
}

/// What a name denotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Axis {
    #[error("sample")]
    Sample,
    #[error("taxon")]
    Taxon,
}

/// The dimension of a file that determines a memory requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryDimension {
    #[error("a file size of at least {:.1} MB", *.0 as f64 / 1e6)]
    FileBytes(u64),
    #[error("an unpacked size of at least {:.1} MB", *.0 as f64 / 1e6)]
    UnpackedBytes(u64),
    #[error("{0} rows")]
    Rows(usize),
    #[error("{0} columns")]
    Columns(usize),
    #[error("at least {0} cells")]
    Cells(usize),
    #[error("the {} pairs of {sample_count} samples", ordinate_core::pair_count(*.sample_count))]
    Pairs { sample_count: usize },
}

/// One of the [`limits`](crate::limits) that a file exceeds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExceededLimit {
    #[error("has more {items} than the limit of {limit}")]
    Count { items: &'static str, limit: usize },
    #[error(
        "the cell that begins {} is longer than the limit of {limit} bytes. Check the delimiters \
         and quotation marks", quote(.prefix)
    )]
    CellLength { prefix: String, limit: usize },
    #[error(
        "implies {cell_count} cells but fills fewer than 1 in {ratio}, which is the limit. Remove \
         stray cells, or write absences as 0"
    )]
    ImpliedCells { cell_count: usize, ratio: usize },
    #[error("is larger than the limit of {} GiB", .limit_bytes >> 30)]
    FileSize { limit_bytes: u64 },
    #[error(
        "unpacks to over {} MiB and over {ratio} times its size, which is the limit. Unpack it \
         first", .free_bytes >> 20
    )]
    CompressionRatio { free_bytes: u64, ratio: u64 },
    #[error("has more than {limit} nested archives. Unpack it first")]
    NestingDepth { limit: usize },
}

/// Content that is not a table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnsupportedContent {
    #[error("holds binary data, not text, a workbook or BIOM. Save it as CSV in UTF-8")]
    Binary,
    #[error("is a web page or XML, not a table. Download or save it as CSV")]
    Markup,
    #[error("holds no R matrix, data frame, dist, phylo or phyloseq object")]
    RObject,
    #[error("holds several R objects: {}. Name one, as in FILE#NAME", format_names(.0))]
    SeveralObjects(Vec<String>),
    #[error("is Parquet, which this build cannot read. Enable the feature `parquet`")]
    Parquet,
    #[error("holds no lineages; expected a column of them, or columns such as Phylum and Genus")]
    NotTaxonomy,
    #[error("holds no tree; expected Newick, a phylo object or a phyloseq object with a tree")]
    NotTree,
    #[error("is {0}, but not a BIOM table. Export the table as BIOM or CSV")]
    NotBiom(&'static str),
    #[error(
        "is a BIOM table, a NEON download, or a dist or phyloseq object; expected delimited text or a workbook"
    )]
    NotSheet,
    #[error(
        "is a QIIME 2 artifact of the type {}; expected a FeatureTable or a DistanceMatrix",
        quote(.0)
    )]
    Artifact(String),
    #[error("holds several files: {}. Unpack it and name one", format_names(.0))]
    SeveralFiles(Vec<String>),
}

/// The way in which a file has no data.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoData {
    #[error("is empty")]
    EmptyFile,
    #[error("is an archive without data")]
    EmptyArchive,
    #[error("is a workbook whose sheets are empty or hidden")]
    EmptyWorkbook,
    #[error("has no rows of data below its header on line {header_line}")]
    NoRows { header_line: u32 },
    #[error(
        "has no data columns; its columns are {}. Check the delimiters, and write presences as 1 \
         and 0", format_names(.names)
    )]
    NoColumns { names: Vec<String> },
    #[error("has no amount other than zero")]
    AllZero,
    #[error("has no value for any pair of samples")]
    NoPairs,
}

/// Why a cell is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CellFault {
    #[error("is not a number")]
    NotNumeric,
    #[error("is a cover code, not a number")]
    CoverCode,
    #[error("is not a code of the cover scale")]
    OutsideScale,
    #[error("has another decimal mark than the other cells")]
    DecimalMark,
    #[error("is stored as text, and its value is ambiguous. Store it as a number")]
    NumberAsText,
    #[error("is a formula error. Correct the formula")]
    FormulaError,
    #[error("is a formula without a saved value. Recalculate and save the workbook")]
    UncachedFormula,
    #[error("is not a number, but the column is declared numeric")]
    DeclaredNumeric,
    #[error("is missing, but the column requires a value")]
    Required,
    #[error("names no {0}. Name the {0} on every row, also where it repeats")]
    MissingKey(Axis),
}

/// Why a parameter does not fit the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParameterFault {
    #[error(
        "has no {item} {}; expected one of {} ({})",
        quote(.value), format_count(.available.len(), .item), format_names(.available)
    )]
    NotFound { item: &'static str, value: String, available: Vec<String> },
    #[error("is {0}, to which this parameter does not apply")]
    Inapplicable(SourceFormat),
    #[error("is not a workbook, so it has no sheets")]
    NotWorkbook,
    #[error(
        "is {0}, not a square, a triangle or a list of pairs. A matrix needs the same ids along \
         both edges"
    )]
    NotPairs(SourceFormat),
    #[error("the range {} runs backwards", quote(.0))]
    ReversedRange(String),
    #[error("{0} is given two roles")]
    TwoRoles(ColumnLocation),
    #[error("expected the columns SAMPLE,TAXON,VALUE, found {}", quote(.0))]
    LongSyntax(String),
}

/// Why a matrix or a list of pairs is invalid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MatrixFault {
    #[error(
        "looks like a matrix of distances, but is not symmetric: row {row}, column {column} is \
         {} while row {column}, column {row} is {} ({} in all). Make both halves agree or clear one",
        .values.0, .values.1, format_count(*.pair_count, "such pair"),
        row = quote(&.ids.0), column = quote(&.ids.1)
    )]
    Asymmetric { ids: Box<(String, String)>, values: (f64, f64), pair_count: usize },
    #[error(
        "looks like a matrix of distances, but its edges differ. Rows without a column: {}. \
         Columns without a row: {}", format_names(.rows), format_names(.columns)
    )]
    EdgesDiffer { rows: Vec<String>, columns: Vec<String> },
    #[error(
        "looks like a matrix of distances, but its diagonal is not zero: row {0}, column {0} is \
         {value}", quote(.id)
    )]
    NonzeroDiagonal { id: String, value: f64 },
    #[error(
        "holds similarities, not distances: on the diagonal, row {0}, column {0} is {value}",
        quote(.id)
    )]
    SimilarityDiagonal { id: String, value: f64 },
    #[error(
        "the pair {} and {} has {value}; a distance cannot be negative. Write NA if it is missing",
        quote(&.ids.0), quote(&.ids.1)
    )]
    Negative { ids: (String, String), value: f64 },
    #[error(
        "the pair {} and {} has {value}, which exceeds a sample's similarity to itself",
        quote(&.ids.0), quote(&.ids.1)
    )]
    AboveDiagonal { ids: (String, String), value: f64 },
    #[error("line {line} gives the pair {} and {} a second value", quote(&.ids.0), quote(&.ids.1))]
    ConflictingPair { ids: (String, String), line: u32 },
}

/// The evidence that a matrix may hold similarities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SimilarityEvidence {
    #[error("its heading mentions similarities")]
    Heading,
    #[error("it has no diagonal and no value above 100")]
    PercentRange,
    #[error("its values fit an ordination far better when reversed")]
    ReversedFit,
}

/// A value of a parameter that may give the right reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The parameter's value.
    pub value: String,
    /// What is read with it.
    pub description: String,
}

/// How a file can be read in more than one way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ambiguity {
    #[error("has several sheets: {}. A path of the form FILE#NAME names one", format_names(.0))]
    Sheet(Vec<String>),
    #[error("holds each sample once for each of the labels {}", format_names(.0))]
    Label(Vec<String>),
    #[error("line {line} ({}) holds numbers, which may be a header or data", quote(.text))]
    Header { line: u32, text: String },
    #[error(
        "{} on line {line} may have a decimal mark or a thousands separator", quote(.text)
    )]
    DecimalMark { line: u32, text: String },
    #[error("{0} holds a different whole number on each row, which may be ids or a taxon's counts")]
    IdColumn(ColumnLocation),
    #[error(
        "its rows ({}) may be taxa and its columns ({}) samples, or the reverse",
        format_names(.rows), format_names(.columns)
    )]
    Orientation { rows: Vec<String>, columns: Vec<String> },
    /// `candidates` are values of `columns`; there is none if no columns resemble taxa.
    #[error(
        "has numeric columns that may not be {}: {}",
        if *.axis == Axis::Taxon { "taxa" } else { "samples" }, format_names(.names)
    )]
    SuspectColumns { axis: Axis, names: Vec<String>, candidates: Vec<Candidate> },
    #[error(
        "has numeric rows that may not be taxa: {}. Move sample variables to a metadata file",
        format_names(.names)
    )]
    SuspectRows { names: Vec<String> },
    /// `candidates` are values of `long`.
    #[error("looks like a long table, with the columns {}", format_names(.names))]
    LongTable { names: Vec<String>, candidates: Vec<Candidate> },
    /// `candidates` are values of `long`.
    #[error(
        "looks like a long table, but its samples each have several values of {}",
        format_names(.varying)
    )]
    LongKey { varying: Vec<String>, candidates: Vec<Candidate> },
    #[error(
        "mixes measures that cannot be summed: {column} holds {}. Keep the rows of one",
        format_names(.values)
    )]
    Measures { column: ColumnLocation, values: Vec<String> },
    #[error("may hold distances or similarities: {0}")]
    Similarities(SimilarityEvidence),
}
