//! One row for each pair, as in mothur's column format or a melted matrix.

use std::borrow::Cow;

use ordinate_core::{ColumnRole, SourceFormat, pair_count};

use super::matrix::{Matrix, parse_kind_hint};
use crate::block::Block;
use crate::draft::{Draft, assign_roles};
use crate::error::{Axis, MatrixFault, MemoryDimension, Position, Result};
use crate::interner::Interner;
use crate::number::is_text;
use crate::options::InputKind;
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::{limits, names};

pub fn read_pairs<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    // R and pandas put row numbers before the pairs.
    let first = usize::from(sheet.names[0].is_empty());
    let row_count = sheet.body.len();
    if !state.options.allows_pairs()
        || sheet.names.len() != first + 3
        || row_count < 3
        || (first == 1 && is_text(&sheet.body[0].cell(0)))
    {
        return Ok(None);
    }
    state.resources.reserve(row_count * size_of::<[u32; 2]>(), MemoryDimension::Rows(row_count))?;
    let (mut interner, mut pairs) = (Interner::default(), Vec::with_capacity(row_count));
    // Whether each name occurs in the first and in the second column.
    let mut sides: Vec<[bool; 2]> = Vec::new();
    for rows in sheet.body.chunks(sheet.rows_per_task()) {
        state.resources.check_cancelled()?;
        for row in rows {
            let mut cells = row.cells();
            let i = interner.intern(cells.nth(first).unwrap_or_default());
            let j = interner.intern(cells.next().unwrap_or_default());
            sides.resize(interner.names.len(), [false; 2]);
            (sides[i as usize][0], sides[j as usize][1]) = (true, true);
            pairs.push([i, j]);
        }
    }
    let kind_hint = match sheet.has_header {
        true => parse_kind_hint(&sheet.names[first + 2]),
        false => Some(InputKind::Distances),
    };
    let is_certain = state.options.requires_pairs() || (sheet.has_header && kind_hint.is_some());
    if sides.len() < 2 || !are_pairs(&interner.names, &sides, &pairs, is_certain) {
        return Ok(None);
    }
    let n = sides.len();
    limits::check_implied_cells(n * n, pairs.len())?;
    let ids: Vec<String> =
        interner.names.iter().map(|id| names::parse_name(id)).collect::<Result<_>>()?;
    names::check_unique(&ids, Axis::Sample, |id| {
        let index = pairs.iter().position(|pair| pair.contains(&(id as u32)));
        Position::Line(sheet.body[index.unwrap_or_default()].line)
    })?;
    let dimension = MemoryDimension::Pairs { sample_count: n };
    let values = Block::new(sheet, &[first + 2])?.parse_dense(dimension)?;
    state.resources.reserve(n * n * size_of::<f64>(), dimension)?;
    let mut square = vec![f64::NAN; n * n];
    for ((pair, value), row) in pairs.iter().zip(values).zip(&sheet.body) {
        let [i, j] = pair.map(|id| id as usize);
        let previous = std::mem::replace(&mut square[i * n + j], value);
        if !previous.is_nan() && previous != value {
            let ids = (ids[i].clone(), ids[j].clone());
            return Err(MatrixFault::ConflictingPair { ids, line: row.line }.into());
        }
    }
    // A lower triangle names its second sample first.
    let mut order: Vec<usize> = (0..n).collect();
    if sides[1] == [false, true] && pairs[1][1] == 1 {
        order.swap(0, 1);
    }
    let ids = order.iter().map(|&i| ids[i].clone()).collect();
    let get_cell = |i: usize, j: usize| square[order[i] * n + order[j]];
    let matrix = Matrix { format: SourceFormat::PairList, ids, get_cell, kind_hint };
    let symmetry = matrix.measure_symmetry();
    let roles = [(&[first, first + 1][..], ColumnRole::Id), (&[first + 2], ColumnRole::Data)];
    let columns = assign_roles(std::mem::take(&mut sheet.names), &roles);
    Ok(Some(Draft { columns, ..matrix.into_draft(symmetry, state)? }))
}

/// Whether the two columns share their names. Numbers do so by chance, so they must also form a
/// complete square or triangle, unless the file `is_certain` to hold pairs.
fn are_pairs(
    names: &[Cow<str>],
    sides: &[[bool; 2]],
    pairs: &[[u32; 2]],
    is_certain: bool,
) -> bool {
    let n = names.len();
    let shared_count = sides.iter().filter(|&&side| side == [true, true]).count();
    if names.iter().any(|name| is_text(name)) {
        return shared_count * 3 >= n || (is_certain && shared_count > 0 && pairs.len() + 1 != n);
    }
    let is_complete =
        [pair_count(n), pair_count(n + 1), 2 * pair_count(n), n * n].contains(&pairs.len());
    let are_distinct = || pairs.iter().collect::<foldhash::HashSet<_>>().len() == pairs.len();
    pairs.len() > 3
        && shared_count * 3 >= n
        && (is_certain || (is_complete && shared_count + 2 >= n && are_distinct()))
}
