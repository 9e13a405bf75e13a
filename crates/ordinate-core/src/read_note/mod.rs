//! The provenance of reading: what was detected in a file, and what was done to its data.

mod display;

use serde::{Deserialize, Serialize};

/// One fact about how a file was read. The first note of a file is [`ReadNote::Layout`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's documentation covers its fields")]
pub enum ReadNote {
    /// The format and the sizes. `variable_count` counts taxa or variables, and is 0 for pairs.
    /// `taxa_in_rows` is `None` where the format has no orientation.
    Layout {
        format: SourceFormat,
        content: SourceContent,
        sample_count: usize,
        variable_count: usize,
        taxa_in_rows: Option<bool>,
    },
    /// The sheet of a workbook.
    SheetSelected { name: String },
    /// The files of one table in an archive were concatenated.
    FilesStacked { table: String, file_count: usize },
    /// The file has no header.
    HeaderGenerated {},
    /// The file has no sample ids.
    IdsGenerated {},
    /// The orientation was inferred to be taxa in rows.
    Transposed { evidence: OrientationEvidence },
    /// Rows were omitted. `labels` names the first of them, if they have names.
    RowsDropped { reason: DropReason, row_count: usize, labels: Vec<String> },
    /// Columns were omitted.
    ColumnsDropped { reason: DropReason, names: Vec<String> },
    /// Variables of the table itself became metadata.
    MetadataExtracted { names: Vec<String> },
    /// Blank cells were read as zero.
    BlanksAsAbsences { cell_count: usize },
    /// The columns inferred for a long table.
    LongColumns { sample: Vec<String>, taxon: Vec<String>, value: Option<String> },
    /// Rows of a long table were added to earlier rows of the same sample and taxon.
    RowsSummed { row_count: usize },
    /// One of several stacked taxonomic ranks was read.
    RankSelected { rank: String, available: Vec<String> },
    /// The label of a mothur `.shared` table.
    LabelSelected { label: String },
    /// The (rows, columns) that the file declares differ from those that it has.
    DeclaredSizeMismatch { declared: (usize, usize), actual: (usize, usize) },
    /// Pairs of samples have no value.
    PairsMissing { pair_count: usize },
    /// The diagonal is not zero; `value` is the first such cell, that of `sample`.
    DiagonalIgnored { sample: String, value: f64 },
    /// Each similarity `s` became `1 - s / maximum`.
    SimilaritiesConverted { maximum: f64 },
    /// A metadata file was joined.
    MetadataJoined { file: String, key_columns: Vec<String>, variable_count: usize },
    /// Samples had several metadata rows.
    MetadataRowsMerged { sample_ids: Vec<String> },
    /// Ids matched only as R's `make.names` rewrites them; this is the first.
    RewrittenIdsMatched { rewritten: String, original: String },
    /// Terms such as `not collected` were read as missing values of a variable.
    TermsAsMissing { variable: String, terms: Vec<String> },
    /// Names that differ only in case were merged. Each group starts with the retained spelling.
    SpellingsMerged { names: NameSet, groups: Vec<Vec<String>> },
    /// Two names that differ only in case, spacing or a final period remain distinct.
    SimilarNamesKept { names: NameSet, first: String, second: String },
    /// Taxa of the same name were summed.
    DuplicateTaxaSummed { names: Vec<String> },
    /// Taxa of the same name were given numeric suffixes.
    DuplicateTaxaRenamed { names: Vec<String> },
    /// Cover codes became midpoints of percent cover.
    CoverScaleApplied { scale: String },
    /// Codes were replaced by values; `None` is a missing value.
    Recoded { codes: Vec<(String, Option<f64>)> },
    /// The table holds cover codes, and every amount was read as 1.
    CodesAsPresences {},
    /// Amounts were divided by this variable.
    DividedByEffort { variable: String },
    /// Amounts were not divided by effort, because this variable is absent.
    EffortUnavailable { variable: String },
}

impl ReadNote {
    /// Whether the note affects the data or their interpretation, and so belongs in a short
    /// summary and in a methods paragraph.
    pub fn changes_data(&self) -> bool {
        match self {
            Self::RowsDropped { reason, .. } | Self::ColumnsDropped { reason, .. } => !matches!(
                reason,
                DropReason::Title
                    | DropReason::Footnote
                    | DropReason::Filler
                    | DropReason::TaxonAttribute
            ),
            Self::Layout { .. }
            | Self::SheetSelected { .. }
            | Self::FilesStacked { .. }
            | Self::HeaderGenerated {}
            | Self::IdsGenerated {}
            | Self::MetadataExtracted { .. }
            | Self::LongColumns { .. }
            | Self::DeclaredSizeMismatch { .. }
            | Self::MetadataJoined { .. }
            | Self::RewrittenIdsMatched { .. } => false,
            _ => true,
        }
    }
}

/// The layout of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceFormat {
    /// Samples × taxa, in either orientation.
    WideTable,
    /// One row for each amount.
    LongTable,
    /// A NEON observation table.
    Neon,
    /// An ecocomDP observation table.
    Ecocomdp,
    /// BIOM 1.0.
    BiomJson,
    /// BIOM 2.1.
    BiomHdf5,
    /// BIOM's tab-separated format.
    BiomClassic,
    /// A phyloseq object.
    Phyloseq,
    /// A DADA2 sequence table.
    Dada2,
    /// mothur's `.shared`.
    MothurShared,
    /// mothur's `.count_table`, full or compressed.
    MothurCountTable,
    /// mothur's `.tax.summary`.
    MothurSummary,
    /// MetaPhlAn's merged table.
    Metaphlan,
    /// A HUMAnN table of functions.
    Humann,
    /// Bracken's combined table.
    Bracken,
    /// A PC-ORD sheet.
    Pcord,
    /// CANOCO's `.cep`.
    Canoco,
    /// A square or triangular matrix.
    Matrix,
    /// A phylip matrix.
    Phylip,
    /// One row for each pair of samples.
    PairList,
}

/// The meaning of a file's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceContent {
    /// Amounts of taxa.
    Taxa,
    /// Measurements or categories.
    Variables,
    /// Dissimilarities.
    Distances,
    /// Similarities.
    Similarities,
}

/// The evidence that a table has taxa in rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrientationEvidence {
    /// The metadata's ids match the column names.
    MetadataIds,
    /// The columns are named like samples.
    ColumnNames,
    /// The id column's heading denotes taxa.
    IdHeading,
    /// The rows have taxonomy columns.
    Taxonomy,
    /// The rows are named like taxa.
    RowNames,
    /// Rows of factors describe the columns.
    FactorRows,
}

/// Why rows or columns were omitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    /// Text above the header.
    Title,
    /// Text below the table.
    Footnote,
    /// No sample, taxon or amount.
    Filler,
    /// Totals, means or other summaries.
    Summary,
    /// They describe the taxa.
    TaxonAttribute,
    /// An amount without a taxon.
    MissingTaxon,
    /// No amount, in a sum that has others.
    MissingAmount,
    /// Reads that are assigned to no taxon.
    Unclassified,
    /// HUMAnN's rows for single organisms and for unmapped reads.
    Stratified,
    /// The `uid` of an earlier NEON record.
    DuplicateUid,
    /// Birds recorded outside a NEON point count.
    Incidental,
}

/// The names to which a note refers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameSet {
    /// Sample ids.
    Samples,
    /// Taxon names.
    Taxa,
    /// The levels of this variable.
    Levels(String),
}

/// One column of a file. A list of them is in the file's order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceColumn {
    /// The heading, which may be empty.
    pub name: String,
    /// How the column was used.
    pub role: ColumnRole,
}

/// How a column was used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
    /// The names of the rows.
    Id,
    /// A taxon, a variable or, with taxa in rows or in a matrix, a sample.
    Data,
    /// A variable that describes the samples.
    Metadata,
    /// Not used.
    Dropped,
    /// Part of a long table's sample key.
    LongSample,
    /// Part of a long table's taxon key.
    LongTaxon,
    /// A long table's amount.
    LongValue,
}
