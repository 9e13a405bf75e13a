//! mothur's `.shared`, `.count_table` and `.tax.summary` files.

use std::borrow::Cow;

use foldhash::HashMap;
use ordinate_core::{ReadNote, SourceFormat};

use super::wide::{self, Schema};
use crate::draft::Draft;
use crate::error::*;
use crate::grid::Row;
use crate::input::Data;
use crate::interner::list_distinct;
use crate::records::{Record, sum_records};
use crate::resources::NAME_OVERHEAD_BYTES;
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::{header, limits, names, taxa};

fn starts_with_columns(sheet: &Sheet, keys: &[&str]) -> bool {
    sheet.names.len() > keys.len()
        && sheet.names.iter().zip(keys).all(|(name, key)| names::to_key(name).starts_with(key))
}

pub fn read_shared<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    const LEADING_COLUMNS: [&str; 3] = ["label", "group", "num"];
    if !starts_with_columns(sheet, &LEADING_COLUMNS) {
        return Ok(None);
    }
    let is_header = |row: &Row| row.cell(0) == "label";
    let labels =
        list_distinct(sheet.body.iter().filter(|row| !is_header(row)).map(|row| row.cell(0)));
    let labels: Vec<String> = labels.into_iter().map(Cow::into_owned).collect();
    let label = match (&state.options.label, &labels[..]) {
        (Some(label), _) | (None, [label]) => label.clone(),
        (None, _) => return Err(Ambiguity::Label(labels).into()),
    };
    let Some(first) = sheet.body.iter().position(|row| row.cell(0) == label) else {
        return Err(Problem::not_found("label", "label", &label, labels));
    };
    // Each label has its own number of OTUs, and may have its own header.
    if let Some(header) = sheet.body[..first].iter().rfind(|row| is_header(row)) {
        sheet.names = header::parse_column_names(header, &sheet.body[first..])?;
    }
    let width = sheet.body[first].filled_width();
    let otu_count = width.checked_sub(LEADING_COLUMNS.len()).filter(|&count| count > 0);
    if otu_count.is_some() && sheet.body[first].cell(2).parse().ok() == otu_count {
        sheet.names.truncate(width);
    }
    if sheet.names.len() <= LEADING_COLUMNS.len() {
        return Err(NoData::NoColumns { names: sheet.names.clone() }.into());
    }
    sheet.body.retain(|row| row.cell(0) == label);
    state.notes.push(ReadNote::LabelSelected { label });
    let schema = Schema {
        id_column: Some(1),
        taxa_in_rows: Some(false),
        ignored_columns: vec![0, 2],
        ..Schema::new(SourceFormat::MothurShared)
    };
    wide::read_table(sheet, state, schema).map(Some)
}

pub fn read_counts<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    if !starts_with_columns(sheet, &["representativesequence", "total"]) {
        return Ok(None);
    }
    let schema = Schema::with_taxa_in_rows(SourceFormat::MothurCountTable, 0);
    wide::read_table(sheet, state, Schema { ignored_columns: vec![1], ..schema }).map(Some)
}

/// Reads one level of the taxonomy: the one that `rank` gives by number or name, else the deepest.
pub fn read_summary<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    const RANKS: [&str; 8] =
        ["root", "kingdom", "phylum", "class", "order", "family", "genus", "species"];
    if !starts_with_columns(sheet, &["taxlevel", "rankid", "taxon", "daughterlevels", "total"]) {
        return Ok(None);
    }
    let parse_level = |row: &Row| {
        row.cell(0).parse().map_err(|_| sheet.create_cell_error(row, 0, CellFault::NotNumeric))
    };
    let levels: Vec<usize> = sheet.body.iter().map(parse_level).collect::<Result<_>>()?;
    let distinct_levels = std::collections::BTreeSet::from_iter(levels.iter().copied());
    let available: Vec<String> = distinct_levels.iter().map(usize::to_string).collect();
    let requested = state.options.rank.as_deref();
    let level = match requested {
        None => distinct_levels.last().copied(),
        Some(name) => {
            RANKS.iter().position(|rank| rank.eq_ignore_ascii_case(name)).or(name.parse().ok())
        }
    };
    let Some(level) = level.filter(|level| distinct_levels.contains(level)) else {
        return Err(Problem::not_found("rank", "level", requested.unwrap_or_default(), available));
    };
    // A lineage that ends at a higher level still holds reads.
    sheet.extract_rows(|i, row| levels[i] > level || (levels[i] < level && row.cell(3) != "0"));
    state.notes.push(ReadNote::RankSelected { rank: format!("level {level}"), available });
    let schema = Schema {
        ignored_columns: vec![0, 1, 3, 4],
        rename_rows: Some(append_rank_ids),
        ..Schema::with_taxa_in_rows(SourceFormat::MothurSummary, 2)
    };
    wide::read_table(sheet, state, schema).map(Some)
}

/// Appends the `rankID` to names, such as `uncultured`, that occur in several lineages.
fn append_rank_ids(names: Vec<String>, rows: &[Row]) -> Vec<String> {
    let mut counts = HashMap::<&String, usize>::default();
    names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let qualify = |(name, row): (&String, &Row)| match counts[name] {
        1 => name.clone(),
        _ => format!("{name} ({})", row.cell(1)),
    };
    names.iter().zip(rows).map(qualify).collect()
}

/// Reads a count table whose cells are `group,count`. Its second line lists `group,name`.
pub fn read_compressed_counts(text: &str, state: &mut ReadState) -> Result<Option<Draft<'static>>> {
    const FORMAT: SourceFormat = SourceFormat::MothurCountTable;
    let Some(start) = text.trim_start().strip_prefix("#Compressed Format") else { return Ok(None) };
    state.check_table_parameters(FORMAT, &[])?;
    let create_error = |line: &str| {
        Problem::damaged("mothur count table", format!("the line {} is invalid", quote(line)))
    };
    let mut lines =
        start.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).skip(1).peekable();
    let (mut sample_ids, mut sample_indices) = (Vec::new(), HashMap::default());
    while let Some(line) = lines.next_if(|line| line.starts_with('#')) {
        for item in line[1..].split_whitespace() {
            let (group, id) = item.split_once(',').ok_or_else(|| create_error(line))?;
            sample_indices.insert(group, sample_ids.len() as u32);
            sample_ids.push(names::parse_name(id)?);
        }
    }
    names::check_unique(&sample_ids, Axis::Sample, Position::Entry)?;
    let cell_count = memchr::memchr_iter(b',', text.as_bytes()).count();
    state
        .resources
        .reserve(cell_count * size_of::<Record>(), MemoryDimension::Cells(cell_count))?;
    let (mut taxa, mut records) = (Vec::new(), Vec::with_capacity(cell_count));
    for line in lines.skip(1) {
        let mut items = line.split_whitespace();
        let name = names::parse_name(items.next().unwrap_or_default())?;
        state
            .resources
            .reserve(name.len() + NAME_OVERHEAD_BYTES, MemoryDimension::Rows(taxa.len()))?;
        let total: Option<u64> = items.next().and_then(|total| total.parse().ok());
        let mut sum = 0u64;
        for item in items {
            let (sample, count) = (item.split_once(','))
                .and_then(|(group, count)| {
                    Some((*sample_indices.get(group)?, count.parse::<u64>().ok()?))
                })
                .ok_or_else(|| create_error(line))?;
            sum = sum.saturating_add(count);
            records.push(Record { sample, taxon: taxa.len() as u32, value: count as f64 });
        }
        if total != Some(sum) {
            return Err(create_error(line));
        }
        taxa.push(name);
        limits::check_shape(sample_ids.len(), taxa.len())?;
    }
    let mut table = sum_records(sample_ids, taxa, &records, state.resources)?.table;
    taxa::resolve_duplicates(&mut table, Position::Entry, state)?;
    Ok(Some(Draft::new(FORMAT, Data::Table(table))))
}
