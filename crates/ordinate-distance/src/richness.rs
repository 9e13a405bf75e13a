//! Indices that need root finding or a series in the richness `a` and `b` of two samples and the
//! number of `shared` taxa.

use std::f64::consts::LN_2;
use std::sync::{Mutex, PoisonError};

use crate::kernel::{Kernel, Moment, Tile};

/// Direct-mapped caches of a costly function of (shared count, lower richness, higher richness,
/// taxon count), which has far fewer distinct arguments than a table has pairs. A thread borrows
/// one cache for each tile.
#[derive(Debug, Default)]
pub(crate) struct FormulaCache(Mutex<Vec<Vec<(f64, f64)>>>);

const SLOT_COUNT: usize = 1 << 18;

/// Three counts below this make one exact `f64` key.
const KEY_RADIX: f64 = (1 << 17) as f64;

impl FormulaCache {
    /// Applies `formula` to the pairs that share a taxon; the others get `upper_bound`. `shared`
    /// holds the counts from `presences`, which has `taxon_count` taxa.
    pub fn map(
        &self,
        presences: &Kernel,
        tile: &Tile,
        mut shared: Vec<f64>,
        (taxon_count, upper_bound): (usize, f64),
        formula: fn([f64; 4]) -> f64,
    ) -> Vec<f64> {
        let ([a, b], compared) =
            (presences.compute_moments(tile, Moment::Total), presences.count_compared_taxa(tile));
        let lock_caches = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = lock_caches().pop().unwrap_or_default();
        cache.resize(SLOT_COUNT, (0.0, 0.0));
        for (index, ((value, a), b)) in shared.iter_mut().zip(a).zip(b).enumerate() {
            let (count, min_richness, max_richness) = (*value, a.min(b), a.max(b));
            let compared_count =
                compared.as_ref().map_or(taxon_count as f64, |compared| compared[index]);
            *value = if count == 0.0 {
                upper_bound
            } else if max_richness >= KEY_RADIX || compared_count != taxon_count as f64 {
                formula([count, min_richness, max_richness, compared_count])
            } else {
                let key = (count * KEY_RADIX + min_richness) * KEY_RADIX + max_richness;
                let hash = (key as i64 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let slot = &mut cache[(hash >> (u64::BITS - SLOT_COUNT.ilog2())) as usize];
                if slot.0 != key {
                    *slot = (key, formula([count, min_richness, max_richness, compared_count]));
                }
                slot.1
            };
        }
        lock_caches().push(cache);
        shared
    }
}

/// ln 2 − M, where M is the positive root of exp(aM) + exp(bM) = 1 + exp((a + b − shared)M).
/// Like vegan, it gives 0 when one sample's taxa are all in the other. `shared` is above zero.
pub(crate) fn compute_mountford([shared, a, b, _]: [f64; 4]) -> f64 {
    let (only_a, only_b) = (a - shared, b - shared);
    if only_a == 0.0 || only_b == 0.0 {
        return 0.0;
    }
    // Newton's method from Mountford's approximation, on the equation divided by its last term.
    let union = a + b - shared;
    let mut m = (2.0 * shared / (2.0 * a * b - (a + b) * shared)).min(LN_2);
    for _ in 0..100 {
        let [p, q, r] = [only_a, only_b, union].map(|count| (-count * m).exp_m1());
        // Dividing by M removes the root at zero.
        let residual = p + q - r;
        let derivative = union * (r + 1.0) - only_a * (p + 1.0) - only_b * (q + 1.0) - residual / m;
        let next = (m - residual / derivative).clamp(m / 2.0, m * 2.0);
        let has_converged = (next - m).abs() <= 1e-9 * m;
        m = next;
        if has_converged {
            break;
        }
    }
    (LN_2 - m).max(0.0)
}

/// The probability that random sets of `a` and `b` out of `taxon_count` taxa have at least `shared`
/// in common.
pub(crate) fn compute_raup_crick([shared, a, b, taxon_count]: [f64; 4]) -> f64 {
    let (min_shared, max_shared) = ((a + b - taxon_count).max(0.0), a.min(b));
    if shared <= min_shared {
        return 1.0;
    }
    // Computes hypergeometric probabilities relative to the mode by recurrence. Factorials would
    // lose precision in a wide table.
    let ratio = |k: f64| ((a - k) * (b - k), (k + 1.0) * (taxon_count - a - b + k + 1.0));
    let mode = ((a + 1.0) * (b + 1.0) / (taxon_count + 2.0)).floor().clamp(min_shared, max_shared);
    let mut sums = [0.0; 2];
    let (mut k, mut weight) = (mode, 1.0);
    while k <= max_shared && weight > f64::EPSILON * sums[1] {
        sums[usize::from(k >= shared)] += weight;
        let (numerator, denominator) = ratio(k);
        (k, weight) = (k + 1.0, weight * (numerator / denominator));
    }
    (k, weight) = (mode - 1.0, 1.0);
    while k >= min_shared && weight > f64::EPSILON / 16.0 {
        let (numerator, denominator) = ratio(k);
        weight *= denominator / numerator;
        sums[usize::from(k >= shared)] += weight;
        k -= 1.0;
    }
    sums[1] / (sums[0] + sums[1])
}
