//! Lineages and trees: those in files of their own, and those that a table carries.

use std::path::Path;

use foldhash::HashSet;
use ordinate_core::{ColumnRole, ExecutionContext, SourceColumn, Taxonomy, is_lineage};
use rayon::prelude::*;

use crate::error::{MemoryDimension, Problem, ReadError, Result, UnsupportedContent};
use crate::grid::Row;
use crate::lineage::parse_last_clade;
use crate::names::{parse_name, to_key};
use crate::options::ReadOptions;
use crate::resources::{NAME_OVERHEAD_BYTES, Resources};
use crate::sheet::Sheet;
use crate::source::{Content, Source, TextContent, get_display_name};

/// The headings of ranks, highest first.
#[rustfmt::skip]
const RANKS: [&str; 22] = [
    "domain", "superkingdom", "kingdom", "supergroup", "division", "subdivision", "phylum",
    "subphylum", "class", "subclass", "infraclass", "superorder", "order", "suborder", "infraorder",
    "superfamily", "family", "subfamily", "tribe", "genus", "subgenus", "species",
];
/// The rows from which the role of a column is inferred.
const MAX_SAMPLED_ROWS: usize = 200;

/// Reads the lineages of `taxa` and of any others from QIIME 2, BIOM, mothur, DADA2, phyloseq or a
/// table of ranks. The column of ids is the one that best matches `taxa`.
pub fn read_taxonomy(
    path: &Path,
    taxa: &[String],
    context: &ExecutionContext,
) -> Result<Taxonomy, ReadError> {
    read_auxiliary(path, context, |content, resources| {
        let taxonomy = match content {
            Content::Text(text) => parse_taxonomy(&text, taxa, resources)?,
            Content::Biom(biom) => biom.taxonomy,
            Content::Distances { .. } => None,
        };
        taxonomy.ok_or(UnsupportedContent::NotTaxonomy.into())
    })
}

/// Reads the Newick text of a file, a QIIME 2 artifact, or an R `phylo` or phyloseq object.
pub fn read_newick(path: &Path, context: &ExecutionContext) -> Result<String, ReadError> {
    read_auxiliary(path, context, |content, _| match content {
        Content::Text(text) => Ok(text.text().into()),
        Content::Biom(biom) => biom.newick.ok_or(UnsupportedContent::NotTree.into()),
        Content::Distances { .. } => Err(UnsupportedContent::NotTree.into()),
    })
}

fn read_auxiliary<T>(
    path: &Path,
    context: &ExecutionContext,
    parse: impl FnOnce(Content, &Resources) -> Result<T>,
) -> Result<T, ReadError> {
    let resources = Resources::new(context, 0);
    Source::load(path, &resources)
        .and_then(|source| source.accept_any_artifact().unpack(None, &resources))
        .and_then(|content| parse(content, &resources))
        .map_err(|problem| ReadError::for_auxiliary_file(&get_display_name(path), problem))
}

fn parse_taxonomy(
    text: &TextContent,
    taxa: &[String],
    resources: &Resources,
) -> Result<Option<Taxonomy>> {
    let first_row = text.to_grid(resources)?.rows[0];
    let header =
        Some(first_row.starts_with_hash() || !first_row.cells().any(|cell| is_lineage(&cell)));
    let options = ReadOptions { header, ..ReadOptions::default() };
    let sheet = text.to_sheet(&options, resources)?;
    extract_taxonomy(&sheet, &Vec::from_iter(0..sheet.names.len()), taxa)
}

/// Returns the lineages in the columns of a table that are not data, if it has any.
pub(crate) fn find_own_taxonomy(
    text: &TextContent,
    columns: &[SourceColumn],
    taxa: &[String],
    options: &ReadOptions,
    resources: &Resources,
) -> Result<Option<Taxonomy>> {
    let candidates =
        Vec::from_iter((0..columns.len()).filter(|&j| columns[j].role != ColumnRole::Data));
    let has_heading = candidates.iter().any(|&j| {
        let key = to_key(&columns[j].name);
        find_rank(&key).is_some()
            || matches!(&*key, "taxonomy" | "lineage" | "consensuslineage" | "taxon")
    });
    if !options.needs_taxonomy && (!has_heading || candidates.len() < 2) {
        return Ok(None);
    }
    match text.to_sheet(options, resources) {
        Ok(sheet) if sheet.names.len() == columns.len() => {
            extract_taxonomy(&sheet, &candidates, taxa)
        }
        Err(problem @ (Problem::Cancelled(_) | Problem::Memory { .. })) => Err(problem),
        _ => Ok(None),
    }
}

/// Returns the position of a rank among all ranks. phyloseq numbers those that have no name.
fn find_rank(key: &str) -> Option<usize> {
    let number = || key.strip_prefix("rank").or(key.strip_prefix("ta"))?.parse().ok();
    RANKS.iter().position(|&rank| rank == key).or_else(number)
}

/// Reads lineages from two or more rank columns among `candidates`, or else from a column of
/// whole lineages, or else from one rank column.
fn extract_taxonomy(
    sheet: &Sheet,
    candidates: &[usize],
    taxa: &[String],
) -> Result<Option<Taxonomy>> {
    let taxa: HashSet<&str> = taxa.iter().map(String::as_str).collect();
    let select_cells = |row: &Row, columns: &[usize]| {
        let cells =
            Vec::from_iter(row.cells().take(columns.iter().max().map_or(0, |last| last + 1)));
        let get_cell = |&j: &usize| parse_name(cells.get(j).map_or("", |cell| cell));
        columns.iter().map(get_cell).collect::<Result<Vec<_>>>()
    };
    // A table that stacks ranks names its taxa by their last clades.
    let to_taxon = |id: &str| match parse_last_clade(id) {
        Some((_, clade)) if !taxa.contains(id) && taxa.contains(clade) => clade.to_owned(),
        _ => id.to_owned(),
    };
    let sampled = sheet.body.iter().step_by(sheet.body.len().div_ceil(MAX_SAMPLED_ROWS).max(1));
    let sampled = sampled.map(|row| select_cells(row, candidates)).collect::<Result<Vec<_>>>()?;
    let find_best = |predicate: &dyn Fn(&str) -> bool| {
        let count = |index: usize| sampled.iter().filter(|cells| predicate(&cells[index])).count();
        let best = (0..candidates.len()).rev().max_by_key(|&index| count(index))?;
        Some((candidates[best], count(best)))
    };
    let Some((id_column, _)) = find_best(&|cell| taxa.contains(&*to_taxon(cell))) else {
        return Ok(None);
    };
    let lineage_column =
        find_best(&|cell| is_lineage(cell)).filter(|&(_, count)| 4 * count > sampled.len());
    let get_rank = |&j: &usize| find_rank(&to_key(&sheet.names[j]));
    let mut columns = Vec::from_iter(candidates.iter().copied().filter(|j| get_rank(j).is_some()));
    columns.sort_by_key(get_rank);
    columns.dedup_by_key(|j| get_rank(j));
    let ranks = match lineage_column {
        Some((column, _)) if columns.len() < 2 => {
            columns = vec![column];
            None
        }
        _ if columns.iter().all(|&column| column == id_column) => return Ok(None),
        _ => Some(sheet.get_names(&columns)),
    };
    columns.push(id_column);
    let row_count = sheet.body.len();
    let bytes = row_count * columns.len().max(RANKS.len() / 3) * NAME_OVERHEAD_BYTES;
    sheet.resources.reserve(bytes, MemoryDimension::Rows(row_count))?;
    let read_row = |row| {
        sheet.resources.check_cancelled()?;
        let mut cells = select_cells(row, &columns)?;
        let taxon = to_taxon(&cells.pop().unwrap_or_default());
        // NEON writes the family of a specimen that is identified no further as `Limoniidae sp.`.
        for cell in &mut cells {
            let name = cell.strip_suffix(" sp.").or(cell.strip_suffix(" spp."));
            cell.truncate(name.map_or(cell.len(), str::len));
        }
        Ok((taxon, cells))
    };
    let rows: Vec<_> =
        sheet.body.par_iter().with_min_len(sheet.rows_per_task()).map(read_row).collect();
    let mut rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
    // A long table repeats each taxon.
    let mut seen = HashSet::default();
    rows.retain(|(taxon, _)| seen.insert(taxon.clone()));
    Ok(Some(match ranks {
        Some(ranks) => Taxonomy::from_ranks(ranks, rows),
        None => Taxonomy::from_lineages(rows.iter().map(|(taxon, cells)| (&**taxon, &*cells[0]))),
    }))
}
