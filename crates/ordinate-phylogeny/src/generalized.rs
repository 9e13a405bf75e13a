//! Generalized UniFrac (Chen and others 2012): Σ w |p − q| / (p + q) over Σ w, where the weight w
//! of a branch is its length times (p + q)^α.
//!
//! A branch of one sample only adds length × p^α to both sums, so only shared branches are visited.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ordinate_core::{Dissimilarities, Row, Table};

/// The terms that are computed in one vectorized loop before they are scattered.
const BLOCK_SIZE: usize = 64;

pub(crate) struct GeneralizedUnifrac {
    /// Samples × branches: the proportion of the sample below the branch.
    proportions: Table<'static>,
    /// The transpose of `proportions`.
    posting_lists: Table<'static>,
    /// Length × p^α for each cell of `posting_lists`.
    weights: Vec<Vec<f64>>,
    /// The sum of each sample's `weights`.
    totals: Vec<f64>,
    lengths: Vec<f64>,
    alpha: f64,
    level: Level,
}

/// Evaluates `$body` with `$power` bound to x ↦ x^α, specialized where that can be vectorized.
macro_rules! with_power {
    ($alpha:expr, $power:ident => $body:expr) => {
        match $alpha {
            0.0 => {
                let $power = |_: f64| 1.0;
                $body
            }
            0.5 => {
                let $power = f64::sqrt;
                $body
            }
            alpha => {
                let $power = |x: f64| x.powf(alpha);
                $body
            }
        }
    };
}

impl GeneralizedUnifrac {
    pub fn new(proportions: Table<'static>, lengths: Vec<f64>, alpha: f64) -> Self {
        let posting_lists = proportions.transpose();
        let mut totals = vec![0.0; proportions.sample_count()];
        let compute_weights = |(list, length): (Row, &f64)| {
            let weights = with_power!(alpha, power => {
                Vec::from_iter(list.values.iter().map(|&p| length * power(p)))
            });
            list.iter().zip(&weights).for_each(|((index, _), weight)| totals[index] += weight);
            weights
        };
        let weights = posting_lists.rows().zip(&lengths).map(compute_weights).collect();
        Self { proportions, posting_lists, weights, totals, lengths, alpha, level: Level::new() }
    }

    /// Writes the distances of sample `index` to the first `output.len()` samples.
    #[inline(always)]
    fn fill_row(&self, index: usize, power: impl Fn(f64) -> f64, output: &mut [f64]) {
        // For each sample, over the shared branches: the weights as if they were not shared, the
        // numerator and the denominator. The first cancels exactly for duplicate samples.
        let mut sums = vec![[0.0; 3]; output.len()];
        let (mut numerators, mut denominators) = ([0.0; BLOCK_SIZE], [0.0; BLOCK_SIZE]);
        for (branch, p) in self.proportions.row(index).iter() {
            let (list, length) = (self.posting_lists.row(branch), self.lengths[branch]);
            let own_weight = length * power(p);
            let count = list.columns.partition_point(|&other| (other as usize) < output.len());
            for start in (0..count).step_by(BLOCK_SIZE) {
                let block = start..count.min(start + BLOCK_SIZE);
                let terms = numerators.iter_mut().zip(&mut denominators);
                for ((numerator, denominator), &q) in terms.zip(&list.values[block.clone()]) {
                    *denominator = length * power(p + q);
                    *numerator = *denominator * ((p - q).abs() / (p + q));
                }
                let others = list.columns[block.clone()].iter().zip(&self.weights[branch][block]);
                for ((&other, weight), terms) in others.zip(numerators.iter().zip(&denominators)) {
                    let sums = &mut sums[other as usize];
                    *sums = [sums[0] + (own_weight + weight), sums[1] + terms.0, sums[2] + terms.1];
                }
            }
        }
        for ((value, sums), total) in output.iter_mut().zip(sums).zip(&self.totals) {
            let unshared = (self.totals[index] + total - sums[0]).max(0.0);
            *value = (unshared + sums[1]) / (unshared + sums[2]).max(f64::MIN_POSITIVE);
        }
    }

    fn fill_rows(
        &self,
        rows: Range<usize>,
        row_length: impl Fn(usize) -> usize,
        mut output: &mut [f64],
    ) {
        for index in rows {
            let row;
            (row, output) = output.split_at_mut(row_length(index));
            with_power!(self.alpha, power => dispatch!(self.level, _ => self.fill_row(index, power, row)));
        }
    }
}

impl Dissimilarities for GeneralizedUnifrac {
    fn sample_count(&self) -> usize {
        self.totals.len()
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        self.fill_rows(rows, |index| index, output);
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        self.fill_rows(rows, |_| column_count, output);
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        let proportions = self.proportions.select_samples(sample_indices);
        Box::new(Self::new(proportions, self.lengths.clone(), self.alpha))
    }
}
