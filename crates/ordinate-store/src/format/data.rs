//! The data of a result, which let it serve as the input of another analysis.

use std::borrow::Cow;
use std::path::Path;

use ordinate_analysis::{
    Dataset, DistanceMatrix, Origin, PreparedDataset, ProvenanceStep, ResolvedPreprocessing,
    SampleData,
};
use ordinate_core::{
    Factor, Metadata, Row, SourceColumn, Table, TableBuilder, Triangle, Variable, pair_count,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contents::{Contents, to_json};
use super::validation::{Validity, check_condition};
use crate::archive::{ArchiveReader, ArchiveWriter};
use crate::error::{Error, Result};
use crate::layout::is_result_path;

pub(super) const DROPPED_FILE: &str = "dropped.csv";
/// The most names in one list of a provenance step in `result.json`.
const MAX_LISTED_NAMES: usize = 20;
/// The number of stored values that are encoded at a time.
const SLICE_LENGTH: usize = 8192;
/// The number of rows of a condensed matrix that are converted to triangle order at a time.
const BAND_ROW_COUNT: usize = 32;
/// The memory of one non-zero cell of a table.
const BYTES_PER_CELL: u64 = 12;

/// A prepared data set without its large arrays.
#[derive(Serialize, Deserialize)]
pub(crate) struct DataRecord<'a> {
    pub name: Cow<'a, str>,
    pub ids: Cow<'a, [String]>,
    pub content: ContentRecord<'a>,
    pub metadata: Vec<VariableRecord<'a>>,
    pub reference_count: Option<usize>,
    pub is_sequence_counts: bool,
    pub columns: Cow<'a, [SourceColumn]>,
    /// The steps before the transformation.
    pub provenance: Cow<'a, [ProvenanceStep]>,
    pub preprocessing: Cow<'a, ResolvedPreprocessing>,
    pub preprocessing_steps: Cow<'a, [ProvenanceStep]>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ContentRecord<'a> {
    Taxa(Cow<'a, [String]>),
    Distances,
    Mixed(Vec<VariableRecord<'a>>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum VariableRecord<'a> {
    Numbers {
        name: Cow<'a, str>,
        values: Cow<'a, [f64]>,
    },
    /// A factor, or the source text of numbers.
    Labels {
        name: Cow<'a, str>,
        levels: Cow<'a, [String]>,
        codes: Cow<'a, [Option<usize>]>,
        is_numeric: bool,
    },
}

impl<'a> VariableRecord<'a> {
    pub fn from_factor(name: String, factor: &Factor, is_numeric: bool) -> Self {
        let (levels, codes) = (factor.levels().to_vec().into(), factor.codes().to_vec().into());
        Self::Labels { name: name.into(), levels, codes, is_numeric }
    }

    fn from_variable(variable: &'a Variable) -> Self {
        let (name, is_numeric) = (variable.name.as_str().into(), variable.is_numeric());
        match variable.to_factor() {
            Cow::Borrowed(factor) => Self::Labels {
                name,
                levels: factor.levels().into(),
                codes: factor.codes().into(),
                is_numeric,
            },
            Cow::Owned(_) => {
                Self::Numbers { name, values: variable.numbers().unwrap_or_default().into() }
            }
        }
    }

    fn into_variable(self) -> Option<Variable> {
        Some(match self {
            Self::Numbers { name, values } => Variable::from_numbers(name, values.into_owned()),
            Self::Labels { name, levels, codes, is_numeric } => {
                let factor = Factor::new(levels.into(), codes.into())?;
                let labels = (0..factor.codes().len()).map(|index| factor.label(index));
                match is_numeric {
                    true => Variable::from_labels(name, labels, true),
                    false => Variable::from_factor(name, factor.clone()),
                }
            }
        })
    }
}

fn to_records(metadata: &Metadata) -> Vec<VariableRecord<'_>> {
    metadata.variables.iter().map(VariableRecord::from_variable).collect()
}

pub(super) fn store_data<'a>(data: &'a PreparedDataset, contents: &mut Contents<'a>) {
    let (source, origin) = (data.source(), &data.source().origin);
    let record = DataRecord {
        name: data.name().into(),
        ids: data.ids().into(),
        content: store_content(source.content(), &mut contents.archive),
        metadata: to_records(data.metadata()),
        reference_count: source.reference_count(),
        is_sequence_counts: origin.is_sequence_counts,
        columns: Cow::Borrowed(&origin.columns),
        provenance: Cow::Borrowed(&origin.provenance),
        preprocessing: Cow::Borrowed(data.preprocessing()),
        preprocessing_steps: data.preprocessing_steps().into(),
    };
    contents.archive.add_record("data", record);
    if let Some(taxonomy) = source.taxonomy() {
        contents.archive.add_record("taxonomy", taxonomy);
    }
    if let Some(tree) = source.tree() {
        contents.archive.add_record("phylogeny", tree.to_newick());
    }

    let mut provenance = to_json(Vec::from_iter(data.provenance()));
    truncate_lists(&mut provenance);
    let steps = std::mem::take(&mut contents.attachments.steps);
    let command_line = contents.attachments.command_line.take();
    contents
        .set_field("command_line", command_line)
        .set_field("input", data.name())
        .set_field("sources", collect_source_names(origin))
        .set_field("samples", data.ids().len())
        .set_field("taxa", data.taxon_count())
        .set_field("method", data.preprocessing())
        .set_field("steps", steps)
        .set_field("provenance", provenance);
    if data.provenance().flat_map(iter_dropped).next().is_some() {
        contents.add_csv(DROPPED_FILE, ["kind", "name", "reason"], |writer| {
            data.provenance()
                .flat_map(iter_dropped)
                .try_for_each(|row| writer.write_texts(row).end_row())
        });
    }
}

fn store_content<'a>(
    content: &'a SampleData,
    archive: &mut ArchiveWriter<'a>,
) -> ContentRecord<'a> {
    match content {
        SampleData::Table(table) => {
            let rows = || (0..table.sample_count()).map(|index| table.row(index));
            archive
                .add_indices("table_lengths", rows().map(|row| row.columns.len()))
                .add_indices("table_taxa", rows().flat_map(|row| row.columns).map(|&j| j as usize))
                .add_number_slices("table_values", table.values().chunks(SLICE_LENGTH));
            ContentRecord::Taxa(table.taxa().into())
        }
        SampleData::Distances { matrix: DistanceMatrix::Triangle(triangle), .. } => {
            archive.add_number_slices("distances", triangle.values().chunks(SLICE_LENGTH));
            ContentRecord::Distances
        }
        SampleData::Distances { ids, matrix } => {
            let bands = (0..ids.len()).step_by(BAND_ROW_COUNT).map(|start| {
                let end = ids.len().min(start + BAND_ROW_COUNT);
                let mut values = vec![0.0; pair_count(end) - pair_count(start)];
                matrix.as_dissimilarities().fill(start..end, &mut values);
                values
            });
            archive.add_number_slices("distances", bands);
            ContentRecord::Distances
        }
        SampleData::Mixed { variables, .. } => ContentRecord::Mixed(to_records(variables)),
    }
}

/// Returns the distinct names of the source files. A result directory is not a source: its own
/// sources are listed, and its name may change.
fn collect_source_names(origin: &Origin) -> Vec<Cow<'_, str>> {
    let paths = origin.sources.iter().map(Path::new);
    let files = paths.filter(|path| !(path.is_absolute() && is_result_path(path)));
    let mut names =
        Vec::from_iter(files.filter_map(|path| Some(path.file_name()?.to_string_lossy())));
    names.sort();
    names.dedup();
    names
}

/// Truncates each list in the provenance `value` to [`MAX_LISTED_NAMES`], and adds the full length
/// of such a list `name` as `name_count`.
pub(super) fn truncate_lists(value: &mut Value) {
    match value {
        Value::Array(steps) => steps.iter_mut().for_each(truncate_lists),
        Value::Object(fields) => {
            let mut counts = Vec::new();
            for (name, value) in fields.iter_mut() {
                match value {
                    Value::Array(items)
                        if items.len() > MAX_LISTED_NAMES && name != "provenance" =>
                    {
                        counts.push((format!("{name}_count"), items.len().into()));
                        items.truncate(MAX_LISTED_NAMES);
                    }
                    _ => truncate_lists(value),
                }
            }
            fields.extend(counts);
        }
        _ => {}
    }
}

/// Iterates over the kind, name and reason of everything that `step` dropped.
fn iter_dropped(step: &ProvenanceStep) -> Box<dyn Iterator<Item = [String; 3]> + '_> {
    let (kind, names, reason) = match step {
        ProvenanceStep::DroppedSamples { reason, ids } => ("sample", ids, reason.to_string()),
        ProvenanceStep::DroppedTaxa { reason, names } => ("taxon", names, reason.to_string()),
        ProvenanceStep::Recorded { dropped, .. } => return Box::new(dropped.iter().cloned()),
        _ => return Box::new(std::iter::empty()),
    };
    Box::new(names.iter().map(move |name| [kind.into(), name.clone(), reason.clone()]))
}

/// Reads the arrays that belong to `record`, and applies the transformation.
pub(crate) fn restore_data(
    record: DataRecord,
    archive: &mut ArchiveReader,
) -> Result<PreparedDataset<'static>> {
    let ids = record.ids.into_owned();
    let content = match record.content {
        ContentRecord::Taxa(taxa) => SampleData::Table(read_table(archive, ids, taxa.into())?),
        ContentRecord::Distances => {
            let values = archive.read_numbers("distances", pair_count(ids.len()))?;
            SampleData::Distances {
                matrix: DistanceMatrix::Triangle(Triangle::new(ids.len(), values)),
                ids,
            }
        }
        ContentRecord::Mixed(variables) => {
            SampleData::Mixed { ids, variables: restore_metadata(variables, archive)? }
        }
    };
    let (metadata, path) = (restore_metadata(record.metadata, archive)?, archive.path());
    validate_preprocessing(&record.preprocessing, &content)
        .map_err(|cause| Error::from_damage(&path, cause))?;
    let origin = Origin {
        name: record.name.into(),
        sources: Vec::new(),
        provenance: record.provenance.into(),
        is_sequence_counts: record.is_sequence_counts,
        columns: record.columns.into(),
    };
    let (preprocessing, steps) =
        (record.preprocessing.into_owned(), record.preprocessing_steps.into());
    let context = archive.context;
    let source = context.install(|| Dataset::new(content, metadata, origin));
    let mut source = source.map_err(|error| Error::from_analysis(&path, error))?;
    if archive.has_member("taxonomy.msgpack") {
        source = source.with_taxonomy(archive.read_record("taxonomy")?);
    }
    if archive.has_member("phylogeny.msgpack") {
        let tree =
            ordinate_phylogeny::Tree::from_newick(&archive.read_record::<String>("phylogeny")?);
        source = source.with_tree(tree.map_err(|cause| archive.report_damage("phylogeny", cause))?);
    }
    source
        .with_reference_count(record.reference_count)
        .and_then(|source| PreparedDataset::restore(source, preprocessing, steps, context))
        .map_err(|error| Error::from_analysis(&path, error))
}

fn restore_metadata(records: Vec<VariableRecord>, archive: &ArchiveReader) -> Result<Metadata> {
    let variables: Option<Metadata> =
        records.into_iter().map(VariableRecord::into_variable).collect();
    variables.ok_or_else(|| {
        archive.report_damage("data", "expected distinct levels, and codes that index them")
    })
}

fn read_table(
    archive: &mut ArchiveReader,
    ids: Vec<String>,
    taxa: Vec<String>,
) -> Result<Table<'static>> {
    let lengths = archive.read_indices("table_lengths", Some(ids.len()))?;
    let cell_count = lengths.iter().map(|&length| length as usize).sum();
    let columns = archive.read_indices("table_taxa", Some(cell_count))?;
    let values = archive.read_numbers("table_values", cell_count)?;
    // The table is a copy of these arrays, whose memory then serves the transformed table.
    archive.reserve_memory(BYTES_PER_CELL * cell_count as u64)?;

    let (taxon_count, mut builder, mut start) = (taxa.len(), TableBuilder::new(taxa), 0);
    builder.reserve(cell_count);
    for (id, length) in ids.into_iter().zip(lengths) {
        let cells = start..start + length as usize;
        start = cells.end;
        let row = Row { columns: &columns[cells.clone()], values: &values[cells] };
        let is_in_range = row.columns.last().is_none_or(|&last| (last as usize) < taxon_count);
        if !is_in_range || !row.columns.is_sorted_by(|a, b| a < b) || row.values.contains(&0.0) {
            let cause = format!(
                "sample {id}: expected non-zero cells with ascending indices below {taxon_count}"
            );
            return Err(archive.report_damage("table_taxa", cause));
        }
        builder.push_row(id, row);
    }
    Ok(builder.finish())
}

fn validate_preprocessing(preprocessing: &ResolvedPreprocessing, content: &SampleData) -> Validity {
    let contains_nan = |values: &[f64]| values.iter().fold(false, |found, x| found | x.is_nan());
    let has_missing = match content {
        SampleData::Table(table) => contains_nan(table.values()),
        SampleData::Distances { matrix, .. } => contains_nan(matrix.values()),
        SampleData::Mixed { variables, .. } => {
            variables.variables.iter().any(|v| v.missing_count() > 0)
        }
    };
    check_condition(
        preprocessing.pairwise || !has_missing,
        "pairwise",
        "true, since values are missing",
    )?;
    let is_valid = preprocessing.rarefaction.is_none_or(|r| r.depth > 0 && r.repeat_count > 0);
    check_condition(is_valid, "rarefaction", "a depth and a repeat count above 0")?;
    let threshold = preprocessing.step_across.and_then(|step| step.threshold);
    check_condition(
        threshold.is_none_or(|threshold| threshold > 0.0),
        "too_long",
        "a value above 0",
    )
}
