//! Exact hypergeometric variates whose parameters change with every draw.
//!
//! `rand_distr` amortizes a set-up that takes time linear in the parameters, which rarefaction
//! would pay for every cell.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use ordinate_core::SeededRng;
use rand::RngExt;

/// Up to this many items, one Bernoulli trial for each is faster than inversion.
const MAX_SEQUENTIAL_COUNT: u64 = 48;
/// Above this, two terms of Stirling's series are exact to rounding.
const TABULATED_FACTORIAL_COUNT: usize = 1024;

static LN_FACTORIALS: LazyLock<[f64; TABULATED_FACTORIAL_COUNT]> = LazyLock::new(|| {
    let mut sum = 0.0;
    std::array::from_fn(|n| {
        sum += (n.max(1) as f64).ln();
        sum
    })
});

fn compute_ln_factorial(n: f64) -> f64 {
    LN_FACTORIALS.get(n as usize).copied().unwrap_or_else(|| {
        (n + 0.5) * n.ln() - n + 0.5 * TAU.ln() + (1.0 / 12.0 - 1.0 / (360.0 * n * n)) / n
    })
}

/// Returns the number of successes in `draw_count` draws without replacement from `total` items,
/// of which `success_count` are successes.
#[inline]
pub(crate) fn sample_hypergeometric(
    rng: &mut SeededRng,
    total: u64,
    success_count: u64,
    draw_count: u64,
) -> u64 {
    // The distribution is symmetric in the two counts.
    let (smaller, larger) = (success_count.min(draw_count), success_count.max(draw_count));
    if smaller > MAX_SEQUENTIAL_COUNT {
        return sample_by_inversion(rng, total as f64, smaller as f64, larger as f64) as u64;
    }
    let mut remaining = larger;
    for population in (total - smaller + 1..=total).rev() {
        // The bias of this multiplication is below `population` / 2^64.
        let index = (u128::from(rng.random::<u64>()) * u128::from(population)) >> 64;
        remaining -= u64::from((index as u64) < remaining);
    }
    larger - remaining
}

/// Inverts the distribution outwards from its mode, in time proportional to its standard deviation.
fn sample_by_inversion(rng: &mut SeededRng, total: f64, a: f64, b: f64) -> f64 {
    let rest = total - a - b;
    let mode = ((a + 1.0) * (b + 1.0) / (total + 2.0)).floor().clamp((-rest).max(0.0), a);
    let sum_logs = |values: [f64; 4]| values.into_iter().map(compute_ln_factorial).sum::<f64>();
    let mode_probability = (sum_logs([a, b, total - a, total - b])
        - compute_ln_factorial(total)
        - sum_logs([mode, a - mode, b - mode, rest + mode]))
    .exp();
    loop {
        let mut residual = rng.random::<f64>() - mode_probability;
        if residual < 0.0 {
            return mode;
        }
        let (mut low, mut high) = (mode, mode);
        let (mut low_probability, mut high_probability) = (mode_probability, mode_probability);
        // Each recurrence yields 0 past its end of the support.
        while low_probability + high_probability > f64::EPSILON * f64::EPSILON {
            high_probability *= (a - high) * (b - high) / ((high + 1.0) * (rest + high + 1.0));
            low_probability *= low * (rest + low) / ((a - low + 1.0) * (b - low + 1.0));
            (low, high) = (low - 1.0, high + 1.0);
            residual -= high_probability + low_probability;
            if residual < 0.0 {
                return if residual + low_probability < 0.0 || low_probability == 0.0 {
                    high
                } else {
                    low
                };
            }
        }
        // The rounded probabilities sum to slightly less than 1, so the draw is repeated.
    }
}

#[cfg(test)]
mod tests {
    use ordinate_core::create_rng;

    use super::*;

    /// The Kolmogorov-Smirnov statistic must stay below its critical value at p = 0.001.
    #[test]
    fn variates_follow_the_distribution() {
        const DRAW_COUNT: usize = 40_000;
        let cases: [(u64, u64, u64); 8] = [
            (10, 4, 5),
            (100, 48, 90),
            (100, 49, 90),
            (120, 119, 60),
            (60, 60, 55),
            (30_000, 4_000, 10_000),
            (1_000_000, 60, 1_000),
            (5_000_000_000, 1_000_000_000, 300),
        ];
        for (total, successes, draws) in cases {
            let (mut rng, mut counts) = (create_rng(1, total), vec![0; draws as usize + 1]);
            for _ in 0..DRAW_COUNT {
                counts[sample_hypergeometric(&mut rng, total, successes, draws) as usize] += 1;
            }
            let ln_choose = |n: u64, k: u64| {
                let [n, k, rest] = [n, k, n - k].map(|x| compute_ln_factorial(x as f64));
                n - k - rest
            };
            let mut difference = 0.0;
            for (k, count) in (0..).zip(counts) {
                if k > successes || draws - k > total - successes {
                    assert_eq!(count, 0, "{k} is outside the support");
                    continue;
                }
                let ln_ways = ln_choose(successes, k) + ln_choose(total - successes, draws - k);
                difference += f64::from(count) / DRAW_COUNT as f64
                    - (ln_ways - ln_choose(total, draws)).exp();
                assert!(difference.abs() < 1.95 / (DRAW_COUNT as f64).sqrt(), "{total}, {k}");
            }
        }
    }
}
