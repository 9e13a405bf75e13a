//! Points from a file: an earlier ordination, or geographic positions.

use std::path::Path;

use foldhash::HashMap;
use ordinate_core::ExecutionContext;

use crate::block::Block;
use crate::error::*;
use crate::layout::wide::ids;
use crate::names;
use crate::number::is_text;
use crate::options::{Expect, ReadOptions};
use crate::resources::Resources;
use crate::sheet::Sheet;
use crate::source::{Source, get_display_name};

/// Named points.
#[derive(Clone, Debug, PartialEq)]
pub struct Coordinates {
    /// The file as the caller named it.
    pub file: String,
    /// The points' ids, or their row numbers if the file has none.
    pub ids: Vec<String>,
    /// The names of the axes.
    pub axes: Vec<String>,
    /// The coordinates, point by point. All are finite.
    pub values: Vec<f64>,
}

/// Reads points. The axes are the columns named like `NMDS1`, `NMDS2`, … if there are any, as in
/// `sites.csv`; otherwise every numeric column other than the ids.
pub fn read_coordinates(path: &Path, context: &ExecutionContext) -> Result<Coordinates, ReadError> {
    let (name, resources) = (get_display_name(path), Resources::new(context, 0));
    let options = ReadOptions { expect: Expect::Measurements, ..ReadOptions::default() };
    Source::load(path, &resources)
        .and_then(|source| source.unpack_text(&resources))
        .and_then(|content| {
            Coordinates::from_sheet(&name, &content.to_sheet(&options, &resources)?)
        })
        .map_err(|problem| ReadError::for_auxiliary_file(&name, problem))
}

impl Coordinates {
    fn from_sheet(name: &str, sheet: &Sheet) -> Result<Self> {
        let id_column = ids::find_id_column(sheet)?;
        let ids = ids::collect_row_names(sheet, id_column)?;
        names::check_unique(&ids, Axis::Sample, |i| Position::Line(sheet.body[i].line))?;
        let columns = find_axis_columns(sheet, id_column)?;
        if columns.is_empty() {
            return Err(NoData::NoColumns { names: sheet.names.clone() }.into());
        }
        let dimension = MemoryDimension::Cells(ids.len() * columns.len());
        let values = Block::new(sheet, &columns)?.parse_dense(dimension)?;
        if let Some(index) = values.iter().position(|value| value.is_nan()) {
            let (row, column) =
                (&sheet.body[index / columns.len()], columns[index % columns.len()]);
            return Err(sheet.create_cell_error(row, column, CellFault::Required));
        }
        Ok(Self { file: name.to_owned(), ids, axes: sheet.get_names(&columns), values })
    }

    /// Returns the coordinates of `sample_ids`, point by point in that order.
    pub fn select(&self, sample_ids: &[String]) -> Result<Vec<f64>, ReadError> {
        let points: HashMap<&str, &[f64]> =
            self.ids.iter().map(String::as_str).zip(self.values.chunks(self.axes.len())).collect();
        let find_point = |id: &String| points.get(&*names::normalize_spacing(id)).copied();
        let missing: Vec<String> =
            sample_ids.iter().filter(|id| find_point(id).is_none()).cloned().collect();
        if !missing.is_empty() {
            let problem =
                Problem::MissingCoordinates { sample_ids: missing, file_ids: self.ids.clone() };
            return Err(ReadError::for_auxiliary_file(&self.file, problem));
        }
        Ok(sample_ids.iter().filter_map(find_point).flatten().copied().collect())
    }
}

fn find_axis_columns(sheet: &Sheet, id_column: Option<usize>) -> Result<Vec<usize>> {
    const PREFIXES: [&str; 9] = ["nmds", "mds", "pcoa", "pco", "pc", "axis", "dim", "ca", "dca"];
    let keys: Vec<String> = sheet.names.iter().map(|name| names::to_key(name)).collect();
    let first_axis = keys.iter().enumerate().find_map(|(column, key)| {
        Some((column, key.strip_suffix('1').filter(|prefix| PREFIXES.contains(prefix))?))
    });
    if let Some((first, prefix)) = first_axis {
        let is_next_axis = |&j: &usize| keys[j] == format!("{prefix}{}", j - first + 1);
        return Ok((first..keys.len()).take_while(is_next_axis).collect());
    }
    let named: Vec<usize> =
        (0..keys.len()).filter(|&j| Some(j) != id_column && !sheet.names[j].is_empty()).collect();
    let columns = named.iter().zip(sheet.collect_columns(&named)?);
    let numeric =
        columns.filter(|(_, c)| c.iter().filter(|cell| is_text(cell)).count() * 2 < c.len());
    Ok(numeric.map(|(&j, _)| j).collect())
}
