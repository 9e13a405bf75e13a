//! The product of a triangle with many vectors, which holds one vector in each lane.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::{Array2, ArrayView2};
use ordinate_core::{Observer, TiledDissimilarities};

use crate::error::check_cancelled;
use crate::{Error, Quadratic};

/// The number of vectors of a block.
pub(crate) const LANES: usize = 16;
/// The rows of a register tile, whose accumulators and operands fit in 16 registers of 256 bits.
const REGISTER_ROWS: usize = 2;
const TILE_HEIGHT: usize = 16 * REGISTER_ROWS;
const TILE_WIDTH: usize = 128 * REGISTER_ROWS;

type Lanes = [[f64; 8]; LANES / 8];

/// Vectors in blocks of [`LANES`], each padded with zeros so that any tile is in bounds.
pub(crate) struct InterleavedVectors {
    blocks: Vec<Vec<Lanes>>,
    shape: (usize, usize),
}

impl InterleavedVectors {
    pub fn new(vectors: ArrayView2<f64>) -> Self {
        let (count, length) = vectors.dim();
        let mut blocks = vec![vec![Lanes::default(); length + TILE_WIDTH]; count.div_ceil(LANES)];
        for ((vector, i), &value) in vectors.indexed_iter() {
            blocks[vector / LANES][i].as_flattened_mut()[vector % LANES] = value;
        }
        Self { blocks, shape: (count, length) }
    }

    /// Computes the contributions of `rows` of the triangle, and of their transposes, to the products.
    pub fn multiply_rows(
        &self,
        (d, f): (&TiledDissimilarities, Quadratic),
        rows: Range<usize>,
        observer: &dyn Observer,
    ) -> Result<Array2<f64>, Error> {
        let mut products = vec![vec![Lanes::default(); rows.end + TILE_WIDTH]; self.blocks.len()];
        let mut tile = vec![[0.0; TILE_WIDTH]; TILE_HEIGHT];
        for top in rows.clone().step_by(TILE_HEIGHT) {
            check_cancelled(observer)?;
            let bottom = rows.end.min(top + TILE_HEIGHT);
            d.read_band(top..bottom, |band| {
                dispatch!(Level::new(), simd => for left in (0..bottom).step_by(TILE_WIDTH) {
                    for (i, cells) in (top..).zip(&mut tile) {
                        let values = if i < bottom { &band.row(i)[left.min(i)..i.min(left + TILE_WIDTH)] } else { &[] };
                        for (cell, d) in cells.iter_mut().zip(values) {
                            *cell = (f.square * d + f.linear) * d;
                        }
                        cells[values.len()..].fill(0.0);
                    }
                    for (x, y) in self.blocks.iter().zip(&mut products) {
                        add_tile(simd, &tile, (top, left), x, y);
                    }
                });
            });
        }
        let mut result = Array2::zeros(self.shape);
        for (vector, mut row) in result.rows_mut().into_iter().enumerate() {
            let cells = row.iter_mut().zip(&products[vector / LANES]);
            cells.for_each(|(cell, lanes)| *cell = lanes.as_flattened()[vector % LANES]);
        }
        Ok(result)
    }
}

#[inline(always)]
fn add_tile<S: Simd>(
    simd: S,
    tile: &[[f64; TILE_WIDTH]],
    (top, left): (usize, usize),
    x: &[Lanes],
    y: &mut [Lanes],
) {
    let outputs = y[top..top + TILE_HEIGHT].as_chunks_mut().0;
    for (y, rows) in outputs.iter_mut().zip(tile.as_chunks::<REGISTER_ROWS>().0) {
        add_products(
            simd,
            y,
            &x[left..left + TILE_WIDTH],
            #[inline(always)]
            |row, j| rows[row][j],
        );
    }
    let tile = &tile[..TILE_HEIGHT];
    for (index, y) in y[left..left + TILE_WIDTH].as_chunks_mut().0.iter_mut().enumerate() {
        add_products(
            simd,
            y,
            &x[top..top + TILE_HEIGHT],
            #[inline(always)]
            |column, i| tile[i][REGISTER_ROWS * index + column],
        );
    }
}

/// Adds `get_cell(row, k) · x[k]` to `y[row]`, for every `k`.
#[inline(always)]
fn add_products<S: Simd>(
    simd: S,
    y: &mut [Lanes; REGISTER_ROWS],
    x: &[Lanes],
    get_cell: impl Fn(usize, usize) -> f64,
) {
    let mut sums = [[f64x8::splat(simd, 0.0); LANES / 8]; REGISTER_ROWS];
    for (k, x) in x.iter().enumerate() {
        for (row, sums) in sums.iter_mut().enumerate() {
            let cell = f64x8::splat(simd, get_cell(row, k));
            for (sum, &x) in sums.iter_mut().zip(x) {
                *sum = cell.mul_add(f64x8::load_array(simd, x), *sum);
            }
        }
    }
    for (y, &sum) in y.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *y = (f64x8::load_array(simd, *y) + sum).into();
    }
}
