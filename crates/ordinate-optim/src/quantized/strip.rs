//! The inner loops of the kernel, over one strip of tiles.
//!
//! A run of tiles passes through three loops: disparities, residuals and binning. Each then fits
//! the sixteen registers of AVX2, and the run stays in the L1 cache.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};

use super::bins::{ResidualBin, ScatterBuffer};
use super::dissimilarities::{TILE_ROWS, Tile};
use super::quantizer::MISSING_CODE;
use crate::simd::{
    AlignedVector, LANES, PackedConfiguration, SQUARED_DISTANCE_EPSILON, reciprocal_sqrt,
    specialize_dimensions, widen_codes, with_dimensions,
};

const TILES_PER_RUN: usize = 32;

/// The lower and the upper ends of the disparity intervals in each row of a tile. The residuals
/// later replace the lower ends, and the distances the upper ends.
pub(crate) type TileIntervals = [[AlignedVector; 2]; TILE_ROWS];

/// A regression that maps each code to an interval; d̂ is d clamped to it. Only the interval of a
/// block of weak ties has a positive width.
pub(crate) trait DisparityFunction: Sync {
    /// The number of residual bins, a power of two.
    const BIN_COUNT: usize;

    /// Returns the lower and the upper ends.
    fn get_intervals<S: Simd>(&self, simd: S, codes: u32x16<S>) -> [f32x16<S>; 2];

    #[inline(always)]
    fn load_tile_intervals<S: Simd>(&self, simd: S, tile: &Tile, output: &mut TileIntervals) {
        load_intervals_by_row(self, simd, tile, output);
    }

    fn get_bin_indices<S: Simd>(simd: S, codes: u32x16<S>, residuals: f32x16<S>) -> u32x16<S>;
}

#[inline(always)]
pub(super) fn load_intervals_by_row<S: Simd, F: DisparityFunction + ?Sized>(
    disparities: &F,
    simd: S,
    tile: &Tile,
    output: &mut TileIntervals,
) {
    for (codes, output) in tile.iter().zip(output) {
        let [lower, upper] = disparities.get_intervals(simd, widen_codes(simd, codes));
        *output = [AlignedVector(lower.to_array()), AlignedVector(upper.to_array())];
    }
}

/// What a pass sums for each sample.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SampleTerms {
    /// (d − d̂)·∂d/∂x.
    Gradient,
    /// (d − d̂)².
    Squares,
}

/// The read-only state that the tasks of a pass share.
pub(super) struct PassInput<'a> {
    pub configuration: &'a PackedConfiguration,
    /// Empty if the samples have no weights.
    pub weights: &'a [AlignedVector],
    pub terms: SampleTerms,
    /// The residuals of one tile in `stride`, a power of two, are binned.
    pub stride: usize,
    pub simd_level: Level,
}

/// The partial sums of one task.
#[derive(Default)]
pub(super) struct PartialSums {
    /// `k + 1` vectors per sixteen samples. The first `k` hold the [`SampleTerms`], of which squares
    /// need only one. The last counts each sample's active pairs (nonzero residuals) in binned tiles.
    pub by_sample: Vec<AlignedVector>,
    /// Σ(d − d̂)².
    pub residual_sum_of_squares: f64,
    /// Σd, with [`SampleTerms::Squares`].
    pub distance_sum: f64,
}

impl PartialSums {
    pub fn reset(&mut self, vector_count: usize) {
        self.by_sample.clear();
        self.by_sample.resize(vector_count, AlignedVector::default());
        (self.residual_sum_of_squares, self.distance_sum) = (0.0, 0.0);
    }
}

/// The scratch space and the bins of one thread.
pub(super) struct Workspace {
    intervals: [TileIntervals; TILES_PER_RUN],
    buffer: ScatterBuffer,
    pub bins: Vec<ResidualBin>,
}

impl Workspace {
    pub fn new() -> Self {
        Self { intervals: Default::default(), buffer: ScatterBuffer::new(), bins: Vec::new() }
    }
}

/// Consecutive tiles of one strip.
#[derive(Clone, Copy)]
struct Run<'a> {
    first_row: usize,
    /// The index of the first tile in its strip.
    first_index: usize,
    tiles: &'a [Tile],
}

impl PassInput<'_> {
    /// Adds the terms of the pairs in `tiles`, which are the strip `strip_index`.
    pub fn accumulate_strip<F: DisparityFunction>(
        &self,
        disparities: &F,
        strip_index: usize,
        tiles: &[Tile],
        sums: &mut PartialSums,
        workspace: &mut Workspace,
    ) {
        for (run_index, tiles) in tiles.chunks(TILES_PER_RUN).enumerate() {
            let (first_row, first_index) = (strip_index * TILE_ROWS, run_index * TILES_PER_RUN);
            let run = Run { first_row, first_index, tiles };
            let intervals = &mut workspace.intervals[..tiles.len()];
            dispatch!(self.simd_level, simd => {
                for (tile, output) in tiles.iter().zip(intervals.iter_mut()) {
                    disparities.load_tile_intervals(simd, tile, output);
                }
            });
            self.accumulate_run(run, intervals, sums);
            if self.weights.is_empty() {
                dispatch!(self.simd_level, s => self.bin_run::<_, F, false>(s, run, sums, workspace));
            } else {
                dispatch!(self.simd_level, s => self.bin_run::<_, F, true>(s, run, sums, workspace));
            }
        }
    }

    /// Moves the buffered residuals of `workspace` to its bins.
    pub fn flush_bins(&self, Workspace { buffer, bins, .. }: &mut Workspace) {
        if self.weights.is_empty() {
            buffer.flush::<false>(bins)
        } else {
            buffer.flush::<true>(bins)
        }
    }

    #[inline(never)]
    fn accumulate_run(&self, run: Run, intervals: &mut [TileIntervals], sums: &mut PartialSums) {
        macro_rules! accumulate {
            ($squares:literal, $weighted:literal; $($k:literal),*) => {
                with_dimensions!(self.configuration.k, K => dispatch!(self.simd_level, simd => {
                    self.accumulate_tiles::<_, K, $squares, $weighted>(simd, run, intervals, sums)
                }); $($k),*)
            };
        }
        match (self.terms, self.weights.is_empty()) {
            (SampleTerms::Gradient, true) => accumulate!(false, false; 1, 2, 3, 4, 5, 6),
            (SampleTerms::Gradient, false) => accumulate!(false, true; 1, 2, 3, 4, 5),
            (SampleTerms::Squares, true) => accumulate!(true, false; 2, 3),
            (SampleTerms::Squares, false) => accumulate!(true, true; 2, 3),
        }
    }

    /// Sums the squared residuals of each sample if `SQUARES`, else its gradient terms. A column's
    /// sums are weighted by the rows and the reverse, so a sample's own weight is not applied.
    #[inline(always)]
    fn accumulate_tiles<S: Simd, const K: usize, const SQUARES: bool, const WEIGHTED: bool>(
        &self,
        simd: S,
        run: Run,
        intervals: &mut [TileIntervals],
        sums: &mut PartialSums,
    ) {
        // Sixteen registers hold the sums of only two rows.
        if S::f32s::LEN == LANES {
            self.accumulate_rows::<S, K, TILE_ROWS, SQUARES, WEIGHTED>(
                simd, run, 0, intervals, sums,
            );
        } else {
            for first in (0..TILE_ROWS).step_by(2) {
                self.accumulate_rows::<S, K, 2, SQUARES, WEIGHTED>(
                    simd, run, first, intervals, sums,
                );
            }
        }
    }

    /// Processes `ROWS` rows of each tile, from row `first`.
    #[inline(always)]
    fn accumulate_rows<
        S: Simd,
        const K: usize,
        const ROWS: usize,
        const SQUARES: bool,
        const WEIGHTED: bool,
    >(
        &self,
        simd: S,
        run: Run,
        first: usize,
        intervals: &mut [TileIntervals],
        sums: &mut PartialSums,
    ) {
        let (k, width) = (specialize_dimensions::<K>(self.configuration.k), S::f32s::LEN);
        let (term_count, zero) = (if SQUARES { 1 } else { k }, S::f32s::splat(simd, 0.0));
        let (row_group, first_lane) = (run.first_row / LANES, run.first_row % LANES + first);
        let get_rows = |vector: &AlignedVector| vector.0.as_chunks().0[first_lane / ROWS];
        let mut row_points = [[0.0; ROWS]; K];
        for axis in 0..k {
            row_points[axis] = get_rows(&self.configuration.vectors[row_group * k + axis]);
        }
        let row_weights = if WEIGHTED { get_rows(&self.weights[row_group]) } else { [1.0; _] };
        let mut row_sums = [[zero; ROWS]; K];
        let mut residual_sum_of_squares = zero;
        let columns = self.configuration.vectors[run.first_index * k..].chunks_exact(k);
        let columns =
            columns.zip(sums.by_sample[run.first_index * (k + 1)..].chunks_exact_mut(k + 1));
        for (index, (intervals, (points, sums))) in
            (run.first_index..).zip(intervals.iter_mut().zip(columns))
        {
            let intervals = &mut intervals[first..][..ROWS];
            for part in 0..LANES / width {
                let load = |vector: &AlignedVector| vector.load_part(simd, part);
                let column_weights = if WEIGHTED { load(&self.weights[index]) } else { zero };
                let mut column_sums = [zero; K];
                for axis in 0..term_count {
                    column_sums[axis] = load(&sums[axis]);
                }
                for (row, [lower, upper]) in intervals.iter_mut().enumerate() {
                    let mut deltas = [zero; K];
                    let mut squared_distance = S::f32s::splat(simd, SQUARED_DISTANCE_EPSILON);
                    for axis in 0..k {
                        deltas[axis] = load(&points[axis]) - row_points[axis][row];
                        squared_distance = deltas[axis].mul_add(deltas[axis], squared_distance);
                    }
                    // Alternate rows use the divider and the multipliers, so that both are busy.
                    let uses_divider = width < LANES && (row == 0 || SQUARES);
                    let reciprocal = reciprocal_sqrt(simd, squared_distance);
                    let d = if uses_divider {
                        squared_distance.sqrt()
                    } else {
                        squared_distance * reciprocal
                    };
                    let residual = d - d.max(load(lower)).min(load(upper));
                    lower.store_part::<S>(part, residual);
                    if SQUARES {
                        upper.store_part::<S>(part, d);
                    }
                    let factor = match (SQUARES, uses_divider) {
                        (true, _) => residual * residual,
                        (false, true) => residual / d,
                        (false, false) => residual * reciprocal,
                    };
                    let (mut row_factor, mut column_factor, mut weighted) =
                        (factor, factor, residual);
                    if WEIGHTED {
                        (row_factor, column_factor) =
                            (factor * column_weights, factor * row_weights[row]);
                        weighted = residual * (column_weights * row_weights[row]);
                    }
                    residual_sum_of_squares = weighted.mul_add(residual, residual_sum_of_squares);
                    for axis in 0..term_count {
                        let delta = if SQUARES { zero + 1.0 } else { deltas[axis] };
                        column_sums[axis] = column_factor.mul_add(delta, column_sums[axis]);
                        row_sums[axis][row] = row_factor.mul_add(delta, row_sums[axis][row]);
                    }
                }
                for axis in 0..term_count {
                    sums[axis].store_part::<S>(part, column_sums[axis]);
                }
            }
        }
        for axis in 0..term_count {
            let output = &mut sums.by_sample[row_group * (k + 1) + axis].0[first_lane..][..ROWS];
            for (output, sum) in output.iter_mut().zip(row_sums[axis]) {
                *output += if SQUARES { sum.reduce_sum() } else { -sum.reduce_sum() };
            }
        }
        sums.residual_sum_of_squares += f64::from(residual_sum_of_squares.reduce_sum());
    }

    /// Bins the residuals of a systematic sample of the tiles, and counts their active pairs. With
    /// weights, both are scaled to all tiles.
    #[inline(always)]
    fn bin_run<S: Simd, F: DisparityFunction, const WEIGHTED: bool>(
        &self,
        simd: S,
        run: Run,
        sums: &mut PartialSums,
        Workspace { intervals, buffer, bins }: &mut Workspace,
    ) {
        let (k, zero) = (self.configuration.k, f32x16::splat(simd, 0.0));
        let (row_group, first_lane) = (run.first_row / LANES, run.first_row % LANES);
        // The first samples have the largest weights, so all pairs among them are binned.
        let is_heavy =
            WEIGHTED && row_group * row_group * 8 * self.stride < self.weights.len().pow(2);
        let stride = if is_heavy { 1 } else { self.stride };
        // The phase differs between strips, so that each bins different columns.
        let phase = (run.first_row / TILE_ROWS + run.first_index).wrapping_neg() & (stride - 1);
        if phase >= run.tiles.len() {
            return;
        }
        let (mut row_counts, mut distance_sum) = ([zero; TILE_ROWS], zero);
        for index in (phase..run.tiles.len()).step_by(stride) {
            let column_group = run.first_index + index;
            let output = &mut sums.by_sample[column_group * (k + 1) + k];
            let mut column_counts = output.load(simd);
            for (row, [residuals, distances]) in intervals[index].iter().enumerate() {
                let (codes, residuals) =
                    (widen_codes(simd, &run.tiles[index][row]), residuals.load(simd));
                let weights = match WEIGHTED {
                    true => {
                        let row_weight = self.weights[row_group].0[first_lane + row];
                        self.weights[column_group].load(simd) * (row_weight * stride as f32)
                    }
                    false => zero + 1.0,
                };
                let bin_indices = F::get_bin_indices(simd, codes, residuals);
                buffer.push::<_, WEIGHTED>(simd, bin_indices, residuals, weights);
                if self.terms == SampleTerms::Squares {
                    let is_missing = codes.simd_eq(u32::from(MISSING_CODE));
                    distance_sum = is_missing
                        .select(zero, weights)
                        .mul_add(distances.load(simd), distance_sum);
                } else {
                    let counts = residuals.simd_eq(0.0).select(zero, weights);
                    column_counts += counts;
                    row_counts[row] += counts;
                }
            }
            column_counts.store_array(&mut output.0);
            if buffer.is_full() {
                buffer.flush::<WEIGHTED>(&mut bins[..F::BIN_COUNT]);
            }
        }
        let output = &mut sums.by_sample[row_group * (k + 1) + k].0[first_lane..][..TILE_ROWS];
        for (output, counts) in output.iter_mut().zip(row_counts) {
            *output += counts.reduce_sum();
        }
        sums.distance_sum += f64::from(distance_sum.reduce_sum());
    }
}
