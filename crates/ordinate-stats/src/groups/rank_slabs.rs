//! The exact ranks of all pairs, one range of values (a slab) at a time.
//!
//! Each slab takes one pass over the dissimilarities. The pairs at the most frequent value, which are
//! most of those of a sparse table, are only counted.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ordinate_core::{Band, Observer, Progress, TiledDissimilarities, pair_count};
use rayon::prelude::*;

use crate::comparison::CancellationOnly;
use crate::error::Error;
use crate::ranks::{RANK_TIE_TOLERANCE, replace_with_ranks};

/// The most columns of a run, which keeps their labels in the cache.
pub(super) const RUN_WIDTH: usize = 1024;
/// The memory of a pair while its slab is sorted.
const BYTES_PER_PAIR: usize = 28;
/// The number of values from which the bounds of the slabs are estimated.
const SAMPLE_SIZE: usize = 1 << 16;
/// The relative distance of a bound from a sampled value, so that it does not split that value's tie.
const BOUND_OFFSET: f64 = 1.2345e-11;

pub(super) struct RankSlabs<'a> {
    dissimilarities: &'a TiledDissimilarities<'a>,
    /// The values of the largest tie in the sample.
    mode: Range<f64>,
    /// Ascending, from minus to plus infinity.
    bounds: Vec<f64>,
}

/// The pairs of one slab that are not at the mode, in runs of pairs that have the same row.
#[derive(Default)]
pub(super) struct Slab {
    /// Twice the rank of the mode.
    pub base: i64,
    /// The row of each run, and its pairs.
    pub runs: Vec<(usize, Range<usize>)>,
    pub columns: Vec<u32>,
    /// Twice the rank of each pair, minus `base`: an integer.
    pub scores: Vec<f64>,
}

impl Slab {
    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// Returns the row of a run, and its columns with their scores.
    pub fn get_run(&self, index: usize) -> (usize, impl Iterator<Item = (usize, i64)>) {
        let (row, pairs) = self.runs[index].clone();
        let pairs = self.columns[pairs.clone()].iter().zip(&self.scores[pairs]);
        (row, pairs.map(|(&column, &score)| (column as usize, score as i64)))
    }

    fn append(&mut self, other: Self) {
        let shift =
            |pairs: Range<usize>| pairs.start + self.columns.len()..pairs.end + self.columns.len();
        self.runs.extend(other.runs.into_iter().map(|(row, pairs)| (row, shift(pairs))));
        self.columns.extend(other.columns);
        self.scores.extend(other.scores);
    }
}

impl<'a> RankSlabs<'a> {
    /// Samples the values, in one pass.
    pub fn new(
        dissimilarities: &'a TiledDissimilarities,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let total_pairs = pair_count(dissimilarities.sample_count());
        let capacity =
            (2 * dissimilarities.batch_bytes() / BYTES_PER_PAIR).max(total_pairs / 1024 + 1);
        let (step, mut sample) = ((total_pairs / SAMPLE_SIZE).max(15) | 1, Vec::new());
        let sample_band =
            |band: &Band| Ok::<_, Error>(Vec::from_iter(band.values.iter().copied().step_by(step)));
        dissimilarities.fold_bands(observer, sample_band, |values| sample.extend(values))?;
        sample.sort_unstable_by(f64::total_cmp);
        let ties = sample.chunk_by(|a, b| b - a <= RANK_TIE_TOLERANCE * b.abs());
        let tie = ties.max_by_key(|tie| tie.len()).expect("at least one pair");
        let margin = RANK_TIE_TOLERANCE * tie[0].abs();
        let mode = tie[0] - margin..(tie[tie.len() - 1] + margin).next_up();
        sample.retain(|value| !mode.contains(value));
        let quantiles = sample.iter().step_by((capacity / step).max(1)).skip(1);
        let bounds = quantiles.map(|value| value - BOUND_OFFSET * value.abs());
        let mut bounds =
            Vec::from_iter([f64::NEG_INFINITY].into_iter().chain(bounds).chain([f64::INFINITY]));
        bounds.dedup();
        Ok(Self { dissimilarities, mode, bounds })
    }

    /// The memory that the consumer of a slab may use.
    pub fn batch_bytes(&self) -> usize {
        self.dissimilarities.batch_bytes()
    }

    /// Calls `consume` with each slab.
    pub fn for_each_slab(
        &self,
        observer: &dyn Observer,
        mut consume: impl FnMut(&Slab) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // The counts of the pairs below the mode and at it, and of those in earlier slabs.
        let (mut mode_counts, mut earlier_count, mut slab) = ([0, 0], 0, Slab::default());
        for (index, &[lower, upper]) in self.bounds.array_windows().enumerate() {
            let fraction = index as f64 / (self.bounds.len() - 1) as f64;
            observer.progress(Progress { stage: "Permuting", fraction, stress: None });
            slab.runs.clear();
            slab.columns.clear();
            slab.scores.clear();
            let filter_band = |band: &Band| {
                let count_below = |bound: f64| band.values.iter().filter(|&&d| d < bound).count();
                let counts =
                    (index == 0).then(|| [self.mode.start, self.mode.end].map(count_below));
                let part = dispatch!(Level::new(), _ => self.collect_pairs(band, lower..upper));
                Ok::<_, Error>((part, counts.unwrap_or_default()))
            };
            let append_part = |(part, counts): (Slab, [usize; 2])| {
                slab.append(part);
                mode_counts = [mode_counts[0] + counts[0], mode_counts[1] + counts[1] - counts[0]];
            };
            self.dissimilarities.fold_bands(
                &CancellationOnly(observer),
                filter_band,
                append_part,
            )?;
            replace_with_ranks(&mut slab.scores, RANK_TIE_TOLERANCE, observer)?;
            let [below_count, mode_count] = mode_counts.map(|count| count as f64);
            let base = 2.0 * below_count + mode_count + 1.0;
            slab.scores.par_iter_mut().with_min_len(1 << 16).for_each(|score| {
                let rank = *score + earlier_count as f64;
                *score = 2.0 * (rank + if rank > below_count { mode_count } else { 0.0 }) - base;
            });
            (slab.base, earlier_count) = (base as i64, earlier_count + slab.scores.len());
            consume(&slab)?;
        }
        Ok(())
    }

    /// Collects the pairs whose values are in `range`, with those values as their scores.
    #[inline(always)]
    fn collect_pairs(&self, band: &Band, range: Range<f64>) -> Slab {
        let (mut slab, mode) = (Slab::default(), self.mode.clone());
        for left in (0..band.rows.end).step_by(RUN_WIDTH) {
            for i in band.rows.clone().filter(|&i| i > left) {
                let start = slab.columns.len();
                let values = &band.row(i)[left..i.min(left + RUN_WIDTH)];
                for (first_column, values) in (left..).step_by(64).zip(values.chunks(64)) {
                    let mut mask = 0_u64;
                    for (bit, &d) in values.iter().enumerate() {
                        let is_selected = (d >= range.start)
                            & (d < range.end)
                            & ((d < mode.start) | (d >= mode.end));
                        mask |= u64::from(is_selected) << bit;
                    }
                    while mask != 0 {
                        let bit = mask.trailing_zeros() as usize;
                        slab.columns.push((first_column + bit) as u32);
                        slab.scores.push(values[bit]);
                        mask &= mask - 1;
                    }
                }
                if slab.columns.len() > start {
                    slab.runs.push((i, start..slab.columns.len()));
                }
            }
        }
        slab
    }
}
