//! Input checks that report the first invalid cell.

use ordinate_core::{Cancelled, Observer, Table};

use crate::limits::{MAX_DENSE_CELLS, MAX_MAGNITUDE};
use crate::summary::is_fractional;
use crate::{CellLocation, Error, Operation};

fn locate_cell(
    table: &Table,
    sample_index: usize,
    taxon_index: usize,
    count: usize,
) -> CellLocation {
    CellLocation {
        sample: table.sample_ids()[sample_index].clone(),
        taxon: table.taxa()[taxon_index].clone(),
        value: table.get(sample_index, taxon_index),
        count,
    }
}

/// Returns the first non-zero cell whose value satisfies `predicate`.
pub(crate) fn find_cell(table: &Table, predicate: impl Fn(f64) -> bool) -> Option<CellLocation> {
    let count = table.values().iter().filter(|&&value| predicate(value)).count();
    if count == 0 {
        return None;
    }
    table.rows().enumerate().find_map(|(i, row)| {
        row.iter()
            .find(|&(_, value)| predicate(value))
            .map(|(j, _)| locate_cell(table, i, j, count))
    })
}

pub(crate) fn check_cancelled(observer: &dyn Observer) -> Result<(), Cancelled> {
    if observer.cancelled() { Err(Cancelled) } else { Ok(()) }
}

pub(crate) fn check_non_negative(table: &Table, operation: Operation) -> Result<(), Error> {
    find_cell(table, |value| value < 0.0)
        .map_or(Ok(()), |cell| Err(Error::NegativeValue { operation, cell }))
}

pub(crate) fn check_integers(table: &Table, operation: Operation) -> Result<(), Error> {
    find_cell(table, is_fractional)
        .map_or(Ok(()), |cell| Err(Error::NonIntegerValue { operation, cell }))
}

pub(crate) fn check_complete(table: &Table, operation: Operation) -> Result<(), Error> {
    find_cell(table, f64::is_nan)
        .map_or(Ok(()), |cell| Err(Error::MissingValueUnsupported { operation, cell }))
}

pub(crate) fn check_no_zeros(table: &Table, operation: Operation) -> Result<(), Error> {
    let taxon_count = table.taxa().len();
    let Some(i) = table.rows().position(|row| row.columns.len() < taxon_count) else {
        return Ok(());
    };
    let j = table.row(i).iter().enumerate().take_while(|&(index, (j, _))| index == j).count();
    let zero_count = table.sample_count() * taxon_count - table.values().len();
    Err(Error::ZeroValue { operation, cell: locate_cell(table, i, j, zero_count) })
}

pub(crate) fn check_magnitude(table: &Table) -> Result<(), Error> {
    let maximum = table.values().iter().fold(0.0, |maximum, value| value.abs().max(maximum));
    if (MAX_MAGNITUDE.recip()..=MAX_MAGNITUDE).contains(&maximum) {
        return Ok(());
    }
    find_cell(table, |value| value.abs() == maximum)
        .map_or(Ok(()), |cell| Err(Error::OutOfRange { cell }))
}

/// Fails if storing `column_count` columns densely would exceed [`MAX_DENSE_CELLS`].
pub(crate) fn check_dense_size(
    table: &Table,
    column_count: usize,
    operation: Operation,
) -> Result<(), Error> {
    let cell_count = table.sample_count().saturating_mul(column_count);
    if cell_count > MAX_DENSE_CELLS.max(table.values().len()) {
        return Err(Error::TooManyDenseCells { operation, cell_count });
    }
    Ok(())
}
