use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::chunk::{CHUNK_SIZE, STRIP_WIDTH};

/// Rows in a tile. Each chunk is read from memory once for all of them.
const TILE_ROW_COUNT: usize = 16;

/// A few rows against a prefix of one chunk. Its values are stored in row-major order.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub level: Level,
    pub rows: Range<usize>,
    /// Starts at a chunk boundary and ends at a strip boundary, so it may extend past the last
    /// sample.
    pub columns: Range<usize>,
}

impl Tile {
    /// Writes, for each of `rows`, its values with samples `0..row_length(row)`. `row_length` must
    /// be non-decreasing.
    pub fn fill_rows(
        level: Level,
        rows: Range<usize>,
        row_length: impl Fn(usize) -> usize,
        mut output: &mut [f64],
        values: impl Fn(&Tile) -> Vec<f64>,
    ) {
        let lengths = rows.clone().map(&row_length);
        let mut outputs =
            Vec::from_iter(lengths.filter_map(|length| output.split_off_mut(..length)));
        Self::visit_rows(level, rows.clone(), row_length, values, |i, first_column, values| {
            outputs[i - rows.start][first_column..][..values.len()].copy_from_slice(values);
        });
    }

    /// Like [`Self::fill_rows`], but passes each row's part of each tile to
    /// `visit(row, first_column, values)`.
    pub fn visit_rows(
        level: Level,
        rows: Range<usize>,
        row_length: impl Fn(usize) -> usize,
        values: impl Fn(&Tile) -> Vec<f64>,
        mut visit: impl FnMut(usize, usize, &[f64]),
    ) {
        for first_row in rows.clone().step_by(TILE_ROW_COUNT) {
            let rows = first_row..rows.end.min(first_row + TILE_ROW_COUNT);
            let max_length = row_length(rows.end - 1);
            for first_column in (0..max_length).step_by(CHUNK_SIZE) {
                let end = max_length.min(first_column + CHUNK_SIZE).next_multiple_of(STRIP_WIDTH);
                let tile = Tile { level, rows: rows.clone(), columns: first_column..end };
                for (i, values) in rows.clone().zip(values(&tile).chunks(end - first_column)) {
                    if row_length(i) > first_column {
                        visit(i, first_column, &values[..end.min(row_length(i)) - first_column]);
                    }
                }
            }
        }
    }

    /// Appends the zeros that a tile reads past the last sample.
    pub fn pad_to_strip(mut sample_values: Vec<f64>) -> Vec<f64> {
        sample_values.resize(sample_values.len().next_multiple_of(STRIP_WIDTH), 0.0);
        sample_values
    }

    pub fn pair_count(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// Replaces each of `values` by a formula of it and of the same pair's entries in `operands`.
    pub fn map<const N: usize>(
        &self,
        mut values: Vec<f64>,
        operands: [&[f64]; N],
        formula: impl Fn(f64, [f64; N]) -> f64,
    ) -> Vec<f64> {
        dispatch!(self.level, _ => map_in_place(&mut values, operands, &formula));
        values
    }

    /// Replaces each of `values` by a formula of it and of a number for each of the two samples.
    pub fn map_by_sample(
        &self,
        mut values: Vec<f64>,
        sample_values: &[f64],
        formula: impl Fn(f64, f64, f64) -> f64 + Copy,
    ) -> Vec<f64> {
        let column_values = &sample_values[self.columns.clone()];
        let rows =
            values.chunks_exact_mut(column_values.len()).zip(&sample_values[self.rows.clone()]);
        for (values, &a) in rows {
            dispatch!(self.level, _ => {
                // Local copies cannot alias `values`, so that the loop is vectorized.
                let (formula, a) = (formula, a);
                for (value, &b) in values.iter_mut().zip(column_values) {
                    *value = formula(*value, a, b);
                }
            });
        }
        values
    }
}

#[inline(always)]
fn map_in_place<const N: usize>(
    values: &mut [f64],
    mut operands: [&[f64]; N],
    formula: &impl Fn(f64, [f64; N]) -> f64,
) {
    // Equal lengths eliminate the bounds checks, so that the loop is vectorized.
    for other in &mut operands {
        *other = &other[..values.len()];
    }
    for index in 0..values.len() {
        values[index] = formula(values[index], std::array::from_fn(|k| operands[k][index]));
    }
}
