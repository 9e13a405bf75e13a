//! Weighted sums of dissimilarities under permutations of group labels: the inner loop of PERMANOVA
//! and MRPP.
//!
//! Every permutation of a pass is applied to a tile while it is in the cache. If few pairs have a
//! weight, they are gathered from single rows. Otherwise a strip of [`LANES`] rows is transposed, so
//! that adding the columns of a group sums all its rows at once.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::Array2;
use ordinate_core::{Band, Observer, TiledDissimilarities};
use rayon::prelude::*;

use crate::design::{Permutations, invert_permutation};
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;

/// The number of rows of a strip.
const LANES: usize = 16;
/// The most columns of a strip, which fit in the L2 cache, and those of a row, which fit in L1.
const MAX_STRIP_WIDTH: usize = 2048;
const ROW_WIDTH: usize = 4096;
/// Gathering is faster than strips up to this fraction of pairs within groups.
const MAX_GATHERED_FRACTION: f64 = 0.27;
const PERMUTATIONS_PER_TASK: usize = 32;

/// One column of a strip.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column([f64; LANES]);

/// The weight of a pair, given the groups of its samples.
#[derive(Clone, Copy)]
pub(crate) enum PairWeights<'a> {
    /// One sum, with a weight for each group and none between groups.
    Within(&'a [f64]),
    /// One sum for each of these symmetric groups × groups matrices.
    Blocks(&'a [Array2<f64>]),
}

/// What a permutation is applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Permuted {
    Labels,
    Samples,
}

/// The groups under one permutation.
struct Assignment {
    codes: Vec<u32>,
    /// The samples' indices within their tile of columns, ordered by tile and then group.
    members: Vec<u16>,
    /// The start in `members` of each tile and group.
    offsets: Vec<u32>,
}

impl Assignment {
    fn new(groups: &Groups, permutation: &[u32], tile_width: usize) -> Self {
        let codes = Vec::from_iter(permutation.iter().map(|&i| groups.codes()[i as usize] as u32));
        let (mut members, mut offsets) = (vec![0; codes.len()], vec![0]);
        for codes in codes.chunks(tile_width) {
            let mut cursors = vec![0; groups.group_count()];
            codes.iter().for_each(|&code| cursors[code as usize] += 1);
            for cursor in &mut cursors {
                let start = offsets[offsets.len() - 1];
                offsets.push(start + std::mem::replace(cursor, start));
            }
            for (index, &code) in codes.iter().enumerate() {
                members[cursors[code as usize] as usize] = index as u16;
                cursors[code as usize] += 1;
            }
        }
        Self { codes, members, offsets }
    }
}

/// Computes the weighted sums of `transform(dissimilarity)` over all pairs: those of one permutation
/// after another.
pub(crate) fn sum_permuted_pairs(
    (dissimilarities, transform): (&TiledDissimilarities, impl Fn(f64) -> f64 + Sync),
    (groups, weights): (&Groups, PairWeights),
    (permutations, permuted): (&Permutations, Permuted),
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    let (sample_count, group_count) = (groups.sample_count(), groups.group_count());
    let within_fraction =
        groups.sizes().iter().map(|&size| (size as f64 / sample_count as f64).powi(2));
    let gathered_weights = match weights {
        PairWeights::Within(weights) if within_fraction.sum::<f64>() <= MAX_GATHERED_FRACTION => {
            Some(weights)
        }
        _ => None,
    };
    // A tile has enough columns for each group to amortize its loop.
    let tile_width = match gathered_weights {
        Some(_) => (16 * group_count).clamp(ROW_WIDTH, 1 << 16),
        None => (128 * group_count).min(MAX_STRIP_WIDTH),
    };
    let sum_count = match weights {
        PairWeights::Within(_) => 1,
        PairWeights::Blocks(matrices) => matrices.len(),
    };
    let assignment_bytes = 6 * sample_count + 4 * group_count * sample_count.div_ceil(tile_width);
    let pass_size = dissimilarities.batch_bytes() / assignment_bytes;
    permutations.map_passes((pass_size, 1), observer, |indices, observer| {
        let create_assignment = |index: usize| {
            check_cancelled(observer)?;
            let mut permutation = permutations.generate_permutation(index);
            if permuted == Permuted::Samples {
                permutation = invert_permutation(&permutation);
            }
            Ok(Assignment::new(groups, &permutation, tile_width))
        };
        let assignments: Vec<_> =
            indices.into_par_iter().map(create_assignment).collect::<Result<_, Error>>()?;
        let sum_band = |band: &Band| {
            let mut sums = vec![0.0; assignments.len() * sum_count];
            for index in 0..band.rows.end.div_ceil(tile_width) {
                let tile = Tile { band, index, width: tile_width, group_count };
                match gathered_weights {
                    Some(weights) => {
                        tile.add_rows((&transform, weights), &assignments, &mut sums, observer)
                    }
                    None => {
                        tile.add_strips((&transform, weights), &assignments, &mut sums, observer)
                    }
                }?;
            }
            Ok::<_, Error>(sums)
        };
        let mut totals = vec![0.0; assignments.len() * sum_count];
        dissimilarities.fold_bands(observer, sum_band, |sums| {
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        })?;
        Ok(totals)
    })
}

/// One range of columns of a band.
struct Tile<'a> {
    band: &'a Band<'a>,
    /// The index of the range.
    index: usize,
    width: usize,
    group_count: usize,
}

impl Tile<'_> {
    /// Returns the cells of row `i` that are in the tile.
    fn get_row(&self, i: usize) -> &[f64] {
        let row = if i < self.band.rows.end { self.band.row(i) } else { &[] };
        let [start, end] = [self.index, self.index + 1].map(|x| row.len().min(x * self.width));
        &row[start..end]
    }

    #[inline(always)]
    fn get_members<'a>(&self, assignment: &'a Assignment, group: usize) -> &'a [u16] {
        let offsets = &assignment.offsets[self.index * self.group_count + group..][..2];
        &assignment.members[offsets[0] as usize..offsets[1] as usize]
    }

    fn add_rows(
        &self,
        (transform, weights): (&(impl Fn(f64) -> f64 + Sync), &[f64]),
        assignments: &[Assignment],
        sums: &mut [f64],
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let tasks = sums.par_chunks_mut(PERMUTATIONS_PER_TASK);
        tasks.zip(assignments.par_chunks(PERMUTATIONS_PER_TASK)).try_for_each(|(sums, assignments)| {
            let mut row = Vec::new();
            for i in self.band.rows.clone() {
                row.clear();
                dispatch!(Level::new(), _ => row.extend(self.get_row(i).iter().map(|&d| transform(d))));
                for (sum, assignment) in sums.iter_mut().zip(assignments) {
                    let group = assignment.codes[i] as usize;
                    *sum += weights[group] * sum_cells(&row, self.get_members(assignment, group));
                }
            }
            check_cancelled(observer)
        })
    }

    fn add_strips(
        &self,
        (transform, weights): (&(impl Fn(f64) -> f64 + Sync), PairWeights),
        assignments: &[Assignment],
        sums: &mut [f64],
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let (sum_count, mut strip) = (sums.len() / assignments.len(), Vec::new());
        for first_row in self.band.rows.clone().step_by(LANES) {
            let rows: [&[f64]; LANES] = std::array::from_fn(|lane| self.get_row(first_row + lane));
            strip.clear();
            strip.resize(rows.iter().map(|row| row.len()).fold(0, usize::max), Column::default());
            for (start, columns) in (0..).step_by(128).zip(strip.chunks_mut(128)) {
                for (lane, row) in rows.iter().enumerate() {
                    let cells = columns.iter_mut().zip(&row[start.min(row.len())..]);
                    cells.for_each(|(column, &d)| column.0[lane] = transform(d));
                }
            }
            let tasks = sums.par_chunks_mut(PERMUTATIONS_PER_TASK * sum_count);
            tasks.zip(assignments.par_chunks(PERMUTATIONS_PER_TASK)).try_for_each(|(sums, assignments)| {
                let mut columns = vec![Column::default(); self.group_count];
                let mut stamps = vec![usize::MAX; self.group_count];
                for (stamp, (assignment, sums)) in assignments.iter().zip(sums.chunks_mut(sum_count)).enumerate() {
                    let codes = &assignment.codes[first_row..self.band.rows.end.min(first_row + LANES)];
                    dispatch!(Level::new(), simd => match weights {
                        PairWeights::Within(weights) => {
                            for (lane, group) in codes.iter().map(|&code| code as usize).enumerate() {
                                if std::mem::replace(&mut stamps[group], stamp) != stamp {
                                    columns[group] = sum_columns(simd, &strip, self.get_members(assignment, group));
                                }
                                sums[0] += weights[group] * columns[group].0[lane];
                            }
                        }
                        PairWeights::Blocks(matrices) => {
                            for (group, column) in columns.iter_mut().enumerate() {
                                *column = sum_columns(simd, &strip, self.get_members(assignment, group));
                            }
                            for (sum, matrix) in sums.iter_mut().zip(matrices) {
                                *sum += weigh_columns(&columns, codes, matrix);
                            }
                        }
                    });
                }
                check_cancelled(observer)
            })?;
        }
        Ok(())
    }
}

/// Sums the `columns` of each group, weighted by that group and each lane's group in `codes`.
#[inline(always)]
fn weigh_columns(columns: &[Column], codes: &[u32], matrix: &Array2<f64>) -> f64 {
    let weights = matrix.as_slice().expect("a matrix in row-major order");
    let mut sums = [0.0; LANES];
    for (weights, column) in weights.chunks(columns.len()).zip(columns) {
        for ((sum, &code), value) in sums.iter_mut().zip(codes).zip(&column.0) {
            *sum += weights[code as usize] * value;
        }
    }
    sums.iter().sum()
}

/// Adds the cells at the ascending `indices`, as far as `row` has them.
#[inline]
fn sum_cells(row: &[f64], mut indices: &[u16]) -> f64 {
    let mut sums = [0.0; 4];
    while let Some((chunk, remainder)) = indices.split_first_chunk::<4>()
        && let [Some(a), Some(b), Some(c), Some(d)] = chunk.map(|index| row.get(usize::from(index)))
    {
        (sums, indices) = ([sums[0] + a, sums[1] + b, sums[2] + c, sums[3] + d], remainder);
    }
    let remainder = indices.iter().map_while(|&index| row.get(usize::from(index)));
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + remainder.sum::<f64>()
}

/// Adds the columns at the ascending `indices`, as far as `strip` has them.
#[inline(always)]
fn sum_columns<S: Simd>(simd: S, strip: &[Column], indices: &[u16]) -> Column {
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for &index in indices {
        let Some(column) = strip.get(usize::from(index)) else { break };
        let halves = column.0.as_chunks::<8>().0;
        sums = [
            sums[0] + f64x8::load_array(simd, halves[0]),
            sums[1] + f64x8::load_array(simd, halves[1]),
        ];
    }
    let mut column = Column::default();
    let halves = column.0.as_chunks_mut::<8>().0;
    (halves[0], halves[1]) = (sums[0].into(), sums[1].into());
    column
}
