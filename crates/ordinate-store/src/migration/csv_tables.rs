//! The tables that were stored only as CSV files.
//!
//! A user may have sorted, edited or removed these. Rows are put back in order, and a table that
//! does not match the rest of the result counts as absent.

use std::collections::HashMap;

use ordinate_analysis::{PairLabel, SampleDispersion, SimperContrast, SimperRow};

use crate::archive::{ArchiveReader, RECORD_EXPANSION};
use crate::error::Result;
use crate::layout::locate_file;

/// Reads the silhouette width of each of `ids`, or NaN for all.
pub(super) fn read_silhouette_widths(
    archive: &mut ArchiveReader,
    ids: &[String],
) -> Result<Vec<f64>> {
    let rows = read_rows(archive, "clusters.csv", ["sample", "silhouette"], |[id, width]| {
        Some((id.to_string(), parse_number(width)?.unwrap_or(f64::NAN)))
    })?;
    Ok(order_by_id(rows, ids.iter()).unwrap_or_else(|| vec![f64::NAN; ids.len()]))
}

/// Reads the distance of each of `ids` to the centre of its group, or of none.
pub(super) fn read_dispersion_distances<'a>(
    archive: &mut ArchiveReader,
    ids: impl Iterator<Item = &'a String>,
) -> Result<Vec<SampleDispersion>> {
    let columns = ["sample", "group", "distance"];
    let rows = read_rows(archive, "dispersion_distances.csv", columns, |[id, group, distance]| {
        let distance = parse_number(distance)?;
        Some((id.into(), SampleDispersion { sample: id.into(), group: group.into(), distance }))
    })?;
    Ok(order_by_id(rows, ids).unwrap_or_default())
}

/// Reads the rows of `contrasts`, or none.
pub(super) fn read_simper_rows(
    archive: &mut ArchiveReader,
    contrasts: &[SimperContrast],
) -> Result<Vec<SimperRow>> {
    let labels =
        contrasts.iter().map(|contrast| [&*contrast.label.group1, &*contrast.label.group2]);
    let indices: HashMap<[&str; 2], usize> = labels.zip(0..).collect();
    let columns = [
        "group1",
        "group2",
        "taxon",
        "average",
        "sd",
        "ratio",
        "mean1",
        "mean2",
        "cumulative",
        "p",
    ];
    let mut rows =
        read_rows(archive, "simper.csv", columns, |[group1, group2, taxon, numbers @ ..]| {
            let index = *indices.get(&[group1, group2])?;
            let label: PairLabel = contrasts[index].label.clone();
            let [average, sd, ratio, mean1, mean2, cumulative, p] = numbers.map(parse_number);
            let (average, mean1, mean2) = (average??, mean1??, mean2??);
            let (taxon, sd, ratio, cumulative, p) = (taxon.into(), sd?, ratio?, cumulative?, p?);
            Some((
                index,
                SimperRow { label, taxon, average, sd, ratio, mean1, mean2, cumulative, p },
            ))
        })?;
    rows.sort_by(|(i, a), (j, b)| {
        let compare_cumulative =
            || a.cumulative.unwrap_or(0.0).total_cmp(&b.cumulative.unwrap_or(0.0));
        i.cmp(j).then(b.average.total_cmp(&a.average)).then_with(compare_cumulative)
    });
    Ok(rows.into_iter().map(|(_, row)| row).collect())
}

/// Converts the cells in `columns` of each row of the file `name`. Returns no rows if the file or
/// a column is absent, or if any row is invalid.
fn read_rows<T, const N: usize>(
    archive: &mut ArchiveReader,
    name: &str,
    columns: [&str; N],
    convert: impl Fn([&str; N]) -> Option<T>,
) -> Result<Vec<T>> {
    let (path, context) = (locate_file(archive.directory, name), archive.context);
    archive.reserve_memory(path.metadata().map_or(0, |file| RECORD_EXPANSION * file.len()))?;
    let read = || {
        let mut reader = csv::Reader::from_path(&path).ok()?;
        let header = reader.headers().ok()?;
        let indices = columns.map(|column| header.iter().position(|name| name == column));
        let indices: [usize; N] =
            indices.into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let convert_record = |record: csv::Result<csv::StringRecord>| {
            let record = context.check_cancelled().ok().and(record.ok())?;
            convert(indices.map(|index| unescape_cell(&record[index])))
        };
        reader.into_records().map(convert_record).collect()
    };
    let rows: Option<Vec<T>> = read();
    context.check_cancelled()?;
    Ok(rows.unwrap_or_default())
}

fn order_by_id<'a, T>(
    rows: Vec<(String, T)>,
    ids: impl Iterator<Item = &'a String>,
) -> Option<Vec<T>> {
    let mut rows = HashMap::<_, _>::from_iter(rows);
    ids.map(|id| rows.remove(id)).collect()
}

/// Returns `Some(None)` for a missing value, and `None` for text that is not a number.
fn parse_number(cell: &str) -> Option<Option<f64>> {
    if cell == "NA" { Some(None) } else { cell.parse().ok().map(Some) }
}

/// Removes the apostrophe that was written before text that starts like a formula.
fn unescape_cell(cell: &str) -> &str {
    let content = cell.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    cell.strip_prefix('\'').filter(|_| content.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}
