//! Each note as one sentence.

use std::fmt::{self, Display, Formatter};

use super::{
    ColumnRole, DropReason, NameSet, OrientationEvidence, ReadNote, SourceContent, SourceFormat,
};
use crate::text::{format_count, format_truncated};

fn format_names(names: &[String]) -> String {
    format_truncated(names, 8, |name| format!("'{name}'"))
}

impl Display for ReadNote {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let sentence = match self {
            Self::Layout { format, content, sample_count, variable_count, taxa_in_rows } => {
                let (variables, values) = match content {
                    SourceContent::Taxa => (Some("taxon"), ""),
                    SourceContent::Variables => (Some("variable"), ""),
                    SourceContent::Distances => (None, " of distances"),
                    SourceContent::Similarities => (None, " of similarities"),
                };
                let variables = variables
                    .map(|noun| format!(" and {}", format_count(*variable_count, noun)))
                    .unwrap_or_default();
                let orientation = match taxa_in_rows {
                    Some(true) => " with taxa in rows",
                    Some(false) => " with samples in rows",
                    None => "",
                };
                let samples = format_count(*sample_count, "sample");
                format!("Read {samples}{variables} from {format}{values}{orientation}")
            }
            Self::SheetSelected { name } => format!("Read the sheet '{name}'"),
            Self::FilesStacked { table, file_count } => {
                format!("Stacked {} of {table}", format_count(*file_count, "file"))
            }
            Self::HeaderGenerated {} => "No header: the columns are named V1, V2 and so on".into(),
            Self::IdsGenerated {} => "No sample ids: the samples are numbered".into(),
            Self::Transposed { evidence } => format!("Transposed the table, because {evidence}"),
            Self::RowsDropped { reason, row_count, labels } => {
                let rows = format_count(*row_count, "row");
                let separator = if labels.is_empty() { "" } else { ": " };
                format!("Dropped {rows} {reason}{separator}{}", format_names(labels))
            }
            Self::ColumnsDropped { reason, names } => {
                let columns = format_count(names.len(), "column");
                format!("Dropped {columns} {reason}: {}", format_names(names))
            }
            Self::MetadataExtracted { names } => {
                format!("Read as metadata: {}", format_names(names))
            }
            Self::BlanksAsAbsences { cell_count } => {
                let cells = format_count(*cell_count, "blank cell");
                format!("Read {cells} as absences, because no cell is zero")
            }
            Self::LongColumns { sample, taxon, value } => format!(
                "Long table columns: sample {}, taxon {}, amount {}",
                sample.join("+"),
                taxon.join("+"),
                value.as_deref().unwrap_or("1 for each row")
            ),
            Self::RowsSummed { row_count } => format!(
                "Added {} to earlier rows of the same sample and taxon",
                format_count(*row_count, "row")
            ),
            Self::RankSelected { rank, available } => {
                format!("Selected the rank {rank} (available: {})", available.join(", "))
            }
            Self::LabelSelected { label } => format!("Selected the label '{label}'"),
            Self::DeclaredSizeMismatch { declared, actual } => format!(
                "The file declares {} rows and {} columns, but has {} and {}",
                declared.0, declared.1, actual.0, actual.1
            ),
            Self::PairsMissing { pair_count } => {
                format!("The file has no value for {}", format_count(*pair_count, "pair"))
            }
            Self::DiagonalIgnored { sample, value } => {
                format!("Ignored the diagonal, which is {value} for '{sample}'")
            }
            Self::SimilaritiesConverted { maximum } => {
                format!("Converted each similarity s to the dissimilarity 1 - s/{maximum}")
            }
            Self::MetadataJoined { file, key_columns, variable_count } => format!(
                "Joined {} from {file} by {}",
                format_count(*variable_count, "variable"),
                format_names(key_columns)
            ),
            Self::MetadataRowsMerged { sample_ids } => format!(
                "Merged repeated metadata rows of {}; conflicting values are missing",
                format_names(sample_ids)
            ),
            Self::RewrittenIdsMatched { rewritten, original } => {
                format!("Matched ids that R had rewritten, such as '{rewritten}' for '{original}'")
            }
            Self::TermsAsMissing { variable, terms } => {
                format!("Read {} as missing in '{variable}'", format_names(terms))
            }
            Self::SpellingsMerged { names, groups } => format!(
                "Merged {names} that differ only in case: {}",
                format_truncated(groups, 8, |group| format!("'{}'", group.join("' = '")))
            ),
            Self::SimilarNamesKept { names, first, second } => {
                format!("Kept '{first}' and '{second}' as distinct {names}")
            }
            Self::DuplicateTaxaSummed { names } => {
                format!("Summed taxa of the same name: {}", format_names(names))
            }
            Self::DuplicateTaxaRenamed { names } => {
                format!("Added suffixes to repeated taxon names: {}", format_names(names))
            }
            Self::CoverScaleApplied { scale } => {
                format!("Converted {scale} codes to midpoints of percent cover")
            }
            Self::Recoded { codes } => {
                let format_code = |(code, value): &(String, Option<f64>)| match value {
                    Some(value) => format!("'{code}' as {value}"),
                    None => format!("'{code}' as missing"),
                };
                format!("Recoded {}", format_truncated(codes, usize::MAX, format_code))
            }
            Self::CodesAsPresences {} => "Read cover codes as presences".into(),
            Self::DividedByEffort { variable } => {
                format!("Divided the amounts by sampling effort ({variable})")
            }
            Self::EffortUnavailable { variable } => format!(
                "The amounts are not divided by sampling effort, because no field data give \
                 {variable}"
            ),
        };
        write!(formatter, "{sentence}.")
    }
}

impl Display for SourceFormat {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::WideTable => "a table",
            Self::LongTable => "a long table",
            Self::Neon => "a NEON table",
            Self::Ecocomdp => "an ecocomDP table",
            Self::BiomJson => "a BIOM 1.0 table",
            Self::BiomHdf5 => "a BIOM 2.1 table",
            Self::BiomClassic => "a classic BIOM table",
            Self::Dada2 => "a DADA2 sequence table",
            Self::MothurShared => "a mothur .shared table",
            Self::MothurCountTable => "a mothur count table",
            Self::MothurSummary => "a mothur taxonomy summary",
            Self::Metaphlan => "a MetaPhlAn table",
            Self::Humann => "a HUMAnN table",
            Self::Bracken => "a Bracken table",
            Self::Pcord => "a PC-ORD sheet",
            Self::Canoco => "a CANOCO file",
            Self::Phyloseq => "a phyloseq object",
            Self::Matrix => "a matrix",
            Self::Phylip => "a phylip matrix",
            Self::PairList => "a list",
        })
    }
}

impl Display for OrientationEvidence {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::MetadataIds => "the metadata's ids match the columns",
            Self::ColumnNames => "the columns are named like samples",
            Self::IdHeading => "the id column's heading denotes taxa",
            Self::Taxonomy => "the rows have a taxonomy",
            Self::RowNames => "the rows are named like taxa",
            Self::FactorRows => "rows of factors describe the columns",
        })
    }
}

impl Display for DropReason {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Title => "above the header",
            Self::Footnote => "below the table",
            Self::Filler => "without a name or an amount",
            Self::Summary => "of totals or summaries",
            Self::TaxonAttribute => "of taxon attributes",
            Self::MissingTaxon => "without a taxon",
            Self::MissingAmount => "without an amount from sums that have others",
            Self::Unclassified => "of unclassified reads",
            Self::Stratified => "of single organisms or unmapped reads",
            Self::DuplicateUid => "with the uid of an earlier row",
            Self::Incidental => "of incidental birds (minute 88)",
        })
    }
}

impl Display for NameSet {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Samples => formatter.write_str("samples"),
            Self::Taxa => formatter.write_str("taxa"),
            Self::Levels(variable) => write!(formatter, "levels of '{variable}'"),
        }
    }
}

impl Display for ColumnRole {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Id => "id",
            Self::Data => "data",
            Self::Metadata => "metadata",
            Self::Dropped => "dropped",
            Self::LongSample => "sample key",
            Self::LongTaxon => "taxon key",
            Self::LongValue => "amount",
        })
    }
}
