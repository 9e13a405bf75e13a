//! The mean contribution of each taxon to the Bray-Curtis dissimilarity between groups.
//!
//! A taxon with abundances x and y adds |x − y| / t to a pair whose totals sum to t, and
//! |x − y| = x + y − 2 min(x, y). Since 1 / t is a short dot product of factors of the two samples,
//! running sums over a taxon's samples in descending order of abundance replace the sums over pairs.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::Array2;
use ordinate_core::{Observer, Table};
use rayon::prelude::*;

use super::cauchy::{Factors, LANES, factorize_reciprocal_sums};
use crate::error::{Error, check_cancelled, check_finite};
use crate::grouping::Groups;

const TAXA_PER_TASK: usize = 64;

pub(super) struct ContributionKernel {
    /// For each taxon, its samples and their abundances, in the order of summation.
    taxa: Vec<Vec<(usize, f64)>>,
    sample_totals: Vec<f64>,
    factors: [Factors; 2],
    /// Whether the contributions are squared.
    is_squared: bool,
}

impl ContributionKernel {
    pub fn new(table: &Table, is_squared: bool) -> Result<Self, Error> {
        check_finite(table.values())?;
        let sample_totals: Vec<f64> = table.rows().map(|row| row.values.iter().sum()).collect();
        check_finite(&sample_totals)?;
        if table.values().iter().chain(&sample_totals).any(|&value| value <= 0.0) {
            return Err(Error::NotAbundances);
        }
        let mut taxa = vec![Vec::new(); table.taxa().len()];
        for (i, row) in table.rows().enumerate() {
            row.iter().for_each(|(taxon, value)| taxa[taxon].push((i, value)));
        }
        // The error of a squared reciprocal is small relative to the total of its left sample, which
        // therefore is the larger.
        let get_key =
            |&(i, value): &(usize, f64)| if is_squared { -sample_totals[i] } else { value };
        taxa.par_iter_mut()
            .for_each(|cells| cells.sort_by(|a, b| get_key(b).total_cmp(&get_key(a))));
        let factors = factorize_reciprocal_sums(&sample_totals, is_squared);
        Ok(Self { taxa, sample_totals, factors, is_squared })
    }

    /// Computes the mean abundances, taxa × groups.
    pub fn compute_abundances(&self, groups: &Groups) -> Array2<f64> {
        let mut sums = Array2::zeros((self.taxa.len(), groups.group_count()));
        for (taxon, cells) in self.taxa.iter().enumerate() {
            cells.iter().for_each(|&(i, value)| sums[(taxon, groups.codes()[i])] += value);
        }
        sums / groups.sizes().iter().map(|&size| size as f64).collect::<ndarray::Array1<_>>()
    }

    /// Computes the mean contributions, by taxon and then contrast.
    pub fn compute_means(
        &self,
        groups: &Groups,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let (weights, pairs) = (self.sum_weights(groups), Vec::from_iter(groups.iter_pairs()));
        let contrast_count = pairs.len();
        let mut means = vec![0.0; self.taxa.len() * contrast_count];
        let tasks = means
            .par_chunks_mut(TAXA_PER_TASK * contrast_count)
            .zip(self.taxa.par_chunks(TAXA_PER_TASK));
        tasks.try_for_each(|(means, taxa)| {
            let mut sums = ContributionSums::new(self, groups, &weights);
            for (means, cells) in means.chunks_mut(contrast_count).zip(taxa) {
                dispatch!(Level::new(), simd => sums.sum_taxon(simd, cells));
                means
                    .iter_mut()
                    .zip(&pairs)
                    .for_each(|(mean, &pair)| *mean = sums.compute_mean(pair));
            }
            check_cancelled(observer)
        })?;
        Ok(means)
    }

    /// Maps each taxon's mean contribution between the samples of every two plots, plots × plots.
    pub fn map_block_means<T: Send>(
        &self,
        plots: &Groups,
        map: impl Fn(Array2<f64>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (weights, plot_count) = (self.sum_weights(plots), plots.group_count());
        let map_taxon = |cells: &Vec<(usize, f64)>| {
            let mut sums = ContributionSums::new(self, plots, &weights);
            dispatch!(Level::new(), simd => sums.sum_taxon(simd, cells));
            // A sample shares all of its abundance with itself.
            for &(i, x) in cells {
                sums.shared[plots.codes()[i] * (plot_count + 1)] +=
                    x / (2.0 * self.sample_totals[i]);
            }
            map(Array2::from_shape_fn((plot_count, plot_count), |pair| sums.compute_mean(pair)))
        };
        self.taxa.par_iter().map(map_taxon).collect()
    }

    /// Computes, for each sample and group, the sum of 1 / t or 1 / t² over that group.
    fn sum_weights(&self, groups: &Groups) -> Vec<f64> {
        let [left, right] = &self.factors;
        let mut group_sums = vec![[0.0; LANES]; groups.group_count() * left.length];
        let mut weights = vec![0.0; groups.sample_count() * groups.group_count()];
        dispatch!(Level::new(), simd => {
            for (i, &group) in groups.codes().iter().enumerate() {
                add_scaled(simd, &mut group_sums[get_range(group, left.length)], right.get(i), 1.0);
            }
            for (i, weights) in weights.chunks_mut(groups.group_count()).enumerate() {
                for (weight, sums) in weights.iter_mut().zip(group_sums.chunks(left.length)) {
                    *weight = compute_dot(simd, left.get(i), sums);
                }
            }
        });
        weights
    }
}

/// One taxon's sums, by a sample's group and the other sample's group.
struct ContributionSums<'a> {
    kernel: &'a ContributionKernel,
    groups: &'a Groups,
    weights: &'a [f64],
    /// The contributions if no pair shared the taxon.
    unshared: Vec<f64>,
    /// The corrections for the pairs that share it.
    shared: Vec<f64>,
    /// For each group, the sum of the factors of the samples so far.
    running_sums: Vec<[f64; LANES]>,
    /// The groups of those samples.
    visited_groups: Vec<usize>,
}

impl<'a> ContributionSums<'a> {
    fn new(kernel: &'a ContributionKernel, groups: &'a Groups, weights: &'a [f64]) -> Self {
        let zeros = vec![0.0; groups.group_count().pow(2)];
        let running_sums = vec![[0.0; LANES]; groups.group_count() * kernel.factors[0].length];
        Self {
            kernel,
            groups,
            weights,
            unshared: zeros.clone(),
            shared: zeros,
            running_sums,
            visited_groups: Vec::new(),
        }
    }

    #[inline(always)]
    fn sum_taxon<S: Simd>(&mut self, simd: S, cells: &[(usize, f64)]) {
        let ([left, right], group_count) = (&self.kernel.factors, self.groups.group_count());
        for group in self.visited_groups.drain(..) {
            self.running_sums[get_range(group, left.length)].fill([0.0; LANES]);
            self.unshared[get_range(group, group_count)].fill(0.0);
            self.shared[get_range(group, group_count)].fill(0.0);
        }
        for &(i, x) in cells {
            let (group, scale) =
                (self.groups.codes()[i], if self.kernel.is_squared { x } else { 1.0 });
            let (row, weights) =
                (get_range(group, group_count), &self.weights[get_range(i, group_count)]);
            for (sum, weight) in self.unshared[row.clone()].iter_mut().zip(weights) {
                *sum += x * scale * weight;
            }
            let (shared, factors, mut is_visited) = (&mut self.shared[row], left.get(i), false);
            for &other in &self.visited_groups {
                shared[other] += 2.0
                    * x
                    * compute_dot(simd, factors, &self.running_sums[get_range(other, left.length)]);
                is_visited |= other == group;
            }
            if !is_visited {
                self.visited_groups.push(group);
            }
            add_scaled(
                simd,
                &mut self.running_sums[get_range(group, left.length)],
                right.get(i),
                scale,
            );
        }
    }

    fn compute_mean(&self, (a, b): (usize, usize)) -> f64 {
        let sizes = self.groups.sizes();
        let symmetrize = |sums: &[f64]| sums[a * sizes.len() + b] + sums[b * sizes.len() + a];
        subtract_rounded(symmetrize(&self.unshared), symmetrize(&self.shared))
            / (sizes[a] * sizes[b]) as f64
    }
}

/// Computes `a − b`, or zero if the two differ only by rounding.
pub(super) fn subtract_rounded(a: f64, b: f64) -> f64 {
    if a - b > 1e-13 * a { a - b } else { 0.0 }
}

/// Returns the indices of row `index` of a row-major matrix.
#[inline(always)]
fn get_range(index: usize, row_length: usize) -> Range<usize> {
    index * row_length..(index + 1) * row_length
}

#[inline(always)]
fn compute_dot<S: Simd>(simd: S, a: &[[f64; LANES]], b: &[[f64; LANES]]) -> f64 {
    let mut sum = f64x8::splat(simd, 0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = f64x8::load_array(simd, a).mul_add(f64x8::load_array(simd, b), sum);
    }
    sum.reduce_sum()
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sums: &mut [[f64; LANES]], values: &[[f64; LANES]], scale: f64) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = f64x8::load_array(simd, value).mul_add(scale, f64x8::load_array(simd, *sum)).into();
    }
}
