//! Products with a symmetric matrix that is read as bands of a triangle.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::{Array2, ArrayView2, s};
use ordinate_core::{Band, Observer, TiledDissimilarities, pair_count};
use rayon::prelude::*;

use crate::error::check_cancelled;
use crate::wide_product::{InterleavedVectors, LANES};
use crate::{Error, multiply_matrices};

/// The number of vectors multiplied in one pass over the triangle.
pub(crate) const VECTOR_BATCH_SIZE: usize = 4;

/// The function `square · d² + linear · d` of a dissimilarity.
#[derive(Clone, Copy, Debug)]
pub struct Quadratic {
    /// The factor of d².
    pub square: f64,
    /// The factor of d.
    pub linear: f64,
}

/// Multiplies each row of `vectors` by the symmetric matrix that holds `f` of each dissimilarity
/// and has a zero diagonal, in one pass.
pub fn multiply_triangle(
    d: &TiledDissimilarities,
    f: Quadratic,
    vectors: ArrayView2<f64>,
    observer: &dyn Observer,
) -> Result<Array2<f64>, Error> {
    const BAND_ROW_COUNT: usize = 16;
    let (count, n) = vectors.dim();
    assert_eq!(d.sample_count(), n, "expected one vector element for each sample");
    if count > LANES / 2 {
        let vectors = InterleavedVectors::new(vectors);
        return sum_parts(&partition_rows(n), &|rows| {
            vectors.multiply_rows((d, f), rows, observer)
        });
    }
    let mut x = Array2::zeros((count.next_multiple_of(VECTOR_BATCH_SIZE), n));
    x.slice_mut(s![..count, ..]).assign(&vectors);
    let multiply_part = |rows: Range<usize>| {
        let mut y = Array2::zeros(x.dim());
        let (inputs, outputs) =
            x.as_slice().zip(y.as_slice_mut()).expect("new arrays are contiguous");
        for first_row in rows.clone().step_by(BAND_ROW_COUNT) {
            check_cancelled(observer)?;
            d.read_band(first_row..rows.end.min(first_row + BAND_ROW_COUNT), |band| {
                dispatch!(Level::new(), simd => add_band(simd, &band, f, n, inputs, outputs));
            });
        }
        Ok(y)
    };
    Ok(sum_parts(&partition_rows(n), &multiply_part)?.slice_move(s![..count, ..]))
}

/// Multiplies the strict lower triangle of the squared dissimilarities by each of `blocks`, samples ×
/// columns, in one pass. A block is most efficient with 100 to 300 columns.
///
/// `map` receives the index of a block, a range of rows and those rows of its product, on any thread.
/// `consume` receives the index with each result, in the order of the rows.
pub fn fold_lower_products<T: Send>(
    d: &TiledDissimilarities,
    blocks: &[ArrayView2<f64>],
    observer: &dyn Observer,
    map: impl Fn(usize, Range<usize>, Array2<f64>) -> T + Sync,
    mut consume: impl FnMut(usize, T),
) -> Result<(), Error> {
    const TILE_WIDTH: usize = 512;
    let multiply_block = |band: &Band, index: usize| {
        let mut products = Array2::zeros((band.rows.len(), blocks[index].ncols()));
        let mut tile = Array2::zeros((band.rows.len(), TILE_WIDTH.min(band.rows.end)));
        for left in (0..band.rows.end).step_by(TILE_WIDTH) {
            check_cancelled(observer)?;
            let right = band.rows.end.min(left + TILE_WIDTH);
            for (i, row) in band.rows.clone().zip(tile.rows_mut()) {
                let pairs = &band.row(i)[left.min(i)..right.min(i)];
                let row = row.into_slice().expect("a new array is contiguous");
                row.iter_mut().zip(pairs).for_each(|(cell, d)| *cell = d * d);
                row[pairs.len()..].fill(0.0);
            }
            let columns = blocks[index].slice(s![left..right, ..]);
            products += &multiply_matrices(tile.slice(s![.., ..right - left]), columns);
        }
        Ok(map(index, band.rows.clone(), products))
    };
    let multiply_band = |band: &Band| -> Result<Vec<T>, Error> {
        (0..blocks.len()).into_par_iter().map(|index| multiply_block(band, index)).collect()
    };
    d.fold_bands(observer, multiply_band, |results| {
        results.into_iter().enumerate().for_each(|(index, result)| consume(index, result));
    })
}

/// Partitions the rows into parts with about equal numbers of pairs. Each part has its own
/// accumulator, which limits their number.
fn partition_rows(n: usize) -> Vec<Range<usize>> {
    let count = (pair_count(n) >> 18).min((n / 512).max(16)).clamp(1, 256).next_power_of_two();
    let get_boundary = |part: usize| (n as f64 * (part as f64 / count as f64).sqrt()) as usize;
    (0..count).map(|part| get_boundary(part)..get_boundary(part + 1)).collect()
}

/// Adds the products of `parts` in a fixed binary tree, so that few are held at a time.
fn sum_parts(
    parts: &[Range<usize>],
    multiply_part: &(impl Fn(Range<usize>) -> Result<Array2<f64>, Error> + Sync),
) -> Result<Array2<f64>, Error> {
    if let [rows] = parts {
        return multiply_part(rows.clone());
    }
    let (lower, upper) = parts.split_at(parts.len() / 2);
    let sums = rayon::join(|| sum_parts(lower, multiply_part), || sum_parts(upper, multiply_part));
    Ok(sums.0? + sums.1?)
}

#[inline(always)]
fn add_band<S: Simd>(simd: S, d: &Band, f: Quadratic, n: usize, x: &[f64], y: &mut [f64]) {
    let rows = d.rows.clone();
    // Several rows at a time share the loads and stores of the vectors.
    for i in rows.clone().step_by(4) {
        for (x, y) in
            x.chunks_exact(VECTOR_BATCH_SIZE * n).zip(y.chunks_exact_mut(VECTOR_BATCH_SIZE * n))
        {
            if i + 4 <= rows.end {
                add_rows(simd, [d.row(i), d.row(i + 1), d.row(i + 2), d.row(i + 3)], f, x, y);
            } else {
                for i in i..rows.end {
                    add_rows(simd, [d.row(i)], f, x, y);
                }
            }
        }
    }
}

/// Accumulates the contributions of adjacent rows of the triangle, and of their transposes, to
/// `VECTOR_BATCH_SIZE` products.
#[inline(always)]
fn add_rows<S: Simd, const ROWS: usize>(
    simd: S,
    rows: [&[f64]; ROWS],
    f: Quadratic,
    x: &[f64],
    y: &mut [f64],
) {
    let (n, first) = (x.len() / VECTOR_BATCH_SIZE, rows[0].len());
    let vectorized_length = first / 8 * 8;
    let zero = f64x8::splat(simd, 0.0);
    let (mut row_elements, mut sums) =
        ([[zero; ROWS]; VECTOR_BATCH_SIZE], [[zero; ROWS]; VECTOR_BATCH_SIZE]);
    for v in 0..VECTOR_BATCH_SIZE {
        for r in 0..ROWS {
            row_elements[v][r] = f64x8::splat(simd, x[v * n + first + r]);
        }
    }
    // Slices of equal known length eliminate the bounds checks in the loop.
    let chunks = vectorized_length / 8;
    let row_chunks = rows.map(|row| &row.as_chunks::<8>().0[..chunks]);
    let inputs: [_; VECTOR_BATCH_SIZE] =
        std::array::from_fn(|v| &x[v * n..].as_chunks::<8>().0[..chunks]);
    let mut parts = y.chunks_exact_mut(n);
    let outputs: [_; VECTOR_BATCH_SIZE] = std::array::from_fn(|_| {
        &mut parts.next().expect("a part for each vector").as_chunks_mut::<8>().0[..chunks]
    });
    let next_rows = rows[ROWS - 1].as_ptr_range().end;
    for j in 0..chunks {
        let mut cells = [zero; ROWS];
        for r in 0..ROWS {
            prefetch(simd, next_rows.wrapping_add((j * ROWS + r) * 8));
            let d = f64x8::load_array(simd, row_chunks[r][j]);
            cells[r] = d.mul_add(f.square, f.linear) * d;
        }
        for v in 0..VECTOR_BATCH_SIZE {
            let column_elements = f64x8::load_array(simd, inputs[v][j]);
            let mut transposed_sum = f64x8::load_array(simd, outputs[v][j]);
            for r in 0..ROWS {
                sums[v][r] = cells[r].mul_add(column_elements, sums[v][r]);
                transposed_sum = cells[r].mul_add(row_elements[v][r], transposed_sum);
            }
            outputs[v][j] = transposed_sum.into();
        }
    }
    for (v, sums) in sums.into_iter().enumerate() {
        let (x, y) = (&x[v * n..], &mut y[v * n..]);
        for (row, sum) in rows.into_iter().zip(sums) {
            let (i, mut sum) = (row.len(), sum.reduce_sum());
            for j in vectorized_length..i {
                let cell = (f.square * row[j] + f.linear) * row[j];
                sum += cell * x[j];
                y[j] += cell * x[i];
            }
            y[i] += sum;
        }
    }
}

/// Prefetches `address`, because the hardware prefetcher does not predict the jump to the next
/// rows.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch<S: Simd>(simd: S, address: *const f64) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn prefetch_l2(_simd: Avx2, address: *const f64) {
                _mm_prefetch::<_MM_HINT_T1>(address.cast());
            }
        );
        prefetch_l2(avx2, address);
    }
}
