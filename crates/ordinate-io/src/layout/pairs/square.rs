//! A square or a triangle, with ids along both edges, one or none.

use foldhash::HashMap;
use ordinate_core::{ColumnRole, SourceFormat};

use super::matrix::{Matrix, parse_kind_hint};
use super::symmetry::{FilledHalf, Symmetry};
use crate::block::Block;
use crate::draft::{Draft, assign_roles};
use crate::error::{Axis, MatrixFault, MemoryDimension, Position, Result};
use crate::layout::wide::{factors, ids, summary_rows};
use crate::number::{is_numeric, is_text};
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::{headings, names};

/// The number of rows and columns tested before a possibly sparse table is parsed densely.
const PROBE_SIZE: usize = 40;
/// The number of columns at either edge that may hold ids or metadata.
const EDGE_COLUMN_COUNT: usize = 8;

/// The position of each sample's row and column.
struct Frame {
    ids: Vec<String>,
    /// The sheet's columns of values, in ascending order.
    value_columns: Vec<usize>,
    /// Each sample's row index, and its index into `value_columns`. A triangle may omit either.
    positions: Vec<(Option<usize>, Option<usize>)>,
    /// Whether the edges share names, which no table of taxa does. Numbers may match by chance.
    shares_names: bool,
    id_column: Option<usize>,
    metadata_columns: Vec<usize>,
}

pub fn read_matrix<'a>(
    original: &mut Sheet<'a>,
    state: &mut ReadState,
) -> Result<Option<Draft<'a>>> {
    let (row_count, column_count) = (original.body.len(), original.names.len());
    let is_nearly_square = row_count <= 2 * column_count + 8 && column_count <= 2 * row_count + 8;
    if !state.options.allows_pairs()
        || row_count < 2
        || !(is_nearly_square || have_edges_same_start(original))
    {
        return Ok(None);
    }
    let mut sheet = original.clone();
    let summary_note = summary_rows::drop_named_rows(&mut sheet);
    let factor_rows = factors::extract_footer(&mut sheet);
    let Some(frame) = Frame::detect(&sheet)? else { return Ok(None) };
    let is_certain = frame.shares_names || state.options.requires_pairs();
    if !is_certain && !frame.probe_corner(&sheet) {
        return Ok(None);
    }
    let sample_count = frame.ids.len();
    let values = Block::new(&sheet, &frame.value_columns)?
        .parse_dense(MemoryDimension::Pairs { sample_count })?;
    let titles: String = sheet.preamble.iter().map(|row| row.text).collect();
    let matrix = Matrix {
        format: SourceFormat::Matrix,
        ids: frame.ids.clone(),
        get_cell: frame.create_accessor(&values),
        kind_hint: parse_kind_hint(&(titles + &sheet.names[0])),
    };
    let symmetry = matrix.measure_symmetry();
    if !is_certain && !symmetry.indicates_matrix(sample_count, &matrix.get_cell) {
        state.resources.release(size_of_val(&values[..]));
        return Ok(None);
    }
    let list_ids = |predicate: fn(&(Option<usize>, Option<usize>)) -> bool| -> Vec<String> {
        frame
            .positions
            .iter()
            .zip(&frame.ids)
            .filter(|(p, _)| predicate(p))
            .map(|(_, id)| id.clone())
            .collect()
    };
    let (rows, columns) =
        (list_ids(|position| position.1.is_none()), list_ids(|position| position.0.is_none()));
    if rows.len() + columns.len() > 0
        && symmetry.filled_half() == FilledHalf::Both
        && sample_count > 2
    {
        return Err(MatrixFault::EdgesDiffer { rows, columns }.into());
    }
    state.notes.extend(summary_note);
    let locate = |i: usize| Position::Line(sheet.body[frame.positions[i].0.unwrap_or(0)].line);
    names::check_unique(&frame.ids, Axis::Sample, locate)?;
    let metadata_columns =
        if sample_count == sheet.body.len() { &frame.metadata_columns[..] } else { &[] };
    let mut variables = sheet.collect_variables(metadata_columns)?;
    let sample_columns =
        frame.positions.iter().map(|position| Some(frame.value_columns[position.1?]));
    if let Some(columns) = sample_columns.collect::<Option<Vec<_>>>() {
        variables.extend(sheet.collect_row_variables(&factor_rows, &columns)?);
    }
    let roles = [
        (metadata_columns, ColumnRole::Metadata),
        (frame.id_column.as_slice(), ColumnRole::Id),
        (&frame.value_columns, ColumnRole::Data),
    ];
    Ok(Some(Draft {
        variables,
        has_generated_ids: !sheet.has_header && frame.value_columns[0] == 0,
        columns: assign_roles(sheet.names, &roles),
        ..matrix.into_draft(symmetry, state)?
    }))
}

/// Whether both edges begin with the same names, as those of a matrix do even if it is truncated.
fn have_edges_same_start(sheet: &Sheet) -> bool {
    let equal =
        sheet.body.iter().zip(&sheet.names[1..]).take_while(|(row, name)| row.cell(0) == **name);
    equal.take(3).filter(|(_, name)| is_text(name)).count() == 3
}

impl Frame {
    fn detect(sheet: &Sheet) -> Result<Option<Self>> {
        let (row_count, column_count) = (sheet.body.len(), sheet.names.len());
        let first = sheet.find_first_column();
        let is_textual = |j: usize| sheet.body.iter().take(3).all(|row| is_text(&row.cell(j)));
        let is_at_edge =
            |j: usize| j < first + EDGE_COLUMN_COUNT || j + EDGE_COLUMN_COUNT >= column_count;
        // The ids are in the first column, unless another one repeats the header's names.
        let repeats_header = |&j: &usize| {
            is_at_edge(j)
                && (is_textual(j) || headings::is_sample_heading(&sheet.names[j]))
                && sheet
                    .body
                    .iter()
                    .take(3)
                    .filter(|row| sheet.find_exact_column(&row.cell(j)).is_some())
                    .count()
                    > 1
        };
        let id_column = match &sheet.options.id {
            Some(selector) => ids::resolve_id_column(sheet, selector)?,
            None => (first..column_count).find(repeats_header).or(Some(first)),
        };
        let selected = sheet.resolve_data_columns()?;
        let (metadata_columns, mut value_columns): (Vec<_>, Vec<_>) = (first..column_count)
            .filter(|&j| Some(j) != id_column && !sheet.names[j].is_empty())
            .partition(|&j| match &selected {
                Some(selected) => selected.binary_search(&j).is_err(),
                None => is_at_edge(j) && (is_textual(j) || headings::is_total(&sheet.names[j])),
            });
        let complete =
            |frame| Self { id_column, metadata_columns: metadata_columns.clone(), ..frame };
        if let Some(id) = id_column {
            let row_names = ids::collect_row_names(sheet, id_column)?;
            if sheet.has_header
                && let Some(frame) = Self::match_names(sheet, &row_names, &value_columns)?
            {
                return Ok(Some(complete(frame)));
            }
            let omits_diagonal =
                !sheet.has_header && is_textual(id) && value_columns.len() + 1 == row_count;
            if value_columns.len() == row_count || omits_diagonal {
                return Ok(Some(complete(Self::match_positions(row_names, value_columns))));
            } else if id != first
                || is_textual(id)
                || sheet.options.id.is_some()
                || sheet.names[id].is_empty()
            {
                return Ok(None);
            }
            value_columns.insert(0, id);
        }
        let ids = if sheet.has_header {
            sheet.get_names(&value_columns)
        } else {
            names::create_row_numbers(row_count)
        };
        Ok((value_columns.len() == row_count)
            .then(|| Self { metadata_columns, ..Self::match_positions(ids, value_columns) }))
    }

    fn match_positions(ids: Vec<String>, value_columns: Vec<usize>) -> Self {
        let positions = (0..ids.len())
            .map(|i| (Some(i), Some(i).filter(|&i| i < value_columns.len())))
            .collect();
        Self {
            positions,
            ids,
            value_columns,
            shares_names: false,
            id_column: None,
            metadata_columns: Vec::new(),
        }
    }

    fn match_names(
        sheet: &Sheet,
        row_names: &[String],
        value_columns: &[usize],
    ) -> Result<Option<Self>> {
        // R rewrites the names in a header, but not those of the rows.
        let rewritten: Vec<String> = row_names.iter().map(|name| names::to_r_name(name)).collect();
        let row_indices: HashMap<&String, usize> =
            rewritten.iter().zip(0..).chain(row_names.iter().zip(0..)).collect();
        let rows: Vec<_> =
            value_columns.iter().map(|&j| row_indices.get(&sheet.names[j]).copied()).collect();
        let (n, shared_count) = (row_names.len(), rows.iter().flatten().count());
        if shared_count == 0
            || (shared_count < 3 && shared_count + 1 < n.max(rows.len()))
            || shared_count * 3 < (n.min(rows.len()) - 1) * 2
        {
            return Ok(None);
        }
        let column_names = sheet.get_names(value_columns);
        let shares_names = !row_names.iter().all(|name| is_numeric(name));
        let mut ids = row_names.to_vec();
        let mut positions: Vec<_> = (0..n).map(|i| (Some(i), None)).collect();
        for (index, row) in rows.iter().enumerate() {
            row.inspect(|&row| positions[row].1 = Some(index));
        }
        let unmatched_rows: Vec<usize> = (0..n).filter(|&i| positions[i].1.is_none()).collect();
        let unmatched_columns: Vec<usize> =
            (0..rows.len()).filter(|&j| rows[j].is_none()).collect();
        // A triangle without its diagonal may omit one end's row and the other end's column.
        let omits = |row: usize, column: usize| {
            unmatched_rows.iter().all(|&i| i == row)
                && unmatched_columns.iter().all(|&j| j == column)
        };
        let is_lower = omits(n - 1, 0);
        if (is_lower || omits(0, rows.len() - 1)) && shared_count + unmatched_rows.len() == n {
            if let [j] = unmatched_columns[..] {
                let end = if is_lower { 0 } else { n };
                ids.insert(end, column_names[j].clone());
                positions.insert(end, (None, Some(j)));
            }
            return Ok(Some(Self {
                positions,
                shares_names,
                ..Self::match_positions(ids, value_columns.to_vec())
            }));
        }
        if !shares_names {
            return Ok(None);
        }
        names::check_unique(&column_names, Axis::Sample, |j| Position::Column(value_columns[j]))?;
        let rows = unmatched_rows.iter().map(|&i| row_names[i].clone()).collect();
        let columns = unmatched_columns.iter().map(|&j| column_names[j].clone()).collect();
        Err(MatrixFault::EdgesDiffer { rows, columns }.into())
    }

    /// Returns a function from two sample indices to their cell in `values`, which holds the first
    /// rows or all of them.
    fn create_accessor(&self, values: &[f64]) -> impl Fn(usize, usize) -> f64 + Sync {
        move |i, j| {
            let find_cell = || {
                values.get(self.positions[i].0? * self.value_columns.len() + self.positions[j].1?)
            };
            find_cell().copied().unwrap_or(f64::NAN)
        }
    }

    /// Whether the first rows and columns look like a matrix of pairs.
    fn probe_corner(&self, sheet: &Sheet) -> bool {
        let corner = sheet.with_rows(sheet.body.iter().copied().take(PROBE_SIZE).collect());
        let dimension = MemoryDimension::Columns(self.value_columns.len());
        let Ok(values) =
            Block::new(&corner, &self.value_columns).and_then(|block| block.parse_dense(dimension))
        else {
            return false;
        };
        let (size, get_cell) = (self.ids.len().min(PROBE_SIZE), self.create_accessor(&values));
        Symmetry::new(size, &get_cell).indicates_matrix(size, &get_cell)
    }
}
