//! The diversity within one sample.

use ordinate_core::Table;

use crate::validation::{check_complete, check_magnitude, check_non_negative};
use crate::{Error, Operation};

/// Fails unless every cell of `table` is a non-negative number.
pub fn validate_abundances(table: &Table) -> Result<(), Error> {
    check_complete(table, Operation::Diversity)?;
    check_non_negative(table, Operation::Diversity)?;
    check_magnitude(table)
}

/// The indices of one sample. NaN marks an undefined one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaDiversity {
    /// The number of taxa.
    pub richness: f64,
    /// Shannon's entropy, in natural logarithms.
    pub shannon: f64,
    /// 1 − Σp².
    pub simpson: f64,
    /// 1 / Σp².
    pub inverse_simpson: f64,
    /// Shannon's entropy over its maximum; undefined for fewer than two taxa.
    pub pielou: f64,
    /// The bias-corrected Chao1 estimate of richness, which is meaningful only for counts.
    pub chao1: f64,
}

impl AlphaDiversity {
    /// Computes the indices from the positive abundances of a sample.
    pub fn new(abundances: &[f64]) -> Self {
        let (richness, total) = (abundances.len() as f64, abundances.iter().sum::<f64>());
        let sum_proportions = |term: fn(f64) -> f64| match abundances {
            [] => f64::NAN,
            _ => abundances.iter().fold(0.0, |sum, value| sum + term(value / total)),
        };
        let shannon = sum_proportions(|p| if p > 0.0 { -p * p.ln() } else { 0.0 });
        let concentration = sum_proportions(|p| p * p);
        let [singletons, doubletons] =
            [1.0, 2.0].map(|count| abundances.iter().filter(|&&x| x == count).count() as f64);
        Self {
            richness,
            shannon,
            simpson: 1.0 - concentration,
            inverse_simpson: concentration.recip(),
            pielou: shannon / richness.ln(),
            chao1: richness + singletons * (singletons - 1.0) / (2.0 * (doubletons + 1.0)),
        }
    }
}

/// Returns the expected number of taxa in a subsample of each of `depths` (Hurlbert 1971), from
/// the positive `counts` of a sample. It is NaN where the depth exceeds their total.
pub fn compute_rarefied_richness(counts: &[f64], depths: &[u64]) -> Vec<f64> {
    let mut counts = Vec::from_iter(counts.iter().map(|&count| count as u64));
    counts.sort_unstable();
    let total: u64 = counts.iter().sum();
    let compute = |&depth: &u64| {
        if depth > total {
            return f64::NAN;
        }
        // The probability that a subsample misses a taxon is a product over its count or,
        // symmetrically, over the depth. The first extends the product of the previous count.
        let multiply = |start: f64, mut indices: std::ops::Range<u64>, excluded: u64| {
            let multiply_factor = |product: f64, index: u64| {
                let factor =
                    (total - index).saturating_sub(excluded) as f64 / (total - index) as f64;
                Some(product * factor).filter(|&product| product > f64::EPSILON * f64::EPSILON)
            };
            indices.try_fold(start, multiply_factor).unwrap_or(0.0)
        };
        let (mut richness, mut miss_probability, mut previous_count) = (0.0, 1.0, 0);
        for &count in &counts {
            miss_probability = if count - previous_count <= depth {
                multiply(miss_probability, previous_count..count, depth)
            } else {
                multiply(1.0, 0..depth, count)
            };
            (richness, previous_count) = (richness + (1.0 - miss_probability), count);
        }
        richness
    };
    depths.iter().map(compute).collect()
}
