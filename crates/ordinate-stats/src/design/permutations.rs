//! The source of permutations, and the loop that evaluates statistics over them.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use ordinate_core::{Observer, Progress, create_rng};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::outcome::{Scheme, TestOutcome, TestedStatistic, Unit, Untestable};
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;

/// Schemes with at most this many permutations are enumerated, as in R's `permute`.
const MAX_ALWAYS_ENUMERATED: usize = 5040;

/// The most permutations that share one pass over the dissimilarities.
const MAX_PASS_SIZE: usize = 4096;

/// Statistics within this relative distance differ only by rounding, and count as tied.
pub const TIE_TOLERANCE: f64 = 1.5e-8;

/// The sampling structure of a study, and the number of permutations to draw.
///
/// A variable that is constant within plots is tested by permuting whole plots, and any other by
/// permuting samples within plots. No permutation moves a sample between strata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PermutationDesign {
    /// The number of random permutations. With none, tests give statistics without p values.
    pub permutation_count: usize,
    /// The seed of the permutations.
    pub seed: u64,
    /// Each sample's stratum: a block.
    pub strata: Option<Vec<usize>>,
    /// Each sample's plot: a random unit that was sampled repeatedly.
    pub plots: Option<Vec<usize>>,
    /// Permutations of all samples that replace the random ones in a design without plots, applied
    /// as vegan applies the rows of a matrix. Tests of subsets do not use them.
    pub supplied_permutations: Option<Vec<Vec<u32>>>,
}

impl PermutationDesign {
    /// Creates a design of independent samples.
    pub fn free(permutation_count: usize, seed: u64) -> Self {
        Self { permutation_count, seed, strata: None, plots: None, supplied_permutations: None }
    }

    /// Returns the design of the listed samples.
    ///
    /// # Panics
    /// If an index is out of range.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        let select = |codes: &Vec<usize>| sample_indices.iter().map(|&i| codes[i]).collect();
        let (strata, plots) = (self.strata.as_ref().map(select), self.plots.as_ref().map(select));
        Self { strata, plots, ..Self::free(self.permutation_count, self.seed) }
    }
}

/// A batch of permutations.
pub type Batch<'a> = &'a [Vec<u32>];

/// An indexed set of permutations, each generated on demand.
#[derive(Clone)]
pub struct Permutations<'a> {
    /// The description that is copied to each outcome.
    pub scheme: Scheme,
    source: Source<'a>,
    permutation_count: usize,
    /// The block of each unit.
    blocks: Groups,
    block_members: Vec<Vec<usize>>,
    /// The samples of each unit, if permutations of units are expanded to samples.
    unit_members: Option<Vec<Vec<usize>>>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Random { seed: u64 },
    Enumerated,
    Supplied(Batch<'a>),
}

impl<'a> Permutations<'a> {
    /// Creates permutations of units within `blocks`: all of them if they are few.
    pub fn new(blocks: Groups, scheme: Scheme, design: &'a PermutationDesign) -> Self {
        let mut factors = blocks.sizes().iter().flat_map(|&size| 1..=size);
        let supplied = design.supplied_permutations.as_deref();
        let supplied = supplied.filter(|_| scheme.unit == Unit::Samples && design.plots.is_none());
        let (permutation_count, source) = match (supplied, factors.try_fold(1, usize::checked_mul))
        {
            (Some(rows), _) => (rows.len(), Source::Supplied(rows)),
            (_, Some(total))
                if total <= MAX_ALWAYS_ENUMERATED || total - 1 <= design.permutation_count =>
            {
                (total - 1, Source::Enumerated)
            }
            _ => (design.permutation_count, Source::Random { seed: design.seed }),
        };
        let block_members = blocks.collect_members();
        Self { scheme, source, permutation_count, blocks, block_members, unit_members: None }
    }

    /// Expands each permutation of `units`, which have equal sizes within a block, to their samples.
    pub fn expand_to_samples(self, units: &Groups) -> Self {
        Self { unit_members: Some(units.collect_members()), ..self }
    }

    /// Restricts the permutations further, to the clusters that `cluster_samples` finds among one
    /// sample of each unit of a block.
    pub fn subdivide_blocks(
        self,
        block_unit: Unit,
        design: &'a PermutationDesign,
        cluster_samples: impl Fn(&[usize]) -> Result<Vec<usize>, Error>,
    ) -> Result<Self, Error> {
        let Self { mut scheme, blocks, block_members, unit_members, .. } = self;
        let get_sample =
            |&unit: &usize| unit_members.as_ref().map_or(unit, |members| members[unit][0]);
        let mut clusters = vec![0; blocks.sample_count()];
        for units in block_members {
            let codes = cluster_samples(&Vec::from_iter(units.iter().map(get_sample)))?;
            units.into_iter().zip(codes).for_each(|(unit, code)| clusters[unit] = code);
        }
        scheme.blocks.push(block_unit);
        Ok(Self {
            unit_members,
            ..Self::new(blocks.cross_with(&Groups::new(&clusters)), scheme, design)
        })
    }

    /// The block of each unit.
    pub fn blocks(&self) -> &Groups {
        &self.blocks
    }

    /// The number of permutations, besides the identity.
    pub fn permutation_count(&self) -> usize {
        self.permutation_count
    }

    /// Generates permutation `index`, from 0 to below [`Self::permutation_count`].
    pub fn generate_permutation(&self, index: usize) -> Vec<u32> {
        let permutation = match self.source {
            Source::Supplied(rows) => return rows[index].clone(),
            Source::Random { seed } => {
                let mut rng = create_rng(seed, index as u64);
                self.shuffle_blocks(|units| units.shuffle(&mut rng))
            }
            Source::Enumerated => {
                // The mixed-radix digits of `number` are the swaps of a Fisher-Yates shuffle.
                // Number 0 is the identity.
                let mut number = index + 1;
                self.shuffle_blocks(|units| {
                    for last in 1..units.len() {
                        units.swap(last, last - number % (last + 1));
                        number /= last + 1;
                    }
                })
            }
        };
        let Some(members) = &self.unit_members else { return permutation };
        let mut expanded = vec![0; members.iter().map(Vec::len).sum()];
        for (targets, &source) in members.iter().zip(&permutation) {
            let pairs = targets.iter().zip(&members[source as usize]);
            pairs.for_each(|(&target, &source)| expanded[target] = source as u32);
        }
        expanded
    }

    fn shuffle_blocks(&self, mut shuffle: impl FnMut(&mut [usize])) -> Vec<u32> {
        let mut permutation = vec![0; self.blocks.sample_count()];
        for members in &self.block_members {
            let mut sources = members.clone();
            shuffle(&mut sources);
            members.iter().zip(sources).for_each(|(&i, source)| permutation[i] = source as u32);
        }
        permutation
    }

    /// Tests one dimensionless statistic whose large values are extreme. `compute_statistics`
    /// returns a value for each permutation of a batch of at most `batch_size`.
    pub fn test_statistic(
        &self,
        (observed, arrangement_count): (f64, f64),
        batch_size: usize,
        observer: &dyn Observer,
        compute_statistics: impl Fn(Batch) -> Result<Vec<f64>, Error> + Sync + Send,
    ) -> Result<TestedStatistic, Error> {
        let batches = self.map_batches(batch_size, observer, |_, batch| compute_statistics(batch));
        let permuted_statistics = batches.collect::<Result<Vec<_>, _>>()?.concat();
        Ok(self.build_test((observed, arrangement_count), permuted_statistics))
    }

    /// Tests one dimensionless statistic, given its value under each permutation.
    pub fn build_test(
        &self,
        (observed, arrangement_count): (f64, f64),
        permuted_statistics: Vec<f64>,
    ) -> TestedStatistic {
        let threshold = compute_threshold(observed, 1.0);
        let extreme = permuted_statistics.iter().filter(|&&value| is_extreme(value, threshold));
        let outcome = self.build_outcome(observed, extreme.count(), arrangement_count);
        TestedStatistic { statistic: observed, outcome, permuted_statistics }
    }

    /// Counts, for each of several statistics, the permutations that are at least as extreme as
    /// `observed`. `compute_statistics` returns all statistics of one permutation after another;
    /// `scale` is their typical magnitude.
    pub fn count_exceedances(
        &self,
        (observed, scale): (&[f64], f64),
        batch_size: usize,
        observer: &dyn Observer,
        compute_statistics: impl Fn(Batch) -> Result<Vec<f64>, Error> + Sync + Send,
    ) -> Result<Vec<usize>, Error> {
        let compute_statistics = |_, batch: Batch| compute_statistics(batch);
        self.count_indexed_exceedances((observed, scale), batch_size, observer, compute_statistics)
    }

    /// Like [`Self::count_exceedances`], but also passes the index of a batch's first permutation.
    pub fn count_indexed_exceedances(
        &self,
        (observed, scale): (&[f64], f64),
        batch_size: usize,
        observer: &dyn Observer,
        compute_statistics: impl Fn(usize, Batch) -> Result<Vec<f64>, Error> + Sync + Send,
    ) -> Result<Vec<usize>, Error> {
        let thresholds: Vec<f64> = observed.iter().map(|&x| compute_threshold(x, scale)).collect();
        let count_batch = |first_index: usize, batch: Batch| {
            let mut counts = vec![0; observed.len()];
            for values in compute_statistics(first_index, batch)?.chunks(observed.len().max(1)) {
                for ((count, &value), &threshold) in counts.iter_mut().zip(values).zip(&thresholds)
                {
                    *count += usize::from(is_extreme(value, threshold));
                }
            }
            Ok(counts)
        };
        self.map_batches(batch_size, observer, count_batch).try_reduce(
            || vec![0; observed.len()],
            |a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a + b).collect()),
        )
    }

    /// Converts an exceedance count to a p value of at least `1 / arrangement_count`.
    pub fn build_outcome(
        &self,
        observed: f64,
        exceedance_count: usize,
        arrangement_count: f64,
    ) -> TestOutcome {
        if observed.is_nan() {
            return Untestable::NoVariation.into();
        } else if arrangement_count < 2.0 {
            return Untestable::SingleArrangement.into();
        }
        let compute_p = |count: usize| {
            ((count + 1) as f64 / (self.permutation_count + 1) as f64).max(1.0 / arrangement_count)
        };
        TestOutcome {
            p: Some(compute_p(exceedance_count)),
            untestable: None,
            scheme: Some(self.scheme.clone()),
            permutation_count: self.permutation_count,
            is_complete: matches!(self.source, Source::Enumerated),
            arrangement_count: Some(arrangement_count),
            min_p: Some(compute_p(0)),
        }
    }

    /// Calls `run_pass` on one range of permutation indices after another, and concatenates the
    /// results. A range holds a whole number of batches of `batch_size`, within `max_pass_size` if
    /// one fits. The progress that `run_pass` reports is that of its own range.
    pub fn map_passes<T>(
        &self,
        (max_pass_size, batch_size): (usize, usize),
        observer: &dyn Observer,
        mut run_pass: impl FnMut(Range<usize>, &dyn Observer) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        let (count, mut results) = (self.permutation_count, Vec::new());
        let pass_count =
            count.div_ceil((max_pass_size.min(MAX_PASS_SIZE) / batch_size).max(1) * batch_size);
        let pass_size = count.div_ceil(pass_count.max(1)).max(1).next_multiple_of(batch_size);
        for start in (0..count).step_by(pass_size) {
            let end = count.min(start + pass_size);
            let observer =
                PassObserver { observer, fractions: [start, end].map(|x| x as f64 / count as f64) };
            observer.progress(Progress { stage: "", fraction: 0.0, stress: None });
            results.extend(run_pass(start..end, &observer)?);
        }
        Ok(results)
    }

    fn map_batches<T: Send>(
        &self,
        batch_size: usize,
        observer: &dyn Observer,
        process_batch: impl Fn(usize, Batch) -> Result<T, Error> + Sync + Send,
    ) -> impl ParallelIterator<Item = Result<T, Error>> {
        let completed_count = AtomicUsize::new(0);
        let batches = (0..self.permutation_count).into_par_iter().chunks(batch_size.max(1));
        batches.with_max_len(1).map(move |indices| {
            check_cancelled(observer)?;
            let batch: Vec<_> = indices.iter().map(|&i| self.generate_permutation(i)).collect();
            let result = process_batch(indices[0], &batch)?;
            let completed = completed_count.fetch_add(batch.len(), Ordering::Relaxed) + batch.len();
            let fraction = completed as f64 / self.permutation_count as f64;
            observer.progress(Progress { stage: "Permuting", fraction, stress: None });
            Ok(result)
        })
    }
}

/// Reports the progress of one pass as a part of all permutations.
struct PassObserver<'a> {
    observer: &'a dyn Observer,
    /// The completed fraction before and after the pass.
    fractions: [f64; 2],
}

impl Observer for PassObserver<'_> {
    fn progress(&self, progress: Progress<'_>) {
        let [start, end] = self.fractions;
        let fraction = start + (end - start) * progress.fraction;
        self.observer.progress(Progress { stage: "Permuting", fraction, stress: None });
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }
}

/// Computes the smallest value that counts as at least `observed`.
pub fn compute_threshold(observed: f64, scale: f64) -> f64 {
    if observed.is_finite() {
        observed - TIE_TOLERANCE * observed.abs().max(scale)
    } else {
        observed
    }
}

/// An undefined statistic counts as extreme, which is conservative.
pub fn is_extreme(value: f64, threshold: f64) -> bool {
    value >= threshold || value.is_nan()
}

/// Returns the inverse of `permutation`.
pub fn invert_permutation(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().zip(0..).for_each(|(&target, source)| inverse[target as usize] = source);
    inverse
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn collect_permutations(permutations: &Permutations) -> BTreeSet<Vec<u32>> {
        (0..permutations.permutation_count).map(|i| permutations.generate_permutation(i)).collect()
    }

    #[test]
    fn a_seed_determines_its_permutations() {
        let (design, scheme) =
            (PermutationDesign::free(9, 1), Scheme::exact(Unit::Samples, vec![]));
        let permutations = Permutations::new(Groups::undivided(10), scheme, &design);
        assert_eq!(permutations.generate_permutation(3), [1, 9, 5, 7, 6, 3, 8, 2, 0, 4]);
    }

    #[test]
    fn small_schemes_are_enumerated_within_blocks() {
        let (design, scheme) =
            (PermutationDesign::free(9, 1), Scheme::exact(Unit::Samples, vec![]));
        let permutations = Permutations::new(Groups::from_fn(7, |i| i % 2), scheme, &design);
        let actual = collect_permutations(&permutations);
        assert_eq!((actual.len(), permutations.permutation_count), (24 * 6 - 1, 24 * 6 - 1));
        assert!(!actual.contains(&Vec::from_iter(0..7)));
        assert!(actual.iter().all(|p| p.iter().zip(0..).all(|(source, i)| source % 2 == i % 2)));
    }

    #[test]
    fn whole_plots_keep_the_order_of_their_samples() {
        let (design, scheme) = (PermutationDesign::free(9, 1), Scheme::exact(Unit::Plots, vec![]));
        let permutations = Permutations::new(Groups::new(&[0, 0, 1]), scheme, &design)
            .expand_to_samples(&Groups::new(&[5, 6, 5, 6, 7]));
        assert_eq!(collect_permutations(&permutations), [vec![1, 0, 3, 2, 4]].into());
    }
}
