//! Random variates.

use std::f64::consts::TAU;

use ordinate_core::SeededRng;
use rand::RngExt;

/// Uniform on (0, 1], so that its logarithm is finite.
pub fn sample_uniform(rng: &mut SeededRng) -> f64 {
    1.0 - rng.random::<f64>()
}

/// Standard normal, by the Box-Muller transform.
pub fn sample_normal(rng: &mut SeededRng) -> f64 {
    (-2.0 * sample_uniform(rng).ln()).sqrt() * (TAU * sample_uniform(rng)).cos()
}

/// A Poisson variate. A `mean` above 30 is rounded instead, since the log-normal noise dominates
/// its variance.
pub fn sample_poisson(mean: f64, rng: &mut SeededRng) -> f64 {
    if mean > 30.0 {
        return mean.round();
    }
    let (mut count, mut probability) = (0.0, (-mean).exp());
    let mut remaining_probability = sample_uniform(rng) - probability;
    while remaining_probability > 0.0 && probability > 0.0 {
        count += 1.0;
        probability *= mean / count;
        remaining_probability -= probability;
    }
    count
}
