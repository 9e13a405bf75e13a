//! The whitening transformation, which reduces Mahalanobis distance to Euclidean distance.

use std::collections::HashMap;

use ndarray::{Array1, Array2, Axis, s};
use ordinate_core::{Observer, Table, TableBuilder};
use ordinate_linalg::{DenseSolver, multiply_matrices};
use rayon::prelude::*;

use crate::summary::Summary;
use crate::validation::{check_cancelled, check_dense_size};
use crate::{Error, Index};

/// Eigenvalues below this fraction of the largest are rounding error from collinear columns.
const RANK_TOLERANCE: f64 = 1e-11;

/// Samples multiplied at a time.
const BAND_ROW_COUNT: usize = 256;

/// Projects `table` onto axes that are uncorrelated, with unit variance, in the first
/// `reference_count` samples.
pub(crate) fn whiten_table(
    table: &Table,
    reference_count: usize,
    observer: &dyn Observer,
) -> Result<Table<'static>, Error> {
    let standardized = standardize_columns(table, reference_count)?;
    let reference_rows = standardized.slice(s![..reference_count, ..]);
    let solver = DenseSolver::new(observer);
    let cross_product = solver.compute_cross_product(reference_rows)?;
    let eigen = solver.compute_selected_eigenpairs(cross_product, |values| 0..values.len())?;
    let rank = eigen.values.partition_point(|&value| value > RANK_TOLERANCE * eigen.values[0]);
    let deviation = |squares: &f64| (squares / (reference_count - 1) as f64).sqrt();
    let deviations = Array1::from_iter(eigen.values[..rank].iter().map(deviation));
    let axes = &eigen.vectors.slice(s![.., ..rank]) / &deviations;

    let bands: Vec<_> = standardized.axis_chunks_iter(Axis(0), BAND_ROW_COUNT).collect();
    let project_band =
        |band| check_cancelled(observer).map(|()| multiply_matrices(band, axes.view()));
    let bands: Vec<_> = bands.into_par_iter().map(project_band).collect::<Result<_, _>>()?;
    let mut builder = TableBuilder::new(vec![String::new(); rank]);
    // A matrix product may round equal rows differently, so duplicates reuse the first one's
    // result.
    let mut first_occurrences = HashMap::new();
    for (i, row) in table.rows().enumerate() {
        let bits: Vec<u64> = row.values.iter().map(|value| value.to_bits()).collect();
        let first_index = *first_occurrences.entry((row.columns, bits)).or_insert(i);
        let scores = bands[first_index / BAND_ROW_COUNT].row(first_index % BAND_ROW_COUNT);
        builder.push(String::new(), scores.iter().copied().enumerate());
    }
    Ok(builder.finish())
}

/// Centres the non-constant columns and divides them by their ranges, so that their units cost no
/// precision.
fn standardize_columns(table: &Table, reference_count: usize) -> Result<Array2<f64>, Error> {
    let operation = Index::Mahalanobis.into();
    let mut columns = Summary::from_columns(table, reference_count);
    let is_varying: Vec<bool> = columns.iter().map(|column| column.range() > 0.0).collect();
    columns.retain(|column| column.range() > 0.0);
    if columns.is_empty() {
        return Err(Error::NoVariation { operation });
    }
    if reference_count < columns.len() + 2 {
        return Err(Error::TooFewSamples {
            sample_count: reference_count,
            column_count: columns.len(),
        });
    }
    check_dense_size(table, columns.len(), operation)?;
    let dense = table.retain_taxa(&is_varying).to_dense();
    Ok(Array2::from_shape_fn((table.sample_count(), columns.len()), |(i, j)| {
        (dense[i * columns.len() + j] - columns[j].total / reference_count as f64)
            / columns[j].range()
    }))
}
