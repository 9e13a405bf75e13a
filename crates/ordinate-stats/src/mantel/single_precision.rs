//! Permuted sums of products in single precision, which decide all but the closest comparisons.
//!
//! Gathering single cells is slow. Sixteen rows of `x` are interleaved, so that a permuted column of
//! theirs is one vector, and the corresponding rows of `y` are transposed in registers.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ordinate_core::{Dissimilarities, Observer, Progress};
use rayon::prelude::*;

use super::pearson::StandardisedMatrix;
use crate::design::{Permutations, invert_permutation};
use crate::error::{Error, check_cancelled};

/// The number of values of `y` that are held at a time. `x` is read once for each such slab.
const MAX_SLAB_VALUES: usize = 1 << 26;
const LANES: usize = 16;
/// The number of tiles that are summed in single precision.
const TILES_PER_SUM: usize = 16;
/// A bound on the error of a sum, for triangles of unit norm: a product is rounded fewer than 80
/// times, by half an epsilon at most.
pub(super) const MAX_ROUNDING_ERROR: f64 = 40.0 * f32::EPSILON as f64;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// Computes, for each permutation p, the sum of `x[p[i], p[j]] · y[i, j]` over all pairs.
pub(super) fn sum_permuted_products(
    (x, y): (&StandardisedMatrix, &StandardisedMatrix),
    permutations: &Permutations,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    let sample_count = x.tiles.sample_count();
    let slab_width = (MAX_SLAB_VALUES / sample_count).max(1).next_multiple_of(LANES);
    sum_slab_products((x, y), slab_width, permutations, observer)
}

fn sum_slab_products(
    (x, y): (&StandardisedMatrix, &StandardisedMatrix),
    slab_width: usize,
    permutations: &Permutations,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    let (sample_count, strips) = (x.tiles.sample_count(), StripReader::new(x));
    let pass_size = x.tiles.batch_bytes() / (9 * sample_count);
    permutations.map_passes((pass_size, 1), observer, |indices, observer| {
        let create_orders = |index: usize| {
            let permutation = permutations.generate_permutation(index);
            ([&permutation[..], &[0; LANES]].concat(), invert_permutation(&permutation))
        };
        let orders: Vec<_> = indices.into_par_iter().map(create_orders).collect();
        let mut totals = vec![0.0; orders.len()];
        for left in (0..sample_count).step_by(slab_width) {
            let slab = collect_slab(y, left..sample_count.min(left + slab_width), observer)?;
            let sum_strip = |strip: &mut Vec<Lanes>, first: usize| {
                check_cancelled(observer)?;
                strips.fill_strip(first, strip);
                let sum_permuted = |(order, inverse): &(Vec<u32>, Vec<u32>)| {
                    // Rows outside the slab are replaced by its first row, which is empty.
                    let get_index = |&i: &u32| (i as usize).saturating_sub(left);
                    let rows = std::array::from_fn(|lane| &slab[inverse.get(first + lane).map_or(0, get_index)][..]);
                    dispatch!(Level::new(), simd => sum_strip_products(simd, strip, &order[left..], rows))
                };
                Ok(Vec::from_iter(orders.iter().map(sum_permuted)))
            };
            let first_rows = Vec::from_iter((0..sample_count).step_by(LANES));
            for first_rows in first_rows.chunks(32 * rayon::current_num_threads()) {
                let cells = left as f64 + slab_width.min(sample_count - left) as f64 * first_rows[0] as f64 / sample_count as f64;
                observer.progress(Progress { stage: "Permuting", fraction: cells / sample_count as f64, stress: None });
                let create_strip = || vec![Lanes::default(); sample_count];
                let parts = first_rows.par_iter().copied().map_init(create_strip, sum_strip);
                for part in parts.collect::<Result<Vec<_>, Error>>()? {
                    totals.iter_mut().zip(part).for_each(|(total, sum)| *total += sum);
                }
            }
        }
        Ok(totals)
    })
}

/// Returns `columns` of the triangle `y`, for each row from the first of them. A row is padded with
/// zeros, and ends in a whole vector of them.
fn collect_slab(
    y: &StandardisedMatrix,
    columns: std::ops::Range<usize>,
    observer: &dyn Observer,
) -> Result<Vec<Vec<Lanes>>, Error> {
    let selection = y.tiles.source().select(&Vec::from_iter(columns.start..y.tiles.sample_count()));
    let (row_count, width) = (selection.sample_count(), columns.len());
    let convert_rows = |first: usize| {
        check_cancelled(observer)?;
        let rows = first..row_count.min(first + LANES);
        let mut values = vec![0.0; rows.clone().map(|i| i.min(width)).sum()];
        // The width is a multiple of `LANES` unless it is the row count.
        match first < width {
            true => selection.fill(rows.clone(), &mut values),
            false => selection.fill_block(rows.clone(), width, &mut values),
        }
        let mut values = values.into_iter().map(|value| y.scale.apply(value) as f32);
        let convert_row = |i: usize| {
            let mut row = vec![Lanes::default(); i.min(width).div_ceil(LANES) + 1];
            let cells = row.iter_mut().flat_map(|lanes| &mut lanes.0).take(i.min(width));
            cells.zip(&mut values).for_each(|(cell, value)| *cell = value);
            row
        };
        Ok(Vec::from_iter(rows.map(convert_row)))
    };
    let bands = (0..row_count).into_par_iter().step_by(LANES).map(convert_rows);
    Ok(bands.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
}

/// A source of whole rows of the square matrix.
struct StripReader<'a> {
    matrix: &'a StandardisedMatrix<'a>,
    /// All samples twice, so that the block below the first copy is the square matrix.
    doubled: Box<dyn Dissimilarities + 'a>,
}

impl<'a> StripReader<'a> {
    fn new(matrix: &'a StandardisedMatrix<'a>) -> Self {
        let indices = 0..matrix.tiles.sample_count();
        let doubled = matrix.tiles.source().select(&Vec::from_iter(indices.clone().chain(indices)));
        Self { matrix, doubled }
    }

    /// Interleaves the rows from `first`. The diagonal is zero, and lanes past the last row are stale.
    fn fill_strip(&self, first: usize, strip: &mut [Lanes]) {
        let (sample_count, scale) = (strip.len(), self.matrix.scale);
        let rows = first..sample_count.min(first + LANES);
        let mut values = vec![0.0; rows.len() * sample_count];
        self.doubled.fill_block(
            sample_count + rows.start..sample_count + rows.end,
            sample_count,
            &mut values,
        );
        for (j, lanes) in strip.iter_mut().enumerate() {
            for (lane, row) in lanes.0.iter_mut().zip(values.chunks(sample_count)) {
                *lane = scale.apply(row[j]) as f32;
            }
        }
        rows.enumerate().for_each(|(lane, i)| strip[i].0[lane] = 0.0);
    }
}

#[inline(always)]
fn sum_strip_products<S: Simd>(
    simd: S,
    strip: &[Lanes],
    order: &[u32],
    rows: [&[Lanes]; LANES],
) -> f64 {
    let tile_count = rows.iter().map(|row| row.len() - 1).max().unwrap_or(0);
    let (zero, mut total) = (f32x16::splat(simd, 0.0), 0.0);
    for (run, columns) in
        order.as_chunks::<LANES>().0[..tile_count].chunks(TILES_PER_SUM).enumerate()
    {
        let mut sums = [zero; 4];
        for (tile, columns) in (run * TILES_PER_SUM..).zip(columns) {
            let mut y = [zero; LANES];
            for (y, row) in y.iter_mut().zip(rows) {
                *y = f32x16::load_array(simd, row[tile.min(row.len() - 1)].0);
            }
            // Four perfect shuffles transpose the tile.
            for _ in 0..LANES.ilog2() {
                let previous = y;
                for l in 0..LANES / 2 {
                    y[2 * l] = previous[l].zip_low(previous[l + LANES / 2]);
                    y[2 * l + 1] = previous[l].zip_high(previous[l + LANES / 2]);
                }
            }
            for l in 0..LANES {
                let x = f32x16::load_array(simd, strip[columns[l] as usize].0);
                sums[l % 4] = y[l].mul_add(x, sums[l % 4]);
            }
        }
        total += f64::from(((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum());
    }
    total
}

#[cfg(test)]
mod tests {
    use ordinate_core::{Silent, Triangle};

    use super::*;
    use crate::design::{PermutationDesign, Restriction, ValidatedDesign};

    #[test]
    fn slabs_of_any_width_give_the_exact_sums() {
        let matrices = [7, 11].map(|m| Triangle::from_fn(101, |i, j| (i * j % m) as f64).into());
        let [x, y] =
            matrices.each_ref().map(|matrix| StandardisedMatrix::new(matrix, &Silent).unwrap());
        let design = PermutationDesign::free(5, 1);
        let permutations =
            ValidatedDesign::new(&design, 101).unwrap().create_permutations(Restriction::Samples);
        for slab_width in [16, 48, 112] {
            let sums = sum_slab_products((&x, &y), slab_width, &permutations, &Silent).unwrap();
            for (index, actual) in sums.into_iter().enumerate() {
                let expected =
                    x.sum_products(&y, &permutations.generate_permutation(index), &Silent);
                assert!((actual - expected.unwrap()).abs() < 1e-7);
            }
        }
    }
}
