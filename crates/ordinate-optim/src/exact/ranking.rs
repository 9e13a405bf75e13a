//! Pairs sorted by dissimilarity, once for all starts.

use std::ops::Range;

use ordinate_core::{Cancelled, Dissimilarities, Observer, Triangle, pair_count};
use rayon::prelude::*;

use crate::cancellation::sort_by_key;
use crate::criterion::compute_tie_tolerance;
use crate::{Model, StressCriterion, check_cancelled};

/// The sorted pairs of a criterion, in groups that each have their own regression.
#[derive(Clone, Debug)]
pub struct RankedDissimilarities {
    pub(super) sample_count: usize,
    pub(super) criterion: StressCriterion,
    pub(super) pairs: Vec<[u16; 2]>,
    pub(super) dissimilarities: Vec<f64>,
    pub(super) groups: Vec<PairGroup>,
}

#[derive(Clone, Debug)]
pub(super) struct PairGroup {
    pub pairs: Range<usize>,
    pub regression: Regression,
}

#[derive(Clone, Debug)]
pub(super) enum Regression {
    /// `tie_runs` are indexed from the start of the group.
    Isotonic {
        tie_runs: Vec<Range<u32>>,
    },
    Linear,
    Identity,
}

/// A dissimilarity and its two sample indices.
type Pair = (f64, [u16; 2]);

impl RankedDissimilarities {
    /// The maximum number of samples, given 16-bit sample indices.
    pub const MAX_SAMPLES: usize = 1 << 16;

    /// Returns the peak bytes of the ranking and one [`ExactStress`](crate::ExactStress).
    pub fn estimate_memory(sample_count: usize, model: Model) -> u64 {
        let copy_count = if matches!(model, Model::Local | Model::Hybrid { .. }) { 2 } else { 1 };
        pair_count(sample_count) as u64 * (12 + 32 * copy_count)
    }

    /// Ranks the pairs of `triangle`, omitting missing ones.
    ///
    /// # Panics
    /// If there are more than [`Self::MAX_SAMPLES`] samples.
    pub fn new(
        triangle: &Triangle,
        criterion: StressCriterion,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let sample_count = triangle.sample_count();
        assert!(sample_count <= Self::MAX_SAMPLES, "{sample_count} samples exceed `MAX_SAMPLES`");
        let (pairs, dissimilarities, groups) = Default::default();
        let mut ranked = Self { sample_count, criterion, pairs, dissimilarities, groups };
        let tolerance = compute_tie_tolerance(triangle.values());
        let create_isotonic =
            |sorted: &[Pair]| Regression::Isotonic { tie_runs: find_tie_runs(sorted, tolerance) };
        let get_pair = |i: usize, j: usize| (triangle.get(i, j), [i as u16, j as u16]);

        if criterion.model == Model::Local {
            let sort_row = |i| {
                let row = (0..sample_count).filter(|&j| j != i).map(|j| get_pair(i, j));
                sort_pairs([row], sample_count, observer)
            };
            let rows: Result<Vec<_>, _> = (0..sample_count).into_par_iter().map(sort_row).collect();
            for sorted in rows? {
                ranked.push_group(&sorted, create_isotonic(&sorted), observer)?;
            }
            return Ok(ranked);
        }
        let rows = (0..sample_count).map(|i| (0..i).map(move |j| get_pair(i, j)));
        let sorted = sort_pairs(rows, pair_count(sample_count), observer)?;
        let count_below = |limit: f64| sorted.partition_point(|&(value, _)| value < limit);
        let (pairs, regression) = match criterion.model {
            Model::Linear => (&sorted[..], Regression::Linear),
            // Sammon's weight, 1/δ, is undefined for identical samples.
            Model::Sammon => (&sorted[count_below(tolerance)..], Regression::Identity),
            _ => (&sorted[..], create_isotonic(&sorted)),
        };
        ranked.push_group(pairs, regression, observer)?;
        if let Model::Hybrid { threshold } = criterion.model {
            ranked.push_group(&sorted[..count_below(threshold)], Regression::Linear, observer)?;
        }
        Ok(ranked)
    }

    fn push_group(
        &mut self,
        sorted: &[Pair],
        regression: Regression,
        observer: &dyn Observer,
    ) -> Result<(), Cancelled> {
        if !sorted.is_empty() {
            let start = self.pairs.len();
            self.pairs.reserve(sorted.len());
            self.dissimilarities.reserve(sorted.len());
            for chunk in sorted.chunks(1 << 20) {
                check_cancelled(observer)?;
                self.pairs.extend(chunk.iter().map(|&(_, pair)| pair));
                self.dissimilarities.extend(chunk.iter().map(|&(value, _)| value));
            }
            self.groups.push(PairGroup { pairs: start..self.pairs.len(), regression });
        }
        Ok(())
    }
}

/// Collects the pairs of `rows` that are not missing, sorted by dissimilarity and then by index.
fn sort_pairs(
    rows: impl IntoIterator<Item: Iterator<Item = Pair>>,
    capacity: usize,
    observer: &dyn Observer,
) -> Result<Vec<Pair>, Cancelled> {
    let mut pairs = Vec::with_capacity(capacity);
    for row in rows {
        check_cancelled(observer)?;
        row.filter(|(value, _)| !value.is_nan()).for_each(|pair| pairs.push(pair));
    }
    // A single integer key gives a total order and a branchless comparison.
    let get_key = |&(value, [i, j]): &Pair| {
        let bits = value.to_bits() as i64;
        let ordered_bits = bits ^ ((bits >> 63) as u64 >> 1) as i64;
        i128::from(ordered_bits) << 32 | i128::from(i) << 16 | i128::from(j)
    };
    sort_by_key(&mut pairs, &get_key, observer)?;
    Ok(pairs)
}

fn find_tie_runs(sorted: &[Pair], tolerance: f64) -> Vec<Range<u32>> {
    let mut end = 0;
    let runs = sorted.chunk_by(|a, b| b.0 - a.0 <= tolerance).map(|run| {
        end += run.len() as u32;
        end - run.len() as u32..end
    });
    runs.filter(|run| run.len() > 1).collect()
}
