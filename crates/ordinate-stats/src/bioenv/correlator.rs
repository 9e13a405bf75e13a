//! The correlations of permuted dissimilarities with the distances of subsets of variables.

use ndarray::{Array2, s};
use ordinate_core::{Dissimilarities, Observer, Triangle, allocate_zeroed, pair_count};
use ordinate_linalg::multiply_matrices;
use rayon::prelude::*;

use super::analysis::BioenvOptions;
use crate::error::{Error, check_cancelled};
use crate::mantel::{Correlation, Kendall, standardise_values};
use crate::ranks::{RANK_TIE_TOLERANCE, convert_to_ranks};

/// Distances within this relative distance are tied. It allows for cancellation in differences.
const DISTANCE_TIE_TOLERANCE: f64 = 1e-10;
/// The number of distances that a batch of subsets holds.
const MAX_BATCH_VALUES: usize = 1 << 26;
/// The permutations and the pairs of one matrix product.
const PRODUCT_SHAPE: (usize, usize) = (64, 1024);
/// The number of pairs of one parallel task.
const PAIRS_PER_TASK: usize = 16 * PRODUCT_SHAPE.1;

pub(super) struct SubsetCorrelator<'a> {
    /// The standardised dissimilarities or their ranks.
    community: Triangle,
    /// The same values as a square matrix, in which each permuted row is contiguous.
    square: Vec<f64>,
    /// The standardised variables.
    variables: Vec<Vec<f64>>,
    method: Correlation,
    tie_tolerance: f64,
    pub observer: &'a dyn Observer,
}

impl<'a> SubsetCorrelator<'a> {
    pub fn new(
        mut community: Triangle,
        variables: &[Vec<f64>],
        BioenvOptions { method, splits_rounded_ties, .. }: BioenvOptions,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        if method != Correlation::Pearson {
            community = convert_to_ranks(community, RANK_TIE_TOLERANCE, observer)?;
        }
        let community = standardise_values(community, observer)?;
        let sample_count = community.sample_count();
        let mut square = allocate_zeroed(sample_count * sample_count);
        square.par_chunks_mut(sample_count).enumerate().try_for_each(|(i, row)| {
            row.iter_mut().enumerate().for_each(|(j, cell)| *cell = community.get(i, j));
            check_cancelled(observer)
        })?;
        let variables = variables.iter().map(|values| standardise_variable(values)).collect();
        let tie_tolerance = if splits_rounded_ties { 0.0 } else { DISTANCE_TIE_TOLERANCE };
        Ok(Self { community, square, variables, method, tie_tolerance, observer })
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// The number of subsets whose distances are held together.
    pub fn batch_size(&self) -> usize {
        (MAX_BATCH_VALUES / self.community.values().len()).clamp(4, 256)
    }

    /// Computes the standardised distances of `subset`, or their ranks; `None` if they are constant.
    fn compute_distances(&self, subset: &[usize]) -> Result<Option<Triangle>, Error> {
        check_cancelled(self.observer)?;
        let sample_count = self.community.sample_count();
        let mut values: Vec<f64> = allocate_zeroed(pair_count(sample_count));
        for i in 0..sample_count {
            let row = &mut values[pair_count(i)..][..i];
            for x in subset.iter().map(|&variable| &self.variables[variable]) {
                row.iter_mut().zip(x).for_each(|(sum, y)| *sum += (x[i] - y) * (x[i] - y));
            }
            row.iter_mut().for_each(|sum| *sum = sum.sqrt());
        }
        let mut distances = Triangle::new(sample_count, values);
        if self.method != Correlation::Pearson {
            distances = convert_to_ranks(distances, self.tie_tolerance, self.observer)?;
        }
        match standardise_values(distances, self.observer) {
            Err(Error::NoVariation(_)) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Computes the correlation of one subset under each permutation; NaN if it is undefined.
    pub fn correlate_subset(
        &self,
        subset: &[usize],
        permutations: &[&Vec<u32>],
    ) -> Result<Vec<f64>, Error> {
        let Some(distances) = self.compute_distances(subset)? else {
            return Ok(vec![f64::NAN; permutations.len()]);
        };
        let kendall = (self.method == Correlation::Kendall)
            .then(|| Kendall::new(&self.community, &distances, self.observer))
            .transpose()?;
        let correlate = |permutation: &&Vec<u32>| {
            check_cancelled(self.observer)?;
            if let Some(kendall) = &kendall {
                return kendall.compute_tau(permutation, self.observer);
            }
            let sum_row = |(i, &source): (usize, &u32)| -> f64 {
                let row = self.get_row(source);
                distances.row(i).iter().zip(*permutation).map(|(d, &j)| d * row[j as usize]).sum()
            };
            Ok(permutation.iter().enumerate().map(sum_row).sum())
        };
        permutations.par_iter().map(correlate).collect()
    }

    /// Computes the correlations, permutations × subsets, as products of two matrices over the pairs.
    pub fn correlate_batch(
        &self,
        subsets: &[Vec<usize>],
        permutations: &[Vec<u32>],
    ) -> Result<Array2<f64>, Error> {
        let mut correlations = Array2::zeros((permutations.len(), subsets.len()));
        if self.method == Correlation::Kendall {
            let permutations = Vec::from_iter(permutations);
            for (subset, mut column) in subsets.iter().zip(correlations.columns_mut()) {
                column.assign(&ndarray::aview1(&self.correlate_subset(subset, &permutations)?));
            }
            return Ok(correlations);
        }
        let total_pairs = self.community.values().len();
        let mut cells = allocate_zeroed(subsets.len() * total_pairs);
        cells.par_chunks_mut(total_pairs).zip(subsets).try_for_each(|(row, subset)| {
            match self.compute_distances(subset)? {
                Some(distances) => row.copy_from_slice(distances.values()),
                None => row.fill(f64::NAN),
            }
            Ok::<_, Error>(())
        })?;
        let distances = Array2::from_shape_vec((subsets.len(), total_pairs), cells)
            .expect("a value for each pair");
        let multiply_range = |permutations: &[Vec<u32>], first_pair: usize| {
            check_cancelled(self.observer)?;
            let end_pair = total_pairs.min(first_pair + PAIRS_PER_TASK);
            let mut sums = Array2::zeros((permutations.len(), subsets.len()));
            let mut permuted =
                Array2::zeros((permutations.len(), PRODUCT_SHAPE.1.min(total_pairs)));
            for start in (first_pair..end_pair).step_by(PRODUCT_SHAPE.1) {
                let length = PRODUCT_SHAPE.1.min(end_pair - start);
                for (row, permutation) in permuted.rows_mut().into_iter().zip(permutations) {
                    let row = row.into_slice().expect("a new array is contiguous");
                    self.gather_pairs(permutation, start, &mut row[..length]);
                }
                let columns = distances.slice(s![.., start..start + length]);
                sums += &multiply_matrices(permuted.slice(s![.., ..length]), columns.t());
            }
            Ok::<_, Error>(sums)
        };
        let multiply_chunk = |permutations: &[Vec<u32>]| {
            let ranges = (0..total_pairs).into_par_iter().step_by(PAIRS_PER_TASK);
            let parts = ranges.map(|first_pair| multiply_range(permutations, first_pair));
            let parts: Vec<Array2<f64>> = parts.collect::<Result<_, _>>()?;
            Ok(parts.into_iter().reduce(|sum, part| sum + part).expect("at least one pair"))
        };
        let chunks = permutations.par_chunks(PRODUCT_SHAPE.0).map(multiply_chunk);
        let chunks: Vec<_> = chunks.collect::<Result<_, Error>>()?;
        correlations.iter_mut().zip(chunks.iter().flatten()).for_each(|(cell, &sum)| *cell = sum);
        Ok(correlations)
    }

    /// Writes the values of the permuted triangle from the pair at index `start`.
    fn gather_pairs(&self, permutation: &[u32], start: usize, mut output: &mut [f64]) {
        let mut i = (8 * start + 1).isqrt().div_ceil(2);
        let mut first_column = start - pair_count(i);
        while let Some(part) = output.split_off_mut(..output.len().min(i - first_column))
            && !part.is_empty()
        {
            let row = self.get_row(permutation[i]);
            let columns = &permutation[first_column..];
            part.iter_mut().zip(columns).for_each(|(cell, &j)| *cell = row[j as usize]);
            (i, first_column) = (i + 1, 0);
        }
    }

    fn get_row(&self, sample_index: u32) -> &[f64] {
        let sample_count = self.community.sample_count();
        &self.square[sample_index as usize * sample_count..][..sample_count]
    }
}

/// Scales to zero mean and unit variance. The sums have extended precision, as in R's `scale`, since
/// the last bits decide which ties vegan splits.
fn standardise_variable(values: &[f64]) -> Vec<f64> {
    // An exact scaling by a power of two keeps the squares finite and normal.
    let max_magnitude = values.iter().fold(0.0, |max: f64, value| max.max(value.abs()));
    let unit = max_magnitude.log2().floor().clamp(-1022.0, 1023.0).exp2();
    let (values, count) = (values.iter().map(|value| value / unit), values.len() as f64);
    let (sum, error) = sum_compensated(values.clone());
    let mean = sum / count + ((-sum / count).mul_add(count, sum) + error) / count;
    let deviations = values.map(|value| value - mean);
    let (squares, error) = sum_compensated(deviations.clone().map(|x| x * x));
    let standard_deviation = ((squares + error) / (count - 1.0)).sqrt();
    deviations.map(|x| x / standard_deviation).collect()
}

/// Returns the rounded sum and its error, by Knuth's error-free addition.
fn sum_compensated(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((0.0, 0.0), |(sum, error), value| {
        let next = sum + value;
        let added = next - sum;
        (next, error + ((sum - (next - added)) + (value - added)))
    })
}
