//! The graph in which samples are adjacent if they share a taxon. A missing cell is not a presence.

use std::collections::HashMap;

use ordinate_core::{Cancelled, Observer, Table, create_rng, find_root};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::validation::check_cancelled;

/// The work budget of [`count_disjoint_pairs`], in operations on 64-bit words: a constant plus an
/// allowance for each sample and non-zero cell. It affords about 16,000 queries or more.
const BASE_BUDGET: usize = 1 << 30;
const BUDGET_PER_CELL: usize = 256;

const WORD_BITS: usize = u64::BITS as usize;

/// Labels each sample with its connected component. Labels count from 0 in order of first
/// appearance, and an empty sample is a component of its own.
pub fn label_connected_components(table: &Table) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..table.sample_count()).collect();
    let mut first_occurrences = vec![None; table.taxa().len()];
    for (i, row) in table.rows().enumerate() {
        for (j, _) in row.iter().filter(|(_, value)| !value.is_nan()) {
            let other = *first_occurrences[j].get_or_insert(i);
            let (a, b) = (find_root(&mut parents, i), find_root(&mut parents, other));
            parents[a.max(b)] = a.min(b);
        }
    }
    let (mut labels, mut component_count) = (Vec::with_capacity(parents.len()), 0);
    for (i, &parent) in parents.iter().enumerate() {
        labels.push(if parent == i { component_count } else { labels[parent] });
        component_count += usize::from(parent == i);
    }
    labels
}

/// The number of pairs of samples that share no taxon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum DisjointPairCount {
    /// Every pair was counted.
    Exact {
        /// The number of pairs.
        count: usize,
    },
    /// A seeded random subset of the samples was compared with all samples.
    Estimate {
        /// The unbiased estimate, rounded.
        count: usize,
        /// The standard error of `count`.
        standard_error: f64,
    },
}

impl DisjointPairCount {
    /// The exact or estimated number of pairs.
    pub fn count(self) -> usize {
        let (Self::Exact { count } | Self::Estimate { count, .. }) = self;
        count
    }
}

/// Counts the pairs of samples that share no taxon, in time linear in the size of `table`. The
/// count is exact if the distinct presence patterns fit the work budget, and an estimate otherwise.
pub fn count_disjoint_pairs(
    table: &Table,
    observer: &dyn Observer,
) -> Result<DisjointPairCount, Cancelled> {
    let budget = BASE_BUDGET + BUDGET_PER_CELL * (table.values().len() + table.sample_count());
    count_within_budget(table, budget, observer)
}

pub(crate) fn count_within_budget(
    table: &Table,
    budget: usize,
    observer: &dyn Observer,
) -> Result<DisjointPairCount, Cancelled> {
    let (index, sample_count) = (OccurrenceIndex::new(table), table.sample_count());
    let count_for_each = |sample_indices: &[usize]| {
        let count_for_sample = |neighbours: &mut Vec<u64>, &i: &usize| {
            check_cancelled(observer).map(|()| index.count_disjoint(i, neighbours))
        };
        sample_indices
            .par_iter()
            .map_init(Vec::new, count_for_sample)
            .collect::<Result<Vec<_>, _>>()
    };

    let (representatives, multiplicities) = group_by_pattern(table, observer)?;
    if representatives.iter().map(|&i| index.compute_query_cost(i)).sum::<usize>() <= budget {
        let counts = count_for_each(&representatives)?;
        let ordered_pair_count: usize = counts.iter().zip(multiplicities).map(|(a, b)| a * b).sum();
        return Ok(DisjointPairCount::Exact { count: ordered_pair_count / 2 });
    }

    let mean_cost =
        (0..sample_count).map(|i| index.compute_query_cost(i)).sum::<usize>() / sample_count;
    let query_count = (budget / mean_cost).max(2).min(sample_count);
    let mut sample_indices = Vec::from_iter(0..sample_count);
    let counts =
        count_for_each(sample_indices.partial_shuffle(&mut create_rng(0, 0), query_count).0)?;
    let (n, m) = (sample_count as f64, query_count as f64);
    let mean = counts.iter().sum::<usize>() as f64 / m;
    let sum_of_squares: f64 = counts.iter().map(|&count| (count as f64 - mean).powi(2)).sum();
    let variance_of_mean = sum_of_squares / (m - 1.0).max(1.0) / m * (1.0 - m / n);
    Ok(DisjointPairCount::Estimate {
        count: (n / 2.0 * mean).round() as usize,
        standard_error: n / 2.0 * variance_of_mean.sqrt(),
    })
}

/// Returns the first sample of each distinct presence pattern, and the number of samples with it.
fn group_by_pattern(
    table: &Table,
    observer: &dyn Observer,
) -> Result<(Vec<usize>, Vec<usize>), Cancelled> {
    let (mut representatives, mut multiplicities) = (Vec::new(), Vec::new());
    let mut groups = HashMap::new();
    for (i, row) in table.rows().enumerate() {
        check_cancelled(observer)?;
        let missing_taxa: Vec<usize> =
            row.iter().filter(|(_, value)| value.is_nan()).map(|(j, _)| j).collect();
        let group = *groups.entry((row.columns, missing_taxa)).or_insert_with(|| {
            representatives.push(i);
            multiplicities.push(0);
            representatives.len() - 1
        });
        multiplicities[group] += 1;
    }
    Ok((representatives, multiplicities))
}

/// The samples in which a taxon is present, in the smaller of two representations.
enum Occurrences {
    List(Vec<usize>),
    BitSet(Vec<u64>),
}

/// An inverted index from taxa to samples.
pub(crate) struct OccurrenceIndex<'a> {
    table: &'a Table<'a>,
    taxa: Vec<Occurrences>,
    word_count: usize,
}

impl<'a> OccurrenceIndex<'a> {
    pub fn new(table: &'a Table<'a>) -> Self {
        let word_count = table.sample_count().div_ceil(WORD_BITS);
        let mut taxa = Vec::from_iter(table.taxa().iter().map(|_| Occurrences::List(Vec::new())));
        for (i, row) in table.rows().enumerate() {
            for (j, _) in row.iter().filter(|(_, value)| !value.is_nan()) {
                match &mut taxa[j] {
                    Occurrences::BitSet(words) => set_bits(words, &[i]),
                    Occurrences::List(list) => {
                        list.push(i);
                        if list.len() > word_count {
                            let mut words = vec![0; word_count];
                            set_bits(&mut words, list);
                            taxa[j] = Occurrences::BitSet(words);
                        }
                    }
                }
            }
        }
        Self { table, taxa, word_count }
    }

    fn get_occurrences(&self, sample_index: usize) -> impl Iterator<Item = &Occurrences> {
        let present = self.table.row(sample_index).iter().filter(|(_, value)| !value.is_nan());
        present.map(|(j, _)| &self.taxa[j])
    }

    /// The word operations that [`Self::count_disjoint`] takes.
    fn compute_query_cost(&self, sample_index: usize) -> usize {
        let costs = self.get_occurrences(sample_index).map(|occurrences| match occurrences {
            Occurrences::List(list) => list.len(),
            Occurrences::BitSet(words) => words.len(),
        });
        self.word_count + costs.sum::<usize>()
    }

    /// Sets `neighbours` to the bit set of the samples that share a taxon with `sample_index`, and
    /// that sample itself.
    pub fn find_neighbours(&self, sample_index: usize, neighbours: &mut Vec<u64>) {
        neighbours.clear();
        neighbours.resize(self.word_count, 0);
        set_bits(neighbours, &[sample_index]);
        for occurrences in self.get_occurrences(sample_index) {
            match occurrences {
                Occurrences::List(list) => set_bits(neighbours, list),
                Occurrences::BitSet(words) => {
                    neighbours.iter_mut().zip(words).for_each(|(union, word)| *union |= word);
                }
            }
        }
    }

    /// Counts the other samples that share no taxon with `sample_index`.
    fn count_disjoint(&self, sample_index: usize, neighbours: &mut Vec<u64>) -> usize {
        self.find_neighbours(sample_index, neighbours);
        let neighbour_count: usize = neighbours.iter().map(|word| word.count_ones() as usize).sum();
        self.table.sample_count() - neighbour_count
    }
}

fn set_bits(words: &mut [u64], indices: &[usize]) {
    indices.iter().for_each(|index| words[index / WORD_BITS] |= 1 << (index % WORD_BITS));
}

pub(crate) fn is_bit_set(words: &[u64], index: usize) -> bool {
    words[index / WORD_BITS] >> (index % WORD_BITS) & 1 == 1
}
