//! The codes of all pairs, in the tiled layout that the kernel reads.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use ordinate_core::{Cancelled, Dissimilarities, Observer, Progress, allocate_zeroed, pair_count};
use rayon::prelude::*;

use super::quantizer::{MISSING_CODE, Quantizer};
use crate::simd::LANES;
use crate::{Multiplicities, check_cancelled};

/// The number of rows that the kernel processes together, sharing each column load and store.
pub(crate) const TILE_ROWS: usize = 4;

/// The codes of four rows by sixteen columns.
pub(crate) type Tile = [[u16; LANES]; TILE_ROWS];

const EMPTY_TILE: Tile = [[MISSING_CODE; LANES]; TILE_ROWS];

/// The lower triangle of a dissimilarity matrix, in two bytes per pair, as strips of four rows.
///
/// The pairs among the first samples are stored. Those of any others are streamed: computed again
/// each time they are read, which needs no memory.
pub struct QuantizedDissimilarities<'a> {
    sample_count: usize,
    stored_count: usize,
    /// The source of the streamed pairs, if there are any.
    source: Option<Box<dyn Dissimilarities + 'a>>,
    quantizer: Quantizer,
    tiles: Vec<Tile>,
    is_complete: bool,
    multiplicities: Option<Multiplicities>,
}

/// Returns the index of the first tile of a strip.
#[inline]
fn get_strip_offset(strip_index: usize) -> usize {
    // The strips of one band of sixteen rows have the same number of tiles.
    const STRIPS_PER_BAND: usize = LANES / TILE_ROWS;
    let (band_index, remainder) = (strip_index / STRIPS_PER_BAND, strip_index % STRIPS_PER_BAND);
    STRIPS_PER_BAND * pair_count(band_index + 1) + remainder * (band_index + 1)
}

fn count_tiles(sample_count: usize) -> usize {
    get_strip_offset(sample_count.div_ceil(TILE_ROWS))
}

impl<'a> QuantizedDissimilarities<'a> {
    /// An objective can be restricted to the first `m` samples if `m` is a multiple of this.
    pub const PREFIX_ALIGNMENT: usize = LANES;

    /// Returns the size in bytes for `sample_count` stored samples.
    pub fn estimate_memory(sample_count: usize) -> u64 {
        count_tiles(sample_count) as u64 * size_of::<Tile>() as u64
    }

    /// Computes and quantizes every pair of `source`, in parallel.
    pub fn new(
        source: &dyn Dissimilarities,
        quantizer: Quantizer,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        Self::store_prefix(source, source.sample_count(), quantizer, observer)
    }

    /// Stores only the pairs among the first `stored_count` samples, a multiple of
    /// [`Self::PREFIX_ALIGNMENT`], unless one of them is missing.
    pub fn with_streamed_rows(
        source: Box<dyn Dissimilarities + 'a>,
        stored_count: usize,
        quantizer: Quantizer,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        assert!(stored_count.is_multiple_of(LANES) && stored_count < source.sample_count());
        let prefix = Self::store_prefix(&*source, stored_count, quantizer, observer)?;
        if !prefix.is_complete {
            return Self::new(&*source, prefix.quantizer, observer);
        }
        Ok(Self { sample_count: source.sample_count(), source: Some(source), ..prefix })
    }

    fn store_prefix(
        source: &dyn Dissimilarities,
        sample_count: usize,
        quantizer: Quantizer,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        // Zeroed pages are mapped lazily, by the thread that first writes them.
        let mut tiles: Vec<Tile> = allocate_zeroed(count_tiles(sample_count));
        let mut remaining = tiles.as_mut_slice();
        let bands: Vec<(Range<usize>, &mut [Tile])> = (0..sample_count)
            .step_by(LANES)
            .filter_map(|first_row| {
                let rows = first_row..sample_count.min(first_row + LANES);
                let tile_count = count_tiles(rows.end) - count_tiles(first_row);
                Some((rows, remaining.split_off_mut(..tile_count)?))
            })
            .collect();
        let (completed_count, is_complete) = (AtomicUsize::new(0), AtomicBool::new(true));
        bands.into_par_iter().with_max_len(16).try_for_each(|(rows, output)| {
            let band_pair_count = pair_count(rows.end) - pair_count(rows.start);
            if !encode_band(source, &quantizer, rows, output) {
                is_complete.store(false, Relaxed);
            }
            let fraction = completed_count.fetch_add(band_pair_count, Relaxed) as f64
                / pair_count(sample_count) as f64;
            observer.progress(Progress { stage: "Dissimilarities", fraction, stress: None });
            check_cancelled(observer)
        })?;
        let is_complete = is_complete.into_inner();
        Ok(Self {
            sample_count,
            stored_count: sample_count,
            source: None,
            quantizer,
            tiles,
            is_complete,
            multiplicities: None,
        })
    }

    /// Makes each sample represent a group of identical ones. The quantized objectives then equal
    /// those of the expanded matrix, with each group at one position.
    pub fn with_multiplicities(self, multiplicities: Option<Multiplicities>) -> Self {
        Self { multiplicities, ..self }
    }

    /// The sizes of the groups that the samples represent, if any.
    pub fn multiplicities(&self) -> Option<&Multiplicities> {
        self.multiplicities.as_ref()
    }

    /// Returns the weights with which the first `sample_count` samples represent all, up to a factor.
    pub fn compute_weights(&self, sample_count: usize) -> Vec<f64> {
        let multiplicities = self.multiplicities.as_ref();
        multiplicities.map_or_else(|| vec![1.0; sample_count], |m| m.compute_weights(sample_count))
    }

    /// Copies the stored pairs among `sample_indices`, in that order, without multiplicities.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        let sample_count = sample_indices.len();
        let mut tiles = vec![EMPTY_TILE; count_tiles(sample_count)];
        for (i, &row) in sample_indices.iter().enumerate() {
            let strip = &mut tiles[get_strip_offset(i / TILE_ROWS)..];
            for (j, &column) in sample_indices[..i].iter().enumerate() {
                strip[j / LANES][i % TILE_ROWS][j % LANES] = self.get_code(row, column);
            }
        }
        Self {
            sample_count,
            stored_count: sample_count,
            source: None,
            quantizer: self.quantizer.clone(),
            tiles,
            multiplicities: None,
            ..*self
        }
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.sample_count
    }

    /// The number of samples whose pairs are stored.
    pub fn stored_count(&self) -> usize {
        self.stored_count
    }

    /// The quantizer that produced the codes.
    pub fn quantizer(&self) -> &Quantizer {
        &self.quantizer
    }

    /// Whether no stored pair is missing.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Returns the code of two stored samples, in either order.
    #[inline]
    pub fn get_code(&self, i: usize, j: usize) -> u16 {
        let (i, j) = (i.max(j), i.min(j));
        self.tiles[get_strip_offset(i / TILE_ROWS) + j / LANES][i % TILE_ROWS][j % LANES]
    }

    /// Writes the codes between sample `i` and samples `0..codes.len()`, all of them stored.
    pub fn copy_row(&self, i: usize, codes: &mut [u16]) {
        let (strip_index, tile_row) = (i / TILE_ROWS, i % TILE_ROWS);
        let (lower, upper) = codes.split_at_mut(codes.len().min(i + 1));
        let (chunks, remainder) = lower.as_chunks_mut::<LANES>();
        let strip = self.get_strip(strip_index);
        chunks.iter_mut().zip(strip).for_each(|(output, tile)| *output = tile[tile_row]);
        if let Some(tile) = strip.get(chunks.len()) {
            remainder.copy_from_slice(&tile[tile_row][..remainder.len()]);
        }
        // By symmetry, the upper triangle's row is column `i` of one tile in each later strip.
        let tiles = self.tiles.as_slice();
        let get_column = |tile_index: usize| tiles[tile_index].each_ref().map(|row| row[i % LANES]);
        let mut tile_index = get_strip_offset(strip_index) + i / LANES;
        let (same_strip, later_strips) =
            upper.split_at_mut(upper.len().min(TILE_ROWS - 1 - tile_row));
        for (output, code) in same_strip.iter_mut().zip(&get_column(tile_index)[tile_row + 1..]) {
            *output = *code;
        }
        let (chunks, remainder) = later_strips.as_chunks_mut::<TILE_ROWS>();
        let mut tile_indices = (strip_index..).map(|previous_strip| {
            tile_index += previous_strip * TILE_ROWS / LANES + 1;
            tile_index
        });
        chunks
            .iter_mut()
            .zip(&mut tile_indices)
            .for_each(|(output, index)| *output = get_column(index));
        if let Some(index) = tile_indices.next().filter(|_| !remainder.is_empty()) {
            remainder.copy_from_slice(&get_column(index)[..remainder.len()]);
        }
    }

    /// Calls `visit` with each of `rows` and its codes to the first `column_count` samples, which
    /// must be stored.
    pub fn visit_rows(
        &self,
        rows: Range<usize>,
        column_count: usize,
        mut visit: impl FnMut(usize, &[u16]),
    ) {
        let mut codes = vec![0; column_count];
        for i in rows.start..rows.end.min(self.stored_count) {
            self.copy_row(i, &mut codes);
            visit(i, &codes);
        }
        let (Some(source), mut values) = (&self.source, Vec::new()) else { return };
        for first_row in (rows.start.max(self.stored_count)..rows.end).step_by(LANES) {
            let band = first_row..rows.end.min(first_row + LANES);
            values.resize(band.len() * column_count, 0.0);
            source.fill_block(band.clone(), column_count, &mut values);
            for (i, values) in band.zip(values.chunks(column_count)) {
                self.quantizer.encode(values, &mut codes);
                visit(i, &codes);
            }
        }
    }

    /// Calls `visit` with each of `sample_indices` and its codes to all samples.
    pub fn visit_complete_rows(
        &self,
        sample_indices: &[usize],
        observer: &dyn Observer,
        visit: impl Fn(usize, &[u16]) + Sync,
    ) -> Result<(), Cancelled> {
        let n = self.sample_count;
        // A source computes only the lower triangle, so the rows are appended to the samples.
        let extended = self.source.as_ref().filter(|_| !sample_indices.is_empty()).map(|source| {
            source.select(&Vec::from_iter((0..n).chain(sample_indices.iter().copied())))
        });
        let extended = extended.as_deref();
        let visit_strip = |(values, codes): &mut (Vec<f64>, Vec<u16>),
                           (strip_index, indices): (usize, &[usize])| {
            if let Some(source) = extended {
                let first_row = n + strip_index * TILE_ROWS;
                values.resize(indices.len() * n, 0.0);
                source.fill_block(first_row..first_row + indices.len(), n, values);
            }
            for (row, &i) in indices.iter().enumerate() {
                match extended {
                    Some(_) => self.quantizer.encode(&values[row * n..][..n], codes),
                    None => self.copy_row(i, codes),
                }
                codes[i] = MISSING_CODE;
                visit(i, codes);
            }
            check_cancelled(observer)
        };
        let strips = sample_indices.par_chunks(TILE_ROWS).enumerate();
        strips.try_for_each_init(|| (Vec::new(), vec![0; n]), visit_strip)
    }

    /// Calls `visit` with the index and the tiles of each strip of `rows`, which start a band.
    pub(super) fn visit_strips(
        &self,
        rows: Range<usize>,
        observer: &dyn Observer,
        mut visit: impl FnMut(usize, &[Tile]),
    ) -> Result<(), Cancelled> {
        let get_strips = |rows: Range<usize>| rows.start / TILE_ROWS..rows.end.div_ceil(TILE_ROWS);
        if rows.start < self.stored_count {
            let strips = get_strips(rows.start..rows.end.min(self.stored_count));
            strips.for_each(|strip_index| visit(strip_index, self.get_strip(strip_index)));
        }
        let (Some(source), mut tiles) = (&self.source, Vec::new()) else { return Ok(()) };
        for first_row in (rows.start.max(self.stored_count)..rows.end).step_by(LANES) {
            check_cancelled(observer)?;
            let band = first_row..rows.end.min(first_row + LANES);
            tiles.resize(count_tiles(band.end) - count_tiles(first_row), EMPTY_TILE);
            encode_band(&**source, &self.quantizer, band.clone(), &mut tiles);
            get_strips(band)
                .zip(tiles.chunks(first_row / LANES + 1))
                .for_each(|(i, tiles)| visit(i, tiles));
        }
        Ok(())
    }

    #[inline(always)]
    fn get_strip(&self, strip_index: usize) -> &[Tile] {
        &self.tiles[get_strip_offset(strip_index)..get_strip_offset(strip_index + 1)]
    }
}

/// Computes and quantizes one band of up to sixteen `rows`. Returns whether no pair is missing.
fn encode_band(
    source: &dyn Dissimilarities,
    quantizer: &Quantizer,
    rows: Range<usize>,
    output: &mut [Tile],
) -> bool {
    let (first_row, tiles_per_strip) = (rows.start, rows.start / LANES + 1);
    output[(rows.len() - 1) / TILE_ROWS * tiles_per_strip..].fill(EMPTY_TILE);
    output.chunks_mut(tiles_per_strip).for_each(|strip| strip[tiles_per_strip - 1] = EMPTY_TILE);
    let (level, mut has_missing) = (Level::new(), false);
    source.visit_row_segments(rows, &mut |i, first_column, values| {
        let strip = &mut output[(i - first_row) / TILE_ROWS * tiles_per_strip..][..tiles_per_strip];
        let (chunks, remainder) = values.as_chunks::<LANES>();
        let mut padded = [f64::NAN; LANES];
        padded[..remainder.len()].copy_from_slice(remainder);
        let chunks = chunks.iter().chain((!remainder.is_empty()).then_some(&padded));
        dispatch!(level, simd => {
            has_missing |= values.iter().fold(false, |any, value| any | value.is_nan());
            for (values, tile) in chunks.zip(&mut strip[first_column / LANES..]) {
                tile[i % TILE_ROWS] = quantizer.encode_vector(simd, values);
            }
        });
    });
    !has_missing
}
