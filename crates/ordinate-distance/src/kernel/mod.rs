//! Sums over taxa for many pairs of samples at once. Every index is a formula of a few of them.

mod cells;
mod chunk;
mod row_key;
pub(crate) mod terms;
mod tile;

use std::sync::Arc;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use ordinate_core::{Row, Table};
use rayon::prelude::*;

use self::cells::{ClassifiedCells, FrequencyClass};
use self::chunk::{CHUNK_SIZE, Chunk, ROW_GROUP_SIZE, STRIP_WIDTH, TAXON_BLOCK_SIZE};
use self::row_key::RowKey;
use self::terms::{
    CommonBits, Cost, Difference, Minimum, One, Oriented, RowValue, SkipMissing, Term, splat_scalar,
};
pub(crate) use self::tile::Tile;
use crate::summary::{has_missing, map_cells, merge_cells};

/// A sum below this fraction of the terms from which it was subtracted has suffered catastrophic
/// cancellation, and is recomputed term by term.
const CANCELLATION_THRESHOLD: f64 = 1.0 / 256.0;

/// A sum over the taxa of one sample.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    /// The values; for presences, the richness.
    Total,
    Squares,
}

/// A value for each sample, padded with zeros to a multiple of the strip width.
#[derive(Debug, Default)]
struct SampleValues(Vec<f64>);

impl SampleValues {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        Self(Tile::pad_to_strip(values.collect()))
    }

    fn select(&self, sample_indices: &[usize]) -> Self {
        Self::new(sample_indices.iter().filter_map(|&i| self.0.get(i).copied()))
    }
}

/// A table laid out for summing over pairs.
#[derive(Debug)]
pub(crate) struct Kernel {
    cells: Arc<ClassifiedCells>,
    /// The row of `cells` behind each sample.
    order: Vec<usize>,
    chunks: Vec<Chunk>,
    /// Indexed by [`Moment`]. With missing cells they exclude the dense taxa, whose sums depend on
    /// the pair.
    moments: [SampleValues; 2],
    /// The sum of [`Difference::unshared_value`] over the common and rare taxa.
    unshared_sums: SampleValues,
}

impl Kernel {
    /// A kernel for light terms and for moments.
    pub fn new(table: &Table) -> Self {
        Self::with_moments(ClassifiedCells::new(table, Cost::Light))
    }

    /// Like [`Self::new`], but frees `table` before the chunks are allocated.
    pub fn from_owned(table: Table) -> Self {
        let cells = ClassifiedCells::new(&table, Cost::Light);
        drop(table);
        Self::with_moments(cells)
    }

    fn with_moments(cells: ClassifiedCells) -> Self {
        let moments = [compute_sample_sums(&cells, |x| x), compute_sample_sums(&cells, |x| x * x)];
        Self::from_cells(cells, moments, SampleValues::default())
    }

    /// A kernel for [`Self::sum_terms`] with the term `T`, and no moments.
    pub fn for_sum<T: Term>(table: &Table) -> Self {
        Self::from_cells(
            ClassifiedCells::new(table, T::COST),
            Default::default(),
            SampleValues::default(),
        )
    }

    /// A kernel for [`Self::sum_differences`] with the term `T`.
    pub fn for_difference<T: Difference>(table: &Table) -> Self {
        let cells = ClassifiedCells::new(table, T::COST);
        let sparse =
            |i| cells.get_classes(i, FrequencyClass::Common, FrequencyClass::Rare).values.iter();
        let unshared_sums =
            (0..cells.sample_count()).map(|i| sparse(i).map(|&x| T::unshared_value(x)).sum());
        let unshared_sums = SampleValues::new(unshared_sums);
        Self::from_cells(cells, Default::default(), unshared_sums)
    }

    /// A kernel in which [`Self::sum_minima`] counts shared taxa.
    pub fn from_presences(table: &Table) -> Self {
        if has_missing(table) {
            return Self::new(&map_cells(table, |_, _, _| 1.0));
        }
        let cells = ClassifiedCells::from_presences(table);
        let richness = || SampleValues::new(table.rows().map(|row| row.values.len() as f64));
        Self::from_cells(cells, [richness(), richness()], SampleValues::default())
    }

    fn from_cells(
        cells: ClassifiedCells,
        moments: [SampleValues; 2],
        unshared_sums: SampleValues,
    ) -> Self {
        let order = (0..cells.sample_count()).collect();
        Self::from_ordered_cells(Arc::new(cells), order, moments, unshared_sums)
    }

    fn from_ordered_cells(
        cells: Arc<ClassifiedCells>,
        order: Vec<usize>,
        moments: [SampleValues; 2],
        unshared_sums: SampleValues,
    ) -> Self {
        let chunks = order
            .par_chunks(CHUNK_SIZE)
            .map(|sample_indices| Chunk::new(&cells, sample_indices))
            .collect();
        Self { cells, order, chunks, moments, unshared_sums }
    }

    /// Selects samples. Taxa keep their classes, so each pair's sum is bitwise unchanged.
    pub fn select(&self, sample_indices: &[usize]) -> Self {
        let order = sample_indices.iter().map(|&i| self.order[i]).collect();
        let moments = self.moments.each_ref().map(|moment| moment.select(sample_indices));
        Self::from_ordered_cells(
            Arc::clone(&self.cells),
            order,
            moments,
            self.unshared_sums.select(sample_indices),
        )
    }

    pub fn sample_count(&self) -> usize {
        self.order.len()
    }

    /// Returns the cells of sample `i` as a key of a hash map.
    pub fn get_row_key(&self, i: usize) -> RowKey<'_> {
        let row =
            self.cells.get_classes(self.order[i], FrequencyClass::Dense, FrequencyClass::Rare);
        RowKey::new(row, self.cells.is_packed)
    }

    /// Σ `term` over the taxa observed in both samples, for a term that is zero unless the taxon is
    /// shared.
    pub fn sum_terms<T: Term>(&self, tile: &Tile, term: T) -> Vec<f64> {
        self.add_dense(tile, term, self.sum_sparse(tile, term))
    }

    /// Σ min(x, y), which for presences is the number of shared taxa.
    pub fn sum_minima(&self, tile: &Tile) -> Vec<f64> {
        if self.cells.is_packed {
            self.sum_terms(tile, CommonBits)
        } else {
            self.sum_terms(tile, Minimum)
        }
    }

    /// Σ `term` over the taxa observed in both samples, whether shared or not.
    pub fn sum_differences<T: Difference>(&self, tile: &Tile, term: T) -> Vec<f64> {
        let unshared_sums = &self.unshared_sums.0;
        let sums =
            tile.map_by_sample(self.sum_sparse(tile, term), unshared_sums, |s, a, b| s + (a + b));
        let mut sums = self.add_dense(tile, term, sums);
        for (i, sums) in tile.rows.clone().zip(sums.chunks_mut(tile.columns.len())) {
            let first = tile.columns.start;
            dispatch!(tile.level, simd => self.recompute_cancelled(simd, term, i, first, sums));
        }
        sums
    }

    /// Recomputes, term by term, the sums of row `i` that suffered cancellation.
    #[inline(always)]
    fn recompute_cancelled<S: Simd, T: Term>(
        &self,
        simd: S,
        term: T,
        i: usize,
        first: usize,
        sums: &mut [f64],
    ) {
        let (a, unshared_sums) = (self.unshared_sums.0[i], &self.unshared_sums.0[first..]);
        let has_cancelled = |sum: f64, b: f64| sum < CANCELLATION_THRESHOLD * (a + b);
        let get_cells = |i: usize| {
            self.cells
                .get_classes(self.order[i], FrequencyClass::Dense, FrequencyClass::Rare)
                .iter()
        };
        for (strip_index, (sums, unshared_sums)) in
            sums.chunks_mut(STRIP_WIDTH).zip(unshared_sums.chunks(STRIP_WIDTH)).enumerate()
        {
            if !sums
                .iter()
                .zip(unshared_sums)
                .fold(false, |any, (&sum, &b)| any | has_cancelled(sum, b))
            {
                continue;
            }
            for (j, (sum, &b)) in
                (first + strip_index * STRIP_WIDTH..).zip(sums.iter_mut().zip(unshared_sums))
            {
                if has_cancelled(*sum, b) {
                    *sum = 0.0;
                    for (_, x, y) in merge_cells(get_cells(i), get_cells(j)) {
                        *sum += SkipMissing(term)
                            .value(splat_scalar(simd, x), splat_scalar(simd, y))[0];
                    }
                }
            }
        }
    }

    /// The moments of the row sample and the column sample, over the taxa observed in both.
    pub fn compute_moments(&self, tile: &Tile, moment: Moment) -> [Vec<f64>; 2] {
        [false, true].map(|is_swapped| {
            let (zeros, sample_moments) =
                (vec![0.0; tile.pair_count()], &self.moments[moment as usize].0);
            let sums =
                tile.map_by_sample(zeros, sample_moments, |_, a, b| if is_swapped { b } else { a });
            let term = Oriented(RowValue { squared: moment == Moment::Squares }, is_swapped);
            if self.has_missing() { self.add_skipping_missing(tile, term, sums) } else { sums }
        })
    }

    /// Replaces each of `sums` by `formula(sum, a, b)`, where `a` and `b` are
    /// [`Self::compute_moments`].
    pub fn map_with_moments(
        &self,
        tile: &Tile,
        sums: Vec<f64>,
        moment: Moment,
        formula: impl Fn(f64, f64, f64) -> f64 + Copy,
    ) -> Vec<f64> {
        if self.has_missing() {
            let [a, b] = self.compute_moments(tile, moment);
            return tile.map(sums, [&a, &b], |sum, [a, b]| formula(sum, a, b));
        }
        tile.map_by_sample(sums, &self.moments[moment as usize].0, formula)
    }

    pub fn has_missing(&self) -> bool {
        self.cells.incomplete_count > 0
    }

    /// The number of taxa observed in both samples; `None` if no cell is missing.
    pub fn count_compared_taxa(&self, tile: &Tile) -> Option<Vec<f64>> {
        let complete_count = (self.cells.common_count + self.cells.rare_count) as f64;
        self.has_missing()
            .then(|| self.add_skipping_missing(tile, One, vec![complete_count; tile.pair_count()]))
    }

    /// Whether a pair could have no taxon that is observed in both samples.
    pub fn may_have_incomparable_pairs(&self) -> bool {
        self.cells.incomplete_count
            == self.cells.dense_count + self.cells.common_count + self.cells.rare_count
    }

    fn get_rows(&self, tile: &Tile, class: FrequencyClass) -> Vec<Row<'_>> {
        self.order[tile.rows.clone()].iter().map(|&i| self.cells.get_class(i, class)).collect()
    }

    fn get_chunk(&self, tile: &Tile) -> &Chunk {
        &self.chunks[tile.columns.start / CHUNK_SIZE]
    }

    fn sum_sparse<T: Term>(&self, tile: &Tile, term: T) -> Vec<f64> {
        let (chunk, mut sums) = (self.get_chunk(tile), vec![0.0; tile.pair_count()]);
        if self.cells.common_count > 0 {
            let rows = self.get_rows(tile, FrequencyClass::Common);
            if const { matches!(T::COST, Cost::Light) } {
                dispatch!(tile.level, s => chunk.sum_common::<_, T, 4>(s, term, &rows, &mut sums));
            } else {
                dispatch!(tile.level, s => chunk.sum_common::<_, T, 1>(s, term, &rows, &mut sums));
            }
        }
        let rows = self.get_rows(tile, FrequencyClass::Rare);
        for (row, sums) in rows.into_iter().zip(sums.chunks_mut(tile.columns.len())) {
            dispatch!(tile.level, simd => chunk.add_rare(simd, term, row, sums));
        }
        sums
    }

    fn add_dense<T: Term>(&self, tile: &Tile, term: T, sums: Vec<f64>) -> Vec<f64> {
        if self.has_missing() {
            self.add_skipping_missing(tile, term, sums)
        } else {
            self.add_complete(tile, term, sums)
        }
    }

    fn add_skipping_missing<T: Term>(&self, tile: &Tile, term: T, sums: Vec<f64>) -> Vec<f64> {
        self.add_complete(tile, SkipMissing(term), sums)
    }

    fn add_complete<T: Term>(&self, tile: &Tile, term: T, mut sums: Vec<f64>) -> Vec<f64> {
        let dense_count = self.cells.dense_count;
        if dense_count == 0 {
            return sums;
        }
        let mut groups =
            vec![[0.0; ROW_GROUP_SIZE]; tile.rows.len().div_ceil(ROW_GROUP_SIZE) * dense_count];
        for (i, row) in self.get_rows(tile, FrequencyClass::Dense).into_iter().enumerate() {
            row.iter().for_each(|(j, x)| {
                groups[i / ROW_GROUP_SIZE * dense_count + j][i % ROW_GROUP_SIZE] = x
            });
        }
        let (chunk, width) = (self.get_chunk(tile), tile.columns.len());
        dispatch!(tile.level, s => dispatch_register_tile(s, chunk, term, &groups, width, &mut sums));
        sums
    }
}

/// Selects the register tile: AVX-512 holds 16 accumulators, other instruction sets 8.
#[inline(always)]
fn dispatch_register_tile<S: Simd, T: Term>(
    simd: S,
    chunk: &Chunk,
    term: T,
    groups: &[[f64; ROW_GROUP_SIZE]],
    width: usize,
    sums: &mut [f64],
) {
    if const { !matches!(T::COST, Cost::Light) } {
        chunk.add_dense::<S, T, 1>(simd, term, groups, width, sums);
    } else if const { S::f64s::LEN == 8 } {
        chunk.add_dense::<S, T, 4>(simd, term, groups, width, sums);
    } else {
        chunk.add_dense::<S, T, 2>(simd, term, groups, width, sums);
    }
}

/// Σ `f` over each sample, in the summation order of a pair, so that duplicate samples have a
/// dissimilarity of exactly 0.
fn compute_sample_sums(cells: &ClassifiedCells, f: impl Fn(f64) -> f64) -> SampleValues {
    let add = |values: &[f64]| values.iter().fold(0.0, |sum, &x| sum + f(x));
    SampleValues::new((0..cells.sample_count()).map(|i| {
        let mut sum =
            add(cells.get_classes(i, FrequencyClass::Common, FrequencyClass::Rare).values);
        let Row { mut columns, mut values } = cells.get_class(i, FrequencyClass::Dense);
        while let Some(&first) = columns.first().filter(|_| cells.incomplete_count == 0) {
            let block = columns.partition_point(|&j| {
                j as usize / TAXON_BLOCK_SIZE == first as usize / TAXON_BLOCK_SIZE
            });
            sum += add(&values[..block]);
            (columns, values) = (&columns[block..], &values[block..]);
        }
        sum
    }))
}
