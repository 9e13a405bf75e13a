//! The zip from NEON's data portal, which has a directory, or another zip, for each site and month.

use std::collections::BTreeMap;

use ordinate_core::ReadNote;

use super::zip_reader::ZipReader;
use crate::error::{MemoryDimension, Problem, Result, UnsupportedContent};
use crate::grid::Grid;
use crate::interner::Interner;
use crate::resources::Resources;
use crate::text::decode_text;

/// Each product's table of observations, and its table of field data.
const TABLES: [(&str, Option<&str>); 4] = [
    ("inv_taxonomyProcessed", Some("inv_fieldData")),
    ("zoo_taxonomyProcessed", Some("zoo_fieldData")),
    ("brd_countdata", Some("brd_perpoint")),
    ("div_1m2Data", None),
];

pub struct NeonDownload {
    /// The stacked observations, as CSV.
    pub text: String,
    pub note: ReadNote,
    /// The table name and the stacked CSV of the field data.
    pub field_data: Option<(&'static str, String)>,
}

/// The publication timestamp and text of each file, by table and site-month.
type Files = BTreeMap<&'static str, BTreeMap<String, (String, String)>>;

/// Returns `None` if the archive has no table of observations.
pub fn stack_tables(zip: &mut ZipReader, resources: &Resources) -> Result<Option<NeonDownload>> {
    let mut files = Files::new();
    collect_files(zip, true, &mut files, resources)?;
    let products: Vec<_> = TABLES.iter().filter(|(table, _)| files.contains_key(table)).collect();
    let &(table, field_table) = match products[..] {
        [] => return Ok(None),
        [product] => product,
        _ => {
            let names = products.iter().map(|product| product.0.to_owned()).collect();
            return Err(UnsupportedContent::SeveralFiles(names).into());
        }
    };
    let note = ReadNote::FilesStacked { table: table.into(), file_count: files[table].len() };
    let mut stack = |table| {
        let texts = files.remove(table)?.into_values().map(|(_, text)| text);
        Some(concatenate_csv(texts.collect(), resources).map(|text| (table, text)))
    };
    let field_data = field_table.and_then(&mut stack).transpose()?;
    Ok(stack(table).transpose()?.map(|(_, text)| NeonDownload { text, note, field_data }))
}

/// File names have the form `NEON.D10.ARIK.DP1.20120.001.TABLE.2021-07.basic.TIMESTAMP.csv`, or
/// `TABLE.csv` once neonUtilities has stacked them.
fn collect_files(
    zip: &mut ZipReader,
    is_outermost: bool,
    files: &mut Files,
    resources: &Resources,
) -> Result<()> {
    for path in zip.names.clone() {
        let name = path.rsplit('/').next().unwrap_or_default();
        let parts: Vec<&str> = name.split('.').collect();
        if is_outermost && name.starts_with("NEON.") && name.ends_with(".zip") {
            let bytes = zip.read_member(&path, resources)?;
            let mut inner = ZipReader::new(&bytes, zip.packed_bytes)?;
            inner.unpacked_bytes = zip.unpacked_bytes;
            collect_files(&mut inner, false, files, resources)?;
            zip.unpacked_bytes = inner.unpacked_bytes;
            resources.release(bytes.len());
        }
        let mut tables = TABLES.iter().flat_map(|&(table, field)| [Some(table), field]).flatten();
        let Some(table) = tables.find(|table| parts.contains(table) && name.ends_with(".csv"))
        else {
            continue;
        };
        // Of two publications of one site-month, the later supersedes the earlier.
        let (site_month, timestamp) = match &parts[..] {
            [prefix @ .., "basic" | "expanded", timestamp, _] => (prefix.join("."), *timestamp),
            _ => (path.clone(), ""),
        };
        let versions = files.entry(table).or_default();
        if versions.get(&site_month).is_none_or(|(earlier, _)| earlier.as_str() < timestamp) {
            let text = decode_text(zip.read_member(&path, resources)?, resources)?;
            versions.insert(site_month, (timestamp.to_owned(), text));
        }
    }
    Ok(())
}

/// Concatenates CSV files under the union of their columns, which differ between releases.
fn concatenate_csv(texts: Vec<String>, resources: &Resources) -> Result<String> {
    let scratch = resources.clone();
    let grids = texts.iter().map(|text| text.trim_start_matches('\u{feff}'));
    let grids = grids.map(|text| Grid::new(text, false, &scratch)).collect::<Result<Vec<_>>>()?;
    let mut columns = Interner::default();
    let column_indices: Vec<Vec<u32>> = (grids.iter())
        .map(|grid| grid.rows[0].cells().map(|name| columns.intern(name)).collect())
        .collect();
    let column_count = columns.names.len();
    let format_row = |cells: &[std::borrow::Cow<str>]| {
        let quoted = cells.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\"")));
        quoted.collect::<Vec<_>>().join(",")
    };
    let mut csv = format_row(&columns.names);
    for (grid, indices) in grids.iter().zip(column_indices) {
        let is_aligned = indices.iter().copied().eq(0..column_count as u32);
        let padding = if is_aligned { 0 } else { 3 * column_count * grid.rows.len() };
        let bytes = grid.text.len() + padding;
        resources.reserve(bytes, MemoryDimension::UnpackedBytes((csv.len() + bytes) as u64))?;
        for row in &grid.rows[1..] {
            csv.push('\n');
            if is_aligned {
                csv.push_str(row.text);
            } else if row.cell_count() == indices.len() {
                let mut cells = vec!["".into(); column_count];
                row.cells().zip(&indices).for_each(|(cell, &index)| cells[index as usize] = cell);
                csv.push_str(&format_row(&cells));
            } else {
                return Err(Problem::damaged("NEON download", "a row does not fit its header"));
            }
        }
    }
    resources.release(texts.iter().map(String::len).sum());
    Ok(csv)
}
