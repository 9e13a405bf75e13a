//! The entry points of reading.

use std::path::Path;

use ordinate_core::{ExecutionContext, ReadNote, SourceContent, SourceFormat, Table};
use rayon::prelude::*;

use crate::draft::Draft;
use crate::error::{NoData, Problem, ReadError, Result};
use crate::input::{Data, Input};
use crate::metadata::MetadataFile;
use crate::options::{InputKind, ReadOptions};
use crate::resources::Resources;
use crate::source::{Content, Source, get_display_name};
use crate::state::ReadState;
use crate::variables::infer_metadata;
use crate::{advice, effort, layout, limits, lineage, number, taxa, taxonomy};

/// The values that one task of a parallel scan reads.
const SCAN_CHUNK_SIZE: usize = 1 << 16;

/// Reads a table or dissimilarities in any supported format. The path `-` is standard input.
pub fn read(
    path: &Path,
    options: &ReadOptions,
    context: &ExecutionContext,
) -> Result<Input, ReadError> {
    read_source(&get_display_name(path), |r| Source::load(path, r), options, None, context)
}

/// Reads a file from memory. Errors refer to it as `name`.
pub fn read_bytes(
    name: &str,
    bytes: Vec<u8>,
    options: &ReadOptions,
    context: &ExecutionContext,
) -> Result<Input, ReadError> {
    read_source(name, |resources| Source::from_bytes(bytes, resources), options, None, context)
}

/// Reads a file and joins `metadata`, whose ids are also evidence of a table's orientation. Only
/// the samples in [`ReadOptions::excluded_sample_ids`] may be absent from the metadata.
pub fn read_joined(
    path: &Path,
    options: &ReadOptions,
    metadata: &MetadataFile,
    context: &ExecutionContext,
) -> Result<Input, ReadError> {
    let load = |resources: &Resources| Source::load(path, resources);
    read_source(&get_display_name(path), load, options, Some(metadata), context)
}

fn read_source(
    name: &str,
    load: impl FnOnce(&Resources) -> Result<Source>,
    options: &ReadOptions,
    metadata: Option<&MetadataFile>,
    context: &ExecutionContext,
) -> Result<Input, ReadError> {
    let resources = Resources::new(context, metadata.map_or(0, MetadataFile::held_bytes));
    let content = load(&resources)
        .and_then(|source| source.unpack(options.sheet.as_deref(), &resources))
        .map_err(|problem| ReadError::new(name, problem))?;
    let parse = |options: &ReadOptions| {
        let state =
            ReadState { options, metadata, resources: &resources.clone(), notes: Vec::new() };
        parse_content(&content, state)
    };
    parse(options).map_err(|(problem, metadata_name)| {
        if let Some(metadata_name) = metadata_name {
            return ReadError::for_auxiliary_file(&metadata_name, problem);
        }
        let try_read = |options: &ReadOptions| match parse(options) {
            // A fault of the metadata file is no evidence against a reading of the table.
            Err((problem, None)) | Err((problem @ Problem::Cancelled(_), _)) => Err(problem),
            _ => Ok(()),
        };
        match advice::verify_remedies(&problem, options, &try_read) {
            Ok(remedies) => ReadError { file: name.to_owned(), problem: problem.into(), remedies },
            Err(cancelled) => ReadError::new(name, cancelled),
        }
    })
}

/// An error comes with the name of the metadata file if that is its cause.
fn parse_content<'a>(
    content: &'a Content,
    mut state: ReadState<'a>,
) -> Result<Input, (Problem, Option<String>)> {
    let in_table = |problem| (problem, None);
    let mut draft = layout::read_content(content, &mut state).map_err(in_table)?;
    normalize_taxa(&mut draft, &mut state).map_err(in_table)?;
    let (sample_ids, excluded_ids) = (draft.data.sample_ids(), &state.options.excluded_sample_ids);
    let variables = std::mem::take(&mut draft.variables);
    let mut metadata =
        infer_metadata(variables, sample_ids, excluded_ids, state.resources, &mut state.notes)
            .map_err(in_table)?;
    if let Content::Text(text) = content
        && let Some((name, field_data)) = &text.field_data
    {
        let file = MetadataFile::from_content(name, field_data, state.resources);
        let joined = file.and_then(|file| file.join_rows(sample_ids, &[], true, state.resources));
        let joined = joined.map_err(|problem| (problem, Some(name.to_string())))?;
        joined.merge_into(&mut metadata, &mut state.notes);
    }
    if let Some(file) = state.metadata {
        let keys =
            file.select_join_keys(sample_ids, &metadata, draft.has_generated_ids, excluded_ids);
        keys.and_then(|(keys, excluded)| file.join_rows(&keys, &excluded, false, state.resources))
            .map_err(|problem| (problem, Some(file.name().to_owned())))?
            .merge_into(&mut metadata, &mut state.notes);
    }
    let options = state.options;
    if let (Data::Table(table), Some(variable)) = (&mut draft.data, draft.effort_variable)
        && !options.no_effort
        && !options.presence_only
    {
        effort::divide_by_effort(table, &metadata, variable, &mut state).map_err(in_table)?;
    }
    validate_data(&draft.data).map_err(in_table)?;
    state.notes.insert(0, describe_layout(&draft, options));
    let (taxonomy, newick) = match (content, &draft.data) {
        (Content::Biom(biom), _) => (biom.taxonomy.clone(), biom.newick.clone()),
        // Reading the ranks of a long table takes another pass over all its records.
        (Content::Text(text), Data::Table(table))
            if draft.taxa_in_rows.unwrap_or(options.needs_taxonomy) =>
        {
            let own = taxonomy::find_own_taxonomy(
                text,
                &draft.columns,
                table.taxa(),
                options,
                state.resources,
            );
            (own.map_err(in_table)?, None)
        }
        _ => (None, None),
    };
    Ok(Input {
        taxonomy,
        newick,
        is_sequence_counts: is_sequence_counts(&draft, &state.notes),
        data: draft.data,
        metadata,
        has_generated_ids: draft.has_generated_ids,
        columns: draft.columns,
        notes: state.notes,
    })
}

/// Applies the steps that do not depend on the layout.
fn normalize_taxa(draft: &mut Draft, state: &mut ReadState) -> Result<()> {
    let options = state.options;
    let scale = options.cover_scale.map(|scale| scale.to_string());
    state.notes.extend(scale.map(|scale| ReadNote::CoverScaleApplied { scale }));
    state.notes.extend(options.recode.clone().map(|codes| ReadNote::Recoded { codes: codes.0 }));
    if let Data::Table(table) = &mut draft.data {
        if !has_rank(&state.notes) {
            lineage::unstack_ranks(table, state)?;
        }
        taxa::merge_case_variants(table, state)?;
        if draft.has_presence_codes {
            let to_presence = |_, value: f64| if value > 0.0 { 1.0 } else { value };
            state.resources.convert_table(table, |table| taxa::map_values(table, to_presence))?;
            state.notes.push(ReadNote::CodesAsPresences {});
        }
    }
    if options.rank.is_some() && !options.needs_taxonomy && !has_rank(&state.notes) {
        return Err(Problem::inapplicable("rank", draft.format));
    }
    Ok(())
}

fn has_rank(notes: &[ReadNote]) -> bool {
    notes.iter().any(|note| matches!(note, ReadNote::RankSelected { .. }))
}

fn validate_data(data: &Data) -> Result<()> {
    limits::check_count(data.sample_ids().len(), limits::MAX_SAMPLES, "samples")?;
    let Data::Table(table) = data else { return Ok(()) };
    limits::check_count(table.taxa().len(), limits::MAX_TAXA, "taxa")?;
    if table.values().is_empty() {
        return Err(NoData::AllZero.into());
    }
    let has_infinity = |chunk: &[f64]| chunk.iter().fold(false, |any, x| any | x.is_infinite());
    if table.values().par_chunks(SCAN_CHUNK_SIZE).any(has_infinity) {
        return Err(Problem::InfiniteValue);
    }
    Ok(())
}

fn describe_layout(draft: &Draft, options: &ReadOptions) -> ReadNote {
    let (content, variable_count) = match &draft.data {
        Data::Table(t) if options.expects_abundances() => (SourceContent::Taxa, t.taxa().len()),
        Data::Table(table) => (SourceContent::Variables, table.taxa().len()),
        Data::Mixed { variables, .. } => (SourceContent::Variables, variables.variables.len()),
        _ if options.input == Some(InputKind::Similarities) => (SourceContent::Similarities, 0),
        Data::Distances { .. } => (SourceContent::Distances, 0),
    };
    let Draft { format, taxa_in_rows, .. } = *draft;
    let sample_count = draft.data.sample_ids().len();
    ReadNote::Layout { format, content, sample_count, variable_count, taxa_in_rows }
}

fn is_sequence_counts(draft: &Draft, notes: &[ReadNote]) -> bool {
    use SourceFormat::*;
    let is_sequencing_format = matches!(
        draft.format,
        BiomJson
            | BiomHdf5
            | BiomClassic
            | Phyloseq
            | Dada2
            | MothurShared
            | MothurCountTable
            | MothurSummary
            | Bracken
    );
    let is_count = |&value: &f64| value.is_nan() || (value > 0.0 && number::is_whole(value));
    // A table of ones holds presences.
    let has_counts = |table: &Table| {
        table.values().par_chunks(SCAN_CHUNK_SIZE).all(|chunk| chunk.iter().all(is_count))
            && table.values().iter().any(|&v| v > 1.0)
    };
    // MetaPhlAn's BIOM files stack ranks of percentages, which may be whole.
    let has_percentages = |table: &Table| {
        has_rank(notes)
            && draft.format != MothurSummary
            && table.rows().all(|row| row.values.iter().sum::<f64>() <= 100.0)
    };
    is_sequencing_format
        && matches!(&draft.data, Data::Table(table) if has_counts(table) && !has_percentages(table))
}
