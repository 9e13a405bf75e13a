//! All-pairs shortest paths by blocked min-plus matrix products.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use ordinate_core::{Cancelled, Dissimilarities, Observer, Progress, Triangle, pair_count};
use rayon::prelude::*;

use super::method::PathMethod;
use crate::validation::check_cancelled;

/// Replaces each missing pair of `triangle` by a path length, if a path exists.
pub(crate) fn find_paths(
    level: Level,
    triangle: Triangle,
    method: PathMethod,
    observer: &dyn Observer,
) -> Result<Triangle, Cancelled> {
    let mut matrix = BlockMatrix::new(level, triangle, observer);
    match method {
        PathMethod::Shortest => matrix.run_floyd_warshall()?,
        PathMethod::Extended => while matrix.extend_paths()? {},
    }
    Ok(Triangle::from_fn(matrix.sample_count, |i, j| {
        let block = &matrix.blocks[pair_count(i / BLOCK_SIZE + 1) + j / BLOCK_SIZE];
        let length = block.0[i % BLOCK_SIZE][j % BLOCK_SIZE];
        if length.is_finite() { length } else { f64::NAN }
    }))
}

/// The order of a block, chosen so that two blocks fit in the L1 cache.
const BLOCK_SIZE: usize = 32;

/// Path lengths between two ranges of samples; infinite where no path is known.
#[derive(Clone)]
#[repr(align(64))]
struct Block([[f64; BLOCK_SIZE]; BLOCK_SIZE]);

/// A symmetric matrix, stored as the blocks on and below its diagonal.
struct BlockMatrix<'a> {
    level: Level,
    sample_count: usize,
    blocks: Vec<Block>,
    /// The block row and block column of each block.
    positions: Vec<(usize, usize)>,
    observer: &'a dyn Observer,
}

impl Block {
    fn from_fn(value: impl Fn(usize, usize) -> f64) -> Self {
        Self(std::array::from_fn(|row| std::array::from_fn(|column| value(row, column))))
    }

    /// Relaxes each path through a range of intermediate samples, given their path lengths to this
    /// block's `rows` and `columns`.
    fn relax_paths(&mut self, level: Level, rows: &Self, columns: &Self) {
        dispatch!(level, simd => self.relax_in_registers(simd, rows, columns));
    }

    #[inline(always)]
    fn relax_in_registers<S: Simd>(&mut self, simd: S, rows: &Self, columns: &Self) {
        const HEIGHT: usize = 4;
        const WIDTH: usize = 2;
        let lanes = S::f64s::LEN;
        for (top, output) in (0..BLOCK_SIZE).step_by(HEIGHT).zip(self.0.as_chunks_mut::<HEIGHT>().0)
        {
            for left in (0..BLOCK_SIZE).step_by(WIDTH * lanes) {
                let lane_range = |w: usize| left + w * lanes..left + (w + 1) * lanes;
                let mut best = [[S::f64s::splat(simd, f64::INFINITY); WIDTH]; HEIGHT];
                for (from, to) in rows.0.iter().zip(&columns.0) {
                    for (best, &from) in best.iter_mut().zip(&from[top..top + HEIGHT]) {
                        for (w, best) in best.iter_mut().enumerate() {
                            *best = best.min(S::f64s::from_slice(simd, &to[lane_range(w)]) + from);
                        }
                    }
                }
                for (best, output) in best.iter().zip(&mut *output) {
                    for (w, best) in best.iter().enumerate() {
                        let output = &mut output[lane_range(w)];
                        best.min(S::f64s::from_slice(simd, output)).store_slice(output);
                    }
                }
            }
        }
    }
}

impl<'a> BlockMatrix<'a> {
    fn new(level: Level, triangle: Triangle, observer: &'a dyn Observer) -> Self {
        let sample_count = triangle.sample_count();
        let block_rows = 0..sample_count.div_ceil(BLOCK_SIZE);
        let positions: Vec<_> = block_rows.flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
        let get_length = |i: usize, j: usize| {
            // `min` converts NaN to infinity.
            if i.max(j) < sample_count {
                triangle.get(i, j).min(f64::INFINITY)
            } else {
                f64::INFINITY
            }
        };
        let create_block = |&(i, j): &(usize, usize)| {
            Block::from_fn(|row, column| get_length(i * BLOCK_SIZE + row, j * BLOCK_SIZE + column))
        };
        let blocks = positions.par_iter().map(create_block).collect();
        Self { level, sample_count, blocks, positions, observer }
    }

    /// Copies the block in block row `k` and block column `i`.
    fn copy_block(&self, k: usize, i: usize) -> Block {
        let stored = &self.blocks[pair_count(i.max(k) + 1) + i.min(k)];
        if i <= k { stored.clone() } else { Block::from_fn(|row, column| stored.0[column][row]) }
    }

    fn block_rows(&self) -> std::ops::Range<usize> {
        0..self.sample_count.div_ceil(BLOCK_SIZE)
    }

    /// Reports that `block_row` is next, and checks for cancellation.
    fn report_progress(&self, block_row: usize) -> Result<(), Cancelled> {
        let fraction = block_row as f64 / self.block_rows().end as f64;
        self.observer.progress(Progress { stage: "Step-across", fraction, stress: None });
        check_cancelled(self.observer)
    }

    /// Blocked Floyd-Warshall: each iteration admits one block of intermediate samples.
    fn run_floyd_warshall(&mut self) -> Result<(), Cancelled> {
        let level = self.level;
        for k in self.block_rows() {
            self.report_progress(k)?;
            let mut diagonal = self.copy_block(k, k);
            for _ in 0..BLOCK_SIZE.ilog2() {
                let previous = diagonal.clone();
                diagonal.relax_paths(level, &previous, &previous);
            }
            let relax_pivot_block = |i| {
                let mut paths = self.copy_block(k, i);
                let direct = paths.clone();
                paths.relax_paths(level, &diagonal, &direct);
                paths
            };
            let paths: Vec<Block> =
                self.block_rows().into_par_iter().map(relax_pivot_block).collect();
            let blocks = self.blocks.par_iter_mut().zip(&self.positions);
            blocks.for_each(|(block, &(i, j))| block.relax_paths(level, &paths[i], &paths[j]));
        }
        Ok(())
    }

    /// Gives each pair without a path its shortest path through one intermediate sample. Returns
    /// whether any pair changed.
    fn extend_paths(&mut self) -> Result<bool, Cancelled> {
        let (level, initial_count) = (self.level, self.count_unreached());
        if initial_count == 0 {
            return Ok(false);
        }
        let mut shortest = self.blocks.clone();
        for k in self.block_rows() {
            self.report_progress(k)?;
            let paths: Vec<Block> =
                self.block_rows().into_par_iter().map(|i| self.copy_block(k, i)).collect();
            let blocks = shortest.par_iter_mut().zip(&self.positions);
            blocks.for_each(|(block, &(i, j))| block.relax_paths(level, &paths[i], &paths[j]));
        }
        for (block, shortest) in self.blocks.iter_mut().zip(&shortest) {
            let pairs = block.0.as_flattened_mut().iter_mut().zip(shortest.0.as_flattened());
            pairs.filter(|(old, _)| old.is_infinite()).for_each(|(old, &new)| *old = new);
        }
        Ok(self.count_unreached() < initial_count)
    }

    /// Counts the cells without a path, excluding padding.
    fn count_unreached(&self) -> usize {
        let get_extent =
            |block_row: usize| BLOCK_SIZE.min(self.sample_count - block_row * BLOCK_SIZE);
        let count_in_block = |(block, &(i, j)): (&Block, &(usize, usize))| {
            let cells = block.0[..get_extent(i)].iter().flat_map(|row| &row[..get_extent(j)]);
            cells.filter(|length| length.is_infinite()).count()
        };
        self.blocks.par_iter().zip(&self.positions).map(count_in_block).sum()
    }
}
