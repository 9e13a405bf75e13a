//! A range of samples in column-major layout, and the three loops that compare other samples with
//! it.
//!
//! Lanes run across samples, never across taxa, so each pair's terms are added in one fixed order.

use fearless_simd::prelude::*;
use ordinate_core::Row;

use super::cells::{ClassifiedCells, FrequencyClass};
use super::terms::{Cost, Term, splat_scalar};

/// The samples in a chunk, limited so that a tile's sums fit in the L2 cache.
pub(super) const CHUNK_SIZE: usize = 2048;

/// Samples in a strip.
pub(super) const STRIP_WIDTH: usize = 32;

/// Rows that share each load in the dense loop.
pub(super) const ROW_GROUP_SIZE: usize = 4;

/// The dense taxa summed at a time, limited so that their strips fit in the L1 cache.
pub(super) const TAXON_BLOCK_SIZE: usize = 96;

/// One taxon's values in consecutive samples.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Strip([f64; STRIP_WIDTH]);

#[derive(Debug)]
pub(super) struct Chunk {
    /// For each range of [`STRIP_WIDTH`] samples, the strips of the dense and then the common taxa.
    strips: Vec<Strip>,
    dense_count: usize,
    /// Dense and common taxa together.
    stored_count: usize,
    /// The start offset of each rare taxon's posting list in `positions` and `values`.
    list_offsets: Vec<u32>,
    positions: Vec<u16>,
    /// Padded, so that a vector can be loaded at any index of a posting list.
    values: Vec<f64>,
}

impl Chunk {
    pub fn new(cells: &ClassifiedCells, sample_indices: &[usize]) -> Self {
        let stored_count = cells.dense_count + cells.common_count;
        let mut strips = vec![
            Strip([0.0; STRIP_WIDTH]);
            sample_indices.len().div_ceil(STRIP_WIDTH) * stored_count
        ];
        let mut list_offsets = vec![0u32; cells.rare_count + 1];
        for (index, &sample_index) in sample_indices.iter().enumerate() {
            for (j, value) in cells
                .get_classes(sample_index, FrequencyClass::Dense, FrequencyClass::Common)
                .iter()
            {
                strips[index / STRIP_WIDTH * stored_count + j].0[index % STRIP_WIDTH] = value;
            }
            cells
                .get_class(sample_index, FrequencyClass::Rare)
                .iter()
                .for_each(|(j, _)| list_offsets[j - stored_count] += 1);
        }
        (1..list_offsets.len()).for_each(|j| list_offsets[j] += list_offsets[j - 1]);
        let mut positions = vec![0; list_offsets[cells.rare_count] as usize];
        let mut values = vec![0.0; positions.len() + STRIP_WIDTH];
        // Filling in reverse converts the end offset of each list to its start offset.
        for (index, &sample_index) in sample_indices.iter().enumerate().rev() {
            for (j, value) in cells.get_class(sample_index, FrequencyClass::Rare).iter() {
                list_offsets[j - stored_count] -= 1;
                let slot = list_offsets[j - stored_count] as usize;
                (positions[slot], values[slot]) = (index as u16, value);
            }
        }
        Self {
            strips,
            dense_count: cells.dense_count,
            stored_count,
            list_offsets,
            positions,
            values,
        }
    }

    #[inline(always)]
    fn get_panel(&self, first_sample: usize) -> &[Strip] {
        &self.strips[first_sample / STRIP_WIDTH * self.stored_count..][..self.stored_count]
    }

    /// Adds the terms of the rare taxa in `row` to the sums of the samples that share them.
    #[inline(always)]
    pub fn add_rare<S: Simd, T: Term>(&self, simd: S, term: T, row: Row<'_>, sums: &mut [f64]) {
        for (j, x) in row.iter() {
            let list = self.list_offsets[j - self.stored_count] as usize
                ..self.list_offsets[j - self.stored_count + 1] as usize;
            let (positions, ys) = (&self.positions[list.clone()], &self.values[list.start..]);
            if const { matches!(T::COST, Cost::Heavy) } {
                let used_count =
                    positions.partition_point(|&index| usize::from(index) < sums.len());
                for (w, positions) in positions[..used_count].chunks(S::f64s::LEN).enumerate() {
                    let terms =
                        term.shared_value(S::f64s::splat(simd, x), load_vector(simd, ys, w));
                    for (&index, term) in positions.iter().zip(terms.as_slice()) {
                        sums[usize::from(index)] += term;
                    }
                }
            } else {
                for (&index, &y) in positions.iter().zip(ys) {
                    let Some(sum) = sums.get_mut(usize::from(index)) else { break };
                    *sum += term.shared_value(splat_scalar(simd, x), splat_scalar(simd, y))[0];
                }
            }
        }
    }

    /// Sets the sums of each of `rows` over its common taxa, `W` vectors at a time.
    #[inline(always)]
    pub fn sum_common<S: Simd, T: Term, const W: usize>(
        &self,
        simd: S,
        term: T,
        rows: &[Row<'_>],
        sums: &mut [f64],
    ) {
        let (lanes, width) = (S::f64s::LEN, sums.len() / rows.len());
        for first in (0..width).step_by(W * lanes) {
            let (panel, lane) =
                (self.get_panel(first), first % STRIP_WIDTH / (W * lanes) * (W * lanes));
            for (row, sums) in rows.iter().zip(sums.chunks_exact_mut(width)) {
                let mut totals = [S::f64s::splat(simd, 0.0); W];
                for (&j, &x) in row.columns.iter().zip(row.values) {
                    let (x, ys) = (S::f64s::splat(simd, x), &panel[j as usize].0[lane..]);
                    for (w, total) in totals.iter_mut().enumerate() {
                        *total += term.shared_value(x, load_vector(simd, ys, w));
                    }
                }
                for (total, sums) in totals.iter().zip(sums[first..].chunks_exact_mut(lanes)) {
                    total.store_slice(sums);
                }
            }
        }
    }

    /// Adds the terms of the dense taxa, holding [`ROW_GROUP_SIZE`] rows by `W` vectors of sums in
    /// registers. `groups` has the values of each group of rows, taxon by taxon.
    #[inline(always)]
    pub fn add_dense<S: Simd, T: Term, const W: usize>(
        &self,
        simd: S,
        term: T,
        groups: &[[f64; ROW_GROUP_SIZE]],
        width: usize,
        sums: &mut [f64],
    ) {
        let lanes = S::f64s::LEN;
        for first in (0..width).step_by(STRIP_WIDTH) {
            for (block, strips) in
                self.get_panel(first)[..self.dense_count].chunks(TAXON_BLOCK_SIZE).enumerate()
            {
                for (xs, sums) in
                    groups.chunks(self.dense_count).zip(sums.chunks_mut(ROW_GROUP_SIZE * width))
                {
                    for lane in (0..STRIP_WIDTH / (W * lanes)).map(|index| index * W * lanes) {
                        let xs = &xs[block * TAXON_BLOCK_SIZE..];
                        let totals = compute_register_tile::<S, T, W>(simd, term, xs, strips, lane);
                        for (totals, sums) in totals.iter().zip(sums.chunks_exact_mut(width)) {
                            let sums = sums[first + lane..].chunks_exact_mut(lanes);
                            for (&total, sums) in totals.iter().zip(sums) {
                                (load_vector(simd, sums, 0) + total).store_slice(sums);
                            }
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn compute_register_tile<S: Simd, T: Term, const W: usize>(
    simd: S,
    term: T,
    xs: &[[f64; ROW_GROUP_SIZE]],
    strips: &[Strip],
    lane: usize,
) -> [[S::f64s; W]; ROW_GROUP_SIZE] {
    let mut totals = [[S::f64s::splat(simd, 0.0); W]; ROW_GROUP_SIZE];
    for (xs, strip) in xs.iter().zip(strips) {
        let ys = &strip.0[lane..];
        for (totals, &x) in totals.iter_mut().zip(xs) {
            for (w, total) in totals.iter_mut().enumerate() {
                *total = term.add(*total, S::f64s::splat(simd, x), load_vector(simd, ys, w));
            }
        }
    }
    totals
}

#[inline(always)]
fn load_vector<S: Simd>(simd: S, values: &[f64], vector: usize) -> S::f64s {
    S::f64s::from_slice(simd, &values[vector * S::f64s::LEN..][..S::f64s::LEN])
}
